// Command fileprovider takes a stack of real files, in a temporary folder, through a create, an update, a
// replacement, a rollback and a destroy. docs/writing-providers.md explains the provider.
package main

import (
	"context"
	_ "embed" // for the template
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/provider"
)

//go:embed stack.yaml
var source []byte

func main() {
	dir, err := os.MkdirTemp("", "fileprovider")
	if err != nil {
		log.Fatal(err)
	}
	root, err := os.OpenRoot(dir)
	if err == nil {
		err = errors.Join(run(context.Background(), root), root.Close())
	}
	if err := errors.Join(err, os.RemoveAll(dir)); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, root *os.Root) error {
	t, err := template.Parse("stack.yaml", source)
	if err != nil {
		return err
	}
	registry, err := provider.NewRegistry(Route(root))
	if err != nil {
		return err
	}
	if err := root.WriteFile("theirs.txt", []byte("not ours"), 0o600); err != nil {
		return err
	}
	var deployed *state.Stack
	for _, parameters := range []map[string]string{
		{"Name": "a.txt", "Greeting": "hello"},
		{"Name": "a.txt", "Greeting": "hi"},
		{"Name": "b.txt", "Greeting": "hi"},
		{"Name": "b.txt", "Greeting": "bye", "Extra": "theirs.txt"}, // the name is taken, so this is rolled back
	} {
		plan, err := describe.Deploy(ctx, deployed, t, describe.WithSchemas(registry), describe.WithParameters(parameters))
		if err != nil {
			return err
		}
		result, err := execute.Apply(ctx, plan, execute.WithProviders(registry))
		if err != nil && !errors.Is(err, provider.AlreadyExists) {
			return err
		}
		if err := report(root, plan, result); err != nil {
			return err
		}
		deployed = result.State
	}
	plan, err := describe.Destroy(ctx, deployed, describe.WithSchemas(registry))
	if err != nil {
		return err
	}
	result, err := execute.Apply(ctx, plan, execute.WithProviders(registry))
	if err != nil {
		return err
	}
	return report(root, plan, result)
}

// report prints what was planned, how it ended, and what is in the folder.
func report(root *os.Root, plan *describe.Plan, result *execute.Result) error {
	for r := range plan.Changes() {
		fmt.Printf("%s %s, ", r.Action, r.Address)
	}
	fmt.Println("then", result.State.Status)
	names, err := fs.Glob(root.FS(), "[^.]*")
	if err != nil {
		return err
	}
	for _, name := range names {
		content, err := root.ReadFile(name)
		if err != nil {
			return err
		}
		fmt.Printf("  %-10s %.8s\n", name, content)
	}
	return nil
}
