package sim_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/provider/providertest"
	"github.com/cfnset/cfnset/execute/sim"
)

func TestContract(t *testing.T) {
	const role = `"AssumeRolePolicyDocument": {}`
	const function = `"Code": {"ZipFile": "x"}, "Role": "r"`
	for _, tc := range []struct{ resourceType, base, update, replace string }{
		{queue, `"QueueName": "a"`, `"DelaySeconds": 5`, `"QueueName": "b"`},
		{topic, `"DisplayName": "a"`, `"DisplayName": "b"`, `"FifoTopic": true`},
		{"AWS::S3::Bucket", `"BucketName": "a"`, `"Tags": [{"Key": "k", "Value": "v"}]`, `"BucketName": "b"`},
		{"AWS::SSM::Parameter", `"Type": "String", "Value": "a"`, `"Value": "b"`, `"Name": "n"`},
		{"AWS::IAM::Role", role, `"Description": "d"`, `"Path": "/p/"`},
		{"AWS::Lambda::Function", function, `"Timeout": 9`, `"FunctionName": "f"`},
		{"AWS::EC2::Subnet", `"VpcId": "v", "CidrBlock": "10.0.0.0/24"`, `"MapPublicIpOnLaunch": true`, `"VpcId": "w"`},
		{"AWS::RDS::DBInstance", `"MasterUserPassword": "hunter2"`, `"AllocatedStorage": 30`, `"DBName": "n"`},
		{"AWS::ECS::TaskDefinition", `"Family": "f"`, `"Tags": [{"Key": "k"}]`, `"Cpu": 256`},
		{"AWS::ApiGateway::Stage", `"RestApiId": "a", "StageName": "s"`, `"Description": "d"`, `"RestApiId": "b"`},
		{"AWS::S3::BucketPolicy", `"Bucket": "a", "PolicyDocument": {}`, `"PolicyDocument": {"Id": 1}`, `"Bucket": "b"`},
		{"Custom::Thing", `"ServiceToken": "t"`, `"Size": 2`, ""},
		{"Other::Unheard::Of", `"A": 1`, `"A": 2`, ""},
	} {
		c := providertest.Case{
			Type: tc.resourceType, Create: parse(t, "{"+tc.base+"}"), Update: parse(t, "{"+tc.base+","+tc.update+"}"),
		}
		if tc.replace != "" {
			c.Replace = parse(t, "{"+tc.base+","+tc.replace+"}")
		}
		t.Run(tc.resourceType, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				for _, cloud := range []*sim.Cloud{sim.New(), sim.New(sim.WithPolls(2, time.Second), sim.WithLatency(time.Second))} {
					if err := providertest.Check(t.Context(), provider.Route{Pattern: "*", Provider: cloud}, c); err != nil {
						t.Error(err)
					}
					if left := cloud.Inventory(); len(left) > 0 {
						t.Errorf("left behind: %v", left)
					}
				}
			})
		})
	}
}

func TestMissingPropertyHasAWSWording(t *testing.T) {
	_, err := sim.New().Create(t.Context(), request("P", "AWS::SSM::Parameter", parse(t, `{"Value": "v"}`)))
	if want := "Property validation failure: [The property {/Type} is required]"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestNameClashes(t *testing.T) {
	for _, tc := range []struct {
		name, resourceType, first, second, region string
		clash                                     bool
	}{
		{"one name", queue, `{"QueueName": "q"}`, `{"QueueName": "q"}`, "", true},
		{"another region", queue, `{"QueueName": "q"}`, `{"QueueName": "q"}`, "eu-west-1", false},
		{"a global name", "AWS::S3::Bucket", `{"BucketName": "b"}`, `{"BucketName": "b"}`, "eu-west-1", true},
		{"an id with a random part", "AWS::SecretsManager::Secret", `{"Name": "s"}`, `{"Name": "s"}`, "", true},
		{"another parent", "AWS::Events::Rule", `{"Name": "r"}`, `{"Name": "r", "EventBusName": "b"}`, "", false},
		{"revisions", "AWS::ECS::TaskDefinition", `{"Family": "f"}`, `{"Family": "f"}`, "", false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			c := sim.New()
			first := must(t, c, provider.OpCreate, request("A", tc.resourceType, parse(t, tc.first)))
			req := request("B", tc.resourceType, parse(t, tc.second))
			req.Stack.Region = tc.region
			second, err := c.Create(t.Context(), req)
			if errors.Is(err, provider.AlreadyExists) != tc.clash {
				t.Fatalf("got %v", err)
			}
			e, ok := errors.AsType[*provider.Error](err)
			if ok && (e.ExistingID != first.PhysicalID || second.PhysicalID != "") {
				t.Errorf("existing id %q, own id %q", e.ExistingID, second.PhysicalID)
			}
		})
	}
}

