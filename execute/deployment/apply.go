package deployment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/internal/props"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// Outcome is what became of a stack.
type Outcome string

// The outcomes.
const (
	Applied   Outcome = "applied"
	Unchanged Outcome = "unchanged"
	Failed    Outcome = "failed"
	Blocked   Outcome = "blocked"  // it was not started, as a stack that it waits for failed, or the context ended
	Deferred  Outcome = "deferred" // it is left for a round that was not run
)

// Result tells of each stack of a plan, in the plan's order.
type Result struct{ Stacks []*StackResult }

// StackResult is what became of one stack.
type StackResult struct {
	Name    string
	Outcome Outcome
	State   *state.Stack // as it now is; nil if it was never deployed
	// Failures lists what went wrong, even in an update that succeeded; see [execute.Result].
	Failures []*execute.Failure
	Err      error // why it failed
}

// Stack returns the result of the named stack, or nil.
func (r *Result) Stack(name string) *StackResult {
	if i := slices.IndexFunc(r.Stacks, func(s *StackResult) bool { return s.Name == name }); i >= 0 {
		return r.Stacks[i]
	}
	return nil
}

// Confirm is shown the plan of a further round. An error stops the deployment there, and is returned.
type Confirm func(context.Context, *Plan) error

// Apply carries out a plan that the caller has accepted, with independent stacks in parallel. A stack that was planned
// with unknown inputs is planned again once they are known, and is deferred if it would then do more than was shown.
//
// Deferred stacks get further rounds, each of which confirm must accept. With a nil confirm, the error then matches
// [ErrIncomplete]. When a stack fails, those that wait for it do not start; plan and apply again to go on from there.
// The result is never nil.
func (d *Deployment) Apply(ctx context.Context, plan *Plan, confirm Confirm) (*Result, error) {
	result := &Result{}
	if plan == nil {
		return result, errors.New("there is no plan to apply")
	}
	for _, s := range plan.Stacks {
		result.Stacks = append(result.Stacks, &StackResult{Name: s.Name, Outcome: Deferred, State: s.prior})
	}
	for {
		left, err := d.applyRound(ctx, plan, result)
		switch {
		case err != nil || len(left) == 0:
			return result, err
		case confirm == nil:
			return result, fmt.Errorf("%w for %s", ErrIncomplete, left[0].Name)
		case len(left) == len(plan.Stacks):
			return result, fmt.Errorf("stack %s cannot be settled: it hangs on something that no other stack gives",
				left[0].Name)
		}
		if plan, err = d.plan(ctx, left); err == nil && plan.HasChanges() {
			err = confirm(ctx, plan)
		}
		if err != nil {
			return result, err
		}
	}
}

// round is the applying of one plan.
type round struct {
	*Deployment
	plan  *Plan
	slots chan struct{}

	mu     sync.Mutex
	states map[string]*state.Stack
	done   map[string]bool
}

// applyRound applies what it can of a plan, and returns the stacks that are deferred.
func (d *Deployment) applyRound(ctx context.Context, plan *Plan, result *Result) (left []Stack, err error) {
	w, err := d.world(ctx)
	if err = cmp.Or(err, w.checkFresh(plan)); err != nil {
		return nil, err
	}
	r := &round{Deployment: d, plan: plan, slots: make(chan struct{}, d.parallelism),
		states: w.stacks, done: map[string]bool{}}
	ended := map[string]chan struct{}{}
	for _, s := range plan.Stacks {
		ended[s.Name] = make(chan struct{})
	}
	for _, s := range plan.Stacks {
		go func() {
			defer close(ended[s.Name])
			var earlier []Outcome
			for _, name := range s.After {
				<-ended[name]
				earlier = append(earlier, result.Stack(name).Outcome)
			}
			r.applyStack(ctx, s, earlier, result.Stack(s.Name))
		}()
	}
	var errs []error
	for _, s := range plan.Stacks {
		<-ended[s.Name]
		switch out := result.Stack(s.Name); out.Outcome {
		case Deferred:
			left = append(left, s.stack)
		case Failed:
			errs = append(errs, within(s.Name, out.Err))
		}
	}
	if slices.ContainsFunc(result.Stacks, func(s *StackResult) bool { return s.Outcome == Blocked }) && errs == nil {
		return left, context.Cause(ctx)
	}
	return left, errors.Join(errs...)
}

