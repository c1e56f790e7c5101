package planfile

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// reader builds a plan from its saved form. It goes on past what does not fit, and keeps the first such fault.
type reader struct {
	ctx       context.Context
	functions *intrinsic.Registry
	err       error

	result *describe.Plan
	world  preproc.Lookup
	files  []*value.Source
	causes []value.Cause
	types  []*schema.Type
	shapes []*schema.Shape
}

func (r *reader) require(ok bool, format string, args ...any) bool {
	if !ok && r.err == nil {
		r.err = fmt.Errorf(format, args...)
	}
	return ok
}

// entry returns the n'th entry of a table, or the zero value for 0.
func entry[T any](r *reader, table []T, n int) (found T) {
	if n != 0 && r.require(n > 0 && n <= len(table), "it refers to entry %d of a table of %d", n, len(table)) {
		return table[n-1]
	}
	return found
}

func (r *reader) plan(saved *plan) *describe.Plan {
	modes := []describe.Mode{describe.ModeNormal, describe.ModeDestroy, describe.ModeRefresh}
	r.require(slices.Contains(modes, saved.Mode), "%q is not a mode", saved.Mode)
	r.require(saved.Root != nil, "it has no stack")
	if saved.Prior != nil || saved.Mode != describe.ModeNormal {
		r.err = cmp.Or(r.err, saved.Prior.Check())
	}
	if r.tables(saved); r.err != nil {
		return nil
	}
	r.result = &describe.Plan{
		Mode: saved.Mode, Applicable: saved.Applicable, Complete: saved.Complete, Time: saved.Time, Requires: saved.Requires,
		Prior: saved.Prior, Functions: r.functions, Answers: each(saved.Answers, r.answer),
		Drift: each(saved.Drift, func(d drift) *describe.Drift {
			r.require(d.Applied != nil, "the drift of %s has no record", d.Address)
			return &describe.Drift{
				Address: d.Address, Deposed: d.Deposed, Applied: d.Applied, Status: d.Status, Reason: d.Reason,
				Changes: each(d.Changes, r.change), Unchecked: d.Unchecked,
			}
		}),
		Warnings: each(saved.Warnings, func(w warning) describe.Warning {
			return describe.Warning{
				Code: w.Code, Address: w.Address, Pos: r.position(w.At), Message: w.Message, Fix: w.Fix, Details: w.Details,
			}
		}),
		Assumptions: each(saved.Assumptions, func(a assumption) describe.Assumption {
			return describe.Assumption{Kind: a.Kind, Subject: a.Subject, Message: a.Message, Pos: r.position(a.At)}
		}),
	}
	r.world = replay(r.result.Answers)
	r.result.Root = r.stack(saved.Root, "", saved.Prior)
	r.require(saved.Root.After != nil || saved.Mode == describe.ModeDestroy, "it has no template")
	return r.result
}

func (r *reader) tables(saved *plan) {
	r.files = each(saved.Files, func(name string) *value.Source { return &value.Source{Name: name} })
	chains := map[int][]value.Cause{}
	for _, c := range saved.Causes {
		if chains[c.Because] == nil {
			chains[c.Because] = r.chain(entry(r, saved.Chains, c.Because))
		}
		r.causes = append(r.causes, value.Cause{
			Kind: c.Kind, Name: c.Name, Detail: c.Detail, Pos: r.position(c.At), Because: chains[c.Because],
		})
	}
	r.shapes = each(saved.Shapes, func(shape) *schema.Shape { return new(schema.Shape) })
	for i, s := range saved.Shapes {
		*r.shapes[i] = schema.Shape{
			Kind: s.Kind, Fields: r.fields(s.Fields), Required: s.Required, Element: entry(r, r.shapes, s.Element),
			Unordered: s.Unordered,
		}
	}
	r.types = each(saved.Types, func(f facts) *schema.Type {
		f.Type.Properties = r.fields(f.Properties)
		return &f.Type
	})
}

func (r *reader) fields(numbers map[string]int) map[string]*schema.Shape {
	if numbers == nil {
		return nil
	}
	shapes := make(map[string]*schema.Shape, len(numbers))
	for name, n := range numbers {
		shapes[name] = entry(r, r.shapes, n)
	}
	return shapes
}

