package stacktest_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/stacktest"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

var prod = stacktest.WithParameter("Stage", "prod")

func TestReading(t *testing.T) {
	t.Parallel()
	s := stacktest.Deploy(t, app, stacktest.WithRegion("eu-west-1"), stacktest.WithName("shop"))
	var queue struct{ VisibilityTimeout int }
	s.Decode("AWS::SQS::Queue", &queue)
	const arn = "arn:aws:sqs:eu-west-1:123456789012:jobs-dev"
	got := []any{
		queue.VisibilityTimeout, s.Properties("Feed").Plain(), s.Attribute("Jobs", "Arn").Text(), s.Output("Queue").Text(),
		s.Outputs().Plain(), s.Attribute("Jobs", "Ref").Text(), s.State().Name,
	}
	want := []any{
		30, map[string]any{"Type": "String", "Value": arn}, arn, "jobs-dev",
		map[string]any{"Queue": "jobs-dev"}, "https://sqs.eu-west-1.amazonaws.com/123456789012/jobs-dev", "shop",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAssertionsThatHold(t *testing.T) {
	t.Parallel()
	s := stacktest.Deploy(t, app)
	for _, want := range []any{
		`{}`,
		`{VisibilityTimeout: "30", RedrivePolicy: null, DelaySeconds: !Ref AWS::NoValue}`,
		`Tags: [{Key: token, Value: hunter2-token}, {Key: stage}]`,
		`Tags: [{Value: !Ref Stage}, ...]`,
		`Tags: [{}, {Key: stage}]`,
		map[string]any{"QueueName": "jobs-dev"},
		struct{ VisibilityTimeout int }{30},
	} {
		s.Has("Jobs", want)
	}
	s.Has("AWS::SSM::Parameter", `Value: !GetAtt Jobs.Arn`)
	s.Has("Access", `PolicyDocument: {Statement: [{Action: [sqs:GetQueueUrl, ...]}]}`)
	s.Count("AWS::SQS::Queue", 1)
	s.Lacks("Alerts")
	s.Lacks("AWS::S3::Bucket")
	s.Lacks("Jobs", "RedrivePolicy")
	s.Lacks("Jobs", "Tags", "2")
	s.Lacks("Access", "PolicyDocument", "Statement", "NotAction")
}

func TestSteps(t *testing.T) {
	t.Parallel()
	s := stacktest.Deploy(t, app)
	s.Plan(app).NoChanges().Exactly(nil)
	s.Update(app, prod).Exactly(stacktest.Actions{
		"Jobs": describe.Replace, "Alerts": describe.Add, "Feed": describe.Update, "Access": describe.Update,
	})
	s.Update(edited(t, "Timeout: 30", "Timeout: 60")).NoReplacements().NoDataLoss().
		Exactly(stacktest.Actions{"Jobs": describe.Update, "Feed": describe.Unchanged})
	s.Refuses(preproc.ErrParameterValue, app, stacktest.WithParameter("Stage", "test"))

	s.Update(write(t, "Resources: {Other: {Type: AWS::SNS::Topic}}")) // Stage is gone, and its value with it
	s.Lacks("Jobs")
	s.Destroy()
	if s.Count("AWS::SNS::Topic", 0); len(s.Cloud().Inventory()) > 0 {
		t.Errorf("left behind: %v", s.Cloud().Inventory())
	}
}

func TestRollback(t *testing.T) {
	t.Parallel()
	s := stacktest.New(t)
	s.Plan(app).FailAt("Feed")
	s.Lacks("Jobs")
	s.Update(app)
	s.Plan(app, prod).FailAt("Feed")
	if s.Has("Jobs", `QueueName: jobs-dev`); s.State().Status != state.UpdateRollbackComplete {
		t.Errorf("status = %s", s.State().Status)
	}
	s.Plan(app).NoChanges() // the step's parameter was rolled back too
}

const importer = "Resources: {Alerts: {Type: AWS::SNS::Topic, Properties: {DisplayName: !ImportValue demo-queue}}}"

func TestSeveralStacks(t *testing.T) {
	t.Parallel()
	first := stacktest.Deploy(t, app, stacktest.WithRegion("eu-west-1"))
	second := stacktest.Deploy(t, write(t, importer), stacktest.Beside(first))
	second.Has("Alerts", `DisplayName: jobs-dev`)
	second.Destroy()
	first.Destroy()
}

func TestStacksBesideOneInParallel(t *testing.T) {
	first := stacktest.Deploy(t, app)
	for range 4 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			stacktest.Deploy(t, write(t, importer), stacktest.Beside(first)).Has("Alerts", `DisplayName: jobs-dev`)
		})
	}
}

