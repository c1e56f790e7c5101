package execute

import (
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
	return describe.WithImport(address, func(ctx context.Context, in state.Identity, wanted *preproc.Resource) (*state.Resource, error) {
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

// checkUnowned fails if another stack of the store, in the same place, has one of the resources.
func (c *config) checkUnowned(ctx context.Context, in state.Identity, resources ...*state.Resource) error {
	if c.store == nil || len(resources) == 0 {
		return nil
	}
	roots, err := c.store.List(ctx)
	for _, root := range roots {
		own := root.Account != in.Account || root.Region != in.Region
		for s := range root.Stacks() {
			own = own || s.Name == in.Name
		}
		for _, r := range resources {
			if address := root.Holder(r.Type, r.PhysicalID); address != "" && !own {
				return fmt.Errorf("%v belongs to the stack %s, as %s", r.ID(), root.Name, address)
			}
		}
	}
	return err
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