func (r *reader) answer(a answer) preproc.Answer {
	part := func(i int) string { return a.Query.Index(i).Text() }
	q := intrinsic.Query{
		Kind: intrinsic.QueryKind(part(0)), Name: part(1), Detail: part(2), Version: part(3), Region: part(4), Role: part(5),
		Secret: a.Query.IsSecret(),
	}
	return preproc.Answer{Query: q, Value: r.value(a.Value), NotFound: a.NotFound}
}

// replay answers as the world did when the plan was made.
func replay(answers []preproc.Answer) preproc.Lookup {
	byQuery := make(map[intrinsic.Query]preproc.Answer, len(answers))
	for _, a := range answers {
		byQuery[a.Query] = a
	}
	return preproc.LookupFunc(func(_ context.Context, q intrinsic.Query) (value.Value, error) {
		if byQuery[q].NotFound {
			return value.Value{}, preproc.ErrNotFound
		}
		return byQuery[q].Value, nil
	})
}

func (r *reader) stack(saved *stack, address string, prior *state.Stack) *describe.Stack {
	s := &describe.Stack{Address: address, Identity: saved.Identity, Settings: saved.Settings, Action: saved.Action}
	var records []*state.Resource
	if saved.Deployed && r.require(prior != nil, "it lacks the state of the stack %s", s.Name) {
		s.Prior, records = prior, slices.Concat(prior.Resources, prior.Deposed)
	}
	prefix := strings.TrimPrefix(address+"/", "/")
	before, after := r.template(saved.Before, s.Prior), r.template(saved.After, nil)
	s.Template = after
	s.Resources = each(saved.Resources, func(x resource) *describe.Resource {
		return r.resource(&x, prefix, entry(r, records, x.Prior), before, after)
	})
	s.Outputs = each(saved.Outputs, func(o output) *describe.Output {
		return &describe.Output{
			Name: o.Name, Description: o.Description, Pos: r.position(o.At), Action: o.Action, Certain: o.Certain,
			Deferred: o.Deferred,
			Before:   r.value(o.Before), After: r.value(o.After), BeforeExport: r.value(o.BeforeExport),
			AfterExport: r.value(o.AfterExport),
			Causes:      r.chain(o.Causes),
		}
	})
	s.Rules = each(saved.Rules, func(x rule) preproc.Rule {
		return preproc.Rule{Name: x.Name, Description: x.Description, Holds: r.value(x.Holds), Pos: r.position(x.At)}
	})
	old, next := s.Resolvers()
	cfg := preproc.Config{Stack: s.Identity, Prefix: prefix, Functions: r.functions, Resolver: old}
	if !r.result.Applicable { // otherwise, what the deployed side looked up is in the state
		cfg.Lookup = r.world
	}
	s.Before, _ = r.evaluator(saved.Before, before, cfg)
	cfg.Resolver, cfg.Lookup, cfg.Previous = next, r.world, s.Before
	s.After, s.Parameters = r.evaluator(saved.After, after, cfg)
	return s
}

func (r *reader) template(saved *side, prior *state.Stack) *template.Template {
	switch {
	case saved == nil:
		return nil
	case !saved.Template.Value.Exists() && prior != nil:
		return prior.Template
	}
	return template.New(saved.Name, r.value(saved.Template))
}

func (r *reader) evaluator(
	saved *side, t *template.Template, cfg preproc.Config,
) (*preproc.Evaluator, []preproc.Parameter) {
	if saved == nil || r.err != nil {
		return nil, nil
	}
	cfg.NotificationARNs = saved.NotificationARNs
	cfg.Parameters, cfg.Resolved = map[string]value.Value{}, map[string]value.Value{}
	parameters := each(saved.Parameters, func(x parameter) preproc.Parameter {
		p := preproc.Parameter{
			Name: x.Name, Type: x.Type, Source: x.Source, Pos: r.position(x.At),
			Input: r.value(x.Input), Resolved: r.value(x.Resolved), Value: r.value(x.Value),
		}
		cfg.Resolved[p.Name] = p.Resolved
		if p.Source == preproc.Given {
			cfg.Parameters[p.Name] = p.Input
		}
		if p.Input.IsSecret() {
			cfg.Secret = append(cfg.Secret, p.Name)
		}
		return p
	})
	return preproc.New(r.ctx, t, cfg), parameters
}

