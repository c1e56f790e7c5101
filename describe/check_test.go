package describe_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

var rewriteWarnings = flag.Bool("rewrite-warnings", false, "rewrite the golden files of the checks")

// checkCase is an edit, and its warnings as "code address, code address".
type checkCase struct {
	name, edit, want string
	opts             []describe.Option
	files            map[string]string // in place of edit
}

func warningCodes(plan *describe.Plan) string {
	var all []string
	for _, w := range plan.Warnings {
		all = append(all, strings.TrimSpace(w.Code+" "+w.Address))
	}
	return strings.Join(all, ", ")
}

// runChecks compares each case's warnings with its want, and their wording and places with a golden file.
func runChecks(t *testing.T, golden string, cases []checkCase) {
	t.Helper()
	var b strings.Builder
	for _, tc := range cases {
		plan, err := planCase(t, tc)
		if err != nil {
			t.Errorf("%s: %v", tc.name, err)
			continue
		}
		if got := warningCodes(plan); got != tc.want {
			t.Errorf("%s: warnings = %q, want %q", tc.name, got, tc.want)
		}
		for _, w := range plan.Warnings {
			fmt.Fprintf(&b, "# %s\n%v: %s\n", tc.name, w.Pos,
				strings.Join(append([]string{w.Message}, w.Details...), "\n  "))
			fmt.Fprintf(&b, "fix: %s\n\n", w.Fix)
		}
	}
	file := "testdata/warnings/" + golden + ".golden"
	if *rewriteWarnings {
		if err := os.WriteFile(file, []byte(b.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if diff := cmp.Diff(string(want), b.String()); err != nil || diff != "" {
		t.Errorf("%s: %v (-want +got):\n%s", file, err, diff)
	}
}

func planCase(t *testing.T, tc checkCase) (*describe.Plan, error) {
	if tc.files != nil {
		return diffFiles(t, tc.files)
	}
	return diffEdit(t, tc.edit, tc.opts...)
}

// entriesOf starts a template that has a parameter with no value, a condition on it, and a resource that stays.
func entriesOf(entries ...string) string {
	return "Parameters: {P: {Type: String}}\nConditions: {C: !Equals [!Ref P, x], NotC: !Not [!Condition C]}\n" +
		"Resources:\n  Stays: {Type: AWS::SNS::Topic}\n  " + strings.Join(entries, "\n  ") + "\n"
}

const (
	bucketType   = "Type: AWS::S3::Bucket"
	databaseType = "Type: AWS::RDS::DBInstance"
)

func TestCheckDataLoss(t *testing.T) {
	const renamed = "Properties: {BucketName: «a|b»}"
	child := "Resources: {Data: {" + bucketType + "}, Kept: {" + bucketType + ", DeletionPolicy: Retain}}"
	nested := func(attributes string) map[string]string {
		entry := "Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml}" + attributes + "}"
		if !strings.Contains(entry, "«") {
			entry = "«" + entry + "|»"
		}
		return map[string]string{"root.yaml": entriesOf(entry), "child.yaml": child}
	}
	runChecks(t, "data", []checkCase{
		{name: "removed", edit: entriesOf("«B: {" + bucketType + "}|»"), want: "data-loss B"},
		{name: "retained", edit: entriesOf("«B: {" + bucketType + ", DeletionPolicy: Retain}|»")},
		{name: "no data", edit: entriesOf("«T: {Type: AWS::SNS::Topic}|»")},
		{name: "snapshot by default", edit: entriesOf("«D: {" + databaseType + "}|»")},
		{name: "snapshot turned off", edit: entriesOf("«D: {" + databaseType + ", DeletionPolicy: Delete}|»"),
			want: "data-loss D"},
		{name: "data in the cluster", edit: entriesOf("«D: {" + databaseType + ", Properties: {DBClusterIdentifier: c}}|»")},
		{name: "no cluster after all",
			edit: entriesOf("D: {" + databaseType + ", Properties: {DBClusterIdentifier: '', DBName: «a|b»}}"), want: "data-loss D"},
		{name: "module", edit: entriesOf("«M: {Type: Acme::S3::Store::MODULE}|»"), want: "data-loss M"},
		{name: "no default snapshot on replacement",
			edit: entriesOf("D: {" + databaseType + ", Properties: {DBName: «a|b»}}"), want: "data-loss D"},
		{name: "replaced", edit: entriesOf("B: {" + bucketType + ", DeletionPolicy: Retain, " + renamed + "}"),
			want: "data-loss B"},
		{name: "retained from now on", edit: entriesOf("B: {" + bucketType + "«|, UpdateReplacePolicy: Retain», " + renamed + "}")},
		{name: "may be replaced", edit: entriesOf("B: {" + bucketType + ", Properties: {BucketName: «a|!Ref P»}}"),
			want: "data-loss B"},
		{name: "the deployed policy counts", edit: entriesOf("B: {" + bucketType + "«|, Condition: C, DeletionPolicy: Retain»}"), want: "data-loss B"},
		{name: "unknown policy", edit: entriesOf("«B: {" + bucketType + ", DeletionPolicy: !Ref P}|»"),
			want: "data-loss B"},
		{name: "ordinary edit", edit: entriesOf("B: {" + bucketType + ", Properties: {Tags: [{Key: k, Value: «a|b»}]}}")},
		{name: "nested stack", files: nested(""), want: "data-loss Child/Data"},
		{name: "nested stack retained", files: nested(", DeletionPolicy: Retain")},
		{name: "nested stack may go", files: nested("«|, Condition: C»"), want: "data-loss Child/Data"},
		{name: "nested stack may go, retained", files: nested(", DeletionPolicy: Retain«|, Condition: C»")},
		{name: "nested stack out of reach", edit: nested("")["root.yaml"], want: "data-loss Child"},
	})
}

func TestCheckDataLossFromState(t *testing.T) {
	source := mustLoad(t, "t.yaml", "Resources: {B: {"+bucketType+"}}")
	record := func(id string) []*state.Resource {
		return []*state.Resource{{LogicalID: "B", Type: "AWS::S3::Bucket", PhysicalID: id, Ref: value.String(id),
			Status: state.CreateComplete}}
	}
	deployed := &state.Stack{Identity: preproc.Identify(state.Identity{}), Status: state.CreateComplete,
		Template: source, Resources: record("new")}
	destroy, err := describe.Destroy(t.Context(), deployed)
	if err != nil || warningCodes(destroy) != "data-loss B" ||
		!strings.Contains(destroy.Warnings[0].Fix, "before destroying") {
		t.Errorf("destroying: %+v, %v", destroy, err)
	}
	deployed.Deposed = record("old")
	again, err := describe.Deploy(t.Context(), deployed, source)
	if err != nil || warningCodes(again) != "data-loss B" || !strings.Contains(again.Warnings[0].Message, "left over") {
		t.Errorf("with a deposed resource: %+v, %v", again, err)
	}
}

func TestCheckNames(t *testing.T) {
	topic := func(id, properties string) string {
		return id + ": {Type: AWS::SNS::Topic, Properties: {" + properties + "}}"
	}
	runChecks(t, "names", []checkCase{
		{name: "named", edit: entriesOf(topic("T", "TopicName: n«|, FifoTopic: true»")), want: "named-replacement T"},
		{name: "named, may be replaced", edit: entriesOf(topic("T", "TopicName: n, FifoTopic: «false|!Ref P»")),
			want: "named-replacement T"},
		{name: "not named", edit: entriesOf(topic("T", "«|FifoTopic: true»"))},
		{name: "named anew", edit: entriesOf(topic("T", "TopicName: «n|m, FifoTopic: true»"))},
		{name: "new id, same name", edit: entriesOf(topic("«Old|New»", "TopicName: n")),
			want: "name-taken New, likely-rename New"},
		{name: "copied", edit: entriesOf("«|Copy: {"+bucketType+", Properties: {BucketName: n}}»",
			"B: {"+bucketType+", Properties: {BucketName: n}}"), want: "name-taken Copy"},
		{name: "swapped", edit: entriesOf(topic("A", "TopicName: «a|b»"), topic("B", "TopicName: «b|a»")),
			want: "name-taken A, name-taken B"},
		{name: "one or the other", edit: entriesOf("«A: {Type: AWS::SNS::Topic, Condition: C|B: {Type: AWS::SNS::Topic, Condition: NotC», " +
			"Properties: {TopicName: n}}"), want: "likely-rename B"},
		{name: "renamed with what it reads", edit: entriesOf(topic("«Old|New»", "DisplayName: d"),
			"«Sub|Feed»: {Type: AWS::SNS::Subscription, Properties: {Protocol: sqs, TopicArn: !Ref «Old|New»}}"),
			want: "likely-rename New, likely-rename Feed"},
		{name: "different resources", edit: entriesOf("«" + topic("Old", "DisplayName: a") + "|" + topic("New",
			"DisplayName: b") + "»")},
		{name: "a hash in the id", edit: entriesOf("Version«0A1B2C3D|4E5F6071»: {Type: AWS::Lambda::Version, Properties: {FunctionName: f}}")},
	})
}

func TestCheckExports(t *testing.T) {
	outputs := func(entries ...string) string { return entriesOf() + "Outputs:\n  " + strings.Join(entries, "\n  ") }
	world := []describe.Option{describe.WithLookup(preproc.LookupFunc(func(_ context.Context, q intrinsic.Query) (value.Value, error) {
		switch {
		case q.Kind == intrinsic.QueryImporters && q.Name == "used":
			return value.Strings("web", "api"), nil
		case q.Kind == intrinsic.QueryExporter && q.Name == "theirs":
			return value.String("web"), nil
		}
		return value.Value{}, preproc.ErrNotFound
	}))}
	changed := outputs("O: {Value: «a|b», Export: {Name: used}}")
	runChecks(t, "exports", []checkCase{
		{name: "changed", edit: changed, opts: world, want: "export-in-use O"},
		{name: "nobody to ask", edit: changed},
		{name: "not imported", edit: outputs("O: {Value: «a|b», Export: {Name: idle}}"), opts: world},
		{name: "may change", edit: outputs("O: {Value: «a|!Ref P», Export: {Name: used}}"), opts: world,
			want: "export-in-use O"},
		{name: "renamed", edit: outputs("O: {Value: a, Export: {Name: «used|other»}}"), opts: world,
			want: "export-in-use O"},
		{name: "may go", edit: outputs("O: {Value: a, «|Condition: C, »Export: {Name: used}}"), opts: world,
			want: "export-in-use O"},
		{name: "passed to another output", edit: outputs("«O|Q»: {Value: a, Export: {Name: used}}"), opts: world},
		{name: "taken", edit: outputs("O: {Value: a«|, Export: {Name: theirs}»}"), opts: world, want: "export-taken O"},
		{name: "twice", edit: outputs("O: {Value: a, Export: {Name: n}}", "«|Q: {Value: a, Export: {Name: n}}»"),
			want: "export-taken Q"},
		{name: "one or the other", edit: outputs("O: {Value: a, Condition: C, Export: {Name: n}}",
			"«|Q: {Value: a, Condition: NotC, Export: {Name: n}}»")},
		{name: "imported by a sibling", want: "export-in-use A/O", files: map[string]string{
			"root.yaml": entriesOf("A: "+stackOf("a.yaml", ""), "B: "+stackOf("b.yaml", "")),
			"a.yaml":    "Resources: {T: {Type: AWS::SNS::Topic}}\nOutputs: {O: {Value: «a|b», Export: {Name: used}}}",
			"b.yaml":    "Resources: {T: {Type: AWS::SNS::Topic, Properties: {DisplayName: !ImportValue used}}}",
		}},
		{name: "imported by a sibling's output", want: "export-in-use A/O", files: map[string]string{
			"root.yaml": entriesOf("A: "+stackOf("a.yaml", ""), "B: "+stackOf("b.yaml", "")),
			"a.yaml":    "Resources: {T: {Type: AWS::SNS::Topic}}\nOutputs: {O: {Value: «a|b», Export: {Name: used}}}",
			"b.yaml":    "Resources: {T: {Type: AWS::SNS::Topic}}\nOutputs: {O: {Value: !ImportValue used}}",
		}},
	})
	down := errors.New("the account cannot be reached")
	failing := preproc.LookupFunc(func(context.Context, intrinsic.Query) (value.Value, error) { return value.Value{}, down })
	if _, err := diffEdit(t, changed, describe.WithLookup(failing)); !errors.Is(err, down) {
		t.Errorf("error = %v, want %v", err, down)
	}
}

func TestCheckUpdates(t *testing.T) {
	policy := []describe.Option{describe.WithStackPolicy(value.String(`{"Statement": [
		{"Effect": "Allow", "Action": "Update:*", "Principal": "*", "Resource": "*"},
		{"Effect": "Deny", "Action": ["Update:Replace", "Update:Delete"], "Principal": "*",
			"Resource": "LogicalResourceId/T"}]}`))}
	index := func(name string) string {
		return "{IndexName: " + name + ", KeySchema: [{AttributeName: k, KeyType: HASH}], Projection: {ProjectionType: ALL}}"
	}
	table := func(indexes string) string {
		return entriesOf("D: {Type: AWS::DynamoDB::Table, Properties: {KeySchema: [{AttributeName: k, KeyType: HASH}], " +
			"GlobalSecondaryIndexes: [«|" + indexes + "»]}}")
	}
	runChecks(t, "updates", []checkCase{
		{name: "not allowed", edit: entriesOf("R: {Type: Custom::X, Properties: {ServiceToken: «a|b»}}"),
			want: "not-allowed R"},
		{name: "may not be allowed", edit: entriesOf("R: {Type: Custom::X, Properties: {ServiceToken: «a|!Ref P»}}"),
			want: "may-fail R"},
		{name: "two indexes", edit: table(index("a") + ", " + index("b")), want: "update-limit D"},
		{name: "one index", edit: table(index("a"))},
		{name: "policy allows", edit: entriesOf("T: {Type: AWS::SNS::Topic, Properties: {DisplayName: «a|b»}}"),
			opts: policy},
		{name: "policy denies replacing", edit: entriesOf("T: {Type: AWS::SNS::Topic, Properties: {TopicName: «a|b»}}"), opts: policy, want: "stack-policy T"},
		{name: "policy may deny removing", edit: entriesOf("T: {Type: AWS::SNS::Topic«|, Condition: C»}"),
			opts: policy, want: "stack-policy T"},
	})
	if _, err := diffEdit(t, entriesOf(), describe.WithStackPolicy(value.String("{"))); err == nil {
		t.Error("a malformed stack policy is accepted")
	}
}

func TestCheckProperties(t *testing.T) {
	topic := func(properties string) string {
		return entriesOf("T: {Type: AWS::SNS::Topic, Properties: {" + properties + "}}")
	}
	runChecks(t, "properties", []checkCase{
		{name: "missing", edit: entriesOf("«|S: {Type: AWS::SNS::Subscription, Properties: {TopicArn: a}}»"),
			want: "missing-property S"},
		{name: "missing within", edit: topic("Subscription: [{«Protocol: sqs, |»Endpoint: e}]"),
			want: "missing-property T"},
		{name: "missing all along", edit: topic("Subscription: [{Endpoint: «e|f»}]")},
		{name: "misspelt", edit: topic("«|DisplayNmae: a»"), want: "unknown-property T"},
		{name: "unknown within", edit: topic("Tags: [{Key: k, Value: v«|, Colour: red»}]"), want: "unknown-property T"},
		{name: "unknown all along", edit: topic("Novelty: 1, DisplayName: «a|b»")},
		{name: "a list for a nested stack", want: "may-fail A", files: map[string]string{
			"root.yaml": entriesOf("A: " + stackOf("a.yaml", "Parameters: {L: «'a,b'|[a, b]»}")),
			"a.yaml":    "Parameters: {L: {Type: CommaDelimitedList}}\nResources: {T: {Type: AWS::SNS::Topic}}",
		}},
		{name: "custom resource", edit: entriesOf("«|R: {Type: Custom::X, Properties: {ServiceToken: a, Anything: 1}}»")},
		{name: "misspelt type", edit: entriesOf("«|B: {Type: AWS::S3::Buckett}»"), want: "unknown-type B"},
		{name: "deployed type of a third party", edit: entriesOf("B: {Type: Acme::Shop::Till, Properties: {Float: «1|2»}}")},
		{name: "left to a macro", edit: "Transform: Mine\n" + topic("«|Count: 2»")},
	})
}

func TestCheckQuotas(t *testing.T) {
	topics := func(n int) string {
		return "Resources:\n" + repeat(n, func(i int) string { return fmt.Sprintf("  T%d: {Type: AWS::SNS::Topic}\n", i) })
	}
	const extra = "  «|Extra: {Type: AWS::SNS::Topic}»"
	references := repeat(61, func(i int) string { return fmt.Sprintf("{{resolve:ssm-secure:p%d}}", i) })
	runChecks(t, "quotas", []checkCase{
		{name: "at the quota", edit: topics(499) + extra},
		{name: "past it", edit: topics(500) + extra, want: "quota"},
		{name: "past it all along", edit: topics(501) + extra},
		{name: "description", edit: "Description: «short|" + strings.Repeat("x", 1025) + "»\n" + topics(1) + extra,
			want: "quota"},
		{name: "dynamic references", edit: entriesOf("T: {Type: AWS::SNS::Topic, Properties: {DisplayName: '«|" + references + "»'}}"), want: "quota"},
		{name: "parameter value", edit: entriesOf() + extra, want: "quota",
			opts: []describe.Option{describe.WithParameters(map[string]string{"P": strings.Repeat("x", 5000)})}},
	})
}

func TestCheckPermissions(t *testing.T) {
	role := func(statements string) string {
		return "R: {Type: AWS::IAM::Role, Properties: {AssumeRolePolicyDocument: {}, " +
			"Policies: [{PolicyName: p, PolicyDocument: {Statement: [" + statements + "]}}]}}"
	}
	allow := func(rest string) string { return entriesOf(role("{Effect: Allow, " + rest + "}")) }
	group := func(properties string) string {
		return entriesOf("R: {Type: AWS::EC2::SecurityGroup, Properties: {GroupDescription: g, " + properties + "}}")
	}
	ingress := func(rule string) string { return group("SecurityGroupIngress: [{IpProtocol: tcp, " + rule + "}]") }
	const wider, narrower = "permissions-widened R", "permissions-reduced R"
	runChecks(t, "permissions", []checkCase{
		{name: "one more action", edit: allow("Action: [s3:GetObject«|, s3:PutObject»], Resource: '*'"), want: wider},
		{name: "wildcard", edit: allow("Action: '«s3:GetObject|s3:*»', Resource: '*'"), want: wider},
		{name: "within a wildcard", edit: allow("Action: '«s3:Get*|S3:GetObject»', Resource: '«*|arn:aws:s3:::b/*»'"),
			want: narrower},
		{name: "regrouped", edit: allow("Resource: r, Action: «[a:B, a:C]|a:C}, {Sid: s, Effect: Allow, Resource: [r], Action: a:B»")},
		{name: "condition dropped", edit: allow("Action: a:B, Resource: r«, Condition: {Bool: {aws:SecureTransport: true}}|»"), want: wider},
		{name: "condition added", edit: allow("Action: a:B, Resource: r«|, Condition: {Bool: {aws:SecureTransport: true}}»"), want: narrower},
		{name: "fewer exceptions", edit: allow("NotAction: [iam:*«, kms:*|»], Resource: r"), want: wider},
		{name: "denial dropped", edit: entriesOf(role("«{Effect: Deny, Action: a:B, Resource: r}|»")), want: wider},
		{name: "role goes with its denial", edit: entriesOf("«" + role("{Effect: Deny, Action: a:B, Resource: r}") + "|»")},
		{name: "under a condition", edit: entriesOf(role("«|!If [C, {Effect: Allow, Action: a:B, Resource: r}, !Ref AWS::NoValue]»")), want: wider},
		{name: "follows a replacement", edit: entriesOf("T: {Type: AWS::SNS::Topic, Properties: {TopicName: «a|b»}}",
			role("{Effect: Allow, Action: a:B, Resource: !Ref T}"))},
		{name: "renamed", edit: entriesOf("«Old|»" + role("{Effect: Allow, Action: a:B, Resource: r}")),
			want: "likely-rename R"},
		{name: "managed policy and boundary", want: wider, edit: entriesOf("R: {Type: AWS::IAM::User, Properties: " +
			"{«PermissionsBoundary: fence|ManagedPolicyArns: [admin]»}}")},
		{name: "attached to one more", want: wider, edit: entriesOf("R: {Type: AWS::IAM::Policy, Properties: " +
			"{PolicyName: p, PolicyDocument: {}, Roles: [a«|, b»]}}")},
		{name: "policy as text", want: wider, edit: entriesOf(`R: {Type: AWS::S3::BucketPolicy, Properties: {Bucket: b, PolicyDocument: ` +
			`'{"Statement": {"Effect": "Allow", "Action": "a:B", "Resource": "r", "Principal": «{"AWS": "1"}|"*"»}}'}}`)},
		{name: "grant", want: wider, edit: entriesOf("R: {Type: AWS::Lambda::Permission, Properties: " +
			"{FunctionName: f, Action: a:B, Principal: s3.amazonaws.com«, SourceArn: b|»}}")},
		{name: "secret", want: wider, edit: strings.Replace(allow("Action: a:B, Resource: !Ref P"), "String",
			"String, NoEcho: true, Default: «one|two»", 1)},
		{name: "open to all", edit: ingress("FromPort: 22, ToPort: 22, CidrIp: «10.0.0.0/8|0.0.0.0/0»"), want: wider},
		{name: "fewer ports and addresses", edit: ingress("FromPort: 80, ToPort: «90|80», CidrIp: 10.0.0.0/«8|16»"),
			want: narrower},
		{name: "described", edit: ingress("FromPort: 22, ToPort: 22, CidrIp: 10.0.0.0/8«|, Description: ssh»")},
		{name: "first egress rule", edit: group("«|SecurityGroupEgress: [{IpProtocol: 6, FromPort: 443, ToPort: 443, CidrIp: 0.0.0.0/0}]»"), want: narrower},
	})
}

func TestOwnCheck(t *testing.T) {
	own := describe.CheckFunc(func(_ context.Context, plan *describe.Plan, _ preproc.Lookup) (all []describe.Warning, _ error) {
		for r := range plan.Changes() {
			all = append(all, describe.Warning{Code: "frozen", Address: r.Address, Pos: r.Pos,
				Message: "no changes this week"})
		}
		return all, nil
	})
	plan, err := diffEdit(t, entriesOf("«B: {"+bucketType+"}|»"), describe.WithChecks(own))
	if err != nil || warningCodes(plan) != "data-loss B, frozen B" {
		t.Errorf("plan = %+v, %v", plan, err)
	}
}

// BenchmarkChecks plans edits that give a check the most to do. Ten times the size should take about ten times as long.
func BenchmarkChecks(b *testing.B) {
	for _, shape := range []struct{ name, head, item, tail string }{
		{"renames", "Resources:\n", "  «Old|New»%[1]dx: {Type: AWS::SQS::Queue, Properties: {QueueName: q%[1]d}}\n", ""},
		{"statements", "Resources: {R: {Type: AWS::IAM::ManagedPolicy, Properties: {PolicyDocument: {Statement: [\n",
			"{Effect: Allow, Action: a:B%[1]d, Resource: «old|new»%[1]d},\n", "]}}}}"},
	} {
		for _, n := range []int{500, 5000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				old, next := sides(shape.head + repeat(n,
					func(i int) string { return fmt.Sprintf(shape.item, i) }) + shape.tail)
				before, after := mustLoad(b, "before", old), mustLoad(b, "after", next)
				for b.Loop() {
					mustDiff(b, before, after)
				}
			})
		}
	}
}