func TestSecretNameIsMaskedInErrors(t *testing.T) {
	c, inputs := sim.New(), value.Map().With("QueueName", value.String("hunter2").Secret())
	req := request("A", queue, inputs)
	made := must(t, c, provider.OpCreate, req)
	_, clash := c.Create(t.Context(), request("B", queue, inputs))
	must(t, c, provider.OpDelete, about(req, made))
	_, gone := c.Read(t.Context(), about(req, made))
	if clash == nil || gone == nil || strings.Contains(fmt.Sprint(clash, gone, made.Ref, made.Outputs), "hunter2") {
		t.Error(clash, gone, made.Ref, made.Outputs)
	}
}

func TestTokenOfAnotherRequestIsRefused(t *testing.T) {
	c, req := sim.New(), request("A", queue, value.Map())
	must(t, c, provider.OpCreate, req)
	req.LogicalID = "B"
	if _, err := c.Create(t.Context(), req); !errors.Is(err, provider.InvalidRequest) {
		t.Errorf("got %v", err)
	}
}

func TestFaults(t *testing.T) {
	for _, tc := range []struct {
		name          string
		fault         sim.Fault
		failed, hasID bool
		exist, calls  int
	}{
		{"before the effect", sim.Fault{}, true, false, 0, 1},
		{"after the effect", sim.Fault{After: true}, true, true, 1, 1},
		{"another resource", sim.Fault{LogicalID: "B"}, false, true, 1, 1},
		{"another type", sim.Fault{Type: topic}, false, true, 1, 1},
		{"another operation", sim.Fault{Op: provider.OpDelete}, false, true, 1, 1},
		{"another request", sim.Fault{When: func(provider.Request) bool { return false }}, false, true, 1, 1},
		{"a later call", sim.Fault{Skip: 1}, false, true, 1, 1},
		{"throttled twice", sim.Fault{Err: provider.Throttling, Times: 2}, false, true, 1, 3},
		{"throttled after the effect", sim.Fault{Err: provider.Throttling, Times: 2, After: true}, false, true, 1, 3},
		{"a lost answer", sim.Fault{Err: provider.NetworkFailure, Times: 1, After: true}, false, true, 1, 2},
	} {
		t.Run(tc.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := sim.New(sim.WithFault(tc.fault))
				made, err := provider.Drive(
					t.Context(),
					c,
					provider.OpCreate,
					request("A", queue, value.Map()),
					provider.DriveOptions{},
				)
				got := fmt.Sprint(err != nil, made.PhysicalID != "", len(c.Inventory()), len(c.Calls()))
				if want := fmt.Sprint(tc.failed, tc.hasID, tc.exist, tc.calls); got != want {
					t.Errorf("failed, has an id, resources, calls: got %s, want %s", got, want)
				}
				c.ClearFaults()
				c.ClearCalls()
				if must(t, c, provider.OpCreate, request("A", queue, value.Map())); len(c.Calls()) != 1 {
					t.Errorf("calls after clearing: %v", c.Calls())
				}
			})
		})
	}
}

func TestLatencyOverlapsAndCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, start := sim.New(sim.WithLatency(time.Minute)), time.Now()
		var wg sync.WaitGroup
		for i := range 20 {
			wg.Go(func() { _, _ = c.Create(t.Context(), request(fmt.Sprint("Q", i), queue, value.Map())) })
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := c.Create(ctx, request("Late", queue, value.Map()))
		wg.Wait()
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != time.Minute || len(c.Inventory()) != 20 {
			t.Errorf("%v, and %d resources after %v", err, len(c.Inventory()), time.Since(start))
		}
	})
}

func TestCustomResources(t *testing.T) {
	c := sim.New(sim.WithStub("Thing", "Zones", value.Strings("a", "b")))
	req := request("Thing", "Custom::Thing", parse(t, `{"ServiceToken": "t"}`))
	req.Attributes = []string{"Any.Name"}
	made := must(t, c, provider.OpCreate, req)
	if made.Outputs.Get("Any.Name").Text() == "" || made.Outputs.Get("Zones").Len() != 2 ||
		made.Ref.Text() != made.PhysicalID {
		t.Fatalf("got %v", made)
	}
	later := about(req, made)
	later.Attributes = []string{"Any.Name", "Later"}
	if found := must(t, c, provider.OpRead, later).Outputs; !found.Get("Later").Exists() ||
		!found.Get("Any.Name").Equal(made.Outputs.Get("Any.Name")) {
		t.Errorf("a read gave %v", found)
	}
	c.Stub("Custom::Thing", "Ref", value.String("second"))
	if got := must(t, c, provider.OpUpdate, about(req, made)); got.PhysicalID != "second" || len(c.Find("Thing")) != 2 {
		t.Errorf("a new Ref gave the id %s, and %v", got.PhysicalID, c.Inventory())
	}
}