// checkFresh refuses a plan if any of its stacks has changed, since the others were planned with its outputs.
func (w *world) checkFresh(plan *Plan) error {
	for _, s := range plan.Stacks {
		was, is := cmp.Or(s.prior, &state.Stack{}), cmp.Or(w.stacks[s.Name], &state.Stack{})
		if was.Revision != is.Revision || was.Status != is.Status {
			return fmt.Errorf("stack %s: %w", s.Name, execute.ErrStale)
		}
	}
	return nil
}

func (r *round) applyStack(ctx context.Context, s *StackPlan, earlier []Outcome, out *StackResult) {
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	switch {
	case ctx.Err() != nil || slices.Contains(earlier, Failed) || slices.Contains(earlier, Blocked):
		out.Outcome = Blocked
		return
	case s.Deferred != "" || slices.Contains(earlier, Deferred):
		return
	}
	settled := *s
	if s.provisional {
		settled.Plan, out.Err = r.replan(ctx, s)
	}
	switch {
	case out.Err != nil:
	case settled.Plan == nil:
		return
	case settled.hasWork():
		var applied *execute.Result
		applied, out.Err = execute.Apply(ctx, settled.Plan, r.applyOptions(s.Name)...)
		out.Outcome, out.State, out.Failures = Applied, applied.State, applied.Failures
	default:
		out.Outcome = Unchanged
	}
	if out.Err != nil {
		out.Outcome = Failed
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.states[s.Name], r.done[s.Name] = out.State, true
}

// replan plans a stack with the real outputs of the others. It returns no plan if that is more than was confirmed, or
// reads a stack that is not done.
func (r *round) replan(ctx context.Context, s *StackPlan) (*describe.Plan, error) {
	r.mu.Lock()
	w, done := newWorld(slices.Collect(maps.Values(r.states)), r.lookups), maps.Clone(r.done)
	r.mu.Unlock()
	inputs, err := inputsOf(s.stack, w.output)
	if err != nil {
		return nil, err
	}
	early := false
	world := preproc.Record(preproc.LookupFunc(func(ctx context.Context, q intrinsic.Query) (value.Value, error) {
		v, err := w.ask(ctx, s.place, q, func(string) bool { return false })
		early = early || slices.ContainsFunc(r.plan.Stacks, func(other *StackPlan) bool {
			return other != s && !done[other.Name] && other.place == s.place.target(q) && other.answers(q, v.Exists())
		})
		return v, err
	}), s.Plan.Answers...)
	plan, err := r.deploy(ctx, s, inputs, world.Lookup)
	if early || err == nil && !announced(s.Plan, plan) {
		return nil, nil
	}
	return plan, err
}

// answers reports whether the stack will have the answer to a question or, if none was found, whether it may.
func (s *StackPlan) answers(q intrinsic.Query, found bool) bool {
	if q.Kind != intrinsic.QueryExport {
		return q.Kind == intrinsic.QueryStackOutput && q.Name == s.Name
	}
	for _, o := range exportsOf(s.Plan) {
		if o.AfterExport.Text() == q.Name {
			return true
		}
	}
	return !found && mayExport(s.Plan, q.Name)
}

// announced reports whether a plan does no more than the one that was shown, and keeps to the values known in that.
func announced(shown, plan *describe.Plan) bool {
	type object struct {
		address string
		deposed bool
	}
	planned := map[object]*describe.Resource{}
	for r := range shown.Changes() {
		planned[object{r.Address, r.Deposed}] = r
	}
	for r := range plan.Changes() {
		if was := planned[object{r.Address, r.Deposed}]; was == nil || !r.Deposed && !covers(was, r) {
			return false
		}
	}
	for _, o := range plan.Root.Outputs {
		was := shown.Root.Output(o.Name)
		if was == nil || !props.Holds(was.After, o.After) || !props.Holds(was.AfterExport, o.AfterExport) {
			return false
		}
	}
	return true
}

func covers(was, r *describe.Resource) bool {
	for _, a := range append(slices.Clip(r.Otherwise), r.Action) {
		lesser := a == describe.Update || a == describe.MaybeReplace
		if !was.May(a) && (!lesser || !was.May(describe.Replace)) {
			return false
		}
	}
	sameFate := func(shown, now describe.Disposal) bool { return shown == now || shown == describe.DisposalUnknown }
	return was.Type == r.Type && sameFate(was.OnRemove, r.OnRemove) && sameFate(was.OnReplace, r.OnReplace) &&
		(r.After == nil || props.Holds(was.After.Properties, r.After.Properties))
}
