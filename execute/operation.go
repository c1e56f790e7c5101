package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/journal"
	"github.com/cfnset/cfnset/internal/limits"
	"github.com/cfnset/cfnset/preproc"
)

// operation is one run of the engine. All that it knows comes from its intent, its base and the records committed so
// far, and each piece of work first looks at what those say is left to do. So resuming is running it again.
type operation struct {
	*config
	intent *intent
	base   *state.Stack // as the operation found it
	log    *journal.Log

	asked   context.Context // the caller's: once it ends, no new work starts
	ctx     context.Context // for calls: it ends a grace period later
	outside preproc.Lookup

	liveThings func() map[thing]bool // for the phases that only delete
	made       limits.Budget         // by functions, in all its stacks

	slots     gate // for provider calls
	exporting gate // held from checking a stack's exports to recording them
	reading   gate

	mu       gate // guards the rest
	tree     *journal.Tree
	progress map[string]progress
	answers  map[string]value.Value
	events   []state.Event
	failures []*Failure
	failed   bool  // some step has
	fatal    error // why the operation cannot go on in this process
}

// progress is what the records say of one step.
type progress struct {
	begun, done bool
	call        *journal.Call
	passed      []string
	failure     state.Status
}

func newOperation(c *config, in *intent, base *state.Stack) *operation {
	o := &operation{
		config: c, intent: in, base: base, outside: c.world(base.Identity), tree: journal.NewTree(base),
		slots: make(gate, c.parallelism), exporting: make(gate, 1), reading: make(gate, 1), mu: make(gate, 1),
		progress: map[string]progress{}, answers: map[string]value.Value{},
	}
	o.liveThings = sync.OnceValue(o.findLive)
	for _, a := range in.Answers {
		o.answers[answerKey(a.Query)] = a.Value
	}
	return o
}

// stable returns what a rollback goes back to.
func (o *operation) stable() *state.Stack { return cmp.Or(o.base.Stable, o.base) }

// locked returns what f reads from the guarded fields.
func locked[T any](o *operation, f func() T) T {
	o.mu.enter()
	defer o.mu.leave()
	return f()
}

// newObject stands for the number that commit gives to an object.
const newObject = -1

// commit puts a record into effect and queues it for the journal. cause is that of its Failure, if it has one.
func (o *operation) commit(r journal.Record, cause error) {
	o.mu.enter()
	defer o.mu.leave()
	next := o.tree.Next()
	for i := range r.Changes {
		if r.Changes[i].Object == newObject {
			r.Changes[i].Object = next
			next++
		}
	}
	o.absorb(r, cause)
	o.log.Add(r)
	o.tell(r.Events)
}

func (o *operation) tell(events []state.Event) {
	for _, e := range events {
		for _, listen := range o.listeners {
			listen(e)
		}
	}
}

// absorb is all that a record does, whether it is new or read back.
func (o *operation) absorb(r journal.Record, cause error) {
	o.fatal = cmp.Or(o.fatal, o.tree.Apply(r.Changes))
	o.events = append(o.events, r.Events...)
	if r.Answer != nil {
		o.answers[answerKey(r.Answer.Query)] = r.Answer.Value
	}
	var last state.Event
	if r.Failure != "" && len(r.Events) > 0 {
		last, o.failed = r.Events[len(r.Events)-1], true
		o.failures = append(o.failures, &Failure{cmp.Or(last.Address, last.Stack), r.Failure, cause})
	}
	if r.Step == "" {
		return
	}
	p := o.progress[r.Step]
	p.begun, p.call, p.done, p.failure = true, r.Call, r.Done, last.Status
	if r.Passed != "" {
		p.passed = append(slices.Clip(p.passed), r.Passed)
	}
	o.progress[r.Step] = p
}

// interrupt stops the operation where it stands, for Resume to take up.
func (o *operation) interrupt(cause error) error {
	o.mu.enter()
	defer o.mu.leave()
	o.fatal = errors.Join(o.fatal, cause)
	return errSkipped
}

func (o *operation) interrupted() bool {
	return o.ctx.Err() != nil || locked(o, func() bool { return o.fatal != nil })
}

// sync makes the records so far durable. It outlasts cancellation, as what a call did must still be written down.
func (o *operation) sync() error { return o.log.Sync(context.WithoutCancel(o.ctx)) }

// run takes the operation from whatever phase it is in to its end.
func (o *operation) run(ctx context.Context) (*Result, error) {
	var stop func()
	o.asked = ctx
	o.ctx, stop = withGrace(ctx, o.grace)
	defer stop()
	root := o.root()
	for root.Stack.Status.InProgress() && !o.interrupted() {
		switch status := root.Stack.Status; status {
		case state.CreateInProgress, state.UpdateInProgress:
			_ = o.forward(root, o.intent.Target) // here and below, the new status tells what came of it
		case state.UpdateRollbackInProgress:
			_ = o.restore(root, o.stable(), o.intent.Target)
		case state.UpdateCleanupInProgress:
			o.cleanUp(root, nil)
		case state.UpdateRollbackCleanupInProgress:
			o.cleanUp(root, o.stable())
		case state.RollbackInProgress, state.DeleteInProgress:
			_ = o.destroy(root, status == state.RollbackInProgress)
		default:
			_ = o.interrupt(fmt.Errorf("%w: no operation has the status %s", state.ErrDamaged, status))
		}
	}
	return o.finish(context.WithoutCancel(ctx))
}

