package execute_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/store"
)

// golden returns a copy of a store in format 1, whose stack was created and then crashed in an update.
// Those files must never be written again: they stand for what users have on their disks.
func golden(t testing.TB) (dir string, s *store.Store) {
	dir = t.TempDir()
	sealer, err := state.NewSealer(bytes.Repeat([]byte{1}, state.KeySize))
	if err = errors.Join(err, os.CopyFS(dir, os.DirFS("testdata/v1"))); err != nil {
		t.Fatal(err)
	}
	return dir, store.Dir(dir, sealer)
}

func TestFormatOneStaysReadable(t *testing.T) {
	w := newWorld(t)
	dir, s := golden(t)
	w.store = s
	crashed := w.state()
	w.equal([]any{crashed.Status, crashed.Revision, crashed.Tags, crashed.Imports}, "[UPDATE_IN_PROGRESS 1 map[team:a] [shared]]")
	w.equal(crashed.Deposed, "[News (AWS::SNS::Topic) arn:aws:sns:us-east-1:123456789012:one]")
	jobs := crashed.Resource("Jobs")
	w.equal([]any{jobs, jobs.PhysicalID, jobs.Inputs.Metadata},
		`[Jobs (AWS::SQS::Queue) **** https://sqs.us-east-1.amazonaws.com/123456789012/hunter2 {"$schema": 1.10}]`)

	if _, err := execute.Resume(t.Context(), store.Dir(dir, nil), "demo"); !isA[*state.SealedError](err) {
		t.Errorf("resuming without the key: %v", err)
	}
	result, err := execute.Resume(t.Context(), s, "demo")
	w.must(err)
	w.equal([]any{result.State.Status, result.State.Deposed, result.State.Outputs[0].Value}, "[UPDATE_COMPLETE [] two]")
	events, err := s.Events(t.Context(), "demo")
	w.equal([]any{len(events) - len(result.Events), err}, "[19 <nil>]")
}

func TestWithoutTheKeySecretsAreWrittenBackUntouched(t *testing.T) {
	w := newWorld(t)
	dir, s := golden(t)
	w.must(os.Remove(filepath.Join(dir, "demo", "journal")))
	w.store = store.Dir(dir, nil)
	closed := w.state()
	w.equal(state.Opened(closed.Resource("Jobs").ID()), "the key that sealed these values is needed: /stack/resources/1/physical_id")
	_, err := w.store.Save(t.Context(), closed)
	w.must(err)
	w.store = s
	w.equal(w.state().Resource("Jobs").PhysicalID, "https://sqs.us-east-1.amazonaws.com/123456789012/hunter2")
}

// signed returns a journal with its checksums made right again.
func signed(journal string) string {
	var (
		b   strings.Builder
		sum uint32
	)
	for line := range strings.Lines(journal) {
		_, body, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		sum = crc32.Update(sum, crc32.IEEETable, []byte(body))
		fmt.Fprintf(&b, "%08x %s\n", sum, body)
	}
	return b.String()
}

func TestDamageNamesTheFile(t *testing.T) {
	swap := func(from, to string) func(string) string {
		return func(text string) string { return strings.Replace(text, from, to, 1) }
	}
	newer := swap(`"format_version":1`, `"format_version":2,"more":7`)
	for _, tc := range []struct {
		name, file string
		edit       func(string) string
		want       error
	}{
		{"empty", "state.json", func(string) string { return "" }, state.ErrDamaged},
		{"no stack", "state.json", func(string) string { return `{"format_version":1}` }, state.ErrDamaged},
		{"cut short", "state.json", func(text string) string { return text[:len(text)/2] }, state.ErrDamaged},
		{"a null resource", "state.json", swap(`"resources":[`, `"resources":[null,`), state.ErrDamaged},
		{"a mistyped key", "state.json", swap(`"resources":[`, `"resourcez":[`), state.ErrDamaged},
		{"newer", "state.json", newer, state.ErrNewerFormat},
		{"newer", "journal", func(text string) string { return signed(newer(text)) }, state.ErrNewerFormat},
		{"a changed record", "journal", swap(`"operation":"create"`, `"operation":"delete"`), state.ErrDamaged},
		{"a changed last record", "journal", swap(`"operation":"update"`, `"operation":"delete"`), state.ErrDamaged},
		{"a lost record", "journal", func(text string) string {
			parts := strings.SplitAfterN(text, "\n", 3)
			return parts[0] + parts[2]
		}, state.ErrDamaged},
		{"of a later state", "journal", func(text string) string { return signed(swap(`"revision":2`, `"revision":3`)(text)) }, state.ErrDamaged},
		{"torn", "journal", func(text string) string { return text + `12345678 {"step":` }, nil},
		{"cut short", "events-000001.json", func(text string) string { return text[:len(text)/2] }, state.ErrDamaged},
	} {
		t.Run(tc.file+"/"+tc.name, func(t *testing.T) {
			dir, s := golden(t)
			path := filepath.Join(dir, "demo", tc.file)
			data, err := os.ReadFile(path)
			newWorld(t).must(errors.Join(err, os.WriteFile(path, []byte(tc.edit(string(data))), 0o600)))
			if _, err = s.Events(t.Context(), "demo"); !errors.Is(err, tc.want) || err != nil && !strings.HasPrefix(err.Error(), path) {
				t.Errorf("got %v, want %v", err, tc.want)
			}
		})
	}
}

// FuzzStoredFiles checks that no state or journal, however wrong, makes loading or resuming panic or hang.
func FuzzStoredFiles(f *testing.F) {
	dir, s := golden(f)
	read := func(file string) string {
		data, err := os.ReadFile(filepath.Join(dir, "demo", file))
		newWorld(f).must(err)
		return string(data)
	}
	f.Add(read("state.json"), read("journal"))
	f.Fuzz(func(t *testing.T, stored, journal string) {
		w := newWorld(t)
		lock, err := w.disk.Lock(t.Context(), "demo")
		w.must(err)
		w.must(errors.Join(lock.Write(t.Context(), "state.json", []byte(stored)),
			lock.Write(t.Context(), "journal", []byte(signed(journal))), lock.Unlock(t.Context())))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		result, err := execute.Resume(ctx, store.New(w.disk, s.Sealer()), "demo", execute.WithGracePeriod(0))
		if ctx.Err() != nil || err == nil && result.State == nil {
			t.Errorf("it hung, or lost the stack: %v", err)
		}
	})
}
