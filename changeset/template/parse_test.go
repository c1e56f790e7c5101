package template_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/text/encoding/unicode"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

func parse(t testing.TB, text string) *template.Template {
	t.Helper()
	tmpl, err := template.Parse("t", []byte(text))
	if err != nil {
		t.Fatal(template.Explain(err))
	}
	return tmpl
}

func TestParseReads(t *testing.T) {
	for _, tc := range []struct {
		name, text, want string
		warning          error
	}{
		{"flow style", "{a: {b: [s3:Get], c: !Ref AWS::Region}}", `{"a":{"b":["s3:Get"],"c":{"Ref":"AWS::Region"}}}`, nil},
		{"an empty tag", "a: !GetAZs\nb: 1", `{"a":{"Fn::GetAZs":""},"b":1}`, nil},
		{"GetAtt splits once", "a: !GetAtt a.b.c", `{"a":{"Fn::GetAtt":["a","b.c"]}}`, nil},
		{"other tags", "a: !Mine [!Condition C, !Ref 1]", `{"a":{"Fn::Mine":[{"Condition":"C"},{"Ref":"1"}]}}`, nil},
		{"booleans", "a: [yes, OFF, True, y, 'no', !!str on]", `{"a":[true,false,true,"y","no","on"]}`, nil},
		{"numbers", "a: [1.10, -3, 12345678901234567890123, 1e3]", `{"a":[1.10,-3,12345678901234567890123,"1e3"]}`, nil},
		{"dates and ids", "a: [2010-09-09, 012345678901]", `{"a":["2010-09-09","012345678901"]}`, nil},
		{"keys are text", "on: 1\n2: ~", `{"on":1,"2":null}`, nil},
		{"a stray document marker", "---\na: 1\n---\n", `{"a":1}`, nil},
		{"an octal account", "a: 012345670123", `{"a":"012345670123"}`, template.ErrOctal},
		{"a repeated key", "a: 1\nb: 2\na: 3", `{"a":3,"b":2}`, template.ErrRepeatedKey},
		{"a repeated JSON key", `{"a": 1, "a": 3}`, `{"a":3}`, template.ErrRepeatedKey},
		{"an alias", "a: &x [1]\nb: *x", `{"a":[1],"b":[1]}`, template.ErrAlias},
		{"a merge", "a: {k: 0, <<: [{k: 1, l: 1}, {l: 2}]}", `{"a":{"l":1,"k":0}}`, template.ErrAlias},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tmpl := parse(t, tc.text)
			if got := string(tmpl.Root().AppendJSON(nil)); got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
			if got := template.Join(tmpl.Warnings()); !errors.Is(got, tc.warning) {
				t.Errorf("warnings = %v, want %v", got, tc.warning)
			}
		})
	}
}

func aliasBomb(leaf string, levels int) string {
	text := "l0: &l0 " + leaf + "\n"
	for i := range levels {
		text += fmt.Sprintf("l%d: &l%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*l%d,", i), 10))
	}
	return text
}

