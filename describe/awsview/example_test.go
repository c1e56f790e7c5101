package awsview_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/awsview"
	"github.com/cfnset/cfnset/execute"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func queue(name string) *template.Template {
	return must(template.Parse("app.yaml", []byte("Resources: {Jobs: {Type: AWS::SQS::Queue, Properties: {QueueName: "+name+"}}}")))
}

func ExampleDescribe() {
	ctx, before, after := context.Background(), queue("jobs"), queue("work")
	plan, err := describe.Diff(ctx, before, after)
	set, err := awsview.Describe(ctx, plan, err, awsview.Options{PropertyValues: true})
	if err != nil {
		log.Fatal(err)
	}
	change := set.Changes[0].ResourceChange
	fmt.Println(change.Action, change.LogicalResourceID, change.Replacement, change.PolicyAction)
	fmt.Println(change.AfterContext)
	// Output:
	// Modify Jobs True ReplaceAndDelete
	// {"Properties":{"QueueName":"work"}}
}

func ExampleSubmit() {
	plan, err := describe.Diff(context.Background(), queue("jobs"), queue("jobs"))
	_, err = awsview.Submit(plan, err, awsview.Options{})
	fmt.Println(string(must(json.Marshal(err))))
	// Output: {"Code":"ValidationError","Message":"No updates are to be performed."}
}

func created() *execute.Result {
	ctx := context.Background()
	return must(execute.Apply(ctx, must(describe.Deploy(ctx, nil, queue("jobs")))))
}

func ExampleDescribeStack() {
	stack := awsview.DescribeStack(created().State, awsview.Options{})
	fmt.Println(stack.StackName, stack.StackStatus)
	// Output: demo CREATE_COMPLETE
}

func ExampleDescribeResources() {
	for _, r := range awsview.DescribeResources(created().State, awsview.Options{}) {
		fmt.Println(r.LogicalResourceID, r.PhysicalResourceID)
	}
	// Output: Jobs https://sqs.us-east-1.amazonaws.com/123456789012/jobs
}

func ExampleDescribeEvents() {
	result := created()
	stack := result.State.Identity
	history := append([]state.Event{awsview.Review(stack)}, result.Events...)
	for _, e := range awsview.DescribeEvents(stack, history, awsview.Options{}) {
		fmt.Println(e.LogicalResourceID, e.ResourceStatus)
	}
	// Output:
	// demo CREATE_COMPLETE
	// Jobs CREATE_COMPLETE
	// Jobs CREATE_IN_PROGRESS
	// Jobs CREATE_IN_PROGRESS
	// demo CREATE_IN_PROGRESS
	// demo REVIEW_IN_PROGRESS
}