func TestAnAttributeThatTheTypeLacksIsNotInvented(t *testing.T) {
	req := request("Jobs", queue, value.Map())
	req.Attributes = []string{"Nope"}
	if got := must(t, sim.New(), provider.OpCreate, req).Outputs; got.Get("Nope").Exists() {
		t.Errorf("got %v", got)
	}
}

func TestOwnSchemas(t *testing.T) {
	c := sim.New(sim.WithSchemas(schema.Types(&schema.Type{Name: "My::Own::Thing", Required: []string{"Size"}})))
	_, err := c.Create(t.Context(), request("A", "My::Own::Thing", value.Map()))
	if _, known := c.Registry().Lookup("My::Own::Thing"); !known || !errors.Is(err, provider.InvalidRequest) {
		t.Errorf("known to the registry: %v; create: %v", known, err)
	}
}

func TestTampering(t *testing.T) {
	c, ctx := sim.New(), t.Context()
	planted, err := c.Plant(ctx, sim.Resource{
		Type: "AWS::SSM::Parameter", Properties: parse(t, `{"Name": "n", "Type": "String", "Value": "a"}`),
	})
	if err != nil {
		t.Fatal(err)
	}
	planted.Properties = planted.Properties.With("Value", value.String("b"))
	if err := c.Change(ctx, planted); err != nil || len(c.Calls()) > 0 {
		t.Fatal(err, c.Calls())
	}
	req := about(request("Imported", planted.Type, value.Value{}), provider.Result{PhysicalID: "n"})
	found := must(t, c, provider.OpRead, req)
	if !found.Properties.Equal(planted.Properties) || found.Outputs.Get("Value").Text() != "b" {
		t.Errorf("got %v", found)
	}
	if err := c.Remove(ctx, planted); err != nil {
		t.Fatal(err)
	}
	if _, err := c.Read(
		ctx,
		req,
	); !errors.Is(err, provider.NotFound) ||
		!errors.Is(c.Remove(ctx, planted), provider.NotFound) {
		t.Errorf("after the removal: %v", err)
	}
}

func TestCreateOnlyDriftNeitherBlocksAnUpdateNorIsMended(t *testing.T) {
	c, req := sim.New(), request("Net", "AWS::EC2::VPC", parse(t, `{"CidrBlock": "10.0.0.0/16"}`))
	next := about(req, must(t, c, provider.OpCreate, req))
	drifted := c.Find("Net")[0]
	drifted.Properties = parse(t, `{"CidrBlock": "10.9.0.0/16"}`)
	if err := c.Change(t.Context(), drifted); err != nil {
		t.Fatal(err)
	}
	next.Inputs = next.Inputs.With("EnableDnsSupport", value.Bool(true))
	must(t, c, provider.OpUpdate, next)
	if got := c.Find("Net")[0].Properties; !got.Equal(parse(t, `{"CidrBlock": "10.9.0.0/16", "EnableDnsSupport": true}`)) {
		t.Errorf("got %v", got)
	}
}

func TestSnapshots(t *testing.T) {
	c, req := sim.New(), request("Disk", "AWS::EC2::Volume", parse(t, `{"AvailabilityZone": "a"}`))
	req = about(req, must(t, c, provider.OpCreate, req))
	taken, again := must(t, c, provider.OpSnapshot, req), must(t, c, provider.OpSnapshot, req)
	if got := c.Snapshots(); len(got) != 1 || got[0].ID != taken.PhysicalID || again.PhysicalID != taken.PhysicalID ||
		got[0].Of.PhysicalID != req.PhysicalID {
		t.Errorf("got %v", got)
	}
	req = request("Jobs", queue, value.Map())
	if _, err := c.Snapshot(
		t.Context(),
		about(req, must(t, c, provider.OpCreate, req)),
	); !errors.Is(
		err,
		provider.InvalidRequest,
	) {
		t.Errorf("a snapshot of a queue: %v", err)
	}
}

func BenchmarkCreateAndDelete(b *testing.B) {
	kept := open(b, b.TempDir(), nil)
	for name, c := range map[string]*sim.Cloud{"memory": sim.New(), "folder": kept} {
		b.Run(name, func(b *testing.B) {
			req := request("Jobs", queue, parse(b, `{"DelaySeconds": 5}`))
			for b.Loop() {
				req.Token = provider.NewToken()
				made, err := c.Create(b.Context(), req)
				if _, gone := c.Delete(b.Context(), about(req, made)); err != nil || gone != nil {
					b.Fatal(err, gone)
				}
				c.ClearCalls()
			}
		})
	}
}
