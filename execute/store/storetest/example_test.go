package storetest_test

import (
	"testing"

	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/execute/store/storetest"
)

func ExampleRun() {
	_ = func(t *testing.T) { // func TestMyBackend(t *testing.T)
		storetest.Run(t, func(t *testing.T) func() store.Backend {
			folder := t.TempDir()
			return func() store.Backend { return store.Dir(folder, nil).Backend() }
		})
	}
}
