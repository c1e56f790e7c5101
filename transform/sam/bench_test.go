package sam_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/transform/sam"
)

// behindAPI returns a template with that many functions, each on a path of its own.
func behindAPI(functions int) string {
	var text strings.Builder
	text.WriteString("Resources:\n")
	for i := range functions {
		fmt.Fprintf(&text, `  Function%[1]d:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: s3://artifacts/%[1]d.zip
      Handler: app.handler
      Runtime: python3.13
      Events: {Get: {Type: Api, Properties: {Path: /items%[1]d, Method: get}}}
`, i)
	}
	return text.String()
}

func BenchmarkFunctionsBehindAPI(b *testing.B) {
	for _, n := range []int{1, 25, 100, 200, 400} {
		source := parse(b, behindAPI(n))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				expand(b, source, sam.Config{})
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/function")
		})
	}
}

func BenchmarkMixed(b *testing.B) {
	for _, source := range mixed(b) {
		b.Run(source.Name(), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				expand(b, source, sam.Config{})
			}
		})
	}
}
