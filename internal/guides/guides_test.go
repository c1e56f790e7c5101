package guides_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

var module = os.DirFS("../..")

// read returns the text of the files that match the patterns, with each run of white space as one space.
func read(t *testing.T, patterns ...string) string {
	t.Helper()
	var words []string
	for _, pattern := range patterns {
		names, err := fs.Glob(module, pattern)
		if err != nil || len(names) == 0 {
			t.Fatalf("nothing matches %s: %v", pattern, err)
		}
		for _, name := range names {
			text, err := fs.ReadFile(module, name)
			if err != nil {
				t.Fatal(err)
			}
			words = append(words, strings.Fields(string(text))...)
		}
	}
	return strings.Join(words, " ")
}

func TestGuidesQuoteCompiledCode(t *testing.T) {
	code := read(t, "examples/*/*.go", "*/example*_test.go", "*/*/example*_test.go")
	for _, guide := range []string{"testing-templates.md", "writing-providers.md", "embedding.md", "transforms.md"} {
		blocks := regexp.MustCompile("```go (.*?) ```").FindAllStringSubmatch(read(t, "docs/"+guide), -1)
		if len(blocks) == 0 {
			t.Errorf("%s has no code", guide)
		}
		for _, block := range blocks {
			if !strings.Contains(code, block[1]) {
				t.Errorf("%s: no example has: %s", guide, block[1])
			}
		}
	}
}