func TestStubsAndPlaceholders(t *testing.T) {
	t.Parallel()
	shout := func(_ context.Context, req transform.Request) (value.Value, error) {
		return value.String(strings.ToUpper(req.Params.Get("Text").Text())), nil
	}
	s := stacktest.Deploy(t, write(t, `
Transform: AWS::Serverless-2016-10-31
Parameters:
  Image: {Type: "AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>", Default: /aws/service/ami-amazon-linux-latest/al2023}
  BootstrapVersion: {Type: "AWS::SSM::Parameter::Value<String>", Default: /cdk-bootstrap/hnb659fds/version}
Resources:
  Key: {Type: AWS::SecretsManager::Secret}
  Lookup: {Type: Custom::Lookup, Properties: {ServiceToken: arn}}
  Worker:
    Type: AWS::Serverless::Function
    Properties:
      {CodeUri: src/, Handler: main, Runtime: provided.al2023, Environment: {Variables: {
        Zone: !Select [2, !GetAZs ""], Image: !Ref Image, Export: !ImportValue vpc, SSM: "{{resolve:ssm:/size}}",
        Answer: !GetAtt Lookup.Answer, Macro: {"Fn::Transform": {Name: Shout, Parameters: {Text: hi}}},
        Made: !Sub "{{resolve:secretsmanager:${Key}:SecretString:password}}", Secure: "{{resolve:ssm-secure:/key}}",
        Given: "{{resolve:secretsmanager:db::user}}"}}}`),
		stacktest.WithExport("vpc", "vpc-1"), stacktest.WithSSM("/size", "9"), stacktest.WithMacro("Shout", shout),
		stacktest.WithAttribute("Lookup", "Answer", 42), stacktest.WithSecret("db", `{"user": "admin"}`))
	s.Has("Worker", `Environment: {Variables: {Zone: us-east-1c, Export: vpc-1, SSM: 9, Answer: 42, Macro: HI}}`)
	s.Count("AWS::IAM::Role", 1)
	sent := s.Cloud().Find("Worker")[0].Properties.Find("Environment", "Variables")
	for name, start := range map[string]string{"Image": "ami-0", "Made": "placeholder", "Secure": "placeholder", "Given": "admin"} {
		if got := sent.Get(name).Text(); !strings.HasPrefix(got, start) {
			t.Errorf("%s = %q, want it to start with %q", name, got, start)
		}
	}
}

func TestRealProvider(t *testing.T) {
	t.Parallel()
	handler := provider.Lambda(func(context.Context, provider.CustomRequest) (string, map[string]any, error) {
		return "id", map[string]any{"Text": "hello"}, nil
	})
	s := stacktest.Deploy(t, write(t, "Resources: {Hi: {Type: Custom::Hi, Properties: {ServiceToken: arn}}}"),
		stacktest.WithProviders(provider.CustomRoutes(handler)...))
	if got := s.Attribute("Hi", "Text").Text(); got != "hello" {
		t.Errorf("Text = %q", got)
	}
}

