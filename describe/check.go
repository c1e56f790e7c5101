package describe

import (
	"context"

	"github.com/cfnset/cfnset/preproc"
)

// Check looks through a finished plan for things to warn of.
type Check interface {
	// Check may ask world about other stacks, and must not change the plan. An error fails the planning.
	Check(ctx context.Context, plan *Plan, world preproc.Lookup) ([]Warning, error)
}

// CheckFunc is a function that is a [Check].
type CheckFunc func(ctx context.Context, plan *Plan, world preproc.Lookup) ([]Warning, error)

// Check calls f.
func (f CheckFunc) Check(ctx context.Context, plan *Plan, world preproc.Lookup) ([]Warning, error) {
	return f(ctx, plan, world)
}

// builtinChecks returns the checks that every plan gets.
func builtinChecks() []Check { return nil }
