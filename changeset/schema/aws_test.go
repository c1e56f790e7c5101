package schema_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
)

func aws(t testing.TB, name string) *schema.Type {
	t.Helper()
	if !strings.HasPrefix(name, "Custom::") {
		name = "AWS::" + name
	}
	typ, ok := schema.AWS().Lookup(name)
	if !ok {
		t.Fatalf("no type %s", name)
	}
	return typ
}

func TestEveryTypeLoads(t *testing.T) {
	names, source := slices.Collect(schema.AWSNames()), schema.AWS()
	if len(names) < 1970 || !slices.IsSorted(names) {
		t.Errorf("%d names, sorted: %v", len(names), slices.IsSorted(names))
	}
	prints := map[string]bool{}
	for _, name := range names {
		typ, ok := source.Lookup(name)
		if !ok || typ.Name != name || typ.Properties == nil || prints[typ.Fingerprint()] {
			t.Fatalf("%s does not load as itself", name)
		}
		prints[typ.Fingerprint()] = true
		for _, p := range slices.Concat(typ.Interrupting, typ.NotUpdatable, typ.Secret) {
			if !typ.HasProperty(p[0]) {
				t.Errorf("%s has no property %v", name, p)
			}
		}
	}
	for _, name := range []string{"", "#", "Custom::", "AWS::S3::Bucke", "AWS::Serverless::Function", "zzz"} {
		if typ, ok := source.Lookup(name); ok || typ != nil {
			t.Errorf("found %q", name)
		}
	}
}

func TestShapes(t *testing.T) {
	role := aws(t, "IAM::Role").Shape()
	policies := role.Child("Policies")
	if role.Child("MaxSessionDuration").Kind != schema.ShapeInteger || !policies.Unordered ||
		policies.Child("0").Child("PolicyDocument").Kind != schema.ShapeDocument || role.Child("Arn") != nil {
		t.Errorf("wrong shapes in %+v", role)
	}
}

func TestFingerprintFollowsFacts(t *testing.T) {
	deep, flag := widget(), widget()
	deep.Properties["Groups"].Element = nil
	flag.Stateful = true
	base := widget().Fingerprint()
	if base != widget().Fingerprint() || base == deep.Fingerprint() || base == flag.Fingerprint() {
		t.Error("the fingerprint does not follow the facts")
	}
}

