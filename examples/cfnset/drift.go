package main

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
)

func (a *app) driftCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "drift --state DIR",
		Short:   "Report what was changed outside since the last apply",
		Example: "  cfnset drift --state .state --detailed-exitcode",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx := cmd.Context()
			return a.withBackend(ctx, callProviders, func(b *backend) error {
				plan, err := a.drift(ctx, b)
				if err := a.review(ctx, plan, err); err != nil {
					return err
				}
				return a.exitCode(plan.Drifted())
			})
		},
	}
	a.stackFlags(cmd)
	a.stateFlags(cmd)
	a.reviewFlags(cmd)
	a.exitCodeFlag(cmd)
	return cmd
}

func (a *app) drift(ctx context.Context, b *backend) (*describe.Plan, error) {
	deployed, err := a.deployed(ctx, b)
	if err != nil {
		return nil, err
	}
	readings, err := execute.Refresh(ctx, deployed, b.executeOptions()...)
	if err != nil {
		return nil, err
	}
	return describe.Refresh(ctx, deployed, readings, b.options(a.identity(), deployed)...)
}

// readOptions returns the options for which providers are asked about what exists: --refresh and --import.
func (a *app) readOptions(ctx context.Context, b *backend, deployed *state.Stack) ([]describe.Option, error) {
	imports, err := pairs("import", a.imports)
	if err != nil {
		return nil, err
	}
	var opts []describe.Option
	for _, address := range slices.Sorted(maps.Keys(imports)) {
		opts = append(opts, execute.Import(address, imports[address], b.executeOptions()...))
	}
	if !a.refresh {
		return opts, nil
	}
	readings, err := execute.Refresh(ctx, deployed, b.executeOptions()...)
	return append(opts, describe.WithReadings(readings)), err
}
