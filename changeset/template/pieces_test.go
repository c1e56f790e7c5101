package template

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/value"
)

// Places lists every value with its position.
func Places(v value.Value, path string) []string {
	all := []string{fmt.Sprint(path, " ", v.Pos(), " ", v.Kind(), " ", v.Text())}
	for i, member := range slices.Collect(v.Values()) {
		all = append(all, Places(member, path+"/"+v.Field(i).Key)...)
	}
	return all
}

// Queues returns n entries of a Resources section.
func Queues(prefix string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, `  %s%d:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-%[2]d
      DelaySeconds: !If [Slow, 30, 0]
      Tags:
        - Key: note
          Value: |+
            kept

`, prefix, i)
	}
	return b.String()
}

// inPieces reports whether read takes the text, and fails if what it gives differs from the text read whole.
func inPieces(t *testing.T, text string, read func(*file) (value.Value, bool)) bool {
	t.Helper()
	f := newFile("t")
	f.text = []byte(text)
	got, ok := read(f)
	if !ok {
		return false
	}
	whole := f.parseWholeYAML
	if f.isJSON {
		whole = f.parseWholeJSON
	}
	want, err := whole()
	if err != nil || f.warnings != nil || !slices.Equal(Places(got, ""), Places(want, "")) {
		t.Errorf("the pieces give %q, but the whole gives %q, %v, %v", Places(got, ""), Places(want, ""), err, f.warnings)
	}
	return true
}

func yamlByEntry(f *file) (value.Value, bool) {
	return parseInPieces(f.cut(f.text, cutYAML(f.text, 1, nil)), readYAML)
}

func jsonCutAt(cuts []int) func(*file) (value.Value, bool) {
	return func(f *file) (value.Value, bool) { return f.parseJSONInPieces(f.text, cuts) }
}

var (
	first, second = Queues("A", 2), Queues("B", 2)
	yamlCases     = map[string]struct {
		text       string
		standAlone bool
	}{
		"plain":                  {"---\nDescription: d\nResources:\n# c\n" + first + "# c\n" + second + "Outputs:\n   O: 1\n   P: 2", true},
		"CRLF":                   {strings.ReplaceAll("Resources:\n"+first+second+"Outputs: {}", "\n", "\r\n"), true},
		"quoted across the cuts": {"Resources:\n" + first + "  Q: '\n" + second + "  '\n  Z: 1", false},
		"all within quotes":      {"Description: '\nResources:\n" + first + second + "'\nResources:", false},
		"an alias across":        {"Resources:\n  X: &x 1\n" + first + "  Y: &x 2\n" + second + "Outputs: *x", false},
		"a repeated resource":    {"Resources:\n" + first + first, false},
		"a repeated section":     {"Resources:\n" + first + second + "Resources:\n", false},
		"a ragged indent":        {"Resources:\n" + first + " Z: 1\n" + second, false},
		"entries after a flow":   {"Resources:\n  {X: 1}\n" + first, false},
		"entries after a list":   {"Resources:\n  - X\n" + first, false},
		"a second document":      {"Resources:\n" + first + "---\nOutputs:\n" + second, false},
		"a tag directive":        {"%TAG ! !My\n---\nResources:\n" + first + second, false},
	}
)

func TestYAMLInPiecesReadsAsItWouldWhole(t *testing.T) {
	for name, tc := range yamlCases {
		if got := inPieces(t, tc.text, yamlByEntry); got != tc.standAlone {
			t.Errorf("%s: read in pieces = %v", name, got)
		}
	}
}

func FuzzYAMLInPieces(f *testing.F) {
	for _, tc := range yamlCases {
		f.Add(tc.text)
	}
	f.Add("a:\n b: >\n  x\n c: 1\n d:\n - 1\n e: x\n...\n")
	f.Fuzz(func(t *testing.T, text string) { inPieces(t, text, yamlByEntry) })
}

func TestLargeJSONIsCutHoweverItIsLaidOut(t *testing.T) {
	tmpl, err := Parse("t", []byte("Resources:\n"+Queues("A", 2000)+"Outputs: {}"))
	if err != nil {
		t.Fatal(err)
	}
	typeLast := tmpl.Root().With("Resources", tmpl.Section("Resources").Rewrite(func(_ string, r value.Value) value.Value {
		return r.With("Type", value.Value{}).With("Type", r.Get("Type"))
	}))
	for name, text := range map[string][]byte{
		"indented":  tmpl.JSON(),
		"CRLF":      bytes.ReplaceAll(tmpl.JSON(), newline, []byte("\r\n")),
		"one line":  tmpl.Root().AppendJSON(nil),
		"Type last": tmpl.With(typeLast).JSON(),
	} {
		if cuts := cutJSON(text); len(cuts) < len(text)/jsonPieceBytes-2 || !inPieces(t, string(text), jsonCutAt(cuts)) {
			t.Errorf("%s: %d bytes were not read in pieces, with %d cuts", name, len(text), len(cuts))
		}
	}
}

