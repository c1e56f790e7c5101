package execute_test

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/internal/testgen"
)

var histories = flag.Int("histories", 60, "how many random histories of a stack to run")

// history is the life of one random stack.
type history struct {
	*world
	*rand.Rand
	app      *testgen.App // the last that was applied in full
	retained map[string]bool
}

func newHistory(t *testing.T, seed int, opts ...sim.Option) *history {
	return &history{world: newWorld(t, opts...), Rand: rand.New(rand.NewPCG(uint64(seed), 1)), retained: map[string]bool{}}
}

func eachSeed(t *testing.T, n int, f func(t *testing.T, seed int)) {
	for seed := range n {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { synctest.Test(t, func(t *testing.T) { f(t, seed) }) })
	}
}

// TestRandomHistories creates, edits and destroys random stacks, amid faults, crashes and cancellations.
func TestRandomHistories(t *testing.T) {
	endings := map[state.Status]int{}
	eachSeed(t, *histories, func(t *testing.T, seed int) {
		latency := func(op provider.Operation, req provider.Request) time.Duration {
			return time.Duration((seed+len(op))*int(req.LogicalID[len(req.LogicalID)-1])%7) * time.Second
		}
		h := newHistory(t, seed, sim.WithLatencyOf(latency), sim.WithPolls(seed%3/2, time.Second))
		app := testgen.New(h.Rand)
		for range 5 {
			endings[h.round(app)]++
			app = app.Edit(h.Rand)
		}
		h.destroy()
	})
	t.Log(endings)
}

func (h *history) planApp(app *testgen.App) *describe.Plan {
	h.Helper()
	plan, err := describe.Deploy(h.Context(), h.state(), app.Template(), app.Options()...)
	h.must(err)
	return plan
}

// round applies one plan, checks what came of it, and leaves the stack ready for another.
func (h *history) round(app *testgen.App) state.Status {
	plan, before := h.planApp(app), h.cloud.Inventory()
	faulty := h.sabotage(plan)
	opts := []execute.Option{execute.WithParallelism(1 + h.IntN(5)), execute.WithRetries(3, 0), execute.WithGracePeriod(time.Hour)}
	if h.IntN(8) == 0 {
		opts, faulty = append(opts, execute.WithoutRollback()), true
	}
	ctx, cancel := context.WithCancel(h.Context())
	defer cancel()
	if h.IntN(12) == 0 {
		defer time.AfterFunc(time.Duration(1+h.IntN(15))*time.Second, cancel).Stop()
		faulty = true
	}
	h.cloud.ClearCalls()
	result, err := h.survive(func() (*execute.Result, error) { return execute.Apply(ctx, plan, h.options(opts...)...) })
	h.Logf("%v\n%s%s\n%s", err, app.Files(), lines(result.Events), h.calls())
	h.cloud.ClearFaults()
	for r := range plan.Resources() {
		h.cloud.Stub(r.LogicalID, "Ref", value.Value{})
	}
	h.checkFailures(result, faulty)
	h.checkAnnounced(plan, result.State.Status)
	h.checkInventory()
	if err == nil {
		h.checkSuccess(app, plan, result)
		h.app = app
		return result.State.Status
	}
	s, wasStable := result.State, !plan.Prior.Exists() || !plan.Prior.Status.Failed()
	if undo := map[state.Status]func(context.Context, *state.Stack, ...execute.Option) (*execute.Result, error){
		state.RollbackFailed: execute.ContinueRollback, state.UpdateRollbackFailed: execute.ContinueRollback,
		state.CreateFailed: execute.Rollback, state.UpdateFailed: execute.Rollback,
	}[s.Status]; undo != nil && (strings.Contains(string(s.Status), "ROLLBACK") || h.IntN(2) == 0) {
		undone, err := h.survive(func() (*execute.Result, error) { return undo(h.Context(), s, h.options()...) })
		h.Logf("%s", lines(undone.Events))
		h.must(err)
		h.checkInventory()
	}
	if h.app = nil; wasStable && !h.state().Status.Failed() {
		h.checkRestored(plan, before)
	}
	return s.Status
}

