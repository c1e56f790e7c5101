// Package execute carries a plan out as CloudFormation would, in parallel, through pluggable providers.
//
// [Apply] needs no options: it then simulates every resource, and keeps the state only in its [Result]. With a store,
// each call is written down before it is made, and after a crash at any point [Resume] goes on from there.
// docs/executing.md is the guide.
//
// When the context ends, nothing new starts. Calls in flight finish, and a create or an update is rolled back, within
// the period that [WithGracePeriod] sets.
package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/internal/journal"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/internal/codec"
)

// Result is what an operation left behind. It is never nil, even with an error.
type Result struct {
	// State is the stack as it now is: what the next plan starts from. After a refusal it is the state that was given.
	State  *state.Stack
	Events []state.Event // of this operation, oldest first
	// Failures lists what went wrong. An update can succeed with some, since what a clean-up fails to delete only
	// stays in the state as deposed.
	Failures []*Failure
}

// Apply carries out a plan from describe.Deploy or describe.Destroy. It makes no call that the plan did not announce,
// other than reads, and those that undo its own in a rollback.
//
// The error is an [*Error] if the operation failed, matches [ErrInterrupted] if it stopped part of the way, and is
// otherwise a refusal, before which nothing was done.
func Apply(ctx context.Context, plan *describe.Plan, opts ...Option) (*Result, error) {
	if plan == nil || plan.Root == nil || !plan.Applicable {
		return &Result{}, fmt.Errorf("%w: it rests on assumptions; make one with describe.Deploy", ErrNotApplicable)
	}
	name, prior := plan.Root.Name, plan.Prior
	return session(ctx, name, prior, opts, func(c *config, log *journal.Log, saved *journal.Saved) (*Result, error) {
		base, err := current(plan.Root.Identity, prior, plan.Drift, saved)
		if err != nil {
			return nil, err
		}
		c.functions = cmp.Or(plan.Functions, c.functions)
		if err := c.prepare(base, typesOf(plan)); err != nil {
			return nil, err
		}
		switch plan.Mode {
		case describe.ModeNormal:
			return c.deploy(ctx, log, plan, base)
		case describe.ModeDestroy:
			return c.destroy(ctx, log, plan, base)
		}
		return keep(ctx, log, base)
	})
}

func (c *config) deploy(ctx context.Context, log *journal.Log, plan *describe.Plan, base *state.Stack) (*Result, error) {
	in := c.newIntent(state.UpdateComplete)
	in.Target, in.Answers, in.Functions = newTarget(plan.Root), answersOf(plan), ownFunctions(c.functions)
	header := headerOf(plan.Root)
	header.Status, header.Template = state.UpdateInProgress, templateOf(plan.Root)
	switch status := base.Status; {
	case !base.Exists():
		in.Goal, header.Status = state.CreateComplete, state.CreateInProgress
		base = &state.Stack{Identity: header.Identity, Status: state.DeleteComplete, Revision: base.Revision}
	case status == state.CreateFailed || status == state.UpdateFailed:
		in.Keep = true // a rollback would undo more than this plan announced
	case status.Failed():
		return nil, &StatusError{base.Identity, status, "updated"}
	}
	header.Outputs, header.Imports, header.Answers = base.Outputs, importsUnderWay(base, in.Answers), base.Answers
	o := newOperation(c, in, base)
	if err := c.checkSkip(base, state.DeleteFailed); err != nil {
		return nil, err
	} else if err := o.checkPlan(ctx, plan); err != nil {
		return nil, err
	}
	return o.start(ctx, log, header, o.importEvents(plan)...)
}

func headerOf(s *describe.Stack) *state.Stack {
	return &state.Stack{Identity: s.Identity, Settings: s.Settings, Parameters: stored(s.Parameters)}
}

func (c *config) destroy(ctx context.Context, log *journal.Log, plan *describe.Plan, base *state.Stack) (*Result, error) {
	if base.Status == state.DeleteComplete {
		return &Result{State: base}, nil
	}
	o := newOperation(c, c.newIntent(state.DeleteComplete), base)
	if err := c.checkSkip(base, state.DeleteFailed); err != nil {
		return nil, err
	} else if err := o.checkPlan(ctx, plan); err != nil {
		return nil, err
	}
	return o.start(ctx, log, withStatus(base, state.DeleteInProgress))
}

func withStatus(s *state.Stack, status state.Status) *state.Stack {
	header := journal.Header(s)
	header.Status, header.Template = status, nil
	return header
}

// keep stores the state that a plan starts from, which is all that a plan to refresh does.
func keep(ctx context.Context, log *journal.Log, base *state.Stack) (*Result, error) {
	next := *base
	next.Revision++
	if err := log.Commit(ctx, &next, nil); err != nil {
		return nil, err
	}
	return &Result{State: &next}, nil
}

// Rollback takes a stack in CREATE_FAILED or UPDATE_FAILED back to its last stable state, or deletes its resources if
// it never had one. It succeeds when the rollback does.
func Rollback(ctx context.Context, failed *state.Stack, opts ...Option) (*Result, error) {
	return rollBack(ctx, failed, opts, state.CreateFailed, state.UpdateFailed)
}

// ContinueRollback goes on with the rollback of a stack in UPDATE_ROLLBACK_FAILED or ROLLBACK_FAILED. [WithSkip] gives
// up on resources that stand in its way.
func ContinueRollback(ctx context.Context, failed *state.Stack, opts ...Option) (*Result, error) {
	return rollBack(ctx, failed, opts, state.RollbackFailed, state.UpdateRollbackFailed)
}

