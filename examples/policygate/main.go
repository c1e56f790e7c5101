// Command policygate fails a build whose edit to a template would lose data, fail to deploy, or break a rule of the house.
//
//	go run ./examples/policygate BEFORE AFTER
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
	"github.com/cfnset/cfnset/preproc"
)

// encrypted is the rule of the house. A value that is not known yet breaks it too.
func encrypted(_ context.Context, plan *describe.Plan, _ preproc.Lookup) (found []describe.Warning, _ error) {
	for r := range plan.Changes() {
		if r.After == nil || r.Type != "AWS::EC2::Volume" {
			continue
		}
		if on, _ := r.After.Properties.Get("Encrypted").Bool(); !on {
			found = append(found, describe.Warning{
				Code: "unencrypted", Address: r.Address, Pos: r.Pos,
				Message: r.Address + " is not encrypted", Fix: "set Encrypted: true",
			})
		}
	}
	return found, nil
}

var errBlocked = errors.New("the change is blocked")

func blocks(w describe.Warning) bool {
	return w.Fails() || w.Code == describe.CodeDataLoss || w.Code == "unencrypted"
}

func gate(ctx context.Context, out io.Writer, before, after *template.Template) error {
	plan, err := describe.Diff(ctx, before, after, describe.WithChecks(describe.CheckFunc(encrypted)))
	if err != nil {
		return err
	}
	if err := render.Text(out, plan); err != nil {
		return err
	}
	if slices.ContainsFunc(plan.Warnings, blocks) {
		return errBlocked
	}
	return nil
}

func load(path string) (*template.Template, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return template.Parse(path, data)
}

func run(ctx context.Context, out io.Writer, args []string) error {
	if len(args) != 2 {
		return errors.New("usage: policygate BEFORE AFTER")
	}
	before, beforeErr := load(args[0])
	after, afterErr := load(args[1])
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return err
	}
	return gate(ctx, out, before, after)
}

func main() {
	if err := run(context.Background(), os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, template.Explain(err))
		os.Exit(1)
	}
}
