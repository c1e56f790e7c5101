package execute

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/journal"
	"github.com/cfnset/cfnset/execute/internal/props"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/internal/stackpolicy"
	"github.com/cfnset/cfnset/preproc"
)

// deployment is the forward phase of one stack: creates, updates and the new halves of replacements.
type deployment struct {
	*operation
	sc     scope
	target *target
	eval   *evaluation
	policy *stackpolicy.Policy
}

// forward deploys a stack whose header is in place, and leaves it with the status that says what comes next.
func (o *operation) forward(sc scope, t *target) error {
	d := &deployment{operation: o, sc: sc, target: t, eval: o.evaluate(sc, sc.Stack, false)}
	err := d.run()
	switch {
	case err == nil:
		return nil
	case o.interrupted():
		return errSkipped
	}
	status, reason := state.UpdateFailed, reasonOf(err)
	switch fresh := sc.Stack.Status == state.CreateInProgress; {
	case fresh && (o.intent.Keep || sc.Parent != nil):
		status = state.CreateFailed
	case fresh:
		status, reason = state.RollbackInProgress, strings.TrimSuffix(reason, ".")+". Rollback requested by user."
	case !o.intent.Keep && sc.Parent == nil:
		status = state.UpdateRollbackInProgress
	}
	r := o.transition(sc, status, reason)
	if !errors.Is(err, errResources) && sc.Parent == nil {
		r.Failure = reasonOf(err)
	}
	o.commit(r, err)
	return err
}

// errResources is the failure of a stack that its resources' failures explain.
var errResources = errors.New("resources failed")

func (d *deployment) run() (err error) {
	if d.sc.Parent == nil { // as in AWS, a policy that comes with an update governs only the next one
		if d.policy, err = stackpolicy.Parse(d.base.Policy); err != nil {
			return err
		}
	}
	resources, err := d.eval.survey()
	if err = errors.Join(err, d.eval.Findings().Err()); err != nil {
		if d.unsettled(d.sc) { // it got further before a crash, so what is wrong now is this process's set-up
			return d.interrupt(err)
		}
		return err
	}
	keys, ids := make([]string, len(resources)), make([]string, len(resources))
	for i, r := range resources {
		keys[i], ids[i] = stepKey(deploying, d.sc.Object, r.LogicalID), r.LogicalID
	}
	needs := graph(resources, func(r *preproc.Resource) (string, []string) { return r.LogicalID, r.Dependencies })
	if schedule(needs, d.parallelism, func(i int) bool {
		s := d.newStep(deploying, keys[i], d.sc, ids[i], resources[i].Type)
		if s.done { // for the sake of the look-ups that it uses
			d.eval.Resource(d.ctx, ids[i])
		}
		return s.perform(func() error { return d.resource(s, resources[i]) })
	}) {
		return d.conclude(ids)
	}
	if reason := d.failedSteps(keys, ids); reason != "" {
		return because(errResources, "%s", reason)
	}
	return because(context.Cause(d.asked), cancelled)
}

// unsettled reports whether any step of the stack has begun.
func (o *operation) unsettled(sc scope) bool {
	prefix := stepKey(deploying, sc.Object, "")
	return locked(o, func() bool {
		keys := slices.Collect(maps.Keys(o.progress))
		return slices.ContainsFunc(keys, func(key string) bool { return strings.HasPrefix(key, prefix) })
	})
}

func (d *deployment) resource(s *step, r *preproc.Resource) error {
	plan := d.target.Resources[r.LogicalID]
	if current := d.live(d.sc, r.LogicalID); current != nil {
		s.concern(current)
	} else if plan.Action == provider.Add {
		s.verb = creating
	}
	if len(r.Dependencies) > 0 || r.Err() != nil {
		r = d.eval.Resource(d.ctx, r.LogicalID)
	}
	want, err := d.eval.record(r)
	switch {
	case err != nil && s.begun: // it did evaluate before a crash, and may have calls to settle
		return d.interrupt(err)
	case err != nil:
		return err
	case plan.Properties.Exists() && !props.Holds(plan.Properties, want.Inputs.Properties):
		return unplanned("other properties")
	case plan.Child != nil:
		return d.nested(s, want, plan)
	}
	s.attributes = d.eval.reads[r.LogicalID]
	return s.converge(want, plan.Action, d.policy)
}

// conclude ends the forward phase of a stack whose resources are all in place.
func (d *deployment) conclude(staying []string) error {
	outputs, _, err := d.eval.outputs()
	if err != nil {
		return err
	}
	for _, out := range outputs {
		if planned := d.target.Outputs.Get(out.Name); planned.Exists() && !props.Holds(planned, out.Value) {
			return because(ErrUnplanned, "The output %s is not what the plan announced. Plan again.", out.Name)
		}
	}
	removals, err := d.removals(staying)
	if err != nil {
		return err
	}
	edit := func(s *state.Stack) {
		s.Outputs, s.Parameters, s.Answers = outputs, stored(d.eval.Parameters()), d.eval.answers()
		s.Imports = importsOf(s.Answers)
	}
	if err := d.afterOperation(edit, removals); err != nil {
		return err
	}
	return d.claiming(d.sc, outputs, func() { d.record(edit, removals) })
}

func (d *deployment) record(edit func(*state.Stack), removals []journal.Change) {
	status := d.sc.Stack.Status // a nested stack that has no changes keeps its own
	switch status {
	case state.CreateInProgress:
		status = state.CreateComplete
	case state.UpdateInProgress:
		status = state.UpdateCleanupInProgress
	}
	r := d.transition(d.sc, status, "", edit)
	r.Changes = append(r.Changes, removals...)
	d.commit(r, nil)
}

// removals deposes the resources that the template no longer has.
func (d *deployment) removals(staying []string) (changes []journal.Change, err error) {
	slices.Sort(staying)
	for _, m := range d.members(d.sc, journal.Live) {
		r := m.Resource
		if _, stays := slices.BinarySearch(staying, r.LogicalID); stays {
			continue
		}
		if plan := d.target.Resources[r.LogicalID]; !plan.Removable {
			return nil, because(ErrUnplanned, "The plan did not announce the removal of %s. Plan again.", r.LogicalID)
		}
		if denial := d.policy.Denial(stackpolicy.Delete, r.LogicalID, r.Type); denial != "" {
			return nil, because(ErrDenied, "%s", denial)
		}
		if m.Stack != nil {
			if err := d.checkUnused(d.ctx, locked(d.operation, m.Snapshot)); err != nil {
				return nil, err
			}
		}
		changes = append(changes, depose(m, d.fate(r, false)))
	}
	return changes, nil
}

// afterOperation shows the hooks the stack as it is about to be.
func (d *deployment) afterOperation(edit func(*state.Stack), removals []journal.Change) error {
	for _, h := range d.hooks {
		if h.AfterOperation == nil || d.sc.Parent != nil {
			continue
		}
		s := locked(d.operation, d.sc.Snapshot)
		edit(s)
		for _, c := range removals {
			s.Resources = slices.DeleteFunc(s.Resources, func(r *state.Resource) bool { return sameObject(r, c.Resource) })
			s.Deposed = append(s.Deposed, c.Resource)
		}
		if err := h.AfterOperation(d.ctx, s); err != nil {
			return vetoed(err, secretParameters(s))
		}
	}
	return nil
}

func secretParameters(s *state.Stack) value.Value {
	var all []value.Value
	for _, p := range s.Parameters {
		all = append(all, p.Value, p.Resolved)
	}
	return value.List(all...)
}
