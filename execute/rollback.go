package execute

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/journal"
	"github.com/cfnset/cfnset/execute/provider"
)

// restoration is the rollback of one stack's update: a deployment whose target is the stable state. It works from
// the state alone, so it is the same whether it follows the failure at once or in a later operation.
type restoration struct {
	*operation
	sc     scope
	stable *state.Stack
	plan   *target // of the update, if it is this operation's
	byID   map[string]*state.Resource
	eval   func() *evaluation
	// reparameterised is set in a nested stack that is not given the values that it had.
	reparameterised bool
}

// restore takes a stack back to stable, and deposes what that does not have.
func (o *operation) restore(sc scope, stable *state.Stack, plan *target) error {
	if sc.Parent == nil {
		o.commit(o.transition(sc, sc.Stack.Status, sc.Stack.StatusReason, func(s *state.Stack) {
			outputs, providers := s.Outputs, s.Providers
			*s = *journal.Header(stable)
			s.Outputs, s.Providers = outputs, providers
		}), nil)
	}
	r := &restoration{operation: o, sc: sc, stable: stable, plan: cmp.Or(plan, new(target))}
	r.byID = make(map[string]*state.Resource, len(stable.Resources))
	r.eval = sync.OnceValue(func() *evaluation { return o.evaluate(sc, sc.Stack, true) })
	r.reparameterised = !slices.EqualFunc(sc.Stack.Parameters, stable.Parameters, func(a, b state.Parameter) bool {
		return value.Equal(a.Value, b.Value)
	})
	keys, ids := make([]string, len(stable.Resources)), make([]string, len(stable.Resources))
	for i, was := range stable.Resources {
		keys[i], ids[i], r.byID[was.LogicalID] = stepKey(restoring, sc.Object, was.LogicalID), was.LogicalID, was
	}
	needs := graph(stable.Resources, func(was *state.Resource) (string, []string) { return was.LogicalID, was.Dependencies })
	restored := schedule(needs, o.parallelism, func(i int) bool {
		s := o.newStep(restoring, keys[i], sc, ids[i], stable.Resources[i].Type)
		return s.perform(func() error { return r.resource(s, stable.Resources[i]) })
	})
	switch {
	case o.interrupted():
		return errSkipped
	case !restored:
		o.commit(o.transition(sc, state.UpdateRollbackFailed, o.failedSteps(keys, ids)), nil)
		return errResources
	}
	r.conclude(ids)
	return nil
}

func (r *restoration) conclude(ids []string) {
	status, outputs := r.sc.Stack.Status, r.stable.Outputs
	if status == state.UpdateRollbackInProgress {
		status = state.UpdateRollbackCleanupInProgress
	}
	if r.moved(ids) {
		if again, _, err := r.eval().outputs(); err == nil {
			outputs = again
		}
	}
	record := r.transition(r.sc, status, "", func(s *state.Stack) { s.Outputs, s.Imports = outputs, r.stable.Imports })
	for _, m := range r.members(r.sc, journal.Live) {
		if r.byID[m.Resource.LogicalID] == nil {
			record.Changes = append(record.Changes, depose(m, r.fate(m.Resource, true)))
		}
	}
	r.commit(record, nil)
}

// moved reports whether what is read from the resources may not be as it was, as when one had to be made again.
func (r *restoration) moved(ids []string) bool {
	return r.reparameterised || slices.ContainsFunc(ids, func(id string) bool {
		was, is := r.byID[id], r.live(r.sc, id)
		return was != nil && is != nil && (!value.Equal(was.Ref, is.Ref) || !value.Equal(was.Outputs, is.Outputs))
	})
}

