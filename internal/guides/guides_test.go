package guides_test

import (
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	module = os.DirFS("../..")

	goBlock     = regexp.MustCompile("(?s)```go\n(.*?)```")
	anyBlock    = regexp.MustCompile("(?s)```.*?```")
	link        = regexp.MustCompile(`\]\(([^):]+)\)`) // a URL has a colon
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)
)

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := fs.ReadFile(module, name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func glob(t *testing.T, patterns ...string) (all []string) {
	t.Helper()
	for _, pattern := range patterns {
		names, err := fs.Glob(module, pattern)
		if err != nil || len(names) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		all = append(all, names...)
	}
	return all
}

func pages(t *testing.T) []string { return glob(t, "*.md", "docs/*.md") }

// words returns the text with each run of white space as one space, so that a page may indent code otherwise.
func words(text string) string { return strings.Join(strings.Fields(text), " ") }

// examplesIn returns the Examples of a test file that go test runs, and those that would need an AWS account to run.
func examplesIn(t *testing.T, name string) (bodies []string) {
	t.Helper()
	text, files := read(t, name), token.NewFileSet()
	if !strings.Contains(text, "\nfunc Example") {
		return nil
	}
	file, err := parser.ParseFile(files, name, text, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	for _, example := range doc.Examples(file) {
		if example.Output != "" || path.Dir(name) == "execute/aws" {
			bodies = append(bodies, text[files.Position(example.Code.Pos()).Offset:files.Position(example.Code.End()).Offset])
		}
	}
	return bodies
}

func TestPagesQuoteCodeThatRuns(t *testing.T) {
	var sources []string
	for _, name := range glob(t, "examples/*/*.go", "example_test.go") {
		sources = append(sources, read(t, name))
	}
	for _, name := range glob(t, "*/*_test.go", "*/*/*_test.go", "*/*/*/*_test.go") {
		sources = append(sources, examplesIn(t, name)...)
	}
	code, quoted := words(strings.Join(sources, "\n")), 0
	for _, page := range pages(t) {
		for _, block := range goBlock.FindAllStringSubmatch(read(t, page), -1) {
			quoted++
			if !strings.Contains(code, words(block[1])) {
				t.Errorf("%s: no example that runs has:\n%s", page, block[1])
			}
		}
	}
	if quoted == 0 {
		t.Error("no page has any Go code")
	}
}

func prose(t *testing.T, page string) string { return anyBlock.ReplaceAllString(read(t, page), "") }

// anchors returns the names that GitHub gives to a page's headings.
func anchors(t *testing.T, page string) (names []string) {
	for _, title := range heading.FindAllStringSubmatch(prose(t, page), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
	}
	return names
}

func TestLinksLeadSomewhere(t *testing.T) {
	for _, page := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := page
			if file != "" {
				target = path.Join(path.Dir(page), file)
			}
			if _, err := fs.Stat(module, target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
}
