package transform_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing/fstest"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform"
	"github.com/cfnset/cfnset/transform/sam"
)

func ExampleExpand() {
	result, err := transform.Expand(context.Background(), parse(`
Transform: AWS::LanguageExtensions
Resources:
  Fn::ForEach::Queues:
    - Name
    - [Orders, Refunds]
    - ${Name}Queue:
        Type: AWS::SQS::Queue
        Properties:
          QueueName: !Sub ${AWS::StackName}-${Name}
`), transform.Config{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", result.Template.YAML())
	// Output:
	// Resources:
	//   OrdersQueue:
	//     Type: AWS::SQS::Queue
	//     Properties:
	//       QueueName: demo-Orders
	//   RefundsQueue:
	//     Type: AWS::SQS::Queue
	//     Properties:
	//       QueueName: demo-Refunds
}

func ExampleMacro() {
	upper := transform.Macro(func(_ context.Context, req transform.Request) (value.Value, error) {
		return value.String(strings.ToUpper(req.Params.Get("Text").Text())), nil
	})
	t := parse("Outputs: {Shout: {Value: !Transform {Name: Upper, Parameters: {Text: !Ref AWS::StackName}}}}")

	result, err := transform.Expand(context.Background(), t, transform.Config{
		Transforms: map[string]transform.Transform{"Upper": upper},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Template.Section("Outputs"))
	// Output: {"Shout": {"Value": "DEMO"}}
}

func ExampleFiles() {
	files := transform.Files{
		FS:       fstest.MapFS{"stacks/vpc.yaml": {}},
		Prefixes: map[string]string{"s3://artifacts/v2/": "stacks"},
	}
	name, _, err := files.Fetch(context.Background(), "app.yaml", value.String("https://artifacts.s3.amazonaws.com/v2/vpc.yaml"))
	fmt.Println(name, err)
	// Output: stacks/vpc.yaml <nil>
}

func ExampleServerless() {
	t := parse("Transform: AWS::Serverless-2016-10-31\nResources: {Jobs: {Type: AWS::Serverless::SimpleTable}}")

	result, err := transform.Expand(context.Background(), t, transform.Config{
		Transforms: map[string]transform.Transform{sam.Name: transform.Serverless(sam.Config{RefuseLocalArtifacts: true})},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Template.Section("Resources").Find("Jobs", "Type"))
	// Output: AWS::DynamoDB::Table
}