func TestParseRefuses(t *testing.T) {
	nested := func(n int, inner string) string { return strings.Repeat("[", n) + inner + strings.Repeat("]", n) }
	for _, tc := range []struct {
		name, text, want string
		kind             error
	}{
		{"broken JSON", "{\"a\": 1\n\"b\": 2}", "t:2:1", template.ErrSyntax},
		{"broken YAML", "a: 1\nb: c: d", "t:2", template.ErrSyntax},
		{"a ragged indent", "a:\n  b:\n    c: 1\n    d: 1\n   e: 1\nf: 1", "t:5:", template.ErrSyntax},
		{"a tab", "a:\n\tb: 1", "t:2: YAML is indented with spaces", template.ErrSyntax},
		{"another encoding", "a: 1\nb: caf\xe9 au lait\nc: 1", "t:2:", template.ErrSyntax},
		{"a comment in JSON", `{"a": 1, /* c */ "b": 2}`, "t:1:10", template.ErrSyntax},
		{"millions of values", "a: [" + strings.Repeat("1,", 6_000_000) + "]", "million values", template.ErrLimit},
		{"a second document", "a: 1\n---\nb: 2", "t:2: a second", template.ErrSyntax},
		{"an unquoted dynamic reference", "a: {{resolve:ssm:x}}", "needs quotes", template.ErrSyntax},
		{"a tag that AWS lacks", "a: !!binary aGk=", "!!binary", template.ErrSyntax},
		{"an alias within itself", "a: &x [*x]", "lies within", template.ErrSyntax},
		{"an empty file", "# nothing\n", "holds nothing", template.ErrStructure},
		{"a list", "[1]", "holds a list", template.ErrStructure},
		{"a billion values", aliasBomb("x", 9), "million values", template.ErrLimit},
		{"a gigabyte of text", aliasBomb(strings.Repeat("x", 10_000), 5), "MiB of text", template.ErrLimit},
		{"deep JSON", `{"a":` + nested(300, "") + "}", "256 levels", template.ErrLimit},
		{"deep YAML", "a: " + nested(40_000, ""), "256 levels", template.ErrLimit},
		{"depth by alias", "a: &x " + nested(200, "") + "\nb: " + nested(200, "*x"), "256 levels", template.ErrLimit},
		{"a huge file", strings.Repeat(" ", 33<<20), "32 MiB", template.ErrLimit},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := template.Parse("t", []byte(tc.text))
			if !errors.Is(err, tc.kind) || !strings.Contains(err.Error(), tc.want) {
				t.Errorf("got %v, want %v with %q", err, tc.kind, tc.want)
			}
		})
	}
}

func TestLoadReadsFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for _, clean := range []string{"a: |\n  é\nb: 1\n", "{\n\t\"a\": \"é\\n\",\n\t\"b\": 1\n}\n"} {
		wide, err := utf16.String(clean)
		if err != nil {
			t.Fatal(err)
		}
		for _, saved := range []string{"\ufeff" + clean, wide, strings.ReplaceAll(clean, "\n", "\r\n")} {
			got, err := template.Load(fstest.MapFS{"t.txt": {Data: []byte(saved)}}, "t.txt")
			if err != nil || got.Root().String() != `{"a": "é\n", "b": 1}` || got.Section("b").Pos().Line != 3 {
				t.Errorf("%q gave %v, %v", saved, got.Root(), err)
			}
		}
	}
	if _, err := template.Load(fstest.MapFS{}, "gone"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestAMemberStandsAtItsKey(t *testing.T) {
	got := strings.Join(template.Places(parse(t, "a:\n  b:\n    - !Ref x\n").Root(), ""), "|")
	if want := " t:1:1 map |/a t:1:1 map |/a/b t:2:3 list |/a/b/ t:3:7 map |/a/b//Ref t:3:7 string x"; got != want {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a": [1, "x"]}`, "a: &x {b: !Ref c}\nd: {<<: *x}", template.Queues("A", 1), secretYAML} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tmpl, err := template.Parse("t", []byte(text))
		if err == nil {
			err = tmpl.Validate()
			tmpl = tmpl.Reveal()
			if got := parse(t, string(tmpl.YAML())); !value.Equal(got.Root(), tmpl.Root()) {
				t.Errorf("wrote %v and read %v", tmpl.Root(), got.Root())
			}
		}
		if err != nil && template.Explain(err) == "" {
			t.Error("an error has no text")
		}
	})
}

func BenchmarkParse(b *testing.B) {
	for _, n := range []int{5, 500, 5000} {
		text := "Resources:\n" + template.Queues("Q", n)
		for _, format := range []struct {
			name string
			data []byte
		}{{"yaml", []byte(text)}, {"json", parse(b, text).JSON()}} {
			b.Run(fmt.Sprint(format.name, "/", n), func(b *testing.B) {
				b.SetBytes(int64(len(format.data)))
				for b.Loop() {
					if _, err := template.Parse("t", format.data); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
