package aws_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/aws"
	"github.com/cfnset/cfnset/execute/aws/internal/awstest"
	"github.com/cfnset/cfnset/execute/provider/providertest"
)

// targets are a role, a user, a group and a zone of one name, a queue and a topic.
type targets struct {
	t                        *testing.T
	cfg                      sdk.Config
	name, queue, topic, zone string
}

func newTargets(t *testing.T, cfg sdk.Config) targets {
	ctx, name, identities := t.Context(), awstest.Name(), iam.NewFromConfig(cfg)
	must(identities.CreateRole(ctx, &iam.CreateRoleInput{RoleName: &name, AssumeRolePolicyDocument: new("{}")}))
	must(identities.CreateUser(ctx, &iam.CreateUserInput{UserName: &name}))
	must(identities.CreateGroup(ctx, &iam.CreateGroupInput{GroupName: &name}))
	zone := must(route53.NewFromConfig(cfg).CreateHostedZone(ctx,
		&route53.CreateHostedZoneInput{Name: new(name + ".test"), CallerReference: &name}))
	return targets{
		t: t, cfg: cfg, name: name, zone: *zone.HostedZone.Id,
		queue: *must(sqs.NewFromConfig(cfg).CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: &name})).QueueUrl,
		topic: *must(sns.NewFromConfig(cfg).CreateTopic(ctx, &sns.CreateTopicInput{Name: &name})).TopicArn,
	}
}

func allow(action string) string {
	return `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "` + action + `", "Resource": "*"}]}`
}

// held returns all that the role, the queue, the topic and the zone hold.
func (x targets) held() string {
	ctx, identities := x.t.Context(), iam.NewFromConfig(x.cfg)
	var all []string
	for _, name := range must(identities.ListRolePolicies(ctx, &iam.ListRolePoliciesInput{RoleName: &x.name})).PolicyNames {
		policy := must(identities.GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: &x.name, PolicyName: &name}))
		all = append(all, "role "+name+" "+must(url.PathUnescape(*policy.PolicyDocument)))
	}
	queue := must(sqs.NewFromConfig(x.cfg).GetQueueAttributes(ctx,
		&sqs.GetQueueAttributesInput{QueueUrl: &x.queue, AttributeNames: []sqstypes.QueueAttributeName{"Policy"}}))
	topic := must(sns.NewFromConfig(x.cfg).GetTopicAttributes(ctx, &sns.GetTopicAttributesInput{TopicArn: &x.topic}))
	all = append(all, "queue "+queue.Attributes["Policy"])
	if policy := topic.Attributes["Policy"]; !strings.Contains(policy, "__default_statement_ID") {
		all = append(all, "topic "+policy)
	}
	records := must(route53.NewFromConfig(x.cfg).ListResourceRecordSets(ctx, &route53.ListResourceRecordSetsInput{HostedZoneId: &x.zone}))
	for _, set := range records.ResourceRecordSets {
		all = append(all, fmt.Sprint("record ", set.Type, " ", *set.ResourceRecords[0].Value))
	}
	return strings.Join(all, "\n")
}

func TestDirectProvidersKeepTheContract(t *testing.T) {
	t.Parallel()
	a, cfg := moto(t)
	x, y := newTargets(t, cfg), newTargets(t, cfg)
	const record = "{Name: %s.%s.test, HostedZoneId: %s, TTL: 60, SetIdentifier: s, Weight: '1', Type: %s, ResourceRecords: [%s]}"
	for resourceType, c := range map[string]providertest.Case{
		"AWS::IAM::Policy": {
			Create: yaml("{PolicyName: a, PolicyDocument: %s, Roles: [%s], Users: [%[2]s]}", allow("s3:*"), x.name),
			Update: yaml("{PolicyName: b, PolicyDocument: '%s', Roles: [%s], Groups: [%[2]s]}", allow("sqs:*"), x.name),
		},
		"AWS::SQS::QueuePolicy": {
			Create: yaml("{PolicyDocument: %s, Queues: [%q]}", allow("sqs:*"), x.queue),
			Update: yaml("{PolicyDocument: %s, Queues: [%q, %q]}", allow("sqs:SendMessage"), x.queue, y.queue),
		},
		"AWS::SNS::TopicPolicy": {
			Create: yaml("{PolicyDocument: %s, Topics: [%q]}", allow("sns:*"), x.topic),
			Update: yaml("{PolicyDocument: %s, Topics: [%q]}", allow("sns:Publish"), y.topic),
		},
		"AWS::Route53::RecordSet": {
			Create:  yaml(record, "WWW", x.name, x.zone, "A", "192.0.2.1"),
			Update:  yaml(record, "WWW", x.name, x.zone, "CNAME", "example.com"),
			Replace: yaml(record, "api", x.name, x.zone, "A", "192.0.2.1"),
		},
	} {
		t.Run(resourceType, func(t *testing.T) { providertest.Run(t, route(a, aws.ProviderConfig{}, resourceType), c) })
	}
}

