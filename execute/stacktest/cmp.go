package stacktest

import (
	"maps"
	"slices"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
)

// CmpOptions lets go-cmp compare a [value.Value] member by member, as [value.Equal] does, and never show a secret.
// It compares a *[describe.Plan] by what it does: its actions, changed values, outputs and the codes of its warnings,
// and not by positions, causes or wording.
func CmpOptions() cmp.Option {
	secret := func(a, b value.Value) bool { return a.IsSecret() || b.IsSecret() }
	both := func(kind value.Kind) func(a, b value.Value) bool {
		return func(a, b value.Value) bool { return a.Kind() == kind && b.Kind() == kind && !secret(a, b) }
	}
	isMap, isList := both(value.KindMap), both(value.KindList)
	return cmp.Options{
		cmp.FilterValues(isMap, cmp.Transformer("Fields", func(v value.Value) map[string]value.Value {
			return maps.Collect(v.Fields())
		})),
		cmp.FilterValues(isList, cmp.Transformer("Items", func(v value.Value) []value.Value {
			return slices.Collect(v.Values())
		})),
		cmp.FilterValues(func(a, b value.Value) bool {
			return !isMap(a, b) && !isList(a, b) && (a.HasSecret() || b.HasSecret())
		}, cmp.Transformer("Masked", func(v value.Value) masked { return func() value.Value { return v } })),
		cmp.Transformer("Outline", outlineOf),
	}
}

// masked keeps a value out of reach of reflection, which go-cmp turns to when two sides print alike.
type masked func() value.Value

func (m masked) Equal(other masked) bool { return value.Equal(m(), other()) }
func (masked) String() string            { return value.Mask }

type outline struct {
	Mode     describe.Mode
	Changes  map[string]outlineEntry // by address
	Outputs  map[string]outlineEntry
	Warnings []string
}

type outlineEntry struct {
	Type, MovedFrom    string
	Action             describe.Action
	Effect             schema.Effect
	Disposal           describe.Disposal
	Deferred, Imported bool
	Values             map[string][2]value.Value // before and after, by path
}

func outlineOf(plan *describe.Plan) *outline {
	if plan == nil {
		return nil
	}
	o := &outline{Mode: plan.Mode, Changes: map[string]outlineEntry{}, Outputs: map[string]outlineEntry{}}
	for r := range plan.Changes() {
		values, address := map[string][2]value.Value{}, r.Address
		for _, c := range r.Changes {
			values[c.Path.String()+c.Case] = [2]value.Value{c.Before, c.After}
		}
		if r.Action == describe.Add && r.After != nil {
			values["Properties"] = [2]value.Value{1: r.Schema.MarkSecrets(r.After.Properties)}
		}
		if r.Deposed {
			address += " (deposed)"
		}
		o.Changes[address] = outlineEntry{
			r.Type, r.MovedFrom, r.Action, r.Effect, r.Disposal(), r.Deferred != "", r.Imported, values,
		}
	}
	for _, out := range plan.Root.Outputs {
		o.Outputs[out.Name] = outlineEntry{Action: out.Action, Deferred: out.Deferred != "", Values: map[string][2]value.Value{
			"Value": {out.Before, out.After}, "Export": {out.BeforeExport, out.AfterExport},
		}}
	}
	for _, w := range plan.Warnings {
		o.Warnings = append(o.Warnings, w.Code+" "+w.Address)
	}
	slices.Sort(o.Warnings)
	return o
}
