package stacktest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/internal/suggest"
)

// Apply carries the plan out, and checks that planning the same again finds nothing to do. It stops the test on what
// only AWS would refuse, too: an unknown property or AWS type, or a quota.
func (p *Plan) Apply() *Plan {
	s := p.stack
	s.t.Helper()
	if err := p.run(); err != nil {
		s.t.Fatalf("cannot apply the plan:\n%s", p.explain(err))
	}
	s.config, s.settled = p.config, nil
	s.stubs = nil
	if p.template == nil {
		return p
	}
	again := *p
	if err := again.describe(); err != nil {
		s.t.Fatalf("cannot plan again after the apply:\n%s", explain(err))
	}
	if again.HasChanges() {
		s.t.Fatalf("the plan after the apply is not empty:\n%s", again.String())
	}
	s.settled = again.Plan
	return p
}

var errInjected = errors.New("the test fails this resource")

// FailAt carries the plan out with a failure where it makes or changes the resource at an address, and checks that
// the stack rolls back to the resources and properties that it had.
func (p *Plan) FailAt(address string) *Plan {
	s := p.stack
	s.t.Helper()
	if r := p.Resource(address); r == nil || r.Action == describe.Unchanged || r.Action == describe.Remove {
		s.t.Fatalf("cannot fail %s: the plan does not make or change it%s", address, hint(address, actions(p.Plan)))
	}
	before := deployed(s.state)
	err := p.run(execute.WithHooks(execute.Hooks{BeforeResource: func(_ context.Context, at string, c provider.Change) error {
		if at == address && c.Action != provider.Remove {
			return errInjected
		}
		return nil
	}}))
	switch {
	case err == nil:
		s.t.Fatalf("%v: %s needed no call, so nothing failed", p.Resource(address).Pos, address)
	case !errors.Is(err, errInjected):
		s.t.Fatalf("the plan fails before it reaches %s:\n%s", address, p.explain(err))
	case s.state.Status != state.RollbackComplete && s.state.Status != state.UpdateRollbackComplete:
		s.t.Fatalf("the rollback ends in %s:\n%s", s.state.Status, p.explain(err))
	}
	if diff := cmp.Diff(before, deployed(s.state), CmpOptions()); diff != "" {
		s.t.Errorf("%v: the rollback leaves the stack changed (-before +after):\n%s", p.Resource(address).Pos, diff)
	}
	return p
}

// deployed returns the properties of each resource, by address.
func deployed(s *state.Stack) map[string]value.Value {
	all := map[string]value.Value{}
	if s.Exists() {
		for address, r := range s.All() {
			all[address] = r.Inputs.Properties
		}
	}
	return all
}

// run gives the cloud its stubs and carries the plan out.
func (p *Plan) run(opts ...execute.Option) error {
	s, c := p.stack, p.config
	if now, ok := c.account.states.Load(p.Root.Name); ok && now != p.from {
		return fmt.Errorf("stack %s: %w", p.Root.Name, execute.ErrStale)
	}
	maps.Copy(s.declared, declarations(p.Plan))
	errs := p.refusals()
	for _, stub := range c.stubs {
		errs = append(errs, p.install(stub))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	opts = append(opts, execute.WithProviders(p.providers), execute.WithLookup(c.world()))
	result, err := execute.Apply(s.t.Context(), p.Plan, opts...)
	if s.state = result.State; s.state != nil {
		c.account.states.Store(s.state.Name, s.state)
	}
	if err == nil && len(result.Failures) > 0 { // those of the clean-up
		return &execute.Error{Stack: s.state.Name, Status: s.state.Status, Failures: result.Failures}
	}
	return err
}

var errRefused = errors.New("AWS would refuse this")

// refusals returns the warnings of what AWS refuses and the simulated cloud lets pass.
func (p *Plan) refusals() (errs []error) {
	for _, w := range p.Warnings {
		refused := w.Code == describe.CodeUnknownProperty || w.Code == describe.CodeQuota
		if w.Code == describe.CodeUnknownType { // any other type may be registered in the account
			r := p.Resource(w.Address)
			refused = r != nil && strings.HasPrefix(r.Type, "AWS::")
		}
		if refused && !slices.Contains(p.config.ignored, w.Code) {
			errs = append(errs, &template.Diagnostic{
				Pos: w.Pos, Subject: w.Code, Message: w.Message, Hint: w.Fix, Kind: errRefused,
			})
		}
	}
	return errs
}

func (p *Plan) install(st stub) error {
	targets := map[string]bool{}
	for name := range declarations(p.Plan) {
		targets[name[strings.LastIndex(name, "/")+1:]] = true
	}
	if !targets[st.target] {
		return fmt.Errorf("WithAttribute: no logical id or type is %s%s", st.target, hint(st.target, targets))
	}
	for r := range p.Resources() {
		_, listed := r.Schema.Attribute(st.attribute)
		if (r.LogicalID == st.target || r.Type == st.target) && r.Schema != nil && !listed && st.attribute != "Ref" {
			return fmt.Errorf("%v: WithAttribute: %s has no attribute %s", r.Pos, r.Type, st.attribute)
		}
	}
	v, err := value.Encode(st.value)
	if err != nil {
		return fmt.Errorf("WithAttribute: %s.%s: %w", st.target, st.attribute, err)
	}
	p.config.account.cloud.Stub(st.target, st.attribute, v)
	return nil
}

// explain words why an apply failed, placing each failure at its resource.
func (p *Plan) explain(err error) string {
	failed, ok := errors.AsType[*execute.Error](err)
	if !ok {
		return explain(err)
	}
	var lines, remedies []string
	for _, a := range p.Answers { // the apply stops at the first that is missing
		if a.NotFound {
			remedies = append(remedies, lookupRemedy(a.Query))
		}
	}
	for _, f := range failed.Failures {
		place := p.Root.Name
		if d, ok := errors.AsType[*template.Diagnostic](f); ok && d.Pos.Line > 0 {
			place = d.Pos.String()
		} else if r := p.Resource(f.Address); r != nil {
			place = r.Pos.String()
		}
		lines, remedies = append(lines, place+": "+f.Error()), append(remedies, remedy(f))
	}
	slices.Sort(remedies)
	remedies = slices.DeleteFunc(slices.Compact(remedies), func(text string) bool { return text == "" })
	return strings.Join(append(lines, remedies...), "\n")
}

// declarations returns the addresses and types in a plan's templates, those of disabled resources too.
func declarations(plan *describe.Plan) map[string]bool {
	names := map[string]bool{}
	for stack := range plan.Stacks() {
		for id, r := range stack.Template.Section("Resources").Fields() {
			names[strings.TrimPrefix(stack.Address+"/"+id, "/")], names[r.Get("Type").Text()] = true, true
		}
	}
	return names
}

// hint returns the end of a message that suggests one of the names, if any is close.
func hint[V any](name string, names map[string]V) string {
	if text := suggest.Hint(name, maps.Keys(names)); text != "" {
		return "; " + text
	}
	return ""
}
