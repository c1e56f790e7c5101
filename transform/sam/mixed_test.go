package sam_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam"
)

// mixed returns the templates that mix features.
func mixed(t testing.TB) []*template.Template {
	t.Helper()
	paths, _ := filepath.Glob("testdata/mixed/*.yaml")
	var all []*template.Template
	for _, path := range paths {
		source, err := template.Load(os.DirFS("testdata/mixed"), filepath.Base(path))
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, source)
	}
	if len(all) < 20 {
		t.Fatalf("found only %d templates", len(all))
	}
	return all
}

// digests returns the lines that testdata/golden.py writes for a result, and the JSON behind each.
func digests(t *testing.T, name string, root value.Value) map[string]string {
	var sections map[string]map[string]any
	if err := json.Unmarshal(root.AppendJSON(nil), &sections); err != nil {
		t.Fatal(err)
	}
	lines := map[string]string{}
	for section, entries := range sections {
		for key, entry := range entries {
			var text bytes.Buffer
			encoder := json.NewEncoder(&text)
			encoder.SetEscapeHTML(false)
			if err := encoder.Encode(entry); err != nil {
				t.Fatal(err)
			}
			sum := sha256.Sum256(bytes.TrimSpace(text.Bytes()))
			lines[fmt.Sprintf("%s %s.%s %x", name, section, key, sum[:6])] = text.String()
		}
	}
	return lines
}

func TestMatchesTheTranslator(t *testing.T) {
	golden, err := os.ReadFile("testdata/mixed.golden")
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range mixed(t) {
		name := strings.TrimSuffix(source.Name(), ".yaml")
		t.Run(name, func(t *testing.T) {
			result, err := sam.Expand(t.Context(), source, sam.Config{Region: "eu-west-1"})
			if err != nil {
				t.Fatal(err)
			}
			var want []string
			for line := range strings.Lines(string(golden)) {
				if strings.HasPrefix(line, name+" ") {
					want = append(want, strings.TrimSpace(line))
				}
			}
			got := digests(t, name, result.Template.Root())
			if diff := cmp.Diff(want, slices.Sorted(maps.Keys(got))); diff != "" {
				t.Errorf("entries (-want +got):\n%s", diff)
			}
			for line, text := range got {
				if !slices.Contains(want, line) {
					t.Logf("%s is %s", line, text)
				}
			}
		})
	}
}

func TestEveryValueHasAPosition(t *testing.T) {
	for _, source := range mixed(t) {
		walk(expand(t, source, sam.Config{}).Template.Root(), func(v value.Value) {
			if v.Pos().File() != source.Name() || v.Pos().Line == 0 {
				t.Errorf("%s: %v is at %q", source.Name(), v, v.Pos())
			}
		})
	}
}

func TestRunsAreIndependent(t *testing.T) {
	for _, source := range mixed(t) {
		before, want := source.Root().String(), expand(t, source, sam.Config{}).Template.Root().String()
		for range 3 {
			t.Run(source.Name(), func(t *testing.T) {
				t.Parallel()
				if got := expand(t, source, sam.Config{}).Template.Root().String(); got != want || source.Root().String() != before {
					t.Error("another run gave another result, or changed its input")
				}
			})
		}
	}
}

// Each string in turn is made a secret, and then unknown, as a transform that ran earlier may leave it.
func TestSecretsAndUnknownsAnywhere(t *testing.T) {
	const mark = "hush7"
	unknown := value.Unknown(value.Origin{Kind: value.OriginParameter, Name: "P"})
	for _, source := range mixed(t) {
		walk(source.Section("Resources"), func(old value.Value) {
			if old.Kind() != value.KindString || isName(source, old.Text()) {
				return
			}
			secret := value.String(old.Text() + mark).Secret().At(old.Pos())
			result, err := sam.Expand(t.Context(), source.With(replace(source.Root(), old, secret)), sam.Config{})
			shown := fmt.Sprint(err)
			if err == nil {
				shown = string(result.Template.Root().AppendJSON(nil)) + fmt.Sprint(result.Notes, result.Origins)
			}
			if i := strings.Index(strings.ToLower(shown), mark); i >= 0 {
				t.Errorf("%v: the secret shows in %s", old.Pos(), shown[max(0, i-80):i+len(mark)])
			}
			_, err = sam.Expand(t.Context(), source.With(replace(source.Root(), old, unknown)), sam.Config{})
			checkDiagnostics(t, err)
		})
	}
}

// isName reports whether text names a type, a condition or a resource, as no parameter can.
func isName(source *template.Template, text string) bool {
	return strings.HasPrefix(text, "AWS::") ||
		source.Section("Conditions").Get(text).Exists() || source.Section("Resources").Get(text).Exists()
}

func walk(v value.Value, visit func(value.Value)) {
	visit(v)
	for member := range v.Values() {
		walk(member, visit)
	}
}

func replace(v, old, with value.Value) value.Value {
	if v == old {
		return with
	}
	return v.Rewrite(func(_ string, member value.Value) value.Value { return replace(member, old, with) })
}
