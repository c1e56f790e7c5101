package execute_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
)

// A program that keeps its state in a folder resumes before it plans.
func ExampleWithStore() {
	ctx, key := context.Background(), make([]byte, state.KeySize)
	_, _ = rand.Read(key) // a real program keeps its key
	sealer, _ := state.NewSealer(key)
	app, _ := template.Parse("app.yaml", []byte("Resources: {Jobs: {Type: AWS::SQS::Queue}}"))
	folder, err := os.MkdirTemp("", "state")
	if err != nil {
		log.Fatal(err)
	}

	stacks := store.Dir(folder, sealer) // sealer is from state.NewSealer(key)
	registry := sim.New().Registry()

	// Finish whatever a crash interrupted. If there is nothing, this only loads the state.
	resumed, err := execute.Resume(ctx, stacks, "demo", execute.WithProviders(registry))
	if _, ended := errors.AsType[*execute.Error](err); err != nil && !ended {
		log.Fatal(err)
	}
	plan, err := describe.Deploy(ctx, resumed.State, app,
		describe.WithSchemas(registry), describe.WithLookup(stacks.Lookup(state.Identity{})))
	if err != nil {
		log.Fatal(err)
	}
	_, err = execute.Apply(ctx, plan, execute.WithProviders(registry), execute.WithStore(stacks),
		execute.WithEvents(func(e state.Event) { fmt.Println(e) }))
	fmt.Println(errors.Join(err, os.RemoveAll(folder)))
	// Output:
	// demo CREATE_IN_PROGRESS: User Initiated
	// Jobs CREATE_IN_PROGRESS
	// Jobs CREATE_IN_PROGRESS: Resource creation Initiated
	// Jobs CREATE_COMPLETE
	// demo CREATE_COMPLETE
	// <nil>
}
