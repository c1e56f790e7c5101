package template_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/valuegen"
)

func TestWhatIsWrittenReadsBackEqual(t *testing.T) {
	for seed := range 3000 {
		want := valuegen.Value(4).Example(seed)
		text := template.YAML(want)
		got, err := template.ParseValue("v", text)
		if err != nil || string(got.AppendJSON(nil)) != string(want.AppendJSON(nil)) {
			t.Fatalf("wrote %v as\n%s\nand read %v, %v", want, text, got, err)
		}
	}
}

func TestJSONReadsBackEqual(t *testing.T) {
	templates := rapid.Map(valuegen.Value(3), func(v value.Value) *template.Template {
		return template.New("t", value.Map(value.Field{Key: "Metadata", Value: v}))
	})
	for seed := range 200 {
		want := templates.Example(seed)
		if got := parse(t, string(want.JSON())); !value.Equal(got.Root(), want.Root()) {
			t.Fatalf("wrote %v and read %v", want.Root(), got.Root())
		}
	}
}

func TestYAMLKeepsAnIdiomaticTemplateAsItIs(t *testing.T) {
	const text = `Resources:
  Job:
    Type: AWS::Lambda::Function
    Properties:
      Role: !GetAtt Role.Arn
      MemorySize: !If [Big, 1024, !Ref Size]
      Code:
        ZipFile: !Sub |
          def handler(event, context):

              return "${AWS::Region}"
      Layers:
        - !Ref Layer
        - Fn::ImportValue: !Sub ${Base}-layer
        - Key: "on"
          Value: 1.10
`
	if got := string(parse(t, text).YAML()); got != text {
		t.Errorf("got\n%s", got)
	}
}

func TestWritingMasksSecretsUntilRevealed(t *testing.T) {
	tmpl := parse(t, "Parameters: {P: {Type: String, NoEcho: true, Default: hunter2, AllowedValues: [hunter2]}}")
	for _, write := range []func(*template.Template) []byte{(*template.Template).JSON, (*template.Template).YAML} {
		if got := string(write(tmpl)); strings.Contains(got, "hunter2") || !strings.Contains(got, value.Mask) {
			t.Errorf("not masked:\n%s", got)
		}
		if got := string(write(tmpl.Reveal())); strings.Count(got, "hunter2") != 2 {
			t.Errorf("not revealed:\n%s", got)
		}
	}
}
