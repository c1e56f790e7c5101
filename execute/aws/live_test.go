package aws_test

import (
	"errors"
	"fmt"
	"html"
	"maps"
	"net/http"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/aws"
	"github.com/cfnset/cfnset/execute/aws/internal/awstest"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

func wantChanges(t *testing.T, plan *describe.Plan, want map[string]describe.Action) {
	t.Helper()
	got := map[string]describe.Action{}
	for r := range plan.Changes() {
		got[r.Address] = r.Action
	}
	if !maps.Equal(got, want) {
		t.Errorf("the changes are %v, want %v", got, want)
	}
}

func TestLiveStackInMoto(t *testing.T) {
	a, cfg := moto(t)
	ctx, name, bucket := t.Context(), awstest.Name(), newBucket(t, cfg)
	child := func(topic string) string {
		return `{"Resources": {"Alerts": {"Type": "AWS::SNS::Topic", "Properties": {"TopicName": "` + topic + `"}}}}`
	}
	put(t, cfg, bucket, "child.json", child(name))
	text := fmt.Sprintf(`
Parameters: {Suffix: {Type: String, Default: a}}
Resources:
  Jobs: {Type: AWS::SQS::Queue, Properties: {QueueName: !Sub "${AWS::StackName}-${Suffix}"}}
  Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: "https://%s.s3.amazonaws.com/child.json"}}
Outputs: {Name: {Value: !GetAtt Jobs.QueueName}}`, bucket)
	createStack(t, cfg, name, text)

	live := must(a.LiveStack(ctx, name))
	wantValue(t, "the output", live.Outputs[0].Value, value.String(name+"-a"))
	preview := func(opts ...describe.Option) *describe.Plan {
		return must(describe.Preview(ctx, live, parse(text), append(opts, describe.WithFetcher(a.Fetcher(nil)))...))
	}
	wantChanges(t, preview(), nil)
	put(t, cfg, bucket, "child.json", child("renamed"))
	plan := preview(describe.WithParameters(map[string]string{"Suffix": "b"}))
	wantChanges(t, plan, map[string]describe.Action{"Jobs": describe.Replace, "Child": describe.Update, "Child/Alerts": describe.Replace})
	if _, err := execute.Apply(ctx, plan); !errors.Is(err, execute.ErrNotApplicable) {
		t.Errorf("applying a preview: %v", err)
	}
	if _, err := a.LiveStack(ctx, "missing"); !errors.Is(err, aws.ErrNoStack) {
		t.Errorf("a missing stack: %v", err)
	}
}

const (
	liveRoot = `
Parameters:
  Name: {Type: String, NoEcho: true}
  Image: {Type: "AWS::SSM::Parameter::Value<String>", Default: /image}
Resources:
  Child: {Type: AWS::CloudFormation::Stack, DependsOn: Logs, Properties: {TemplateURL: child.yaml, Parameters: {Name: !Ref Name}}}
  Logs: {Type: AWS::Logs::LogGroup, Properties: {LogGroupName: !Ref Name, KmsKeyId: !Ref Image}}
Outputs: {Name: {Value: !Ref Name}}`
	liveChild = `
Parameters: {Name: {Type: String, NoEcho: true}, Other: {Type: String, NoEcho: true, Default: x}}
Resources: {Topic: {Type: AWS::SNS::Topic, Properties: {TopicName: !Ref Name, DisplayName: !Ref Other}}}`
)

// liveFake has a stack whose NoEcho parameters are masked, as AWS masks them and moto does not.
func liveFake(t *testing.T) *fake {
	f := newFake(t)
	id := func(name string) string { return "arn:aws:cloudformation:us-east-1:111122223333:stack/" + name + "/1" }
	parameter := func(key, text, more string) string {
		return fmt.Sprintf("<member><ParameterKey>%s</ParameterKey><ParameterValue>%s</ParameterValue>%s</member>", key, text, more)
	}
	resource := func(name, kind, id string) string {
		return fmt.Sprintf("<LogicalResourceId>%s</LogicalResourceId><ResourceType>%s</ResourceType>"+
			"<PhysicalResourceId>%s</PhysicalResourceId><ResourceStatus>CREATE_COMPLETE</ResourceStatus>", name, kind, id)
	}
	pick := func(r *http.Request, root, child string) string {
		if r.FormValue("StackName") == id("child") {
			return child
		}
		return root
	}
	f.query("DescribeStacks", func(r *http.Request) string {
		name := pick(r, "root", "child")
		return fmt.Sprintf("<Stacks><member><StackName>%s</StackName><StackId>%s</StackId><StackStatus>CREATE_COMPLETE</StackStatus>"+
			"<Parameters>%s%s</Parameters><Outputs><member><OutputKey>Name</OutputKey><OutputValue>hunter2</OutputValue></member></Outputs>"+
			"<Tags><member><Key>team</Key><Value>a</Value></member></Tags></member></Stacks>", name, id(name), parameter("Name", "****", ""),
			pick(r, parameter("Image", "/image", "<ResolvedValue>then</ResolvedValue>"), parameter("Other", "****", "")))
	})
	f.query("GetTemplate", func(r *http.Request) string {
		if r.FormValue("TemplateStage") != "Processed" {
			t.Error("the template was not asked for as processed")
		}
		return "<TemplateBody>" + html.EscapeString(pick(r, liveRoot, liveChild)) + "</TemplateBody>"
	})
	f.query("GetStackPolicy", func(r *http.Request) string {
		return pick(r, `<StackPolicyBody>{"Statement": []}</StackPolicyBody>`, "")
	})
	f.query("ListStackResources", func(r *http.Request) string {
		const list = "StackResourceSummaries"
		return pick(r,
			paged(list, resource("Child", "AWS::CloudFormation::Stack", id("child")), resource("Logs", "AWS::Logs::LogGroup", "hunter2"))(r),
			"<"+list+"><member>"+resource("Topic", "AWS::SNS::Topic", "arn:hunter2")+"</member></"+list+">")
	})
	return f
}

func TestLiveStackWithMaskedParameters(t *testing.T) {
	live := must(liveFake(t).LiveStack(t.Context(), "root"))
	if name, _ := live.Parameter("Name"); name.Value.Known() || !name.Value.IsSecret() {
		t.Errorf("the masked parameter is %v", name.Value.Reveal())
	}
	if len(live.Resources) != 2 || live.Resources[0].LogicalID != "Logs" || live.Resource("Child", "Topic") == nil || !live.Policy.Exists() {
		t.Fatalf("the stack has %v and the policy %v", live.Resources, live.Policy)
	}
	if shown := fmt.Sprint(live.Resources, live.Outputs, live.Resource("Child", "Topic")); strings.Contains(shown, "hunter2") {
		t.Errorf("a secret shows in %s", shown)
	}
	preview := func(image string, opts ...describe.Option) *describe.Plan {
		return must(describe.Preview(t.Context(), live, parse(liveRoot), append(opts,
			describe.WithLookup(preproc.Account{SSM: map[string]string{"/image": image}}),
			describe.WithFetcher(transform.Files{FS: fstest.MapFS{"child.yaml": {Data: []byte(liveChild)}}}))...))
	}
	wantChanges(t, preview("then", describe.WithPreviousValues()), nil)
	wantChanges(t, preview("now", describe.WithPreviousValues()), map[string]describe.Action{"Logs": describe.Update})
	wantChanges(t, preview("then", describe.WithParameters(map[string]string{"Name": "****"})),
		map[string]describe.Action{"Logs": describe.MaybeReplace, "Child": describe.Update, "Child/Topic": describe.MaybeReplace})
}
