package deployment_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/execute/deployment"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
)

func ExampleNew() {
	ctx, stacks, providers := context.Background(), store.Memory(), sim.New().Registry()
	confirm := func(context.Context, *deployment.Plan) error { return nil } // agrees to each further round
	members, err := deployment.Load(ctx, os.DirFS("../../examples/deployment"), "deployment.yaml")
	if err != nil {
		log.Fatal(err)
	}

	d, err := deployment.New(stacks, members, deployment.WithProviders(providers))
	if err != nil {
		log.Fatal(err)
	}
	plan, err := d.Plan(ctx) // or d.Destroy(ctx)
	if err != nil {
		log.Fatal(err)
	}
	result, err := d.Apply(ctx, plan, confirm)
	if err != nil {
		log.Fatal(err)
	}
	for _, s := range result.Stacks {
		fmt.Println(s.Name, s.Outcome)
	}
	// Output:
	// network applied
	// data applied
	// app applied
}

func ExampleWithParallelism() {
	ctx := context.Background()
	queue, _ := template.Parse("queue.yaml", []byte("Resources: {Jobs: {Type: AWS::SQS::Queue}}"))
	members := []deployment.Stack{{Name: "east", Template: queue}, {Name: "west", Template: queue}}
	d, _ := deployment.New(store.Memory(), members, deployment.WithParallelism(1),
		deployment.WithEvents(func(stack string, e state.Event) {
			if e.LogicalID == stack {
				fmt.Println(e.Status)
			}
		}))
	plan, _ := d.Plan(ctx)
	if _, err := d.Apply(ctx, plan, nil); err != nil {
		log.Fatal(err)
	}
	// Output:
	// CREATE_IN_PROGRESS
	// CREATE_COMPLETE
	// CREATE_IN_PROGRESS
	// CREATE_COMPLETE
}
