package journal

import (
	"context"
	"sync"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/internal/codec"
)

// Writer is the part of a store's lock that writes.
type Writer interface {
	Write(ctx context.Context, file string, data []byte) error
	Append(ctx context.Context, file string, data []byte) error
}

// Log writes the files of a locked stack. A nil *Log keeps nothing. Once a write has failed, all later ones do, so
// that nothing ever follows a torn record.
type Log struct {
	files  Files
	writer Writer

	// These belong to whoever is flushing.
	encoder     *codec.Encoder
	sum         uint32
	body, lines []byte

	mu             sync.Mutex
	flushed        sync.Cond
	queue          []Record
	added, durable int
	flushing       bool
	err            error
}

// NewLog returns a log on which Start, Continue or Commit comes next.
func NewLog(f Files, w Writer) *Log {
	l := &Log{files: f, writer: w, encoder: codec.NewEncoder(f.Sealer)}
	l.flushed.L = &l.mu
	return l
}

// Start replaces the journal with one that holds the opening and a first record.
func (l *Log) Start(ctx context.Context, o Opening, intent any, first Record) (err error) {
	if l == nil {
		return nil
	}
	o.Version = state.FormatVersion
	if o.Intent, err = l.encoder.Append(ctx, nil, intent); err != nil {
		return err
	}
	lines, err := encode(ctx, l, []any{&o, &first})
	if err != nil {
		return err
	}
	return l.write(ctx, JournalFile, lines)
}

// Continue goes on with the journal that was loaded, cutting off a torn record.
func (l *Log) Continue(ctx context.Context, saved *Saved) error {
	l.sum = saved.sum
	return l.write(ctx, JournalFile, saved.intact)
}

// encode returns lines that are good until it is called again.
func encode[T any](ctx context.Context, l *Log, items []T) (_ []byte, err error) {
	l.lines = l.lines[:0]
	for i := range items {
		if l.body, err = l.encoder.Append(ctx, l.body[:0], &items[i]); err != nil {
			return nil, err
		}
		l.lines = frame(l.lines, l.body, &l.sum)
	}
	return l.lines, nil
}

func (l *Log) write(ctx context.Context, file string, data []byte) error {
	return l.files.named(file, l.writer.Write(ctx, file, data))
}

// Add queues a record, which must not change afterwards.
func (l *Log) Add(r Record) {
	if l == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.queue = append(l.queue, r)
	l.added++
}

// Sync returns once every record added so far is durable. Callers that arrive during a write share the next one.
func (l *Log) Sync(ctx context.Context) error {
	if l == nil {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for wanted := l.added; l.durable < wanted && l.err == nil; {
		if l.flushing {
			l.flushed.Wait()
			continue
		}
		batch := l.queue
		l.queue, l.flushing = nil, true
		l.mu.Unlock()
		lines, err := encode(ctx, l, batch)
		if err == nil {
			err = l.writer.Append(ctx, JournalFile, lines)
		}
		l.mu.Lock()
		l.durable, l.flushing, l.err = l.durable+len(batch), false, l.files.named(JournalFile, err)
		l.flushed.Broadcast()
	}
	return l.err
}

// Commit ends the operation by writing its events and the new state.
func (l *Log) Commit(ctx context.Context, s *state.Stack, events []state.Event) error {
	if l == nil {
		return nil
	}
	past, err := l.encoder.Append(ctx, make([]byte, 0, 256*len(events)), &history{state.FormatVersion, events})
	if err != nil {
		return err
	}
	present, err := state.Marshal(ctx, s, l.files.Sealer)
	if err != nil {
		return err
	}
	if err := l.write(ctx, eventsFile(s.Revision), append(past, '\n')); err != nil {
		return err
	}
	if err := l.write(ctx, StateFile, append(present, '\n')); err != nil {
		return err
	}
	_ = l.write(ctx, JournalFile, nil) // only to tidy up: its revision is no longer ahead
	return nil
}