func TestLargeJSONQuotesItsLinesAfterItsBufferIsUsedAgain(t *testing.T) {
	source, err := Parse("t", []byte(hidden+"Resources:\n"+Queues("A", 1000)))
	if err != nil {
		t.Fatal(err)
	}
	data := source.Reveal().JSON()
	lines := strings.Split(string(data), "\n")
	tmpl, err := Parse("t", data)
	if clear(data); err != nil {
		t.Fatal(err)
	}
	for i, want := range lines {
		if before, secret := strings.CutSuffix(want, `"x"`); secret {
			want = before + value.Mask
		}
		// The secret is taken to reach up to the next value.
		if got := tmpl.Root().Pos().Source.Excerpt(i + 1); got != want && (i < 6 || i > 8 || got != value.Mask) {
			t.Fatalf("line %d is %q, want %q", i+1, got, want)
		}
	}
}

// FuzzJSONInPieces cuts at any commas, since no guess may change what is read.
func FuzzJSONInPieces(f *testing.F) {
	for _, text := range []string{
		"{\"a\": {\"b\": 1,\n \"c\": [1, 2], \"d\": \"},\"}, \"e\": {\"f\": 1, \"g\": {}}}",
		`{"a":{,"b":1}}`, `{"a":{"b":1,}}`, `{"a":{"b":1,"b":2}}`, `{"a":{"b":1,"c":2},"a":1}`, `{"a":{"b":1,"c":2},"":1}`,
	} {
		for chosen := range uint8(32) {
			f.Add(text, chosen)
		}
	}
	f.Fuzz(func(t *testing.T, text string, chosen uint8) {
		var cuts []int
		for i := range len(text) {
			if text[i] == ',' {
				if chosen&1 != 0 {
					cuts = append(cuts, i)
				}
				chosen >>= 1
			}
		}
		inPieces(t, text, jsonCutAt(cuts))
	})
}

// sameAsParse fails if ParseEdit and Parse disagree, and returns how many of the edit's pieces before has too.
func sameAsParse(t *testing.T, before *Template, text string) (shared int) {
	t.Helper()
	got, gotErr := before.ParseEdit("edit", []byte(text))
	want, wantErr := Parse("edit", []byte(text))
	if fmt.Sprint(gotErr, got.Warnings()) != fmt.Sprint(wantErr, want.Warnings()) ||
		!slices.Equal(Places(got.Root(), ""), Places(want.Root(), "")) || got.Root().HasSecret() != want.Root().HasSecret() {
		t.Fatalf("ParseEdit gives %v, %v, but Parse %v, %v", got.Root(), gotErr, want.Root(), wantErr)
	}
	if got == nil {
		return 0
	}
	for _, p := range got.pieces {
		if slices.ContainsFunc(before.pieces, func(q piece) bool { return bytes.Equal(p.text, q.text) }) {
			shared++
		}
	}
	return shared
}

const hidden = "Parameters:\n  P: {Type: String, NoEcho: true, Default: x}\n"

func TestAnEditSharesAllButThePiecesThatItTouches(t *testing.T) {
	text := hidden + "Resources:\n" + Queues("A", 200) + "Outputs:\n" + Queues("B", 50)
	before, err := Parse("t", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	for name, edit := range map[string]string{
		"none":                text,
		"a line at the top":   "# note\n" + text,
		"a new resource":      strings.Replace(text, "  A40:", Queues("N", 1)+"  A40:", 1),
		"many new resources":  strings.Replace(text, "  A40:", Queues("N", 90)+"  A40:", 1),
		"a resource is gone":  strings.Replace(text, Queues("A", 1), "", 1),
		"a secret is no more": strings.Replace(text, "NoEcho: true", "NoEcho: false", 1),
		"a longer end":        text + Queues("C", 30),
		"a section is split":  strings.Replace(text, "  A100:", "Metadata:\n  A100:", 1),
	} {
		if shared := sameAsParse(t, before, edit); shared < len(before.pieces)-2 {
			t.Errorf("%s: only %d of %d pieces are shared", name, shared, len(before.pieces))
		}
	}
}

// FuzzParseEdit cuts at every entry, so that short texts have pieces to share.
func FuzzParseEdit(f *testing.F) {
	for _, tc := range yamlCases {
		f.Add(yamlCases["plain"].text, tc.text)
	}
	f.Add("a:\n b: 1\n c: |\n  x\n d: 1\n", "z:\n b: 1\n c: |\n  x\n d: 1\n e: 2\ny:\n  b: 1\n  c: |\n  x\n")
	f.Fuzz(func(t *testing.T, text, edit string) {
		pieces := newFile("before").cut([]byte(text), cutYAML([]byte(text), 1, nil))
		if _, ok := parseInPieces(pieces, readYAML); ok {
			before := index(pieces)
			inPieces(t, edit, func(f *file) (value.Value, bool) {
				return parseInPieces(f.cut(f.text, cutYAML(f.text, 1, before)), before.read)
			})
		}
	})
}
