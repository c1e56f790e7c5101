package describe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe/internal/actual"
)

// Readings are what providers found, by the record of the state that was read. execute.Refresh takes them.
type Readings map[*state.Resource]Reading

// Reading is one resource as its provider sees it.
type Reading struct {
	Gone                bool
	Unread              string // why it could not be read, if so
	Properties, Outputs value.Value
}

// Drift tells how one resource differs from what was last applied.
type Drift struct {
	Address string
	Deposed bool
	Applied *state.Resource // its record before it was read
	Status  DriftStatus
	Reason  string // why it was not checked
	// Changes lead from what was last applied to what is there now. The resource's own Changes put them right.
	Changes []Change
	// Unchecked lists the places that were read in another form, which the service may or may not mean the same by.
	Unchecked []value.Path
}

// DriftStatus is the verdict on a resource.
type DriftStatus string

// The verdicts.
const (
	InSync     DriftStatus = "in-sync"
	Modified   DriftStatus = "modified"
	Deleted    DriftStatus = "deleted"
	NotChecked DriftStatus = "not-checked"
)

// Drifted reports whether the resource was changed or deleted outside. A nil Drift was not.
func (d *Drift) Drifted() bool { return d != nil && (d.Status == Modified || d.Status == Deleted) }

// Drifted reports whether anything was found changed or deleted outside.
func (p *Plan) Drifted() bool { return slices.ContainsFunc(p.Drift, (*Drift).Drifted) }

// WithReadings starts the plan from what is really there, so that it puts outside changes right and makes again what
// was deleted. [Plan.Drift] lists them. The readings must be of the very state that is planned from.
func WithReadings(r Readings) Option { return func(o *options) { o.readings = r } }

// Refresh makes a plan that changes no resource, and reports in [Plan.Drift] what the readings found. Applying it
// accepts the outside changes into the state.
func Refresh(ctx context.Context, deployed *state.Stack, readings Readings, opts ...Option) (*Plan, error) {
	if !deployed.Exists() {
		return nil, errors.New("there is no stack to refresh")
	}
	p := newPlanner(ctx, deployed, opts)
	if len(p.moves)+len(p.imports) > 0 {
		return nil, errors.New("a plan that only refreshes cannot move or import")
	}
	p.strict, p.readings = true, readings
	p.result = &Plan{Mode: ModeRefresh, Applicable: true, Complete: true, Functions: p.functions}
	if err := cmp.Or(opened(deployed), p.revise()); err != nil {
		return nil, err
	}
	p.result.Root = p.atRest(p.deployed, site{exists: always})
	p.result.Root.Settings = deployed.Settings
	if err := cmp.Or(p.conclude(), ctx.Err()); err != nil {
		return nil, err
	}
	return p.result, nil
}

// atRest returns the plan of a stack that stays as it is.
func (p *planner) atRest(stored *state.Stack, at site) *Stack {
	old := p.storedSide(stored, at)
	s := &stackPlanner{planner: p, old: old, prefix: at.prefix}
	stack := &Stack{
		Address: at.prefix[:max(len(at.prefix)-1, 0)], Identity: stored.Identity, Template: stored.Template,
		Parameters: old.old().Parameters(), Prior: stored, Before: old.old(), After: old.old(),
	}
	for i, record := range slices.Concat(stored.Resources, stored.Deposed) {
		same := fromRecord(record, old.written(record.LogicalID))
		r := s.newResource(same, same)
		if r.Prior, r.Deposed = record, i >= len(stored.Resources); record.Child != nil {
			r.Child = p.atRest(record.Child, old.childSite(same))
		}
		stack.Resources = append(stack.Resources, r)
	}
	for _, o := range stored.Outputs {
		stack.Outputs = append(stack.Outputs, &Output{
			Name: o.Name, Description: o.Description, Certain: true,
			Before: o.Value, After: o.Value, BeforeExport: o.Export, AfterExport: o.Export,
		})
	}
	return stack
}

