package sim_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
)

func open(t testing.TB, dir string, sealer state.Sealer) *sim.Cloud {
	t.Helper()
	c, err := sim.Open(t.Context(), dir, sealer)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { closeCloud(t, c) })
	return c
}

func closeCloud(t testing.TB, c *sim.Cloud) {
	t.Helper()
	if err := c.Close(); err != nil {
		t.Error(err)
	}
}

func readLog(t *testing.T, dir string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, "inventory.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func folderWith(t *testing.T, log []byte) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "inventory.jsonl"), log, 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAKillAtAnyPointLosesNoCallThatReturned(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir, nil)
	var (
		sizes       []int
		inventories [][]sim.Resource
	)
	mark := func() { sizes, inventories = append(sizes, len(readLog(t, dir))), append(inventories, c.Inventory()) }
	mark()
	req := request("A", queue, value.Map())
	made := must(t, c, provider.OpCreate, req)
	mark()
	next := about(req, made)
	next.Inputs, next.StackTags = parse(t, `{"DelaySeconds": 1.10}`), map[string]string{"team": "a"}
	must(t, c, provider.OpUpdate, next)
	mark()
	must(t, c, provider.OpDelete, about(next, made))
	mark()
	log := readLog(t, dir)
	for i, size := range sizes {
		for _, cut := range []int{size, size + 1, size + 40, sizes[min(i+1, len(sizes)-1)] - 1} {
			dir := folderWith(t, log[:max(size, min(cut, len(log)))])
			again := open(t, dir, nil)
			if diff := cmp.Diff(inventories[i], again.Inventory()); diff != "" {
				t.Fatalf("cut at %d: %s", cut, diff)
			}
			if id := must(t, again, provider.OpCreate, req).PhysicalID; id != made.PhysicalID {
				t.Errorf("cut at %d: the token gave %s, not %s", cut, id, made.PhysicalID)
			}
			if id := must(t, again, provider.OpCreate, request("A", queue, value.Map())).PhysicalID; id == made.PhysicalID {
				t.Errorf("cut at %d: a new token gave the old id", cut)
			}
			want := again.Inventory()
			closeCloud(t, again)
			if diff := cmp.Diff(want, open(t, dir, nil).Inventory()); diff != "" {
				t.Fatalf("written on after a cut at %d: %s", cut, diff)
			}
		}
	}
}

func TestDamageNamesTheFile(t *testing.T) {
	for _, log := range []string{"", "{}\n", "{\"cfnset_sim\":1}\nnonsense\n", "{\"cfnset_sim\":1}\n{\"Snapshot\":{}}\n"} {
		if _, err := sim.Open(
			t.Context(),
			folderWith(t, []byte(log)),
			nil,
		); !strings.Contains(
			fmt.Sprint(err),
			"inventory.jsonl",
		) {
			t.Errorf("%q: got %v", log, err)
		}
	}
}

func TestOneCloudHasTheFolder(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir, nil)
	if _, err := sim.Open(t.Context(), dir, nil); !errors.Is(err, sim.ErrInUse) {
		t.Errorf("a second Open: %v", err)
	}
	closeCloud(t, c)
	if _, err := c.Create(t.Context(), request("A", queue, value.Map())); !errors.Is(err, os.ErrClosed) {
		t.Errorf("a create after Close: %v", err)
	}
}

func TestSecretsAreSealed(t *testing.T) {
	sealer, err := state.NewSealer(make([]byte, state.KeySize))
	if err != nil {
		t.Fatal(err)
	}
	dir, secret := t.TempDir(), value.String("hunter2").Secret()
	c := open(t, dir, sealer)
	named := request("Named", queue, value.Map().With("QueueName", secret))
	made := must(t, c, provider.OpCreate, named)
	database := request("Data", "AWS::RDS::DBInstance", parse(t, `{"MasterUserPassword": "hunter2"}`))
	database = about(database, must(t, c, provider.OpCreate, database))
	must(t, c, provider.OpSnapshot, database)
	closeCloud(t, c)
	if log := readLog(t, dir); bytes.Contains(log, []byte("hunter2")) {
		t.Fatalf("in the clear: %s", log)
	}

	keyless := open(t, dir, nil)
	database.Token = provider.NewToken()
	must(t, keyless, provider.OpDelete, database)
	if _, err := keyless.Create(
		t.Context(),
		request("New", topic, value.Map().With("DisplayName", secret)),
	); !errors.Is(
		err,
		state.ErrNoKey,
	) {
		t.Errorf("a secret with no key: %v", err)
	}
	closeCloud(t, keyless)

	c = open(t, dir, sealer)
	if found := must(t, c, provider.OpRead, about(named, made)); !found.Ref.IsSecret() || !found.Ref.Equal(made.Ref) ||
		len(c.Inventory()) != 1 || len(c.Snapshots()) != 1 {
		t.Errorf("got %v, and %v", found, c.Inventory())
	}
}

func TestTheLogIsCompacted(t *testing.T) {
	dir := t.TempDir()
	c, kept := open(t, dir, nil), request("Kept", queue, value.Map())
	first := must(t, c, provider.OpCreate, kept)
	seen := map[string]bool{}
	const rounds = 3000
	for range rounds {
		req := request("Brief", "AWS::EC2::InternetGateway", value.Map())
		made := must(t, c, provider.OpCreate, req)
		seen[made.PhysicalID] = true
		must(t, c, provider.OpDelete, about(req, made))
	}
	closeCloud(t, c)
	if lines := bytes.Count(readLog(t, dir), []byte("\n")); lines > 2*rounds-1000 || len(seen) != rounds {
		t.Errorf("%d lines and %d ids after %d rounds", lines, len(seen), rounds)
	}
	c = open(t, dir, nil)
	if must(t, c, provider.OpCreate, kept).PhysicalID != first.PhysicalID || len(c.Inventory()) != 1 {
		t.Errorf("the token of a living resource was forgotten: %v", c.Inventory())
	}
	id := must(t, c, provider.OpCreate, request("Brief", "AWS::EC2::InternetGateway", value.Map())).PhysicalID
	if seen[id] {
		t.Errorf("%s came twice", id)
	}
}
