package main

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
)

func (a *app) planCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plan [BEFORE] AFTER",
		Short: "Say what an update will add, remove, update and replace, and why",
		Long: `Plan compares two templates, or one template with git, with stored state or with a live stack.
One template alone is a new stack.`,
		Example: `  cfnset plan before.yaml after.yaml --param Stage=prod
  cfnset plan --base origin/main template.yaml --format markdown --fail-on data-loss
  cfnset plan --state .state template.yaml --refresh --out update.plan
  cfnset plan --live --stack shop template.yaml`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := a.plan(cmd.Context(), args)
			if err := a.review(cmd.Context(), plan, err); err != nil {
				return err
			}
			if err := a.savePlan(cmd.Context(), plan); err != nil {
				return err
			}
			return a.exitCode(plan.HasChanges())
		},
	}
	a.stackFlags(cmd)
	a.inputFlags(cmd)
	a.beforeFlags(cmd)
	a.settingFlags(cmd)
	a.stateFlags(cmd)
	a.reviewFlags(cmd)
	a.exitCodeFlag(cmd)
	cmd.Flags().BoolVar(&a.live, "live", false, "take the before side from the CloudFormation stack that --stack names")
	cmd.Flags().BoolVar(&a.destroy, "destroy", false, "plan the deletion of the stored stack")
	cmd.Flags().StringVar(&a.out, "out", "", "save the plan to this `file`")
	return cmd
}

func (f *flags) exitCode(changes bool) error {
	if f.detailedExitCode && changes {
		return errChanges
	}
	return nil
}

func (a *app) plan(ctx context.Context, args []string) (plan *describe.Plan, err error) {
	// A state from the settings is only a default, which gives way to another before side.
	offline := len(args) == 2 || a.base != ""
	stored := a.origins["state"] == "flag" || a.stateAt != "" && !offline && !a.live
	switch {
	case offline && (stored || a.live) || stored && a.live:
		return nil, errors.New("give one before side: a second template, --base, --state or --live")
	case !stored && (a.refresh || a.destroy || len(a.imports) > 0):
		return nil, errors.New("--refresh, --import and --destroy need --state")
	case !stored && !a.live && a.provider == "aws":
		return nil, errors.New("--provider aws needs --state; to plan against a CloudFormation stack, use --live")
	case a.destroy != (len(args) == 0):
		return nil, errors.New("give a template, or --destroy and none")
	case !stored && !a.live:
		return a.diff(ctx, args)
	case len(a.beforeParams) > 0 || a.beforeParamsFile != "":
		return nil, errors.New("a deployed stack has its own parameters, so the before side's cannot be given")
	case a.live:
		return a.preview(ctx, args[0])
	}
	err = a.withBackend(ctx, access(a.refresh || len(a.imports) > 0), func(b *backend) error {
		if a.destroy {
			plan, err = a.planDestroy(ctx, b)
		} else {
			plan, err = a.deploy(ctx, b, args[0])
		}
		return err
	})
	return plan, err
}

// pair is the two templates of a comparison. before is nil for a new stack.
type pair struct {
	before, after *template.Template
	beforeFiles   *source
}

// readPair reads the templates that the arguments and --base name.
func (f *flags) readPair(ctx context.Context, args []string) (p pair, err error) {
	if len(args) == 2 && f.base != "" {
		return p, errors.New("--base is the before side, so give one template")
	}
	p.beforeFiles, err = f.newSource(args[0], slices.Concat(f.maps, f.beforeMaps))
	if err == nil && f.base != "" {
		p.before, err = p.beforeFiles.fromGit(ctx, f.base, args[0])
	} else if err == nil && len(args) == 2 {
		p.before, err = readTemplate(args[0])
	}
	after, afterErr := readEdit(p.before, args[len(args)-1])
	p.after = after
	return p, errors.Join(err, afterErr)
}

// diff plans with nothing deployed.
func (a *app) diff(ctx context.Context, args []string) (*describe.Plan, error) {
	p, pairErr := a.readPair(ctx, args)
	before, beforeErr := readInputs(a.beforeParamsFile, "before-param", a.beforeParams)
	if err := errors.Join(pairErr, beforeErr); err != nil {
		return nil, err
	}
	opts, err := a.planOptions(ctx, p.after)
	if err != nil {
		return nil, err
	}
	opts = append(opts, describe.WithBeforeParameters(before.values), describe.WithBeforeFetcher(p.beforeFiles))
	if a.beforeDefaults {
		opts = append(opts, describe.WithBeforeDefaults())
	}
	return describe.Diff(ctx, p.before, p.after, opts...)
}

// deploy plans the template at path against the backend's stack.
func (a *app) deploy(ctx context.Context, b *backend, path string) (*describe.Plan, error) {
	t, err := readTemplate(path)
	if err != nil {
		return nil, err
	}
	deployed, err := b.store.Load(ctx, a.stackName())
	if err != nil {
		return nil, err
	}
	reads, err := a.readOptions(ctx, b, deployed)
	if err != nil {
		return nil, err
	}
	for a.request.Deployed = deployed; ; {
		opts, err := a.planOptions(ctx, t)
		if err != nil {
			return nil, err
		}
		plan, err := describe.Deploy(ctx, deployed, t, slices.Concat(opts, reads, b.options(a.identity(), deployed))...)
		if asked, err := a.askForMissing(ctx, t, err); !asked {
			return plan, err
		}
	}
}

func (a *app) planDestroy(ctx context.Context, b *backend) (*describe.Plan, error) {
	deployed, err := a.deployed(ctx, b)
	if err != nil {
		return nil, err
	}
	return describe.Destroy(ctx, deployed, b.options(a.identity(), deployed)...)
}