func TestAStackInMoto(t *testing.T) {
	a, cfg := moto(t)
	x, bucket := newTargets(t, cfg), newBucket(t, cfg)
	must(secretsmanager.NewFromConfig(cfg).CreateSecret(t.Context(),
		&secretsmanager.CreateSecretInput{Name: &x.name, SecretString: new("sns:hunter3")}))
	d, empty := newDeployer(t, a), x.held()
	d.store = must(a.Store(t.Context(), "s3://"+bucket, aws.StoreConfig{Sealer: a.Sealer(newKey(t, cfg))}))
	text := func(policyName, record string) string {
		return fmt.Sprintf(`
Parameters: {Action: {Type: String, NoEcho: true}}
Resources:
  Role:
    Type: AWS::IAM::Policy
    Properties:
      PolicyName: %s
      Roles: [%s]
      PolicyDocument: {Version: "2012-10-17", Statement: [{Effect: Allow, Action: !Ref Action, Resource: "*"}]}
  Queue: {Type: AWS::SQS::QueuePolicy, Properties: {Queues: [%q], PolicyDocument: %s}}
  Topic: {Type: AWS::SNS::TopicPolicy, Properties: {Topics: [%q], PolicyDocument: %s}}
  Record: {Type: AWS::Route53::RecordSet, Properties: {HostedZoneName: %[2]s.test., Name: "*.%[2]s.test", TTL: 60, %[7]s}}`,
			policyName, x.name, x.queue, allow("sqs:*"), x.topic, allow("{{resolve:secretsmanager:"+x.name+"}}"), record)
	}
	secret := describe.WithParameters(map[string]string{"Action": "s3:hunter2"})
	must(d.deploy(text("first", "Type: A, ResourceRecords: [192.0.2.1]"), secret))
	s := must(d.deploy(text("second", "Type: CNAME, ResourceRecords: [example.com]"), secret))

	held := x.held()
	for part, want := range map[string]bool{
		"role second": true, "s3:hunter2": true, "sqs:*": true, "sns:hunter3": true, "record CNAME example.com": true,
		"role first": false, "record A": false,
	} {
		if strings.Contains(held, part) != want {
			t.Errorf("having %q should be %v in:\n%s", part, want, held)
		}
	}
	wantValue(t, "the record's Ref", s.Resource("Record").Ref, yaml("'*.%s.test'", x.name))
	if stored := fmt.Sprint(contents(t, cfg, bucket)); strings.Contains(stored, "hunter") {
		t.Error("the bucket shows a secret")
	}
	if must(d.deploy("")); x.held() != empty {
		t.Errorf("left behind:\n%s", x.held())
	}
}

func TestSomeoneElsesPolicyIsNeverTouched(t *testing.T) {
	a, cfg := moto(t)
	theirs, ours := newTargets(t, cfg), newTargets(t, cfg)
	text := func(action string, queues ...string) string {
		return fmt.Sprintf("Resources: {Policy: {Type: AWS::SQS::QueuePolicy, Properties: {Queues: %s, PolicyDocument: %s}}}",
			jsonText(queues), allow(action))
	}
	must(newDeployer(t, a).deploy(text("sqs:*", theirs.queue)))
	d := newDeployer(t, a)
	refused := func(status state.Status, queues ...string) {
		before := theirs.held() + ours.held()
		s, err := d.deploy(text("sqs:SendMessage", queues...))
		wantError(t, err, theirs.queue+" already exists")
		if after := theirs.held() + ours.held(); s.Status != status || after != before {
			t.Errorf("the stack is in %s, and the targets went from\n%s\nto\n%s", s.Status, before, after)
		}
	}
	refused(state.RollbackComplete, ours.queue, theirs.queue)
	must(d.deploy(text("sqs:SendMessage", ours.queue)))
	refused(state.UpdateRollbackComplete, theirs.queue)
}
