package execute_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
)

// queuePlan plans a stack of one queue with the given name.
func queuePlan(deployed *state.Stack, name string) *describe.Plan {
	t, err := template.Parse("app.yaml", []byte(`
Resources:
  Jobs: {Type: AWS::SQS::Queue, Properties: {QueueName: `+name+`}}
Outputs:
  URL: {Value: !Ref Jobs}`))
	if err != nil {
		log.Fatal(err)
	}
	plan, err := describe.Deploy(context.Background(), deployed, t)
	if err != nil {
		log.Fatal(err)
	}
	return plan
}

func ExampleApply() {
	ctx := context.Background()
	created, err := execute.Apply(ctx, queuePlan(nil, "jobs"))
	if err != nil {
		log.Fatal(err)
	}
	updated, err := execute.Apply(ctx, queuePlan(created.State, "tasks"))
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range updated.Events {
		fmt.Println(e)
	}
	fmt.Println(updated.State.Outputs[0].Value)
	// Output:
	// demo UPDATE_IN_PROGRESS: User Initiated
	// Jobs UPDATE_IN_PROGRESS: Requested update requires the creation of a new physical resource; hence creating one.
	// Jobs UPDATE_IN_PROGRESS: Resource creation Initiated
	// Jobs UPDATE_COMPLETE
	// demo UPDATE_COMPLETE_CLEANUP_IN_PROGRESS
	// Jobs DELETE_IN_PROGRESS
	// Jobs DELETE_COMPLETE
	// demo UPDATE_COMPLETE
	// https://sqs.us-east-1.amazonaws.com/123456789012/tasks
}

func ExampleResume() {
	ctx, stacks := context.Background(), store.Memory()
	// The queue is made, but the answer is lost.
	cloud := sim.New(sim.WithFault(sim.Fault{After: true, Times: 1, Err: provider.NetworkFailure}))
	providers := execute.WithProviders(cloud.Registry())
	_, err := execute.Apply(ctx, queuePlan(nil, "jobs"), providers, execute.WithStore(stacks), execute.WithRetries(1, 0))
	fmt.Println(err)

	result, err := execute.Resume(ctx, stacks, "demo", providers)
	fmt.Println(result.State.Status, len(cloud.Inventory()), err)
	// Output:
	// the operation was interrupted: Jobs: it is not known what became of its create: NetworkFailure
	// CREATE_COMPLETE 1 <nil>
}

func ExampleRollback() {
	ctx := context.Background()
	providers := execute.WithProviders(sim.New(sim.WithFault(sim.Fault{Err: provider.AccessDenied})).Registry())
	failed, err := execute.Apply(ctx, queuePlan(nil, "jobs"), providers, execute.WithoutRollback())
	fmt.Println(err)

	result, err := execute.Rollback(ctx, failed.State, providers)
	fmt.Println(result.State.Status, err)
	// Output:
	// stack demo ended in CREATE_FAILED
	// Jobs: AccessDenied
	// ROLLBACK_COMPLETE <nil>
}

func ExampleContinueRollback() {
	ctx, cloud := context.Background(), sim.New()
	providers := execute.WithProviders(cloud.Registry())
	// The create fails half-way, and so does the first try to delete what it made.
	cloud.Fail(sim.Fault{Op: provider.OpCreate, After: true})
	cloud.Fail(sim.Fault{Op: provider.OpDelete, Times: 1})
	failed, _ := execute.Apply(ctx, queuePlan(nil, "jobs"), providers)
	fmt.Println(failed.State.Status, len(cloud.Inventory()))

	result, err := execute.ContinueRollback(ctx, failed.State, providers)
	fmt.Println(result.State.Status, len(cloud.Inventory()), err)
	// Output:
	// ROLLBACK_FAILED 1
	// ROLLBACK_COMPLETE 0 <nil>
}
