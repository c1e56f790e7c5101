package render_test

import (
	"context"
	"flag"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cfnset/cfnset/changeset"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
	"github.com/cfnset/cfnset/transform"
)

var update = flag.Bool("update", false, "rewrite the golden files")

type renderer func(io.Writer, *describe.Plan, ...render.Option) error

// tree renders the differences of the templates that a plan's root stack was made from.
func tree(w io.Writer, plan *describe.Plan, opts ...render.Option) error {
	return render.Tree(w, changeset.Diff(plan.Root.Before.Template(), plan.Root.Template), opts...)
}

var renderers = map[string]renderer{
	"txt": render.Text, "md": render.Markdown, "mmd": render.Mermaid, "json": render.JSON, "tree": tree,
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (r renderer) of(t testing.TB, plan *describe.Plan, opts ...render.Option) string {
	t.Helper()
	var b strings.Builder
	if err := r(&b, plan, opts...); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

var editMark = regexp.MustCompile(`«([^|]*)\|([^»]*)»`)

// planFiles plans the first file. In each, «old|new» marks an edit.
func planFiles(files ...txtar.File) *describe.Plan {
	old, next := fstest.MapFS{}, fstest.MapFS{}
	for _, f := range files {
		old[f.Name] = &fstest.MapFile{Data: editMark.ReplaceAll(f.Data, []byte("$1"))}
		next[f.Name] = &fstest.MapFile{Data: editMark.ReplaceAll(f.Data, []byte("$2"))}
	}
	before, after := must(template.Load(old, files[0].Name)), must(template.Load(next, files[0].Name))
	return must(describe.Diff(context.Background(), before, after,
		describe.WithBeforeFetcher(transform.Files{FS: old}), describe.WithFetcher(transform.Files{FS: next})))
}

func planEdit(edit string) *describe.Plan {
	return planFiles(txtar.File{Name: "t.yaml", Data: []byte(edit)})
}

func shop() *describe.Plan { return planFiles(must(txtar.ParseFile("testdata/shop.txtar")).Files...) }

func golden(t *testing.T, name, got string) {
	t.Helper()
	file := "testdata/" + name
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(string(must(os.ReadFile(file))), got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", file, diff)
	}
}

func wantAll(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, got)
		}
	}
}

// repeat joins line(0) to line(n-1).
func repeat(n int, line func(i int) string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(line(i))
	}
	return b.String()
}
