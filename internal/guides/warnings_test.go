package guides_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/describe"
)

// matches returns, in order, what the pattern's group matches in the text.
func matches(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return found
}

func TestEveryWarningCodeIsListed(t *testing.T) {
	const listed = "(?m)^(?:\\| )?`([a-z-]+)`" // a code starts a row or a paragraph
	codes, page := slices.Sorted(slices.Values(describe.Codes())), read(t, "docs/warnings.md")
	var source strings.Builder
	for _, name := range glob(t, "describe/*.go") {
		source.WriteString(read(t, name))
	}
	if diff := cmp.Diff(matches(`\bCode[A-Z]\w* += "(.*?)"`, source.String()), codes); diff != "" {
		t.Errorf("the constants and Codes differ (-constants +Codes):\n%s", diff)
	}
	if diff := cmp.Diff(matches(listed, page), codes); diff != "" {
		t.Errorf("the page and Codes differ (-page +Codes):\n%s", diff)
	}

	_, section, _ := strings.Cut(page, "## Updates that fail")
	section, _, _ = strings.Cut(section, "\n## ")
	failures := slices.DeleteFunc(codes, func(code string) bool { return !describe.Warning{Code: code}.Fails() })
	if diff := cmp.Diff(matches(listed, section), failures); diff != "" {
		t.Errorf("the page and Fails differ (-page +Fails):\n%s", diff)
	}
}
