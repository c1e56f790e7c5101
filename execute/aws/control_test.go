package aws_test

import (
	"errors"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/aws"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/provider/providertest"
)

func route(a *aws.Account, cfg aws.ProviderConfig, resourceType string) provider.Route {
	return provider.Route{Pattern: resourceType, Provider: must(must(a.Providers(cfg)).Provider(resourceType))}
}

func TestCloudControlKeepsTheContract(t *testing.T) {
	for resourceType, c := range map[string]providertest.Case{
		"AWS::Logs::LogGroup": {
			Create:  yaml(`{LogGroupName: a, RetentionInDays: "7"}`),
			Update:  yaml(`{LogGroupName: a, KmsKeyId: k}`),
			Replace: yaml(`{LogGroupName: b, RetentionInDays: "7"}`),
		},
		"AWS::SSM::Parameter": {
			Create:  yaml(`{Type: String, Value: 1, Description: d}`),
			Update:  yaml(`{Type: String, Value: 2, Description: d}`),
			Replace: yaml(`{Type: String, Value: 1, Description: d, Name: n}`),
		},
		"AWS::EC2::VPC": {
			Create:  yaml(`{CidrBlock: 10.0.0.0/16, Ipv4IpamPoolId: p}`),
			Update:  yaml(`{CidrBlock: 10.0.0.0/16, Ipv4IpamPoolId: p, EnableDnsSupport: "true"}`),
			Replace: yaml(`{CidrBlock: 10.0.0.0/16, Ipv4IpamPoolId: q}`),
		},
	} {
		t.Run(resourceType, func(t *testing.T) {
			t.Parallel()
			providertest.Run(t, route(newFakeControl(t).Account, aws.ProviderConfig{}, resourceType), c)
		})
	}
}

const logs = `Resources: {Logs: {Type: AWS::Logs::LogGroup, Properties: {LogGroupName: app}}}`

func (c *fakeControl) wantCalls(want ...string) {
	c.t.Helper()
	if !slices.Equal(c.calls, want) {
		c.t.Errorf("the calls were %q, want %q", c.calls, want)
	}
}

func (c *fakeControl) wantModel(id, want string) {
	c.t.Helper()
	model := must(value.Encode(c.resources[id])).With("Arn", value.Value{})
	wantValue(c.t, id, model, yaml("%s", want))
}

func TestLifeOfAStack(t *testing.T) {
	c := newFakeControl(t)
	c.retryAfter = 40 * time.Millisecond
	d := newDeployer(t, c.Account)
	const text = `
Parameters: {Days: {Type: Number}}
Resources:
  Logs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref Days, DeletionProtectionEnabled: "False", DataProtectionPolicy: '{"a":1}'}
  Rule: {Type: AWS::Events::Rule, Properties: {Name: nightly, EventPattern: {source: [app]}}}
  Where:
    Type: AWS::SSM::Parameter
    Properties: {Name: where, Type: String, Value: !Sub "${Logs.Arn} ${Rule} ${Days}", Description: kept}
Outputs: {Echo: {Value: !GetAtt Where.Value}}`
	days := func(n string) describe.Option { return describe.WithParameters(map[string]string{"Days": n}) }

	name := must(d.deploy(text, days("7"))).Resource("Logs").PhysicalID
	if !regexp.MustCompile(`^shop-logs-[a-z0-9]{10}$`).MatchString(name) {
		t.Errorf("the log group is named %s", name)
	}
	s := must(d.deploy(text, days("30")))
	c.wantModel(name, "{LogGroupName: "+name+", RetentionInDays: 30, DeletionProtectionEnabled: false, DataProtectionPolicy: {a: 1}}")
	c.wantModel("arn:aws:events:::rule/nightly", `{Name: nightly, EventBusName: default, EventPattern: '{"source":["app"]}'}`)
	want := "arn:aws:logs:::log-group:" + name + " nightly 30"
	c.wantModel("where", "{Name: where, Type: String, Description: kept, Value: '"+want+"'}")
	wantValue(t, "the output", s.Outputs[0].Value, value.String(want))
	if c.patches[0] != `[{"op":"add","path":"/RetentionInDays","value":30}]` {
		t.Errorf("the patches were %q", c.patches)
	}

	c.calls = nil
	must(d.deploy(text, days("30")))
	c.wantCalls()
	if must(d.deploy("")); len(c.resources) > 0 {
		t.Errorf("left behind: %v", c.resources)
	}
}

