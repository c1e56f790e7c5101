// Package deployment plans and applies several stacks that feed each other as one.
//
// Stacks are joined by explicit inputs, by exports and by Fn::GetStackOutput, and their order follows from those.
// Declare them in Go, or in one file that [Load] reads. docs/deployments.md is the guide.
package deployment

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/internal/suggest"
	"github.com/cfnset/cfnset/preproc"
)

// The kinds of error, for errors.Is.
var (
	ErrInvalid = errors.New("invalid deployment")
	ErrCycle   = errors.New("stacks need each other")
	// ErrIncomplete means that all that was confirmed is done, and that deferred stacks are left for another round.
	ErrIncomplete = errors.New("the deployment needs another round")
)

// Stack is one stack of a deployment.
type Stack struct {
	Name            string
	Region, Account string // empty for those that it is deployed in, or else the defaults of [preproc.Identify]
	Template        *template.Template
	Parameters      map[string]string
	Inputs          map[string]Output // by parameter, the outputs of other stacks that give it its value
	DependsOn       []string          // stacks that come first although nothing is read from them
	Options         []describe.Option // for this stack's plans alone
}

// Output names an output of a stack.
type Output struct {
	Stack, Name string
	Pos         value.Pos // where it is named, for errors
}

// Deployment is a set of stacks over one store. It is safe for concurrent use.
type Deployment struct {
	store  *store.Store
	stacks []Stack

	planning    []describe.Option
	applying    []execute.Option
	lookups     preproc.Lookups
	listen      func(stack string, e state.Event)
	refresh     bool
	parallelism int
}

// Option changes how a deployment is planned and applied. Stacks are worked on in parallel, so all that an option
// gives must be safe for concurrent use.
type Option func(*Deployment)

// WithProviders plans with the registry's facts, and sends calls to its providers. The default simulates them.
func WithProviders(r *provider.Registry) Option {
	return func(d *Deployment) {
		d.planning, d.applying = append(d.planning, describe.WithSchemas(r)), append(d.applying, execute.WithProviders(r))
	}
}

// WithLookup answers for the world outside the store.
func WithLookup(l preproc.Lookup) Option {
	return func(d *Deployment) {
		d.lookups, d.applying = append(d.lookups, l), append(d.applying, execute.WithLookup(l))
	}
}

// WithPlanOptions adds options to every stack's plan, ahead of the stack's own.
func WithPlanOptions(opts ...describe.Option) Option {
	return func(d *Deployment) { d.planning = append(d.planning, opts...) }
}

// WithApplyOptions adds options to every stack's operations.
func WithApplyOptions(opts ...execute.Option) Option {
	return func(d *Deployment) { d.applying = append(d.applying, opts...) }
}

// WithEvents calls f with each event of each stack as it happens, one at a time.
func WithEvents(f func(stack string, e state.Event)) Option {
	var mu sync.Mutex
	return func(d *Deployment) {
		d.listen = func(stack string, e state.Event) {
			mu.Lock()
			defer mu.Unlock()
			f(stack, e)
		}
	}
}

// WithRefresh reads each stack's resources before planning it, so that the plan puts outside changes right.
func WithRefresh() Option { return func(d *Deployment) { d.refresh = true } }

// WithParallelism bounds how many stacks are applied at once. The default is 8.
func WithParallelism(n int) Option { return func(d *Deployment) { d.parallelism = n } }

// New returns the deployment of the stacks, whose state is in s.
func New(s *store.Store, stacks []Stack, opts ...Option) (*Deployment, error) {
	d := &Deployment{store: s, stacks: slices.Clone(stacks), parallelism: 8}
	for _, opt := range opts {
		opt(d)
	}
	switch {
	case s == nil:
		return nil, errors.New("a deployment needs a store")
	case d.parallelism < 1:
		return nil, errors.New("parallelism must be at least 1")
	}
	if err := validate(stacks); err != nil {
		return nil, err
	}
	return d, nil
}

func invalid(pos value.Pos, hint, format string, args ...any) *template.Diagnostic {
	return &template.Diagnostic{Kind: ErrInvalid, Pos: pos, Message: fmt.Sprintf(format, args...), Hint: hint}
}

func validate(stacks []Stack) error {
	var (
		faults []*template.Diagnostic
		names  []string
		needs  = map[string][]string{}
	)
	for _, s := range stacks {
		if err := store.CheckName(s.Name); err != nil {
			faults = append(faults, invalid(value.Pos{}, "", "%v", err))
		} else if slices.Contains(names, s.Name) {
			faults = append(faults, invalid(value.Pos{}, "", "there are two stacks named %s", s.Name))
		} else if s.Template == nil {
			faults = append(faults, invalid(value.Pos{}, "", "stack %s has no template", s.Name))
		}
		names, needs[s.Name] = append(names, s.Name), s.declaredNeeds()
	}
	for _, s := range stacks {
		for _, other := range needs[s.Name] {
			if !slices.Contains(names, other) {
				faults = append(faults, noStack(value.Pos{}, other, names))
			}
		}
		for _, name := range slices.Sorted(maps.Keys(s.Inputs)) {
			if _, twice := s.Parameters[name]; twice {
				faults = append(faults, invalid(s.Inputs[name].Pos, "",
					"parameter %s of %s has both a value and an input", name, s.Name))
			}
		}
	}
	if faults != nil {
		return template.Join(faults)
	}
	_, err := order(names, needs)
	return err
}

func noStack(pos value.Pos, name string, names []string) *template.Diagnostic {
	return invalid(pos, suggest.Hint(name, slices.Values(names)), "the deployment has no stack %s", name)
}

func (s Stack) declaredNeeds() []string {
	needs := slices.Clone(s.DependsOn)
	for _, from := range s.Inputs {
		needs = append(needs, from.Stack)
	}
	return distinct(needs)
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// Resume finishes each stack's interrupted operation, if it has one. Plan again afterwards to go on.
func (d *Deployment) Resume(ctx context.Context) error {
	var errs []error
	for _, s := range d.stacks {
		_, err := execute.Resume(ctx, d.store, s.Name, d.applyOptions(s.Name)...)
		errs = append(errs, within(s.Name, err))
	}
	return errors.Join(errs...)
}

func (d *Deployment) applyOptions(stack string) []execute.Option {
	opts := append(slices.Clip(d.applying), execute.WithStore(d.store))
	if d.listen != nil {
		opts = append(opts, execute.WithEvents(func(e state.Event) { d.listen(stack, e) }))
	}
	return opts
}

// within says which stack an error is of. Each mistake in a template stays a diagnostic with its place.
func within(stack string, err error) error {
	if err == nil || errors.As(err, new(*execute.Error)) { // which names it
		return err
	} else if !errors.As(err, new(*template.Diagnostic)) {
		return fmt.Errorf("%s: %w", stack, err)
	}
	diagnostics := template.Diagnostics(err)
	for i, d := range diagnostics {
		diagnostics[i] = new(*d)
		diagnostics[i].Message = d.Message + " (in stack " + stack + ")"
	}
	return template.Join(diagnostics)
}
