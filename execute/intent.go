package execute

import (
	"fmt"
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/internal/conceal"
	"github.com/cfnset/cfnset/intrinsic"
)

// intent is all that an operation takes from its plan and its options. It opens the journal, so that resuming needs
// neither.
type intent struct {
	Goal    state.Status   `json:"goal"`
	Target  *target        `json:"target,omitzero"`
	Answers []state.Answer `json:"answers,omitzero"` // of the plan's look-ups
	// Functions names the caller's own intrinsic functions, which Resume must be given again.
	Functions []string `json:"functions,omitempty"`

	Keep                 bool     `json:"keep,omitzero"` // do not roll back
	NoReplacements       bool     `json:"no_replacements,omitzero"`
	RetainExceptOnCreate bool     `json:"retain_except_on_create,omitzero"`
	Skip                 []string `json:"skip,omitzero"`
}

// target is what the plan allows in one stack.
type target struct {
	Header    *state.Stack       `json:"header,omitzero"` // of a nested stack: its identity and template
	Resources map[string]planned `json:"resources"`       // one that is not listed must need no call
	Outputs   value.Value        `json:"outputs,omitzero"`
}

// planned is what the plan allows for one resource.
type planned struct {
	Action     provider.Action `json:"action,omitzero"` // the most that is done if it stays in the stack
	Type       string          `json:"type"`
	Removable  bool            `json:"removable,omitzero"`
	Properties value.Value     `json:"properties,omitzero"` // what is known in them must hold
	Child      *target         `json:"child,omitzero"`
}

func newTarget(s *describe.Stack) *target {
	t := &target{Resources: map[string]planned{}}
	for _, r := range s.Resources {
		if r.Deposed || r.Action == describe.Unchanged && r.Child == nil {
			continue
		}
		p := planned{Action: mostOf(r), Type: r.Type, Removable: r.May(describe.Remove)}
		if p.Action != "" {
			p.Properties = outline(hide(r, r.After.Properties))
		}
		if r.Child != nil && r.After != nil {
			p.Child = newTarget(r.Child)
			p.Child.Header = &state.Stack{Identity: r.Child.Identity, Template: templateOf(r.Child)}
		}
		t.Resources[r.LogicalID] = p
	}
	var outputs []value.Field
	for _, out := range s.Outputs {
		if out.After.Known() {
			outputs = append(outputs, value.Field{Key: out.Name, Value: out.After})
		}
	}
	t.Outputs = value.Map(outputs...)
	return t
}

func mostOf(r *describe.Resource) provider.Action {
	switch {
	case r.After == nil:
		return ""
	case r.May(describe.Add):
		return provider.Add
	case r.Action == describe.Replace:
		return provider.Replace
	case r.May(describe.Replace):
		return provider.MaybeReplace
	case r.May(describe.Update), r.Prior != nil && r.Prior.Child != nil && r.Prior.Child.Status.Failed():
		return provider.Update
	}
	return ""
}

// outline returns v with all that is unknown in it made one and the same, since only what is known gets checked.
func outline(v value.Value) value.Value {
	if v.Known() {
		return v
	} else if v.Kind() == value.KindUnknown {
		return later
	}
	return v.Rewrite(func(_ string, member value.Value) value.Value { return outline(member) })
}

var later = value.Unknown(value.Origin{Kind: value.OriginResource, Name: "later"})

// hide marks the secrets among a resource's properties.
func hide(r *describe.Resource, properties value.Value) value.Value {
	if r.Child != nil {
		return conceal.Passed(properties, r.Child.Template)
	}
	return r.Schema.MarkSecrets(properties)
}

// templateOf returns the template to store, with the secrets that are written out in it marked.
func templateOf(s *describe.Stack) *template.Template {
	planned, others := map[string]*describe.Resource{}, schema.AWS()
	for _, r := range s.Resources {
		if r.After != nil {
			planned[r.LogicalID] = r
		}
	}
	return conceal.Template(s.Template, func(id, resourceType string, written value.Value) value.Value {
		if r := planned[id]; r != nil {
			return hide(r, written)
		}
		return conceal.ByType(others, resourceType, written) // its condition is false
	})
}

// answersOf returns the plan's look-ups that evaluation may ask for again.
func answersOf(plan *describe.Plan) (all []state.Answer) {
	for _, a := range plan.Answers {
		aboutUse := slices.Contains([]intrinsic.QueryKind{intrinsic.QueryExporter, intrinsic.QueryImporters}, a.Query.Kind)
		if !aboutUse && a.Value.Exists() && (a.Value.Known() || state.Opened(a.Value) != nil) {
			all = append(all, state.Answer{Query: asValue(a.Query), Value: a.Value.WithoutCauses()})
		}
	}
	return all
}

// types returns the types that the target has calls for.
func (t *target) types() (all []string) {
	if t == nil {
		return nil
	}
	for _, p := range t.Resources {
		if all = append(all, p.Child.types()...); p.Child == nil && p.Action != "" {
			all = append(all, p.Type)
		}
	}
	return all
}

// ownFunctions returns the names of the functions in r that are not built in.
func ownFunctions(r *intrinsic.Registry) []string {
	return slices.DeleteFunc(slices.Sorted(r.Names()), isBuiltIn)
}

func isBuiltIn(function string) bool {
	_, ok := (*intrinsic.Registry)(nil).Lookup(function)
	return ok
}

// check fails if the intent needs a function or a key that is missing.
func (in *intent) check(functions *intrinsic.Registry) error {
	for _, name := range in.Functions {
		if _, ok := functions.Lookup(name); !ok {
			return fmt.Errorf("the operation was started with the function %s; give it with WithFunctions", name)
		}
	}
	all := in.Target.values()
	for _, a := range in.Answers {
		all = append(all, a.Query, a.Value)
	}
	return state.Opened(all...)
}

func (t *target) values() []value.Value {
	if t == nil {
		return nil
	}
	all := []value.Value{t.Outputs}
	if t.Header != nil {
		all = append(all, t.Header.Template.Root())
	}
	for _, p := range t.Resources {
		all = append(append(all, p.Properties), p.Child.values()...)
	}
	return all
}
