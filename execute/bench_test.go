package execute_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
)

// chains returns a template of n parameters, each of which but the first of its chain reads the one before.
func chains(n, length int) string {
	var b strings.Builder
	b.WriteString("Resources:\n")
	for i := range n {
		v := "start"
		if i%length > 0 {
			v = fmt.Sprintf("!Ref R%d", i-1)
		}
		fmt.Fprintf(&b, "  R%d: {Type: AWS::SSM::Parameter, Properties: {Type: String, Value: %s}}\n", i, v)
	}
	return b.String()
}

var stores = []struct {
	name string
	open func(*testing.B) *store.Store
}{
	{"none", func(*testing.B) *store.Store { return nil }},
	{"memory", func(*testing.B) *store.Store { return store.Memory() }},
	{"files", func(b *testing.B) *store.Store { return store.Dir(b.TempDir(), nil) }},
}

func BenchmarkCreate(b *testing.B) {
	for _, where := range stores {
		for _, shape := range [][2]int{{500, 10}, {5000, 10}, {5000, 5000}} {
			b.Run(fmt.Sprintf("store=%s/resources=%d/chain=%d", where.name, shape[0], shape[1]), func(b *testing.B) {
				w := newWorld(b)
				plan := w.plan(chains(shape[0], shape[1]))
				b.ReportAllocs()
				for b.Loop() {
					_, err := execute.Apply(b.Context(), plan, execute.WithStore(where.open(b)))
					w.must(err)
				}
			})
		}
	}
}

// BenchmarkCriticalPath reports how many times longer an apply takes than its longest chain of calls.
func BenchmarkCriticalPath(b *testing.B) {
	const latency, length = 50 * time.Millisecond, 10
	for _, where := range stores {
		b.Run("store="+where.name, func(b *testing.B) {
			w := newWorld(b)
			plan := w.plan(chains(500, length))
			for b.Loop() {
				_, err := execute.Apply(b.Context(), plan, execute.WithStore(where.open(b)),
					execute.WithProviders(sim.New(sim.WithLatency(latency)).Registry()), execute.WithParallelism(500))
				w.must(err)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(length*latency), "x-path")
		})
	}
}

// BenchmarkUpdateOne changes one resource of many, from loading the state to storing it.
func BenchmarkUpdateOne(b *testing.B) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			w, text := newWorld(b), chains(n, 10)
			w.store = store.Memory()
			w.ends(state.CreateComplete, w.plan(text))
			for i := 0; b.Loop(); i++ {
				b.StopTimer()
				plan := w.plan(strings.Replace(text, "start", fmt.Sprint("v", i), 1))
				b.StartTimer()
				w.ends(state.UpdateComplete, plan)
			}
		})
	}
}