// sabotage may make some of the plan's calls fail, and reports whether the operation may fail for that.
func (h *history) sabotage(plan *describe.Plan) (faulty bool) {
	changes := slices.Collect(plan.Changes())
	for len(changes) > 0 && h.IntN(5) < 2 {
		i := h.IntN(len(changes))
		r := changes[i]
		// A second fault could deny what the first one let happen, and then nothing could know.
		changes = slices.DeleteFunc(changes, func(other *describe.Resource) bool { return other.LogicalID == r.LogicalID })
		fault := sim.Fault{LogicalID: r.LogicalID, Times: 1 + h.IntN(2)}
		if spared := ""; h.IntN(4) == 0 { // the first call succeeds, however often it is sent, and a later one fails
			fault.When = func(req provider.Request) bool {
				spared = cmp.Or(spared, req.Token)
				return req.Token != spared
			}
		}
		switch h.IntN(7) {
		case 0:
			fault.Err = provider.Throttling
		case 1:
			fault.Err, fault.After, fault.Times = provider.NetworkFailure, true, 1+h.IntN(4)
		case 2:
			fault.Op, fault.After = []provider.Operation{provider.OpCreate, provider.OpUpdate}[h.IntN(2)], true
		}
		h.cloud.Fail(fault)
		faulty = true
	}
	for r := range plan.Changes() {
		if r.Type == "Custom::Thing" && r.Prior != nil && h.IntN(2) == 0 {
			h.cloud.Stub(r.LogicalID, "Ref", value.String(fmt.Sprint("new-", h.Uint32())))
		} else if r.Type == testgen.Conditional && slices.Contains(changes, r) && r.Action == describe.MaybeReplace && h.IntN(2) == 0 {
			h.cloud.Fail(sim.Fault{LogicalID: r.LogicalID, Op: provider.OpUpdate, Err: provider.NotUpdatable, When: func(req provider.Request) bool {
				return !value.Equal(req.Inputs.Get("Free"), req.PriorInputs.Get("Free"))
			}})
			faulty = true
		}
	}
	return faulty
}

// survive runs an operation, crashing now and then, until it has ended.
func (h *history) survive(start func() (*execute.Result, error)) (*execute.Result, error) {
	h.Helper()
	resume := func() (*execute.Result, error) {
		return execute.Resume(h.Context(), h.store, "demo", h.options(execute.WithRetries(3, 0))...)
	}
	for run := start; ; run = resume {
		if h.disk.budget = -1; h.IntN(3) == 0 {
			h.disk.budget = 2 + h.IntN(60)
		}
		result, err := run()
		h.disk.budget = -1
		if _, ended := errors.AsType[*execute.Error](err); ended || err == nil {
			return result, err
		} else if !errors.Is(err, execute.ErrInterrupted) && !errors.Is(err, errFull) {
			h.Fatal(err)
		} else if !h.state().Status.InProgress() { // it failed only to hear that the state was written
			if !strings.Contains(string(result.State.Status), "ROLLBACK") && !result.State.Status.Failed() ||
				result.Events[0].Status != state.CreateInProgress && result.Events[0].Status != state.UpdateInProgress {
				err = nil
			}
			return result, err
		}
	}
}

func (h *history) checkFailures(result *execute.Result, faulty bool) {
	clash := slices.ContainsFunc(result.Failures, func(f *execute.Failure) bool { // with something that was retained
		return strings.Contains(f.Reason, "already exists")
	})
	for _, f := range result.Failures {
		if strings.Contains(f.Reason, "Plan again") || !faulty && !clash {
			h.Fatalf("it should not fail: %v", f)
		}
	}
	shown, err := json.Marshal(result.State)
	h.must(err)
	if strings.Contains(fmt.Sprintf("%+v %#v %s %s", result, result.Events, shown, h.disk.written), testgen.Secret) {
		h.Fatal("the secret shows")
	}
	h.disk.written = nil
}