func rollBack(ctx context.Context, s *state.Stack, opts []Option, ofCreate, ofUpdate state.Status) (*Result, error) {
	if s == nil {
		return &Result{}, errors.New("there is no stack to roll back")
	}
	return session(ctx, s.Name, s, opts, func(c *config, log *journal.Log, saved *journal.Saved) (*Result, error) {
		if _, err := current(s.Identity, s, nil, saved); err != nil {
			return nil, err
		} else if s.Status != ofCreate && s.Status != ofUpdate {
			return nil, &StatusError{s.Identity, s.Status, "rolled back"}
		}
		status, goal := state.UpdateRollbackInProgress, state.UpdateRollbackComplete
		if s.Stable == nil {
			status, goal = state.RollbackInProgress, state.RollbackComplete
		}
		if err := cmp.Or(c.prepare(s, nil), checkOpened(s, s.Stable), c.checkSkip(s, settled(status))); err != nil {
			return nil, err
		}
		return newOperation(c, c.newIntent(goal), s).start(ctx, log, withStatus(s, status))
	})
}

// Resume finishes the operation that was interrupted on the named stack, in the direction in which it was going, and
// returns what that would have. If there is none, it returns the stored state, or nil, and no events.
//
// Whether to roll back was settled when the operation started. Give it the same providers and look-ups.
func Resume(ctx context.Context, s *store.Store, name string, opts ...Option) (*Result, error) {
	if s == nil {
		return &Result{}, errors.New("only an operation with a store can be resumed")
	}
	opts = append(slices.Clip(opts), WithStore(s))
	return session(ctx, name, nil, opts, func(c *config, log *journal.Log, saved *journal.Saved) (*Result, error) {
		if saved.Opening == nil {
			return &Result{State: saved.Stack}, nil
		}
		in, base := new(intent), saved.Opening.Base
		if err := codec.Unmarshal(ctx, saved.Opening.Intent, in, s.Sealer()); err != nil {
			return nil, fmt.Errorf("%s: %w: %w", s.Backend().Locate(name, journal.JournalFile), state.ErrDamaged, err)
		}
		if err := cmp.Or(checkOpened(saved.Stack, base, base.Stable), in.check(c.functions)); err != nil {
			return nil, err
		} else if err := c.prepare(saved.Stack, nil, in.Target.types()...); err != nil {
			return nil, err
		}
		o := newOperation(c, in, base)
		for _, r := range saved.Records {
			o.absorb(r, nil)
		}
		if err := log.Continue(ctx, saved); err != nil {
			return nil, err
		}
		o.log = log
		return o.run(ctx)
	})
}

// session runs f with the stack locked in the store. Without a store, f gets a nil log and nothing saved.
func session(ctx context.Context, name string, given *state.Stack, opts []Option,
	f func(*config, *journal.Log, *journal.Saved) (*Result, error),
) (result *Result, err error) {
	defer func() { result = cmp.Or(result, &Result{State: given}) }()
	c, err := newConfig(opts)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	} else if c.store == nil {
		return f(c, nil, nil)
	} else if err := store.CheckName(name); err != nil {
		return nil, err
	}
	lock, err := c.store.Backend().Lock(ctx, name)
	if err != nil {
		return nil, err
	}
	defer func() {
		if failed := lock.Unlock(context.WithoutCancel(ctx)); failed != nil {
			err = errors.Join(err, failed)
		}
	}()
	files := journal.Files{Reader: c.store.Backend(), Sealer: c.store.Sealer(), Stack: name}
	saved, err := files.Load(ctx)
	if err != nil {
		return nil, err
	}
	return f(c, journal.NewLog(files, lock), saved)
}

// prepare settles the providers, which must be those that made the stack and any of the types in hand.
func (c *config) prepare(s *state.Stack, facts schema.Source, inHand ...string) error {
	if c.providers == nil {
		cloud := sim.New(sim.WithSchemas(facts))
		cloud.Adopt(s)
		c.providers = cloud.Registry()
	}
	return c.checkMakers(s, inHand...)
}

func typesOf(plan *describe.Plan) schema.Source {
	var types []*schema.Type
	for r := range plan.Resources() {
		types = append(types, r.Schema)
	}
	return schema.Types(types...)
}

func (c *config) newIntent(goal state.Status) *intent {
	return &intent{
		Goal: goal, Keep: c.noRollback, NoReplacements: c.noRollback,
		RetainExceptOnCreate: c.retainExceptOnCreate, Skip: c.skip,
	}
}

// start writes down the intent, the root stack's new header and any earlier events, and runs the operation.
func (o *operation) start(ctx context.Context, log *journal.Log, header *state.Stack, events ...state.Event,
) (*Result, error) {
	header.Providers, header.StatusReason = o.providers.Name(), userAsked
	first := journal.Record{Changes: []journal.Change{{Stack: header}}, Events: append(events, o.stackEvent("", header))}
	opening := journal.Opening{Revision: o.base.Revision + 1, Base: o.base}
	if err := o.announcing(ctx, func() error { return log.Start(ctx, opening, o.intent, first) }); err != nil {
		return nil, err
	}
	o.commit(first, nil)
	o.log = log
	return o.run(ctx)
}
