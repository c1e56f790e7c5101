package execute

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/journal"
	"github.com/cfnset/cfnset/execute/provider"
)

func (c *config) deletionPolicy(r *state.Resource) string {
	return cmp.Or(r.DeletionPolicy, c.facts(r.Type).DefaultDeletionPolicy(r.Inputs.Properties))
}

// fate returns what deleting a live resource comes to: Delete, Retain or Snapshot.
func (o *operation) fate(r *state.Resource, rollingBack bool) string {
	switch policy := o.deletionPolicy(r); {
	case policy != state.PolicyRetain && policy != state.PolicyRetainExceptOnCreate:
		return policy
	case rollingBack && (policy == state.PolicyRetainExceptOnCreate || o.intent.RetainExceptOnCreate):
		return state.PolicyDelete
	}
	return state.PolicyRetain
}

func withFate(r *state.Resource, policy string) *state.Resource {
	r = new(*r)
	r.DeletionPolicy, r.UpdateReplacePolicy = policy, policy
	return r
}

// depose sets a resource aside for the clean-up.
func depose(object *journal.Object, policy string) journal.Change {
	return journal.Change{Object: object.Number, Place: journal.Deposed, Resource: withFate(object.Resource, policy)}
}

func sameObject(a, b *state.Resource) bool {
	return a.LogicalID == b.LogicalID && a.Type == b.Type && a.PhysicalID == b.PhysicalID
}

// cleanUp deletes what is deposed in a stack and in those below it. What will not go stays deposed. In a rollback,
// stable is what the stack went back to, and what was deposed even then is left alone.
func (o *operation) cleanUp(sc scope, stable *state.Stack) {
	phase := cleaning
	deposed := o.members(sc, journal.Deposed)
	if stable != nil {
		phase = undoing
		deposed = slices.DeleteFunc(deposed, func(m *journal.Object) bool {
			return slices.ContainsFunc(stable.Deposed, func(r *state.Resource) bool { return sameObject(r, m.Resource) })
		})
	}
	// Nested stacks go first: what they have deposed may still use what their parent has.
	live := o.members(sc, journal.Live)
	nested := slices.DeleteFunc(slices.Clone(live), func(m *journal.Object) bool { return m.Stack == nil })
	schedule(reversed(graph(nested, linksOf)), o.parallelism, func(i int) bool {
		var was *state.Stack
		if r := stable.Resource(nested[i].Resource.LogicalID); r != nil {
			was = r.Child
		}
		o.cleanUp(sc.child(nested[i]), was)
		return true
	})
	reason := ""
	if o.removeAll(sc, phase, deposed, live) != "" {
		reason = "Update successful. One or more resources could not be deleted."
	}
	if status := sc.Stack.Status; status.InProgress() && !o.interrupted() {
		o.commit(o.transition(sc, settled(status), reason), nil)
	}
}

// destroy deletes all that a stack holds, and ends its deletion or the rollback of its creation.
func (o *operation) destroy(sc scope, rollingBack bool) error {
	phase, done := destroying, state.DeleteComplete
	if rollingBack {
		phase = undoing
	} else if o.intent.Goal != state.DeleteComplete {
		phase = cleaning
	}
	if sc.Stack.Status == state.RollbackInProgress {
		done = state.RollbackComplete
	}
	reason := o.removeAll(sc, phase, o.members(sc, journal.Live, journal.Deposed), nil)
	switch {
	case o.interrupted():
		return errSkipped
	case reason == "":
		o.commit(o.transition(sc, done, "", func(s *state.Stack) { s.Imports = nil }), nil)
		return nil
	}
	r := o.transition(sc, settled(sc.Stack.Status), reason)
	if reason == cancelled && sc.Parent == nil {
		r.Failure = reason
	}
	o.commit(r, context.Cause(o.asked))
	return errors.New(reason)
}

const cancelled = "The operation was cancelled."

func linksOf(m *journal.Object) (string, []string) {
	return m.Resource.LogicalID, m.Resource.Dependencies
}

