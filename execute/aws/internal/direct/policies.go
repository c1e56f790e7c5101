package direct

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/aws/internal/apierr"
)

// holder is a kind of thing that has a policy. No policy is "", to get and to set.
type holder struct {
	property, noun string
	get            func(ctx context.Context, a attachment) (string, error)
	set            func(ctx context.Context, a attachment) error
	gone           []string // the error codes for a target or a policy that does not exist
}

// attachment is a policy on one target.
type attachment struct {
	*holder
	target, name, document string
}

func (a attachment) String() string {
	if a.name != "" {
		return fmt.Sprintf("the policy %s of the %s %s", a.name, a.noun, a.target)
	}
	return fmt.Sprintf("a policy of the %s %s", a.noun, a.target)
}

// policies is the service of a type whose properties list the holders of one document.
type policies []*holder

func (s policies) Places(_ context.Context, properties value.Value) (all []attachment, _ error) {
	document := properties.Get("PolicyDocument").Reveal()
	if !document.IsScalar() {
		document = value.String(string(document.AppendJSON(nil)))
	}
	for _, h := range s {
		for target := range properties.Get(h.property).Values() {
			all = append(all, attachment{h, target.Text(), properties.Get("PolicyName").Text(), document.Text()})
		}
	}
	return all, nil
}

func (policies) Look(ctx context.Context, a attachment) (content, error) {
	switch document, err := a.get(ctx, a); {
	case apierr.Is(err, a.gone...):
		return vacant, nil
	case err != nil || document == "":
		return vacant, err
	case value.Equal(parse(document), parse(a.document)):
		return same, nil
	}
	return different, nil
}

// parse returns text that is no JSON as it is.
func parse(document string) value.Value {
	if v, err := value.ParseJSON([]byte(document)); err == nil {
		return v
	}
	return value.String(document)
}

// Change fills first, so that a policy that is renamed is never missing.
func (policies) Change(ctx context.Context, fill, empty []attachment) (string, error) {
	for _, a := range fill {
		if err := a.set(ctx, a); err != nil {
			return "", err
		}
	}
	for _, a := range empty {
		a.document = ""
		if err := a.set(ctx, a); err != nil && !apierr.Is(err, a.gone...) {
			return "", err
		}
	}
	return "", nil
}

func (policies) Done(context.Context, string) (bool, error) { return true, nil }

func queuePolicies(client *sqs.Client) service[attachment] {
	return policies{{
		property: "Queues", noun: "queue", gone: []string{"QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue"},
		get: func(ctx context.Context, a attachment) (string, error) {
			out, err := client.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{
				QueueUrl: &a.target, AttributeNames: []sqstypes.QueueAttributeName{sqstypes.QueueAttributeNamePolicy},
			})
			if err != nil {
				return "", err
			}
			return out.Attributes["Policy"], nil
		},
		set: func(ctx context.Context, a attachment) error {
			_, err := client.SetQueueAttributes(ctx,
				&sqs.SetQueueAttributesInput{QueueUrl: &a.target, Attributes: map[string]string{"Policy": a.document}})
			return err
		},
	}}
}

// A topic always has a policy. To have none of ours is to have the one that it was born with.
func topicPolicies(client *sns.Client) service[attachment] {
	return policies{{
		property: "Topics", noun: "topic", gone: []string{"NotFound"},
		get: func(ctx context.Context, a attachment) (string, error) {
			out, err := client.GetTopicAttributes(ctx, &sns.GetTopicAttributesInput{TopicArn: &a.target})
			if err != nil || isDefaultTopicPolicy(out.Attributes["Policy"], a.target) {
				return "", err
			}
			return out.Attributes["Policy"], nil
		},
		set: func(ctx context.Context, a attachment) error {
			if a.document == "" {
				a.document = defaultTopicPolicy(a.target)
			}
			_, err := client.SetTopicAttributes(ctx,
				&sns.SetTopicAttributesInput{TopicArn: &a.target, AttributeName: new("Policy"), AttributeValue: &a.document})
			return err
		},
	}}
}

func defaultTopicPolicy(topic string) string {
	parsed, _ := arn.Parse(topic)
	return fmt.Sprintf(`{"Version":"2008-10-17","Id":"__default_policy_ID","Statement":[{"Sid":"__default_statement_ID",`+
		`"Effect":"Allow","Principal":{"AWS":"*"},"Action":["SNS:GetTopicAttributes","SNS:SetTopicAttributes",`+
		`"SNS:AddPermission","SNS:RemovePermission","SNS:DeleteTopic","SNS:Subscribe","SNS:ListSubscriptionsByTopic",`+
		`"SNS:Publish"],"Resource":%q,"Condition":{"StringEquals":{"AWS:SourceOwner":%q}}}]}`, topic, parsed.AccountID)
}

// isDefaultTopicPolicy passes over the actions, whose list AWS has changed over the years.
func isDefaultTopicPolicy(document, topic string) bool {
	statements, byDefault := parse(document).Get("Statement"), parse(defaultTopicPolicy(topic)).Find("Statement", "0")
	return statements.Len() == 1 && value.Equal(statements.Index(0).With("Action", byDefault.Get("Action")), byDefault)
}
