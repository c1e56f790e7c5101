package describe

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/stackpolicy"
	"github.com/cfnset/cfnset/internal/suggest"
)

// ErrMove is a move that cannot be made.
var ErrMove = errors.New("cannot move")

// WithMove gives the resource at one address another logical id in the same stack, with no provider call. What
// refers to it follows. Moves are made all at once, and one that was made before is passed over. In an address,
// a nested stack that itself moves goes by its new id.
func WithMove(from, to string) Option {
	return func(o *options) { o.moves = append(o.moves, move{from: from, to: to}) }
}

type move struct {
	from, to   string
	made, done bool // by this plan, or by an earlier one
	taken      bool
}

func (m move) fail(format string, args ...any) error {
	return fmt.Errorf("%w %s to %s: %s", ErrMove, m.from, m.to, fmt.Sprintf(format, args...))
}

// splitAddress returns the prefix of an address, "" or "Child/", and the logical id.
func splitAddress(address string) (prefix, id string) {
	at := strings.LastIndex(address, "/") + 1
	return address[:at], address[at:]
}

func (p *planner) checkMoves() error {
	var errs []error
	sources, targets := map[string]bool{}, map[string]bool{}
	for _, m := range p.moves {
		from, _ := splitAddress(m.from)
		switch to, _ := splitAddress(m.to); {
		case p.result.Mode == ModeDestroy:
			errs = append(errs, m.fail("the stack is being destroyed"))
		case from != to || m.from == m.to:
			errs = append(errs, m.fail("a resource can only take another logical id in the same stack"))
		case sources[m.from] || targets[m.to]:
			errs = append(errs, m.fail("another move has the same source or target"))
		case p.deployed != nil && p.deployed.Status.Failed(): // a rollback would delete what it does not know
			errs = append(errs, m.fail("the stack is in %s; finish or roll back that operation first", p.deployed.Status))
		}
		sources[m.from], targets[m.to] = true, true
	}
	return errors.Join(errs...)
}

// renamesIn returns the moves that are to be made in one stack, which has some resources on the before side.
func (p *planner) renamesIn(prefix string, has func(id string) bool) renames {
	renamed := renames{}
	var here []*move
	for i := range p.moves {
		m := &p.moves[i]
		if at, from := splitAddress(m.from); at == prefix {
			if m.made, m.done = has(from), has(m.to[len(prefix):]); m.made {
				renamed[from], here = m.to[len(prefix):], append(here, m)
			}
		}
	}
	for _, m := range here {
		m.taken = m.done && renamed[m.to[len(prefix):]] == ""
	}
	if slices.ContainsFunc(here, func(m *move) bool { return m.taken }) {
		return nil
	}
	return renamed
}

// move makes the moves in a before side that is a template, whose transforms have run.
func (s *side) move() {
	if s == nil || s.stored != nil || len(s.moves) == 0 || s.eval != nil {
		return
	}
	resources := s.expansion.Template.Section("Resources")
	moved := *s.expansion
	declared := func(id string) bool { return resources.Get(id).Exists() }
	moved.Template = s.renamesIn(s.prefix, declared).template(moved.Template)
	s.expansion = &moved
}

// markMoves notes each move at its resource, and refuses those that would come to a deletion or to nothing.
func (p *planner) markMoves() error {
	if len(p.moves) == 0 {
		return nil
	}
	var before, after []string
	planned, homes := map[string]*Resource{}, map[string]*Stack{}
	for s := range p.result.Stacks() {
		for _, r := range s.Resources {
			if r.Before != nil {
				before = append(before, r.Address)
			}
			if r.After != nil {
				after, planned[r.Address], homes[r.Address] = append(after, r.Address), r, s
			}
		}
	}
	var errs []error
	for _, m := range p.moves {
		switch r := planned[m.to]; {
		case m.taken:
			errs = append(errs, m.fail("the stack already has %s", m.to))
		case !m.made && !m.done:
			errs = append(errs, m.fail("%s", hinted("the stack has no "+m.from, m.from, before)))
		case r == nil:
			errs = append(errs, m.fail("%s", hinted("the new template has no "+m.to, m.to, after)))
		case m.made && evades(homes[m.to], m, r.Type):
			errs = append(errs, m.fail("the stack policy protects it by its old id; give a policy that has the new one"))
		case m.made && (r.Before != nil || r.Drift != nil):
			r.MovedFrom = m.from
		}
	}
	return errors.Join(errs...)
}

