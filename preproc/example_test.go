package preproc_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

func mustParse(text string) *template.Template {
	t, err := template.Parse("stack.yaml", []byte(text))
	if err != nil {
		log.Fatal(err)
	}
	return t
}

func ExampleNew() {
	ctx := context.Background()
	e := preproc.New(ctx, mustParse(`
Parameters:
  Stage: {Type: String}
Resources:
  Alerts:
    Type: AWS::SNS::Subscription
    Properties: {Endpoint: !GetAtt Jobs.Arn, TopicArn: !ImportValue alerts}
  Jobs:
    Type: AWS::SQS::Queue
    Properties: {QueueName: !Sub "jobs-${Stage}"}`), preproc.Config{
		Parameters: map[string]value.Value{"Stage": value.String("prod")},
		Lookup:     preproc.Account{Exports: map[string]string{"alerts": "arn:aws:sns:us-east-1:123456789012:alerts"}},
	})
	err := e.Walk(ctx, func(r *preproc.Resource) { fmt.Println(r.LogicalID, r.Properties) })
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// Jobs {"QueueName": "jobs-prod"}
	// Alerts {"Endpoint": ${Jobs.Arn}, "TopicArn": "arn:aws:sns:us-east-1:123456789012:alerts"}
}

func ExampleCompare() {
	ctx := context.Background()
	const resources = `
Resources:
  Jobs: {Type: "AWS::SQS::Queue", Properties: {QueueName: !Sub "jobs-${Stage}"}}`
	sides := preproc.Compare(ctx,
		mustParse("Parameters: {Stage: {Type: String, Default: dev}}"+resources),
		mustParse("Parameters: {Stage: {Type: String, Default: prod}}"+resources), preproc.Config{})

	node := sides.Tree().Resource("Jobs").Child("Properties").Child("QueueName")
	before, after := sides.Values(ctx, node)
	cause := after.Causes()[0]
	fmt.Println("text:", node.Change())
	fmt.Println("value:", before, "to", after, "because of", cause.Kind, cause.Name)
	// Output:
	// text: unchanged
	// value: jobs-dev to jobs-prod because of parameter Stage
}

func ExampleResolveSecrets() {
	account := preproc.Account{Secrets: map[string]string{"db": `{"password": "hunter2"}`}}
	v, err := preproc.ResolveSecrets(context.Background(), value.String("{{resolve:secretsmanager:db::password}}"), account)
	fmt.Println(v, v.Text(), err)
	// Output: **** hunter2 <nil>
}