// removeAll deletes the objects, dependents first, and says why if some are left. staying are the live resources.
func (o *operation) removeAll(sc scope, p phase, objects, staying []*journal.Object) string {
	if len(objects) == 0 {
		return ""
	}
	type identity struct{ kind, id, logicalID string }
	identify := func(r *state.Resource) identity {
		if t := o.facts(r.Type); t == nil || t.Custom || t.Nested { // their ids need not be unique
			return identity{r.Type, r.PhysicalID, r.LogicalID}
		}
		return identity{r.Type, r.PhysicalID, ""}
	}
	taken := map[identity]bool{}
	for _, m := range staying {
		taken[identify(m.Resource)] = m.Stack == nil && m.Resource.ID().Known()
	}
	keys, ids := make([]string, len(objects)), make([]string, len(objects))
	for i, m := range objects {
		keys[i], ids[i] = stepKey(p, m, m.Resource.LogicalID), m.Resource.LogicalID
	}
	// In a clean-up, each resource gets its try whatever became of the others.
	tidying := staying != nil
	all := schedule(reversed(graph(objects, linksOf)), o.parallelism, func(i int) bool {
		m := objects[i]
		s := o.newStep(p, keys[i], sc, ids[i], m.Resource.Type)
		return s.perform(func() error { return s.remove(m, taken[identify(m.Resource)]) }) || tidying
	})
	if reason := o.failedSteps(keys, ids); all || reason != "" {
		return reason
	}
	return cancelled
}

// remove deletes or retains one resource. If its id is that of a live one, deleting would destroy that.
func (s *step) remove(object *journal.Object, idTaken bool) error {
	r := object.Resource
	s.verb = deleting
	s.concern(r)
	policy := s.fate(r, s.phase == undoing && object.Place == journal.Live)
	skipped := s.intent.Goal != state.UpdateRollbackComplete && slices.Contains(s.intent.Skip, s.address())
	if policy == state.PolicyRetain || idTaken || skipped {
		if s.halted() {
			return errSkipped
		}
		s.change(journal.Change{Object: object.Number, Place: journal.Gone})
		s.event(state.DeleteSkipped, "")
		return nil
	}
	if object.Stack == nil {
		s.slots.enter()
		defer s.slots.leave()
	}
	change := s.describe(s.in.Stack.Identity, provider.Remove, r, nil)
	err := s.begin("", change)
	if err == nil {
		err = s.erase(object, policy)
	}
	if err == nil {
		return s.end(change)
	} else if !errors.Is(err, errSkipped) && r.Status != state.CreateFailed {
		s.setStatus(object, state.DeleteFailed)
	}
	return err
}

// erase makes the calls that delete a resource.
func (s *step) erase(object *journal.Object, policy string) error {
	if object.Stack != nil {
		if err := s.eraseStack(s.in.child(object)); err != nil {
			return err
		}
	} else if err := s.eraseResource(object.Resource, policy); err != nil {
		return err
	}
	s.change(journal.Change{Object: object.Number, Place: journal.Gone})
	return nil
}

func (s *step) eraseResource(r *state.Resource, policy string) error {
	if t := s.facts(r.Type); policy == state.PolicySnapshot && t != nil && t.Snapshots && !s.hasPassed(passedSnapshot) {
		snapshot, err := s.drive(provider.OpSnapshot, r, value.Value{})
		if err == nil {
			s.event(s.verb.inProgress(), "Saved as the snapshot "+snapshot.id.String())
		} else if !errors.Is(err, provider.NotFound) {
			return err
		}
		s.pass(passedSnapshot)
	}
	_, err := s.drive(provider.OpDelete, r, value.Value{})
	return err
}

func (s *step) eraseStack(child scope) error {
	if !s.begun {
		r := s.transition(child, state.DeleteInProgress, "")
		s.change(r.Changes...)
		s.record.Events = append(s.record.Events, r.Events...)
		s.flush()
	}
	switch child.Stack.Status {
	case state.DeleteComplete:
		return nil
	case state.DeleteInProgress:
		if err := s.destroy(child, s.phase == undoing); err == nil || errors.Is(err, errSkipped) {
			return err
		}
	}
	return childFailed(child, "deleted")
}
