package stacktest_test

import (
	"context"
	"testing"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/stacktest"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

func TestAssertionsThatFail(t *testing.T) {
	type S = *stacktest.Stack
	check := func(name string, test func(S), want ...string) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fails(t, func(t testing.TB) { test(stacktest.Deploy(t, app)) }, want...)
		})
	}
	has := func(name, target, pattern string, want ...string) {
		check(name, func(s S) { s.Has(target, pattern) }, want...)
	}
	has("a value", "Jobs", `VisibilityTimeout: 60`, "testdata/app.yaml:11:7: Jobs differs at VisibilityTimeout", "- \"Vis", "60", "30")
	has("a missing key", "Jobs", `DelaySeconds: 5`, "app.yaml:9:5", "DelaySeconds")
	has("a key that is there", "Jobs", `QueueName: null`, "app.yaml:10:7", "jobs-dev")
	has("no value for a key that is there", "Jobs", `QueueName: !Ref AWS::NoValue`, "jobs-dev")
	has("a misspelt null", "Jobs", `RedrivePolcy: null`, `did you mean "RedrivePolicy"`)
	has("a misspelt null in a list", "Jobs", `Tags: [{Valeu: null}, ...]`, `did you mean "Value"`)
	has("a short list", "Jobs", `Tags: [{Key: stage}]`, "token")
	has("an empty list", "Jobs", `Tags: []`, "stage")
	has("one item twice", "Jobs", `Tags: [{Key: stage}, {Key: stage}, ...]`, "Tags")
	has("a list out of order", "Access", `PolicyDocument: {Statement: [{Action: [sqs:GetQueueUrl, sqs:SendMessage]}]}`, "Action[0]")
	has("a wrong secret", "Jobs", `Tags: [{Key: stage}, {Key: token, Value: hunter3}]`, "app.yaml:14", value.Mask)
	has("a wrong secret in an open list", "Jobs", `Tags: [{Value: hunter3}, ...]`, value.Mask)
	has("a secret in the wrong place", "Jobs", `QueueName: !Ref Token`, value.Mask)
	has("a misspelt id", "Jbos", `{}`, `did you mean "Jobs"`)
	has("a misspelt type", "AWS::SQS::Qeue", `{}`, `did you mean "AWS::SQS::Queue"`)
	has("a type with no resource", "AWS::S3::Bucket", `{}`, "has no AWS::S3::Bucket")
	has("a disabled resource", "Alerts", `{}`, "has no Alerts")
	has("a pattern that is no map", "Jobs", `jobs-dev`, "not a map")
	has("a misspelt reference", "Feed", `Value: !Ref Job`, `did you mean "Jobs"`)

	check("a count", func(s S) { s.Count("AWS::SQS::Queue", 2) }, "has 1 of", "app.yaml:7:3: Jobs")
	check("none of a misspelt type", func(s S) { s.Count("AWS::S3::Buckt", 0) }, `did you mean "AWS::S3::Bucket"`)
	check("none of a custom type", func(s S) { s.Lacks("Custom::Other") }, "no type")
	check("none of a type that is transformed", func(s S) { s.Lacks("AWS::Serverless::Function") }, "no type")
	check("lacks what is there", func(s S) { s.Lacks("Jobs") }, "app.yaml:7:3")
	check("lacks a misspelt id", func(s S) { s.Lacks("Alert") }, `did you mean "Alerts"`)
	check("lacks a misspelt property", func(s S) { s.Lacks("Jobs", "Tags", "Valeu") }, `did you mean "Value"`)
	check("lacks a property of nothing", func(s S) { s.Lacks("Alerts", "TopicName") }, "has no Alerts")
	check("lacks a secret", func(s S) { s.Lacks("Jobs", "Tags", "1", "Value") }, "app.yaml:14", value.Mask)
	check("lacks within a document", func(s S) { s.Lacks("Access", "PolicyDocument", "Statement", "Principal") }, "Statement[0]")
	check("an output", func(s S) { s.Output("Url") }, "only [Queue]")
	check("an attribute", func(s S) { s.Attribute("Jobs", "Url") }, "QueueUrl")
	check("a struct", func(s S) { s.Decode("Jobs", &struct{ Tags []struct{ Value int } }{}) }, "app.yaml:7:3", "Tags[0]")

	token := stacktest.WithParameter("Token", "hunter3")
	check("no changes", func(s S) { s.Plan(app, token).NoChanges() }, "(-want +got)", `"Jobs"`, "app.yaml:")
	check("no replacements", func(s S) { s.Plan(app, prod, token).NoReplacements() }, "app.yaml:7:3: replace Jobs")
	check("no data loss", func(s S) { s.Update(app, prod).NoDataLoss() }, "loses data", "app.yaml:", "Jobs")
	check("exactly", func(s S) { s.Plan(app, token).Exactly(stacktest.Actions{"Jobs": describe.Replace}) }, "replace", "update")
	check("a misspelt unchanged", func(s S) { s.Plan(app).Exactly(stacktest.Actions{"Job": describe.Unchanged}) }, `"Job"`)
	check("not refused", func(s S) { s.Refuses(preproc.ErrRuleFailed, app) }, "is accepted")
	check("refused otherwise", func(s S) { s.Refuses(preproc.ErrRuleFailed, "none.yaml") }, "another reason")
	check("a misspelt parameter", func(s S) { s.Plan(app, stacktest.WithParameter("Stag", "dev")) }, `did you mean "Stage"`)
	check("failing what stays", func(s S) { s.Plan(app).FailAt("Jobs") }, "does not make or change it")
	check("a rollback that fails", func(s S) {
		s.Cloud().Fail(sim.Fault{LogicalID: "Jobs", Op: provider.OpUpdate, Skip: 1})
		s.Plan(edited(t, "Timeout: 30", "Timeout: 60", "Value: !GetAtt Jobs.Arn", "Value: !Ref Jobs")).FailAt("Feed")
	}, "UPDATE_ROLLBACK_FAILED", "stack.yaml:7:3")
	check("a clean-up that fails", func(s S) {
		s.Cloud().Fail(sim.Fault{Op: provider.OpDelete})
		s.Update(app, prod)
	}, "app.yaml:7:3")
	check("an export in use", func(s S) {
		stacktest.Deploy(t, write(t, importer), stacktest.Beside(s))
		s.Destroy()
	}, "demo-queue", "demo-2")
}

