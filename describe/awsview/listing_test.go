package awsview_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/awsview"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

const app = `
Parameters:
  Size: {Type: Number, Default: 30}
  Names: {Type: CommaDelimitedList, Default: "a,b"}
  Stage: {Type: String, Default: dev}
Conditions:
  Prod: !Equals [!Ref Stage, prod]
Resources:
  Jobs:
    Type: AWS::SQS::Queue
    DeletionPolicy: Delete
    Properties:
      QueueName: jobs
      DelaySeconds: !Ref Size
      VisibilityTimeout: !If [Prod, 90, 60]
      Tags: [{Key: team, Value: red}, {Key: names, Value: !Join ["+", !Ref Names]}]
  ByRef:
    Type: AWS::SSM::Parameter
    Properties: {Name: by-ref, Type: String, Value: !Ref Jobs}
`

const url = "https://sqs.us-east-1.amazonaws.com/123456789012/jobs"

func TestDetails(t *testing.T) {
	const named = app + `
  Named:
    Type: AWS::SNS::Topic
    Properties: {TopicName: !GetAtt Jobs.QueueName}
  Reader:
    Type: AWS::SSM::Parameter
    Properties: {Name: reader, Type: String, Value: !Ref Named}
`
	for _, tc := range []struct {
		name, before, after string
		plain, values       []string
	}{{
		name: "a replacement reaches a Ref", before: app, after: edited(app, "QueueName: jobs", "QueueName: work"),
		plain: []string{
			"Modify Jobs True ReplaceAndDelete", "- Properties QueueName Always Static DirectModification",
			"Modify ByRef False", "- Properties Value Never Static ResourceReference Jobs",
		},
		values: []string{
			"Modify Jobs True ReplaceAndDelete", "- Modify /Properties/QueueName jobs>work Always Static DirectModification",
			"Modify ByRef False", "- Modify /Properties/Value " + url + ">? Never Static ResourceReference Jobs",
			"- Modify /Properties/Value " + url + ">? Never Dynamic DirectModification",
		},
	}, {
		name: "doubt in a create-only property is a conditional replacement", before: named, after: edited(named, "red", "blue"),
		plain: []string{
			"Modify Jobs False", "- Properties Tags Never Static DirectModification",
			"Modify Named Conditional", "- Properties TopicName Always Dynamic ResourceAttribute Jobs.QueueName",
			"Modify Reader False", "- Properties Value Never Dynamic ResourceReference Named",
		},
		values: []string{"Modify Jobs False", "- Modify /Properties/Tags/0/Value red>blue Never Static DirectModification"},
	}, {
		name: "a property is removed", before: app, after: edited(app, "DelaySeconds: !Ref Size", ""),
		plain:  []string{"Modify Jobs False", "- Properties DelaySeconds Never Static DirectModification"},
		values: []string{"Modify Jobs False", "- Remove /Properties/DelaySeconds 30>nothing Never Static DirectModification"},
	}, {
		name: "a list parameter", before: app, after: edited(app, "a,b", "a,c"),
		plain: []string{
			"Modify Jobs False", "- Properties Tags Never Static ParameterReference Names",
			"- Properties Tags Never Dynamic DirectModification",
		},
		values: []string{
			"Modify Jobs False", "- Modify /Properties/Tags/1/Value a+b>a+c Never Static ParameterReference Names",
			"- Modify /Properties/Tags/1/Value a+b>a+c Never Dynamic DirectModification",
		},
	}, {
		name: "a parameter that only turns a condition", before: app, after: edited(app, "Default: dev", "Default: prod"),
		plain:  []string{"Modify Jobs False", "- Properties VisibilityTimeout Never Static DirectModification"},
		values: []string{"Modify Jobs False", "- Modify /Properties/VisibilityTimeout 60>90 Never Static DirectModification"},
	}, {
		name:   "a parameter that a transform writes in",
		before: "Transform: AWS::LanguageExtensions" + app, after: "Transform: AWS::LanguageExtensions" + edited(app, "30", "31"),
		plain:  []string{"Modify Jobs False", "- Properties DelaySeconds Never Static DirectModification"},
		values: []string{"Modify Jobs False", "- Modify /Properties/DelaySeconds 30>31 Never Static DirectModification"},
	}, {
		name: "metadata and a policy", before: app,
		after: edited(app, "DeletionPolicy: Delete", "DeletionPolicy: Retain\n    Metadata: {On: [1]}"),
		plain: []string{
			"Modify Jobs False", "- Metadata Never Static DirectModification", "- DeletionPolicy Never Static DirectModification",
		},
		values: []string{
			"Modify Jobs False", `- Add /Metadata nothing>{"On":["1"]} Never Static DirectModification`,
			"- Modify /DeletionPolicy Delete>Retain Never Static DirectModification",
		},
	}, {
		name: "an edit that reads a new resource", before: app,
		after: edited(app, "!Ref Jobs", "!Ref News") + "  News: {Type: AWS::SNS::Topic}",
		plain: []string{
			"Add News", "Modify ByRef False", "- Properties Value Never Static ResourceReference News",
			"- Properties Value Never Dynamic DirectModification",
		},
		values: []string{
			"Add News", "Modify ByRef False", "- Modify /Properties/Value " + url + ">? Never Static ResourceReference News",
			"- Modify /Properties/Value " + url + ">? Never Dynamic DirectModification",
		},
	}} {
		t.Run(tc.name, func(t *testing.T) {
			plan := update(t, deploy(t, tc.before).State, tc.after)
			wantLines(t, view(t, plan, awsview.Options{}), tc.plain...)
			wantLines(t, view(t, plan, withValues), tc.values...)
			wantLines(t, view(t, diff(t, tc.before, tc.after), awsview.Options{}), tc.plain...)
		})
	}
}

