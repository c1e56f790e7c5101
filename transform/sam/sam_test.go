package sam_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam"
)

func parse(t testing.TB, text string) *template.Template {
	t.Helper()
	root, err := template.ParseValue("t.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return template.New("t.yaml", root)
}

func expand(t testing.TB, source *template.Template, cfg sam.Config) *sam.Result {
	t.Helper()
	result, err := sam.Expand(t.Context(), source, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// resource returns a template whose one resource, R, has the type and the properties, and that has a parameter P.
func resource(kind, props string) string {
	return "Parameters: {P: {Type: String}}\nResources: {R: {Type: AWS::Serverless::" + kind + ", Properties: {" + props + "}}}"
}

func function(props string) string { return resource("Function", "Runtime: r, Handler: h, "+props) }

func socket(route, props string) string {
	return resource("WebSocketApi", "RouteSelectionExpression: e, Routes: {"+route+": {FunctionArn: f}}, "+props)
}

func ids(result *sam.Result) []string {
	return slices.Collect(result.Template.Section("Resources").Keys())
}

func checkAt(t *testing.T, result *sam.Result, path, want string) {
	t.Helper()
	got := result.Template.Section("Resources").Find(strings.Split(path, ".")...)
	if wanted := parse(t, "v: "+want).Section("v"); !value.Equal(got, wanted) {
		t.Errorf("%s = %v, want %v", path, got, wanted)
	}
}

func TestWhatAPlanCanDoWithout(t *testing.T) {
	const app = "Location: {ApplicationId: app, SemanticVersion: !Ref P}"
	for _, tc := range []struct{ name, source, path, want, note string }{
		{"local code", function("CodeUri: ./src/"), "R.Properties.Code.S3Key", "src", "local path"},
		{"no code", function(""), "R.Properties.Code.S3Key", ".", "left to packaging"},
		{"no image", resource("Function", "PackageType: Image"), "R.Properties.Code.ImageUri", ".", "left to packaging"},
		{
			"an image to build", resource("Function", "PackageType: Image}, Metadata: {DockerContext: ./app/, Dockerfile: D"),
			"R.Properties.Code.ImageUri", "app/D", "left to packaging",
		},
		{
			"routes that a parameter picks", resource("WebSocketApi", "RouteSelectionExpression: e, Routes: !FindInMap [M, !Ref P, k]"),
			"RDefaultStage.Properties.StageName", "default", "what follows from Routes",
		},
		{"a workflow's alias with no name yet", resource("StateMachine", "DefinitionUri: 's3://b/k', AutoPublishAlias: !Ref P"), "RAliasP.Properties.Name", "!Ref P", "parameter P"},
		{"a local workflow", resource("StateMachine", "DefinitionUri: f.json"), "R.Properties.DefinitionS3Location.Key", "f.json", "local path"},
		{"a local API", resource("HttpApi", "DefinitionUri: a.yaml"), "R.Properties.BodyS3Location.Key", "a.yaml", "local path"},
		{"an alias with no name yet", function("InlineCode: c, AutoPublishAlias: !Ref P"), "RAliasP.Properties.Name", "!Ref P", "parameter P"},
		{"an application with no version yet", resource("Application", app), "R.Properties.Tags.2.Value", "!Ref P", "not looked up"},
		{"code that a parameter locates", function("CodeUri: !Sub 's3://${P}/k'"), "R.Properties.Code.S3Key", "!Sub s3://${P}/k", "parameter P"},
		{
			"a path that a parameter gives", function("InlineCode: c, Events: {E: {Type: Api, Properties: {Path: !Ref P, Method: get}}}"),
			"REPermissionProd.Type", "AWS::Lambda::Permission", "what follows from Path",
		},
		{"a macro among properties", resource("SimpleTable", "Fn::Transform: {Name: M}"), "R.Properties.Fn::Transform.Name", "M", "has not run"},
		{
			"a macro as the definition", resource("Api", "StageName: s, Cors: x, DefinitionBody: {Fn::Transform: {Name: M}}"),
			"R.Properties.Body.Fn::Transform.Name", "M", "what Cors adds",
		},
		{"a loop", "Resources: {Fn::ForEach::L: [i, [a], {}]}", "Fn::ForEach::L.0", "i", ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			source := parse(t, tc.source)
			result := expand(t, source, sam.Config{})
			checkAt(t, result, tc.path, tc.want)
			if !strings.Contains(fmt.Sprint(result.Notes), tc.note) {
				t.Errorf("notes = %v, want one with %q", result.Notes, tc.note)
			}
			if _, err := sam.Expand(t.Context(), source, sam.Config{RefuseLocalArtifacts: true, Strict: true}); !errors.Is(err, sam.ErrInvalid) {
				t.Errorf("as AWS, error = %v", err)
			}
		})
	}
}

func TestLocalPathPublishesAVersion(t *testing.T) {
	at := func(path string) []string {
		return ids(expand(t, parse(t, function("AutoPublishAlias: live, CodeUri: "+path)), sam.Config{}))
	}
	if !slices.Equal(at("src"), at("./src/")) || slices.Equal(at("src"), at("lib")) {
		t.Errorf("ids = %v, %v and %v; want only the last to differ", at("src"), at("./src/"), at("lib"))
	}
}

func TestParameters(t *testing.T) {
	source := parse(t, strings.Replace(function("AutoPublishAlias: a, CodeUri: {Bucket: b, Key: !Sub 'k/${P}'}"),
		"String", "String, Default: d", 1))
	with := func(v value.Value) *sam.Result {
		return expand(t, source, sam.Config{Parameters: map[string]value.Value{"P": v}})
	}
	checkAt(t, expand(t, source, sam.Config{}), "R.Properties.Code.S3Key", "!Sub k/d")
	checkAt(t, with(value.Int(7)), "R.Properties.Code.S3Key", "!Sub k/7")

	unknown := with(value.Unknown(value.Origin{Kind: value.OriginParameter, Name: "P"}))
	checkAt(t, unknown, "R.Properties.Code.S3Key", "!Sub k/${P}")
	if len(unknown.Notes) != 1 || !strings.Contains(unknown.Notes[0].Message, "parameter P") {
		t.Errorf("notes = %v, want one on the version's id", unknown.Notes)
	}
	secret := with(value.String("d").Secret())
	if key := secret.Template.Section("Resources").Find("R", "Properties", "Code", "S3Key", "Fn::Sub"); !key.IsSecret() {
		t.Errorf("the key %v is not secret", key)
	}
	if want := ids(with(value.String("d"))); !slices.Equal(ids(secret), want) {
		t.Errorf("with a secret, ids = %v, want %v", ids(secret), want)
	}
}

func TestMistakesAreReportedTogether(t *testing.T) {
	_, err := sam.Expand(t.Context(), parse(t, `Resources:
  Table:
    Type: AWS::Serverless::SimpleTable
    Properties: {TabelName: t}
  Work:
    Type: AWS::Serverless::Function
    Properties:
      InlineCode: c
      Runtime: r
      Handler: h
      Policies: [{S3ReadPolicy: {}}]
      Events:
        Jobs: {Type: SQS}
        Tick: {Type: Shedule}
`), sam.Config{})
	var got []string
	for _, d := range template.Diagnostics(err) {
		got = append(got, d.Subject+" "+d.Error())
	}
	want := []string{
		`Table t.yaml:4:18: Resources.Table: TabelName is not a known property; did you mean "TableName"?`,
		`Work t.yaml:11:19: Resources.Work: the policy template S3ReadPolicy needs the parameter BucketName`,
		`Work t.yaml:13:9: Resources.Work: event Jobs (WorkJobs): Queue is required`,
		`Work t.yaml:14:16: Resources.Work: event Tick (WorkTick): it must be a map whose Type is one that this resource has; did you mean "Schedule"?`,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("mistakes (-want +got):\n%s", diff)
	}
}

func TestMistakes(t *testing.T) {
	const route = "{Type: Api, Properties: {Path: /, Method: get}}"
	for source, want := range map[string]string{
		"Resources: {}": "at least one resource",
		function("InlineCode: c") + "\nGlobals: {Function: {Role: r}}":                          "Function.Role cannot be global",
		function("CodeUri: 's3://bucket'"):                                                      "s3://bucket/key",
		function("InlineCode: c, Events: {A: " + route + ", B: " + route + "}"):                 "another event already has",
		function("InlineCode: c, Tags: {lambda:createdBy: me}"):                                 "reserved",
		function("InlineCode: c, AutoPublishAlias: !Ref Undeclared"):                            "Ref to a parameter",
		function("InlineCode: c, DeploymentPreference: {Type: AllAtOnce}"):                      "needs AutoPublishAlias",
		function("InlineCode: c}}, RRole: {Type: T, Properties: {"):                             "has a resource with that logical id",
		resource("Api", "StageName: s, DefinitionUri: 's3://b/k', Cors: x"):                     "needs a DefinitionBody",
		resource("Api", "StageName: s, Auth: {DefaultAuthorizer: A, Authorizers: {B: {}}}"):     "DefaultAuthorizer must be",
		resource("Connector", "Source: {Type: A}, Destination: {Type: B}, Permissions: [Read]"): "no connector goes from A to B",
		resource("WebSocketApi", "RouteSelectionExpression: e, Routes: {}"):                     "at least one route",
		socket("a-b", ""):                                                                             "route key a-b must be",
		socket("a", "StageName: a-b"):                                                                 "Ra-bStage may hold only",
		socket("a", "Auth: {AuthType: NONE}"):                                                         "which Routes lacks",
		socket("a", "Domain: {MutualTlsAuthentication: {a: b}}"):                                      "cannot have MutualTlsAuthentication",
		socket("a", "") + "\nGlobals: {WebSocketApi: {Auth: {}}}":                                     "Auth cannot be global",
		resource("StateMachine", "DefinitionUri: f, AutoPublishAlias: !Ref Other"):                    "put AWS::LanguageExtensions first",
		resource("GraphQLApi", "Auth: {Type: AWS_LAMBDA}, SchemaInline: s"):                           "needs LambdaAuthorizer",
		resource("LayerVersion", "ContentUri: 's3://b/k', RetentionPolicy: Snapshot"):                 "Retain or Delete",
		resource("CapacityProvider", "VpcConfig: {SubnetIds: [s]}, ScalingConfig: {MaxVCpuCount: x}"): "must be a number",
	} {
		if _, err := sam.Expand(t.Context(), parse(t, source), sam.Config{}); !errors.Is(err, sam.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\nerror = %v, want one with %q", source, err, want)
		}
	}
}

func TestApplicationLookUp(t *testing.T) {
	const app = "{Type: AWS::Serverless::Application, Properties: {Location: {ApplicationId: app, SemanticVersion: 1.2.3}}}"
	source := parse(t, "Resources: {A: "+app+", B: "+app+"}")
	var asked []sam.Application
	var refusal error
	cfg := sam.Config{Region: "eu-west-1", Applications: func(_ context.Context, app sam.Application) (string, error) {
		asked = append(asked, app)
		return "https://example.com/t.yaml", refusal
	}}
	checkAt(t, expand(t, source, cfg), "B.Properties.TemplateURL", "https://example.com/t.yaml")
	if want := []sam.Application{{ID: "app", Version: "1.2.3", Region: "eu-west-1"}}; !slices.Equal(asked, want) {
		t.Errorf("asked for %v, want %v", asked, want)
	}
	refusal = errors.New("denied")
	if _, err := sam.Expand(t.Context(), source, cfg); !errors.Is(err, refusal) {
		t.Errorf("error = %v, want the look-up's", err)
	}
	checkAt(t, expand(t, source, sam.Config{}), "A.Properties.TemplateURL", "serverlessrepo://app/1.2.3")
}

func TestPartitions(t *testing.T) {
	source := parse(t, function("InlineCode: c, Policies: [AmazonS3ReadOnlyAccess, Own], Events: {E: {Type: Api, Properties: {Path: /, Method: get}}}"))
	result := expand(t, source, sam.Config{Region: "cn-north-1", ManagedPolicies: map[string]string{"Own": "arn:own"}})
	checkAt(t, result, "RRole.Properties.ManagedPolicyArns", `["arn:aws-cn:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole",
  "arn:aws-cn:iam::aws:policy/AmazonS3ReadOnlyAccess", "arn:own"]`)
	checkAt(t, result, "ServerlessRestApi.Properties.EndpointConfiguration.Types", "[REGIONAL]")
}

func TestWebSocketAPI(t *testing.T) {
	result := expand(t, parse(t, resource("WebSocketApi", `RouteSelectionExpression: $request.body.action, StageName: live,
  RouteSettings: {send: {ThrottlingBurstLimit: 1}}, Auth: {AuthType: CUSTOM, AuthArn: check},
  Routes: {$connect: {FunctionArn: open}, send: {FunctionArn: relay, IntegrationTimeout: 900}}`)), sam.Config{})
	want := []string{
		"R", "RConnectRoute", "RConnectIntegration", "RConnectPermission", "RConnectAuthorizer", "RAuthorizerPermission",
		"RSendRoute", "RSendIntegration", "RSendPermission", "RliveStage",
	}
	if diff := cmp.Diff(want, ids(result)); diff != "" {
		t.Errorf("ids (-want +got):\n%s", diff)
	}
	checkAt(t, result, "RConnectRoute.Properties.AuthorizerId", "!Ref RConnectAuthorizer")
	checkAt(t, result, "RSendPermission.Properties.SourceArn",
		"!Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${R.ApiId}/live/send")
}

func TestWebSocketStageNamedByAFunction(t *testing.T) {
	result := expand(t, parse(t, socket("a", "StageName: !Ref P")), sam.Config{})
	checkAt(t, result, "RStage.Properties.StageName", "!Ref P")
	checkAt(t, result, "RAPermission.Properties.SourceArn.Fn::Sub.1", "{__StageName__: !Ref P}")
}

func TestSurprisesAreNoted(t *testing.T) {
	for source, want := range map[string]string{
		strings.Replace(socket("a", ""), "Properties", "DeletionPolicy: Retain, Properties", 1):   "DeletionPolicy has no effect",
		socket("$connect", "Auth: {AuthType: aws_iam}"):                                           "open to all",
		resource("Function", "PackageType: Image, ImageUri: app}, Metadata: {DockerContext: app"): "local image",
	} {
		if notes := expand(t, parse(t, source), sam.Config{}).Notes; !strings.Contains(fmt.Sprint(notes), want) {
			t.Errorf("%s\nnotes = %v, want one with %q", source, notes, want)
		}
	}
}

func TestAlwaysDeploy(t *testing.T) {
	source := parse(t, resource("Api", "StageName: s, AlwaysDeploy: true"))
	at := func(seconds int64) []string { return ids(expand(t, source, sam.Config{Now: time.Unix(seconds, 0)})) }
	if slices.Equal(at(1), at(2)) {
		t.Errorf("two deployments are both %v", at(1))
	}
	if notes := expand(t, source, sam.Config{}).Notes; len(notes) != 1 {
		t.Errorf("with no time, notes = %v, want one", notes)
	}
}

func TestOtherTransformsStay(t *testing.T) {
	source := parse(t, "Transform: ["+sam.Name+", Macro]\n"+function("InlineCode: c"))
	if got := expand(t, source, sam.Config{}).Template.Section("Transform"); !value.Equal(got, value.Strings("Macro")) {
		t.Errorf("Transform = %v", got)
	}
}

// The id is what aws-sam-translator 1.108.0 gives. So many paths outgrow the table that orders them several times.
func TestDeploymentOfALargeAPI(t *testing.T) {
	if got := ids(expand(t, parse(t, behindAPI(100)), sam.Config{})); !slices.Contains(got, "ServerlessRestApiDeployment27af8a1a74") {
		t.Errorf("the last ids are %v", got[len(got)-3:])
	}
}

func TestGlobalsCannotMultiplyPastTheLimit(t *testing.T) {
	source := behindAPI(1000) + "Globals: {Function: {Layers: [" + strings.Repeat("a,", 6000) + "]}}"
	if _, err := sam.Expand(t.Context(), parse(t, source), sam.Config{}); !errors.Is(err, template.ErrLimit) {
		t.Errorf("error = %v, want a limit", err)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := sam.Expand(ctx, parse(t, behindAPI(2)), sam.Config{}); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v", err)
	}
}
