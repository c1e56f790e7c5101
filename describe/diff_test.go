package describe_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/preproc"
)

// sides splits a text in which «old|new» marks each edit.
func sides(text string) (before, after string) {
	return editMark.ReplaceAllString(text, "$1"), editMark.ReplaceAllString(text, "$2")
}

var editMark = regexp.MustCompile(`«([^|]*)\|([^»]*)»`)

func mustLoad(t testing.TB, name, text string) *template.Template {
	t.Helper()
	tmpl, err := template.Parse(name, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return tmpl
}

func diffEdit(t testing.TB, edit string, opts ...describe.Option) (*describe.Plan, error) {
	t.Helper()
	before, after := sides(edit)
	return describe.Diff(t.Context(), mustLoad(t, "before.yaml", before), mustLoad(t, "after.yaml", after), opts...)
}

// outline gives a plan's changes as "Address action", with "?" and the other actions if it is deferred.
func outline(plan *describe.Plan) string {
	var lines []string
	for r := range plan.Changes() {
		line := r.Address + " " + string(r.Action)
		if r.Deferred != "" {
			line += "?"
		}
		for _, other := range r.Otherwise {
			line += "/" + string(other)
		}
		if r.Effect == schema.EffectUnknown {
			line += " (unknown)"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, ", ")
}

const open = `
Parameters: {Stage: {Type: String}, Size: {Type: String}}
Conditions: {Prod: !Equals [!Ref Stage, prod], Big: !Equals [!Ref Size, big], Both: !And [!Condition Prod, !Condition Big]}
`

func TestActions(t *testing.T) {
	for _, tc := range []struct{ name, edit, want string }{
		{"a replacement reaches readers of ids, but not of what stays", `
Resources:
  Net: {Type: "AWS::EC2::VPC", Properties: {CidrBlock: 10.0.0.0/16}}
  Sub: {Type: "AWS::EC2::Subnet", Properties: {VpcId: !Ref Net, AvailabilityZone: a, CidrBlock: «10.0.0.0/24|10.0.1.0/24»}}
  Nic: {Type: "AWS::EC2::NetworkInterface", Properties: {SubnetId: !Ref Sub}}
  Disk: {Type: "AWS::EC2::Volume", Properties: {AvailabilityZone: !GetAtt Sub.AvailabilityZone}}`,
			"Sub replace, Nic replace"},
		{"an update keeps the ARN, and moves the version", `
Resources:
  Lt: {Type: "AWS::EC2::LaunchTemplate", Properties: {LaunchTemplateData: {InstanceType: «a|b»}}}
  ByID: {Type: "AWS::SNS::Topic", Properties: {TopicName: !Ref Lt}}
  ByVersion: {Type: "AWS::SNS::Topic", Properties: {TopicName: !GetAtt Lt.LatestVersionNumber}}`,
			"Lt update, ByVersion maybe-replace"},
		{"Ref and the attribute that it repeats are one value", `
Resources:
  Net: {Type: "AWS::EC2::VPC"}
  Sub: {Type: "AWS::EC2::Subnet", Properties: {VpcId: «!Ref Net|!GetAtt Net.VpcId»}}`, ""},
		{"two resources have different ids", `
Resources:
  A: {Type: "AWS::EC2::VPC"}
  B: {Type: "AWS::EC2::VPC"}
  Sub: {Type: "AWS::EC2::Subnet", Properties: {VpcId: !Ref «A|B»}}`, "Sub replace"},
		{"two unknown parameters may be equal", open + `
Resources: {Q: {Type: "AWS::SQS::Queue", Properties: {QueueName: !Ref «Stage|Size»}}}`, "Q maybe-replace"},
		{"a suffix on an unknown name is certain", open + `
Resources: {Q: {Type: "AWS::SQS::Queue", Properties: {QueueName: !Sub "${Stage}«|-v2»"}}}`, "Q replace"},
		{"a renamed condition is the same condition", `
Parameters: {Stage: {Type: String}}
Conditions: {«Prod|Live»: !Equals «[!Ref Stage, prod]|[prod, !Ref Stage]»}
Resources: {Q: {Type: "AWS::SQS::Queue", Condition: «Prod|Live», Properties: {QueueName: !If [«Prod|Live», a, b]}}}`, ""},
		{"an edited condition is not", `
Parameters: {Stage: {Type: String}}
Conditions: {Prod: !Equals [!Ref Stage, «prod|live»]}
Resources: {Q: {Type: "AWS::SQS::Queue", Condition: Prod}}`, "Q remove?/add"},
		{"a narrower condition can only remove", open + `
Resources: {Q: {Type: "AWS::SQS::Queue", Condition: «Prod|Both»}}`, "Q remove?"},
		{"a wider condition can only add", open + `
Resources: {Q: {Type: "AWS::SQS::Queue", Condition: «Both|Prod»}}`, "Q add?"},
		{"a change under an unknown condition is deferred", open + `
Resources: {Q: {Type: "AWS::SQS::Queue", Condition: Prod, Properties: {QueueName: «a|b»}}}`, "Q replace?"},
		{"so is a change in one branch", open + `
Resources: {Q: {Type: "AWS::SQS::Queue", Properties: {QueueName: !If [Prod, «a|b», c]}}}`, "Q maybe-replace?"},
		{"a mapping that gains an entry changes nothing", open + `
Mappings: {M: {dev: {Name: a}, prod: {Name: b}«|, qa: {Name: c}»}}
Resources: {Q: {Type: "AWS::SQS::Queue", Properties: {QueueName: !FindInMap [M, !Ref Stage, Name]}}}`, ""},
		{"nor does it change a condition, and nor does an edit that gives the same answers", `
Parameters: {Stage: {Type: String}}
Mappings: {M: {dev: {Size: «s|m»}, prod: {Size: l}«|, qa: {Size: l}»}}
Conditions: {Large: !Equals [!FindInMap [M, !Ref Stage, Size], l]}
Resources: {B: {Type: "AWS::S3::Bucket", Condition: Large}}`, ""},
		{"an edit that gives another answer does", `
Parameters: {Stage: {Type: String}}
Mappings: {M: {dev: {Size: s}, qa: {Size: «l|s»}, prod: {Size: l}}}
Conditions: {Large: !Equals [!FindInMap [M, !Ref Stage, Size], l]}
Resources: {B: {Type: "AWS::S3::Bucket", Condition: Large}}`, "B remove?/add"},
		{"two zones differ, as two subnets of a block do, however many it has", open + `
Resources:
  Zone: {Type: "AWS::EC2::Subnet", Properties: {AvailabilityZone: !Select [«0|1», !GetAZs ""]}}
  Next: {Type: "AWS::EC2::Subnet", Properties: {CidrBlock: !Select [«0|1», !Cidr [!Ref Size, 4, 8]]}}
  More: {Type: "AWS::EC2::Subnet", Properties: {CidrBlock: !Select [0, !Cidr [!Ref Size, «4|6», 8]]}}`,
			"Zone replace, Next replace"},
		{"two custom resources may have one id", `
Resources:
  A: {Type: "Custom::Thing"}
  B: {Type: "Custom::Thing"}
  Q: {Type: "AWS::SQS::Queue", Properties: {QueueName: !Ref «A|B»}}`, "Q maybe-replace"},
		{"a module's resources are read by joined ids", `
Resources:
  Store: {Type: "Acme::S3::Store::MODULE", Properties: {Size: «1|2»}}
  A: {Type: "AWS::SQS::Queue", DependsOn: StoreBucket, Properties: {QueueName: !Ref StoreBucket}}
  B: {Type: "AWS::SQS::Queue", Properties: {QueueName: «!GetAtt StoreBucket.Arn|!Sub "${Store.Bucket.Arn}"»}}`,
			"Store maybe-replace (unknown), A maybe-replace, B maybe-replace"},
		{"a mapping from a snippet out of reach may change with the snippet", `
Mappings: {Fn::Transform: {Name: AWS::Include, Parameters: {Location: "s3://maps/«a|b»"}}}
Resources: {Q: {Type: "AWS::SQS::Queue", Properties: {QueueName: !FindInMap [M, a, b]}}}`,
			"AWS::Include@Mappings update (unknown), Q maybe-replace"},
		{"a policy alone is an update", `
Resources: {Q: {Type: "AWS::SQS::Queue"«|, DeletionPolicy: Retain»}}`, "Q update"},
		{"an unknown type is never harmless", `
Resources:
  X: {Type: "Acme::Db::Thing", Properties: {Size: «1|2»}}
  Q: {Type: "AWS::SQS::Queue", Properties: {QueueName: !GetAtt X.Name}}`, "X maybe-replace (unknown), Q maybe-replace"},
		{"a custom resource may answer with a new id", `
Resources: {X: {Type: "Custom::Thing", Properties: {ServiceToken: arn, Size: «1|2»}}}`, "X maybe-replace"},
		{"another SSM key may hold the same value", `
Resources: {Q: {Type: "AWS::SQS::Queue", Properties: {QueueName: "{{resolve:ssm:/«a|b»}}"}}}`, "Q maybe-replace"},
		{"the order of keys shows in JSON text", `
Transform: AWS::LanguageExtensions
Resources:
  Q: {Type: "AWS::SQS::Queue"}
  P: {Type: "AWS::SSM::Parameter", Properties: {Type: String, Value: {Fn::ToJsonString: «{a: 1, q: !Ref Q}|{q: !Ref Q, a: 1}»}}}`,
			"P update"},
		{"a macro whose input changes has an unknown effect", `
Transform: Acme
Settings: {Count: «1|2»}
Resources: {Q: {Type: "AWS::SQS::Queue", Properties: {QueueName: !Ref MadeByTheMacro}}}`, "Acme update (unknown)"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			plan, err := diffEdit(t, tc.edit)
			if err != nil {
				t.Fatal(err)
			}
			if got := outline(plan); got != tc.want || plan.HasChanges() != (tc.want != "") {
				t.Errorf("plan = %q (changes: %v), want %q", got, plan.HasChanges(), tc.want)
			}
		})
	}
}

func causeText(causes []value.Cause) string {
	var parts []string
	for _, c := range causes {
		part := fmt.Sprintf("%s %s:%d", c.Kind, strings.TrimSuffix(c.Name+"."+c.Detail, "."), c.Pos.Line)
		if len(c.Because) > 0 {
			part += " (" + causeText(c.Because) + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}

func TestCauses(t *testing.T) {
	plan, err := diffEdit(t, `Parameters:
  Stage: {Type: String, Default: «dev|prod»}
Mappings:
  Sizes: {all: {Delay: «1|2», Other: 1}}
Conditions:
  Dev: !Equals [!Ref Stage, dev]
Resources:
  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !If [Dev, jobs, !Ref AWS::NoValue]
      DelaySeconds: !FindInMap [Sizes, all, Delay]
      VisibilityTimeout: «30|60»
      Tags:
        - {Key: a, Value: «a|b»}
        - {Key: stage, Value: !Ref Stage}
  Debug: {Type: "AWS::SQS::Queue", Condition: Dev}
  Link: {Type: "AWS::SSM::Parameter", Properties: {Type: String, Value: !GetAtt Jobs.Arn}}`)
	if err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for r := range plan.Changes() {
		got[r.Address] = causeText(r.Causes)
		for _, c := range r.Changes {
			got[r.Address+" "+c.Path[1:].String()] = causeText(c.Causes)
		}
	}
	for place, want := range map[string]string{
		"Jobs QueueName":         "condition Dev:6 (parameter Stage:2)",
		"Jobs DelaySeconds":      "mapping Sizes.all.Delay:4",
		"Jobs VisibilityTimeout": "edit Properties.VisibilityTimeout:13",
		"Jobs Tags[0].Value":     "edit Properties.Tags[0].Value:15",
		"Jobs Tags[1].Value":     "parameter Stage:2",
		"Debug":                  "condition Dev:6 (parameter Stage:2)",
		"Link Value":             "resource Jobs.Arn:8",
	} {
		if got[place] != want {
			t.Errorf("%s is caused by %q, want %q", place, got[place], want)
		}
	}
}

func TestDisposal(t *testing.T) {
	for edit, want := range map[string]describe.Disposal{
		`«R: {Type: "AWS::S3::Bucket"}|»`:                                                               describe.Delete,
		`«R: {Type: "AWS::S3::Bucket", DeletionPolicy: RetainExceptOnCreate}|»`:                         describe.Retain,
		`«R: {Type: "AWS::RDS::DBCluster"}|»`:                                                           describe.Snapshot,
		`«R: {Type: "AWS::S3::Bucket", DeletionPolicy: !If [Prod, Retain, Delete]}|»`:                   describe.DisposalUnknown,
		`R: {Type: "AWS::S3::Bucket", «Metadata: 1|DeletionPolicy: Retain, Condition: Prod»}`:           describe.Delete,
		`R: {Type: "AWS::S3::Bucket", DeletionPolicy: Retain, Properties: {BucketName: «a|b»}}`:         describe.Delete,
		`R: {Type: "AWS::S3::Bucket", «|UpdateReplacePolicy: Retain,» Properties: {BucketName: «a|b»}}`: describe.Retain,
		`R: {Type: "AWS::S3::Bucket", UpdateReplacePolicy: Snapshot, Properties: {BucketName: «a|b»}}`:  describe.Delete,
	} {
		plan, err := diffEdit(t, open+"Resources:\n  Keep: {Type: 'AWS::SNS::Topic'}\n  "+strings.ReplaceAll(edit, "Metadata: 1", "Metadata: {}"))
		if err != nil {
			t.Fatal(err)
		}
		if got := plan.Resource("R").Disposal(); got != want {
			t.Errorf("%s: disposal = %q, want %q", edit, got, want)
		}
	}
}

func TestOnlyNewFaultsAreErrors(t *testing.T) {
	const edit = `
Resources:
  A: {Type: "AWS::SNS::Topic", Properties: {DisplayName: !Ref Gone, KmsMasterKeyId: «a|b»}}
  B: {Type: "AWS::SNS::Topic", DependsOn: C}
  C: {Type: "AWS::SNS::Topic", DependsOn: B}`
	plan, err := diffEdit(t, edit)
	if err != nil {
		t.Fatal(err)
	}
	if got := outline(plan); got != "A update" || len(plan.Resource("A").Changes) != 1 {
		t.Errorf("plan = %q, %v", got, plan.Resource("A").Changes)
	}
	if w := plan.Warnings; len(w) != 2 || w[0].Code != describe.CodeExistingFault || w[0].Address != "A" {
		t.Errorf("warnings = %v, want the reference and the cycle", w)
	}

	_, err = diffEdit(t, edit+"\n  D: {Type: 'AWS::«SNS::Topic|SQS::Queue»'«|, Metadata: {X: !Ref Typo}, Oops: 1»}")
	for _, kind := range []error{describe.ErrTypeChanged, template.ErrUnresolvedReference, template.ErrInvalidResource} {
		if !errors.Is(err, kind) {
			t.Errorf("error lacks %q: %v", kind, err)
		}
	}
	if n := len(template.Diagnostics(err)); n != 3 {
		t.Errorf("got %d errors, want 3: %v", n, err)
	}
}

func TestOnlyNewOdditiesOfTheFileAreWarnedOf(t *testing.T) {
	plan, err := diffEdit(t, `«|Description: moves every line down»
Resources:
  A: {Type: "AWS::SNS::Topic", Properties: {DisplayName: a, DisplayName: b}}
  B: {Type: "AWS::SNS::Topic", Properties: {«|DisplayName: a, »DisplayName: b}}`)
	if err != nil {
		t.Fatal(err)
	}
	if w := plan.Warnings; len(w) != 1 || w[0].Code != describe.CodeTemplate || w[0].Pos.Line != 4 {
		t.Errorf("warnings = %v, want one for line 4", w)
	}
}

func TestParameterOptions(t *testing.T) {
	const edit = `
Parameters: {Name: {Type: String, Default: a, AllowedValues: [a, b]}}
Resources: {Q: {Type: "AWS::SQS::Queue", Properties: {QueueName: !Ref Name}}}`
	a, b := map[string]string{"Name": "a"}, map[string]string{"Name": "b"}
	for _, tc := range []struct {
		name string
		opts []describe.Option
		want string
		err  error
	}{
		{"both sides", []describe.Option{describe.WithParameters(b)}, "", nil},
		{"before defaults", []describe.Option{describe.WithParameters(b), describe.WithBeforeDefaults()}, "Q replace", nil},
		{"own before value", []describe.Option{describe.WithParameters(b), describe.WithBeforeParameters(a)}, "Q replace", nil},
		{"omitted means default", []describe.Option{describe.WithBeforeParameters(b)}, "Q replace", nil},
		{"previous value", []describe.Option{describe.WithBeforeParameters(b), describe.WithPreviousValues("Name")}, "", nil},
		{"all previous values", []describe.Option{describe.WithBeforeParameters(b), describe.WithPreviousValues()}, "", nil},
		{"previous and given", []describe.Option{describe.WithParameters(b), describe.WithPreviousValues("Name")}, "", preproc.ErrParameterValue},
		{"undeclared", []describe.Option{describe.WithParameters(map[string]string{"Nam": "a"})}, "", preproc.ErrUnknownParameter},
		{"not allowed", []describe.Option{describe.WithParameters(map[string]string{"Name": "c"})}, "", preproc.ErrParameterValue},
	} {
		plan, err := diffEdit(t, edit, tc.opts...)
		if !errors.Is(err, tc.err) || err == nil && outline(plan) != tc.want {
			t.Errorf("%s: got %v, %v; want %q, %v", tc.name, plan, err, tc.want, tc.err)
		}
	}
}

func TestAssumptionsAreListed(t *testing.T) {
	plan, err := diffEdit(t, `
Parameters: {A: {Type: String, Default: x}, B: {Type: String}}
Resources:
  Q: {Type: "AWS::SQS::Queue", Properties: {QueueName: !ImportValue name}}
  Child: {Type: "AWS::CloudFormation::Stack", Properties: {TemplateURL: "https://example.com/c.yaml"}}`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, a := range plan.Assumptions {
		got = append(got, string(a.Kind)+" "+a.Subject)
	}
	if want := "[stack demo default A parameter B template Child lookup export name]"; fmt.Sprint(got) != want || plan.Applicable {
		t.Errorf("assumptions = %v, want %s", got, want)
	}
}

func TestRuleThatDemandsAnInputOnlyWarnsWithoutOne(t *testing.T) {
	const edit = `
Parameters: {Token: {Type: String, Default: ""}}
Resources: {Q: {Type: "AWS::SQS::Queue"}}
«|Rules: {Needed: {Assertions: [{Assert: !Not [!Equals [!Ref Token, ""]]}]}}»`
	if plan, err := diffEdit(t, edit); err != nil || len(plan.Warnings) != 1 {
		t.Errorf("with defaults: %v, %v", plan, err)
	}
	if _, err := diffEdit(t, edit, describe.WithParameters(map[string]string{"Token": ""})); !errors.Is(err, preproc.ErrRuleFailed) {
		t.Errorf("with a value: error = %v", err)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := describe.Diff(ctx, nil, mustLoad(t, "t.yaml", `Resources: {Q: {Type: "AWS::SQS::Queue"}}`)); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}

func TestPreviewCannotKnowWhatAnUnversionedReferenceWas(t *testing.T) {
	tmpl := mustLoad(t, "t.yaml", `
Resources:
  Latest: {Type: "AWS::SQS::Queue", Properties: {QueueName: "{{resolve:ssm:/name}}"}}
  Pinned: {Type: "AWS::SQS::Queue", Properties: {QueueName: "{{resolve:ssm:/name:1}}"}}`)
	live := &state.Stack{
		Identity: preproc.Identify(state.Identity{}), Template: tmpl,
		Resources: []*state.Resource{{LogicalID: "Latest"}, {LogicalID: "Pinned"}},
	}
	plan, err := describe.Preview(t.Context(), live, tmpl,
		describe.WithLookup(preproc.Account{SSM: map[string]string{"/name": "b", "/name:1": "a"}}))
	if err != nil {
		t.Fatal(err)
	}
	if got := outline(plan); got != "Latest maybe-replace" {
		t.Errorf("plan = %q", got)
	}
}