func wantLines(t *testing.T, set *awsview.ChangeSet, want ...string) {
	t.Helper()
	if d := cmp.Diff(want, summary(set)); d != "" {
		t.Errorf("the listing differs (-want +got):\n%s", d)
	}
}

func TestPolicyAction(t *testing.T) {
	const keep = "Resources:\n  Keep: {Type: AWS::SNS::Topic}\n"
	for _, policy := range []string{"Delete", "Retain", "Snapshot"} {
		before := keep + edited("  Disk: {Type: AWS::RDS::DBCluster, DeletionPolicy: ?, UpdateReplacePolicy: ?, "+
			"Properties: {DBClusterIdentifier: one}}", "?", policy)
		wantLines(t, view(t, diff(t, before, keep), awsview.Options{}), "Remove Disk "+policy)
		wantLines(t, view(t, diff(t, before, edited(before, "one", "two")), awsview.Options{}),
			"Modify Disk True ReplaceAnd"+policy, "- Properties DBClusterIdentifier Always Static DirectModification")
	}
}

func TestRecreationFollowsThePaths(t *testing.T) {
	shelf := describe.WithSchemas(schema.Types(&schema.Type{
		Name: "Acme::Shop::Shelf", CreateOnly: []value.Path{{"Boards", "*", "Wood"}}, Conditional: []value.Path{{"Width"}},
		Rules: []schema.Rule{{Path: value.Path{"Properties", "Width"}, Effect: schema.EffectReplace}},
	}))
	const before = "Resources: {S: {Type: Acme::Shop::Shelf, Properties: {Width: 1, Boards: [{Wood: oak, Paint: red}]}}}"
	for _, tc := range [][4]string{
		{"oak", "elm", "True ReplaceAndDelete", "Boards Always"},
		{"red", "blue", "False", "Boards Never"},
		{"}]", "}, {Wood: elm}]", "True ReplaceAndDelete", "Boards Always"},
		{"}]", "}, {Paint: blue}]", "False", "Boards Never"},
		{"Width: 1", "Width: 2", "Conditional", "Width Conditionally"},
	} {
		wantLines(t, view(t, diff(t, before, edited(before, tc[0], tc[1]), shelf), awsview.Options{}),
			"Modify S "+tc[2], "- Properties "+tc[3]+" Static DirectModification")
	}
	wantLines(t, view(t, diff(t, before, edited(before, "red", "blue")), awsview.Options{}),
		"Modify S Conditional", "- Properties Boards Conditionally Static DirectModification")
}

func TestWhatADiffCannotKnow(t *testing.T) {
	open := edited(app, ", Default: dev", "")
	set := view(t, diff(t, open, edited(open, "90", "95", "  ByRef:\n", "  ByRef:\n    Condition: Prod\n")), awsview.Options{})
	wantLines(t, set, "Modify Jobs False", "- Properties VisibilityTimeout Never Dynamic DirectModification", "Dynamic ByRef Delete")
	if id, stage := set.Changes[0].ResourceChange.PhysicalResourceID, set.Parameters[2]; id != "" || stage.ParameterValue != nil {
		t.Errorf("got the id %q and the parameter %+v, want neither to have a value", id, stage)
	}

	const macro = "Resources: {T: {Type: AWS::SNS::Topic, Properties: {Fn::Transform: {Name: M, Parameters: {V: one}}}}}"
	if set = view(t, diff(t, macro, edited(macro, "one", "two")), awsview.Options{}); len(set.Changes) != 1 ||
		set.Changes[0].ResourceChange.Replacement != "Conditional" {
		t.Errorf("a macro whose input changed gives %q, want a conditional replacement", summary(set))
	}
}

func TestStackTags(t *testing.T) {
	const topic = "Resources: {T: {Type: AWS::SNS::Topic}}"
	set := view(t, update(t, deploy(t, topic).State, topic, describe.WithTags(map[string]string{"team": "red"})), awsview.Options{})
	wantLines(t, set, "Modify T False", "- Tags Never Static DirectModification")
	if want := []awsview.Tag{{Key: "team", Value: "red"}}; !cmp.Equal(set.Tags, want) {
		t.Errorf("tags = %v, want %v", set.Tags, want)
	}
}