// checkAnnounced checks that every call is in the plan, or undoes one that is.
func (h *history) checkAnnounced(plan *describe.Plan, ending state.Status) {
	h.Helper()
	undoing := ending != state.CreateComplete && ending != state.UpdateComplete && ending != state.DeleteComplete
	for _, c := range h.cloud.Calls() {
		announced := c.Op == provider.OpRead
		for r := range plan.Changes() {
			replaces := r.May(describe.Replace)
			announced = announced || r.LogicalID == c.LogicalID && map[provider.Operation]bool{
				provider.OpCreate:   r.May(describe.Add) || replaces,
				provider.OpUpdate:   r.May(describe.Update) || replaces,
				provider.OpDelete:   r.May(describe.Remove) && r.OnRemove != describe.Retain || replaces && r.OnReplace != describe.Retain || undoing,
				provider.OpSnapshot: r.OnRemove == describe.Snapshot || r.OnReplace == describe.Snapshot || undoing,
			}[c.Op]
		}
		if !announced {
			h.Fatalf("the plan did not announce the %s of %s", c.Op, c.LogicalID)
		}
	}
}

// checkInventory checks that the state and the cloud hold the same, but for what was retained.
func (h *history) checkInventory() {
	h.Helper()
	events, err := h.store.Events(h.Context(), "demo")
	h.must(err)
	for _, e := range events {
		if e.Status == state.DeleteSkipped {
			h.retained[e.PhysicalID.Text()] = true
		}
	}
	actual := map[string]sim.Resource{}
	for _, r := range h.cloud.Inventory() {
		actual[r.Type+r.PhysicalID] = r
	}
	for s := range h.state().Stacks() {
		for _, r := range slices.Concat(s.Resources, s.Deposed) {
			real, exists := actual[r.Type+r.PhysicalID]
			if delete(actual, r.Type+r.PhysicalID); r.Child == nil && !exists {
				h.Fatalf("the state has %v, which does not exist", r)
			} else if exists && !r.Status.Failed() && (!value.Equal(real.Properties, r.Inputs.Properties) ||
				strings.HasPrefix(r.Type, "AWS::") && !maps.Equal(real.StackTags, r.StackTags)) {
				h.Fatalf("%v has %v in the state, and %v in fact", r, r.Inputs.Properties, real.Properties)
			}
		}
	}
	for _, r := range actual {
		if !h.isRetained(r) {
			h.Fatalf("%s %s is orphaned", r.LogicalID, r.PhysicalID)
		}
	}
}

func (h *history) isRetained(r sim.Resource) bool {
	for id := range h.retained {
		parts := strings.Split(id, "/") // of a stack's id
		if id == r.PhysicalID || id == r.Ref.Text() || len(parts) == 3 && strings.HasPrefix(r.Stack.Name, parts[1]) {
			return true
		}
	}
	return false
}

func (h *history) checkSuccess(app *testgen.App, plan *describe.Plan, result *execute.Result) {
	h.Helper()
	for r := range plan.Resources() {
		if made := result.State.Resource(strings.Split(r.Address, "/")...); made != nil && r.After != nil {
			for name, planned := range r.After.Properties.Fields() {
				if got := made.Inputs.Properties.Get(name); planned.Known() && !value.Equal(planned, got) {
					h.Fatalf("%s.%s was planned as %v, and is %v", r.Address, name, planned, got)
				}
			}
		}
	}
	for _, r := range result.State.Resources {
		if r.Attempted.Exists() || strings.HasPrefix(r.Type, "AWS::S") && !maps.Equal(r.StackTags, app.Tags()) {
			h.Fatalf("%v was left as an earlier failure had it", r)
		}
	}
	again := h.planApp(app)
	for r := range again.Changes() {
		if len(result.Failures) == 0 {
			h.Fatalf("after the apply, the plan is to %s %s: %v", r.Action, r.Address, r.Changes)
		}
	}
	if len(result.Failures) == 0 && again.HasChanges() {
		h.Fatal("after the apply, the plan is not empty")
	}
	leftOver := slices.ContainsFunc(slices.Collect(plan.Prior.Stacks()), func(s *state.Stack) bool { return s.Deposed != nil })
	if h.app != nil && !leftOver && maps.Equal(h.app.Tags(), app.Tags()) { // Diff has one set of tags for both sides
		diff, err := describe.Diff(h.Context(), h.app.Template(), app.Template(), append(app.Options(), h.app.Before()...)...)
		h.must(err)
		h.checkAnnounced(diff, result.State.Status)
	}
}

