package execute_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
)

func TestRollbackOfACreate(t *testing.T) {
	for _, tc := range []struct {
		policy, left string
		opts         []execute.Option
	}{
		{policy: "Delete"}, {policy: "RetainExceptOnCreate"}, {policy: "Retain", left: "A"},
		{policy: "Retain", opts: []execute.Option{execute.WithRetainExceptOnCreate()}},
	} {
		w := newWorld(t, sim.WithFault(sim.Fault{LogicalID: "B", Op: provider.OpCreate, After: true}))
		w.ends(state.RollbackComplete, w.plan(pair("a", "a", "DeletionPolicy: "+tc.policy)), tc.opts...)
		w.equal(w.existing(), tc.left)
	}
}

func TestWhatAlreadyExistsIsNeverDeleted(t *testing.T) {
	const text = "Resources: {Q: {Type: AWS::SQS::Queue, Properties: {QueueName: taken}}}"
	w := newWorld(t)
	w.ends(state.CreateComplete, w.planOf("first", text))
	_, err := w.apply(w.plan(text))
	w.equal([]any{errors.Is(err, provider.AlreadyExists), w.calls(), w.existing()}, "[true create Q Q]")
}

func TestReplacingUnderTheSameName(t *testing.T) {
	const text = "Resources: {R: {Type: AWS::IAM::Role, Properties: {RoleName: r, AssumeRolePolicyDocument: {}, Path: /a/}}}"
	w := newWorld(t)
	w.ends(state.CreateComplete, w.plan(text))
	w.saw(w.ends(state.UpdateRollbackComplete, w.plan(strings.Replace(text, "/a/", "/b/", 1))),
		"CloudFormation cannot update a stack when a custom-named resource requires replacing. Rename r and update the stack again.")
	w.equal(w.calls(), "")
}

func TestRollbackMakesAgainWhatWasDeletedFirst(t *testing.T) {
	solo := func(fixed string) string {
		return strings.Replace(pair(fixed, "a"), "Disk", "Solo", 1) + "Outputs: {O: {Value: !Ref A}}"
	}
	w := newWorld(t)
	w.ends(state.CreateComplete, w.plan(solo("a")))
	w.cloud.Fail(sim.Fault{Op: provider.OpCreate, Times: 1})
	w.ends(state.UpdateRollbackComplete, w.plan(solo("b")))
	w.equal(w.calls(), "delete A, create A, create A, update B")
	w.equal(w.plan(solo("a")).HasChanges(), false)
}

func TestWhatCannotBeDeletedStaysDeposed(t *testing.T) {
	w := newWorld(t, sim.WithFault(sim.Fault{Op: provider.OpDelete, Times: 3}))
	w.ends(state.CreateComplete, w.plan(pair("a", "a")))
	result := w.ends(state.UpdateComplete, w.plan(pair("b", "a")), brisk)
	w.equal([]any{len(result.State.Deposed), result.Failures, w.existing()}, "[1 [A: simulated failure] A A B]")
	w.ends(state.UpdateComplete, w.plan(pair("b", "a")))
	w.equal([]any{w.calls(), w.existing(), w.state().Deposed}, "[delete A A B []]")
}

func TestWithoutRollback(t *testing.T) {
	w, keep := newWorld(t), execute.WithoutRollback()
	w.ends(state.CreateComplete, w.plan(pair("a", "a")))
	w.saw(w.ends(state.UpdateFailed, w.plan(pair("b", "a")), keep), "Replacement type updates not supported")

	wider := pair("a", "b") + "  C: {Type: AWS::SQS::Queue}"
	w.cloud.Fail(sim.Fault{LogicalID: "A", After: true, Times: 2})
	w.ends(state.UpdateFailed, w.plan(wider), serial)
	w.equal(w.calls(), "update A, create C")
	result, err := execute.Rollback(t.Context(), w.state(), w.options()...)
	w.equal([]any{result.State.Status, err != nil}, "[UPDATE_ROLLBACK_FAILED true]")
	if _, err := w.apply(w.plan(other)); !isA[*execute.StatusError](err) {
		t.Errorf("an update before the rollback has ended: %v", err)
	}
	result, err = execute.ContinueRollback(t.Context(), w.state(), w.options()...)
	w.equal([]any{result.State.Status, result.State.Stable == nil, err, w.existing()}, "[UPDATE_ROLLBACK_COMPLETE true <nil> A B]")
	w.equal(w.cloud.Find("A")[0].Properties.Get("Free"), "a")
}

