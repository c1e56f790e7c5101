package describe_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// largeEdit is a random edit with enough resources to be evaluated ahead, in no order, with look-ups and faults.
func largeEdit(seed uint64) string {
	const n = 80
	e := &editor{Rand: rand.New(rand.NewPCG(seed, 2)), conditions: 3}
	resources := make([]string, n)
	for i := range resources {
		e.resources = i
		odd := e.one("a", "a", "a", "a", "{Fn::ImportValue: e%d}", "'{{resolve:ssm:p%d}}'", "{Ref: Missing%d}",
			"{Fn::GetAtt: [R0, No%d]}", "{Ref: R%d}")
		resources[i] = fmt.Sprintf("  L%d: {Type: 'AWS::SQS::Queue', Properties: {QueueName: %s, KmsMasterKeyId: %s}}\n",
			i, strings.ReplaceAll(e.text(1), ": [R", ": [L"), strings.Replace(odd, "%d", fmt.Sprint(i), 1))
		resources[i] = strings.ReplaceAll(resources[i], "Ref: R", "Ref: L")
	}
	e.Shuffle(n, func(i, j int) { resources[i], resources[j] = resources[j], resources[i] })
	first := "Resources:\n  First: {Type: 'AWS::SQS::Queue', Properties: {QueueName: !ImportValue first}}\n"
	return strings.Replace(randomEdit(seed), "Resources:\n", first+strings.Join(resources, ""), 1)
}

func TestThePlanIsTheSameOnOneCoreAsOnTwo(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	synctest.Test(t, func(t *testing.T) {
		patient := preproc.LookupFunc(func(context.Context, intrinsic.Query) (value.Value, error) {
			synctest.Wait() // for all that can be evaluated ahead
			return value.Value{}, nil
		})
		for seed := range uint64(40) {
			var texts [2]strings.Builder
			for i := range texts {
				runtime.GOMAXPROCS(i + 1)
				plan, err := diffEdit(t, largeEdit(seed), describe.WithLookup(patient))
				if err != nil {
					t.Fatalf("seed %d: %v", seed, err)
				}
				for r := range plan.Resources() {
					fmt.Fprintln(&texts[i], r.Address, r.After)
				}
				if err := render.JSON(&texts[i], plan); err != nil {
					t.Fatal(err)
				}
			}
			if texts[0].String() != texts[1].String() {
				t.Fatalf("seed %d: the plans differ", seed)
			}
		}
	})
}
