package awsview_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/awsview"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/internal/testgen"
)

func listedIn(set *awsview.ChangeSet) map[string]bool {
	listed := map[string]bool{}
	for _, c := range set.Changes {
		listed[c.ResourceChange.LogicalResourceID] = true
	}
	return listed
}

func TestThePlainFormListsAllThatExecutingTouches(t *testing.T) {
	ctx := t.Context()
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		before := testgen.New(r)
		after := before.Edit(r)
		deployed := must(execute.Apply(ctx, must(describe.Deploy(ctx, nil, before.Template(), before.Options()...)))).State
		plan := must(describe.Deploy(ctx, deployed, after.Template(), after.Options()...))
		plain := listedIn(view(t, plan, awsview.Options{}))
		result, _ := execute.Apply(ctx, plan) // one that fails has events too
		for _, e := range result.Events {
			if id, _, _ := strings.Cut(e.Address, "/"); id != "" && !plain[id] {
				t.Fatalf("seed %d: %v, which is not listed", seed, e)
			}
		}
		for id := range listedIn(view(t, plan, awsview.Options{PropertyValues: true, NestedStacks: true})) {
			if !plain[id] {
				t.Fatalf("seed %d: %s is listed only with values", seed, id)
			}
		}
	}
}
