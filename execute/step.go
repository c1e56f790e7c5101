package execute

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/journal"
	"github.com/cfnset/cfnset/execute/internal/props"
	"github.com/cfnset/cfnset/execute/provider"
)

// phase is the part of an operation that a step belongs to.
type phase string

const (
	deploying  phase = "deploy"
	restoring  phase = "restore"
	destroying phase = "destroy"
	cleaning   phase = "clean"
	undoing    phase = "undo" // deleting what a rolled-back operation made
)

// step is the work on one resource in one phase. It gathers what it does in a record until it flushes.
type step struct {
	*operation
	progress
	phase           phase
	key             string
	in              scope
	logicalID, kind string

	verb       verb
	id, ref    value.Value // for events
	properties value.Value // likewise
	attributes []string    // those that the template reads
	record     journal.Record
}

func stepKey(p phase, object *journal.Object, logicalID string) string {
	return string(p) + " " + strconv.Itoa(object.Number) + " " + logicalID
}

func (o *operation) newStep(p phase, key string, in scope, logicalID, kind string) *step {
	return &step{
		operation: o, progress: locked(o, func() progress { return o.progress[key] }),
		phase: p, key: key, in: in, logicalID: logicalID, kind: kind, verb: updating,
	}
}

func (s *step) address() string { return s.in.addressOf(s.logicalID) }

// perform does the work unless it is done, records how it ended, and reports whether it succeeded.
func (s *step) perform(work func() error) bool {
	if s.done {
		return s.failure == ""
	} else if s.interrupted() {
		return false
	}
	err := work()
	switch {
	case errors.Is(err, errSkipped), err != nil && (s.ctx.Err() != nil || !s.begun && s.halted()):
		return false
	case err != nil && s.call != nil: // it failed on the way to a call that was made before a crash
		_ = s.interrupt(fmt.Errorf("%s: %w", s.address(), err))
		return false
	case err != nil:
		s.fail(err)
	}
	s.record.Done = true
	s.commit(s.take(), err)
	return err == nil
}

func (s *step) fail(cause error) {
	s.record.Failure = props.Redact(reasonOf(cause), s.id)
	s.event(s.verb.failed(), s.record.Failure)
	edited := slices.ContainsFunc(s.record.Changes, func(c journal.Change) bool { return c.Resource != nil })
	if current := s.member(s.in, s.logicalID); current != nil && s.verb != deleting && !edited {
		s.setStatus(current, s.verb.failed())
	}
}

// halted reports whether steps that have not begun must stay so. A rollback and a clean-up always go on.
func (s *step) halted() bool {
	cancelled := (s.phase == deploying || s.phase == destroying) && s.asked.Err() != nil
	if s.interrupted() || cancelled {
		return true
	}
	return s.phase == deploying && !s.intent.Keep && locked(s.operation, func() bool { return s.failed })
}

// begin gives the step its first event, unless it has begun already, or must not.
func (s *step) begin(reason string, change provider.Change) error {
	switch {
	case s.begun || s.record.Events != nil:
		return nil
	case s.halted():
		return errSkipped
	}
	if s.hooked() {
		for _, h := range s.hooks {
			if h.BeforeResource != nil {
				if err := s.veto(h.BeforeResource(s.ctx, s.address(), change), change); err != nil {
					return err
				}
			}
		}
	}
	s.event(s.verb.inProgress(), reason)
	return nil
}

// end gives the step its last event, unless a hook objects to what was done.
func (s *step) end(change provider.Change) error {
	for _, h := range s.hooks {
		if h.AfterResource == nil || !s.hooked() {
			continue
		}
		s.flush()
		var result *state.Resource
		if current := s.member(s.in, s.logicalID); current != nil && s.verb != deleting {
			result = current.Resource
		}
		if err := s.veto(h.AfterResource(s.ctx, s.address(), change, result), change); err != nil {
			return err
		}
	}
	s.event(s.verb.complete(), "")
	return nil
}

// hooked reports whether hooks have a say. Nothing may stand in the way of a rollback.
func (s *step) hooked() bool { return s.phase != restoring && s.phase != undoing }

func (s *step) veto(err error, change provider.Change) error {
	if err == nil {
		return nil
	}
	return vetoed(err, change.Inputs, change.PriorInputs)
}

func vetoed(err error, secrets ...value.Value) error {
	return because(errors.Join(ErrVetoed, err), "Vetoed by a hook: %s", props.Redact(err.Error(), secrets...))
}