func (r *reader) resource(
	x *resource, prefix string, prior *state.Resource, before, after *template.Template,
) *describe.Resource {
	if x.Deposed {
		before = nil
	}
	p := &describe.Resource{
		Address: prefix + x.LogicalID, LogicalID: x.LogicalID, Type: x.Type, Pos: r.position(x.At), Origin: x.Origin,
		Action: x.Action, Effect: x.Effect, Deferred: x.Deferred, Otherwise: x.Otherwise,
		Changes: each(x.Changes, r.change), Causes: r.chain(x.Causes), OnRemove: x.OnRemove, OnReplace: x.OnReplace,
		Before: r.definition(x.Before, x.LogicalID, before), After: r.definition(x.After, x.LogicalID, after),
		Schema: entry(r, r.types, x.Facts), Prior: prior, Deposed: x.Deposed, Opaque: x.Opaque,
		MovedFrom: x.MovedFrom, Imported: x.Imported, Drift: entry(r, r.result.Drift, x.Drift),
	}
	if x.Same {
		p.Before = p.After
	} else if x.Imported && p.Before != nil && p.After != nil {
		p.Before.Source = p.After.Source
	}
	if x.Child != nil {
		p.Child = r.stack(x.Child, p.Address, cmp.Or(prior, &state.Resource{}).Child)
	}
	r.require(whole(p), "it lacks part of %s", p.Address)
	return p
}

// whole reports whether a resource has the sides that its actions need.
func whole(r *describe.Resource) bool {
	for _, a := range append(slices.Clip(r.Otherwise), r.Action) {
		switch a {
		case describe.Unchanged, describe.Update, describe.Replace, describe.MaybeReplace, describe.Add, describe.Remove:
		default:
			return false
		}
		lacksBefore := r.Before == nil && a != describe.Add && a != describe.Unchanged
		lacksAfter := r.After == nil && a != describe.Remove
		if !r.Opaque && (lacksBefore || lacksAfter) {
			return false
		}
	}
	return !r.Imported || r.Prior != nil
}

func (r *reader) definition(d *definition, id string, t *template.Template) *preproc.Resource {
	if d == nil {
		return nil
	}
	evaluated := &preproc.Resource{
		LogicalID: id, Type: d.Type, Source: t.Section("Resources").Get(id), Enabled: r.value(d.Enabled),
		Definition: schema.Definition{
			Properties: r.value(d.Properties), Metadata: r.value(d.Metadata),
			CreationPolicy: r.value(d.CreationPolicy), UpdatePolicy: r.value(d.UpdatePolicy),
		},
		DeletionPolicy: r.value(d.DeletionPolicy), UpdateReplacePolicy: r.value(d.UpdateReplacePolicy),
		Dependencies: d.Dependencies,
	}
	for name := range d.Imports.Value.Values() {
		evaluated.Imports = append(evaluated.Imports, name.Text())
	}
	return evaluated
}

func (r *reader) change(c change) describe.Change {
	r.require(len(c.Path) > 0, "a change has no path")
	return describe.Change{
		Path: c.Path, Before: r.value(c.Before), After: r.value(c.After), Certain: c.Certain, HangsOn: r.value(c.HangsOn),
		Case: c.Case, Effect: c.Effect, Reason: c.Reason, Causes: r.chain(c.Causes),
	}
}

func (r *reader) position(p position) value.Pos {
	return value.Pos{Source: entry(r, r.files, p[0]), Line: p[1], Column: p[2]}
}

func (r *reader) chain(numbers []int) []value.Cause {
	return each(numbers, func(n int) value.Cause { return entry(r, r.causes, n) })
}

func (r *reader) value(n noted) value.Value {
	if n.At == nil && n.Causes == nil {
		return n.Value
	}
	next := 0
	var restore func(string, value.Value) value.Value
	restore = func(_ string, v value.Value) value.Value {
		node := next
		if next++; !v.IsSecret() {
			v = v.Rewrite(restore)
		}
		if node < len(n.At) && n.At[node] != (position{}) {
			v = v.At(r.position(n.At[node]))
		}
		return v.Because(r.chain(n.Causes[node])...)
	}
	return restore("", n.Value)
}
