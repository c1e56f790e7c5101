package conformance_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

type scenario struct {
	Parameters struct{ Before, After map[string]string }
	Expect     struct {
		Changes       map[string]describe.Action
		Outputs       map[string]string
		Error         string
		Absent, Warns []string
	}
}

func TestScenarios(t *testing.T) {
	eachFolder(t, "scenarios", func(t *testing.T, dir string) {
		var c scenario
		readJSON(t, filepath.Join(dir, "case.json"), &c)
		plan, err := describe.Diff(t.Context(), loadSide(t, dir, "before"), loadSide(t, dir, "after"),
			describe.WithBeforeDefaults(), describe.WithBeforeParameters(c.Parameters.Before),
			describe.WithParameters(c.Parameters.After), describe.WithFetcher(transform.Files{FS: os.DirFS(dir)}),
			describe.WithLookup(neighbour(t, loadSide(t, dir, "neighbor"))))

		shown := everythingShown(t, plan, err)
		for _, text := range c.Expect.Absent {
			if strings.Contains(shown, text) {
				t.Errorf("%q appears in:\n%s", text, shown)
			}
		}
		switch {
		case c.Expect.Error == "" && err != nil:
			t.Fatal(err)
		case c.Expect.Error == "":
			c.check(t, plan)
		case err == nil || !strings.Contains(strings.ToLower(err.Error()), strings.ToLower(c.Expect.Error)):
			t.Errorf("error = %v, want one that names %q", err, c.Expect.Error)
		}
	})
}

func (c scenario) check(t *testing.T, plan *describe.Plan) {
	changes := map[string]describe.Action{}
	for r := range plan.Changes() {
		changes[r.Address] = r.Action
	}
	if diff := cmp.Diff(c.Expect.Changes, changes); c.Expect.Changes != nil && diff != "" {
		t.Errorf("changes (-want +got):\n%s", diff)
	}
	for name, want := range c.Expect.Outputs {
		if o := plan.Root.Output(name); o == nil || !value.Equal(o.After, value.String(want)) {
			t.Errorf("output %s = %v, want %q", name, o, want)
		}
	}
	for _, address := range c.Expect.Warns {
		if !slices.ContainsFunc(plan.Warnings, func(w describe.Warning) bool { return w.Address == address }) {
			t.Errorf("%s has no warning among %v", address, plan.Warnings)
		}
	}
}

// neighbour returns an account in which another stack, if there is one, imports what its template says.
func neighbour(t *testing.T, other *template.Template) preproc.Account {
	account := preproc.Account{Importers: map[string][]string{}}
	if other == nil {
		return account
	}
	plan, err := describe.Diff(t.Context(), nil, other)
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range plan.Answers {
		account.Importers[a.Query.Name] = []string{"neighbor"}
	}
	return account
}

// everythingShown returns the plan in every format, or the error in both of its own.
func everythingShown(t *testing.T, plan *describe.Plan, failure error) string {
	var out bytes.Buffer
	var errs []error
	if failure != nil {
		out.WriteString(template.Explain(failure))
		errs = []error{render.JSONError(&out, failure)}
	} else {
		errs = []error{render.Text(&out, plan), render.JSON(&out, plan), render.Markdown(&out, plan), render.Mermaid(&out, plan)}
	}
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
	return out.String()
}
