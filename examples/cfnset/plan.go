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
  cfnset plan --state .state template.yaml`,
		Args: cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := a.plan(cmd.Context(), args)
			if err := a.review(cmd.Context(), plan, err); err != nil {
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
	hasBefore := len(args) == 2 || a.base != ""
	switch {
	case hasBefore && a.origins["state"] == "flag":
		return nil, errors.New("--state is the before side, so give one template and no --base")
	case hasBefore || a.stateAt == "":
		return a.diff(ctx, args)
	case len(a.beforeParams) > 0 || a.beforeParamsFile != "":
		return nil, errors.New("the state holds the before side's parameters, so they cannot be given")
	}
	err = a.withBackend(ctx, stateOnly, func(b *backend) error {
		plan, err = a.deploy(ctx, b, args[0])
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
	after := make(chan error)
	go func() {
		var err error
		p.after, err = readTemplate(args[len(args)-1])
		after <- err
	}()
	p.beforeFiles, err = f.newSource(args[0], slices.Concat(f.maps, f.beforeMaps))
	if err == nil && f.base != "" {
		p.before, err = p.beforeFiles.fromGit(ctx, f.base, args[0])
	} else if err == nil && len(args) == 2 {
		p.before, err = readTemplate(args[0])
	}
	err = errors.Join(err, <-after)
	return p, err
}

// diff plans with nothing deployed.
func (a *app) diff(ctx context.Context, args []string) (*describe.Plan, error) {
	p, pairErr := a.readPair(ctx, args)
	before, beforeErr := readInputs(a.beforeParamsFile, "before-param", a.beforeParams)
	if err := errors.Join(pairErr, beforeErr); err != nil {
		return nil, err
	}
	opts, err := a.planOptions(ctx, p.after.Name())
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
	for {
		opts, err := a.planOptions(ctx, path)
		if err != nil {
			return nil, err
		}
		plan, err := describe.Deploy(ctx, deployed, t, append(opts, b.options(a.identity(), deployed)...)...)
		if asked, err := a.askForMissing(ctx, t, err); !asked {
			return plan, err
		}
	}
}
