package transform_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

const extended = `
Transform: AWS::LanguageExtensions
Parameters:
  Names: {Type: CommaDelimitedList, Default: "a,b"}
  Open: {Type: CommaDelimitedList}
  Text: {Type: String}
  Hidden: {Type: CommaDelimitedList, NoEcho: true, Default: hunter2}
Mappings: {M: {a: {K: 1}}}
Conditions:
  Fn::ForEach::Tests: [N, !Ref Names, {"Is${N}": !Equals [a, !Ref N]}]
Resources: `

func TestLanguageExtensions(t *testing.T) {
	loop := func(items, body string) string { return "{Fn::ForEach::L: [I, " + items + ", " + body + "]}" }
	for _, tc := range []struct{ name, resource, want string }{
		{"keys", loop("[10.0/8]", "{'A${I}': 1, 'B&{I}': {'${I}': !Ref I}}"), "{A10.0/8: 1, B1008: {10.0/8: 10.0/8}}"},
		{"nested loops", loop("!Ref Names", "{Fn::ForEach::In: [J, [1], {'${I}${J}': !Sub '${J}-${I}'}]}"), "{a1: 1-a, b1: 1-b}"},
		{"plain text is left", loop("[a]", "{V: 'echo ${I}'}"), "{V: 'echo ${I}'}"},
		{"a Sub that reads a resource", loop("[a]", "{V: !Sub '${I} ${!I} ${Q${I}.Arn}'}"), "{V: !Sub 'a ${!I} ${Qa.Arn}'}"},
		{"a Sub's own variable wins", loop("[a]", "{V: !Sub ['${I}', {I: b}]}"), "{V: b}"},
		{"an item is not scanned again", loop("['${Text}']", "{V: !Sub '${I}'}"), "{V: '${Text}'}"},
		{"computed names", loop("[a]", "{DependsOn: [!Sub 'Q${I}'], V: !GetAtt [!Sub 'Q${I}', !Ref I], W: {Ref: !Sub 'Q${I}'}}"),
			"{DependsOn: Qa, V: !GetAtt Qa.a, W: !Ref Qa}"},
		{"no value", loop("[a, b]", "{'${I}': !FindInMap [M, !Ref I, K, {DefaultValue: !Ref AWS::NoValue}]}"), "{a: 1}"},
		{"a policy", "{DeletionPolicy: !If [Isa, Retain, Delete]}", "{DeletionPolicy: Retain}"},
		{"an If in a property stays", "{V: !If [Isa, 1, !Ref AWS::NoValue]}", "{V: !If [Isa, 1, !Ref AWS::NoValue]}"},
		{"Length", "{V: {Fn::Length: !Ref Names}}", "{V: 2}"},
		{"ToJsonString", "{V: {Fn::ToJsonString: {z: !If [Isb, 1, 2], a: !Ref AWS::NoValue, b: !Ref Names}}}",
			`{V: '{"z":2,"b":["a","b"]}'}`},
		{"what waits is left", "{V: {Fn::Length: !Ref Open}}", "{V: {Fn::Length: !Ref Open}}"},
		{"a secret is not written in", "{V: !Ref Hidden}", "{V: !Ref Hidden}"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			result := expand(t, extended+"{R: "+tc.resource+"}", transform.Config{}).Template
			same(t, result.Section("Resources").Get("R"), tc.want)
			if declared := result.Section("Transform").Exists(); declared != strings.Contains(tc.want, "Fn::Length") {
				t.Errorf("still declared: %v", declared)
			}
		})
	}
}

// nest returns loops within one another, each over the same items.
func nest(depth int, items, body string) string {
	for i := range depth {
		body = fmt.Sprintf("{Fn::ForEach::L%d: [I%[1]d, %s, %s]}", i, items, body)
	}
	return body
}

func numbers(n int) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprint(i)
	}
	return "[" + strings.Join(items, ",") + "]"
}

func TestLoopsAreRefused(t *testing.T) {
	malformed := template.ErrMalformedIntrinsic
	for _, tc := range []struct {
		resources, want string
		kind            error
	}{
		{"{Fn::ForEach::L: [I, [a]]}", "takes [identifier", malformed},
		{"{Ra: {}, Fn::ForEach::L: [I, [a], {'R${I}': {}}]}", "Ra, which already exists", malformed},
		{"{Fn::ForEach::Tests: [I, [], {}]}", "as does the loop at app/t.yaml:10", malformed},
		{"{Fn::ForEach::L: [Text, [], {}]}", "names a parameter", malformed},
		{"{Fn::ForEach::L: [I, [a], {Fn::ForEach::K: [I, [], {}]}]}", "reuses I", malformed},
		{"{Fn::ForEach::L: [I, !Ref Hidden, {}]}", "NoEcho", malformed},
		{"{R: {}, Fn::ForEach::L: [I, !GetAtt R.Ids, {}]}", "depends on a resource", malformed},
		{"{Fn::ForEach::L: [I, a, {}]}", "not a string", malformed},
		{"{Fn::ForEach::L: [I, [[a]], {}]}", "holds a list", malformed},
		{"{Fn::ForEach::L: [I, !Ref Name, {}]}", `did you mean "Names"`, template.ErrUnresolvedReference},
		{"{Fn::ForEach::L: [I, !Ref Open, {}]}", "not known", transform.ErrUnreachable},
		{nest(6, "[a]", "{}"), "5 deep", malformed},
		{nest(5, numbers(100), "{'R${I0}x${I1}x${I2}x${I3}x${I4}': {}}"), "million values", template.ErrLimit},
		{nest(2, numbers(100), "{'R${I0}x${I1}': "+strings.Repeat("x", 30_000)+"}"), "MiB of text", template.ErrLimit},
	} {
		t.Run(tc.want, func(t *testing.T) {
			_, err := transform.Expand(t.Context(), parse(extended+tc.resources), transform.Config{})
			if shown := template.Explain(err); !errors.Is(err, tc.kind) || !strings.Contains(shown, tc.want) ||
				!strings.Contains(shown, "t.yaml:11") || strings.Contains(shown, "hunter2") {
				t.Errorf("got %s", shown)
			}
		})
	}
}

