package sim_test

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
)

// sample returns the least value of a shape, with the text in every string.
func sample(shape *schema.Shape, text value.Value, depth int) value.Value {
	if shape == nil || depth > 12 {
		return text
	}
	switch shape.Kind {
	case schema.ShapeList:
		return value.List(sample(shape.Element, text, depth+1))
	case schema.ShapeObject, schema.ShapeMap, schema.ShapeDocument:
		v := value.Map()
		for _, name := range shape.Required {
			v = v.With(name, sample(shape.Child(name), text, depth+1))
		}
		return v
	}
	return text
}

func minimal(facts *schema.Type, text value.Value) value.Value {
	return sample(&schema.Shape{Kind: schema.ShapeObject, Fields: facts.Properties, Required: facts.Required}, text, 0)
}

func TestShapes(t *testing.T) {
	const here = "us-east-1:123456789012"
	for _, tc := range []struct{ resourceType, properties, attribute, want string }{
		{"SNS::Topic", `{"TopicName": "news"}`, "id", "arn:aws:sns:" + here + ":news"},
		{"SNS::Topic", `{"TopicName": "news"}`, "Ref", "arn:aws:sns:" + here + ":news"},
		{"SNS::Topic", `{}`, "TopicName", `demo-It-\w{12}`},
		{"SQS::Queue", `{"QueueName": "jobs"}`, "id", "https://sqs.us-east-1.amazonaws.com/123456789012/jobs"},
		{"SQS::Queue", `{"FifoQueue": true}`, "Arn", "arn:aws:sqs:" + here + `:demo-It-\w{12}\.fifo`},
		{"SSM::Parameter", `{"Name": "/a/b"}`, "Ref", "/a/b"},
		{"SSM::Parameter", `{"Name": "/a/b"}`, "Arn", "arn:aws:ssm:" + here + ":parameter/a/b"},
		{"SSM::Parameter", `{"Value": "v"}`, "Value", "v"},
		{"SSM::Parameter", `{}`, "id", `CFN-It-\w{12}`},
		{"S3::Bucket", `{}`, "Ref", "demo-it-[a-z0-9]{12}"},
		{"S3::Bucket", `{"BucketName": "b"}`, "Arn", "arn:aws:s3:::b"},
		{"S3::Bucket", `{"BucketName": "b"}`, "RegionalDomainName", "b.s3.us-east-1.amazonaws.com"},
		{"EC2::VPC", `{}`, "Ref", "vpc-0[0-9a-f]{16}"},
		{"EC2::VPC", `{}`, "DefaultSecurityGroup", "sg-0[0-9a-f]{16}"},
		{"EC2::Subnet", `{}`, "Ref", "subnet-0[0-9a-f]{16}"},
		{"EC2::SecurityGroup", `{}`, "GroupId", "sg-0[0-9a-f]{16}"},
		{"EC2::Instance", `{}`, "PrivateIp", `10\.0\.\d+\.\d+`},
		{"IAM::Role", `{"RoleName": "r", "Path": "/p/"}`, "Arn", "arn:aws:iam::123456789012:role/p/r"},
		{"IAM::AccessKey", `{}`, "Ref", "AKIA[A-Z0-9]{16}"},
		{"Lambda::Function", `{"FunctionName": "f"}`, "Arn", "arn:aws:lambda:" + here + ":function:f"},
		{"Lambda::Version", `{"FunctionName": "f"}`, "Ref", "arn:aws:lambda:" + here + `:function:f:\d+`},
		{"KMS::Key", `{}`, "Arn", "arn:aws:kms:" + here + ":key/[-0-9a-f]{36}"},
		{"RDS::DBInstance", `{"DBInstanceIdentifier": "db"}`, "Endpoint.Address", `db\.\w+\.us-east-1.rds.amazonaws.com`},
		{"ApiGateway::Stage", `{"RestApiId": "api", "StageName": "prod"}`, "id", `api\|prod`},
		{"ApiGateway::Stage", `{"RestApiId": "api", "StageName": "prod"}`, "Ref", "prod"},
		{"Events::Rule", `{"Name": "n"}`, "Ref", "n"},
		{"Events::Rule", `{"Name": "n"}`, "Arn", "arn:aws:events:" + here + ":rule/n"},
		{"Events::Rule", `{"Name": "n", "EventBusName": "bus"}`, "Ref", `bus\|n`},
		{"SecretsManager::Secret", `{"Name": "s"}`, "Ref", "arn:aws:secretsmanager:" + here + `:secret:s-\w{6}`},
	} {
		t.Run(tc.resourceType+" "+tc.attribute, func(t *testing.T) {
			c := sim.New()
			facts, _ := c.Lookup("AWS::" + tc.resourceType)
			inputs := minimal(facts, value.String("x"))
			for name, v := range parse(t, tc.properties).Fields() {
				inputs = inputs.With(name, v)
			}
			made := must(t, c, provider.OpCreate, request("It", facts.Name, inputs))
			got := made.Outputs.With("Ref", made.Ref).With("id", value.String(made.PhysicalID)).Get(tc.attribute)
			if !regexp.MustCompile("^" + tc.want + "$").MatchString(got.Text()) {
				t.Errorf("got %v, want %s", got, tc.want)
			}
		})
	}
}

