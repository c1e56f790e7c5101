package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func Example() {
	main()
	// Output:
	// add Message, add Checksum, then CREATE_COMPLETE
	//   SHA256SUMS 2cf24dba
	//   a.txt      hello
	//   theirs.txt not ours
	// update Message, update Checksum, then UPDATE_COMPLETE
	//   SHA256SUMS 8f434346
	//   a.txt      hi
	//   theirs.txt not ours
	// replace Message, update Checksum, then UPDATE_COMPLETE
	//   SHA256SUMS 8f434346
	//   b.txt      hi
	//   theirs.txt not ours
	// update Message, update Checksum, add ExtraFile, then UPDATE_ROLLBACK_COMPLETE
	//   SHA256SUMS 8f434346
	//   b.txt      hi
	//   theirs.txt not ours
	// remove Message, remove Checksum, then DELETE_COMPLETE
	//   theirs.txt not ours
}

func TestTheGuideQuotesCompiledCode(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(filepath.FromSlash(name))
		if err != nil {
			t.Fatal(err)
		}
		return strings.Join(strings.Fields(string(text)), " ")
	}
	code := read("files.go") + read("files_test.go") + read("main.go") + read("../../execute/provider/example_test.go")
	blocks := regexp.MustCompile("```go (.*?) ```").FindAllStringSubmatch(read("../../docs/writing-providers.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the guide has no code")
	}
	for _, block := range blocks {
		if !strings.Contains(code, block[1]) {
			t.Errorf("no file has: %s", block[1])
		}
	}
}