func TestDeploymentsThatFail(t *testing.T) {
	check := func(name, text string, opt stacktest.Option, want ...string) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			fails(t, func(t testing.TB) { stacktest.Deploy(t, write(t, text), opt) }, want...)
		})
	}
	topic := func(name string) string {
		return "Resources:\n  Alerts:\n    Type: AWS::SNS::Topic\n    Properties:\n      DisplayName: " + name
	}
	none := stacktest.WithPlanOptions()
	check("a parameter", topic("x")+"\nParameters: {Vpc: {Type: String}}", none, "stack.yaml:6", `WithParameter("Vpc"`)
	check("an export", topic("!ImportValue vpc"), none, "stack.yaml:5", `WithExport("vpc"`)
	check("two exports", topic("!ImportValue vpc")+"\nOutputs: {Zone: {Value: !ImportValue zone}}", none, `("vpc"`, `("zone"`)
	check("an export in an output", topic("x")+"\nOutputs: {Vpc: {Value: !ImportValue vpc}}", none, "stack.yaml:6", `WithExport("vpc"`)
	check("an SSM value", topic(`"{{resolve:ssm:/size:3}}"`), none, "stack.yaml:", `WithSSM("/size:3"`)
	check("a macro", topic("x")+"\nTransform: Shout", none, `WithMacro("Shout"`)
	check("a nested template", "Resources: {Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: s3://b/stack.yaml}}}",
		none, "stack.yaml:1", "WithFolder(")
	check("a secret's key", topic(`"{{resolve:secretsmanager:db::user}}"`), stacktest.WithSecret("db", "hunter2"), "stack.yaml:2:3")
	check("a misspelt stub", topic("x"), stacktest.WithAttribute("Alert", "TopicArn", "x"), `did you mean "Alerts"`)
	check("a stub of no attribute", topic("x"), stacktest.WithAttribute("Alerts", "Url", "x"), "no attribute Url")
	check("an unknown property", topic("x\n      Colour: red"), none, "stack.yaml:6", "Colour", "IgnoreWarning(")
	check("an unknown type", "Resources: {A: {Type: AWS::SNS::Topc}}", none, "stack.yaml:1", "IgnoreWarning(")

	calls := 0
	restless := func(context.Context, transform.Request) (value.Value, error) {
		calls++
		return value.Int(calls), nil
	}
	check("a plan that never settles", topic("!Transform {Name: Count}"), stacktest.WithMacro("Count", restless), "not empty", "DisplayName")

	stacktest.Deploy(t, write(t, topic("x\n      Colour: red")), stacktest.IgnoreWarning(describe.CodeUnknownProperty))
	fails(t, func(t testing.TB) { stacktest.New(t).Lacks("AWS::S3::Bucket") }, "never deployed")
}

func TestAPlanIsAppliedOnlyToTheStateThatItWasMadeFrom(t *testing.T) {
	before, after := write(t, "Resources: {A: {Type: AWS::SQS::Queue}}"), write(t, "Resources: {B: {Type: AWS::SQS::Queue}}")
	fails(t, func(t testing.TB) {
		plan := stacktest.Deploy(t, before).Plan(after)
		plan.Apply()
		plan.Apply()
	}, "has changed since")
}
