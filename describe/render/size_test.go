package render_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/describe/render"
)

func numbered(n int, format string) string {
	return repeat(n, func(i int) string { return fmt.Sprintf(format, i, i+1) })
}

// shapes are edits whose causes or values could make a rendering grow faster than the plan.
var shapes = map[string]func(n int) string{
	"chain": func(n int) string {
		return "Resources:\n  T0: {Type: AWS::SNS::Topic, Properties: {TopicName: «a|b»}}\n" +
			numbered(n, "  T%[2]d: {Type: AWS::SNS::Topic, Properties: {TopicName: !Ref T%[1]d}}\n")
	},
	"readers": func(n int) string {
		return "Resources:\n  T0: {Type: AWS::SNS::Topic, Properties: {TopicName: «a|b»}}\n" +
			numbered(n, "  T%[2]d: {Type: AWS::SNS::Topic, Properties: {DisplayName: !Ref T0}}\n")
	},
	"conditions": func(n int) string {
		return "Parameters: {P: {Type: String, Default: «a|b»}}\nConditions:\n  C0: !Equals [!Ref P, a]\n" +
			numbered(n, "  C%[2]d: !And [!Condition C%[1]d, !Condition C0]\n") + "Resources:\n  Stays: {Type: AWS::SNS::Topic}\n" +
			numbered(n, "  T%[2]d: {Type: AWS::SNS::Topic, Condition: C"+fmt.Sprint(n)+"}\n")
	},
	"lines": func(n int) string {
		return "Resources: {P: {Type: AWS::SSM::Parameter, Properties: {Value: \"" + numbered(10*n,
			`same %d\n«old|new» %d\n`) + "\"}}}"
	},
}

func TestOutputIsLinear(t *testing.T) {
	for name, shape := range shapes {
		small, large := planEdit(shape(100)), planEdit(shape(400))
		for form, r := range renderers {
			if full := render.WithDetail(render.Full); len(r.of(t, large, full)) > 5*len(r.of(t, small, full)) &&
				form != "md" {
				t.Errorf("%s as %s grows faster than the plan", name, form)
			}
		}
	}
}

func crowd(n int) string {
	return "Resources:\n  «Ledger: {Type: AWS::S3::Bucket}|»\n  Net: {Type: AWS::EC2::VPC, Properties: {CidrBlock: «a|b»}}\n" +
		numbered(n, "  Topic%d: {Type: AWS::SNS::Topic, Properties: {DisplayName: !Sub '${Net} «old|new» %d'}}\n")
}

func TestMarkdownLimit(t *testing.T) {
	plan := planEdit(crowd(1500))
	got := markdown.of(t, plan)
	wantAll(t, got, "**data-loss** `Ledger`", "| Replaced | `Net` |", "Left out to fit a comment:** ", " to update")
	if len(got) > 65536 || len(got) < 50000 {
		t.Errorf("the comment has %d bytes", len(got))
	}
	for limit := 2000; limit < 9000; limit += 250 {
		got := markdown.of(t, shop(), render.WithLimit(limit))
		if len(got) > limit || strings.Count(got, "<details>") != strings.Count(got, "</details>") ||
			!strings.Contains(got, "data-loss") {
			t.Errorf("%d bytes under a limit of %d:\n%s", len(got), limit, got)
		}
		if got != markdown.of(t, shop()) {
			wantAll(t, got, "Left out")
		}
	}
}

func TestMermaidLimit(t *testing.T) {
	got := mermaid.of(t, planEdit(crowd(600)))
	if wantAll(t, got, `"Ledger<br>`, "Left out: 452 resources"); len(got) > 50000 || strings.Count(got, "-->") > 500 {
		t.Errorf("the graph has %d bytes and %d arrows", len(got), strings.Count(got, "-->"))
	}
}

// BenchmarkRender times each form. Ten times the size should take about ten times as long.
func BenchmarkRender(b *testing.B) {
	for _, name := range []string{"chain", "readers", "conditions", "lines"} {
		for _, n := range []int{500, 5000} {
			plan := planEdit(shapes[name](n))
			for _, form := range []string{"txt", "md", "mmd", "json"} {
				b.Run(fmt.Sprintf("%s/%s/%d", name, form, n), func(b *testing.B) {
					for b.Loop() {
						if err := renderers[form](io.Discard, plan); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
