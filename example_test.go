package cfnset_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
)

func load(name string) *template.Template {
	t, err := template.Load(os.DirFS("examples/shop"), name)
	if err != nil {
		log.Fatal(err)
	}
	return t
}

// Will this destroy my data?
func Example() {
	before, after := load("before.yaml"), load("after.yaml")
	plan, err := describe.Diff(context.Background(), before, after)
	if err != nil {
		log.Fatal(err)
	}
	for r := range plan.Changes() {
		fmt.Println(r.Action, r.Address)
	}
	for _, w := range plan.Warnings {
		fmt.Println(w.Code, w.Address, w.Pos)
	}
	// Output:
	// replace Ledger
	// update LedgerAddress
	// update Orders
	// add Receipts
	// data-loss Ledger after.yaml:24:7
}

// Deploy a stack on simulated providers, and then update it.
func Example_apply() {
	ctx := context.Background()
	result := &execute.Result{}
	for _, name := range []string{"before.yaml", "after.yaml"} {
		plan, err := describe.Deploy(ctx, result.State, load(name), describe.WithParameters(map[string]string{"DbPassword": "hunter22"}))
		if err != nil {
			log.Fatal(err)
		}
		if result, err = execute.Apply(ctx, plan); err != nil {
			log.Fatal(err)
		}
		fmt.Println(result.State.Status, len(result.State.Resources), result.State.Outputs[0].Value)
	}
	// Output:
	// CREATE_COMPLETE 3 https://sqs.us-east-1.amazonaws.com/123456789012/orders-prod
	// UPDATE_COMPLETE 4 https://sqs.us-east-1.amazonaws.com/123456789012/orders-prod
}
