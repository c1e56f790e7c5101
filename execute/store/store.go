// Package store keeps the state of stacks between runs.
//
// A [Store] holds any number of stacks by name, each with its state, the journal of an operation that is under way,
// and its events. It does all the encoding and sealing, on top of a [Backend] that only keeps bytes. [Memory] and
// [Dir] are ready to use, and package storetest checks a backend of your own.
package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/execute/internal/journal"
)

// The refusals of a store, for errors.Is. See also [state.ErrDamaged], [state.ErrNewerFormat] and [state.ErrNoKey].
var (
	ErrLocked      = errors.New("another operation holds the lock")
	ErrStale       = errors.New("the stack has changed since its state was read")
	ErrUnfinished  = errors.New("an earlier operation has not finished")
	ErrInvalidName = errors.New("invalid stack name")
)

// Backend keeps a few named files for each stack. It must be safe for concurrent use. The names that a Store gives
// it have only letters, digits, '-', '_' and '.', and never start with a dot.
type Backend interface {
	// List returns the name of every stack that has a file, in any order. Other names do no harm.
	List(ctx context.Context) ([]string, error)
	// Read returns what was last written to the file, with all that was appended since. If it was never written, the
	// error matches fs.ErrNotExist. It needs no lock.
	Read(ctx context.Context, stack, file string) ([]byte, error)
	// Lock gives the sole right to write a stack's files. If someone has it, Lock does not wait, and its error matches
	// [ErrLocked]. There must be a way past a lock whose process has died.
	Lock(ctx context.Context, stack string) (Lock, error)
	// Locate tells people where a file is, for error messages.
	Locate(stack, file string) string
}

// Lock is the right to write one stack's files. Its methods are called one at a time. Writes are durable when they
// return, fail once the lock is released or lost, and must not keep data.
type Lock interface {
	// Write replaces the file, all at once or not at all.
	Write(ctx context.Context, file string, data []byte) error
	// Append adds to a file that this lock has written. If it fails, any first part of data may have been added.
	Append(ctx context.Context, file string, data []byte) error
	Unlock(ctx context.Context) error
}

// Store holds stacks by name. It is safe for concurrent use.
type Store struct {
	backend Backend
	sealer  state.Sealer
	headers sync.Map // by stack name, a remembered
	// exporting is held with the lock on exports, so that those who share this Store wait without polling.
	exporting chan struct{}
}

// New returns a store on the backend. With a nil sealer it refuses to write a secret.
func New(backend Backend, sealer state.Sealer) *Store {
	return &Store{backend: backend, sealer: sealer, exporting: make(chan struct{}, 1)}
}

// Backend returns what keeps the store's bytes.
func (s *Store) Backend() Backend { return s.backend }

// Sealer returns what seals the store's secrets, or nil.
func (s *Store) Sealer() state.Sealer { return s.sealer }

var validName = regexp.MustCompile(`^[A-Za-z0-9][-A-Za-z0-9_.]*$`)

// CheckName returns an error that matches [ErrInvalidName] unless a store can hold a stack of that name.
func CheckName(name string) error {
	if len(name) > 128 || !validName.MatchString(name) || name == exportsLock {
		return fmt.Errorf("%w %q: use up to 128 letters, digits and hyphens, starting with a letter", ErrInvalidName, name)
	}
	return nil
}

// exportsLock is the name under which the backend keeps the lock on exports. No stack can have it.
const exportsLock = "cfnset.exports"

// LockExports waits for the sole right to take the name of an export, to start importing one or to start deleting
// one. Hold it from the check until what was decided is stored.
func (s *Store) LockExports(ctx context.Context) (unlock func(), _ error) {
	select {
	case s.exporting <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for {
		lock, err := s.backend.Lock(ctx, exportsLock)
		if err == nil {
			return func() {
				_ = lock.Unlock(context.WithoutCancel(ctx)) // at worst it lapses, like that of a process that died
				<-s.exporting
			}, nil
		}
		if errors.Is(err, ErrLocked) {
			select {
			case <-time.After(100 * time.Millisecond):
				continue
			case <-ctx.Done():
			}
		}
		<-s.exporting
		return nil, fmt.Errorf("the names of exports: %w", err)
	}
}

func (s *Store) files(name string) journal.Files {
	return journal.Files{Reader: s.backend, Sealer: s.sealer, Stack: name}
}

func (s *Store) load(ctx context.Context, name string) (*journal.Saved, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	return s.files(name).Load(ctx)
}

// Load returns a stack's current state, or nil if the store never held it. A deleted stack stays as a record with the
// status DELETE_COMPLETE. While an operation is under way, or after a crash, the state shows how far it got, and its
// status ends in _IN_PROGRESS.
func (s *Store) Load(ctx context.Context, name string) (*state.Stack, error) {
	saved, err := s.load(ctx, name)
	if err != nil {
		return nil, err
	}
	return saved.Stack, nil
}

// List returns every stack, deleted ones too, in the order of their names.
func (s *Store) List(ctx context.Context) ([]*state.Stack, error) {
	names, err := s.names(ctx)
	if err != nil {
		return nil, err
	}
	stacks, errs := make([]*state.Stack, len(names)), make([]error, len(names))
	var loading errgroup.Group
	loading.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		loading.Go(func() error {
			stacks[i], errs[i] = s.Load(ctx, name)
			return errs[i]
		})
	}
	if loading.Wait() != nil {
		return nil, cmp.Or(errs...) // the first by name, not by time
	}
	return slices.DeleteFunc(stacks, func(stack *state.Stack) bool { return stack == nil }), nil
}

func (s *Store) names(ctx context.Context) ([]string, error) {
	names, err := s.backend.List(ctx)
	invalid := func(name string) bool { return CheckName(name) != nil }
	return slices.DeleteFunc(slices.Sorted(slices.Values(names)), invalid), err
}

// Events returns a stack's history, oldest first. It includes that of earlier stacks of the same name.
func (s *Store) Events(ctx context.Context, name string) ([]state.Event, error) {
	saved, err := s.load(ctx, name)
	if err != nil {
		return nil, err
	}
	return s.files(name).Events(ctx, saved)
}

// Save stores an edited stack, with any events that tell of the edit, and returns it with its new revision. The stack's
// Revision must be the stored one, or 0 for a stack that the store never held.
func (s *Store) Save(ctx context.Context, stack *state.Stack, events ...state.Event) (_ *state.Stack, err error) {
	if err := stack.Check(); err != nil {
		return nil, err
	} else if err := CheckName(stack.Name); err != nil {
		return nil, err
	}
	lock, err := s.backend.Lock(ctx, stack.Name)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, lock.Unlock(context.WithoutCancel(ctx))) }()
	switch saved, err := s.load(ctx, stack.Name); {
	case err != nil:
		return nil, err
	case saved.Opening != nil || stack.Status.InProgress():
		return nil, fmt.Errorf("stack %s: %w", stack.Name, ErrUnfinished)
	case saved.Revision != stack.Revision:
		return nil, fmt.Errorf("stack %s: %w: revision %d is now %d", stack.Name, ErrStale, stack.Revision, saved.Revision)
	}
	next := *stack
	next.Revision++
	if err := journal.NewLog(s.files(stack.Name), lock).Commit(ctx, &next, events); err != nil {
		return nil, err
	}
	return &next, nil
}
