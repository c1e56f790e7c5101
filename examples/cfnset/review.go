package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/awsview"
	"github.com/cfnset/cfnset/describe/render"
)

// review prints a plan, or in the formats that have a place for it why there is none, and applies --fail-on.
func (a *app) review(ctx context.Context, plan *describe.Plan, failure error) error {
	if failure == nil {
		if failure = a.checkGates(); failure == nil {
			return errors.Join(a.print(ctx, plan), a.gate(plan))
		}
	}
	switch a.format {
	case "json":
		return errors.Join(failure, render.JSONError(a.stdout, failure))
	case "aws", "aws-values":
		_ = a.printChangeSet(ctx, nil, failure) // the failure is the error, whether or not AWS has words for it
	}
	return failure
}

func (a *app) print(ctx context.Context, plan *describe.Plan) error {
	write := render.Text
	switch a.format {
	case "aws", "aws-values":
		return a.printChangeSet(ctx, plan, nil)
	case "json":
		write = render.JSON
	case "markdown":
		write = render.Markdown
	case "mermaid":
		write = render.Mermaid
	}
	return write(a.stdout, plan, a.renderOptions()...)
}

// printChangeSet prints what DescribeChangeSet would answer, or AWS's refusal.
func (a *app) printChangeSet(ctx context.Context, plan *describe.Plan, failure error) error {
	a.request.PropertyValues, a.request.Reveal, a.request.Stack = a.format == "aws-values", a.reveal, a.identity()
	set, err := awsview.Describe(ctx, plan, failure, a.request)
	if refusal, ok := errors.AsType[*awsview.Error](err); ok {
		return errors.Join(err, a.printJSON(struct{ Error *awsview.Error }{refusal}))
	} else if err != nil {
		return err
	}
	return a.printJSON(set)
}

func (a *app) printJSON(data any) error {
	var text bytes.Buffer
	out := json.NewEncoder(&text)
	out.SetIndent("", "    ")
	out.SetEscapeHTML(false)
	if err := out.Encode(data); err != nil {
		return err
	}
	_, err := a.stdout.Write(render.EscapeJSON(text.Bytes()))
	return err
}

func (a *app) renderOptions() []render.Option {
	columns := width(a.stdout)
	opts := []render.Option{
		render.WithColor(a.colored(columns > 0)), render.WithWidth(columns), render.WithReveal(a.reveal),
	}
	if a.verbose {
		opts = append(opts, render.WithDetail(render.Full))
	}
	return opts
}

func (f *flags) colored(onTerminal bool) bool {
	return f.color == "always" ||
		f.color == "auto" && onTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// resourceGates are the words of --fail-on that are about what happens to a resource. What may happen counts.
var resourceGates = map[string]func(*describe.Resource) bool{
	"add":           func(r *describe.Resource) bool { return r.May(describe.Add) },
	"remove":        func(r *describe.Resource) bool { return r.May(describe.Remove) },
	"update":        func(r *describe.Resource) bool { return r.May(describe.Update) },
	"replace":       func(r *describe.Resource) bool { return r.May(describe.Replace) },
	"maybe-replace": func(r *describe.Resource) bool { return r.May(describe.MaybeReplace) },
	"interruption":  hasEffect(schema.EffectInterruption),
	"unknown":       hasEffect(schema.EffectUnknown),
	"deferred":      func(r *describe.Resource) bool { return r.Deferred != "" },
}

func hasEffect(e schema.Effect) func(*describe.Resource) bool {
	return func(r *describe.Resource) bool {
		return r.Effect == e || slices.ContainsFunc(r.Changes, func(c describe.Change) bool { return c.Effect == e })
	}
}

// checkGates refuses a misspelt word, since a gate that can never close is worse than none.
func (f *flags) checkGates() error {
	for _, word := range f.failOn {
		if resourceGates[word] == nil && word != "warning" && word != "will-fail" &&
			!slices.Contains(describe.Codes(), word) {
			return fmt.Errorf("--fail-on %s: it takes add, remove, update, replace, maybe-replace, interruption, unknown, "+
				"deferred, warning, will-fail, or the code of a warning: %s", word, strings.Join(describe.Codes(), ", "))
		}
	}
	return nil
}

// gate returns an error for each word of --fail-on that the plan meets.
func (f *flags) gate(plan *describe.Plan) error {
	var errs []error
	for _, word := range f.failOn {
		var found []string
		for r := range plan.Changes() {
			if meets := resourceGates[word]; meets != nil && meets(r) {
				found = append(found, r.Address)
			}
		}
		for _, w := range plan.Warnings {
			if w.Code == word || word == "warning" || word == "will-fail" && w.Fails() {
				found = append(found, w.Address)
			}
		}
		if found = slices.Compact(found); len(found) > 5 {
			found = append(found[:5], fmt.Sprintf("and %d more", len(found)-5))
		}
		if len(found) > 0 {
			errs = append(errs, fmt.Errorf("--fail-on %s: %s", word, strings.Join(found, ", ")))
		}
	}
	return errors.Join(errs...)
}