// checkRestored checks that a rollback left what was there before. What reads other resources follows them.
func (h *history) checkRestored(plan *describe.Plan, before []sim.Resource) {
	h.Helper()
	now := h.state()
	if got, want := len(maps.Collect(now.All())), len(maps.Collect(plan.Prior.All())); got != want {
		h.Fatalf("the rollback left %d resources of %d", got, want)
	}
	for address, was := range plan.Prior.All() {
		is := now.Resource(strings.Split(address, "/")...)
		switch reads := was.Dependencies != nil || strings.Contains(address, "/"); {
		case is == nil || is.PhysicalID != was.PhysicalID && !changesID(was.Type):
			h.Fatalf("the rollback turned %v into %v", was, is)
		case !reads && !value.Equal(is.Inputs.Properties, was.Inputs.Properties), !maps.Equal(is.StackTags, was.StackTags),
			is.DeletionPolicy != was.DeletionPolicy, is.UpdateReplacePolicy != was.UpdateReplacePolicy:
			h.Fatalf("the rollback left %v with other inputs: %v", is, is.Inputs.Properties)
		}
	}
	for _, was := range before {
		if !changesID(was.Type) && !slices.ContainsFunc(h.cloud.Find(was.LogicalID), func(r sim.Resource) bool {
			return r.PhysicalID == was.PhysicalID
		}) && !wasDeposed(plan, was.LogicalID) {
			h.Fatalf("%s was lost", was.LogicalID)
		}
	}
}

// changesID reports whether a type may have a new id after a rollback, as a custom resource may after any update.
func changesID(kind string) bool { return kind == testgen.DeleteFirst || kind == "Custom::Thing" }

func wasDeposed(plan *describe.Plan, logicalID string) bool {
	return slices.ContainsFunc(slices.Collect(plan.Changes()), func(r *describe.Resource) bool { return r.Deposed && r.LogicalID == logicalID })
}

func (h *history) destroy() {
	plan := h.destruction()
	h.cloud.ClearCalls()
	result, err := h.survive(func() (*execute.Result, error) { return execute.Apply(h.Context(), plan, h.options()...) })
	h.must(err)
	h.equal(result.State.Resources, "[]")
	h.checkAnnounced(plan, result.State.Status)
	h.checkInventory()
}

// TestResumeFromEveryPrefix crashes an update at each half of each line of its journal, and at each write of a file.
// Resuming must end exactly as the update does with no crash.
func TestResumeFromEveryPrefix(t *testing.T) {
	crashes := 0
	eachSeed(t, max(*histories/20, 1), func(t *testing.T, seed int) {
		want := ""
		for budget, crashed := -1, true; crashed; budget++ {
			h := newHistory(t, seed, sim.WithPolls(seed%2, 0))
			app := testgen.New(h.Rand)
			h.ends(state.CreateComplete, h.planApp(app))
			plan := h.planApp(app.Edit(h.Rand).Edit(h.Rand).Edit(h.Rand))
			if changes := slices.Collect(plan.Changes()); seed%3 != 0 && len(changes) > 0 {
				last := changes[len(changes)-1]
				h.cloud.Fail(sim.Fault{LogicalID: last.LogicalID, When: func(req provider.Request) bool {
					return last.Prior == nil || !value.Equal(req.Inputs, last.Prior.Inputs.Properties)
				}})
			}
			h.disk.budget = budget
			serial := execute.WithParallelism(1)
			_, err := h.apply(plan, serial)
			crashed = budget < 0 || errors.Is(err, errFull)
			if h.disk.budget = -1; h.state().Revision == plan.Prior.Revision && !h.state().Status.InProgress() {
				h.equal(h.calls(), "") // nothing was written, so nothing may have been done
				continue
			}
			_, _ = execute.Resume(h.Context(), h.store, "demo", h.options(serial)...)
			h.checkInventory()
			if got := h.outcome(); budget < 0 {
				want = got
			} else if got != want {
				t.Fatalf("after a crash at %d:\n%s\nwant:\n%s", budget, got, want)
			}
			crashes++
		}
	})
	t.Logf("%d crashes", crashes)
}

// outcome words the stored state, the inventory and the events.
func (h *history) outcome() string {
	s, err := json.Marshal(h.state())
	h.must(err)
	events, err := h.store.Events(h.Context(), "demo")
	h.must(err)
	return fmt.Sprintf("%s\n%v\n%v\n%s", s, h.cloud.Inventory(), len(h.cloud.Snapshots()),
		slices.Sorted(strings.Lines(lines(events))))
}
