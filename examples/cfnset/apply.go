package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
	"github.com/cfnset/cfnset/execute"
)

// executing gives a command the flags of those that call providers, and has it run with the backend open, after any
// operation that was interrupted has been finished. A saved plan takes the place of do.
func (a *app) executing(cmd *cobra.Command, do func(context.Context, *backend, []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		return a.withBackend(ctx, callProviders, func(b *backend) error {
			fmt.Fprintln(a.stderr, b.notice)
			if a.savedPlan != "" {
				return a.applySaved(ctx, b)
			}
			if err := a.resume(ctx, b); err != nil {
				return err
			}
			return do(ctx, b, args)
		})
	}
	a.stackFlags(cmd)
	a.stateFlags(cmd)
	a.reviewFlags(cmd)
	a.executeFlags(cmd)
	return cmd
}

func (a *app) applyCommand() *cobra.Command {
	cmd := a.executing(&cobra.Command{
		Use:   "apply --state DIR TEMPLATE",
		Short: "Plan an update against stored state, ask, and carry it out",
		Example: `  cfnset apply --state .state template.yaml --param Stage=prod
  cfnset apply --state .state template.yaml --yes --sim-latency 60ms
  cfnset apply --state .state --plan update.plan`,
		Args: func(cmd *cobra.Command, args []string) error {
			if a.savedPlan != "" {
				return cobra.NoArgs(cmd, args)
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
	}, func(ctx context.Context, b *backend, args []string) error {
		plan, err := a.deploy(ctx, b, args[0])
		return a.carryOut(ctx, b, plan, err)
	})
	a.inputFlags(cmd)
	a.settingFlags(cmd)
	cmd.Flags().StringVar(&a.savedPlan, "plan", "", "apply the plan that was saved in this `file`")
	for _, planning := range []string{
		"param", "params", "use-previous", "tag", "stack-policy", "termination-protection",
		"move", "import", "refresh", "macro",
	} {
		cmd.MarkFlagsMutuallyExclusive("plan", planning)
	}
	return cmd
}

func (a *app) applySaved(ctx context.Context, b *backend) error {
	plan, err := a.loadPlan(ctx, a.savedPlan)
	if err != nil {
		return err
	}
	if a.origins["stack"] == "flag" && a.stack != plan.Root.Name {
		return fmt.Errorf("%s is a plan for the stack %s, not %s", a.savedPlan, plan.Root.Name, a.stack)
	}
	a.stack = plan.Root.Name
	if err := a.resume(ctx, b); err != nil {
		return err
	}
	return a.carryOut(ctx, b, plan, nil)
}

func (a *app) destroyCommand() *cobra.Command {
	cmd := a.executing(&cobra.Command{
		Use:     "destroy --state DIR",
		Short:   "Plan the deletion of a stack, ask, and carry it out",
		Example: "  cfnset destroy --state .state --stack shop",
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, b *backend, _ []string) error {
		plan, err := a.planDestroy(ctx, b)
		if err == nil && plan.Prior.Status == state.DeleteComplete {
			fmt.Fprintf(a.stderr, "%s is already deleted.\n", plan.Prior.Name)
			return nil
		}
		return a.carryOut(ctx, b, plan, err)
	})
	a.worldFlags(cmd)
	return cmd
}

func (a *app) rollbackCommand() *cobra.Command {
	cmd := a.executing(&cobra.Command{
		Use:     "rollback --state DIR",
		Short:   "Take a failed stack back to its last stable state, or go on with a rollback that failed",
		Example: "  cfnset rollback --state .state --skip Database",
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, b *backend, _ []string) error {
		failed, err := a.deployed(ctx, b)
		if err != nil {
			return err
		}
		roll := execute.Rollback
		if failed.Status == state.UpdateRollbackFailed || failed.Status == state.RollbackFailed {
			roll = execute.ContinueRollback
		}
		if err := a.agree(ctx, fmt.Sprintf("Roll back %s, which is %s?", failed.Name, failed.Status)); err != nil {
			return err
		}
		return a.execute(ctx, b, func(opts ...execute.Option) (*execute.Result, error) { return roll(ctx, failed, opts...) })
	})
	a.worldFlags(cmd)
	return cmd
}

func (a *app) agree(ctx context.Context, question string) error {
	if a.yes {
		return nil
	}
	return a.confirm(ctx, question)
}

// carryOut shows a plan, asks, and applies it.
func (a *app) carryOut(ctx context.Context, b *backend, plan *describe.Plan, failure error) error {
	if err := a.review(ctx, plan, failure); err != nil {
		return err
	}
	// A plan with no changes calls no provider, but still stores the template, whose order of resources may be new.
	if plan.HasChanges() {
		question := fmt.Sprintf("Apply this to %s in %s, account %s?", plan.Root.Name, plan.Root.Region, plan.Root.Account)
		if err := a.agree(ctx, question); err != nil {
			return err
		}
	}
	return a.execute(ctx, b, func(opts ...execute.Option) (*execute.Result, error) {
		return execute.Apply(ctx, plan, opts...)
	})
}

// resume finishes the operation that a crash interrupted, if there is one. That it then fails, and is rolled back,
// does not stand in the way of the next.
func (a *app) resume(ctx context.Context, b *backend) error {
	stack, err := b.store.Load(ctx, a.stackName())
	if err != nil || stack == nil || !stack.Status.InProgress() {
		return err
	}
	fmt.Fprintf(a.stderr, "%s was left in %s. Finishing that first.\n", stack.Name, stack.Status)
	err = a.execute(ctx, b, func(opts ...execute.Option) (*execute.Result, error) {
		return execute.Resume(ctx, b.store, stack.Name, opts...)
	})
	if _, ended := errors.AsType[*execute.Error](err); ended && ctx.Err() == nil {
		fmt.Fprintln(a.stderr, render.Escape(err.Error()))
		return nil
	}
	return err
}

// execute runs an operation with the flags' options, and shows its progress and how it ended.
func (a *app) execute(ctx context.Context, b *backend, operate func(...execute.Option) (*execute.Result, error)) error {
	opts, err := a.executeOptions(ctx, b)
	if err != nil {
		return err
	}
	progress := a.newProgress(ctx)
	result, err := operate(append(opts, execute.WithEvents(progress.event), execute.WithProgress(progress.message))...)
	progress.finish()
	if errors.Is(err, execute.ErrInterrupted) {
		return fmt.Errorf("%w; run the command again to finish it", err)
	} else if errors.Is(err, state.ErrNoKey) && b.store.Sealer() == nil {
		return fmt.Errorf("%w; give --kms-key, or a --key-file that the team shares", err)
	}
	if err == nil && len(result.Events) > 0 {
		for _, failure := range result.Failures {
			fmt.Fprintln(a.stderr, "Left behind:", render.Escape(failure.Error()))
		}
		if a.format == "text" {
			fmt.Fprintf(a.stdout, "\n%s is %s.\n", result.State.Name, result.State.Status)
			return a.printOutputs(result.State)
		}
	}
	return err
}

func (a *app) executeOptions(ctx context.Context, b *backend) ([]execute.Option, error) {
	world, err := a.world(ctx)
	opts := append(b.executeOptions(),
		execute.WithLookup(world), execute.WithLookup(b.lookup),
		execute.WithParallelism(a.parallelism), execute.WithSkip(a.skip...),
		execute.WithGracePeriod(24*time.Hour), // a rollback takes as long as it takes, and a second Ctrl-C quits
	)
	if a.capabilities != nil {
		opts = append(opts, execute.WithCapabilities(a.capabilities...))
	}
	if a.disableRollback {
		opts = append(opts, execute.WithoutRollback())
	}
	return opts, err
}