func TestPartitionFollowsTheRegion(t *testing.T) {
	req := request("Jobs", queue, parse(t, `{"QueueName": "q"}`))
	req.Stack.Region = "cn-north-1"
	made := must(t, sim.New(), provider.OpCreate, req)
	if arn := made.Outputs.Get("Arn").Text(); arn != "arn:aws-cn:sqs:cn-north-1:123456789012:q" ||
		made.PhysicalID != "https://sqs.cn-north-1.amazonaws.com.cn/123456789012/q" {
		t.Errorf("got %s and %s", arn, made.PhysicalID)
	}
}

func TestEveryFormNamesSomething(t *testing.T) {
	table, err := os.ReadFile("forms.txt")
	if err != nil {
		t.Fatal(err)
	}
	aws := schema.AWS()
	var facts *schema.Type
	for word := range strings.FieldsSeq(regexp.MustCompile(`(?m)^#.*`).ReplaceAllString(string(table), "")) {
		name, _, isForm := strings.Cut(word, "=")
		if !isForm {
			if facts, _ = aws.Lookup(name); facts == nil {
				t.Fatalf("there is no type %s", name)
			}
		} else if _, ok := facts.Attribute(name); !ok && !slices.Contains([]string{"name", "id", "arn", "Ref"}, name) {
			t.Errorf("%s has no attribute %s", facts.Name, name)
		}
	}
}

func TestEveryType(t *testing.T) {
	c := sim.New()
	for name := range schema.AWSNames() {
		facts, _ := c.Lookup(name)
		req := request("It", name, minimal(facts, value.String("one")))
		first := must(t, c, provider.OpCreate, req)
		checkAttributes(t, facts, req.Inputs, first)
		if found := must(t, c, provider.OpRead, about(req, first)); !found.Outputs.Equal(first.Outputs) {
			t.Errorf("%s: a read gave %v, not %v", name, found.Outputs, first.Outputs)
		}
		checkUpdate(t, c, facts, req, first)
		must(t, c, provider.OpDelete, about(req, first))

		req = request("It", name, minimal(facts, value.String("hunter2").Secret()))
		second := must(t, c, provider.OpCreate, req)
		if second.PhysicalID == first.PhysicalID {
			t.Errorf("%s: the replacement is %s too", name, first.PhysicalID)
		}
		if strings.Contains(second.PhysicalID, "hunter2") && !req.Inputs.Get(facts.NameProperty).Exists() {
			t.Errorf("%s: the id %s holds a secret that is not the name", name, second.PhysicalID)
		}
		if shown := second.Outputs.With("Ref", second.Ref).String(); strings.Contains(shown, "hunter2") {
			t.Errorf("%s: a secret lost its mark: %s", name, shown)
		}
		must(t, c, provider.OpDelete, about(req, second))
	}
	if left := c.Inventory(); len(left) > 0 {
		t.Errorf("%d resources are left", len(left))
	}
}

