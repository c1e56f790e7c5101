package conformance_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
)

// refusedEdits lists the edits that bring in a fault which AWS refuses.
var refusedEdits = map[string]struct {
	kind   error
	reason string
}{
	"samples-autoscalingmultiazwithnotifications-53202d4d": {
		describe.ErrTypeChanged, "a classic load balancer becomes a V2 one under the same logical id",
	},
	"widdix-vpc-nat-instance-0787d2ff": {
		template.ErrMalformedIntrinsic, "a new condition is a bare list, with no Fn::Not before it",
	},
}

// eachFolder runs a subtest for each case folder of a corpus.
func eachFolder(t *testing.T, name string, run func(t *testing.T, dir string)) {
	t.Helper()
	found, err := filepath.Glob(corpus(t, name, "*", "case.json"))
	if err != nil || len(found) == 0 {
		t.Fatalf("no cases in %s: %v", name, err)
	}
	for _, file := range found {
		dir := filepath.Dir(file)
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			run(t, dir)
		})
	}
}

// loadSide returns the template of that base name in dir, whatever its extension, or nil if there is none.
func loadSide(t *testing.T, dir, base string) *template.Template {
	t.Helper()
	found, _ := filepath.Glob(filepath.Join(dir, base+".*"))
	if len(found) == 0 {
		return nil
	}
	side, err := template.Load(os.DirFS(dir), filepath.Base(found[0]))
	if err != nil {
		t.Fatal(err)
	}
	return side
}

func TestEdits(t *testing.T) {
	eachFolder(t, "edits", func(t *testing.T, dir string) {
		var c struct{ Kind string }
		readJSON(t, filepath.Join(dir, "case.json"), &c)
		before, after := loadSide(t, dir, "before"), loadSide(t, dir, "after")
		wantNoChange(t, before, loadSide(t, dir, "before"))
		wantNoChange(t, after, loadSide(t, dir, "after"))
		if c.Kind == "cosmetic" {
			wantNoChange(t, before, after)
		}
		_, err := describe.Diff(t.Context(), before, after)
		if refusal := refusedEdits[filepath.Base(dir)]; !errors.Is(err, refusal.kind) {
			t.Errorf("error = %v, want %v %s", err, refusal.kind, refusal.reason)
		}
	})
}

func wantNoChange(t *testing.T, before, after *template.Template) {
	t.Helper()
	plan, err := describe.Diff(t.Context(), before, after)
	if err != nil {
		t.Fatalf("%s to %s: %v", before.Name(), after.Name(), err)
	}
	for r := range plan.Changes() {
		t.Errorf("%s to %s: %s %s %v", before.Name(), after.Name(), r.Action, r.Address, r.Changes)
	}
	if plan.HasChanges() {
		t.Errorf("%s to %s has changes", before.Name(), after.Name())
	}
}
