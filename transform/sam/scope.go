package sam

import (
	"cmp"
	"fmt"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

func obj() node               { return tree.Map() }
func str(s string) node       { return tree.String(s) }
func list(items ...node) node { return tree.List(items...) }
func sub(text string) node    { return tree.Sub(str(text), nil) }

func join(separator string, parts ...node) node {
	return tree.Call("Fn::Join", list(str(separator), list(parts...)))
}

// scope is the expansion of a source, or of a part of one, such as an event.
//
// A mistake does not stop it: nodes tolerate whatever is missing or misshapen, so the work goes on, finds the other
// mistakes, and is thrown away.
type scope struct {
	*expander
	src   *source
	id    string // what generated ids start with
	at    node   // what generated resources take their position from
	label string // what messages start with
}

func (x *expander) scope(src *source) *scope {
	return &scope{expander: x, src: src, id: src.id, at: src.body}
}

// part returns the scope of a part of the source, which generates ids that start with id.
func (s *scope) part(id, label string, at node) *scope {
	return &scope{expander: s.expander, src: s.src, id: id, at: at, label: s.label + label + ": "}
}

// from returns the same scope, for resources that take their position from at.
func (s *scope) from(at node) *scope {
	moved := *s
	moved.at = at
	return &moved
}

func (s *scope) fail(at node, format string, args ...any) { _ = s.report(at, format, args...) }

func (s *scope) report(at node, format string, args ...any) *template.Diagnostic {
	d := &template.Diagnostic{
		Kind: ErrInvalid, Pos: s.pos(at), Path: value.Path{"Resources", s.src.id}, Subject: s.src.id,
		Message: s.label + fmt.Sprintf(format, args...),
	}
	s.mistakes, s.src.failed = append(s.mistakes, d), true
	return d
}

func (s *scope) note(at node, format string, args ...any) {
	s.notes = append(s.notes, Note{s.src.id, s.pos(at), s.label + fmt.Sprintf(format, args...)})
}

func (s *scope) pos(at node) value.Pos { return cmp.Or(at.Pos(), s.at.Pos(), s.src.body.Pos()) }

// resource is a CloudFormation resource of the result.
type resource struct {
	id, typ     string
	body, props node
	amends      bool // it is one of the template's own, with something added
}

func (r *resource) ref() node { return tree.Ref(r.id) }
func (r *resource) arn() node { return tree.GetAtt(r.id, "Arn") }

func (r *resource) dependsOn(ids ...string) *resource {
	r.body.Set("DependsOn", tree.Strings(ids...))
	return r
}

var (
	// inherited are the attributes that everything generated takes from its source.
	inherited = []string{"Condition", "DeletionPolicy", "UpdateReplacePolicy"}
	// attributes are all that the transform knows, DependsOn apart.
	attributes = []string{"Condition", "DeletionPolicy", "UpdateReplacePolicy", "UpdatePolicy", "Metadata"}
)

// draft returns a resource that is not yet part of the result, with the named attributes of from.
func (s *scope) draft(id, typ string, from node, attributes []string) *resource {
	s.checkID(id)
	r := &resource{id: id, typ: typ, body: obj().At(s.at).SetText("Type", typ), props: obj()}
	for _, name := range attributes {
		r.body.Set(name, from.Raw(name))
	}
	r.body.Set("Properties", r.props)
	return r
}

func (s *scope) add(r *resource) *resource {
	s.src.made = append(s.src.made, r)
	return r
}

// child adds a resource that inherits the source's condition and policies.
func (s *scope) child(id, typ string) *resource {
	return s.add(s.draft(id, typ, s.src.body, inherited))
}

// peer adds a resource with all the attributes of from.
func (s *scope) peer(id, typ string, from node) *resource {
	r := s.add(s.draft(id, typ, from, attributes))
	r.body.SetGiven("DependsOn", from.Get("DependsOn"))
	return r
}

// main adds the resource that takes the source's place.
func (s *scope) main(typ string) *resource { return s.peer(s.id, typ, s.src.body) }

func (s *scope) condition() node { return s.src.body.Get("Condition").Or(nil) }

func (s *scope) checkID(id string) {
	if !isAlphanumeric(id) {
		s.fail(nil, "the logical id %s may hold only letters and digits", id)
	}
}

func (s *scope) expand() {
	k := kinds[s.src.typ]
	k.expand(s)
	if s.src.failed {
		return
	}
	s.passMacros()
	for _, r := range s.src.made {
		if !r.amends && s.clashes(r) {
			s.fail(r.body, "it makes the %s %s, but the template has a resource with that logical id", r.typ, r.id)
			continue
		}
		s.keep(r)
		if !r.amends {
			s.origins[r.id] = cmp.Or(s.src.host, s.src.id)
		}
		if name, ok := k.referable[r.typ]; ok {
			s.renamed[s.id+"."+name] = r.id
		}
	}
}

// passMacros hands any macro among the source's properties on to the resource that takes its place.
func (s *scope) passMacros() {
	for key, v := range s.src.props().Fields() {
		if s.isMacro(key) && len(s.src.made) > 0 {
			s.note(v, "%s has not run, so what it adds to the properties is not expanded", key)
			s.src.made[0].props.Set(key, v)
		}
	}
}

// clashes reports whether r would overwrite a resource of the template that it may not.
func (s *scope) clashes(r *resource) bool {
	other := s.sources[r.id]
	if other == nil || other == s.src {
		return false
	}
	switch r.typ {
	case typeTopic, typeDomain, typePrivateDomain, typeBasePath, typePrivateBasePath:
		return other.typ != r.typ
	}
	return true
}

// keep makes r part of the result, in place of any other with its id.
func (x *expander) keep(r *resource) {
	x.resources[r.id] = r
	if ids := r.body.Get("DependsOn"); ids != nil {
		for _, id := range ids.AsList().Items() {
			x.dependents[id.Text()] = append(x.dependents[id.Text()], r)
		}
	}
	if r.typ == typeMapping {
		key := [2]string{r.props.Get("EventSourceArn").Target(), r.props.Get("FunctionName").Target()}
		x.consumers[key] = append(x.consumers[key], r)
	}
}
