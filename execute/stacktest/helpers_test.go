package stacktest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

const app = "testdata/app.yaml"

// write saves a template in a folder of its own.
func write(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "stack.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// edited saves a copy of app with some texts replaced.
func edited(t testing.TB, oldNew ...string) string {
	t.Helper()
	text, err := os.ReadFile(app)
	if err != nil {
		t.Fatal(err)
	}
	return write(t, strings.NewReplacer(oldNew...).Replace(string(text)))
}

// spy is a test that keeps its failures, each with the file that package testing would blame.
type spy struct {
	testing.TB
	helpers map[string]bool
	output  string
	blamed  []string
}

func callers() *runtime.Frames {
	pcs := make([]uintptr, 32)
	return runtime.CallersFrames(pcs[:runtime.Callers(3, pcs)])
}

func (s *spy) Helper() {
	frame, _ := callers().Next()
	s.helpers[frame.Function] = true
}

func (s *spy) record(frames *runtime.Frames, message string) {
	frame, _ := frames.Next()
	for s.helpers[frame.Function] {
		frame, _ = frames.Next()
	}
	s.output, s.blamed = s.output+message+"\n", append(s.blamed, frame.File)
}

func (s *spy) Errorf(format string, args ...any) { s.record(callers(), fmt.Sprintf(format, args...)) }

func (s *spy) Fatalf(format string, args ...any) {
	s.record(callers(), fmt.Sprintf(format, args...))
	runtime.Goexit()
}

// fails checks that test fails at its own line, says all that is wanted, and shows no secret.
func fails(t *testing.T, test func(testing.TB), want ...string) {
	t.Helper()
	s, done := &spy{TB: t, helpers: map[string]bool{}}, make(chan struct{})
	go func() {
		defer close(done)
		test(s)
	}()
	<-done
	if t.Log(s.output); s.blamed == nil {
		t.Fatal("it passed")
	}
	for _, file := range s.blamed {
		if !strings.HasSuffix(file, "_test.go") {
			t.Errorf("the failure is placed in %s", file)
		}
	}
	got := strings.Join(strings.Fields(s.output), " ") // go-cmp varies its spaces on purpose
	for _, text := range want {
		if !strings.Contains(got, text) {
			t.Errorf("the failure does not say %q", text)
		}
	}
	if strings.Contains(got, "hunter") {
		t.Error("the failure shows a secret")
	}
}