// refresh brings a copy of a record up to date with its reading. attachments are the records that depend on it.
func (p *planner) refresh(record *state.Resource, d *Drift, attachments []*state.Resource) {
	reading, read := p.readings[d.Applied]
	applied := record.Inputs.Properties
	switch {
	case reading.Gone:
		d.Status = Deleted
		return
	case !read:
		d.Reason = "it was not read"
	case reading.Unread != "":
		d.Reason = reading.Unread
	case !reading.Properties.Exists() && applied.Len() > 0:
		d.Reason = "its provider gave no properties"
	}
	if d.Status = NotChecked; d.Reason != "" {
		return
	}
	t, _ := p.types.Lookup(record.Type)
	now, unchecked := actual.Properties(t, applied, reading.Properties, attachments)
	d.Status, d.Unchecked = InSync, unchecked
	if d.Changes = t.Diff(schema.Definition{Properties: applied}, schema.Definition{Properties: now}); d.Changes != nil {
		d.Status, record.Inputs.Properties = Modified, now
	}
	for i := range d.Changes {
		c := &d.Changes[i]
		if c.Causes = []value.Cause{d.cause(c.Path)}; c.Before.HasSecret() {
			c.After = c.After.Secret()
		}
	}
	for name, v := range reading.Outputs.Fields() {
		if was := record.Outputs.Get(name); was.HasSecret() {
			record.Outputs = record.Outputs.With(name, v.Secret())
		} else if !value.Equal(was, v) {
			record.Outputs = record.Outputs.With(name, v)
		}
	}
}

// cause returns the outside change at a path, or with none the deletion.
func (d *Drift) cause(path value.Path) value.Cause {
	return value.Cause{Kind: value.CauseDrift, Name: d.Address, Detail: path.String()}
}

// driftOf returns what was found of the object that r stands for, or of the one that it makes again.
func (p *planner) driftOf(r *Resource) *Drift {
	if r.Prior != nil {
		return p.drift[r.Prior]
	}
	return p.deleted[r.Address]
}

// mayReturn reports whether putting r right may give an attribute the very value that its readers were last given.
func mayReturn(r *Resource, name string) bool {
	if !r.Drift.Drifted() || r.Schema == nil {
		return false
	}
	attribute, _ := r.Schema.Attribute(name)
	return attribute.Property != "" && member(r.After.Properties, attribute.Property).Exists() ||
		r.Drift.Status == Deleted && member(r.After.Properties, r.Schema.NameProperty).Exists()
}

// explainDrift gives their cause to the changes of r that undo outside ones.
func (p *planner) explainDrift(r *Resource) {
	d := r.Drift
	if d.Status == Deleted {
		r.Causes = []value.Cause{d.cause(nil)}
	}
	if d.Status == Deleted || r.After == nil {
		return
	}
	edits := r.Schema.Diff(d.Applied.Inputs, r.After.Definition)
	for i := range r.Changes {
		c := &r.Changes[i]
		at := slices.IndexFunc(d.Changes, func(outside Change) bool { return overlap(outside.Path, c.Path) })
		if at < 0 || slices.ContainsFunc(edits, func(edit Change) bool {
			return overlap(edit.Path, c.Path) && value.Equal(edit.Before, c.Before) && value.Equal(edit.After, c.After)
		}) {
			continue
		}
		if !slices.ContainsFunc(edits, func(edit Change) bool { return overlap(edit.Path, c.Path) }) {
			c.Causes = nil
		}
		if c.Causes = append([]value.Cause{d.cause(c.Path)}, c.Causes...); c.Effect >= schema.EffectMayReplace &&
			r.May(Replace) {
			p.result.Warnings = append(p.result.Warnings, Warning{
				Code: CodeDriftReplaces, Address: r.Address, Pos: r.Pos,
				Message: fmt.Sprintf("%v of %s was changed outside, and may not be changed back in place",
					c.Path[1:], r.Address),
				Fix: "to keep the resource, give the template the value that it has now",
			})
		}
	}
}

// overlap reports whether one path may lead into the other. Two comparisons can number a list's items differently.
func overlap(a, b value.Path) bool {
	for i := range min(len(a), len(b)) {
		if _, err := strconv.Atoi(a[i]); err == nil {
			return true
		} else if a[i] != b[i] {
			return false
		}
	}
	return true
}
