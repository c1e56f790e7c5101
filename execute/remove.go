package execute

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/journal"
	"github.com/cfnset/cfnset/execute/internal/props"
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
	nested := slices.DeleteFunc(o.members(sc, journal.Live), func(m *journal.Object) bool { return m.Stack == nil })
	schedule(reversed(graph(nested, linksOf)), o.parallelism, func(i int) bool {
		var was *state.Stack
		if r := stable.Resource(nested[i].Resource.LogicalID); r != nil {
			was = r.Child
		}
		o.cleanUp(sc.child(nested[i]), was)
		return true
	})
	reason := ""
	if o.removeAll(sc, phase, deposed, true) != "" {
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
	reason := o.removeAll(sc, phase, o.members(sc, journal.Live, journal.Deposed), false)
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

// removeAll deletes the objects, dependents first, and says why if some are left. When tidying, each gets its try
// whatever became of the others.
func (o *operation) removeAll(sc scope, p phase, objects []*journal.Object, tidying bool) string {
	if len(objects) == 0 {
		return ""
	}
	keys, ids := make([]string, len(objects)), make([]string, len(objects))
	for i, m := range objects {
		keys[i], ids[i] = stepKey(p, m, m.Resource.LogicalID), m.Resource.LogicalID
	}
	all := schedule(reversed(graph(objects, linksOf)), o.parallelism, func(i int) bool {
		m := objects[i]
		s := o.newStep(p, keys[i], sc, ids[i], m.Resource.Type)
		return s.perform(func() error { return s.remove(m) }) || tidying
	})
	if reason := o.failedSteps(keys, ids); all || reason != "" {
		return reason
	}
	return cancelled
}

// remove deletes or retains one resource.
func (s *step) remove(object *journal.Object) error {
	r := object.Resource
	s.verb = deleting
	s.concern(r)
	policy := s.fate(r, s.phase == undoing && object.Place == journal.Live)
	keep := policy == state.PolicyRetain || s.givenUp(object)
	if !keep {
		var err error
		if keep, err = s.idTaken(object); err != nil {
			return err
		}
	}
	if keep {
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

// givenUp reports whether the caller asked to skip the object. One that only shares its address has not failed.
func (s *step) givenUp(object *journal.Object) bool {
	return s.intent.Goal != state.UpdateRollbackComplete && object.Resource.Status.Failed() &&
		slices.Contains(s.intent.Skip, s.address())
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
	for {
		_, err := s.drive(provider.OpDelete, r, value.Value{})
		if !s.deservesAnotherTry(err) {
			return err
		}
		s.event(state.DeleteFailed, props.Redact(reasonOf(err), s.id))
		s.pass(passedTry)
		select {
		case <-time.After(cmp.Or(s.backoff, cleanUpPause)):
			s.event(state.DeleteInProgress, "")
		case <-s.ctx.Done():
			return errSkipped
		}
	}
}

const (
	cleanUpTries = 3
	cleanUpPause = 500 * time.Millisecond
)

// deservesAnotherTry reports whether a delete failed in a clean-up with tries to spare. What is retriable has had them.
func (s *step) deservesAnotherTry(err error) bool {
	failure, called := errors.AsType[*provider.Error](err)
	if !called || failure.Code.Retriable() || s.asked.Err() != nil {
		return false
	}
	tries := 1 + len(slices.DeleteFunc(slices.Clone(s.passed), func(part string) bool { return part != passedTry }))
	status := s.root().Stack.Status
	return tries < cleanUpTries &&
		(status == state.UpdateCleanupInProgress || status == state.UpdateRollbackCleanupInProgress)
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
