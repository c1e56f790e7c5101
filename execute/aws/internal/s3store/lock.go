package s3store

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/cfnset/cfnset/execute/store"
)

const (
	// tailBytes is how much of what is appended the head holds itself, so that most appends are one request.
	tailBytes = 32 << 10
	// swapAttempts bounds the retries of a write that races although the lock is held, as with its own lost request.
	swapAttempts = 4
)

var errLost = fmt.Errorf("the lock was taken over: %w", store.ErrLocked)

type lock struct {
	*Backend
	stack string
	me    holder

	stop    context.CancelFunc // ends the renewals
	stopped chan struct{}

	mu      sync.Mutex
	current head
	ended   error // why it can no longer write
}

// Lock takes the lock if it is free, or if its holder has not written for the length of its lease.
func (b *Backend) Lock(ctx context.Context, stack string) (store.Lock, error) {
	h, err := b.head(ctx, stack, head{})
	if err != nil {
		return nil, err
	}
	// S3 tells the time in whole seconds, so an age can be up to one too high.
	if other := h.Holder; other != nil && (h.age-time.Second).Seconds() < other.Seconds {
		return nil, fmt.Errorf("stack %s: %w: %q was at work %v ago, and loses it after %v s of silence",
			stack, store.ErrLocked, other.Who, h.age, other.Seconds)
	}
	l := &lock{Backend: b, stack: stack, current: h, me: holder{rand.Text(), b.Who, b.Lease.Seconds()}}
	if err := l.change(ctx, func(h *head) { h.Holder = &l.me }); errors.Is(err, errLost) {
		return nil, fmt.Errorf("stack %s: %w", stack, store.ErrLocked)
	} else if err != nil {
		return nil, err
	}
	ctx, l.stop = context.WithCancel(context.WithoutCancel(ctx))
	l.stopped = make(chan struct{})
	go l.renew(ctx)
	return l, nil
}

// renew keeps the lease alive. A renewal that fails is made up for by the next, or else shows in the next write.
func (l *lock) renew(ctx context.Context) {
	defer close(l.stopped)
	ticker := time.NewTicker(l.Lease / 4)
	defer ticker.Stop()
	for err := error(nil); !errors.Is(err, errLost); {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			limited, cancel := context.WithTimeout(ctx, l.Lease/2)
			err = l.change(limited, func(*head) {})
			cancel()
		}
	}
}

// change edits the head, provided that nobody else has since this lock last did.
func (l *lock) change(ctx context.Context, edit func(*head)) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	stamp := rand.Text()
	for attempt := 1; l.ended == nil; attempt++ {
		next := l.current
		next.Stamp, next.Files = stamp, map[string]file{}
		maps.Copy(next.Files, l.current.Files)
		edit(&next)
		next, err := l.swap(ctx, l.stack, next)
		if err == nil {
			l.current = next
			return nil
		}
		// The write may have landed and only its answer been lost, so the stored head is the judge.
		stored, readErr := l.head(ctx, l.stack, head{})
		switch {
		case readErr != nil:
			return err
		case stored.Stamp == stamp:
			l.current = stored
			return nil
		case stored.etag != l.current.etag && (stored.Holder == nil || stored.Holder.ID != l.me.ID):
			l.ended = errLost
		case !raced(err) || attempt == swapAttempts:
			return err
		default:
			l.current = stored
		}
	}
	return l.ended
}

func (l *lock) file(name string) (file, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.current.Files[name], l.ended
}

// withPart returns a file of the parts and, unless it is empty, the data as one more.
func (l *lock) withPart(ctx context.Context, name string, parts []string, data []byte) (file, error) {
	if len(data) == 0 {
		return file{Parts: parts}, nil
	}
	part := name + "." + rand.Text()
	_, err := l.Client.PutObject(ctx,
		&s3.PutObjectInput{Bucket: &l.Bucket, Key: l.key(l.stack, part), Body: bytes.NewReader(data)})
	return file{Parts: append(slices.Clip(parts), part)}, err
}

func (l *lock) Write(ctx context.Context, name string, data []byte) error {
	old, err := l.file(name)
	if err != nil {
		return err
	}
	f, err := l.withPart(ctx, name, nil, data)
	if err != nil {
		return err
	}
	if err := l.change(ctx, func(h *head) { h.Files[name] = f }); err != nil {
		return err
	}
	for _, part := range old.Parts { // one that is left behind does no harm
		_, _ = l.Client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &l.Bucket, Key: l.key(l.stack, part)})
	}
	return nil
}

func (l *lock) Append(ctx context.Context, name string, data []byte) error {
	f, err := l.file(name)
	if f.Tail = slices.Concat(f.Tail, data); err == nil && len(f.Tail) > tailBytes {
		f, err = l.withPart(ctx, name, f.Parts, f.Tail)
	}
	if err != nil {
		return err
	}
	return l.change(ctx, func(h *head) { h.Files[name] = f })
}

func (l *lock) Unlock(ctx context.Context) error {
	l.stop()
	<-l.stopped
	err := l.change(ctx, func(h *head) { h.Holder = nil })
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ended = fs.ErrClosed; errors.Is(err, errLost) { // there was nothing left to release
		return nil
	}
	return err
}
