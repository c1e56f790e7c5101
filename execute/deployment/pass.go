package deployment

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/internal/suggest"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// hindsight is what earlier passes found out.
type hindsight struct {
	exporters map[scoped]string // nil until every stack has been planned once
	freed     map[use]bool
}

// use is a stack's import of another's export.
type use struct{ importer, exporter, name string }

// pass plans each stack once.
type pass struct {
	board
	*Deployment
	ctx    context.Context
	world  *world
	known  hindsight
	stacks []*StackPlan
	byName map[string]*StackPlan

	// The board's lock guards these, and each stack's Plan.
	done    map[string]bool
	offers  map[scoped]offer
	guessed bool // a stack went on without knowing whether an export will exist
}

func newPass(ctx context.Context, d *Deployment, w *world, start []*StackPlan, known hindsight) *pass {
	p := &pass{
		Deployment: d, ctx: ctx, world: w, known: known,
		byName: map[string]*StackPlan{}, done: map[string]bool{}, offers: map[scoped]offer{},
	}
	for _, s := range start {
		p.byName[s.Name] = new(*s)
		p.stacks = append(p.stacks, p.byName[s.Name])
	}
	for u := range known.freed {
		p.byName[u.exporter].After = append(p.byName[u.exporter].After, u.importer)
	}
	p.running = len(start)
	return p
}

func (p *pass) run() error {
	errs := make([]error, len(p.stacks))
	var planning sync.WaitGroup
	for i, s := range p.stacks {
		planning.Go(func() {
			plan, err := p.planStack(s)
			errs[i] = within(s.Name, err)
			p.finish(func() { p.publish(s, plan) })
		})
	}
	planning.Wait()
	if err := cmp.Or(p.ctx.Err(), p.cycle, errors.Join(errs...)); err != nil {
		return err
	}
	return p.checkExports()
}

func (p *pass) planStack(s *StackPlan) (*describe.Plan, error) {
	for _, name := range s.stack.DependsOn {
		if p.byName[name] != nil {
			s.After = append(s.After, name)
		}
	}
	inputs, err := inputsOf(s.stack, func(from Output) (value.Value, []string) {
		if p.byName[from.Stack] == nil {
			return p.world.output(from)
		}
		return p.output(s, from)
	})
	if err != nil {
		return nil, err
	}
	return p.deploy(p.ctx, s, inputs, func(ctx context.Context, q intrinsic.Query) (value.Value, error) {
		return p.lookup(ctx, s, q)
	})
}

// inputsOf gathers a stack's inputs. read gives an output, or else the names of those that its stack has.
func inputsOf(s Stack, read func(Output) (value.Value, []string)) (map[string]value.Value, error) {
	inputs := make(map[string]value.Value, len(s.Inputs))
	var errs []error
	for _, parameter := range slices.Sorted(maps.Keys(s.Inputs)) {
		from := s.Inputs[parameter]
		v, names := read(from)
		if inputs[parameter] = v; !v.Exists() {
			errs = append(errs, invalid(from.Pos, suggest.Hint(from.Name, slices.Values(names)),
				"stack %s has no output %s for the parameter %s", from.Stack, from.Name, parameter))
		}
	}
	return inputs, errors.Join(errs...)
}

// output returns a deployed output, or else the names of those that its stack has.
func (w *world) output(from Output) (_ value.Value, names []string) {
	s := w.stacks[from.Stack]
	if o, ok := s.Output(from.Name); ok || s == nil {
		return o.Value, nil
	}
	for _, o := range s.Outputs {
		names = append(names, o.Name)
	}
	return value.Value{}, names
}

func (p *pass) publish(s *StackPlan, plan *describe.Plan) {
	if s.Plan, p.done[s.Name] = plan, true; plan == nil {
		return
	}
	for in, o := range exportsOf(plan) {
		if o.AfterExport.Known() {
			p.offers[scoped{s.place, o.AfterExport.Text()}] = offer{s.Name, flowing(s.Name, in, o)}
		}
	}
}

// take notes that s reads v from another stack.
func (s *StackPlan) take(from string, v value.Value) value.Value {
	s.After, s.provisional = append(s.After, from), s.provisional || !v.Known()
	return v
}

// planned waits for a stack's plan. There is none if that stack failed or is in a cycle, either of which fails the pass.
func (p *pass) planned(s *StackPlan, stack string) (plan *describe.Plan) {
	p.await(&waiter{stack: s.Name, on: stack, giveUp: func() {}, ready: func() bool {
		plan = p.byName[stack].Plan
		return p.done[stack]
	}})
	return plan
}

// output returns a planned output, or else the names of those that its stack has.
func (p *pass) output(s *StackPlan, from Output) (_ value.Value, names []string) {
	plan := p.planned(s, from.Stack)
	if plan == nil {
		return pending(from.Stack, from.Name, value.Unsettled), nil
	} else if o := plan.Root.Output(from.Name); o != nil && o.After.Exists() {
		return s.take(from.Stack, flowing(from.Stack, plan.Root, o)), nil
	} else if unexpanded(plan) {
		return s.take(from.Stack, pending(from.Stack, from.Name, value.Unsettled)), nil
	}
	for _, o := range plan.Root.Outputs {
		if o.After.Exists() {
			names = append(names, o.Name)
		}
	}
	return value.Value{}, names
}

