package describe_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/transform"
)

// diffFiles plans root.yaml, with each side's nested templates from its own source.
func diffFiles(t testing.TB, files map[string]string) (*describe.Plan, error) {
	t.Helper()
	old, next := fileSides(files)
	return diffRoots(t, old, next)
}

func fileSides(files map[string]string) (_, _ fstest.MapFS) {
	old, next := fstest.MapFS{}, fstest.MapFS{}
	for name, edit := range files {
		before, after := sides(edit)
		old[name], next[name] = &fstest.MapFile{Data: []byte(before)}, &fstest.MapFile{Data: []byte(after)}
	}
	return old, next
}

func diffRoots(t testing.TB, old, next fstest.MapFS) (*describe.Plan, error) {
	return describe.Diff(t.Context(),
		mustLoad(t, "root.yaml", string(old["root.yaml"].Data)), mustLoad(t, "root.yaml", string(next["root.yaml"].Data)),
		describe.WithBeforeFetcher(transform.Files{FS: old}), describe.WithFetcher(transform.Files{FS: next}))
}

func stackOf(url, rest string) string {
	return fmt.Sprintf(`{Type: "AWS::CloudFormation::Stack", Properties: {TemplateURL: %q, %s}}`, url, rest)
}

const (
	networks = `
Resources:
  Main: {Type: "AWS::EC2::VPC", Properties: {CidrBlock: «10.0.0.0/16|10.1.0.0/16»}}
  Spare: {Type: "AWS::EC2::VPC", Properties: {CidrBlock: 10.9.0.0/16}}
Outputs: {Main: {Value: !Ref Main}, Spare: {Value: !Ref Spare}}`
	fence = `
Parameters: {Vpc: {Type: String, Default: ""}}
Conditions: {HasVpc: !Not [!Equals [!Ref Vpc, ""]]}
Resources:
  Fence: {Type: "AWS::EC2::SecurityGroup", Condition: HasVpc, Properties: {GroupDescription: x, VpcId: !Ref Vpc}}
  Logs: {Type: "AWS::Logs::LogGroup"}`
	pair = `
Parameters: {Vpcs: {Type: "List<AWS::EC2::VPC::Id>"}}
Resources:
  First: {Type: "AWS::EC2::RouteTable", Properties: {VpcId: !Select [0, !Ref Vpcs]}}
  Second: {Type: "AWS::EC2::RouteTable", Properties: {VpcId: !Select [1, !Ref Vpcs]}}`
	keep = "\nResources:\n  Keep: {Type: 'AWS::SNS::Topic'}\n  "
)

