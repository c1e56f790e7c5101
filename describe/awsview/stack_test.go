package awsview_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/awsview"
)

func marshal(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSecrets(t *testing.T) {
	const text = `
Parameters: {Key: {Type: String, NoEcho: true}}
Resources:
  Named: {Type: AWS::SSM::Parameter, Metadata: {Key: !Ref Key}, Properties: {Name: !Ref Key, Type: String, Value: v}}
  Spliced: {Type: AWS::SNS::Topic, Properties: {DisplayName: !Sub "${Key}-${Named}"}}
  User: {Type: AWS::IAM::User, Properties: {LoginProfile: {Password: hunter-written}}}
Outputs: {Key: {Value: !Ref Key, Export: {Name: !Ref Key}}}`
	key := func(text string) describe.Option { return describe.WithParameters(map[string]string{"Key": text}) }
	result := deploy(t, text, key("hunter-old"))
	plans := []*describe.Plan{
		update(t, nil, text, key("hunter-new")),
		update(t, result.State, edited(text, "written", "rewritten"), key("hunter-new")),
		update(t, result.State, topic),
		diff(t, edited(text, "!Ref Key", "hunter-new", "${Key}", "x"), text, key("hunter-new")),
	}
	for _, reveal := range []bool{false, true} {
		o := awsview.Options{PropertyValues: true, Reveal: reveal}
		stack := awsview.DescribeStack(result.State, o)
		answers := []any{stack, awsview.DescribeResources(result.State, o), awsview.DescribeEvents(result.State.Identity, result.Events, o)}
		for _, plan := range plans {
			answers = append(answers, view(t, plan, o))
		}
		for _, answer := range answers {
			if got := marshal(t, answer); strings.Contains(got, "hunter") != reveal {
				t.Errorf("with Reveal %v: %s", reveal, got)
			}
		}
		if got := marshal(t, slices.Concat(stack.Parameters, view(t, plans[1], o).Parameters)); strings.Contains(got, "hunter") {
			t.Errorf("a NoEcho parameter shows: %s", got)
		}
	}
}

func TestEvents(t *testing.T) {
	result := deploy(t, `
Resources:
  Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml}}
  Stage: {Type: AWS::ApiGateway::Stage, DependsOn: Child, Properties: {RestApiId: api, StageName: live, TracingEnabled: true}}`,
		child("one"))
	id := result.State.Identity
	var got []string
	for _, e := range awsview.DescribeEvents(id, append([]state.Event{awsview.Review(id)}, result.Events...), awsview.Options{}) {
		if e.LogicalResourceID != "Child" {
			got = append(got, words(e.LogicalResourceID, string(e.ResourceStatus), e.PhysicalResourceID, e.ResourceProperties))
		}
	}
	const properties = ` {"RestApiId":"api","StageName":"live","TracingEnabled":"true"}`
	want := []string{
		"demo CREATE_COMPLETE " + id.ID,
		"Stage CREATE_COMPLETE live" + properties,
		"Stage CREATE_IN_PROGRESS live" + properties,
		"Stage CREATE_IN_PROGRESS" + properties,
		"demo CREATE_IN_PROGRESS " + id.ID,
		"demo REVIEW_IN_PROGRESS " + id.ID,
	}
	if d := cmp.Diff(want, got); d != "" {
		t.Errorf("the events differ (-want +got):\n%s", d)
	}
	if got := awsview.DescribeResources(result.State, awsview.Options{})[1].PhysicalResourceID; got != "live" {
		t.Errorf("the stage's id is %q, want what Ref gives", got)
	}
}
