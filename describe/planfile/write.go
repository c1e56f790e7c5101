package planfile

import (
	"context"
	"maps"
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/internal/conceal"
	"github.com/cfnset/cfnset/preproc"
)

// writer turns one plan into its saved form, and fills in the tables as it goes.
type writer struct {
	ctx     context.Context
	saved   *plan
	sources schema.Source

	files  map[string]int
	causes map[cause]int
	chains map[chain]int
	types  map[string]int
	shapes map[*schema.Shape]int
	drift  map[*describe.Drift]int
}

// chain identifies a list of causes. Chains share their links, so that following each anew could take forever.
type chain struct {
	first  *value.Cause
	length int
}

func newWriter(ctx context.Context) *writer {
	return &writer{
		ctx: ctx, files: map[string]int{"": 0}, causes: map[cause]int{}, chains: map[chain]int{},
		types: map[string]int{}, shapes: map[*schema.Shape]int{nil: 0}, drift: map[*describe.Drift]int{},
	}
}

func (w *writer) plan(p *describe.Plan) *plan {
	var types []*schema.Type
	for r := range p.Resources() {
		types = append(types, r.Schema)
	}
	w.sources = schema.Overlay(schema.Types(types...), schema.AWS())
	w.saved = &plan{
		Mode: p.Mode, Applicable: p.Applicable, Complete: p.Complete, Time: p.Time, Requires: p.Requires, Prior: p.Prior,
	}
	w.saved.Drift = each(p.Drift, func(d *describe.Drift) drift {
		w.drift[d] = len(w.drift) + 1
		return drift{d.Address, d.Deposed, d.Status, d.Reason, each(d.Changes, w.change), d.Unchecked, d.Applied}
	})
	w.saved.Root = w.stack(p.Root)
	w.saved.Warnings = each(p.Warnings, func(x describe.Warning) warning {
		return warning{x.Code, x.Address, x.Message, x.Fix, x.Details, w.position(x.Pos)}
	})
	w.saved.Assumptions = each(p.Assumptions, func(a describe.Assumption) assumption {
		return assumption{a.Kind, a.Subject, a.Message, w.position(a.Pos)}
	})
	w.saved.Answers = each(p.Answers, func(a preproc.Answer) answer {
		q := a.Query
		query := value.Strings(string(q.Kind), q.Name, q.Detail, q.Version, q.Region, q.Role)
		if q.Secret {
			return answer{query.Secret(), w.note(a.Value.Secret()), a.NotFound}
		}
		return answer{query, w.note(a.Value), a.NotFound}
	})
	return w.saved
}

func (w *writer) stack(s *describe.Stack) *stack {
	priors, nested := map[*state.Resource]int{}, map[string]*describe.Stack{}
	if s.Prior != nil {
		for i, r := range slices.Concat(s.Prior.Resources, s.Prior.Deposed) {
			priors[r] = i + 1
		}
	}
	return &stack{
		Identity: s.Identity, Settings: s.Settings, Action: s.Action, Deployed: s.Prior != nil,
		Resources: each(s.Resources, func(r *describe.Resource) resource {
			if !r.Deposed {
				nested[r.LogicalID] = r.Child
			}
			return w.resource(r, priors[r.Prior])
		}),
		Outputs: each(s.Outputs, func(o *describe.Output) output {
			return output{
				o.Name, o.Description, o.Action, o.Certain, o.Deferred, w.note(o.Before), w.note(o.After),
				w.note(o.BeforeExport), w.note(o.AfterExport), w.chain(o.Causes), w.position(o.Pos),
			}
		}),
		Rules: each(s.Rules, func(r preproc.Rule) rule {
			return rule{r.Name, r.Description, w.note(r.Holds), w.position(r.Pos)}
		}),
		Before: w.side(s.Before, s.Prior, nested),
		After:  w.side(s.After, nil, nested),
	}
}

func (w *writer) side(e *preproc.Evaluator, prior *state.Stack, nested map[string]*describe.Stack) *side {
	if e == nil {
		return nil
	}
	saved := &side{Parameters: each(e.Parameters(), func(p preproc.Parameter) parameter {
		return parameter{p.Name, p.Type, p.Source, w.note(p.Input), w.note(p.Resolved), w.note(p.Value), w.position(p.Pos)}
	})}
	arns, _ := e.Eval(w.ctx, value.Map(value.Field{Key: "Ref", Value: value.String("AWS::NotificationARNs")}),
		nil) // always defined
	for arn := range arns.Values() {
		saved.NotificationARNs = append(saved.NotificationARNs, arn.Text())
	}
	if t := e.Template(); prior == nil || t != prior.Template {
		t = conceal.Template(t, func(id, resourceType string, properties value.Value) value.Value {
			return w.hide(resourceType, nested[id], properties)
		})
		saved.Name, saved.Template = t.Name(), w.note(hideDefaults(t, e.Parameters()))
	}
	return saved
}

// hideDefaults marks the defaults of parameters that are secret, as one is if either side says so.
func hideDefaults(t *template.Template, parameters []preproc.Parameter) value.Value {
	declared := t.Section("Parameters")
	for _, p := range parameters {
		if given := declared.Find(p.Name, "Default"); p.Source == preproc.Defaulted && p.Input.IsSecret() &&
			!given.IsSecret() {
			declared = declared.With(p.Name, declared.Get(p.Name).With("Default", given.Secret()))
		}
	}
	return t.Root().With("Parameters", declared)
}

