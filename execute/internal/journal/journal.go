// Package journal keeps a stack in a store's files: its state, the journal of the operation that is under way, and
// its events. docs/state-format.md describes them.
//
// A journal is whole in itself: it opens with the stack that the operation started from, and each record edits that.
// It counts only while its revision is ahead of the state file's, so writing the state is what ends an operation.
package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/codec"
)

// The files of a stack.
const (
	StateFile   = "state.json"
	JournalFile = "journal"
)

func eventsFile(revision uint64) string { return fmt.Sprintf("events-%06d.json", revision) }

// Opening is the first line of a journal.
type Opening struct {
	Version  int            `json:"format_version"`
	Revision uint64         `json:"revision"` // that of the state which the operation will write
	Base     *state.Stack   `json:"base"`
	Intent   jsontext.Value `json:"intent,omitzero"` // what the engine needs to resume
}

// Record is one later line. All that it holds takes effect together.
type Record struct {
	// Step names the piece of work that the record belongs to, if any.
	Step string `json:"step,omitzero"`
	// Call is a call that is about to be made. The step's next record settles or renews it.
	Call *Call `json:"call,omitzero"`
	// Passed marks a part of the step that leaves no trace in the state, and is not to be done again.
	Passed  string `json:"passed,omitzero"`
	Done    bool   `json:"done,omitzero"`
	Failure string `json:"failure,omitzero"` // why a step that is done failed

	Changes []Change      `json:"changes,omitzero"`
	Events  []state.Event `json:"events,omitzero"`
	Answer  *state.Answer `json:"answer,omitzero"` // of a look-up made while executing
}

// Call is a provider call whose outcome is not known yet.
type Call struct {
	Operation  string      `json:"operation"`
	Token      string      `json:"token"`
	PhysicalID value.Value `json:"physical_id,omitzero"` // once progress has given it
	Callback   value.Value `json:"callback,omitzero"`
}

// Reader is the part of a store's backend that reads.
type Reader interface {
	Read(ctx context.Context, stack, file string) ([]byte, error)
	Locate(stack, file string) string
}

// Files are those of one stack.
type Files struct {
	Reader
	Sealer state.Sealer
	Stack  string
}

// Saved is what the files hold.
type Saved struct {
	Stack    *state.Stack // with the journal folded in; nil if there never was one
	Revision uint64       // of the state file
	// Opening and Records are set while an operation is unfinished.
	Opening *Opening
	Records []Record

	intact []byte // the journal, less a torn record
	sum    uint32
}

func (f Files) read(ctx context.Context, file string) (data []byte, found bool, err error) {
	if data, err = f.Read(ctx, f.Stack, file); errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return data, true, f.named(file, err)
}

func (f Files) named(file string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", f.Locate(f.Stack, file), err)
}

func damaged(err error) error {
	if err == nil || errors.Is(err, state.ErrNewerFormat) {
		return err
	}
	return fmt.Errorf("%w: %w", state.ErrDamaged, err)
}

// Load reads the stack. It needs no lock: the journal is read first, so a writer that finishes meanwhile is seen.
func (f Files) Load(ctx context.Context) (*Saved, error) {
	lines, found, err := f.read(ctx, JournalFile)
	if err != nil {
		return nil, err
	}
	saved := new(Saved)
	if saved.Stack, err = f.state(ctx); err != nil {
		return nil, err
	} else if saved.Stack != nil {
		saved.Revision = saved.Stack.Revision
	} else if found && len(lines) == 0 { // a journal is only emptied once the state is written
		return nil, f.named(StateFile, damaged(errors.New("it is missing; restore it, or delete the stack's other files too")))
	}
	if err := f.fold(ctx, saved, lines); err != nil {
		return nil, f.named(JournalFile, damaged(err))
	}
	if saved.Stack != nil && saved.Stack.Name != f.Stack { // as on a disk that ignores case
		return nil, f.named(StateFile, fmt.Errorf("it holds the stack %q, not %q", saved.Stack.Name, f.Stack))
	}
	return saved, nil
}

