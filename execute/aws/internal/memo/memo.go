// Package memo keeps answers that take a call to get.
package memo

import "sync"

// Map holds one answer for each key. The zero Map is ready to use.
type Map[V any] struct{ entries sync.Map }

type entry[V any] struct {
	sync.Mutex
	answer V
	done   bool
}

// Get returns the key's answer, asking for it unless an earlier try succeeded. Callers with one key take turns.
func (m *Map[V]) Get(key string, ask func() (V, error)) (_ V, err error) {
	stored, _ := m.entries.LoadOrStore(key, new(entry[V]))
	e := stored.(*entry[V])
	e.Lock()
	defer e.Unlock()
	if !e.done {
		e.answer, err = ask()
		e.done = err == nil
	}
	return e.answer, err
}
