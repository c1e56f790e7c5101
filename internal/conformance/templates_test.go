package conformance_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

// templateCase is an entry of the templates' index. Its files are named from the index's folder.
type templateCase struct {
	Name, File, Path, Parsed, Expanded string
	AmbiguousScalars, Kinds            []string
	Children, Includes                 map[string]string
}

// templateCorpus is the folder of single templates, and the fetcher of their children and snippets.
type templateCorpus struct {
	dir                                    string
	Valid, ForEach, Invalid, DuplicateKeys []templateCase
}

func TestTemplates(t *testing.T) {
	c := &templateCorpus{dir: corpus(t, "templates")}
	readJSON(t, filepath.Join(c.dir, "index.json"), c)
	for _, group := range []struct {
		name  string
		cases []templateCase
		check func(*testing.T, templateCase)
	}{
		{"valid", c.Valid, c.checkValid}, {"foreach", c.ForEach, c.checkForEach},
		{"invalid", c.Invalid, c.checkInvalid}, {"duplicate-keys", c.DuplicateKeys, c.checkDuplicateKeys},
	} {
		for _, tc := range group.cases {
			t.Run(group.name+"/"+tc.Name, func(t *testing.T) { group.check(t, tc) })
		}
	}
}

func (c *templateCorpus) load(t *testing.T, file string) *template.Template {
	t.Helper()
	loaded, err := template.Load(os.DirFS(c.dir), file)
	if err != nil {
		t.Fatal(template.Explain(err))
	}
	return loaded
}

func (c *templateCorpus) checkValid(t *testing.T, tc templateCase) {
	loaded := c.load(t, tc.File)
	if tc.Parsed != "" {
		matchJSON(t, nil, loaded.Root(), c.load(t, tc.Parsed).Root(), tc.AmbiguousScalars)
	}
	written, err := template.Parse("written", loaded.Reveal().YAML())
	if err != nil || !value.Equal(written.Root(), loaded.Root()) {
		t.Errorf("it does not read back equal from YAML: %v", err)
	}
	if err := loaded.Validate(); err != nil {
		t.Fatal(template.Explain(err))
	}
	plan, err := describe.Diff(t.Context(), nil, loaded, describe.WithFetcher(c))
	// A valid template may insist on one stack's id, or on other values than its defaults.
	for _, forget := range []func(value.Value) value.Value{withoutStackID, withoutDefaults} {
		if allAre(err, preproc.ErrRuleFailed, preproc.ErrDisabled, intrinsic.ErrMissingKey) {
			t.Logf("planning with less known, because of: %v", err)
			loaded = loaded.With(forget(loaded.Root()))
			plan, err = describe.Diff(t.Context(), nil, loaded, describe.WithFetcher(c))
		}
	}
	if err != nil {
		t.Fatal(template.Explain(err))
	}
	var addresses []string
	for r := range plan.Changes() {
		addresses = append(addresses, r.Address)
	}
	for id, child := range tc.Children {
		within := func(address string) bool { return strings.HasPrefix(address, id+"/") }
		if child != "" && slices.Contains(addresses, id) && !slices.ContainsFunc(addresses, within) {
			t.Errorf("the plan has nothing of the child %s", id)
		}
	}
}

func allAre(err error, kinds ...error) bool {
	return err != nil && !slices.ContainsFunc(template.Diagnostics(err), func(d *template.Diagnostic) bool {
		return !slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(d, kind) })
	})
}

func withoutStackID(v value.Value) value.Value {
	if v.Get("Ref").Text() == "AWS::StackId" {
		return value.Unknown(value.Origin{Kind: value.OriginParameter, Name: "AWS::StackId", Type: value.KindString})
	}
	return v.Rewrite(func(_ string, member value.Value) value.Value { return withoutStackID(member) })
}

func withoutDefaults(root value.Value) value.Value {
	return root.With("Parameters", root.Get("Parameters").Rewrite(func(_ string, p value.Value) value.Value {
		return p.With("Default", value.Value{})
	}))
}