func TestAWSEffects(t *testing.T) {
	const pk, gsi = `{'AttributeName':'pk','AttributeType':'S'}`, `{'AttributeName':'g','AttributeType':'S'}`
	attributes := func(items ...string) string { return `{'AttributeDefinitions':[` + strings.Join(items, ",") + `]}` }
	for _, tc := range []struct{ typ, before, after, policy, want string }{
		{"S3::Bucket", `{}`, `{'BucketName':'a','ObjectLockEnabled':true}`, "",
			"BucketName replace; ObjectLockEnabled none"},
		{"EC2::Instance", `{'InstanceType':'a'}`, `{'InstanceType':'b'}`, "", "InstanceType may-replace"},
		{"EC2::Volume", `{}`, `{'Encrypted':true}`, "", "Encrypted not-allowed"},
		{"Glue::Table", `{'TableInput':{'Name':'a'}}`, `{'TableInput':{'Name':'b'}}`, "", "TableInput.Name replace"},
		{"FSx::FileSystem", `{'LustreConfiguration':{'DeploymentType':1}}`, `{'LustreConfiguration':{'DeploymentType':2}}`, "",
			"LustreConfiguration.DeploymentType replace"},
		{"EMR::Cluster", `{'Instances':{'CoreInstanceGroup':{'InstanceCount':1,'InstanceType':1}}}`,
			`{'Instances':{'CoreInstanceGroup':{'InstanceCount':2,'InstanceType':2}}}`, "",
			"Instances.CoreInstanceGroup.InstanceCount none; Instances.CoreInstanceGroup.InstanceType may-replace"},
		{"Elasticsearch::Domain", `{}`, `{'VPCOptions':{}}`, "", "VPCOptions may-replace"},
		{"Cognito::UserPool", `{}`, `{'UsernameAttributes':['email']}`, "", "UsernameAttributes not-allowed"},
		{"MWAA::Environment", `{'MaxWorkers':1}`, `{'MaxWorkers':2}`, "", "MaxWorkers interruption"},
		{"Logs::LogGroup", `{}`, `{'LogGroupName':'a','LogGroupClass':'b'}`, "", "LogGroupName replace; LogGroupClass none"},
		{"CDK::Metadata", `{'Analytics':1}`, `{'Analytics':2}`, "", "Analytics none"},
		{"CloudFormation::Stack", `{'TemplateURL':1}`, `{'TemplateURL':2}`, "", "TemplateURL none"},
		{"Custom::Seed", `{'ServiceToken':1}`, `{'ServiceToken':2,'N':1}`, "", "ServiceToken not-allowed; N may-replace"},
		{"DynamoDB::Table", attributes(pk), attributes(gsi, pk), "", "AttributeDefinitions[0] none"},
		{"DynamoDB::Table", attributes(pk, gsi), attributes(gsi, strings.Replace(pk, "'S'", "'N'", 1)), "",
			"AttributeDefinitions[1].AttributeType replace"},
		{"DynamoDB::Table", attributes(pk, gsi), attributes(pk, `{'AttributeName':'h','AttributeType':'N'}`), "",
			"AttributeDefinitions[1] none; AttributeDefinitions[1] none"},
		{"DynamoDB::Table", attributes(pk), `{'AttributeDefinitions':'?A'}`, "", "AttributeDefinitions may-replace?"},
		{"DynamoDB::GlobalTable", `{'KeySchema':[1]}`, `{'KeySchema':[1,2]}`, "", "KeySchema[1] replace"},
		{"RDS::DBInstance", `{'Port':1}`, `{'Port':2}`, "", "Port interruption"},
		{"RDS::DBInstance", `{'Engine':'mysql'}`, `{'Engine':'postgres'}`, "", "Engine replace"},
		{"RDS::DBCluster", `{'Engine':'aurora'}`, `{'Engine':'aurora-mysql'}`, "", "Engine may-replace"},
		{"RDS::DBInstance", `{}`, `{'DBSnapshotIdentifier':'a'}`, "", "DBSnapshotIdentifier replace"},
		{"RDS::DBInstance", `{'DBSnapshotIdentifier':'a'}`, `{}`, "", "DBSnapshotIdentifier may-replace"},
		{"OpenSearchService::Domain", `{'EngineVersion':1}`, `{'EngineVersion':2}`, "", "EngineVersion replace"},
		{"OpenSearchService::Domain", `{'EngineVersion':1}`, `{'EngineVersion':2}`, `{'EnableVersionUpgrade':true}`,
			"EngineVersion none"},
		{"OpenSearchService::Domain", `{'EngineVersion':1}`, `{'EngineVersion':2}`, `{'EnableVersionUpgrade':'?U'}`,
			"EngineVersion may-replace"},
		{"ElastiCache::ReplicationGroup", `{'NodeGroupConfiguration':[]}`, `{'NodeGroupConfiguration':[{}]}`,
			`{'UseOnlineResharding':'true'}`, "NodeGroupConfiguration[0] none"},
		{"ElasticLoadBalancing::LoadBalancer", `{}`, `{'HealthCheck':{'Timeout':1}}`, "", "HealthCheck replace"},
		{"ElasticLoadBalancing::LoadBalancer", `{'Subnets':[1]}`, `{'Subnets':[1,2]}`, "", "Subnets[1] interruption"},
	} {
		t.Run(tc.typ+" "+tc.want, func(t *testing.T) {
			before, after := props(t, tc.before), props(t, tc.after)
			before.UpdatePolicy, after.UpdatePolicy = read(t, tc.policy), read(t, tc.policy)
			if got := brief(aws(t, tc.typ).Diff(before, after)); got != tc.want {
				t.Errorf("got %s", got)
			}
		})
	}
}

