package execute_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/internal/testgen"
)

// world is a simulated cloud and a store, in which a test deploys the stack demo.
type world struct {
	testing.TB
	cloud     *sim.Cloud
	providers *provider.Registry
	disk      *disk
	store     *store.Store
	files     fstest.MapFS // nested templates
}

func newWorld(t testing.TB, opts ...sim.Option) *world {
	memory := store.Memory()
	w := &world{TB: t, disk: &disk{Backend: memory.Backend(), budget: -1}, files: fstest.MapFS{}}
	w.cloud = sim.New(append(opts, sim.WithSchemas(testgen.Schemas()))...)
	w.providers, w.store = w.cloud.Registry(), store.New(w.disk, memory.Sealer())
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) options(more ...execute.Option) []execute.Option {
	return append([]execute.Option{execute.WithProviders(w.providers), execute.WithStore(w.store)}, more...)
}

func (w *world) state() *state.Stack {
	w.Helper()
	s, err := w.store.Load(context.Background(), "demo")
	w.must(err)
	return s
}

func (w *world) Fetch(_ context.Context, _ string, location value.Value) (string, []byte, error) {
	data, err := w.files.ReadFile(location.Text())
	return location.Text(), data, err
}

// plan plans a template, in which each tab that starts a line is left out.
func (w *world) plan(text string, opts ...describe.Option) *describe.Plan {
	w.Helper()
	return w.planOf("demo", text, opts...)
}

func (w *world) planOf(name, text string, opts ...describe.Option) *describe.Plan {
	w.Helper()
	t, err := template.Parse(name+".yaml", []byte(strings.ReplaceAll(text, "\t", "")))
	w.must(err)
	deployed, err := w.store.Load(w.Context(), name)
	w.must(err)
	where := state.Identity{Name: name}
	plan, err := describe.Deploy(w.Context(), deployed, t, append(opts, describe.WithStack(where),
		describe.WithSchemas(w.providers), describe.WithFetcher(w), describe.WithLookup(w.store.Lookup(where)))...)
	w.must(err)
	return plan
}

func (w *world) destruction() *describe.Plan {
	w.Helper()
	plan, err := describe.Destroy(w.Context(), w.state(), describe.WithSchemas(w.providers))
	w.must(err)
	return plan
}

func (w *world) apply(plan *describe.Plan, opts ...execute.Option) (*execute.Result, error) {
	w.cloud.ClearCalls()
	return execute.Apply(w.Context(), plan, w.options(opts...)...)
}

// ends applies a plan, and checks the status that it leads to.
func (w *world) ends(want state.Status, plan *describe.Plan, opts ...execute.Option) *execute.Result {
	w.Helper()
	result, err := w.apply(plan, opts...)
	succeeds := want == state.CreateComplete || want == state.UpdateComplete || want == state.DeleteComplete
	if _, failed := errors.AsType[*execute.Error](err); result.State == nil || result.State.Status != want ||
		succeeds && err != nil || !succeeds && !failed {
		w.Fatalf("want %s, got %v after\n%s", want, err, lines(result.Events))
	}
	return result
}

// calls gives the calls of the last apply, as "create A".
func (w *world) calls() string {
	var all []string
	for _, c := range w.cloud.Calls() {
		all = append(all, string(c.Op)+" "+c.LogicalID)
	}
	return strings.Join(all, ", ")
}

// existing gives the logical ids of the inventory.
func (w *world) existing() string {
	var all []string
	for _, r := range w.cloud.Inventory() {
		all = append(all, r.LogicalID)
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

func (w *world) equal(got, want any) {
	w.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.Errorf("got  %v\nwant %v", got, want)
	}
}

// saw checks that some event reads so.
func (w *world) saw(result *execute.Result, text string) {
	w.Helper()
	if !strings.Contains(lines(result.Events), text) {
		w.Errorf("no event has %q among\n%s", text, lines(result.Events))
	}
}

func lines(events []state.Event) string {
	var b strings.Builder
	for _, e := range events {
		fmt.Fprintln(&b, e)
	}
	return b.String()
}

var errFull = errors.New("the disk is full")

// disk is a backend that stops taking writes, as a full disk or the death of the process would.
type disk struct {
	store.Backend
	// budget counts down in halves of a line or of a write. At 0 all writes fail, and below it none does.
	budget  int
	written []byte
}

type diskLock struct {
	store.Lock
	*disk
}

func (d *disk) Lock(ctx context.Context, stack string) (store.Lock, error) {
	l, err := d.Backend.Lock(ctx, stack)
	return diskLock{l, d}, err
}

func (d *disk) spend() bool {
	if d.budget == 0 {
		return false
	}
	d.budget--
	return true
}

// Write fails before its effect or after it.
func (l diskLock) Write(ctx context.Context, file string, data []byte) error {
	l.written = append(l.written, data...)
	if !l.spend() || l.Lock.Write(ctx, file, data) != nil || !l.spend() {
		return errFull
	}
	return nil
}

// Append fails between lines, within one, or after all.
func (l diskLock) Append(ctx context.Context, file string, data []byte) error {
	l.written = append(l.written, data...)
	for line := range bytes.Lines(data) {
		for _, half := range [][]byte{line[:len(line)/2], line[len(line)/2:]} {
			if !l.spend() || l.Lock.Append(ctx, file, half) != nil {
				return errFull
			}
		}
	}
	if l.budget == 0 {
		return errFull
	}
	return nil
}
