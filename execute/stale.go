package execute

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/internal/journal"
)

// current returns the state to start from, having made sure that prior was read from this store, and that the store
// has not moved on since. drift is what a refresh changed in prior.
func current(id state.Identity, prior *state.Stack, drift []*describe.Drift, saved *journal.Saved) (*state.Stack, error) {
	if saved != nil && saved.Opening != nil || prior != nil && prior.Status.InProgress() {
		return nil, fmt.Errorf("stack %s: %w, and must be resumed first", id.Name, ErrUnfinished)
	}
	base := cmp.Or(prior, &state.Stack{Identity: id, Status: state.DeleteComplete})
	switch {
	case saved == nil:
	case prior == nil && !saved.Stack.Exists():
		base.Revision = saved.Revision
	case prior != nil && prior.Status == state.ImportComplete && !saved.Stack.Exists(): // a new stack, with its imports
		base = new(*prior)
		base.Revision = saved.Revision
	case prior == nil:
		return nil, fmt.Errorf("stack %s: %w: the plan creates it, but it exists", id.Name, ErrStale)
	case saved.Stack == nil || saved.Stack.ID != prior.ID:
		return nil, fmt.Errorf("stack %s: %w: the store does not hold %s", id.Name, ErrStale, prior.ID)
	case saved.Revision != prior.Revision:
		return nil, fmt.Errorf("stack %s: %w: revision %d is now %d", id.Name, ErrStale, prior.Revision, saved.Revision)
	case !derived(prior, drift, saved.Stack):
		return nil, fmt.Errorf("stack %s: %w: the plan is for another stack of that name", id.Name, ErrStale)
	}
	return base, nil
}

// derived reports whether prior is the stored stack, but for a refresh, moves and imports. The id and the revision do
// not show that: a namesake in another store can have the same.
func derived(prior *state.Stack, drift []*describe.Drift, stored *state.Stack) bool {
	planned, held := byThing(prior), byThing(stored)
	for _, d := range drift {
		planned.add(d.Applied)
	}
	adopted := func(r *state.Resource) bool { return r.Status == state.ImportComplete }
	for key, all := range planned {
		if held[key] == nil && !slices.ContainsFunc(all, adopted) {
			return false
		}
	}
	for key, all := range held {
		for _, r := range all {
			if !slices.ContainsFunc(planned[key], func(p *state.Resource) bool {
				return samePolicies(p, r) && alike(p.Inputs.Properties, r.Inputs.Properties)
			}) {
				return false
			}
		}
	}
	return prior.Status == stored.Status && prior.Providers == stored.Providers &&
		prior.TerminationProtection == stored.TerminationProtection && alike(prior.Policy, stored.Policy)
}

// alike passes over what cannot be opened.
func alike(a, b value.Value) bool { return !a.Known() || !b.Known() || value.Equal(a, b) }

// holdings are resources by type and id. All of a type whose ids are secret are together, as the key may be missing.
type holdings map[thing][]*state.Resource

func (h holdings) add(r *state.Resource) {
	key := thing{kind: r.Type, id: r.PhysicalID}
	if r.SecretID {
		key.id = ""
	}
	h[key] = append(h[key], r)
}

func byThing(root *state.Stack) holdings {
	h := holdings{}
	for s := range root.Stacks() {
		for _, r := range slices.Concat(s.Resources, s.Deposed) {
			h.add(r)
		}
	}
	return h
}
