package deployment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// Plan is one round of a deployment. Treat it as read-only.
type Plan struct {
	Stacks   []*StackPlan // each after those that it waits for
	Complete bool         // false if a stack is deferred
}

// StackPlan is the plan of one stack, with the planned outputs of the others as its inputs.
type StackPlan struct {
	Name string
	Plan *describe.Plan
	// After names the stacks that must be done first: those that it reads or, in a destroy, those that read it.
	After []string
	// Deferred, if set, says why the stack is left for a later round. Plan then shows what it could do.
	Deferred string

	stack       Stack
	place       place
	prior       *state.Stack
	readings    describe.Readings
	sources     map[scoped]string // the stacks whose planned exports it reads
	provisional bool              // it was planned with unknowns of other stacks
}

// HasChanges reports whether the plan changes, or may change, any stack.
func (p *Plan) HasChanges() bool { return slices.ContainsFunc(p.Stacks, (*StackPlan).hasWork) }

// Stack returns the plan of the named stack, or nil.
func (p *Plan) Stack(name string) *StackPlan {
	if i := slices.IndexFunc(p.Stacks, func(s *StackPlan) bool { return s.Name == name }); i >= 0 {
		return p.Stacks[i]
	}
	return nil
}

// hasWork also counts a stack that only starts or stops to import a value, since that holds or frees the export.
func (s *StackPlan) hasWork() bool {
	if s.Plan.HasChanges() || s.prior != nil && s.prior.Status.Failed() {
		return true
	}
	planned, deployed := importsOf(s.Plan)
	for r := range s.Plan.Resources() {
		if r.After != nil && slices.ContainsFunc(r.After.Imports, func(name string) bool {
			return slices.Contains(planned, name) && !slices.Contains(deployed, name)
		}) {
			return true
		}
	}
	return slices.ContainsFunc(deployed, func(name string) bool { return !slices.Contains(planned, name) })
}

// Plan plans every stack. When it fails, the error joins the mistakes of them all.
func (d *Deployment) Plan(ctx context.Context) (*Plan, error) { return d.plan(ctx, d.stacks) }

// plan plans some of the stacks, and takes the others as they are deployed.
func (d *Deployment) plan(ctx context.Context, stacks []Stack) (*Plan, error) {
	w, err := d.world(ctx)
	if err != nil {
		return nil, err
	}
	start, err := d.prepare(ctx, w, stacks)
	if err != nil {
		return nil, err
	}
	// One pass is enough, unless an export is missing, or a stack frees one that another then changes.
	var known hindsight
	for {
		p := newPass(ctx, d, w, start, known)
		if err := p.run(); err != nil {
			return nil, err
		}
		if p.guessed {
			known.exporters = p.exporters()
		} else if freed := p.freed(); known.freed == nil && len(freed) > 0 {
			known.freed = freed
		} else {
			return arrange(p.stacks)
		}
	}
}

// prepare returns what each stack's plan starts from.
func (d *Deployment) prepare(ctx context.Context, w *world, stacks []Stack) ([]*StackPlan, error) {
	start, errs := make([]*StackPlan, len(stacks)), make([]error, len(stacks))
	var reading sync.WaitGroup
	slots := make(chan struct{}, d.parallelism)
	for i, s := range stacks {
		sp := &StackPlan{Name: s.Name, stack: s, place: w.placeOf(s), prior: w.stacks[s.Name]}
		if start[i] = sp; sp.prior != nil && sp.prior.Status.InProgress() {
			errs[i] = fmt.Errorf("stack %s: %w, and must be resumed first", s.Name, execute.ErrUnfinished)
		} else if d.refresh {
			slots <- struct{}{}
			reading.Go(func() {
				defer func() { <-slots }()
				sp.readings, errs[i] = execute.Refresh(ctx, sp.prior, d.applyOptions(s.Name)...)
				errs[i] = within(s.Name, errs[i])
			})
		}
	}
	reading.Wait()
	return start, errors.Join(errs...)
}

// options returns what a plan of the stack is made with. world is asked ahead of any other look-up.
func (d *Deployment) options(s *StackPlan, world preproc.LookupFunc) []describe.Option {
	return slices.Concat([]describe.Option{describe.WithLookup(world)}, d.planning, s.stack.Options, []describe.Option{
		describe.WithStack(state.Identity{Name: s.Name, Region: s.place.region, Account: s.place.account}),
		describe.WithReadings(s.readings),
	})
}

func (d *Deployment) deploy(ctx context.Context, s *StackPlan, inputs map[string]value.Value, world preproc.LookupFunc,
) (*describe.Plan, error) {
	opts := append(d.options(s, world), describe.WithParameters(s.stack.Parameters), describe.WithParameterValues(inputs))
	return describe.Deploy(ctx, s.prior, s.stack.Template, opts...)
}

// Destroy plans the deletion of every stack that exists, each before those that it reads.
func (d *Deployment) Destroy(ctx context.Context) (*Plan, error) {
	w, err := d.world(ctx)
	if err != nil {
		return nil, err
	}
	stacks := slices.DeleteFunc(slices.Clone(d.stacks), func(s Stack) bool {
		return w.stacks[s.Name] == nil || w.stacks[s.Name].Status == state.DeleteComplete
	})
	slices.Reverse(stacks)
	doomed, err := d.prepare(ctx, w, stacks)
	if err != nil {
		return nil, err
	}
	all := &Plan{Stacks: doomed}
	for _, s := range doomed {
		s.Plan, err = describe.Destroy(ctx, s.prior, d.options(s, func(
			ctx context.Context, q intrinsic.Query,
		) (value.Value, error) {
			return w.ask(ctx, s.place, q, func(root string) bool { return all.Stack(root) != nil })
		})...)
		if err != nil {
			return nil, within(s.Name, err)
		}
		for _, name := range slices.Concat(s.stack.declaredNeeds(), s.Plan.Requires) {
			if needed := all.Stack(w.rootOf[name]); needed != nil && needed != s {
				needed.After = append(needed.After, s.Name)
			}
		}
	}
	return arrange(doomed)
}

// arrange puts the stacks in order, and defers those that cannot be settled yet along with all that wait for them.
func arrange(stacks []*StackPlan) (*Plan, error) {
	names, needs, byName := make([]string, len(stacks)), map[string][]string{}, map[string]*StackPlan{}
	for i, s := range stacks {
		s.After = distinct(s.After)
		names[i], needs[s.Name], byName[s.Name] = s.Name, s.After, s
	}
	sorted, err := order(names, needs)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Complete: true}
	for _, name := range sorted {
		s := byName[name]
		if s.provisional {
			s.Deferred = undecided(s.Plan)
			s.Plan.Complete = s.Deferred == "" // a value that is only not known yet takes no further round
		}
		for _, other := range s.After {
			if s.Deferred == "" && byName[other].Deferred != "" {
				s.Deferred = "it waits for " + other + ", which is deferred"
			}
		}
		plan.Stacks, plan.Complete = append(plan.Stacks, s), plan.Complete && s.Deferred == ""
	}
	return plan, nil
}

// undecided names something in the plan that hangs on an unknown, or is "".
func undecided(plan *describe.Plan) string {
	for s := range plan.Stacks() {
		for _, r := range s.Resources {
			if r.Deferred != "" {
				return r.Address + ": " + r.Deferred
			} else if r.Opaque {
				return r.Address + ": " + r.Changes[0].Reason
			}
		}
		for _, o := range s.Outputs {
			if o.Deferred != "" {
				return "output " + o.Name + ": " + o.Deferred
			}
		}
	}
	return ""
}