// hide marks the secrets among a resource's properties. child is its nested stack, if it has one.
func (w *writer) hide(resourceType string, child *describe.Stack, properties value.Value) value.Value {
	if child != nil {
		return conceal.Passed(conceal.Passed(properties, child.Before.Template()), child.Template)
	}
	return conceal.ByType(w.sources, resourceType, properties)
}

func (w *writer) resource(r *describe.Resource, prior int) resource {
	saved := resource{
		LogicalID: r.LogicalID, Type: r.Type, Action: r.Action, Effect: r.Effect, Deferred: r.Deferred,
		Otherwise: r.Otherwise,
		MovedFrom: r.MovedFrom, Imported: r.Imported, Deposed: r.Deposed, Opaque: r.Opaque,
		OnRemove: r.OnRemove, OnReplace: r.OnReplace, Origin: r.Origin, At: w.position(r.Pos),
		Causes: w.chain(r.Causes), After: w.definition(r.After, r.Child), Same: r.Before == r.After,
		Facts: w.facts(r.Schema), Prior: prior, Drift: w.drift[r.Drift],
	}
	if !saved.Same {
		saved.Before = w.definition(r.Before, r.Child)
	}
	saved.Changes = each(r.Changes, func(c describe.Change) change {
		if r.Child != nil && c.Path[0] == "Properties" {
			c.Before, c.After = markedAs(saved.Before, c.Path, c.Before), markedAs(saved.After, c.Path, c.After)
		}
		return w.change(c)
	})
	if r.Child != nil {
		saved.Child = w.stack(r.Child)
	}
	return saved
}

// markedAs returns v as a secret if the definition has one at its path, and v does not show that.
func markedAs(d *definition, path value.Path, v value.Value) value.Value {
	if d != nil && d.Properties.Value.Find(path[1:]...).HasSecret() && !v.HasSecret() {
		return v.Secret()
	}
	return v
}

func (w *writer) definition(r *preproc.Resource, child *describe.Stack) *definition {
	if r == nil {
		return nil
	}
	return &definition{
		r.Type, w.note(r.Enabled), w.note(w.hide(r.Type, child, r.Properties)), w.note(r.Metadata), w.note(r.CreationPolicy),
		w.note(r.UpdatePolicy), w.note(r.DeletionPolicy), w.note(r.UpdateReplacePolicy), r.Dependencies, w.imports(r),
	}
}

// imports returns the names of the exports that r reads, sealed if one may have been made from a secret.
func (w *writer) imports(r *preproc.Resource) noted {
	switch names := value.Strings(r.Imports...); {
	case r.Imports == nil:
		return noted{}
	case value.List(r.Properties, r.Metadata, r.CreationPolicy, r.UpdatePolicy).HasSecret():
		return noted{Value: names.Secret()}
	default:
		return noted{Value: names}
	}
}

func (w *writer) change(c describe.Change) change {
	return change{
		c.Path, w.note(c.Before), w.note(c.After), c.Certain, w.note(c.HangsOn), c.Case,
		c.Effect, c.Reason, w.chain(c.Causes),
	}
}

func (w *writer) position(p value.Pos) position {
	return position{number(w.files, p.File(), &w.saved.Files, p.File()), p.Line, p.Column}
}

// number returns the place of an entry in its table, having added it if its key is new.
func number[K comparable, T any](numbers map[K]int, key K, table *[]T, entry T) int {
	n, ok := numbers[key]
	if !ok {
		*table = append(*table, entry)
		n, numbers[key] = len(*table), len(*table)
	}
	return n
}

func (w *writer) chain(causes []value.Cause) []int {
	return each(causes, func(c value.Cause) int {
		saved := cause{c.Kind, c.Name, c.Detail, w.position(c.Pos), w.because(c.Because)}
		return number(w.causes, saved, &w.saved.Causes, saved)
	})
}

func (w *writer) because(causes []value.Cause) int {
	if len(causes) == 0 {
		return 0
	}
	key := chain{&causes[0], len(causes)}
	if n, ok := w.chains[key]; ok {
		return n
	}
	return number(w.chains, key, &w.saved.Chains, w.chain(causes))
}

func (w *writer) note(v value.Value) noted {
	n, placed := noted{Value: v}, false
	var visit func(value.Value)
	visit = func(v value.Value) {
		causes := v.Causes()
		if v.IsSecret() {
			causes = v.AllCauses()
		}
		if len(causes) > 0 {
			if n.Causes == nil {
				n.Causes = map[int][]int{}
			}
			n.Causes[len(n.At)] = w.chain(causes)
		}
		n.At, placed = append(n.At, w.position(v.Pos())), placed || v.Pos() != value.Pos{}
		if !v.IsSecret() { // how many members a secret has must not show
			for member := range v.Values() {
				visit(member)
			}
		}
	}
	if visit(v); !placed {
		n.At = nil
	}
	return n
}

func (w *writer) facts(t *schema.Type) int {
	if t == nil {
		return 0
	} else if n, ok := w.types[t.Name]; ok {
		return n
	}
	return number(w.types, t.Name, &w.saved.Types, facts{*t, w.fields(t.Properties)})
}

func (w *writer) fields(shapes map[string]*schema.Shape) map[string]int {
	if shapes == nil {
		return nil
	}
	numbers := make(map[string]int, len(shapes))
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		numbers[name] = w.shape(shapes[name])
	}
	return numbers
}

func (w *writer) shape(s *schema.Shape) int {
	if n, ok := w.shapes[s]; ok {
		return n
	}
	n := number(w.shapes, s, &w.saved.Shapes, shape{}) // first, as it may refer to itself
	saved := shape{s.Kind, w.fields(s.Fields), s.Required, w.shape(s.Element), s.Unordered}
	w.saved.Shapes[n-1] = saved
	return n
}