func (r *restoration) resource(s *step, was *state.Resource) error {
	current, want := s.reinstate(was), *was
	if current != nil {
		s.concern(current.Resource)
	}
	if r.moved(was.Dependencies) {
		if evaluated := r.eval().Resource(r.ctx, was.LogicalID); !evaluated.Disabled() {
			if again, err := r.eval().record(evaluated); err == nil {
				want.Inputs = again.Inputs
			}
		}
	}
	switch {
	case was.Child != nil && current != nil:
		return r.nested(s, current, want)
	case r.intent.Goal == state.UpdateRollbackComplete && slices.Contains(r.intent.Skip, s.address()):
		s.event(state.UpdateComplete, "Resource skipped during UpdateRollback")
		if current != nil { // the record stays true to the resource, so the next plan shows what is amiss
			s.setStatus(current, state.UpdateComplete)
		}
		return nil
	case current == nil || !sameObject(current.Resource, was) || s.hasPassed(passedDelete):
		return s.converge(want, provider.MaybeReplace, nil)
	}
	// The original follows what it reads only in place, and only if it was to be changed. Else the next plan sees to it.
	is := current.Resource
	untouched := !is.Attempted.Exists() && value.Equal(is.Inputs.Properties, was.Inputs.Properties)
	replaces := slices.ContainsFunc(r.facts(was.Type).Diff(was.Inputs, want.Inputs), func(d schema.Difference) bool {
		return d.Effect >= schema.EffectUnknown
	})
	if replaces || untouched && r.plan.Resources[s.logicalID].Action == "" {
		want.Inputs = was.Inputs
	}
	return s.converge(want, provider.Update, nil)
}

// reinstate brings the original back if it was only deposed, and returns the live resource.
func (s *step) reinstate(was *state.Resource) *journal.Object {
	current := s.member(s.in, s.logicalID)
	deposed := locked(s.operation, func() []*journal.Object { return s.in.Predecessors(s.logicalID) })
	i := slices.IndexFunc(deposed, func(m *journal.Object) bool {
		return sameObject(m.Resource, was) && m.Resource.Status != state.CreateFailed
	})
	if i < 0 || s.begun {
		return current
	}
	original := *deposed[i].Resource
	original.DeletionPolicy, original.UpdateReplacePolicy = was.DeletionPolicy, was.UpdateReplacePolicy
	if current != nil {
		s.change(depose(current, cmp.Or(current.Resource.UpdateReplacePolicy, state.PolicyDelete)))
		s.concern(was)
		s.properties = was.Inputs.Properties
		s.event(state.UpdateInProgress, "Going back to the resource that was replaced")
		original.Status = state.UpdateFailed // until the step ends, which may take an update too
	}
	s.change(journal.Change{Object: deposed[i].Number, Place: journal.Live, Resource: &original})
	s.flush()
	return deposed[i]
}

func (r *restoration) nested(s *step, object *journal.Object, want state.Resource) error {
	const opened = "open"
	stable, child := want.Child, r.sc.child(object)
	s.properties = want.Inputs.Properties
	if !s.hasPassed(opened) {
		header := journal.Header(stable)
		header.Parameters = slices.Clone(header.Parameters)
		for i, p := range header.Parameters {
			given := s.properties.Find("Parameters", p.Name)
			if given.IsScalar() && !value.Equal(given, p.Value) {
				header.Parameters[i] = state.Parameter{Name: p.Name, Value: given}
			}
		}
		aloud := child.Stack.Status.InProgress() || child.Stack.Status.Failed() || object.Resource.Status.Failed()
		if s.record.Passed = opened; aloud {
			s.event(state.UpdateInProgress, "")
		}
		s.open(object, want, header, aloud)
	}
	if status := child.Stack.Status; status != state.UpdateRollbackFailed && status != state.UpdateRollbackCleanupInProgress {
		if err := r.restore(child, stable, r.plan.Resources[s.logicalID].Child); errors.Is(err, errSkipped) {
			return err
		}
	}
	switch child.Stack.Status {
	case state.UpdateRollbackFailed:
		return childFailed(child, "updated")
	case state.UpdateRollbackCleanupInProgress:
		want.Status = state.UpdateComplete
		s.event(want.Status, "")
	}
	s.close(object, want, want.Status)
	return nil
}
