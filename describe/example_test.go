package describe_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/preproc"
)

func network(cidr string) *template.Template {
	t, err := template.Parse("network.yaml", []byte(`
Resources:
  Net:
    Type: AWS::EC2::VPC
    Properties:
      CidrBlock: `+cidr+`
  Fence:
    Type: AWS::EC2::SecurityGroup
    DeletionPolicy: Retain
    Properties: {GroupDescription: web, VpcId: !Ref Net}`))
	if err != nil {
		log.Fatal(err)
	}
	return t
}

func deployNetwork(ctx context.Context) *state.Stack {
	plan, err := describe.Deploy(ctx, nil, network("10.0.0.0/16"))
	if err != nil {
		log.Fatal(err)
	}
	result, err := execute.Apply(ctx, plan)
	if err != nil {
		log.Fatal(err)
	}
	return result.State
}

func ExampleDiff() {
	plan, err := describe.Diff(context.Background(), network("10.0.0.0/16"), network("10.1.0.0/16"))
	if err != nil {
		log.Fatal(err)
	}
	for r := range plan.Changes() {
		change := r.Changes[0]
		cause := change.Causes[0]
		fmt.Println(r.Action, r.Address, "for", change.Path, "because of", cause.Kind, cause.Name, "at", cause.Pos)
	}
	// Output:
	// replace Net for Properties.CidrBlock because of edit Properties.CidrBlock at network.yaml:6:7
	// replace Fence for Properties.VpcId because of resource Net at network.yaml:3:3
}

func ExampleDeploy() {
	ctx := context.Background()
	deployed := deployNetwork(ctx)
	for _, cidr := range []string{"10.0.0.0/16", "10.1.0.0/16"} {
		plan, err := describe.Deploy(ctx, deployed, network(cidr))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(cidr, plan.HasChanges())
	}
	// Output:
	// 10.0.0.0/16 false
	// 10.1.0.0/16 true
}

func ExampleDestroy() {
	ctx := context.Background()
	plan, err := describe.Destroy(ctx, deployNetwork(ctx))
	if err != nil {
		log.Fatal(err)
	}
	for r := range plan.Changes() {
		fmt.Println(r.Action, r.Address, r.Disposal())
	}
	// Output:
	// remove Net delete
	// remove Fence retain
}

func ExamplePreview() {
	live := &state.Stack{
		Identity: state.Identity{Name: "network", ID: "1", Region: "eu-west-1", Account: "111122223333"},
		Template: network("10.0.0.0/16"),
		Resources: []*state.Resource{
			{LogicalID: "Net", Type: "AWS::EC2::VPC", Ref: value.String("vpc-0abc")},
			{LogicalID: "Fence", Type: "AWS::EC2::SecurityGroup", Ref: value.String("sg-0def")},
		},
	}
	plan, err := describe.Preview(context.Background(), live, network("10.1.0.0/16"))
	if err != nil {
		log.Fatal(err)
	}
	change := plan.Resource("Fence").Changes[0]
	fmt.Println(change.Before, "to", change.After)
	// Output: vpc-0abc to ${Net.VpcId}
}

func ExampleWithChecks() {
	freeze := func(_ context.Context, plan *describe.Plan, _ preproc.Lookup) (all []describe.Warning, _ error) {
		for r := range plan.Changes() {
			all = append(all, describe.Warning{Code: "frozen", Address: r.Address, Pos: r.Pos, Message: "not this week"})
		}
		return all, nil
	}
	plan, err := describe.Diff(context.Background(), nil, network("10.0.0.0/16"),
		describe.WithChecks(describe.CheckFunc(freeze)))
	if err != nil {
		log.Fatal(err)
	}
	for _, w := range plan.Warnings {
		fmt.Println(w.Code, w.Address, w.Pos)
	}
	// Output:
	// frozen Net network.yaml:3:3
	// frozen Fence network.yaml:7:3
}

func ExampleWithReadings() {
	ctx, deployed, after := context.Background(), deployNetwork(context.Background()), network("10.0.0.0/16")
	providers := sim.New().Registry() // an empty cloud, as if someone had deleted everything

	readings, err := execute.Refresh(ctx, deployed, execute.WithProviders(providers))
	if err != nil {
		log.Fatal(err)
	}
	plan, err := describe.Deploy(ctx, deployed, after, describe.WithReadings(readings))
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range plan.Drift {
		fmt.Println(d.Address, d.Status, plan.Resource(d.Address).Action)
	}
	// Output:
	// Net deleted add
	// Fence deleted add
}

func ExampleRefresh() {
	ctx, deployed := context.Background(), deployNetwork(context.Background())
	readings, err := execute.Refresh(ctx, deployed, execute.WithProviders(sim.New().Registry())) // an empty cloud
	if err != nil {
		log.Fatal(err)
	}
	report, err := describe.Refresh(ctx, deployed, readings)
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range report.Drift {
		fmt.Println(d.Address, d.Status)
	}
	// Output:
	// Net deleted
	// Fence deleted
}

func ExampleWithMove() {
	before, _ := template.Parse("before.yaml", []byte("Resources: {Jobs: {Type: AWS::SQS::Queue}}"))
	after, _ := template.Parse("after.yaml", []byte("Resources: {Work: {Type: AWS::SQS::Queue}}"))
	plan, err := describe.Diff(context.Background(), before, after, describe.WithMove("Jobs", "Work"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Resource("Work").MovedFrom, len(plan.Warnings))
	// Output: Jobs 0
}

func ExampleWithNotificationARNs() {
	after, _ := template.Parse("alarm.yaml", []byte(`
Resources: {Alarm: {Type: AWS::CloudWatch::Alarm, Properties: {AlarmActions: !Ref AWS::NotificationARNs}}}`))
	pager := describe.WithNotificationARNs("arn:aws:sns:us-east-1:123456789012:pager")
	plan, err := describe.Diff(context.Background(), nil, after, pager)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Resource("Alarm").After.Properties.Get("AlarmActions"))
	// Output: ["arn:aws:sns:us-east-1:123456789012:pager"]
}
