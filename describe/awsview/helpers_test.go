package awsview_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/awsview"
	"github.com/cfnset/cfnset/execute"
)

const kaa = awsview.KnownAfterApply

var withValues = awsview.Options{PropertyValues: true}

func parse(t testing.TB, text string) *template.Template {
	t.Helper()
	parsed, err := template.Parse("app.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func deploy(t testing.TB, text string, opts ...describe.Option) *execute.Result {
	t.Helper()
	plan, err := describe.Deploy(t.Context(), nil, parse(t, text), opts...)
	if err != nil {
		t.Fatal(err)
	}
	result, err := execute.Apply(t.Context(), plan)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func update(t testing.TB, deployed *state.Stack, text string, opts ...describe.Option) *describe.Plan {
	t.Helper()
	plan, err := describe.Deploy(t.Context(), deployed, parse(t, text), opts...)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func diff(t testing.TB, before, after string, opts ...describe.Option) *describe.Plan {
	t.Helper()
	plan, err := describe.Diff(t.Context(), parse(t, before), parse(t, after), opts...)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func view(t testing.TB, plan *describe.Plan, o awsview.Options) *awsview.ChangeSet {
	t.Helper()
	set, err := awsview.Describe(t.Context(), plan, nil, o)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func words(all ...string) string { return strings.Join(strings.Fields(strings.Join(all, " ")), " ") }

// summary gives a line for each change, and one for each of its details.
func summary(set *awsview.ChangeSet) (lines []string) {
	for _, entry := range set.Changes {
		c := entry.ResourceChange
		lines = append(lines, words(c.Action, c.LogicalResourceID, c.Replacement, c.PolicyAction))
		for _, d := range c.Details {
			place := words(d.Target.Attribute, d.Target.Name)
			if t := d.Target; t.Path != "" {
				place = fmt.Sprintf("%s %s %s>%s", t.AttributeChangeType, t.Path, orNothing(t.BeforeValue), orNothing(t.AfterValue))
			}
			lines = append(lines, words("-", place, d.Target.RequiresRecreation, d.Evaluation, d.ChangeSource, d.CausingEntity))
		}
	}
	return lines
}

func orNothing(text *string) string {
	if text == nil {
		return "nothing"
	}
	return strings.ReplaceAll(*text, kaa, "?")
}

// edited returns the template with each text in the pairs replaced by the next.
func edited(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }
