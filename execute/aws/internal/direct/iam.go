package direct

import (
	"context"
	"net/url"

	"github.com/aws/aws-sdk-go-v2/service/iam"
)

func inlinePolicies(client *iam.Client) service[attachment] {
	return policies{rolePolicies(client), userPolicies(client), groupPolicies(client)}
}

func rolePolicies(client *iam.Client) *holder {
	return &holder{
		property: "Roles", noun: "role", gone: []string{"NoSuchEntity"},
		get: func(ctx context.Context, a attachment) (string, error) {
			out, err := client.GetRolePolicy(ctx, &iam.GetRolePolicyInput{RoleName: &a.target, PolicyName: &a.name})
			if err != nil {
				return "", err
			}
			return unescaped(out.PolicyDocument)
		},
		set: func(ctx context.Context, a attachment) (err error) {
			if a.document == "" {
				_, err = client.DeleteRolePolicy(ctx, &iam.DeleteRolePolicyInput{RoleName: &a.target, PolicyName: &a.name})
				return err
			}
			_, err = client.PutRolePolicy(ctx,
				&iam.PutRolePolicyInput{RoleName: &a.target, PolicyName: &a.name, PolicyDocument: &a.document})
			return err
		},
	}
}

func userPolicies(client *iam.Client) *holder {
	return &holder{
		property: "Users", noun: "user", gone: []string{"NoSuchEntity"},
		get: func(ctx context.Context, a attachment) (string, error) {
			out, err := client.GetUserPolicy(ctx, &iam.GetUserPolicyInput{UserName: &a.target, PolicyName: &a.name})
			if err != nil {
				return "", err
			}
			return unescaped(out.PolicyDocument)
		},
		set: func(ctx context.Context, a attachment) (err error) {
			if a.document == "" {
				_, err = client.DeleteUserPolicy(ctx, &iam.DeleteUserPolicyInput{UserName: &a.target, PolicyName: &a.name})
				return err
			}
			_, err = client.PutUserPolicy(ctx,
				&iam.PutUserPolicyInput{UserName: &a.target, PolicyName: &a.name, PolicyDocument: &a.document})
			return err
		},
	}
}

func groupPolicies(client *iam.Client) *holder {
	return &holder{
		property: "Groups", noun: "group", gone: []string{"NoSuchEntity"},
		get: func(ctx context.Context, a attachment) (string, error) {
			out, err := client.GetGroupPolicy(ctx, &iam.GetGroupPolicyInput{GroupName: &a.target, PolicyName: &a.name})
			if err != nil {
				return "", err
			}
			return unescaped(out.PolicyDocument)
		},
		set: func(ctx context.Context, a attachment) (err error) {
			if a.document == "" {
				_, err = client.DeleteGroupPolicy(ctx, &iam.DeleteGroupPolicyInput{GroupName: &a.target, PolicyName: &a.name})
				return err
			}
			_, err = client.PutGroupPolicy(ctx,
				&iam.PutGroupPolicyInput{GroupName: &a.target, PolicyName: &a.name, PolicyDocument: &a.document})
			return err
		},
	}
}

// unescaped undoes the URL encoding in which IAM returns a document.
func unescaped(document *string) (string, error) {
	if document == nil {
		return "", nil
	}
	return url.PathUnescape(*document)
}