func (f Files) state(ctx context.Context) (*state.Stack, error) {
	data, found, err := f.read(ctx, StateFile)
	if err != nil {
		return nil, err
	} else if found {
		s, err := state.Unmarshal(ctx, data, f.Sealer)
		return s, f.named(StateFile, err)
	}
	// The second revision's events prove that there was a state, and to go on would orphan all that it held.
	if _, found, err = f.read(ctx, eventsFile(2)); found && err == nil {
		err = f.named(StateFile, damaged(errors.New("it is missing, though the stack has a history")))
	}
	return nil, err
}

func (f Files) fold(ctx context.Context, saved *Saved, data []byte) error {
	saved.intact = data[:bytes.LastIndexByte(data, '\n')+1]
	var tree *Tree
	number, decoder := 0, codec.NewDecoder(f.Sealer)
	for line := range bytes.Lines(saved.intact) {
		number++
		body, err := unframe(line, &saved.sum)
		switch {
		case err != nil:
		case number > 1:
			var r Record
			if err = decoder.Unmarshal(ctx, body, &r); err == nil {
				saved.Records, err = append(saved.Records, r), tree.Apply(r.Changes)
			}
		default:
			if saved.Opening, err = f.opening(ctx, body, saved.Revision); saved.Opening != nil {
				tree = NewTree(saved.Opening.Base)
			} else if err == nil {
				return nil
			}
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	if tree == nil {
		return nil
	}
	saved.Stack = tree.Root.Snapshot()
	saved.Stack.Revision = saved.Revision
	return saved.Stack.Check()
}

// opening reads a journal's first line. It gives nil for an operation that has finished.
func (f Files) opening(ctx context.Context, body []byte, stored uint64) (*Opening, error) {
	o := new(Opening)
	if err := f.versioned(ctx, body, o); err != nil || o.Revision <= stored {
		return nil, err
	}
	if o.Revision != stored+1 {
		return nil, fmt.Errorf("it follows revision %d, but %s has revision %d", o.Revision-1, StateFile, stored)
	}
	if err := o.Base.Check(); err != nil {
		return nil, err
	}
	return o, nil
}

// versioned reads a document, but first its version, as a newer one may not fit x at all.
func (f Files) versioned(ctx context.Context, data []byte, x any) error {
	var head struct {
		Version int `json:"format_version"`
	}
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return err
	case head.Version > state.FormatVersion:
		return fmt.Errorf("%w: it has format %d", state.ErrNewerFormat, head.Version)
	case head.Version < 1:
		return errors.New("it has no format_version")
	}
	return codec.Unmarshal(ctx, data, x, f.Sealer)
}

// frame appends a line: a checksum of all the bodies so far, which also shows a line that is lost, then the body.
func frame(lines, body []byte, sum *uint32) []byte {
	*sum = crc32.Update(*sum, crc32.IEEETable, body)
	return append(append(fmt.Appendf(lines, "%08x ", *sum), body...), '\n')
}

func unframe(line []byte, sum *uint32) ([]byte, error) {
	stated, body, _ := bytes.Cut(bytes.TrimRight(line, "\r\n"), []byte(" "))
	if *sum = crc32.Update(*sum, crc32.IEEETable, body); string(stated) != fmt.Sprintf("%08x", *sum) {
		return nil, errors.New("its checksum is wrong")
	}
	return body, nil
}

type history struct {
	Version int           `json:"format_version"`
	Events  []state.Event `json:"events"`
}

// Events returns the events of every operation, oldest first, those of an unfinished one included.
func (f Files) Events(ctx context.Context, saved *Saved) ([]state.Event, error) {
	var all []state.Event
	for revision := range saved.Revision {
		file := eventsFile(revision + 1)
		data, found, err := f.read(ctx, file)
		if err != nil {
			return nil, err
		} else if !found { // old ones may be cleared away
			continue
		}
		var h history
		if err := f.versioned(ctx, data, &h); err != nil {
			return nil, f.named(file, damaged(err))
		}
		all = append(all, h.Events...)
	}
	for _, r := range saved.Records {
		all = append(all, r.Events...)
	}
	return all, nil
}
