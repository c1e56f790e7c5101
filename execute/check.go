package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/internal/stackpolicy"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

// checkPlan finds, before the first call, every reason why the plan cannot be carried out.
func (o *operation) checkPlan(ctx context.Context, plan *describe.Plan) error {
	if plan.Mode == describe.ModeDestroy {
		if o.base.TerminationProtection {
			return fmt.Errorf("stack %s cannot be deleted: %w", o.base.Name, ErrProtected)
		} else if err := o.checkUnused(ctx, o.base); err != nil {
			return err
		}
	} else if _, err := stackpolicy.Parse(plan.Root.Policy); err != nil {
		return err
	}
	if err := cmp.Or(checkValues(plan, o.intent), o.checkCapabilities(plan), o.checkSchemas(plan)); err != nil {
		return err
	} else if err := o.checkImports(ctx, plan); err != nil {
		return err
	}
	var (
		changes []provider.Change
		faults  []error
	)
	for s := range plan.Stacks() {
		for _, r := range s.Resources {
			for _, change := range o.changesOf(s, r) {
				changes = append(changes, change)
				if err := o.checkChange(ctx, r, change); err != nil {
					faults = append(faults, fmt.Errorf("%s: %w", r.Address, err))
				}
			}
		}
	}
	for _, h := range o.hooks {
		if h.BeforeOperation != nil && faults == nil {
			if err := h.BeforeOperation(ctx, plan.Root.Identity, changes); err != nil {
				return vetoed(err, secretParameters(headerOf(plan.Root)))
			}
		}
	}
	return errors.Join(faults...)
}

// changesOf returns what may be done to a resource: one thing, or two if it hangs on a condition.
func (c *config) changesOf(s *describe.Stack, r *describe.Resource) (all []provider.Change) {
	if r.May(describe.Remove) && r.Prior != nil {
		all = append(all, c.describe(s.Identity, provider.Remove, r.Prior, nil))
	}
	if action := mostOf(r); action != "" {
		after := state.Resource{
			LogicalID: r.LogicalID, Type: r.Type, Inputs: r.After.Definition,
			DeletionPolicy: r.After.DeletionPolicy.Text(), UpdateReplacePolicy: r.After.UpdateReplacePolicy.Text(),
		}
		all = append(all, c.describe(s.Identity, action, r.Prior, &after))
	}
	return all
}

func (c *config) checkChange(ctx context.Context, r *describe.Resource, change provider.Change) error {
	nested := r.Schema != nil && r.Schema.Nested && !hosted(r)
	switch removal := change.Action == provider.Remove; {
	case r.Opaque || nested && r.Child == nil && !removal:
		return fmt.Errorf("%w: what it holds is not known", ErrNotApplicable)
	case nested && !removal && hasSecretSettings(r.After.Properties):
		return errSecretSettings
	case nested, removal && r.OnRemove == describe.Retain:
		return nil
	case !removal && c.store != nil && c.store.Sealer() == nil && yieldsSecret(ctx, r):
		return fmt.Errorf("%w: its provider may answer with a secret, and the store has no sealer", state.ErrNoKey)
	}
	return c.providers.Check(ctx, change)
}

// hosted reports whether r is a nested stack whose template is AWS's own, and which so goes to a provider as a whole.
func hosted(r *describe.Resource) bool {
	side := cmp.Or(r.After, r.Before)
	return r.Child == nil && side != nil &&
		strings.HasPrefix(side.Properties.Get("TemplateURL").Text(), transform.HostedPrefix)
}

// yieldsSecret reports whether a resource has a secret attribute, or is given a secret that it may echo.
func yieldsSecret(ctx context.Context, r *describe.Resource) bool {
	_, unresolved := preproc.ResolveSecrets(ctx, r.After.Properties, nil)
	return unresolved != nil || r.After.Properties.HasSecret() ||
		r.Schema != nil && slices.ContainsFunc(r.Schema.Attributes, func(a schema.Attribute) bool { return a.Secret })
}