func (s *step) event(status state.Status, reason string) {
	s.record.Events = append(s.record.Events, state.Event{
		Time: s.now(), Stack: s.in.address, Address: s.address(), LogicalID: s.logicalID, Type: s.kind,
		PhysicalID: cmp.Or(s.ref, s.id), Status: status, Reason: reason, Properties: s.properties,
	})
}

func (s *step) change(changes ...journal.Change) {
	s.record.Changes = append(s.record.Changes, changes...)
}

func (s *step) setStatus(object *journal.Object, status state.Status) {
	r := *object.Resource
	r.Status = status
	s.change(journal.Change{Object: object.Number, Resource: &r})
}

// pass marks a part of the step as done, and flushes.
func (s *step) pass(part string) {
	s.record.Passed, s.passed = part, append(slices.Clip(s.passed), part)
	s.flush()
}

func (s *step) hasPassed(part string) bool { return slices.Contains(s.passed, part) }

func (s *step) take() journal.Record {
	r := s.record
	r.Step, r.Call, s.record, s.begun = s.key, s.call, journal.Record{}, true
	return r
}

func (s *step) flush() { s.commit(s.take(), nil) }

// intend makes it durable that a call is about to be made, or has got further.
func (s *step) intend(call journal.Call) error {
	s.call = &call
	s.flush()
	return s.sync()
}

// outcome is a provider's result with its secrets marked.
type outcome struct{ id, ref, outputs value.Value }

// drive makes one provider call, having written its token down. subject is the resource that it acts on, and wanted
// the properties that it is to have; a create has no subject.
func (s *step) drive(op provider.Operation, subject *state.Resource, wanted value.Value) (outcome, error) {
	p, req, err := s.request(op, s.in.Stack, s.logicalID, s.kind, subject, wanted)
	if err != nil {
		return outcome{}, err
	}
	call := journal.Call{Operation: string(op), Token: provider.NewToken()}
	resumed := s.call != nil
	if resumed {
		call = *s.call
	}
	if call.Operation != string(op) {
		return outcome{}, fmt.Errorf("%w: a %s is under way where a %s is due", ErrOtherSchema, call.Operation, op)
	}
	if err := s.intend(call); err != nil {
		return outcome{}, s.interrupt(err)
	}
	req.Token, req.Callback, req.Attributes = call.Token, call.Callback, s.attributes
	secrets := secretsOf(s.in.Stack, req)
	if subject != nil {
		secrets.add(subject.ID())
	}
	result, err := provider.Drive(s.ctx, p, op, req, provider.DriveOptions{
		Attempts: s.attempts, Backoff: s.backoff, Resumed: resumed,
		NewToken: func() (string, error) {
			call = journal.Call{Operation: call.Operation, Token: provider.NewToken()}
			return call.Token, s.intend(call)
		},
		Progress: func(r provider.Result) error { return s.report(&call, r, secrets) },
	})
	// Credentials that have run out since a crash say nothing of the call that was made before it.
	if provider.Unsettled(err) || resumed && errors.Is(err, provider.InvalidCredentials) {
		return outcome{}, s.interrupt(fmt.Errorf("%s: it is not known what became of its %s: %w", s.address(), op, err))
	}
	s.call = nil
	outputs := s.markAttributes(s.kind, secrets.mark(result.Outputs))
	done := outcome{secrets.id(result.PhysicalID), secrets.mark(result.Ref), outputs}
	if op == provider.OpCreate && !errors.Is(err, provider.AlreadyExists) {
		if !done.id.Exists() {
			done.id = call.PhysicalID // from before a crash
		}
		if done.id.Exists() && !call.PhysicalID.Exists() {
			s.initiated(done.id, done.ref)
		}
	}
	return done, err
}

// report passes on a call's progress, and writes down what is new in it.
func (s *step) report(call *journal.Call, r provider.Result, secrets secrets) error {
	if r.Progress.Message != "" && s.onProgress != nil {
		s.mu.enter()
		s.onProgress(s.address(), r.Progress.Message)
		s.mu.leave()
	}
	named := call.Operation == string(provider.OpCreate) && r.PhysicalID != "" && !call.PhysicalID.Exists()
	if named {
		call.PhysicalID = secrets.id(r.PhysicalID)
		s.initiated(call.PhysicalID, secrets.mark(r.Ref))
	} else if value.Equal(call.Callback, r.Progress.Callback) {
		return nil
	}
	call.Callback = secrets.mark(r.Progress.Callback)
	return s.intend(*call)
}

// concern says which resource the step's next events are about.
func (s *step) concern(r *state.Resource) { s.id, s.ref = r.ID(), r.Ref }

func (s *step) initiated(id, ref value.Value) {
	s.id, s.ref = id, ref
	s.event(s.verb.inProgress(), "Resource creation Initiated")
}
