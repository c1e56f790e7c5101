// Command executor walks plans in order and calls a provider, without execute.Apply.
package main

import (
	"context"
	_ "embed" // for the template
	"fmt"
	"log"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/sim"
)

//go:embed stack.yaml
var text []byte

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(template.Explain(err))
	}
}

func run(ctx context.Context) error {
	t, err := template.Parse("stack.yaml", text)
	if err != nil {
		return err
	}
	cloud := sim.New()
	var deployed *state.Stack
	for _, name := range []string{"jobs", "jobs", "tasks"} {
		fmt.Println("deploy", name)
		plan, err := describe.Deploy(ctx, deployed, t, describe.WithParameters(map[string]string{"Name": name}))
		if err != nil {
			return err
		}
		if deployed, err = apply(ctx, plan, cloud); err != nil {
			return err
		}
	}
	for _, r := range cloud.Inventory() {
		fmt.Println(r.LogicalID, r.Properties)
	}
	return nil
}