// checkValues makes sure that all the values which the plan's calls take can be had.
func checkValues(plan *describe.Plan, in *intent) error {
	var needed []value.Value
	for _, a := range in.Answers {
		needed = append(needed, a.Value)
	}
	for s := range plan.Stacks() {
		needed = append(needed, s.Template.Root()) // a saved plan may have been read without its key
		for _, p := range s.Parameters {
			needed = append(needed, p.Value)
		}
	}
	for r := range plan.Changes() {
		if r.After != nil {
			needed = append(needed, r.After.Properties, r.After.Metadata)
		}
		if r.Prior != nil && (r.After != nil || r.OnRemove != describe.Retain) {
			needed = append(needed, r.Prior.Values()...)
		}
	}
	if err := state.Opened(needed...); err != nil {
		return err
	}
	for _, p := range plan.Root.Parameters {
		if !p.Value.Known() {
			return fmt.Errorf("%w: the value of the parameter %s is not known yet", ErrNotApplicable, p.Name)
		}
	}
	return nil
}

// checkOpened is checkValues for an operation that has no plan to say what it needs.
func checkOpened(stacks ...*state.Stack) error {
	var all []value.Value
	for _, root := range stacks {
		for s := range root.Stacks() {
			all = append(all, s.Template.Root(), secretParameters(s))
			for _, r := range slices.Concat(s.Resources, s.Deposed) {
				all = append(all, r.Values()...)
			}
		}
	}
	return state.Opened(all...)
}

func (c *config) checkCapabilities(plan *describe.Plan) error {
	const named = "CAPABILITY_NAMED_IAM"
	if c.capabilities == nil || slices.Contains(c.capabilities, named) {
		return nil
	}
	missing := ""
	for r := range plan.Resources() {
		if r.After != nil && missing != named {
			if needed := r.Schema.Capability(r.After.Properties); needed != "" && !slices.Contains(c.capabilities, needed) {
				missing = needed
			}
		}
	}
	if missing == "" {
		return nil
	}
	return &CapabilityError{[]string{missing}}
}

func (c *config) checkSchemas(plan *describe.Plan) error {
	var checked, others []string
	for r := range plan.Changes() {
		if !slices.Contains(checked, r.Type) {
			checked = append(checked, r.Type)
			if t := c.facts(r.Type); t != r.Schema && t.Fingerprint() != r.Schema.Fingerprint() {
				others = append(others, r.Type)
			}
		}
	}
	if others == nil {
		return nil
	}
	return fmt.Errorf("%w: %s; plan with describe.WithSchemas(registry)", ErrOtherSchema, strings.Join(others, ", "))
}

// checkMakers makes sure that each resource, and each of the other types, goes to the provider that the state names.
func (c *config) checkMakers(s *state.Stack, types ...string) error {
	for nested := range s.Stacks() {
		for _, r := range slices.Concat(nested.Resources, nested.Deposed) {
			if r.Child == nil {
				types = append(types, r.Type)
			}
		}
	}
	if s.Providers == "" { // the state was built by its caller
		return nil
	}
	return c.providers.Accepts(s.Providers, types...)
}

// checkSkip makes sure that only resources that have failed are given up on.
func (c *config) checkSkip(s *state.Stack, failed state.Status) error {
	for _, address := range c.skip {
		path := strings.Split(address, "/")
		in, id := s, path[len(path)-1]
		if parent := s.Resource(path[:len(path)-1]...); parent != nil {
			in = parent.Child
		}
		hasFailed := func(r *state.Resource) bool { return r.LogicalID == id && r.Status.Failed() }
		// One that could not be made again in a rollback is only in the stable state.
		lost := failed == state.UpdateRollbackFailed && s.Resource(path...) == nil && s.Stable.Resource(path...) != nil
		found := in != nil && slices.ContainsFunc(slices.Concat(in.Resources, in.Deposed), hasFailed)
		leftOver := failed == state.DeleteFailed && in != nil && slices.ContainsFunc(in.Deposed, hasFailed)
		if !leftOver && (s.Status != failed || !lost && !found) {
			return fmt.Errorf("%s cannot be skipped: it must have failed, in a clean-up or in a stack that is in %s",
				address, failed)
		}
	}
	return nil
}