func hinted(message, name string, names []string) string {
	others := slices.DeleteFunc(slices.Clone(names), func(other string) bool { return other == name })
	return strings.TrimSuffix(message+"; "+suggest.Hint(name, slices.Values(others)), "; ")
}

// evades reports whether a move would take a resource out from under a stack policy that stays as it is.
func evades(s *Stack, m move, resourceType string) bool {
	if s.Prior == nil || !value.Equal(s.Prior.Policy, s.Policy) {
		return false
	}
	policy, err := stackpolicy.Parse(s.Policy)
	_, from := splitAddress(m.from)
	_, to := splitAddress(m.to)
	return err == nil && slices.ContainsFunc([]stackpolicy.Action{stackpolicy.Modify, stackpolicy.Replace, stackpolicy.Delete},
		func(a stackpolicy.Action) bool {
			return policy.Denial(a, from, resourceType) != "" && policy.Denial(a, to, resourceType) == ""
		})
}

// renames maps old logical ids to new ones.
type renames map[string]string

func (all renames) id(id string) string {
	if to, ok := all[id]; ok {
		return to
	}
	return id
}

// record returns a copy of r with the new ids.
func (all renames) record(r *state.Resource, stackID string) *state.Resource {
	r = new(*r)
	if len(all) == 0 {
		return r
	}
	if to, ok := all[r.LogicalID]; ok {
		r.LogicalID, r.URN = to, state.URN(stackID, to)
	}
	r.Dependencies = slices.Clone(r.Dependencies)
	for i, id := range r.Dependencies {
		r.Dependencies[i] = all.id(id)
	}
	slices.Sort(r.Dependencies)
	return r
}

// template returns t as if it had been written with the new ids.
func (all renames) template(t *template.Template) *template.Template {
	if len(all) == 0 || t == nil {
		return t
	}
	targets := map[string]bool{}
	for _, to := range all {
		targets[to] = true
	}
	var resources []value.Field
	for id, source := range t.Section("Resources").Fields() {
		if targets[id] && all[id] == "" {
			continue // its condition is false, or the move would have been refused
		}
		resources = append(resources, value.Field{Key: all.id(id), Value: source.Rewrite(all.references)})
	}
	root := t.Root().With("Resources", value.Map(resources...).At(t.Section("Resources").Pos()))
	return t.With(root.With("Outputs", all.references("", t.Section("Outputs"))))
}

// references renames what the member at a key refers to.
func (all renames) references(key string, v value.Value) value.Value {
	switch {
	case key == "DependsOn" && v.Kind() == value.KindList:
		return v.Rewrite(func(_ string, name value.Value) value.Value { return retext(name, all.id) })
	case key == "DependsOn" && v.IsScalar():
		return retext(v, all.id)
	}
	return all.expression(v)
}

func (all renames) expression(v value.Value) value.Value {
	return v.Rewrite(func(key string, operand value.Value) value.Value {
		operand = all.expression(operand)
		switch {
		case v.Len() != 1:
		case key == "Ref", key == "Fn::GetAtt":
			return retextFirst(operand, all.dotted)
		case key == "Fn::Sub":
			return retextFirst(operand, func(text string) string { return all.sub(text, operand.Index(1)) })
		}
		return operand
	})
}

// dotted renames the resource in Resource or Resource.Attribute.
func (all renames) dotted(name string) string {
	id, _, _ := strings.Cut(name, ".")
	return all.id(id) + name[len(id):]
}

var variablePattern = regexp.MustCompile(`\$\{[^!}][^}]*\}`)

// sub renames the variables of an Fn::Sub string, but for those that the call gives itself.
func (all renames) sub(text string, own value.Value) string {
	return variablePattern.ReplaceAllStringFunc(text, func(variable string) string {
		name := strings.TrimSpace(variable[2 : len(variable)-1])
		if own.Get(name).Exists() {
			return variable
		}
		return strings.Replace(variable, name, all.dotted(name), 1)
	})
}

// retextFirst is retext on a string, or on the first item of a list.
func retextFirst(v value.Value, edit func(string) string) value.Value {
	if v.Kind() != value.KindList {
		return retext(v, edit)
	}
	i := -1
	return v.Rewrite(func(_ string, item value.Value) value.Value {
		if i++; i > 0 {
			return item
		}
		return retext(item, edit)
	})
}

// retext edits the text of a string, and keeps its place and its secret mark.
func retext(v value.Value, edit func(string) string) value.Value {
	text := edit(v.Text())
	if text == v.Text() {
		return v
	} else if v.IsSecret() {
		return value.String(text).At(v.Pos()).Secret()
	}
	return value.String(text).At(v.Pos())
}