func TestNestedFiles(t *testing.T) {
	t.Parallel()
	const root = "testdata/nested/stacks/root.yaml"
	whole, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range []*stacktest.Stack{
		stacktest.Deploy(t, root), stacktest.Deploy(t, whole), stacktest.Deploy(t, "../stacktest/"+root),
		stacktest.Deploy(t, root, stacktest.WithFolder("s3://artifacts/v2/", "testdata/nested")),
	} {
		s.Has("Near/Jobs", `{DelaySeconds: 1, VisibilityTimeout: 60}`)
		s.Has("Far/Jobs", `DelaySeconds: !If [Big, 9, 1]`)
		s.Count("AWS::SQS::Queue", 2)
	}
	stacktest.New(t).Plan(root).FailAt("Far/Jobs")
}

func TestGolden(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "plans", "prod.txt")
	plan := func(t testing.TB, opts ...stacktest.Option) *stacktest.Plan {
		return stacktest.New(t).Plan(app, opts...)
	}
	fails(t, func(t testing.TB) { plan(t).Golden(path, false) }, "does not exist")
	plan(t, prod).Golden(path, true)
	text, err := os.ReadFile(path)
	if err != nil || strings.Contains(string(text), "hunter") {
		t.Fatalf("%s: %v", text, err)
	}
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(string(text), "\n", "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	plan(t, prod).Golden(path, false)
	fails(t, func(t testing.TB) { plan(t).Golden(path, false) }, "(-want +got)", "Alerts")
}

func TestInABubble(t *testing.T) {
	path := write(t, `
Parameters:
  Name: {Type: String, Default: jobs, AllowedPattern: "(?!aws)[a-z]+"}
Resources:
  Jobs: {Type: AWS::SQS::Queue, Properties: {QueueName: !Ref Name}}`)
	synctest.Test(t, func(t *testing.T) {
		s, start := stacktest.New(t), time.Now()
		s.Cloud().Fail(sim.Fault{Err: provider.Throttling, Times: 4})
		s.Update(path)
		s.Refuses(preproc.ErrParameterValue, path, stacktest.WithParameter("Name", "awsjobs"))
		if time.Since(start) < time.Second {
			t.Error("the retries did not wait on the bubble's clock")
		}
	})
}

func TestCmpOptions(t *testing.T) {
	t.Parallel()
	doc := func(port, password value.Value) value.Value {
		return value.Map(value.Field{Key: "Port", Value: port}, value.Field{Key: "Users", Value: value.List(password)})
	}
	one, two := value.String("hunter1").Secret(), value.String("hunter2").Secret()
	s := stacktest.Deploy(t, app)
	token := func(text string) *describe.Plan { return s.Plan(app, stacktest.WithParameter("Token", text)).Plan }
	for name, tc := range map[string]struct {
		a, b any
		want string
	}{
		"equal values":           {doc(value.Int(80), one), doc(value.String("80"), one.Reveal()), ""},
		"a member":               {doc(value.Int(80), one), doc(value.Int(81), one), `"Port"`},
		"a secret":               {doc(value.Int(80), one), doc(value.Int(80), two), "Masked"},
		"a secret and its guess": {one, two.Reveal(), "Masked"},
		"a secret that is gone":  {doc(value.Int(80), one), doc(value.Int(80), value.Value{}), value.Mask},
		"equal plans":            {s.Plan(app, prod).Plan, s.Plan(edited(t, "Outputs:", "\nOutputs:"), prod).Plan, ""},
		"other plans":            {s.Plan(app, prod).Plan, s.Plan(app).Plan, "Alerts"},
		"plans of secrets":       {token("hunter3"), token("hunter4"), "Masked"},
	} {
		diff := cmp.Diff(tc.a, tc.b, stacktest.CmpOptions())
		if !strings.Contains(diff, tc.want) || (diff == "") != (tc.want == "") || strings.Contains(diff, "hunter") {
			t.Errorf("%s: want %q in:\n%s", name, tc.want, diff)
		}
	}
}
