package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
)

var kills = flag.Int("kills", 15, "how many times TestKilledAtRandom kills the command")

// workspace is a folder with a state, and a template in which each generation replaces, updates, adds and removes.
type workspace struct {
	t   *testing.T
	dir string
}

func (w workspace) apply(generation int, latency string) *exec.Cmd {
	text := "Resources:\n"
	for i := range 6 {
		text += fmt.Sprintf(`
  Net%[1]d: {Type: "AWS::EC2::VPC", Properties: {CidrBlock: 10.%[2]d.0.0/16}}
  Sub%[1]d: {Type: "AWS::EC2::Subnet", Properties: {VpcId: !Ref Net%[1]d}}
  Note%[1]d: {Type: "AWS::SSM::Parameter", Properties: {Type: String, Value: !Ref Sub%[1]d}}
  Queue%[1]dOf%[3]d: {Type: "AWS::SQS::Queue"}`, i, generation%200, generation%3)
	}
	file := filepath.Join(w.dir, fmt.Sprint(generation, ".yaml"))
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		w.t.Fatal(err)
	}
	cmd := exec.CommandContext(w.t.Context(), "cfnset", "apply", "--yes", "--state", w.dir, "--sim-latency", latency, file)
	cmd.Env = isolated(w.dir)
	return cmd
}

// start runs cmd until it has begun to execute. wait then returns the rest of its progress, and how it ended.
func (w workspace) start(cmd *exec.Cmd) (wait func() (string, error)) {
	progress, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		w.t.Fatal(err)
	}
	lines, seen := bufio.NewReader(progress), ""
	for !strings.Contains(seen, "_IN_PROGRESS") {
		line, err := lines.ReadString('\n')
		if seen += line; err != nil {
			w.t.Fatalf("the command ended before it began: %s", seen)
		}
	}
	return func() (string, error) {
		rest, _ := io.ReadAll(lines)
		return seen + string(rest), cmd.Wait()
	}
}

// settled checks that the state lists just what exists.
func (w workspace) settled(status state.Status) {
	w.t.Helper()
	stack, err := store.Dir(w.dir, nil).Load(w.t.Context(), "demo")
	if err != nil {
		w.t.Fatal(err)
	}
	cloud, err := sim.Open(w.t.Context(), filepath.Join(w.dir, ".sim"), nil)
	if err != nil {
		w.t.Fatal(err)
	}
	var listed, existing []string
	for _, r := range stack.All() {
		listed = append(listed, r.PhysicalID)
	}
	for _, r := range cloud.Inventory() {
		existing = append(existing, r.PhysicalID)
	}
	slices.Sort(listed)
	slices.Sort(existing)
	if diff := cmp.Diff(listed, existing); diff != "" || stack.Status != status || len(listed) != 24 {
		w.t.Errorf("the stack is %s with %d resources (-state +cloud):\n%s", stack.Status, len(listed), diff)
	}
	if err := cloud.Close(); err != nil {
		w.t.Fatal(err)
	}
}

func (w workspace) finish(generation int) {
	w.t.Helper()
	if out, err := w.apply(generation, "0s").CombinedOutput(); err != nil {
		w.t.Fatalf("%v: %s", err, out)
	}
}

func TestKilledAtRandom(t *testing.T) {
	t.Parallel()
	w, random, interrupted := workspace{t, t.TempDir()}, rand.New(rand.NewPCG(1, 2)), 0
	for generation := 0; interrupted < *kills; generation++ {
		cmd := w.apply(generation, "8ms")
		wait := w.start(cmd)
		time.Sleep(time.Duration(random.Int64N(int64(70 * time.Millisecond))))
		_ = cmd.Process.Kill() // it may have finished
		if progress, _ := wait(); !cmd.ProcessState.Exited() {
			interrupted++
		} else if !cmd.ProcessState.Success() {
			t.Fatalf("generation %d failed: %s", generation, progress)
		}
		if generation%5 == 4 { // otherwise the next run has to resume, and is killed in turn
			w.finish(generation)
			w.settled(state.UpdateComplete)
		}
	}
	w.finish(199)
	w.settled(state.UpdateComplete)
}

func TestOnlyOneGetsTheLockAndCtrlCRollsBack(t *testing.T) {
	if t.Parallel(); runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt to one process")
	}
	w := workspace{t, t.TempDir()}
	w.finish(0)
	first := w.apply(1, "700ms")
	wait := w.start(first)
	if out, err := w.apply(2, "0s").CombinedOutput(); err == nil || !strings.Contains(string(out), store.ErrLocked.Error()) {
		t.Errorf("the second run gives %v: %s", err, out)
	}
	if err := first.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if progress, _ := wait(); first.ProcessState.ExitCode() != 1 || !strings.Contains(progress, "Stopping") {
		t.Errorf("exit code %d after: %s", first.ProcessState.ExitCode(), progress)
	}
	w.settled(state.UpdateRollbackComplete)
}