func checkAttributes(t *testing.T, facts *schema.Type, inputs value.Value, made provider.Result) {
	ref, _ := facts.Attribute("")
	if ref.Name != "" && !made.Ref.Equal(made.Outputs.Get(ref.Name)) {
		t.Errorf("%s: Ref %v is not %s", facts.Name, made.Ref, ref.Name)
	}
	ref.Name = ""
	for _, a := range append(slices.Clip(facts.Attributes), ref) {
		got := made.Outputs.With("", made.Ref).Get(a.Name)
		if property := inputs.Get(a.Property); property.Exists() {
			if !got.Equal(property) {
				t.Errorf("%s: %q is %v, not the property's %v", facts.Name, a.Name, got, property)
			}
		} else if (got.Kind() == value.KindList) != (a.Kind == value.KindList) || got.Len() == 0 && got.Text() == "" ||
			strings.Contains(got.String(), "${") {
			t.Errorf("%s: %q is %v", facts.Name, a.Name, got)
		}
	}
}

// checkUpdate changes all that can change in place, and looks for an attribute that moves against the schema.
func checkUpdate(t *testing.T, c *sim.Cloud, facts *schema.Type, req provider.Request, made provider.Result) {
	next, changed := about(req, made), []string{}
	for _, name := range slices.Sorted(maps.Keys(facts.Properties)) {
		inputs := req.Inputs.With(name, sample(facts.Properties[name], value.String("two"), 0))
		before, after := schema.Definition{Properties: req.Inputs}, schema.Definition{Properties: inputs}
		inPlace := !slices.ContainsFunc(
			facts.Diff(before, after),
			func(d schema.Difference) bool { return d.Effect > schema.EffectInterruption },
		)
		if inPlace && !inputs.Equal(req.Inputs) && len(facts.Limits) == 0 {
			next.Inputs, changed = next.Inputs.With(name, inputs.Get(name)), append(changed, name)
		}
	}
	updated := must(t, c, provider.OpUpdate, next)
	checkAttributes(t, facts, next.Inputs, updated)
	ref, _ := facts.Attribute("")
	ref.Name = ""
	for _, a := range append(slices.Clip(facts.Attributes), ref) {
		was, is := made.Outputs.With("", made.Ref).Get(a.Name), updated.Outputs.With("", updated.Ref).Get(a.Name)
		if !was.Equal(is) && !slices.ContainsFunc(changed, a.MovedBy) && !slices.Contains(changed, a.Property) {
			t.Errorf("%s: %q moved from %v to %v", facts.Name, a.Name, was, is)
		}
	}
	if updated.PhysicalID != made.PhysicalID {
		t.Errorf("%s: the id moved", facts.Name)
	}
}

func TestIDsDoNotDependOnOrder(t *testing.T) {
	ids := func(order ...string) map[string]string {
		c, made := sim.New(), map[string]string{}
		for _, id := range order {
			made[id] = must(t, c, provider.OpCreate, request(id, "AWS::EC2::VPC", value.Map())).PhysicalID
		}
		return made
	}
	one, other := ids("A", "B", "C"), ids("C", "A", "B")
	if !maps.Equal(one, other) || one["A"] == one["B"] {
		t.Errorf("got %v, then %v", one, other)
	}
}

func TestLongNamesAreCut(t *testing.T) {
	req := request(strings.Repeat("L", 200), "AWS::S3::Bucket", value.Map())
	req.Stack.Name = strings.Repeat("s", 128)
	if id := must(t, sim.New(), provider.OpCreate, req).PhysicalID; len(id) != 63 {
		t.Errorf("%s has %d characters, and a bucket's name may have 63", id, len(id))
	}
}
