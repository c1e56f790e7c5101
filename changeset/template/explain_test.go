package template_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

const secretYAML = `Parameters:
  P:
    Default: hunter2 # hunter2
    NoEcho: true
    Type: Text
Resources:
  Shown: 1
`

// everythingShown returns all that can be printed of a file.
func everythingShown(text string) string {
	tmpl, err := template.Parse("t", []byte(text))
	source := tmpl.Root().Pos().Source
	if d, ok := errors.AsType[*template.Diagnostic](err); ok {
		source = d.Pos.Source
	}
	all := errors.Join(err, tmpl.Validate(), template.Join(tmpl.Warnings()))
	shown := template.Explain(all) + string(tmpl.YAML()) + fmt.Sprintf("%+v %#v", tmpl, source)
	for _, d := range template.Diagnostics(all) {
		shown += d.Subject
	}
	for line := range strings.Count(text, "\n") + 2 {
		shown += "\n" + source.Excerpt(line)
	}
	return shown
}

func TestNothingShowsASecret(t *testing.T) {
	with := func(def string) string { return strings.Replace(secretYAML, "hunter2 # hunter2", def, 1) }
	for name, text := range map[string]string{
		"plain":             secretYAML,
		"a block scalar":    with("|\n      hunter2\n\n      Resources: hunter2"),
		"a folded scalar":   with("a\n      hunter2"),
		"a map":             with("{hunter2: 1, hunter2: ~}"),
		"a tag":             with("!hunter2"),
		"an odd tag":        with("!!hunter2"),
		"an unknown anchor": with("*hunter2"),
		"an open quote":     with("'hunter2"),
		"a colon":           with("hunter2: hunter2"),
		"an overridden one": with("hunter2\n    Default: b"),
		"allowed values":    with("a\n    AllowedValues:\n      - hunter2"),
		"an alias":          "Metadata: {a: &s hunter2}\n" + with("*s") + "  Copy: *s",
		"a merge":           "Metadata: &m\n  Default: hunter2\n" + with("a\n    <<: *m"),
		"broken later":      secretYAML + "  a: b: c",
		"lone returns":      strings.ReplaceAll(secretYAML, "\n", "\r"),
		"minified":          `{"Shown":"é\u00e9éééé","Parameters":{"P":{"Default":"hunter2","NoEcho":"TRUE"}},"Resources":1}`,
		"escaped JSON": `{"Parameters":{"P":{"Default":"hunter2\ud83d\ude00",` + "\n" + ` "NoEcho":true}},` + "\n" +
			`"Resources":"Shown"}`,
		"broken JSON": "{\"Parameters\":{\"P\":{\n  \"NoEcho\":true,\n  \"Default\":\"\\hunter2\"}},\n\"Resources\":\"Shown\"}",
	} {
		t.Run(name, func(t *testing.T) {
			if shown := everythingShown(text); strings.Contains(shown, "hunter2") || !strings.Contains(shown, "Shown") {
				t.Error(shown)
			}
		})
	}
}

func TestParseValueQuotesNothing(t *testing.T) {
	_, err := template.ParseValue("p", []byte("Password: *hunter2"))
	if err == nil || strings.Contains(template.Explain(err), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestExplainCutsLongLinesAndDisarmsControls(t *testing.T) {
	line := strings.Repeat("a", 500) + "\x1b[2J\tX" + strings.Repeat("b", 500)
	source := &value.Source{Name: "t", Excerpt: func(int) string { return line }}
	got := template.Explain(&template.Diagnostic{Pos: value.Pos{Source: source, Line: 1, Column: 506}, Message: "bad\x07"})
	lines := strings.Split(got, "\n")
	if strings.ContainsAny(got, "\x1b\x07\t") || len(got) > 220 || []rune(lines[1])[len(lines[2])-1] != 'X' {
		t.Error(got)
	}
}
