package preproc

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
	"github.com/cfnset/cfnset/intrinsic"
)

// Guess foretells a [Resolver]'s answers, so that [Evaluator.Walk] can evaluate resources before their turn, on another
// goroutine. That one calls Attribute, and no Lookup or function of the caller's.
type Guess interface {
	Resolver
	// Holds reports whether the Resolver agrees with the guess on an attribute of a resource that has been visited.
	Holds(logicalID, attribute string) bool
}

// guessFrom is the number of resources from which guessing repays the start of a goroutine.
const guessFrom = 64

// draft is a resource as it is if the guess holds for all that it reads.
type draft struct {
	resource     *Resource
	reads        []read // in the order in which they were made
	values, text int    // spent
	asks         bool   // it needs a look-up, which must wait for its turn
}

// guessAhead starts drafting the resources that the walk has not reached, and returns what ends that.
func (w *walk) guessAhead() (stop func()) {
	if w.cfg.Guess == nil || len(w.turns) < guessFrom || runtime.GOMAXPROCS(0) == 1 {
		return func() {}
	}
	var (
		d       *draft
		budget  limits.Budget
		stopped atomic.Bool
		drafter sync.WaitGroup
	)
	// A resource with a fault gets no draft, and here a function of the caller's is one.
	e := w.WithResolver(w.cfg.Guess)
	e.cfg.Functions, e.cfg.Lenient = nil, false
	e.cfg.Lookup = LookupFunc(func(context.Context, intrinsic.Query) (value.Value, error) {
		d.asks = true
		return value.Value{}, nil
	})
	e.cfg.Rewritten = func(value.Value) value.Value {
		d.asks = true
		return value.Value{}
	}
	e.cfg.Spend = func(values, text int) error {
		d.values, d.text = d.values+values, d.text+text
		return nil
	}
	drafter.Go(func() {
		f := new(frame)
		for i := 0; i < len(w.turns) && !stopped.Load() && budget.Spend(0, 0) == nil; i++ {
			if t := &w.turns[i]; !t.started.Load() {
				*f, d = frame{Evaluator: e, ctx: w.ctx, budget: &budget}, new(draft)
				if d.resource = f.resource(t.id); f.Faults == nil && f.Risks == nil && !d.asks {
					d.reads = f.reads
					t.draft.Store(d)
				}
			}
			if i%16 == 0 {
				runtime.Gosched() // so that a collection does not drag on while every core is busy
			}
		}
	})
	return func() {
		stopped.Store(true)
		drafter.Wait()
	}
}

// adopt visits what a draft reads, in the order that evaluation would, and returns its resource if the guess held.
func (w *walk) adopt(d *draft) *Resource {
	if d == nil {
		return nil
	}
	for _, r := range d.reads {
		if w.visit(r.name) != nil || !w.cfg.Guess.Holds(r.name, r.attribute) {
			return nil
		}
	}
	if w.spend(&w.budget, d.values, d.text) != nil {
		return nil // evaluating it says which limit
	}
	return d.resource
}