func TestContexts(t *testing.T) {
	const topic = "Resources:\n  T: {Type: AWS::SNS::Topic, Properties: {TopicName: t}}\n"
	const reader = topic + `  R:
    Type: Acme::Shop::Shelf
    DeletionPolicy: Retain
    Properties:
      Number: 5
      Import: !ImportValue shared
      Text: !Sub "a-${T}"
      Variable: !Sub ["b-${V}", {V: !Ref T}]
      Joined: !Join ["-", [c, !Ref T]]
`
	exports := describe.WithLookup(preproc.Account{Exports: map[string]string{"shared": "x"}})
	want := edited(`{"Properties":{"Number":"5","Import":"x","Text":"a-?","Variable":"?","Joined":"?"},"DeletionPolicy":"Retain"}`, "?", kaa)
	if got := view(t, update(t, nil, reader, exports), withValues).Changes[1].ResourceChange.AfterContext; got != want {
		t.Errorf("the context of an addition is\n%s, want\n%s", got, want)
	}
	removal := update(t, deploy(t, reader, exports).State, topic)
	if got := view(t, removal, withValues).Changes[0].ResourceChange.BeforeContext; got != want {
		t.Errorf("the context of a removal is\n%s, want\n%s", got, want)
	}
}

func TestWarning(t *testing.T) {
	for expr, want := range map[string]string{
		`!ImportValue gone`:                                 "for resource [R] because: No export named gone",
		`!Join ["_", !Split ["-", !Ref T]]`:                 "for resource [R] because: Template error: every Fn::Join object",
		`!If [Never, !Join ["_", !Split ["-", !Ref T]], x]`: "",
	} {
		plan := update(t, nil, `
Conditions: {Never: !Equals [a, b]}
Resources:
  T: {Type: AWS::SNS::Topic}
  R: {Type: AWS::SNS::Topic, Properties: {DisplayName: `+expr+`}}`, describe.WithLookup(preproc.Account{Complete: true}))
		got, plain := view(t, plan, withValues).StatusReason, view(t, plan, awsview.Options{}).StatusReason
		if !strings.Contains(got, want) || (got == "") != (want == "") || plain != "" {
			t.Errorf("%s: the reasons are %q and, plain, %q; want %q and none", expr, got, plain, want)
		}
	}
}

const parent = `
Resources:
  Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml}}
  Reader: {Type: AWS::SNS::Topic, Properties: {DisplayName: !GetAtt Child.Outputs.Name}}
`

func child(displayName string) describe.Option {
	return describe.WithFetcher(transform.Files{FS: fstest.MapFS{"child.yaml": {Data: []byte(`
Resources: {T: {Type: AWS::SNS::Topic, Properties: {DisplayName: ` + displayName + `}}}
Outputs: {Name: {Value: !GetAtt T.TopicName}}`)}}})
}

func TestNestedStacks(t *testing.T) {
	deployed := deploy(t, parent, child("one")).State
	same := view(t, update(t, deployed, parent, child("one")), awsview.Options{})
	wantLines(t, same, "Modify Child False", "- Properties Never Dynamic Automatic",
		"Modify Reader False", "- Properties DisplayName Never Dynamic ResourceAttribute Child.Outputs.Name")
	if same.CheckExecutable() != nil || same.Nested != nil {
		t.Errorf("got the status %s and %d nested change sets, want an executable one with none", same.Status, len(same.Nested))
	}

	root := view(t, update(t, deployed, parent, child("two")), awsview.Options{NestedStacks: true})
	nested := root.Nested[0]
	wantLines(t, nested, "Modify T False", "- Properties DisplayName Never Static DirectModification")
	if root.Changes[0].ResourceChange.ChangeSetID != nested.ChangeSetID || nested.ParentChangeSetID != root.ChangeSetID ||
		nested.RootChangeSetID != root.ChangeSetID || nested.CheckExecutable() == nil {
		t.Errorf("the nested change set is not tied to its root: %+v", nested)
	}
}

func TestOnePlanServesManyGoroutines(t *testing.T) {
	plan := update(t, deploy(t, parent, child("one")).State, parent, child("two"))
	sets := make([]*awsview.ChangeSet, 4)
	var wg sync.WaitGroup
	for i := range sets {
		wg.Go(func() {
			sets[i], _ = awsview.Describe(t.Context(), plan, nil, awsview.Options{PropertyValues: true, NestedStacks: true})
		})
	}
	wg.Wait()
	for _, set := range sets {
		if set == nil || !cmp.Equal(set, sets[0]) {
			t.Errorf("the views differ: %s", cmp.Diff(sets[0], set))
		}
	}
}

func TestCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := awsview.Describe(ctx, update(t, nil, app), nil, withValues); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
