package awsview_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/describe/awsview"
)

// chain returns topics that each read the one before, so that renaming the first replaces them all.
func chain(n int, first string) string {
	var b strings.Builder
	fmt.Fprintf(&b, "Resources:\n  T0: {Type: AWS::SNS::Topic, Properties: {TopicName: %s}}\n  Root: {Type: AWS::SNS::Topic}\n", first)
	for i := 1; i < n-1; i++ {
		fmt.Fprintf(&b, "  T%d: {Type: AWS::SNS::Topic, Properties: {TopicName: !GetAtt T%d.TopicName, DisplayName: !Sub '${Root}-%d'}}\n",
			i, i-1, i)
	}
	return b.String()
}

func BenchmarkDescribe(b *testing.B) {
	for _, n := range []int{500, 5000} {
		plan := diff(b, chain(n, "one"), chain(n, "two"))
		for _, values := range []bool{false, true} {
			b.Run(fmt.Sprintf("resources=%d/values=%v", n, values), func(b *testing.B) {
				for b.Loop() {
					if set := view(b, plan, awsview.Options{PropertyValues: values}); len(set.Changes) != n-1 {
						b.Fatalf("got %d changes, want %d", len(set.Changes), n-1)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/resource")
			})
		}
	}
}
