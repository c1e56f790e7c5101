package render_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
)

var awkward = []string{
	"\x1b[2J\x07\r\u009b", "\u202eright to left\u2066", "```\n# heading\n````", "`", "a | b \\| c", "</details><img src=x>",
	"@octocat #12 :smile: https://example.com www.example.com", "[link](x) *bold* _x_ ~~gone~~ &amp; $x$", `"] --> x["`,
	"- item", "1. item", "::error::x\n::error::y", "%%{init: {}}%% direction TB fa:fa-x", "   ",
	"宽字符" + strings.Repeat("宽", 90),
}

// planWith returns a plan that has the text wherever a template or a check can put one.
func planWith(s string) *describe.Plan {
	q := strconv.QuoteToASCII(s)
	q = strings.ReplaceAll(q, "|", `\x7c`)
	plan := planEdit("Resources: {R: {Type: Custom::X, Properties: {ServiceToken: t, «|" + q + ": " + q + ", Lines: [" + q + ", " + q + "]»}}}")
	r, pos := plan.Resource("R"), value.Pos{Source: &value.Source{Name: s}, Line: 1}
	r.Address, r.LogicalID, r.Type, r.Origin, r.Deferred = s, s, s, s, s
	r.Changes[0].Reason, r.Changes[0].Causes = s, []value.Cause{{Kind: value.CauseParameter, Name: s, Pos: pos}}
	plan.Warnings = []describe.Warning{{Code: s, Address: s, Pos: pos, Message: s, Fix: s, Details: []string{s}}}
	plan.Assumptions = []describe.Assumption{{Kind: describe.AssumedTransform, Subject: s, Message: s}}
	return plan
}

func TestNothingHiddenIsWritten(t *testing.T) {
	for _, s := range awkward {
		for name, r := range renderers {
			got := r.of(t, planWith(s))
			got = strings.ReplaceAll(got, "\\\u200b\\|", "") // what parts a backslash from a pipe in a table
			if strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }) {
				t.Errorf("%s of %q:\n%q", name, s, got)
			}
		}
		if got := text.of(t, planWith(s)); regexp.MustCompile(`(?m)^\s*::`).MatchString(got) {
			t.Errorf("a row of %q is a workflow command:\n%s", s, got)
		}
		validJSON(t, asJSON.of(t, planWith(s)))
	}
}

// TestMarkdownStaysText checks that every text gives the same elements as a plain word, and lies within code.
func TestMarkdownStaysText(t *testing.T) {
	converter := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	code, tag := regexp.MustCompile(`(?s)<code.*?</code>`), regexp.MustCompile(`<[^>]*>`)
	outsideCode := func(s string) string {
		var b strings.Builder
		if err := converter.Convert([]byte(markdown.of(t, planWith(s))), &b); err != nil {
			t.Fatal(err)
		}
		return code.ReplaceAllString(b.String(), "")
	}
	elements := func(page string) string { return strings.Join(tag.FindAllString(page, -1), "") }
	want := elements(outsideCode("word"))
	for _, s := range awkward {
		page := outsideCode(s)
		if strings.TrimSpace(s) != "" && elements(page) != want || strings.ContainsAny(page, "@#$`") ||
			strings.Contains(page, ":smile:") {
			t.Errorf("%q acts as markup:\n%s", s, page)
		}
	}
}

func TestMermaidStaysText(t *testing.T) {
	const label = `"(?:[\pL\pN .,:/()…-]|#\d+;|<br>)*"`
	statement := regexp.MustCompile(`^(flowchart LR| +(\w+\[` + label + `\](:::s\d)?|\w+\(\[` + label + `\]\)|\w+ -->(\|` + label + `\|)? \w+|classDef .*))$`)
	for _, s := range awkward {
		for row := range strings.Lines(mermaid.of(t, planWith(s), render.WithDetail(render.Full))) {
			if row = strings.TrimSuffix(row, "\n"); !statement.MatchString(row) ||
				strings.Contains(row, "direction TB") || strings.Contains(row, "fa:fa-") {
				t.Errorf("%q gives the statement %s", s, row)
			}
		}
	}
}
