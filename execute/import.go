package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/preproc"
)

// Import returns the option for describe.Deploy that adopts an existing resource at an address of the template. The
// identifier is the one that its provider reads it by. Give it the providers and the store that Apply will have.
//
// Planning reads the resource, and [Apply] takes it into the state with no create. A rollback never deletes it.
func Import(address, identifier string, opts ...Option) describe.Option {
	return describe.WithImport(address, func(
		ctx context.Context, in state.Identity, wanted *preproc.Resource,
	) (*state.Resource, error) {
		c, err := newConfig(opts)
		switch {
		case err != nil:
			return nil, err
		case identifier == "":
			return nil, errors.New("its identifier is empty")
		case c.providers == nil:
			return nil, errors.New("there are no providers to find it with")
		}
		subject := &state.Resource{LogicalID: wanted.LogicalID, Type: wanted.Type, PhysicalID: identifier}
		secrets, _ := preproc.ResolveSecrets(ctx, c.facts(wanted.Type).MarkSecrets(wanted.Properties), c.world(in))
		found, err := c.reader(ctx, in).read(&state.Stack{Identity: in}, subject, secrets)
		if err != nil {
			return nil, err
		}
		found.Type = wanted.Type
		return found, c.checkUnowned(ctx, in, found)
	})
}

// checkImports makes sure that what the plan adopts is still there, and still free.
func (o *operation) checkImports(ctx context.Context, plan *describe.Plan) error {
	var adopted []*state.Resource
	reader := o.reader(ctx, plan.Root.Identity)
	for s := range plan.Stacks() {
		for _, r := range s.Resources {
			if !r.Imported {
				continue
			}
			if _, err := reader.read(s.Prior, r.Prior, value.Value{}); err != nil {
				return fmt.Errorf("%w %s: %w", describe.ErrImport, r.Address, err)
			}
			adopted = append(adopted, r.Prior)
		}
	}
	if err := o.checkUnowned(ctx, plan.Root.Identity, adopted...); err != nil {
		return fmt.Errorf("%w: %w", describe.ErrImport, err)
	}
	return nil
}

// importEvents tells of the plan's imports as an operation of its own, since no rollback of what follows undoes them.
func (o *operation) importEvents(plan *describe.Plan) []state.Event {
	stack := &state.Stack{Identity: plan.Root.Identity, Status: state.ImportInProgress, StatusReason: userAsked}
	events := []state.Event{o.stackEvent("", stack)}
	for s := range plan.Stacks() {
		for _, r := range s.Resources {
			if !r.Imported {
				continue
			}
			for _, status := range []state.Status{state.ImportInProgress, state.ImportComplete} {
				events = append(events, state.Event{
					Time: o.now(), Stack: s.Address, Address: r.Address, LogicalID: r.LogicalID, Type: r.Type,
					PhysicalID: cmp.Or(r.Prior.Ref, r.Prior.ID()), Status: status,
				})
			}
		}
	}
	if len(events) == 1 {
		return nil
	}
	stack.Status, stack.StatusReason = state.ImportComplete, ""
	return append(events, o.stackEvent("", stack))
}
