// Command embedding reviews an edit, and then deploys it, as a tool that embeds cfnset would. docs/embedding.md goes
// through it.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/store"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(template.Explain(err))
	}
}

func run(ctx context.Context) error {
	before, err := template.Parse("before.yaml", []byte(`Resources: {Jobs: {Type: AWS::SQS::Queue}}`))
	if err != nil {
		return err
	}
	after, err := template.Parse("after.yaml",
		[]byte(`Resources: {Jobs: {Type: AWS::SQS::Queue, Properties: {FifoQueue: true}}}`))
	if err != nil {
		return err
	}
	if err := review(ctx, before, after); err != nil {
		return err
	}
	stacks := store.Memory()
	if err := deploy(ctx, stacks, "shop", before); err != nil {
		return err
	}
	return deploy(ctx, stacks, "shop", after)
}

func review(ctx context.Context, before, after *template.Template) error {
	plan, err := describe.Diff(ctx, before, after)
	if err != nil {
		return err
	}
	for r := range plan.Changes() {
		fmt.Println(r.Action, r.Address)
	}
	for _, w := range plan.Warnings {
		fmt.Println(w.Code, w.Pos)
	}
	return render.Text(os.Stderr, plan)
}

func deploy(ctx context.Context, stacks *store.Store, name string, t *template.Template) error {
	deployed, err := stacks.Load(ctx, name)
	if err != nil {
		return err
	}
	id := state.Identity{Name: name}
	plan, err := describe.Deploy(ctx, deployed, t, describe.WithStack(id), describe.WithLookup(stacks.Lookup(id)))
	if err != nil {
		return err
	}
	result, err := execute.Apply(ctx, plan, execute.WithStore(stacks))
	if err != nil {
		return err
	}
	fmt.Println(name, result.State.Status)
	return nil
}