func TestThePlanAfterAFailureMendsWhatItLeft(t *testing.T) {
	w, tags := newWorld(t), describe.WithTags(map[string]string{"team": "a"})
	w.ends(state.CreateComplete, w.plan(pair("a", "a")))
	w.cloud.Fail(sim.Fault{LogicalID: "A", After: true, Times: 1})
	w.ends(state.UpdateFailed, w.plan(pair("a", "b"), tags), execute.WithoutRollback())
	w.ends(state.UpdateComplete, w.plan(pair("a", "a"), tags))
	w.equal(w.calls(), "update A, update B")
	w.equal(w.cloud.Find("A")[0].Properties.Get("Free"), "a")
}

func TestSkipping(t *testing.T) {
	w := newWorld(t)
	w.ends(state.CreateComplete, w.plan(pair("a", "a")))
	w.cloud.Fail(sim.Fault{LogicalID: "A"})
	w.ends(state.UpdateRollbackFailed, w.plan(pair("a", "b")))
	if _, err := execute.ContinueRollback(t.Context(), w.state(), w.options(execute.WithSkip("B"))...); err == nil {
		t.Error("a resource that had not failed was skipped")
	}
	_, err := execute.ContinueRollback(t.Context(), w.state(), w.options(execute.WithSkip("A"))...)
	w.must(err)
	w.ends(state.DeleteFailed, w.destruction())
	w.ends(state.DeleteComplete, w.destruction(), execute.WithSkip("A"))
	w.equal(w.existing(), "A")
}

func TestCancellation(t *testing.T) {
	for _, tc := range []struct {
		name  string
		store bool
		grace time.Duration
		want  state.Status
		took  time.Duration
	}{
		{"rolls back", true, time.Hour, state.RollbackComplete, 4 * time.Minute},
		{"is interrupted when the grace period ends", true, time.Second, state.CreateInProgress, 91 * time.Second},
		{"fails if there is no store to resume from", false, 0, state.CreateFailed, 90 * time.Second},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { // which also fails if a goroutine is left
				w, start := newWorld(t, sim.WithLatency(time.Minute)), time.Now()
				plan := w.plan(chains(5, 5))
				if !tc.store {
					w.store = nil
				}
				ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
				defer cancel()
				result, err := execute.Apply(ctx, plan, w.options(execute.WithGracePeriod(tc.grace))...)
				w.equal([]any{result.State.Status, time.Since(start), errors.Is(err, context.DeadlineExceeded)}, []any{tc.want, tc.took, true})
				w.equal(errors.Is(err, execute.ErrInterrupted), tc.want != state.RollbackComplete)
				if tc.want.InProgress() {
					result, err = execute.Resume(t.Context(), w.store, "demo", w.options()...)
					w.equal([]any{result.State.Status, err, w.existing()}, "[CREATE_COMPLETE <nil> R0 R1 R2 R3 R4]")
				}
			})
		})
	}
}

func TestAResumedCallKeepsItsToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, sim.WithFault(sim.Fault{Times: 1, After: true, Err: provider.NetworkFailure}))
		_, err := w.apply(w.plan(other), execute.WithRetries(1, 0))
		w.equal(errors.Is(err, execute.ErrInterrupted), true)
		w.cloud.Fail(sim.Fault{Times: 1, Err: provider.InvalidCredentials})
		w.cloud.Fail(sim.Fault{Times: 2, Err: provider.Throttling})
		_, err = execute.Resume(t.Context(), w.store, "demo", w.options()...)
		w.equal(errors.Is(err, execute.ErrInterrupted), true)
		_, err = execute.Resume(t.Context(), w.store, "demo", w.options()...)
		w.equal([]any{err, w.existing()}, "[<nil> Other]")
	})
}

