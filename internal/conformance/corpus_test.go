package conformance_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
)

// corpus returns a path within the corpus, and skips the test if there is none.
func corpus(t testing.TB, parts ...string) string {
	t.Helper()
	root := os.Getenv("CFNSET_CORPUS")
	if root == "" {
		t.Skip("CFNSET_CORPUS is not set, so the public cases are not run")
	}
	return filepath.Join(append([]string{root}, parts...)...)
}

// readFile returns a file's content.
func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// readJSON decodes a file into what target points to.
func readJSON(t testing.TB, path string, target any) {
	t.Helper()
	if err := json.Unmarshal(readFile(t, path), target); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
}