func TestStackTags(t *testing.T) {
	c := newFakeControl(t)
	d := newDeployer(t, c.Account)
	const text = `
Resources:
  Logs: {Type: AWS::Logs::LogGroup, Properties: {LogGroupName: app, Tags: [{Key: team, Value: own}]}}
  Flag: {Type: AWS::SSM::Parameter, Properties: {Name: flag, Type: String, Value: v}}`
	must(d.deploy(text, describe.WithTags(map[string]string{"team": "stack", "old": "1"})))
	c.wantModel("app", "{LogGroupName: app, Tags: [{Key: team, Value: own}, {Key: old, Value: '1'}]}")

	c.resources["flag"]["Tags"].(object)["foreign"] = "x"
	must(d.deploy(text, describe.WithTags(map[string]string{"new": "2"})))
	c.wantModel("app", "{LogGroupName: app, Tags: [{Key: team, Value: own}, {Key: new, Value: '2'}]}")
	c.wantModel("flag", "{Name: flag, Type: String, Value: v, Tags: {new: '2', foreign: x}}")

	must(d.deploy(text, describe.WithTags(map[string]string{})))
	c.wantModel("flag", "{Name: flag, Type: String, Value: v, Tags: {foreign: x}}")
}

func TestAFailedCreateDeletesOnlyWhatItMade(t *testing.T) {
	for _, tc := range []struct {
		name, failure, says string
		taken               bool
		calls               []string
	}{
		{"the name is taken", "made:", "HandlerErrorCode: AlreadyExists", true, []string{"CREATE app"}},
		{"the name is taken, and the handler blames something else", "AccessDenied", "it went wrong", true, []string{"CREATE app"}},
		{"it was made but never became stable", "made:NotStabilized", "it went wrong", false, []string{"CREATE app", "DELETE app"}},
		{"it was made and then throttled", "made:Throttling", "Throttling", false, []string{"CREATE app", "DELETE app"}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			c := newFakeControl(t)
			if c.failures = []string{tc.failure}; tc.taken {
				c.resources["app"] = object{"LogGroupName": "app"}
			}
			s, err := newDeployer(t, c.Account).deploy(logs)
			wantError(t, err, tc.says)
			c.wantCalls(tc.calls...)
			if s.Status != state.RollbackComplete || (c.resources["app"] != nil) != tc.taken {
				t.Errorf("the stack is in %s, and the account has %v", s.Status, c.resources)
			}
		})
	}
}

func TestRetries(t *testing.T) {
	throttled := slices.Repeat([]string{"Throttling"}, 7) // more than the SDK retries by itself
	for _, action := range []string{"CreateResource", "GetResourceRequestStatus", "GetResource"} {
		t.Run(action+" is throttled", func(t *testing.T) {
			c := newFakeControl(t)
			c.refusals[action] = throttled
			must(newDeployer(t, c.Account).deploy(logs))
			c.wantCalls("CREATE app")
		})
	}
	t.Run("a handler that was throttled gets a new token", func(t *testing.T) {
		c := newFakeControl(t)
		c.failures = []string{"Throttling"}
		must(newDeployer(t, c.Account).deploy(logs))
		c.wantCalls("CREATE app", "CREATE app")
	})
	t.Run("a poll that is refused concludes nothing", func(t *testing.T) {
		c := newFakeControl(t)
		c.refusals["GetResourceRequestStatus"] = []string{"AccessDenied"}
		d := newDeployer(t, c.Account)
		_, err := d.deploy(logs)
		wantError(t, err, "not known what became")
		if s := must(execute.Resume(t.Context(), d.store, "shop", execute.WithProviders(d.providers))).State; s.Status != state.CreateComplete {
			t.Errorf("after resuming, the stack is in %s", s.Status)
		}
		c.wantCalls("CREATE app")
	})
}

func TestAFailedUpdateIsUndone(t *testing.T) {
	c := newFakeControl(t)
	d := newDeployer(t, c.Account)
	must(d.deploy(logs))
	changed := strings.Replace(logs, "app", "app, KmsKeyId: k", 1)
	for _, failure := range []string{"made:InvalidRequest", "InvalidRequest"} {
		c.failures = []string{failure}
		if s, err := d.deploy(changed); err == nil || s.Status != state.UpdateRollbackComplete {
			t.Errorf("after %s the stack is in %s: %v", failure, s.Status, err)
		}
		c.wantModel("app", "{LogGroupName: app}")
	}
}

func TestVetoes(t *testing.T) {
	const group = "Type: AWS::Logs::LogGroup"
	for resource, says := range map[string]string{
		"Type: AWS::IAM::AccessKey, Properties: {UserName: u}":       "AWS::IAM::AccessKey is not supported",
		"Type: Acme::No::Such":                                       "Acme::No::Such is not supported",
		"Type: AWS::RDS::DBCluster":                                  "DeletionPolicy is Snapshot",
		group + ", CreationPolicy: {ResourceSignal: {Count: 1}}":     "CreationPolicy",
		group + ", UpdatePolicy: {EnableVersionUpgrade: true}":       "UpdatePolicy",
		"Type: Custom::Thing, Properties: {ServiceToken: somewhere}": "needs an S3 location",
	} {
		c := newFakeControl(t)
		_, err := newDeployer(t, c.Account).deploy("Resources: {Fine: {" + group + "}, Odd: {" + resource + "}}")
		wantError(t, err, "Odd: ")
		wantError(t, err, says)
		c.wantCalls()
	}
}

