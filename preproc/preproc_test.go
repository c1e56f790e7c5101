package preproc_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

func parse(t testing.TB, text string) *template.Template {
	t.Helper()
	tmpl, err := template.Parse("t.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return tmpl
}

func given(name, text string) map[string]value.Value {
	return map[string]value.Value{name: value.String(text)}
}

var account = preproc.Account{
	SSM:      map[string]string{"/ami": "ami-2", "/ami:1": "ami-1", "/list": "a,b", "/key": "sesame"},
	Secrets:  map[string]string{"db": `{"user": "root", "port": 5432}`, "db:AWSPREVIOUS": "old", secretARN: `{"k": "v"}`},
	Complete: true,
}

const secretARN = "arn:aws:secretsmanager:us-east-1:123456789012:secret:db-AbC"

func TestParameters(t *testing.T) {
	for _, tc := range []struct{ declaration, input, want string }{
		{`Type: Number`, "1.10", `1.10`},
		{`Type: Number`, "0x10", `! must be a number`},
		{`Type: Number, MinValue: 2`, "1", `! must be at least 2`},
		{`Type: Number, MaxValue: "2"`, "2.5", `! must be at most 2`},
		{`Type: Number, AllowedValues: [1, 2]`, "2.0", `2.0`},
		{`Type: "List<Number>"`, "1, 2", `["1", "2"]`},
		{`Type: "List<Number>"`, "1,x", `! must be a number`},
		{`Type: CommaDelimitedList`, "", `[""]`},
		{`Type: CommaDelimitedList, AllowedValues: [a, b]`, "a, b", `["a", "b"]`},
		{`Type: CommaDelimitedList, AllowedPattern: "[ab]"`, "a,c", `! "c" of parameter P`},
		{`Type: "List<AWS::EC2::Subnet::Id>"`, "s-1,s-2", `["s-1", "s-2"]`},
		{`Type: String, AllowedValues: [true, false]`, "true", `true`},
		{`Type: String, MinLength: 2`, "é", `! at least 2 characters`},
		{`Type: String, MaxLength: 1, ConstraintDescription: one letter`, "ab", `! not valid: one letter`},
		{`Type: String, AllowedPattern: "a|b"`, "ab", `! must match a|b`},
		{`Type: String, AllowedPattern: '(?!xn--)[\p{Alnum}-]+'`, "ab-1", `ab-1`},
		{`Type: String, AllowedPattern: '(?!xn--)[\p{Alnum}-]+'`, "xn--a", `! must match`},
		{`Type: String, AllowedPattern: '\p{Lower}+'`, "abc", `abc`},
		{`Type: String, AllowedPattern: '[a-z]{2,2000}\,[{1,9}]'`, "ab,9", `ab,9`},
		{`Type: String, AllowedPattern: '[a-z]{3,2000}'`, "ab", `! must match`},
		{`Type: String, AllowedPattern: '[a-z]{1,2}'`, "abc", `! must match`},
		{`Type: String, NoEcho: true`, "hunter2", `****`},
		{`Type: String, NoEcho: "Yes"`, "hunter2", `****`},
		{`Type: String, NoEcho: true, MinLength: 9`, "hunter2", `! the value "****"`},
		{`Type: "AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>", AllowedPattern: /.*`, "/ami", `ami-2`},
		{`Type: "AWS::SSM::Parameter::Value<List<String>>"`, "/list", `["a", "b"]`},
		{`Type: "AWS::SSM::Parameter::Value<String>"`, "/gone", `! ssm /gone was not found`},
		{`Type: "AWS::SSM::Parameter::Name"`, "/ami", `/ami`},
		{`Type: "AWS::SSM::Parameter::Name"`, "/gone", `! ssm /gone was not found`},
	} {
		tmpl := parse(t, "Parameters: {P: {"+tc.declaration+"}}")
		e := preproc.New(t.Context(), tmpl, preproc.Config{Parameters: given("P", tc.input), Lookup: account, Strict: true})
		got, err := e.Parameters()[0].Value.String(), e.Findings().Err()
		if fault, ok := strings.CutPrefix(tc.want, "! "); ok {
			if !strings.Contains(fmt.Sprint(err), fault) {
				t.Errorf("{%s} given %q: error = %v, want one that says %q", tc.declaration, tc.input, err, fault)
			}
		} else if got != tc.want || err != nil {
			t.Errorf("{%s} given %q = %s, %v; want %s", tc.declaration, tc.input, got, err, tc.want)
		}
	}
}

func TestMissingParameterIsAFaultOnlyWhenStrict(t *testing.T) {
	tmpl := parse(t, `Parameters: {P: {Type: CommaDelimitedList}}`)
	e := preproc.New(t.Context(), tmpl, preproc.Config{})
	if p := e.Parameters()[0]; p.Source != preproc.Missing || p.Value.Known() || p.Value.Type() != value.KindList || e.Findings().Err() != nil {
		t.Errorf("parameter = %+v, %v", p, e.Findings().Err())
	}
	if err := preproc.New(t.Context(), tmpl, preproc.Config{Strict: true}).Findings().Err(); !errors.Is(err, preproc.ErrMissingParameter) {
		t.Errorf("strict error = %v", err)
	}
}

func TestRules(t *testing.T) {
	tmpl := parse(t, `
Parameters: {Stage: {Type: String}, Count: {Type: Number, Default: 1}}
Rules:
  Redundant:
    RuleCondition: !Equals [!Ref Stage, prod]
    Assertions: [{Assert: !Not [!Equals [!Ref Count, 1]], AssertDescription: prod needs two}]`)
	for stage, want := range map[string]string{"dev": "true", "prod": "false", "": `Not(Equals(${Stage}, "prod"))`} {
		cfg := preproc.Config{}
		if stage != "" {
			cfg.Parameters = given("Stage", stage)
		}
		e := preproc.New(t.Context(), tmpl, cfg)
		if got, err := e.Rules()[0].Holds.String(), e.Findings().Err(); got != want || errors.Is(err, preproc.ErrRuleFailed) != (want == "false") {
			t.Errorf("stage %q: holds = %s, %v; want %s", stage, got, err, want)
		}
	}
}

func walk(t *testing.T, e *preproc.Evaluator) (order []string, all preproc.Findings) {
	t.Helper()
	all = e.Findings()
	if err := e.Walk(t.Context(), func(r *preproc.Resource) {
		order = append(order, r.LogicalID+fmt.Sprint(r.Dependencies))
		all.Faults, all.Risks = append(all.Faults, r.Faults...), append(all.Risks, r.Risks...)
	}); err != nil {
		t.Fatal(err)
	}
	return order, all
}

func TestWalkFollowsOnlyTheBranchesThatCount(t *testing.T) {
	order, findings := walk(t, preproc.New(t.Context(), parse(t, `
Conditions: {Never: !Equals [a, b]}
Resources:
  A: {Type: T, DependsOn: B, Properties: {X: !Sub "${C.Arn}${!D}", Y: !If [Never, !Ref Off, 1]}}
  B: {Type: T, Metadata: !Ref C}
  C: {Type: T, Properties: {X: !If [Never, !Ref A, 1]}}
  Off: {Type: T, Condition: Never, DependsOn: A}`), preproc.Config{}))
	if want := []string{"C[]", "B[C]", "A[B C]", "Off[]"}; !slices.Equal(order, want) || findings.Err() != nil {
		t.Errorf("order = %v, %v; want %v", order, findings.Err(), want)
	}
}

func TestFindings(t *testing.T) {
	const head = "Parameters: {P: {Type: String}}\nConditions: {Never: !Equals [a, b], Unsure: !Equals [!Ref P, b]}\nResources:\n"
	for _, tc := range []struct{ text, fault, risk string }{
		{head + "  A: {DependsOn: B}\n  B: {Properties: !Ref C}\n  C: {Properties: !GetAtt A.X}", "Resources.C.Properties: circular dependency between resources: A -> B -> C -> A", ""},
		{"Conditions: {A: !Not [!Condition B], B: !Not [!Condition A]}", "conditions: A -> B -> A", ""},
		{"Conditions: {A: !Equals [!Ref R, x]}\nResources: {R: {}}", "Conditions cannot refer to the resource R", ""},
		{head + "  A: {Properties: {X: [1, !Ref B]}}\n  B: {Condition: Never}", "Resources.A.Properties.X[1]: B does not exist", ""},
		{head + "  A: {Properties: !If [Unsure, !Ref B, 1]}\n  B: {Condition: Never}", "", "B does not exist"},
		{head + "  A: {Condition: Never, Properties: !Ref Gone}", "no parameter or resource Gone", ""},
		{head + "  A: {Condition: Nevr}", `did you mean "Never"?`, ""},
		{head + "  A: {DeletionPolicy: !If [Never, Retain, Keep]}", `the policy "Keep"`, ""},
		{head + "  A: {Properties: !ImportValue gone}", "", "export gone was not found"},
		{head + "  A: {Properties: {X: a, Y: '{{resolve:ssm:/gone}}'}}", "Resources.A.Properties.Y: ssm /gone", ""},
		{head + "  A: {Properties: {X: '{{resolve:ssm:/ami}}', Y: !Sub '{{resolve:ssm:/${AWS::Region}}}'}}", "Properties.Y", ""},
		{head + "  A: {Properties: !ImportValue {Ref: B}}\n  B: {}", "Fn::ImportValue cannot depend on the resource B", ""},
		{"Conditions: {A: !Equals [!ImportValue x, y]}", "Conditions cannot use Fn::ImportValue", "export x"},
		{head + "  A: {Properties: '{{resolve:ssm:/a:b}}'}", "{{resolve:ssm:/a:b}} is malformed", ""},
	} {
		_, found := walk(t, preproc.New(t.Context(), parse(t, tc.text), preproc.Config{Lookup: account}))
		for want, list := range map[string][]*template.Diagnostic{"fault: " + tc.fault: found.Faults, "risk: " + tc.risk: found.Risks} {
			_, text, _ := strings.Cut(want, ": ")
			if got := template.Join(list); (got == nil) != (text == "") || !strings.Contains(fmt.Sprint(got), text) {
				t.Errorf("%s\ngot %v, want %s", tc.text, got, want)
			}
		}
	}
}

func TestExportNameCannotReadAResource(t *testing.T) {
	e := preproc.New(t.Context(), parse(t, `
Resources: {R: {Type: T}}
Outputs: {Bad: {Value: a, Export: {Name: !Sub "${R}-id"}}, Good: {Value: !Ref R, Export: {Name: !Ref AWS::StackName}}}`), preproc.Config{})
	if o := e.Outputs(t.Context()); !errors.Is(o[0].Err(), template.ErrMalformedIntrinsic) || o[1].Err() != nil {
		t.Errorf("errors = %v and %v, want only the first", o[0].Err(), o[1].Err())
	}
}

func TestDynamicReferences(t *testing.T) {
	for text, want := range map[string][2]string{ // as planned, and as the provider gets it
		"{{resolve:ssm:/ami}}+{{resolve:ssm:/ami:1}}":       {"ami-2+ami-1", "ami-2+ami-1"},
		"x{{resolve:ssm-secure:/key}}":                      {"x{{resolve:ssm-secure:/key}}", "xsesame"},
		"{{resolve:secretsmanager:db:SecretString:port}}":   {"{{resolve:secretsmanager:db:SecretString:port}}", "5432"},
		"{{resolve:secretsmanager:db:::AWSPREVIOUS}}":       {"{{resolve:secretsmanager:db:::AWSPREVIOUS}}", "old"},
		"{{resolve:secretsmanager:" + secretARN + "::k::}}": {"{{resolve:secretsmanager:" + secretARN + "::k::}}", "v"},
		"{{resolve:other:x}}":                               {"{{resolve:other:x}}", "{{resolve:other:x}}"},
	} {
		tmpl := parse(t, fmt.Sprintf("Resources: {R: {Properties: {X: !Join ['', [%q, %q]]}}}", text[:5], text[5:]))
		r := preproc.New(t.Context(), tmpl, preproc.Config{Lookup: account}).Resource(t.Context(), "R")
		sent, err := preproc.ResolveSecrets(t.Context(), r.Properties, account)
		got := [2]string{r.Properties.Get("X").String(), sent.Get("X").Text()}
		if got != want || err != nil || r.Err() != nil || sent.HasSecret() != (want[0] != want[1]) {
			t.Errorf("%s = %q (secret: %v), %v, %v; want %q", text, got, sent.HasSecret(), r.Err(), err, want)
		}
	}
	_, err := preproc.ResolveSecrets(t.Context(), value.String("{{resolve:secretsmanager:db::gone}}"), account)
	if !errors.Is(err, preproc.ErrDynamicReference) || strings.Contains(err.Error(), "root") {
		t.Errorf("a missing key gives %v", err)
	}
}

func TestRecorderAsksOnce(t *testing.T) {
	calls := 0
	settled := preproc.Answer{Query: intrinsic.Query{Kind: intrinsic.QuerySSM, Name: "/old"}, Value: value.String("kept")}
	r := preproc.Record(preproc.LookupFunc(func(context.Context, intrinsic.Query) (value.Value, error) {
		calls++
		return value.Int(calls), nil
	}), settled)
	e := preproc.New(t.Context(), parse(t, `Resources: {R: {Properties: [!ImportValue a, !ImportValue a, "{{resolve:ssm:/old}}"]}}`), preproc.Config{Lookup: r})
	if got := e.Resource(t.Context(), "R").Properties.String(); got != `[1, 1, "kept"]` || len(r.Answers()) != 2 {
		t.Errorf("properties = %s, answers = %v", got, r.Answers())
	}
}

func FuzzDynamicReference(f *testing.F) {
	for _, seed := range []string{"{{resolve:ssm:/ami:1}}", "{{resolve:secretsmanager:arn:::}}", "a{{resolve:ssm-secure:/key}}b{{resolve:"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, _ := preproc.ResolveSecrets(t.Context(), value.String(text), account)
		if got.Text() != text && !got.IsSecret() {
			t.Errorf("%q became %q, which is not marked", text, got.Text())
		}
	})
}