func TestALoopOverAnUnknownCollectionIsExpandedOnce(t *testing.T) {
	result := expand(t, extended+`
  Fn::ForEach::L:
    - I
    - [a, !Ref Text]
    - Q${I}: {Type: T, Properties: {Name: !Sub "q-${I}"}}
      R&{I}: {Type: T, DependsOn: !Sub "Q${I}", Properties: {Arn: !Sub "${Q${I}.Arn}/*"}}
`, transform.Config{Tolerant: true})
	if len(result.Opaque) != 1 || len(result.Deferred) != 2 || result.Origins["Qa"] != "Fn::ForEach::L" {
		t.Fatalf("got %+v", result)
	}
	if err := result.Template.Validate(); err != nil {
		t.Error(err)
	}
	eval := preproc.New(t.Context(), result.Template, preproc.Config{})
	queue, reader := eval.Resource(t.Context(), "Q${I}"), eval.Resource(t.Context(), "R&{I}")
	if waits := queue.Properties.Get("Name").Waits(); len(waits) != 1 || waits[0].Name != "Text" {
		t.Errorf("the name waits for %v", waits)
	}
	if got := reader.Properties.Get("Arn").String(); got != "${Q${I}.Arn}/*" || reader.Err() != nil {
		t.Errorf("got %s, %v", got, reader.Err())
	}
}

func TestAReaderOfOneCopyDependsOnTheDeferredResource(t *testing.T) {
	result := expand(t, extended+`
  Fn::ForEach::L: [I, !Ref Open, {"Q${I}": {Type: T}}]
  First: {Type: T, Properties: {V: !Ref Qa}}
  Second: {Type: T, Properties: {V: !Ref Qb}}
  Third: {Type: T, Properties: {V: !Sub "${Qa.Arn}/${!Qa}"}}
  Fourth: {Type: T, Properties: {V: !GetAtt Qa.Arn}}
`, transform.Config{Tolerant: true})
	eval := preproc.New(t.Context(), result.Template, preproc.Config{})
	var before value.Value
	for _, id := range []string{"First", "Second", "Third", "Fourth"} {
		r := eval.Resource(t.Context(), id)
		if fmt.Sprint(r.Dependencies) != "[Q${I}]" || r.Err() != nil || value.Equal(before, r.Properties) {
			t.Errorf("%s is %v and depends on %v: %v", id, r.Properties, r.Dependencies, r.Err())
		}
		before = r.Properties
	}
}

func TestWhatADeferredServerlessResourceMakesIsDeferred(t *testing.T) {
	result := expand(t, `
Transform: [AWS::LanguageExtensions, AWS::Serverless-2016-10-31]
Parameters: {Jobs: {Type: CommaDelimitedList}}
Resources:
  Fn::ForEach::L:
    - Id
    - !Ref Jobs
    - Job${Id}: {Type: AWS::Serverless::Function, Properties: {Runtime: python3.12, Handler: a.b, CodeUri: src}}
  Reader: {Type: T, Properties: {V: !GetAtt JobA.Arn}}
`, transform.Config{Tolerant: true})
	reader := preproc.New(t.Context(), result.Template, preproc.Config{}).Resource(t.Context(), "Reader")
	if len(result.Deferred) != 2 || result.Deferred["JobEachIdRole"] == "" || fmt.Sprint(reader.Dependencies) != "[JobEachId]" {
		t.Errorf("got %v, and a reader of %v", result.Deferred, reader.Dependencies)
	}
}

func TestAValueThatIsWrittenInKeepsItsCause(t *testing.T) {
	text := extended + "{R: {V: !Join ['', !Ref Names]}}"
	inputs := preproc.Config{
		Parameters: map[string]value.Value{"Names": value.String("c")},
		Previous:   preproc.New(t.Context(), parse(text), preproc.Config{}),
	}
	got := expand(t, text, transform.Config{Inputs: inputs}).Template.Section("Resources").Find("R", "V")
	if causes := got.Causes(); got.Text() != "c" || len(causes) != 1 || causes[0].Name != "Names" {
		t.Errorf("got %v because of %v", got, causes)
	}
}

func BenchmarkForEach(b *testing.B) {
	for _, n := range []int{50, 500, 5000} {
		loop := parse(extended + nest(1, numbers(n),
			"{'Q${I0}': {Type: T, Properties: {Name: !Sub '${AWS::StackName}-${I0}', Tags: [{Key: id, Value: !Ref I0}]}}}"))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if _, err := transform.Expand(b.Context(), loop, transform.Config{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestSAMSeesSettledConditions(t *testing.T) {
	source, err := template.Parse("t.yaml", []byte(`
Transform: [AWS::LanguageExtensions, AWS::Serverless-2016-10-31]
Conditions: {Prod: !Equals [a, a]}
Resources:
  Job:
    Type: AWS::Serverless::Function
    Properties: {Runtime: python3.13, Handler: a.b, CodeUri: "s3://b/k", AutoPublishAlias: !If [Prod, live, test]}`))
	if err != nil {
		t.Fatal(err)
	}
	result, err := transform.Expand(t.Context(), source, transform.Config{})
	if err != nil {
		t.Fatal(err)
	}
	if resources := result.Template.Section("Resources"); !resources.Get("JobAliaslive").Exists() {
		t.Errorf("there is no alias among %v", resources)
	}
}
