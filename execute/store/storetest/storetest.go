// Package storetest checks that a [store.Backend] keeps its contract.
package storetest

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/execute/store"
)

// Run checks a backend. For each subtest it calls empty, which prepares an empty place and returns a function that
// opens it, as each of several processes would.
func Run(t *testing.T, empty func(*testing.T) (open func() store.Backend)) {
	for _, check := range []struct {
		name string
		run  func(*testing.T, func() store.Backend)
	}{
		{"files", files}, {"locks", locks}, {"writes are atomic", atomicWrites}, {"racing writers lose no update", race},
	} {
		t.Run(check.name, func(t *testing.T) { check.run(t, empty(t)) })
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func lock(t *testing.T, b store.Backend, stack string) store.Lock {
	t.Helper()
	l, err := b.Lock(t.Context(), stack)
	must(t, err)
	return l
}

func holds(t *testing.T, b store.Backend, stack, file, want string) {
	t.Helper()
	if got, err := b.Read(t.Context(), stack, file); err != nil || string(got) != want {
		t.Fatalf("%s holds %q, %v; want %q", b.Locate(stack, file), got, err, want)
	}
}

func files(t *testing.T, open func() store.Backend) {
	ctx, reader := t.Context(), open()
	if names, err := reader.List(ctx); err != nil || len(names) > 0 {
		t.Fatalf("an empty backend lists %q, %v", names, err)
	}
	if _, err := reader.Read(ctx, "a", "journal"); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("reading a missing file: %v, want fs.ErrNotExist", err)
	}
	a, other := lock(t, open(), "a"), lock(t, open(), "a-b")
	must(t, other.Write(ctx, "journal", []byte("other")))
	must(t, a.Write(ctx, "state.json", []byte("\x00\xff")))
	for _, start := range []string{"first,", ""} { // the second write must drop what was appended to the first
		want := start
		must(t, a.Write(ctx, "journal", []byte(start)))
		holds(t, reader, "a", "journal", want)
		for i := range 11 + len(start) {
			must(t, a.Append(ctx, "journal", []byte(strconv.Itoa(i))))
			want += strconv.Itoa(i)
		}
		holds(t, reader, "a", "journal", want)
	}
	must(t, errors.Join(a.Unlock(ctx), other.Unlock(ctx)))
	holds(t, open(), "a", "state.json", "\x00\xff")
	holds(t, open(), "a-b", "journal", "other")
	names, err := reader.List(ctx)
	if slices.Sort(names); err != nil || !slices.Equal(names, []string{"a", "a-b"}) {
		t.Fatalf("List gives %q, %v", names, err)
	}
}

func locks(t *testing.T, open func() store.Backend) {
	ctx, mine := t.Context(), open()
	first := lock(t, mine, "a")
	for _, rival := range []store.Backend{mine, open()} {
		if _, err := rival.Lock(ctx, "a"); !errors.Is(err, store.ErrLocked) {
			t.Fatalf("a second Lock: %v, want store.ErrLocked", err)
		}
	}
	must(t, first.Write(ctx, "journal", []byte("first")))
	must(t, first.Unlock(ctx))
	second := lock(t, open(), "a")
	must(t, second.Write(ctx, "journal", []byte("second")))
	if first.Write(ctx, "journal", []byte("late")) == nil || first.Append(ctx, "journal", []byte("late")) == nil {
		t.Error("a lock that was released can still write")
	}
	holds(t, mine, "a", "journal", "second")
	must(t, second.Unlock(ctx))
}

func atomicWrites(t *testing.T, open func() store.Backend) {
	const size = 64 << 10
	ctx, reader, l := t.Context(), open(), lock(t, open(), "a")
	must(t, l.Write(ctx, "state.json", make([]byte, size)))
	written := make(chan error, 1)
	go func() {
		var err error
		for i := byte(1); i < 10 && err == nil; i++ {
			err = l.Write(ctx, "state.json", bytes.Repeat([]byte{i}, size))
		}
		written <- errors.Join(err, l.Unlock(ctx))
	}()
	for len(written) == 0 && !t.Failed() {
		if got, err := reader.Read(ctx, "a", "state.json"); err != nil || len(got) != size || got[0] != got[size-1] {
			t.Errorf("a read during a write gave %d bytes that are not of one version, %v", len(got), err)
		}
	}
	must(t, <-written)
}

func race(t *testing.T, open func() store.Backend) {
	const writers = 8
	ctx := t.Context()
	first := &state.Stack{Identity: state.Identity{Name: "a"}, Status: state.CreateComplete}
	_, err := store.New(open(), nil).Save(ctx, first)
	must(t, err)
	var group sync.WaitGroup
	for i := range writers {
		s := store.New(open(), nil)
		group.Go(func() {
			err, pause := store.ErrStale, time.Duration(i+1)*time.Millisecond
			for ; errors.Is(err, store.ErrStale) || errors.Is(err, store.ErrLocked); time.Sleep(pause) {
				var stack *state.Stack
				if stack, err = s.Load(ctx, "a"); err == nil {
					stack.Imports = append(stack.Imports, strconv.Itoa(i))
					_, err = s.Save(ctx, stack)
				}
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	stack, err := store.New(open(), nil).Load(ctx, "a")
	must(t, err)
	if len(stack.Imports) != writers || stack.Revision != writers+1 {
		t.Errorf("after %d writers the stack has revision %d and the updates %q", writers, stack.Revision, stack.Imports)
	}
}
