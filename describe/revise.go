package describe

import (
	"errors"
	"slices"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// revision is what a plan changes in the state before it starts from it, and what came of that.
type revision struct {
	now      func() time.Time
	readings Readings
	moves    []move
	imports  []adoption

	drift   map[*state.Resource]*Drift // by revised record
	deleted map[string]*Drift          // by address
	founded bool                       // the stack is new, and was made up to hold its imports
}

// revise replaces the deployed stack by a copy that is refreshed and has its resources moved, and that imports can
// be added to.
func (p *planner) revise() error {
	if err := errors.Join(p.checkMoves(), p.checkImports()); err != nil {
		return err
	}
	refreshing := p.readings != nil || p.result.Mode == ModeRefresh
	switch {
	case p.deployed.Exists() && (refreshing || len(p.moves)+len(p.imports) > 0):
		p.drift, p.deleted = map[*state.Resource]*Drift{}, map[string]*Drift{}
		p.deployed = p.reviseStack(p.deployed, "", refreshing, false)
		if len(p.readings) > 0 && !slices.ContainsFunc(p.result.Drift, p.wasRead) {
			return errors.New("the readings are not of the state that is planned from")
		}
	case len(p.imports) > 0:
		id, _, err := p.identify()
		if err != nil {
			return err
		}
		empty := &state.Stack{Identity: id, Status: state.ImportComplete, Template: template.New("", value.Map())}
		if p.deployed != nil {
			empty.Revision = p.deployed.Revision
		}
		p.deployed, p.founded = empty, true
	}
	p.result.Prior = p.deployed
	return nil
}

func (p *planner) wasRead(d *Drift) bool {
	_, read := p.readings[d.Applied]
	return read
}

func (p *planner) reviseStack(from *state.Stack, prefix string, refreshing, deposed bool) *state.Stack {
	s := *from
	s.Resources, s.Deposed = nil, nil
	var renamed renames
	if !deposed {
		renamed = p.renamesIn(prefix, func(id string) bool { return from.Resource(id) != nil })
	}
	s.Template = renamed.template(from.Template)
	readers := map[string][]*state.Resource{}
	for _, r := range from.Resources {
		for _, id := range r.Dependencies {
			readers[id] = append(readers[id], r)
		}
	}
	for i, was := range slices.Concat(from.Resources, from.Deposed) {
		record, place := renamed.record(was, from.ID), &s.Resources
		if i >= len(from.Resources) {
			place = &s.Deposed
		}
		d := &Drift{Address: prefix + record.LogicalID, Deposed: deposed || place == &s.Deposed, Applied: was}
		if was.Child != nil {
			record.Child = p.reviseStack(was.Child, d.Address+"/", refreshing, d.Deposed)
		} else if refreshing {
			p.refresh(record, d, readers[was.LogicalID])
			p.result.Drift, p.drift[record] = append(p.result.Drift, d), d
		}
		if d.Status != Deleted {
			*place = append(*place, record)
		} else if !d.Deposed {
			p.deleted[d.Address] = d
		}
	}
	return &s
}

// conclude tells in the finished plan of what was revised.
func (p *planner) conclude() (err error) {
	plan := p.result
	if p.now != nil {
		plan.Time = p.now()
	}
	if err := errors.Join(p.markMoves(), p.markImports()); err != nil {
		return err
	}
	// Applying settles a stack that has failed, and gives up the state that it could be rolled back to.
	revised := plan.Drifted() || plan.Mode == ModeNormal && plan.Prior != nil && plan.Prior.Status.Failed()
	for r := range plan.Resources() {
		if r.Drift = p.driftOf(r); r.Drift.Drifted() {
			p.explainDrift(r)
		}
		revised = revised || r.Imported || r.MovedFrom != ""
	}
	switch {
	case p.founded:
		plan.Root.Action = Add
	case revised && plan.Root.Action == Unchanged:
		plan.Root.Action = Update
	}
	plan.Requires, err = p.required()
	return err
}