func TestTheTableDecidesWhenTheRegistryMayNotBeRead(t *testing.T) {
	c := newFakeControl(t)
	c.query("DescribeType", func(*http.Request) string { return queryError("AccessDenied", "no") })
	d := newDeployer(t, c.Account)
	_, err := d.deploy("Resources: {Key: {Type: AWS::IAM::AccessKey, Properties: {UserName: u}}}")
	wantError(t, err, "is not supported")
	must(d.deploy(logs))
	c.wantCalls("CREATE app")
}

func TestProvidersKeepToTheirAccountAndRegion(t *testing.T) {
	c := newFakeControl(t)
	d := newDeployer(t, c.Account)
	_, err := d.deploy(logs, describe.WithStack(state.Identity{Account: "123456789012"}))
	wantError(t, err, "the credentials are for 111122223333")
	c.wantCalls()

	elsewhere := c.cfg.Copy()
	elsewhere.Region = "eu-west-1"
	others := must(must(aws.Connect(t.Context(), elsewhere)).Providers(aws.ProviderConfig{}))
	for _, resourceType := range []string{"AWS::S3::Bucket", "AWS::IAM::Policy", "Custom::Thing"} {
		if err := others.Accepts(d.providers.Name(), resourceType); !errors.Is(err, provider.ErrOtherProvider) {
			t.Errorf("%s in another region: %v", resourceType, err)
		}
	}
}

func drive(c *fakeControl, op provider.Operation, req provider.Request) (provider.Result, error) {
	return provider.Drive(c.t.Context(), route(c.Account, aws.ProviderConfig{}, req.Type).Provider, op, req, provider.DriveOptions{})
}

func TestPatchesOfNestedProperties(t *testing.T) {
	c := newFakeControl(t)
	c.resources["a"] = object{"Name": "a", "Serial": 7, "Login": object{"User": "u", "Realm": "default"}}
	prior := yaml("{Name: a, Size: 1, Login: {User: u, Password: p, Seed: s}}")
	result := must(drive(c, provider.OpUpdate, provider.Request{
		Type: "Acme::Shop::Till", PhysicalID: "a", Attributes: []string{"Serial"},
		PriorInputs: prior, Inputs: prior.With("Size", value.Int(2)),
	}))
	wantValue(t, "the patch", yaml("%s", c.patches[0]), yaml(`[
		{op: add, path: /Size, value: 2}, {op: add, path: /Login, value: {User: u, Password: p, Realm: default}}]`))
	wantValue(t, "the attributes", result.Outputs, yaml("{Serial: 7}"))
}

// After a crash the patch is worked out from a new read, and so differs from the one that the token was sent with.
func TestAnUpdateThatIsSentAgainJoinsTheFirst(t *testing.T) {
	c := newFakeControl(t)
	c.resources["app"] = object{"LogGroupName": "app", "KmsKeyId": "k"}
	req := provider.Request{
		Type: "AWS::Logs::LogGroup", PhysicalID: "app", Token: provider.NewToken(),
		PriorInputs: yaml("{LogGroupName: app, KmsKeyId: k}"), Inputs: yaml("{LogGroupName: app}"),
	}
	must(drive(c, provider.OpUpdate, req))
	must(drive(c, provider.OpUpdate, req))
	c.wantCalls("UPDATE app")
}

func TestAReadShowsOnlyWhatATemplateSays(t *testing.T) {
	c := newFakeControl(t)
	c.resources["app"] = yaml(`{LogGroupName: app, Arn: arn, KmsKeyId: null,
		Tags: [{Key: "aws:x", Value: a}, {Key: team, Value: b}, {Key: foreign, Value: c}]}`).Plain().(object)
	result := must(drive(c, provider.OpRead, provider.Request{
		Type: "AWS::Logs::LogGroup", PhysicalID: "app", StackTags: map[string]string{"team": "b"},
	}))
	wantValue(t, "what was read", result.Properties, yaml("{LogGroupName: app, Tags: [{Key: foreign, Value: c}]}"))
}

func TestConnect(t *testing.T) {
	f := newFake(t)
	if want := "AWS account " + f.ID() + " in us-east-1, as " + f.Caller(); f.String() != want || f.ID() != "111122223333" {
		t.Errorf("the account is %v", f.Account)
	}
	f.query("GetCallerIdentity", func(*http.Request) string { return queryError("ExpiredToken", "it has expired") })
	_, err := aws.Connect(t.Context(), f.cfg)
	wantError(t, err, "it has expired")
	f.cfg.Region = ""
	_, err = aws.Connect(t.Context(), f.cfg)
	wantError(t, err, "no AWS region")
}