func TestNestedStacks(t *testing.T) {
	for _, tc := range []struct{ name, root, want string }{
		{"a grandchild's replacement reaches only the readers of its output", keep + "Mid: " + stackOf("sub/mid.yaml", "") +
			"\n  A: " + stackOf("fence.yaml", "Parameters: {Vpc: !GetAtt Mid.Outputs.Main}") +
			"\n  B: " + stackOf("fence.yaml", "Parameters: {Vpc: !GetAtt Mid.Outputs.Spare}"),
			"Mid update, Mid/Net update, Mid/Net/Main replace, A update, A/Fence replace"},
		{"a joined list of ids comes apart again", keep + "Net: " + stackOf("net.yaml", "") + "\n  A: " +
			stackOf("pair.yaml", `Parameters: {Vpcs: !Sub "${Net.Outputs.Spare}, ${Net.Outputs.Main}"}`),
			"Net update, Net/Main replace, A update, A/Second replace"},
		{"a text that holds a new id is still not empty", keep + "Net: " + stackOf("net.yaml", "") + "\n  A: " +
			stackOf("fence.yaml", `Parameters: {Vpc: !Sub "x${Net.Outputs.Main}"}`),
			"Net update, Net/Main replace, A update, A/Fence replace"},
		{"a removed child takes its resources with it", keep + "«A: " + stackOf("fence.yaml", "") + "|»", "A remove, A/Logs remove"},
		{"a retained child keeps them", keep + "«A: {DeletionPolicy: Retain, " + stackOf("fence.yaml", "")[1:] + "|»", "A remove"},
		{"a child's unknown condition defers its resources", open + keep + "A: {«|Condition: Prod, »" + stackOf("fence.yaml", "")[1:],
			"A remove?/update, A/Logs remove?"},
		{"a parameter that may not be passed falls back on its default", open + keep +
			"A: " + stackOf("fence.yaml", `Parameters: {Vpc: !If [Prod, vpc-1, «""|!Ref AWS::NoValue»]}`), "A update?"},
		{"a child's tags reach its resources", keep + "A: " + stackOf("fence.yaml", "Tags: [{Key: k, Value: «a|b»}]"), "A update, A/Logs update"},
		{"an untouched child out of reach stays quiet", keep + "A: " + stackOf("gone.yaml", ""), ""},
		{"a touched one has an unknown effect", keep + "A: " + stackOf("gone.yaml", "Parameters: {X: «1|2»}") +
			"\n  Q: {Type: 'AWS::SQS::Queue', Properties: {QueueName: !GetAtt A.Outputs.Name}}", "A update (unknown), Q maybe-replace"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			plan, err := diffFiles(t, map[string]string{
				"root.yaml": tc.root, "fence.yaml": fence, "net.yaml": networks, "pair.yaml": pair,
				"sub/mid.yaml": keep + "Net: " + stackOf("../net.yaml", "") +
					"\nOutputs: {Main: {Value: !GetAtt Net.Outputs.Main}, Spare: {Value: !GetAtt Net.Outputs.Spare}}",
			})
			if err != nil {
				t.Fatal(err)
			}
			if got := outline(plan); got != tc.want {
				t.Errorf("plan = %q, want %q", got, tc.want)
			}
		})
	}
}

func TestCauseInAChildLeadsBackToTheParent(t *testing.T) {
	plan, err := diffFiles(t, map[string]string{
		"root.yaml": keep + "A: " + stackOf("fence.yaml", "Parameters: {Vpc: «vpc-1|vpc-2»}"), "fence.yaml": fence,
	})
	if err != nil {
		t.Fatal(err)
	}
	want := "parameter Vpc:2 (edit Properties.Parameters.Vpc:4)"
	if got := causeText(plan.Resource("A/Fence").Changes[0].Causes); got != want {
		t.Errorf("causes = %q, want %q", got, want)
	}
}

func TestWhatIsPassedToNoEchoIsSecret(t *testing.T) {
	for _, entry := range []string{
		"A: " + stackOf("a.yaml", "Parameters: {Key: «a|b»}"), "«|A: " + stackOf("a.yaml", "Parameters: {Key: a}") + "»",
	} {
		plan, err := diffFiles(t, map[string]string{"root.yaml": keep + entry, "a.yaml": "Parameters: {Key: {Type: String, NoEcho: true}}" + keep})
		if err != nil {
			t.Fatal(err)
		}
		r := plan.Resource("A")
		if !r.After.Properties.Find("Parameters", "Key").IsSecret() || r.Before != nil && !r.Before.Properties.HasSecret() {
			t.Errorf("%s: the parent shows %v", entry, r.After.Properties)
		}
	}
}

func TestRunawayNestingIsRefused(t *testing.T) {
	_, err := diffFiles(t, map[string]string{"root.yaml": keep + "A: " + stackOf("a.yaml", ""), "a.yaml": keep + "A: " + stackOf("root.yaml", "")})
	if !errors.Is(err, describe.ErrRecursiveStack) {
		t.Errorf("a stack that contains itself: error = %v", err)
	}
	for width, limit := range map[int]string{1: "32 levels", 2: "million values"} {
		files := map[string]string{}
		for level := range 40 / width {
			name := strings.Replace(fmt.Sprintf("%d.yaml", level), "0.yaml", "root.yaml", max(1-level, 0))
			files[name] = keep
			for i := range width {
				files[name] += fmt.Sprintf("C%d: %s\n  ", i, stackOf(fmt.Sprintf("%d.yaml", level+1), ""))
			}
		}
		if _, err := diffFiles(t, files); !errors.Is(err, template.ErrLimit) || !strings.Contains(err.Error(), limit) {
			t.Errorf("%d wide: error = %.300v, want the limit of %s", width, err, limit)
		}
	}
}
