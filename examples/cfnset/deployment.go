package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
	"github.com/cfnset/cfnset/execute/deployment"
	"github.com/cfnset/cfnset/preproc"
)

func (a *app) deploymentCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "deployment",
		Short:   "Plan, apply or destroy several stacks that feed each other",
		Example: "  cfnset deployment apply --state .state deployment.yaml",
	}
	plan := a.deploymentVerb("plan", "Plan every stack, with planned outputs flowing downstream",
		(*deployment.Deployment).Plan, false)
	apply := a.deploymentVerb("apply", "Plan every stack, ask, and carry it out", (*deployment.Deployment).Plan, true)
	destroy := a.deploymentVerb("destroy", "Delete every stack, readers first", (*deployment.Deployment).Destroy, true)
	a.exitCodeFlag(plan)
	a.refreshFlag(plan)
	a.refreshFlag(apply)
	a.macroFlag(plan)
	a.macroFlag(apply)
	cmd.AddCommand(plan, apply, destroy)
	return cmd
}

type deploymentPlanner func(*deployment.Deployment, context.Context) (*deployment.Plan, error)

func (a *app) deploymentVerb(verb, short string, makePlan deploymentPlanner, applies bool) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " --state DIR FILE", Short: short, Args: cobra.ExactArgs(1)}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		return a.withBackend(ctx, access(applies || a.refresh), func(b *backend) error {
			d, err := a.openDeployment(ctx, b, args[0])
			if err == nil && applies {
				fmt.Fprintln(a.stderr, b.notice)
				err = d.Resume(ctx)
			}
			var plan *deployment.Plan
			if err == nil {
				plan, err = makePlan(d, ctx)
			}
			if err != nil || a.checkGates() != nil {
				return a.review(ctx, nil, err)
			}
			if applies {
				return a.applyDeployment(ctx, d, plan)
			}
			if err := a.reviewDeployment(plan); err != nil {
				return err
			}
			return a.exitCode(plan.HasChanges())
		})
	}
	a.placeFlags(cmd)
	a.stateFlags(cmd)
	a.worldFlags(cmd)
	a.outputFlags(cmd, "text", "json")
	a.gateFlag(cmd)
	if applies {
		a.executeFlags(cmd)
	}
	return cmd
}

func (a *app) openDeployment(ctx context.Context, b *backend, path string) (*deployment.Deployment, error) {
	stacks, loadErr := deployment.Load(ctx, os.DirFS(filepath.Dir(path)), filepath.Base(path))
	planning, planningErr := a.accountOptions(nil)
	applying, applyingErr := a.executeOptions(ctx, b)
	world, worldErr := a.world(ctx)
	if err := errors.Join(loadErr, planningErr, applyingErr, worldErr); err != nil {
		return nil, err
	}
	for i := range stacks {
		s := &stacks[i]
		s.Region, s.Account = cmp.Or(s.Region, a.region), cmp.Or(s.Account, a.account)
	}
	color := a.colored(width(a.stderr) > 0)
	opts := []deployment.Option{
		deployment.WithProviders(b.providers), deployment.WithLookup(preproc.Lookups{world, b.lookup}),
		deployment.WithPlanOptions(planning...), deployment.WithApplyOptions(applying...),
		deployment.WithEvents(func(stack string, e state.Event) {
			fmt.Fprintf(a.stderr, "%-16s %s\n", stack, eventLine(e, color))
		}),
	}
	if a.refresh {
		opts = append(opts, deployment.WithRefresh())
	}
	return deployment.New(b.store, stacks, opts...)
}

func (a *app) applyDeployment(ctx context.Context, d *deployment.Deployment, plan *deployment.Plan) error {
	confirm := func(ctx context.Context, round *deployment.Plan) error {
		if err := a.reviewDeployment(round); err != nil || !round.HasChanges() {
			return err
		}
		return a.agree(ctx, "Apply this?")
	}
	if err := confirm(ctx, plan); err != nil {
		return err
	}
	result, err := d.Apply(ctx, plan, confirm)
	var rows [][]string
	for _, s := range result.Stacks {
		rows = append(rows, []string{s.Name, string(s.Outcome)})
	}
	if a.format == "text" {
		err = errors.Join(err, a.printTable("Stacks", rows))
	}
	return err
}

// reviewDeployment prints the plan of each stack, and applies --fail-on to them all.
func (a *app) reviewDeployment(plan *deployment.Plan) error {
	type stackJSON struct {
		Name     string          `json:"name"`
		After    []string        `json:"after,omitempty"`
		Deferred string          `json:"deferred,omitempty"`
		Plan     json.RawMessage `json:"plan"`
	}
	var errs []error
	stacks := []stackJSON{}
	for _, s := range plan.Stacks {
		if a.format == "json" {
			var body bytes.Buffer
			errs = append(errs, render.JSON(&body, s.Plan, a.renderOptions()...))
			stacks = append(stacks, stackJSON{s.Name, s.After, s.Deferred, body.Bytes()})
		} else {
			errs = append(errs, a.printStackPlan(s.Name, s.Deferred, s.Plan))
		}
		errs = append(errs, a.gate(s.Plan))
	}
	if a.format == "json" {
		errs = append(errs, a.printJSON(struct {
			FormatVersion int         `json:"format_version"`
			Complete      bool        `json:"complete"`
			Stacks        []stackJSON `json:"stacks"`
		}{1, plan.Complete, stacks}))
	}
	return errors.Join(errs...)
}

func (a *app) printStackPlan(name, deferred string, plan *describe.Plan) error {
	fmt.Fprintf(a.stdout, "== %s\n", name)
	if deferred != "" {
		fmt.Fprintf(a.stdout, "Left for a later round: %s.\n", render.Escape(deferred))
	}
	defer fmt.Fprintln(a.stdout)
	return render.Text(a.stdout, plan, a.renderOptions()...)
}
