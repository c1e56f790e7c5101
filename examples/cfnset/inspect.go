package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/cfnset/cfnset/changeset"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

func (a *app) diffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "diff [BEFORE] AFTER",
		Short:   "Show how two templates differ as written, with nothing evaluated",
		Example: "  cfnset diff before.json after.yaml\n  cfnset diff --base HEAD template.yaml",
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.readPair(cmd.Context(), args)
			if err != nil {
				return err
			}
			tree := changeset.Diff(p.before, p.after)
			if err := render.Tree(a.stdout, tree, a.renderOptions()...); err != nil {
				return err
			}
			return a.exitCode(tree.Change() != changeset.Unchanged)
		},
	}
	a.baseFlag(cmd)
	a.outputFlags(cmd)
	a.exitCodeFlag(cmd)
	return cmd
}

func (a *app) validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "validate TEMPLATE",
		Short:   "Check one template, with its transforms and nested stacks",
		Example: "  cfnset validate template.yaml --param Stage=prod --fail-on will-fail",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			plan, err := a.diff(cmd.Context(), args)
			if err != nil || a.format == "json" || a.checkGates() != nil {
				return a.review(cmd.Context(), plan, err)
			}
			a.printFindings(plan)
			return a.gate(plan)
		},
	}
	a.stackFlags(cmd)
	a.inputFlags(cmd)
	a.outputFlags(cmd, "text", "json")
	a.gateFlag(cmd)
	return cmd
}

// printFindings prints what a new stack's plan says about the template itself.
func (a *app) printFindings(plan *describe.Plan) {
	verdict := "is valid"
	for _, w := range plan.Warnings {
		if w.Code != describe.CodePermissionsWidened { // as every new role does
			d := template.Diagnostic{Pos: w.Pos, Message: w.Code + ": " + w.Message, Hint: w.Fix}
			fmt.Fprintln(a.stdout, render.Escape(d.Error()))
			verdict = "has no errors, but has warnings"
		}
	}
	for _, assumption := range plan.Assumptions {
		if assumption.Kind == describe.AssumedTemplate || assumption.Kind == describe.AssumedTransform {
			fmt.Fprintln(a.stdout, "not checked:", render.Escape(assumption.Message))
		}
	}
	fmt.Fprintf(a.stdout, "%s %s.\n", render.Escape(plan.Root.Template.Name()), verdict)
}

func (a *app) expandCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "expand TEMPLATE",
		Short:   "Print the template as it is after its transforms",
		Example: "  cfnset expand sam.yaml --format json\n  cfnset expand template.yaml --map s3://snippets/=./snippets",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			t, err := a.expand(cmd, args[0])
			if err != nil {
				return err
			}
			if a.reveal {
				t = t.Reveal()
			} else if t.Root().HasSecret() {
				fmt.Fprintf(a.stderr, "Secrets are written as %s; --reveal writes them out.\n", value.Mask)
			}
			write := t.YAML
			if a.format == "json" {
				write = t.JSON
			}
			_, err = a.stdout.Write(write())
			return err
		},
	}
	a.stackFlags(cmd)
	a.inputFlags(cmd)
	a.outputFlags(cmd, "yaml", "json")
	return cmd
}

func (a *app) expand(cmd *cobra.Command, path string) (*template.Template, error) {
	t, templateErr := readTemplate(path)
	in, inputsErr := readInputs(a.paramsFile, "param", a.params)
	world, worldErr := a.world(cmd.Context())
	files, filesErr := a.newSource(path, a.maps)
	if err := errors.Join(templateErr, inputsErr, worldErr, filesErr); err != nil {
		return nil, err
	}
	given := map[string]value.Value{}
	for name, text := range in.values {
		if given[name] = value.String(text); !t.Section("Parameters").Get(name).Exists() {
			return nil, fmt.Errorf("%s: there is no parameter %s", path, name)
		}
	}
	// A half-expanded template is of no use to a script, so what cannot be reached is an error.
	result, err := transform.Expand(cmd.Context(), t, transform.Config{
		Inputs: preproc.Config{Stack: a.identity(), Parameters: given, Lookup: world}, Fetcher: files,
	})
	if err != nil {
		return nil, err
	}
	for _, o := range result.Opaque {
		err = errors.Join(err, &template.Diagnostic{Pos: o.Pos, Message: o.Name + " cannot be expanded: " + o.Reason})
	}
	return result.Template, err
}
