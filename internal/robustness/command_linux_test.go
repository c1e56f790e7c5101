package robustness_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

// scratch holds the command, once it is built.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "robustness"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // the system clears what is left
	m.Run()
}

var build = sync.OnceValue(func() error {
	// go test runs a test again only if a file that the test itself looked at has changed.
	err := fs.WalkDir(os.DirFS("../.."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (name == ".git" || name == "bench") {
			return fs.SkipDir
		}
		return nil
	})
	out, buildErr := exec.Command("go", "build", "-ldflags=-w", "-o", scratch, "../../examples/cfnset").CombinedOutput()
	if err = errors.Join(err, buildErr); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
})

// light reports whether to leave out the costly cases. The race detector does not reach into the command.
func light() bool {
	info, ok := debug.ReadBuildInfo()
	return testing.Short() || ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// files are texts by path.
type files map[string]string

// folder is where the command runs.
type folder struct {
	*testing.T
	dir  string
	home string
}

func newFolder(t *testing.T, content files) folder {
	t.Helper()
	t.Parallel()
	if err := build(); err != nil {
		t.Fatal(err)
	}
	f := folder{t, filepath.Join(t.TempDir(), "work"), t.TempDir()}
	f.write(content)
	return f
}

func (f folder) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f folder) write(content files) {
	f.Helper()
	for name, text := range content {
		path := filepath.Join(f.dir, name)
		f.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
	}
}

// read returns the files at or below a path.
func (f folder) read(path string) files {
	f.Helper()
	content := files{}
	f.must(filepath.WalkDir(filepath.Join(f.dir, path), func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(name)
		content[name] = string(data)
		return err
	}))
	return content
}

// caps hold each process to 1.5 GiB. Its 60 s of processor time only guard against a hang: the slowest needs about 1.
const caps = "ulimit -c 0; ulimit -d 1572864; ulimit -t 60; "

// shell runs a line of sh, in which the command can reach neither the user's key nor a real account. It returns
// both streams, and the exit code.
func (f folder) shell(line string) (output string, code int) {
	f.Helper()
	cmd := exec.CommandContext(f.Context(), "sh", "-c", caps+line)
	cmd.Dir, cmd.Env = f.dir, []string{
		"PATH=" + scratch + ":" + os.Getenv("PATH"), "HOME=" + f.home, "GOMEMLIMIT=1GiB", "GOMAXPROCS=2",
		"AWS_ACCESS_KEY_ID=fake", "AWS_SECRET_ACCESS_KEY=fake", "AWS_EC2_METADATA_DISABLED=true",
		"AWS_ENDPOINT_URL=http://127.0.0.1:9",
	}
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		f.must(err)
	}
	return string(out), cmd.ProcessState.ExitCode()
}

// succeeds runs the command, which must succeed.
func (f folder) succeeds(args string) string {
	f.Helper()
	out, code := f.shell("cfnset " + args)
	if code != 0 {
		f.Fatalf("%s: exit code %d\n%.1000s", args, code, out)
	}
	return out
}

// fails runs the command, which must refuse in the words given.
func (f folder) fails(args, words string) string {
	f.Helper()
	out, code := f.shell("cfnset " + args)
	if code != 1 || !strings.Contains(out, words) {
		f.Errorf("%s: exit code %d, want 1 and %q\n%.1000s", args, code, words, out)
	}
	return out
}

// inEachFormat returns the arguments with each of a plan's formats.
func inEachFormat(args string) (all []string) {
	for _, format := range []string{"text -v", "json", "markdown", "mermaid", "aws", "aws-values"} {
		all = append(all, args+" --format "+format)
	}
	return all
}

// tour returns a run of every subcommand, which deploys the template a and then updates it to b.
func tour(inputsOfA, inputsOfB, executing string) []string {
	const state = " --state state "
	return append(inEachFormat("plan a b "+inputsOfB),
		"diff a b", "expand b "+inputsOfB, "expand b --format json "+inputsOfB, "validate b "+inputsOfB,
		"apply -y a"+state+inputsOfA+" "+executing, "plan b --out plan"+state+inputsOfB, "show plan",
		"apply -y --plan plan"+state+executing, "show"+state, "show --format json"+state,
		"events"+state, "events --format json"+state, "drift"+state,
	)
}
