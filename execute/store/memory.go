package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/cfnset/cfnset/changeset/state"
)

// Memory returns an empty store that lasts as long as the process. It seals secrets with a random key of its own.
func Memory() *Store {
	key := make([]byte, state.KeySize)
	_, _ = rand.Read(key)             // it never fails
	sealer, _ := state.NewSealer(key) // nor does this, at that size
	return New(&memory{stacks: map[string]*memoryStack{}}, sealer)
}

type memory struct {
	mu     sync.Mutex
	stacks map[string]*memoryStack
}

type memoryStack struct {
	files  map[string][][]byte // each in the pieces in which it was written
	holder *memoryLock
}

func (m *memory) Locate(stack, file string) string { return "memory:" + stack + "/" + file }

func (m *memory) List(context.Context) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Keys(m.stacks)), nil
}

func (m *memory) Read(_ context.Context, stack, file string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s := m.stacks[stack]; s != nil {
		if data, ok := s.files[file]; ok {
			return slices.Concat(data...), nil
		}
	}
	return nil, fs.ErrNotExist
}

func (m *memory) Lock(_ context.Context, stack string) (Lock, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.stacks[stack]
	if s == nil {
		s = &memoryStack{files: map[string][][]byte{}}
		m.stacks[stack] = s
	}
	if s.holder != nil {
		return nil, fmt.Errorf("stack %s: %w", stack, ErrLocked)
	}
	s.holder = &memoryLock{&m.mu, s}
	return s.holder, nil
}

type memoryLock struct {
	mu    *sync.Mutex
	stack *memoryStack
}

func (l *memoryLock) holding(do func()) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stack.holder != l {
		return fs.ErrClosed
	}
	do()
	return nil
}

func (l *memoryLock) Write(_ context.Context, file string, data []byte) error {
	return l.holding(func() { l.stack.files[file] = [][]byte{slices.Clone(data)} })
}

func (l *memoryLock) Append(_ context.Context, file string, data []byte) error {
	return l.holding(func() { l.stack.files[file] = append(l.stack.files[file], slices.Clone(data)) })
}

func (l *memoryLock) Unlock(context.Context) error { return l.holding(func() { l.stack.holder = nil }) }
