package store_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/execute/store/storetest"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

func TestMemory(t *testing.T) {
	storetest.Run(t, func(*testing.T) func() store.Backend { return store.Memory().Backend })
}

func TestDir(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() store.Backend {
		return store.Dir(filepath.Join(t.TempDir(), "new"), nil).Backend
	})
}

func stack(name string) *state.Stack {
	return &state.Stack{Identity: preproc.Identify(state.Identity{Name: name}), Status: state.CreateComplete}
}

func TestNothingEscapesTheRoot(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	s := store.Dir(root, nil)
	for _, name := range []string{"..", "../x", "a/b", `a\b`, "/x", ".hidden", "a\n", strings.Repeat("a", 129)} {
		_, loadErr := s.Load(t.Context(), name)
		if _, err := s.Save(t.Context(), stack(name)); !errors.Is(err, store.ErrInvalidName) || !errors.Is(loadErr, store.ErrInvalidName) {
			t.Errorf("%q: %v, %v", name, loadErr, err)
		}
	}
	if err := errors.Join(os.Symlink(outside, filepath.Join(root, "folder")), os.Mkdir(filepath.Join(root, "file"), 0o700),
		os.Symlink(filepath.Join(outside, "lock"), filepath.Join(root, "file", "lock"))); err != nil {
		t.Skip("symbolic links cannot be made here:", err)
	}
	for _, name := range []string{"folder", "file"} {
		_, err := s.Save(t.Context(), stack(name))
		if written, _ := os.ReadDir(outside); err == nil || len(written) > 0 {
			t.Errorf("through a linked %s: %v, %v", name, err, written)
		}
	}
}

func TestSaveRefusals(t *testing.T) {
	dir := t.TempDir()
	s := store.Dir(dir, nil)
	saved, err := s.Save(t.Context(), stack("a"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := s.Save(t.Context(), stack("a")); !errors.Is(err, store.ErrStale) {
		t.Errorf("an older revision: %v", err)
	}
	secret := *saved
	secret.Resources = []*state.Resource{{LogicalID: "A", Type: "T", PhysicalID: "hunter2", SecretID: true}}
	if _, err := s.Save(t.Context(), &secret); !errors.Is(err, state.ErrNoKey) {
		t.Errorf("a secret and no sealer: %v", err)
	}
	if _, err := s.Save(t.Context(), saved); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(filepath.Join(dir, "a", "state.json")); err != nil {
		t.Fatal(err)
	}
	if _, err := s.Load(t.Context(), "a"); !errors.Is(err, state.ErrDamaged) {
		t.Errorf("a state that has gone missing: %v", err)
	}
}

func TestLookup(t *testing.T) {
	s, child, user, gone, abroad := store.Memory(), stack("net-Child"), stack("user"), stack("gone"), stack("abroad")
	export := func(name string) []state.Output {
		return []state.Output{{Name: "O", Value: value.String("of " + name), Export: value.String(name)}}
	}
	net := stack("net")
	net.Resources = []*state.Resource{{LogicalID: "Child", Type: state.StackType, Child: child}}
	child.Outputs, user.Imports = export("vpc"), []string{"vpc"}
	gone.Status, gone.Outputs, gone.Imports = state.DeleteComplete, export("old"), user.Imports
	abroad.Region, abroad.Outputs = "eu-west-1", export("far")
	for _, each := range []*state.Stack{net, user, gone, abroad} {
		if _, err := s.Save(t.Context(), each); err != nil {
			t.Fatal(err)
		}
	}
	for q, want := range map[intrinsic.Query]string{
		{Kind: intrinsic.QueryExport, Name: "vpc"}:                                           "of vpc",
		{Kind: intrinsic.QueryExporter, Name: "vpc"}:                                         "net-Child",
		{Kind: intrinsic.QueryImporters, Name: "vpc"}:                                        `["user"]`,
		{Kind: intrinsic.QueryExporter, Name: "old"}:                                         "(none)",
		{Kind: intrinsic.QueryExport, Name: "far"}:                                           "(none)",
		{Kind: intrinsic.QueryStackOutput, Name: "abroad", Detail: "O", Region: "eu-west-1"}: "of far",
	} {
		if got, err := s.Lookup(state.Identity{}).Lookup(t.Context(), q); err != nil || got.String() != want {
			t.Errorf("%v: got %v, %v; want %s", q, got, err, want)
		}
	}
	deleted := intrinsic.Query{Kind: intrinsic.QueryExport, Name: "old"}
	if got, err := s.Lookup(state.Identity{}).Lookup(t.Context(), deleted); !errors.Is(err, preproc.ErrNotFound) {
		t.Errorf("%v: got %v, %v", deleted, got, err)
	}
}

func ExampleStore_Save() {
	ctx, stacks := context.Background(), store.Memory()
	app := &state.Stack{Identity: state.Identity{Name: "app"}, Status: state.CreateComplete}
	if _, err := stacks.Save(ctx, app); err != nil {
		log.Fatal(err)
	}
	loaded, _ := stacks.Load(ctx, "app")
	fmt.Println(loaded.Status, loaded.Revision)

	_, err := stacks.Save(ctx, app)
	fmt.Println(err)
	// Output:
	// CREATE_COMPLETE 1
	// stack app: the stack has changed since its state was read: revision 0 is now 1
}