// withGrace returns a context that ends some time after ctx does.
func withGrace(ctx context.Context, grace time.Duration) (context.Context, func()) {
	late, cancel := context.WithCancel(context.WithoutCancel(ctx))
	unhook := context.AfterFunc(ctx, func() {
		select {
		case <-time.After(grace):
			cancel()
		case <-late.Done():
		}
	})
	return late, func() { unhook(); cancel() }
}

func (o *operation) finish(ctx context.Context) (*Result, error) {
	s := o.tree.Root.Snapshot()
	result := &Result{State: s, Events: o.events, Failures: o.failures}
	var stopped error
	if s.Status.InProgress() {
		stopped = errors.Join(o.fatal, context.Cause(o.asked))
	}
	if s.Revision = o.base.Revision; stopped != nil && o.log != nil {
		if err := o.sync(); !errors.Is(stopped, err) {
			stopped = errors.Join(stopped, err)
		}
		return result, fmt.Errorf("%w: %w", ErrInterrupted, stopped)
	}
	for nested := range s.Stacks() {
		nested.Status = settled(nested.Status)
	}
	s.Revision++
	if (s.Status == state.UpdateFailed || s.Status == state.UpdateRollbackFailed) && !o.stable().Status.Failed() {
		s.Stable = o.stable()
	}
	if err := o.log.Commit(ctx, s, o.events); err != nil {
		stopped = errors.Join(err, o.sync())
	}
	switch {
	case stopped != nil:
		return result, fmt.Errorf("%w: %w", ErrInterrupted, stopped)
	case s.Status != o.intent.Goal:
		return result, &Error{s.Name, s.Status, o.failures}
	}
	return result, nil
}

// settled returns the status of a stack that nothing will go on with.
func settled(s state.Status) state.Status {
	if done, ok := strings.CutSuffix(string(s), "_CLEANUP_IN_PROGRESS"); ok {
		return state.Status(done) // what was to be cleaned up stays deposed
	}
	return state.Status(strings.Replace(string(s), "_IN_PROGRESS", "_FAILED", 1))
}

// scope is a stack of the hierarchy and its address.
type scope struct {
	*journal.Object
	address string
}

func (o *operation) root() scope { return scope{Object: o.tree.Root} }

func (sc scope) addressOf(logicalID string) string {
	return strings.TrimPrefix(sc.address+"/", "/") + logicalID
}

func (sc scope) child(member *journal.Object) scope {
	return scope{member, sc.addressOf(member.Resource.LogicalID)}
}

func (o *operation) member(sc scope, logicalID string) *journal.Object {
	return locked(o, func() *journal.Object { return sc.Member(logicalID) })
}

func (o *operation) members(sc scope, places ...journal.Place) []*journal.Object {
	return locked(o, func() []*journal.Object { return sc.Members(places...) })
}

func (o *operation) stackEvent(address string, s *state.Stack) state.Event {
	return state.Event{
		Time: o.now(), Stack: address, LogicalID: s.Name, Type: state.StackType, PhysicalID: value.String(s.ID),
		Status: s.Status, Reason: s.StatusReason,
	}
}

// transition returns the record that gives a stack a new status, along with any other edits to its header.
func (o *operation) transition(sc scope, status state.Status, reason string, edits ...func(*state.Stack)) journal.Record {
	change := sc.Edit(func(s *state.Stack) {
		for _, edit := range edits {
			edit(s)
		}
		s.Status, s.StatusReason = status, reason
	})
	r := journal.Record{Changes: []journal.Change{change}}
	if status != sc.Stack.Status {
		r.Events = []state.Event{o.stackEvent(sc.address, change.Stack)}
	}
	return r
}

// failedSteps words which of the steps failed, as AWS does in a stack's reason.
func (o *operation) failedSteps(keys, ids []string) string {
	byVerb := map[state.Status][]string{}
	for i, key := range keys {
		status := locked(o, func() state.Status { return o.progress[key].failure })
		byVerb[status] = append(byVerb[status], ids[i])
	}
	var sentences []string
	for _, v := range []verb{creating, updating, deleting} {
		if failed := byVerb[v.failed()]; failed != nil {
			sentences = append(sentences, fmt.Sprintf("The following resource(s) failed to %s: [%s].",
				strings.ToLower(string(v)), strings.Join(failed, ", ")))
		}
	}
	return strings.Join(sentences, " ")
}

// verb is the first word of a resource's status.
type verb string

const (
	creating verb = "CREATE"
	updating verb = "UPDATE"
	deleting verb = "DELETE"
)

func (v verb) inProgress() state.Status { return state.Status(v + "_IN_PROGRESS") }
func (v verb) complete() state.Status   { return state.Status(v + "_COMPLETE") }
func (v verb) failed() state.Status     { return state.Status(v + "_FAILED") }
