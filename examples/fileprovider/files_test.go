package main

import (
	"errors"
	"os"
	"testing"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/provider/providertest"
)

func folder(t *testing.T) *os.Root {
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = root.Close() })
	return root
}

func TestContract(t *testing.T) {
	providertest.Run(t, Route(folder(t)), providertest.Case{
		Create:  File{Name: "a.txt", Content: "one"},
		Update:  File{Name: "a.txt", Content: "two"},
		Replace: File{Name: "b.txt", Content: "one"},
	})
}

func TestNamesStayInTheFolder(t *testing.T) {
	files := Route(folder(t)).Provider
	for _, name := range []string{"", "..", "../a", "/", "a/b", ".drafts"} {
		_, err := files.Create(t.Context(), provider.Request{Token: "t", Inputs: value.Map().With("Name", value.String(name))})
		if !errors.Is(err, provider.InvalidRequest) {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
