package describe_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/preproc"
)

func TestWhatCountsAsDrift(t *testing.T) {
	object := func(fields map[string]*schema.Shape) *schema.Shape {
		return &schema.Shape{Kind: schema.ShapeObject, Fields: fields}
	}
	facts := &schema.Type{
		Name: "Test::Drift::Thing", TagProperty: "Tags", TagForm: schema.TagList, Partial: []string{"Murky"},
		WriteOnly: []value.Path{{"Code"}, {"Login", "Password"}, {"Users", "*", "Password"}},
		Secret:    []value.Path{{"Token"}}, Lowercased: []value.Path{{"Name"}}, Rewritten: []value.Path{{"Key"}},
		Properties: map[string]*schema.Shape{
			"Size": {Kind: schema.ShapeNumber}, "On": {Kind: schema.ShapeBoolean}, "Env": {Kind: schema.ShapeMap},
			"Rules": {Kind: schema.ShapeList, Unordered: true, Element: object(nil)}, "Users": {Kind: schema.ShapeList},
			"Policy": {Kind: schema.ShapeDocument}, "Login": object(nil),
		},
	}
	const allow = `{Statement: [{Effect: Allow, Action: [a, b], Resource: [r]}]}`
	for _, tc := range []struct{ name, applied, found, want string }{
		{"defaults, nested too", `{Login: {User: u}}`, `{Login: {User: u, Port: 1}, Size: 3}`, ""},
		{"write-only", `{Code: x, Login: {Password: p}, Users: [{N: a, Password: p}]}`, `{Users: [{N: a}]}`, ""},
		{"a dynamic reference", `{Text: "a {{resolve:secretsmanager:s}}"}`, `{Text: a hunter2}`, ""},
		{"spellings", `{Name: Big, Size: "1.0", On: "True"}`, `{Name: big, Size: 1, On: true}`, ""},
		{"empty and missing", `{Users: [], Env: {}, Text: ""}`, `{}`, ""},
		{"order in a set", `{Rules: [{P: 1}, {P: 1, Q: 2}]}`, `{Rules: [{P: 1, Q: 2, D: 0}, {P: 1, D: 0}]}`, ""},
		{"others' tags", `{Tags: [{Key: a, Value: 1}, {Key: b, Value: 2}]}`, `{Tags: [{Key: z, Value: 0}, {Key: b, Value: 2}, {Key: a, Value: 1}]}`, ""},
		{"a policy as text", `{Policy: ` + allow + `}`,
			`{Policy: '{"Version": "2008-10-17", "Statement": {"Sid": "", "Effect": "Allow", "Action": ["b", "a"], "Resource": "r"}}'}`, ""},
		{"text as a document", `{Policy: '{ "a": 1 }'}`, `{Policy: {a: 1}}`, ""},
		{"another resource's rule", `{Rules: [{P: 1}]}`, `{Rules: [{P: 1}, {P: 7, Q: 8, D: 0}]}`, ""},
		{"rewritten", `{Key: k}`, `{Key: "arn:k"}`, "? Properties.Key"},
		{"perhaps write-only", `{Murky: {A: 1}}`, `{}`, "? Properties.Murky.A"},

		{"a value", `{Size: 1, Code: x}`, `{Size: 2, On: true}`, "Size 1>2"},
		{"case", `{Text: a}`, `{Text: A}`, "Text a>A"},
		{"a member is gone", `{Login: {User: u, Password: p}}`, `{}`, "Login.User u>(none)"},
		{"a rule is added", `{Rules: [{P: 1}]}`, `{Rules: [{P: 2}, {P: 1, D: 0}]}`, `Rules[1] (none)>{"P": 2}`},
		{"a rule is edited", `{Rules: [{P: 1}, {P: 2}]}`, `{Rules: [{P: 2, D: 0}, {P: 3, D: 0}]}`, "Rules[0].P 1>3"},
		{"order in a list", `{Users: [a, b]}`, `{Users: [b, a]}`, "Users[0] (none)>b, Users[1] b>(none)"},
		{"a variable is added", `{Env: {A: 1}}`, `{Env: {A: 1, B: 2}}`, "Env.B (none)>2"},
		{"a tag", `{Tags: [{Key: a, Value: 1}]}`, `{Tags: [{Key: z, Value: 0}, {Key: a, Value: 2}]}`, "Tags[0].Value 1>2"},
		{"a policy grows", `{Policy: ` + allow + `}`, `{Policy: ` + strings.Replace(allow, "a, b", "c, a, b", 1) + `}`, "Policy.Statement[0].Action[2] (none)>c"},
		{"a secret", `{Token: hunter2}`, `{Token: hunter3}`, "Token ****>****"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			read := func(text string) value.Value {
				v, err := template.ParseValue("v", []byte(text))
				if err != nil {
					t.Fatal(err)
				}
				return v
			}
			thing := &state.Resource{LogicalID: "Thing", Type: facts.Name, Inputs: schema.Definition{Properties: read(tc.applied)}}
			rule := &state.Resource{
				LogicalID: "Rule", Type: "Test::Drift::Rule", Dependencies: []string{"Thing"},
				Inputs: schema.Definition{Properties: read(`{Of: thing, P: 7, Q: 8}`)},
			}
			deployed := &state.Stack{Identity: preproc.Identify(state.Identity{}), Status: state.CreateComplete, Resources: []*state.Resource{thing, rule}}
			plan, err := describe.Refresh(t.Context(), deployed, describe.Readings{thing: {Properties: read(tc.found)}},
				describe.WithSchemas(schema.Types(facts)))
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, c := range plan.Drift[0].Changes {
				got = append(got, fmt.Sprint(c.Path[1:], " ", c.Before, ">", c.After))
			}
			for _, path := range plan.Drift[0].Unchecked {
				got = append(got, "? "+path.String())
			}
			if strings.Join(got, ", ") != tc.want || plan.Drift[1].Status != describe.NotChecked {
				t.Errorf("drift = %q, want %q; the other is %s", got, tc.want, plan.Drift[1].Status)
			}
		})
	}
}

func ExamplePlan_Records() {
	before, _ := template.Parse("before.yaml", []byte("Resources: {Jobs: {Type: AWS::SQS::Queue}, Logs: {Type: AWS::S3::Bucket}}"))
	after, _ := template.Parse("after.yaml", []byte("Resources: {Jobs: {Type: AWS::SQS::Queue}, Archive: {Type: AWS::S3::Bucket}}"))
	plan, _ := describe.Diff(context.Background(), before, after, describe.WithMove("Logs", "Archive"))
	for record := range plan.Records() {
		switch r := record.(type) {
		case *describe.StackRecord:
			fmt.Println("stack", r.Name, r.Action)
		case *describe.ObjectRecord:
			fmt.Println(r.Address, r.Kind, cmp.Or(r.Resource.MovedFrom, "-"))
		}
	}
	// Output:
	// stack demo update
	// Jobs unchanged -
	// Archive changed Logs
}
