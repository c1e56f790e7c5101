// Package stacktest unit-tests CloudFormation templates from go test, on simulated providers, with no AWS account.
//
//	s := stacktest.Deploy(t, "stack.yaml", stacktest.WithParameter("Stage", "prod"))
//	s.Has("Jobs", `{VisibilityTimeout: 300}`)
//	s.Update("stack-v2.yaml").NoReplacements()
//
// A step that cannot be taken stops the test. An assertion that does not hold fails it, and lets it go on. Either is
// reported to the test that made the [Stack], with secrets masked. docs/testing-templates.md is the guide.
package stacktest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/preproc"
)

// Stack is one stack in a simulated account. Its methods belong on the goroutine of its test.
//
// An address is a logical id, or Child/Id in a nested stack. A target is an address or a resource type.
type Stack struct {
	t testing.TB
	config
	state *state.Stack
	// settled is the empty plan that followed the last apply, and so holds every resource with its place in the file.
	settled *describe.Plan
	// declared holds the addresses and types of every template so far, which tells an absence from a misspelling.
	declared map[string]bool
}

// account is what the stacks of one test share. It has no store, whose encoding would take a third of a test's time.
type account struct {
	cloud  *sim.Cloud
	stacks atomic.Int64
	states sync.Map // by stack name, the *state.Stack
}

// lookup answers for the account's stacks as they now are.
func (a *account) lookup(where state.Identity) preproc.Lookup {
	var all []*state.Stack
	for _, s := range a.states.Range {
		all = append(all, s.(*state.Stack))
	}
	slices.SortFunc(all, func(a, b *state.Stack) int { return strings.Compare(a.Name, b.Name) })
	return store.LookupAmong(where, all...)
}

// New returns a stack that is yet to be deployed, for a test of its first plan.
func New(t testing.TB, opts ...Option) *Stack {
	s := &Stack{t: t, config: config{}.with(opts), declared: map[string]bool{}}
	if s.account == nil {
		s.account = &account{cloud: sim.New()}
	}
	if n := s.account.stacks.Add(1); n > 1 && s.id.Name == "" {
		s.id.Name = fmt.Sprintf("%s-%d", preproc.Identify(s.id).Name, n)
	}
	return s
}

// Deploy creates a stack from the template in a file. Nested templates and snippets are read from their relative
// paths, within the module. For a URL, it takes the longest end of the path that is a file beside the template.
func Deploy(t testing.TB, path string, opts ...Option) *Stack {
	t.Helper()
	s := New(t, opts...)
	s.Update(path)
	return s
}

// Plan plans the update to the template in a file. The options add to those that the stack has, once it is applied.
func (s *Stack) Plan(path string, opts ...Option) *Plan {
	s.t.Helper()
	p, err := s.plan(path, opts)
	if err != nil {
		s.t.Fatalf("cannot plan %s:\n%s", path, explain(err))
	}
	return p
}

// Update is [Stack.Plan] and then [Plan.Apply].
func (s *Stack) Update(path string, opts ...Option) *Plan {
	s.t.Helper()
	return s.Plan(path, opts...).Apply()
}

// Destroy deletes the stack, and returns the plan by which it did so.
func (s *Stack) Destroy() *Plan {
	s.t.Helper()
	p := &Plan{stack: s, config: s.with(nil)}
	if err := p.describe(); err != nil {
		s.t.Fatalf("cannot plan the stack's deletion:\n%s", explain(err))
	}
	return p.Apply()
}

// Refuses checks that planning the template fails with an error of the given kind, such as
// [preproc.ErrParameterValue] or [preproc.ErrRuleFailed].
func (s *Stack) Refuses(kind error, path string, opts ...Option) {
	s.t.Helper()
	if _, err := s.plan(path, opts); err == nil {
		s.t.Errorf("%s is accepted, want it refused: %v", path, kind)
	} else if !errors.Is(err, kind) {
		s.t.Errorf("%s is refused for another reason than %q:\n%s", path, kind, explain(err))
	}
}

// State returns what is deployed, or nil before the first apply.
func (s *Stack) State() *state.Stack { return s.state }

// Cloud returns the simulated cloud, to see what exists in it or to tamper with it.
func (s *Stack) Cloud() *sim.Cloud { return s.account.cloud }

func (s *Stack) plan(path string, opts []Option) (p *Plan, err error) {
	p = &Plan{stack: s, config: s.with(opts)}
	if p.files, p.template, err = open(path, p.config.folders); err != nil {
		return nil, err
	}
	// A value from an earlier step goes with its parameter. One that is given now has to be declared.
	given := config{}.with(opts).parameters
	maps.DeleteFunc(p.config.parameters, func(name string, _ value.Value) bool {
		return s.state != nil && !given[name].Exists() && !p.template.Section("Parameters").Get(name).Exists()
	})
	return p, p.describe()
}

// Plan is a plan of one step, with assertions. Each returns the plan, so that they chain.
type Plan struct {
	*describe.Plan
	stack     *Stack
	from      *state.Stack // what it was made from
	config    config
	template  *template.Template // nil in a deletion
	files     *files
	providers *provider.Registry
}

// describe makes the plan, from the stack's current state.
func (p *Plan) describe() (err error) {
	s, c := p.stack, p.config
	p.from = s.state
	if p.providers, err = c.account.cloud.Registry().With(c.routes...); err != nil {
		return err
	}
	opts := append([]describe.Option{describe.WithStack(c.id), describe.WithSchemas(p.providers)}, c.planning...)
	opts = append(opts, describe.WithLookup(c.world()))
	if p.template == nil {
		p.Plan, err = describe.Destroy(s.t.Context(), s.state, opts...)
		return err
	}
	opts = append(opts, describe.WithFetcher(p.files), describe.WithParameterValues(c.parameters))
	p.Plan, err = describe.Deploy(s.t.Context(), s.state, p.template, opts...)
	return err
}
