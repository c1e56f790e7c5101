package store_test

import (
	"context"
	"fmt"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

func ExampleLookupAmong() {
	network := &state.Stack{
		Identity: preproc.Identify(state.Identity{Name: "network"}), Status: state.CreateComplete,
		Outputs: []state.Output{{Name: "Id", Value: value.String("vpc-1"), Export: value.String("vpc")}},
	}
	world := store.LookupAmong(state.Identity{}, network)
	fmt.Println(world.Lookup(context.Background(), intrinsic.Query{Kind: intrinsic.QueryExport, Name: "vpc"}))
	// Output: vpc-1 <nil>
}
