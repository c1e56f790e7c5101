package preproc

import (
	"context"
	"sync/atomic"

	"github.com/cfnset/cfnset/internal/limits"
)

// Walk evaluates each resource once, disabled ones too, and hands it to visit before any resource that depends on it
// is evaluated. So a [Resolver] can answer from what visit has seen. The order is otherwise the template's. A cycle
// is a fault of the resource that closes it. Walk stops early only when ctx is done or a limit is passed.
func (e *Evaluator) Walk(ctx context.Context, visit func(*Resource)) error {
	w := &walk{Evaluator: e, ctx: ctx, visited: visit}
	w.turns, w.byID = make([]turn, 0, e.resources.Len()), make(map[string]*turn, e.resources.Len())
	for id, source := range e.resources.Fields() {
		if isEntry(id, source) {
			w.turns = append(w.turns, turn{id: id})
			w.byID[id] = &w.turns[len(w.turns)-1]
		}
	}
	stop := w.guessAhead()
	defer stop()
	for i := range w.turns {
		_ = w.take(&w.turns[i]) // nothing is in progress, so this closes no cycle
		if err := ctx.Err(); err != nil {
			return err
		}
		if w.spend(&w.budget, 0, 0) != nil {
			break // the resource that passed the limit has said so
		}
	}
	return ctx.Err()
}

// walk finds the dependency order by going depth first: reading a resource evaluates it.
type walk struct {
	*Evaluator
	ctx     context.Context
	budget  limits.Budget
	visited func(*Resource)
	turns   []turn
	byID    map[string]*turn
	stack   []string
	frames  []*frame // one for each level of the stack, used again and again
	hints   int
}

// turn is how far the walk has come with one resource.
type turn struct {
	id      string
	started atomic.Bool
	done    bool
	draft   atomic.Pointer[draft]
}

func (w *walk) visit(id string) error {
	if t := w.byID[id]; t != nil {
		return w.take(t)
	}
	return nil
}

func (w *walk) take(t *turn) error {
	if t.done {
		return nil
	} else if t.started.Swap(true) {
		return cycle("resources", w.stack, t.id)
	}
	w.stack = append(w.stack, t.id)
	r := w.adopt(t.draft.Load())
	if r == nil {
		r = w.frame().resource(t.id)
	}
	w.visited(r)
	t.done, w.stack = true, w.stack[:len(w.stack)-1]
	return nil
}

func (w *walk) frame() *frame {
	for len(w.frames) < len(w.stack) {
		w.frames = append(w.frames, new(frame))
	}
	f := w.frames[len(w.stack)-1]
	*f = frame{Evaluator: w.Evaluator, ctx: w.ctx, budget: &w.budget, walk: w}
	return f
}
