package sam

import (
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

// parameter returns the value that the transform has for a parameter, or nil.
func (x *expander) parameter(name string) node {
	n, seen := x.parameters[name]
	if seen {
		return n
	}
	declared := x.root.Get("Parameters").Get(name)
	v, given := x.cfg.Parameters[name]
	if !given && (x.cfg.Strict || !strings.HasPrefix(declared.Get("Type").Text(), "AWS::SSM::Parameter::Value")) {
		v = declared.Get("Default")
	}
	if template.IsNoEcho(declared) {
		v = v.Secret()
	}
	switch {
	case name == "AWS::Region":
		n = str(x.cfg.Region)
	case name == "AWS::Partition":
		n = str(x.cfg.Partition)
	case !v.Known() || strings.HasPrefix(name, "AWS::") || strings.HasPrefix(v.Text(), "{{IntrinsicFunction:"):
	case x.legacy:
		n = tree.FromLegacy(v)
	default:
		n = tree.From(v)
	}
	x.parameters[name], x.settled[n] = n, true
	return n
}

// resolve returns v with the values of parameters in place of references to them. It edits a list or a map in place,
// and as in AWS, that shows wherever else v is used.
func (s *scope) resolve(v node) node {
	if v.Len() == 0 || s.settled[v] {
		return v
	}
	switch name, arg := v.Function(); {
	case name == "Ref" && arg.IsString():
		if known := s.parameter(arg.Text()); known != nil {
			return known
		}
	case name == "Fn::Sub" && arg.IsList():
		text := arg.Index(0)
		arg.Rewrite(func(item node) node {
			if item == text {
				return s.substitute(item)
			}
			return item
		})
	case name == "Fn::Sub":
		v.Set(name, s.substitute(arg))
	}
	v.Rewrite(s.resolve)
	return v
}

func (s *scope) substitute(text node) node {
	var secret node
	result := replaceVariables(text.Text(), func(name string) (string, bool) {
		known := s.parameter(name)
		switch {
		case known == nil || !s.afford(1, known):
			return "", false
		case !known.IsString() && (s.cfg.Strict || known.Text() == ""):
			s.fail(text, "Fn::Sub needs a string for the parameter %s", name)
		case known.IsSecret():
			secret = known
		}
		return known.Text(), true
	})
	if result == text.Text() {
		return text
	}
	return text.Derive(result).Holding(secret)
}

// resolveMapped is resolve that also looks up each Fn::FindInMap whose keys are known.
func (s *scope) resolveMapped(v node) node { return s.findInMaps(s.resolve(v)) }

func (s *scope) findInMaps(v node) node {
	if s.settled[v] || !s.mappings.Given() {
		return v
	}
	v.Rewrite(s.findInMaps)
	args := v.Argument("Fn::FindInMap")
	if args == nil {
		return v
	}
	if !args.IsList() || args.Len() != 3 {
		s.fail(v, "Fn::FindInMap takes a mapping's name and two keys")
		return v
	}
	found := s.mappings
	for _, key := range args.Items() {
		if key.IsString() && !found.IsMap() {
			s.fail(v, "Fn::FindInMap needs a mapping with two levels of keys")
		}
		if found = found.Raw(key.Text()); found == nil || !key.IsString() {
			return v
		}
	}
	s.settled[found] = true
	return found
}

// waitsFor names what keeps the resolved value v from being known, where a deployment would know it, or returns "".
func (x *expander) waitsFor(v node) (what string) {
	if v.IsUnknown() {
		return "a value that is not known yet"
	}
	consider := func(name string) (string, bool) {
		if what == "" && x.root.Get("Parameters").Get(name).Kind() == value.KindMap && x.parameter(name) == nil {
			what = "the parameter " + name + ", which has no value"
		}
		return "", false
	}
	consider(v.Argument("Ref").Text())
	text := v.Argument("Fn::Sub")
	replaceVariables(text.Text()+text.Index(0).Text(), consider)
	v.Rewrite(func(member node) node {
		if what == "" {
			what = x.waitsFor(member)
		}
		return member
	})
	return what
}

// noteGuess says so if a logical id is a hash of the resolved value v, and v is not wholly known.
func (s *scope) noteGuess(v node, id string) {
	if what := s.waitsFor(v); what != "" {
		s.note(v, "the logical id of %s will differ in AWS: it depends on %s", id, what)
	}
}

// mayWait reports whether the resolved value v, which AWS needs to know, may be left for later.
func (s *scope) mayWait(v node) bool { return !s.cfg.Strict && v.IsDynamic() && s.waitsFor(v) != "" }

// putOff is mayWait that also says what the plan is missing. With the parameter's value, this transform or
// AWS::LanguageExtensions before it would have made plain data of v.
func (s *scope) putOff(v node, name string) bool {
	later := s.mayWait(v)
	if later {
		s.note(v, "what follows from %s is not seen: it depends on %s", name, s.waitsFor(v))
	}
	return later
}
