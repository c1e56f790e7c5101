package deployment

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// order returns the names, each after those that it needs and otherwise as given. Other names are passed over.
func order(names []string, needs map[string][]string) ([]string, error) {
	var (
		sorted, path []string
		pending      = make(map[string]bool, len(names))
		visit        func(string) error
	)
	for _, name := range names {
		pending[name] = true
	}
	visit = func(name string) error {
		if !pending[name] {
			return nil
		} else if start := slices.Index(path, name); start >= 0 {
			return fmt.Errorf("%w: %s needs %s", ErrCycle, name, strings.Join(append(path[start+1:], name), ", which needs "))
		}
		path = append(path, name)
		for _, other := range needs[name] {
			if err := visit(other); err != nil {
				return err
			}
		}
		path, pending[name], sorted = path[:len(path)-1], false, append(sorted, name)
		return nil
	}
	for _, name := range names {
		if err := visit(name); err != nil {
			return nil, err
		}
	}
	return sorted, nil
}

// board lets stacks be planned at once, each waiting when it reads what another has yet to plan. So their order comes
// from what they really read, with no second evaluation to find it.
type board struct {
	mu      sync.Mutex
	running int
	waiting []*waiter
	cycle   error
}

type waiter struct {
	stack, on string      // on is "" while it is not known which stack is waited for
	ready     func() bool // called with the lock held
	giveUp    func()      // likewise, when no stack is left that could make it ready
	woken     chan struct{}
}

// await returns once w is ready or has been given up.
func (b *board) await(w *waiter) {
	b.mu.Lock()
	w.woken = make(chan struct{})
	if w.ready() {
		close(w.woken)
	} else {
		b.waiting = append(b.waiting, w)
		b.pause()
	}
	b.mu.Unlock()
	<-w.woken
}

// finish publishes a stack's plan, and wakes those that it helps.
func (b *board) finish(publish func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	publish()
	b.wake(func(w *waiter) bool { return w.ready() })
	b.pause()
}

func (b *board) wake(should func(*waiter) bool) {
	b.waiting = slices.DeleteFunc(b.waiting, func(w *waiter) bool {
		if !should(w) {
			return false
		}
		b.running++
		close(w.woken)
		return true
	})
}

// pause counts one stack out. When none runs, those that wait for no stack in particular give up. If there are none
// such, the rest wait for each other.
func (b *board) pause() {
	if b.running--; b.running > 0 || len(b.waiting) == 0 {
		return
	}
	stuck := !slices.ContainsFunc(b.waiting, func(w *waiter) bool { return w.on == "" })
	if stuck && b.cycle == nil {
		needs := map[string][]string{}
		for _, w := range b.waiting {
			needs[w.stack] = []string{w.on}
		}
		_, b.cycle = order(slices.Sorted(maps.Keys(needs)), needs)
	}
	b.wake(func(w *waiter) bool {
		if stuck || w.on == "" {
			w.giveUp()
		}
		return stuck || w.on == ""
	})
}