// Fetch finds a snippet by its location, and a child by its file's name or, among namesakes, by its whole path.
func (c *templateCorpus) Fetch(_ context.Context, from string, location value.Value) (string, []byte, error) {
	find := func(match func(templateCase) bool) templateCase {
		if i := slices.IndexFunc(c.Valid, match); i >= 0 {
			return c.Valid[i]
		}
		return templateCase{}
	}
	parent := find(func(tc templateCase) bool { return tc.File == from })
	file := parent.Includes[location.Text()]
	for _, name := range slices.Sorted(maps.Values(parent.Children)) {
		child := find(func(tc templateCase) bool { return tc.Name == name })
		namesake := name != "" && stem(location.String()) == stem(child.Path)
		if namesake && (file == "" || strings.Contains(location.String(), child.Path)) {
			file = child.File
		}
	}
	if file == "" {
		return "", nil, fmt.Errorf("%v %w", location, transform.ErrUnreachable)
	}
	data, err := os.ReadFile(filepath.Join(c.dir, file))
	return file, data, err
}

// stem returns a file's name without what comes before it, known or not, and without its extension.
func stem(location string) string {
	name := location[strings.LastIndexAny(location, "/}")+1:]
	return strings.TrimSuffix(name, path.Ext(name))
}

func (c *templateCorpus) checkForEach(t *testing.T, tc templateCase) {
	loaded := c.load(t, tc.File)
	input := loaded.With(loaded.Root().With("Transform", value.String(template.LanguageExtensions)))
	result, err := transform.Expand(t.Context(), input, transform.Config{})
	if err != nil {
		t.Fatal(template.Explain(err))
	}
	got := result.Template.Root().With("Transform", loaded.Section("Transform"))
	matchJSON(t, nil, got, c.load(t, tc.Expanded).Root(), nil)
}

func (c *templateCorpus) checkInvalid(t *testing.T, tc templateCase) {
	kinds := map[string]error{
		"syntax": template.ErrSyntax, "template-structure": template.ErrStructure, "null-value": template.ErrNullValue,
		"invalid-name": template.ErrInvalidName, "invalid-parameter": template.ErrInvalidParameter,
		"invalid-mapping": template.ErrInvalidMapping, "invalid-resource": template.ErrInvalidResource,
		"invalid-output": template.ErrInvalidOutput, "malformed-intrinsic": template.ErrMalformedIntrinsic,
		"missing-transform": template.ErrMissingTransform, "unresolved-reference": template.ErrUnresolvedReference,
		"unresolved-condition": template.ErrUnresolvedCondition, "unresolved-mapping": template.ErrUnresolvedMapping,
		"circular-dependency": template.ErrCircularDependency,
	}
	loaded, err := template.Load(os.DirFS(c.dir), tc.File)
	if err == nil {
		_, err = describe.Diff(t.Context(), nil, loaded)
	}
	if !slices.ContainsFunc(tc.Kinds, func(kind string) bool { return err != nil && errors.Is(err, kinds[kind]) }) {
		t.Errorf("want one of %v, got %v", tc.Kinds, err)
	}
}

func (c *templateCorpus) checkDuplicateKeys(t *testing.T, tc templateCase) {
	loaded := c.load(t, tc.File)
	matchJSON(t, nil, loaded.Root(), c.load(t, tc.Parsed).Root(), nil)
	if !errors.Is(template.Join(loaded.Warnings()), template.ErrRepeatedKey) {
		t.Error("there is no warning")
	}
}

// matchJSON checks JSON equality, which unlike value.Equal tells 1 from "1" and not from 1.0.
func matchJSON(t *testing.T, at value.Path, got, want value.Value, ambiguous []string) {
	t.Helper()
	a, _ := got.Float()
	b, _ := want.Float()
	switch {
	case got.IsScalar() && want.IsScalar() && slices.Contains(ambiguous, got.Text()):
	case got.Kind() == value.KindNumber && want.Kind() == value.KindNumber && a == b:
	case got.Kind() != want.Kind() || got.Len() != want.Len() || got.Text() != want.Text():
		t.Errorf("%v: got %s, want %s", at, got.AppendJSON(nil), want.AppendJSON(nil))
	}
	for i, item := range got.Items() {
		matchJSON(t, at.Child(strconv.Itoa(i)), item, want.Index(i), ambiguous)
	}
	for key, member := range got.Fields() {
		matchJSON(t, at.Child(key), member, want.Get(key), ambiguous)
	}
}
