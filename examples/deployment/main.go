// Command deployment creates three stacks that feed each other in a simulated cloud, moves them to another address
// range, and destroys them.
package main

import (
	"context"
	"embed"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/cfnset/cfnset/describe/render"
	"github.com/cfnset/cfnset/execute/deployment"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
)

//go:embed *.yaml
var files embed.FS

func main() {
	if err := run(context.Background(), os.Stdout, sim.New()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, w io.Writer, cloud *sim.Cloud) error {
	stacks, err := deployment.Load(ctx, files, "deployment.yaml")
	if err != nil {
		return err
	}
	states := store.Memory()
	step := func(title string, makePlan func(*deployment.Deployment, context.Context) (*deployment.Plan, error)) error {
		fmt.Fprintf(w, "# %s\n\n", title)
		d, err := deployment.New(states, stacks, deployment.WithProviders(cloud.Registry()))
		if err != nil {
			return err
		}
		plan, err := makePlan(d, ctx)
		if err != nil {
			return err
		}
		return apply(ctx, w, d, plan)
	}
	if err := step("Create", (*deployment.Deployment).Plan); err != nil {
		return err
	}
	stacks[0].Parameters["Cidr"] = "10.1.0.0/16"
	if err := step("Change the network's range", (*deployment.Deployment).Plan); err != nil {
		return err
	}
	return step("Destroy", (*deployment.Deployment).Destroy)
}

// apply shows each round, where a real program would also ask, and carries it out.
func apply(ctx context.Context, w io.Writer, d *deployment.Deployment, plan *deployment.Plan) error {
	show := func(_ context.Context, plan *deployment.Plan) error {
		for _, s := range plan.Stacks {
			fmt.Fprintf(w, "## %s\n", s.Name)
			if err := render.Text(w, s.Plan); err != nil {
				return err
			}
			fmt.Fprintln(w)
		}
		return nil
	}
	if err := show(ctx, plan); err != nil {
		return err
	}
	result, err := d.Apply(ctx, plan, show)
	for _, s := range result.Stacks {
		fmt.Fprintf(w, "%s: %s\n", s.Name, s.Outcome)
	}
	fmt.Fprintln(w)
	return err
}
