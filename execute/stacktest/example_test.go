package stacktest_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/stacktest"
)

func ExampleDeploy() {
	_ = func(t *testing.T) { // func TestQueue(t *testing.T)
		s := stacktest.Deploy(t, "testdata/app.yaml")
		s.Has("Jobs", `QueueName: jobs-dev`)
		s.Lacks("Alerts")
		s.Update("testdata/app.yaml", stacktest.WithParameter("Token", "rotated")).NoReplacements()
	}
}

func ExampleEach() {
	_ = func(t *testing.T) { // func TestEveryStage(t *testing.T)
		stacktest.Each(t, "testdata/app.yaml", func(_ *testing.T, s *stacktest.Stack) {
			s.Has("Jobs", `QueueName: !Sub jobs-${Stage}`)
		})
	}
}

func ExampleCmpOptions() {
	fmt.Println(cmp.Equal(value.List(value.Int(80)), value.Strings("80"), stacktest.CmpOptions()))
	// Output: true
}