func TestInitMetadataMayReplaceALaunchConfiguration(t *testing.T) {
	before := schema.Definition{Metadata: read(t, `{'Note':1,'AWS::CloudFormation::Init':{'a':1}}`)}
	after := schema.Definition{Metadata: read(t, `{'Note':2,'AWS::CloudFormation::Init':{'a':2}}`)}
	got := aws(t, "AutoScaling::LaunchConfiguration").Diff(before, after)
	if len(got) != 2 || got[0].Effect != schema.EffectNone || got[1].Effect != schema.EffectMayReplace ||
		got[1].Reason == "" {
		t.Errorf("got %v", got)
	}
}

func TestAttributes(t *testing.T) {
	type attribute = schema.Attribute
	const text = value.KindString
	for _, tc := range []struct {
		typ, name string
		want      attribute
	}{
		{"EC2::VPC", "", attribute{Name: "VpcId", Kind: text, Behaviour: schema.Identity}},
		{"S3::Bucket", "", attribute{Kind: text, Behaviour: schema.Identity, Property: "BucketName"}},
		{"RDS::DBInstance", "", attribute{Kind: text, Behaviour: schema.Identity}},
		{"Batch::JobDefinition", "", attribute{Name: "JobDefinitionArn", Kind: text}},
		{"SSM::Parameter", "Value", attribute{Name: "Value", Kind: text, Behaviour: schema.Echo, Property: "Value"}},
		{"RDS::DBInstance", "Endpoint.Address", attribute{Name: "Endpoint.Address", Kind: text, Behaviour: schema.Stable}},
		{"IAM::User", "Arn", attribute{Name: "Arn", Kind: text, On: []string{"Path"}}},
		{"Route53::HostedZone", "NameServers",
			attribute{Name: "NameServers", Kind: value.KindList, Behaviour: schema.Stable}},
		{"CloudFormation::Stack", "Outputs.A", attribute{Name: "Outputs.A", Kind: text}},
		{"Custom::Seed", "Any.Thing", attribute{Name: "Any.Thing"}},
	} {
		if got, ok := aws(t, tc.typ).Attribute(tc.name); !ok || !cmp.Equal(got, tc.want) {
			t.Errorf("%s %q: got %+v, %v", tc.typ, tc.name, got, ok)
		}
	}
	if _, ok := aws(t, "S3::Bucket").Attribute("Url"); ok {
		t.Error("a bucket has no Url")
	}
	stream, _ := aws(t, "DynamoDB::Table").Attribute("StreamArn")
	if stream.MovedBy("Tags") || !stream.MovedBy("StreamSpecification") {
		t.Errorf("got %+v", stream)
	}
}

