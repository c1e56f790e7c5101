package describe_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
)

// repeat joins line(0) to line(n-1).
func repeat(n int, line func(i int) string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(line(i))
	}
	return b.String()
}

// services is an ordinary stack of n resources, in which every twentieth is edited.
func services(n int) string {
	return "Parameters: {Stage: {Type: String, Default: prod}}\nConditions: {Prod: !Equals [!Ref Stage, prod]}\nResources:\n" +
		repeat(n/2, func(i int) string {
			suffix := ""
			if i%10 == 0 {
				suffix = "«|-v2»"
			}
			return fmt.Sprintf(`  Queue%[1]d:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub "${AWS::StackName}-%[1]d%[2]s"
      MessageRetentionPeriod: !If [Prod, 1209600, 86400]
      Tags: [{Key: stage, Value: !Ref Stage}, {Key: team, Value: payments}]
  Role%[1]d:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Statement: [{Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: lambda.amazonaws.com}}]
      Policies:
        - PolicyName: work
          PolicyDocument:
            Statement: [{Effect: Allow, Action: ["sqs:ReceiveMessage", "sqs:DeleteMessage"], Resource: !GetAtt Queue%[1]d.Arn}]
`, i, suffix)
		})
}

const firstTopic = "Resources:\n  T0: {Type: 'AWS::SNS::Topic', Properties: {TopicName: «a|b»}}\n"

// shapes are edits of a given size, most of them awkward.
var shapes = []struct {
	name string
	edit func(n int) string
}{
	{"services", services},
	{"chain", func(n int) string {
		return firstTopic + repeat(n, func(i int) string {
			return fmt.Sprintf("  T%d: {Type: 'AWS::SNS::Topic', Properties: {TopicName: !Sub '${T%d.TopicName}x'}}\n", n-i, n-i-1)
		})
	}},
	{"readers", func(n int) string {
		return firstTopic + repeat(n, func(i int) string {
			return fmt.Sprintf("  S%d: {Type: 'AWS::SNS::Subscription', Properties: {Protocol: sqs, TopicArn: !Ref T0}}\n", i)
		})
	}},
	{"reads-all", func(n int) string {
		return "Resources:\n" + repeat(n, func(i int) string {
			return fmt.Sprintf("  T%d: {Type: 'AWS::SNS::Topic', Properties: {TopicName: «a|b»%d}}\n", i, i)
		}) + "  P: {Type: 'AWS::SSM::Parameter', Properties: {Type: String, Value: !Join [',', [" +
			repeat(n, func(i int) string { return fmt.Sprintf("!Ref T%d, ", i) }) + "]]}}\n"
	}},
	{"shared-conditions", func(n int) string {
		return "Parameters: {P: {Type: String}}\nConditions:\n  C0: !Equals [!Ref P, «a|b»]\n" + repeat(100, func(i int) string {
			return fmt.Sprintf("  C%d: !Or [!Condition C%[2]d, !Not [!Condition C%[2]d]]\n", i+1, i)
		}) + "Resources:\n" + repeat(n, func(i int) string {
			return fmt.Sprintf("  Q%d: {Type: 'AWS::SQS::Queue', Condition: C100, Properties: {DelaySeconds: !If [C99, 1, 2]}}\n", i)
		})
	}},
	{"huge-policy", func(n int) string {
		return "Resources:\n  P:\n    Type: AWS::IAM::ManagedPolicy\n    Properties:\n      PolicyDocument:\n        Statement:\n" +
			repeat(n, func(i int) string {
				return fmt.Sprintf("          - {Effect: Allow, Action: 's3:«Get|Put»Object', Resource: 'arn:aws:s3:::b%d/*'}\n", i)
			})
	}},
	{"all-renamed", func(n int) string {
		return "Resources:\n" + repeat(n, func(i int) string {
			return fmt.Sprintf("  «Old|New»%d: {Type: 'AWS::SQS::Queue', Properties: {QueueName: q%d}}\n", i, i)
		})
	}},
	{"outputs", func(n int) string {
		return firstTopic + "Parameters:\n" + repeat(n, func(i int) string {
			return fmt.Sprintf("  P%d: {Type: String, NoEcho: true, Default: «a|b»}\n", i)
		}) + "Outputs:\n" + repeat(n, func(i int) string { return fmt.Sprintf("  O%d: {Value: !Sub '${T0}${P%d}'}\n", i, i) })
	}},
}

// BenchmarkBytesToPlan times parsing both sides and planning, with nothing kept between runs.
func BenchmarkBytesToPlan(b *testing.B) {
	for _, n := range []int{50, 500, 5000} {
		before, after := sides(services(n))
		asJSON := func(text string) string { return string(mustLoad(b, "t.yaml", text).Root().AppendJSON(nil)) }
		for _, format := range []struct{ name, before, after string }{{"json", asJSON(before), asJSON(after)}, {"yaml", before, after}} {
			b.Run(fmt.Sprintf("%s/%d", format.name, n), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					mustDiff(b, mustLoad(b, "before", format.before), mustLoad(b, "after", format.after))
				}
			})
		}
	}
}

func mustDiff(b *testing.B, before, after *template.Template) {
	if plan, err := describe.Diff(b.Context(), before, after); err != nil || !plan.HasChanges() {
		b.Fatalf("plan = %v, %v", plan, err)
	}
}

// BenchmarkShapes times planning alone. Ten times the size should take about ten times as long.
func BenchmarkShapes(b *testing.B) {
	for _, shape := range shapes {
		for _, n := range []int{500, 5000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				old, next := sides(shape.edit(n))
				before, after := mustLoad(b, "before", old), mustLoad(b, "after", next)
				for b.Loop() {
					mustDiff(b, before, after)
				}
			})
		}
	}
}

// BenchmarkHierarchy plans children of 250 resources each, from their bytes.
func BenchmarkHierarchy(b *testing.B) {
	for _, children := range []int{1, 10} {
		files := map[string]string{"root.yaml": "Resources:\n"}
		for i := range children {
			name := fmt.Sprintf("child%d.yaml", i)
			files[name] = services(250)
			files["root.yaml"] += fmt.Sprintf("  C%d: %s\n", i, stackOf(name, ""))
		}
		old, next := fileSides(files)
		b.Run(fmt.Sprint(250*children), func(b *testing.B) {
			for b.Loop() {
				if _, err := diffRoots(b, old, next); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