func isA[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

func TestRefusals(t *testing.T) {
	is := func(kind error) func(error) bool { return func(err error) bool { return errors.Is(err, kind) } }
	registry := func(w *world, routes ...provider.Route) {
		var err error
		w.providers, err = provider.NewRegistry(routes...)
		w.must(err)
	}
	const role = "Resources: {R: {Type: AWS::IAM::Role, Properties: {RoleName: r, AssumeRolePolicyDocument: {}}}}"
	for _, tc := range []struct {
		name    string
		matches func(error) bool
		prepare func(*world) *describe.Plan
	}{
		{"a plan from Diff", is(execute.ErrNotApplicable), func(w *world) *describe.Plan {
			text, _ := template.Parse("t", []byte(other))
			plan, _ := describe.Diff(w.Context(), nil, text)
			return plan
		}},
		{"an older state", is(execute.ErrStale), func(w *world) *describe.Plan {
			defer func() { w.ends(state.UpdateComplete, w.plan(other)) }()
			return w.plan(other)
		}},
		{"a stack that exists", is(execute.ErrStale), func(w *world) *describe.Plan { return newWorld(w).plan(other) }},
		{"an unfinished operation", is(execute.ErrUnfinished), func(w *world) *describe.Plan {
			plan := w.plan(pair("a", "a"))
			w.disk.budget = 4
			_, _ = w.apply(plan)
			w.disk.budget = -1
			return plan
		}},
		{"a lock", is(store.ErrLocked), func(w *world) *describe.Plan {
			_, _ = w.disk.Lock(w.Context(), "demo")
			return w.plan(other)
		}},
		{"no provider", is(provider.ErrNoProvider), func(w *world) *describe.Plan {
			registry(w, provider.Route{Pattern: "AWS::SQS::*", Provider: w.cloud})
			return w.plan(pair("a", "a"))
		}},
		{"other providers", is(provider.ErrOtherProvider), func(w *world) *describe.Plan {
			registry(w, provider.Route{Pattern: "*", Provider: w.cloud, Name: "real"})
			return w.destruction()
		}},
		{"other schemas", is(execute.ErrOtherSchema), func(w *world) *describe.Plan {
			defer registry(w, provider.Route{Pattern: "*", Provider: sim.New()})
			return w.plan(pair("a", "a"))
		}},
		{"termination protection", is(execute.ErrProtected), func(w *world) *describe.Plan {
			w.ends(state.UpdateComplete, w.plan(other, describe.WithTerminationProtection(true)))
			return w.destruction()
		}},
		{"capabilities", isA[*execute.CapabilityError], func(w *world) *describe.Plan { return w.plan(role) }},
		{"a secret and no sealer", is(state.ErrNoKey), func(w *world) *describe.Plan {
			w.store = store.New(w.disk, nil)
			return w.plan(other + "\nParameters: {P: {Type: String, NoEcho: true, Default: x}}")
		}},
		{"a secure reference and no sealer", is(state.ErrNoKey), func(w *world) *describe.Plan {
			w.store = store.New(w.disk, nil)
			return w.plan(pair("a", `"{{resolve:ssm-secure:x}}"`))
		}},
		{"a missing key", func(err error) bool {
			return isA[*state.SealedError](err) && strings.Contains(err.Error(), "/properties/Free")
		}, func(w *world) *describe.Plan {
			w.ends(state.UpdateComplete, w.plan(pair("a", "!Ref P")+"Parameters: {P: {Type: String}}",
				describe.WithParameterValues(map[string]value.Value{"P": value.String("hunter2").Secret()})))
			w.store = store.New(w.disk, store.Memory().Sealer())
			return w.destruction()
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			w := newWorld(t)
			w.ends(state.CreateComplete, w.plan(other))
			plan := tc.prepare(w)
			w.disk.written = nil
			result, err := w.apply(plan, execute.WithCapabilities("CAPABILITY_IAM"))
			if !tc.matches(err) || result == nil || w.calls() != "" || w.disk.written != nil {
				t.Errorf("%v, after the calls %q and %d bytes", err, w.calls(), len(w.disk.written))
			}
		})
	}
}