func TestRefusals(t *testing.T) {
	table := func(key string, indexes ...string) schema.Definition {
		return props(t, `{'KeySchema':['`+key+`'],'GlobalSecondaryIndexes':[`+strings.Join(indexes, ",")+`]}`)
	}
	const a, b = `{'IndexName':'a','KeySchema':[1]}`, `{'IndexName':'b','KeySchema':[1]}`
	for _, tc := range []struct {
		name          string
		before, after schema.Definition
		want          string
	}{
		{"one added", table("k", a), table("k", b, a), ""},
		{"two added", table("k"), table("k", a, b), "Properties.GlobalSecondaryIndexes"},
		{"one renamed", table("k", a), table("k", b), "Properties.GlobalSecondaryIndexes"},
		{"one may not be added", table("k"), table("k", a, `{'?C':[`+b+`,'-']}`), ""},
		{"a new key", table("k", a), table("k", `{'IndexName':'a','KeySchema':[2]}`),
			"Properties.GlobalSecondaryIndexes[0].KeySchema"},
		{"two added to a new table", table("k"), table("other", a, b), ""},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := ""
			for _, r := range aws(t, "DynamoDB::Table").Refusals(tc.before, tc.after) {
				got += r.Path.String()
			}
			if got != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestMissingRequired(t *testing.T) {
	for text, want := range map[string]string{
		``:                                  "[Properties.AssumeRolePolicyDocument]",
		`'?P'`:                              "[]",
		`{'AssumeRolePolicyDocument':'?D'}`: "[]",
		`{'AssumeRolePolicyDocument':{},'Policies':['?P',{'PolicyName':1}]}`: "[Properties.Policies[1].PolicyDocument]",
	} {
		if got := fmt.Sprint(aws(t, "IAM::Role").MissingRequired(read(t, text))); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestNameBlocksReplacement(t *testing.T) {
	for _, tc := range []struct {
		typ, before, after string
		want               bool
	}{
		{"DynamoDB::Table", `{'TableName':'a'}`, `{'TableName':'a'}`, true},
		{"DynamoDB::Table", `{'TableName':'?N'}`, `{'TableName':'?N'}`, true},
		{"DynamoDB::Table", `{'TableName':'a'}`, `{'TableName':'b'}`, false},
		{"DynamoDB::Table", `{}`, `{}`, false},
		{"EC2::SecurityGroup", `{'GroupName':'a','VpcId':1}`, `{'GroupName':'a','VpcId':2}`, false},
		{"ECS::TaskDefinition", `{'Family':'a'}`, `{'Family':'a'}`, false},
	} {
		if got := aws(t, tc.typ).NameBlocksReplacement(read(t, tc.before), read(t, tc.after)); got != tc.want {
			t.Errorf("%+v: got %v", tc, got)
		}
	}
}

func TestPoliciesAndCapabilities(t *testing.T) {
	for _, tc := range []struct{ typ, properties, want string }{
		{"RDS::DBCluster", `{'DBClusterIdentifier':'a'}`, "Snapshot "},
		{"RDS::DBInstance", `{}`, "Snapshot "},
		{"RDS::DBInstance", `{'DBClusterIdentifier':'?C'}`, "Delete "},
		{"IAM::Role", `{}`, "Delete CAPABILITY_IAM"},
		{"IAM::Role", `{'RoleName':'a'}`, "Delete CAPABILITY_NAMED_IAM"},
	} {
		typ, properties := aws(t, tc.typ), read(t, tc.properties)
		if got := typ.DefaultDeletionPolicy(properties) + " " + typ.Capability(properties); got != tc.want {
			t.Errorf("%+v: got %q", tc, got)
		}
	}
}

func TestPermissions(t *testing.T) {
	for name, want := range map[string]string{
		"IAM::Role": "trust-policy:AssumeRolePolicyDocument managed-policy:ManagedPolicyArns/* " +
			"identity-policy:Policies/*/PolicyDocument",
		"S3::BucketPolicy":          "resource-policy:PolicyDocument",
		"EC2::SecurityGroup":        "egress-rule:SecurityGroupEgress/* ingress-rule:SecurityGroupIngress/*",
		"EC2::SecurityGroupIngress": "ingress-rule:",
		"SQS::Queue":                "",
	} {
		var got []string
		for _, p := range aws(t, name).Permissions {
			got = append(got, string(p.Kind)+":"+strings.Join(p.Path, "/"))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestEffectText(t *testing.T) {
	for want := range schema.EffectNotAllowed + 1 {
		var got schema.Effect
		text, _ := want.MarshalText()
		if err := got.UnmarshalText(text); err != nil || got != want {
			t.Errorf("%s came back as %v, %v", text, got, err)
		}
	}
	if err := new(schema.Effect).UnmarshalText([]byte("boom")); err == nil {
		t.Error("an unknown name was accepted")
	}
}

func BenchmarkFirstLookup(b *testing.B) {
	for _, name := range []string{"SQS::Queue", "S3::Bucket", "RDS::DBInstance", "QuickSight::Dashboard"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				schema.AWS().Lookup("AWS::" + name)
			}
		})
	}
}
