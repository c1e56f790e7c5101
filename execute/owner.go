package execute

import (
	"context"
	"fmt"
	"slices"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/execute/internal/journal"
)

// thing tells one physical resource from all others.
type thing struct{ kind, id, place string }

// uniqueIDs reports whether two resources of the type that have one id are the same resource.
func (c *config) uniqueIDs(kind string) bool {
	t := c.facts(kind)
	return t != nil && !t.Custom && !t.Nested
}

func (c *config) identify(in *state.Stack, r *state.Resource) thing {
	if c.uniqueIDs(r.Type) {
		return thing{r.Type, r.PhysicalID, ""}
	}
	return thing{r.Type, r.PhysicalID, state.URN(in.ID, r.LogicalID)}
}

// findLive returns the live resources of the whole hierarchy, as they were when deleting began.
func (o *operation) findLive() map[thing]bool {
	root, live := o.base, map[thing]bool{}
	if o.intent.Goal != state.DeleteComplete {
		root = locked(o, o.tree.Root.Snapshot)
	}
	for queue := []*state.Stack{root}; len(queue) > 0; queue = queue[1:] {
		for _, r := range queue[0].Resources {
			if r.Child != nil {
				queue = append(queue, r.Child)
			} else if r.ID().Known() {
				live[o.identify(queue[0], r)] = true
			}
		}
	}
	return live
}

// setAside reports whether the object is deposed, or within a stack that is.
func setAside(object *journal.Object) bool {
	return object != nil && (object.Place == journal.Deposed || setAside(object.Parent))
}

// idTaken reports whether the id of a resource that was set aside now names a live one, which deleting would destroy.
func (s *step) idTaken(object *journal.Object) (bool, error) {
	r := object.Resource
	switch {
	case object.Stack != nil || !setAside(object):
		return false, nil
	case s.liveThings()[s.identify(s.in.Stack, r)]:
		return true, nil
	case s.begun || !r.Status.Failed() || !s.uniqueIDs(r.Type) || s.base.Holder(r.Type, r.PhysicalID) == "":
		return false, nil
	}
	// An earlier operation left it. Since then it may have been deleted outside, and its name used again.
	neighbours, err := s.neighbours(s.ctx, s.in.Stack.Identity)
	return slices.ContainsFunc(neighbours, func(n *state.Stack) bool { return n.Holder(r.Type, r.PhysicalID) != "" }), err
}

// neighbours returns the store's other root stacks in the same account and region.
func (c *config) neighbours(ctx context.Context, of state.Identity) ([]*state.Stack, error) {
	if c.store == nil {
		return nil, nil
	}
	roots, err := c.store.List(ctx)
	return slices.DeleteFunc(roots, func(root *state.Stack) bool {
		return root.Account != of.Account || root.Region != of.Region ||
			slices.ContainsFunc(slices.Collect(root.Stacks()), func(s *state.Stack) bool { return s.Name == of.Name })
	}), err
}

// checkUnowned fails if another stack of the store, in the same place, has one of the resources.
func (c *config) checkUnowned(ctx context.Context, in state.Identity, resources ...*state.Resource) error {
	if len(resources) == 0 {
		return nil
	}
	neighbours, err := c.neighbours(ctx, in)
	for _, root := range neighbours {
		for _, r := range resources {
			if address := root.Holder(r.Type, r.PhysicalID); address != "" {
				return fmt.Errorf("%v belongs to the stack %s, as %s", r.ID(), root.Name, address)
			}
		}
	}
	return err
}