// unexpanded reports whether a transform waits for an unknown, so that the stack may come to have any output.
func unexpanded(plan *describe.Plan) bool {
	for r := range plan.Changes() {
		if r.Opaque {
			return true
		}
	}
	return false
}

func (p *pass) lookup(ctx context.Context, s *StackPlan, q intrinsic.Query) (value.Value, error) {
	key := scoped{s.place, q.Name}
	switch other := p.byName[q.Name]; {
	case q.Kind == intrinsic.QueryStackOutput && other != nil && other != s && other.place == s.place.target(q):
		if v, _ := p.output(s, Output{Stack: q.Name, Name: q.Detail}); v.Exists() {
			return v, nil
		}
		return value.Value{}, preproc.ErrNotFound
	case q.Kind == intrinsic.QueryExporter && s.sources[key] != "":
		return value.String(s.sources[key]), nil
	case q.Kind == intrinsic.QueryExport && p.known.exporters[key] != s.Name:
		if owner := p.world.exports[key].stack; owner != s.Name && p.byName[owner] != nil {
			return p.export(s, key)
		} else if v, err := p.world.ask(ctx, s.place, q, nil); v.Exists() || err != nil &&
			!errors.Is(err, preproc.ErrNotFound) {
			return v, err
		}
		return p.export(s, key)
	}
	return p.world.ask(ctx, s.place, q, func(root string) bool { return p.known.freed[use{root, s.Name, q.Name}] })
}

// export waits until some stack plans the export, or none can.
func (p *pass) export(s *StackPlan, key scoped) (value.Value, error) {
	var found offer
	w := &waiter{stack: s.Name, on: p.known.exporters[key], giveUp: func() { found = p.guess(key) }}
	w.ready = func() bool {
		found = p.offers[key]
		return found.stack != "" || p.done[w.on]
	}
	if p.await(w); !found.value.Exists() {
		return value.Value{}, preproc.ErrNotFound
	} else if found.stack == "" {
		return found.value, nil
	}
	if s.sources == nil {
		s.sources = map[scoped]string{}
	}
	s.sources[key] = found.stack
	return s.take(found.stack, found.value), nil
}

// guess stands in for an export that no finished plan has. In the first pass, a stack that is itself waiting may have
// it. After that, only one whose exports are not all known can.
func (p *pass) guess(key scoped) offer {
	if p.known.exporters == nil || p.cycle != nil {
		p.guessed = true
		return offer{value: pending("", key.name, value.Unsettled)}
	}
	for _, s := range p.stacks {
		if s.Plan != nil && s.place == key.place && mayExport(s.Plan, key.name) {
			return offer{s.Name, pending(s.Name, key.name, value.Unsettled)}
		}
	}
	return offer{}
}

func (p *pass) exporters() map[scoped]string {
	all := make(map[scoped]string, len(p.offers))
	for key, o := range p.offers {
		all[key] = o.stack
	}
	return all
}

// checkExports refuses a name that two stacks certainly export.
func (p *pass) checkExports() error {
	var errs []error
	first := map[scoped]string{}
	for _, s := range p.stacks {
		for _, o := range exportsOf(s.Plan) {
			key := scoped{s.place, o.AfterExport.Text()}
			if !o.AfterExport.Known() || o.Deferred != "" {
				continue
			} else if other := first[key]; other != "" && other != s.Name {
				errs = append(errs, invalid(o.Pos, "", "both %s and %s export %v", other, s.Name, o.AfterExport))
			}
			first[key] = s.Name
		}
	}
	return errors.Join(errs...)
}

// freed finds the imports that their stacks give up and whose exports change. Such a stack goes first, where it can.
func (p *pass) freed() map[use]bool {
	freed, needs := map[use]bool{}, map[string][]string{}
	for _, s := range p.stacks {
		needs[s.Name] = s.After
	}
	for _, s := range p.stacks {
		planned, deployed := importsOf(s.Plan)
		for _, name := range deployed {
			from := p.byName[p.world.exports[scoped{s.place, name}].stack]
			if from == nil || from == s || slices.Contains(planned, name) || !changesExport(from.Plan, name) {
				continue
			}
			had := needs[from.Name]
			needs[from.Name] = append(slices.Clip(had), s.Name)
			if _, cycle := order(slices.Collect(maps.Keys(needs)), needs); cycle != nil {
				needs[from.Name] = had
			} else {
				freed[use{s.Name, from.Name, name}] = true
			}
		}
	}
	return freed
}

func changesExport(plan *describe.Plan, name string) bool {
	for s := range plan.Stacks() {
		if slices.ContainsFunc(s.Outputs, func(o *describe.Output) bool {
			return o.Action != describe.Unchanged && o.BeforeExport.Text() == name
		}) {
			return true
		}
	}
	return false
}
