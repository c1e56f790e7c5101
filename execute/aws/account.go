// Package aws connects cfnset to an AWS account. No other package of the library links the AWS SDK.
//
// [Connect] takes the SDK's configuration and returns an [Account], which hands out live stacks, look-ups, a fetcher,
// macros, providers, a state store and a sealer. docs/aws.md is the guide.
//
// All of it is tested against imitations of AWS. None of it has run against a real account.
package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/execute/aws/internal/apierr"
	"github.com/cfnset/cfnset/execute/aws/internal/memo"
)

// Account is one region of one account. It is safe for concurrent use.
type Account struct {
	cfg        sdk.Config
	id, caller string
	buckets    memo.Map[*s3.Client]
}

// Connect asks AWS whose credentials cfg holds. The region, endpoints, retries and HTTP client are all cfg's.
func Connect(ctx context.Context, cfg sdk.Config) (*Account, error) {
	if cfg.Region == "" {
		return nil, errors.New("no AWS region is set: give one, set AWS_REGION, or put one in the profile")
	}
	who, err := sts.NewFromConfig(cfg).GetCallerIdentity(ctx, nil)
	if err != nil {
		return nil, fmt.Errorf("finding the AWS account: %w", err)
	} else if sdk.ToString(who.Account) == "" {
		return nil, errors.New("finding the AWS account: the answer names none")
	}
	return &Account{cfg: cfg.Copy(), id: *who.Account, caller: sdk.ToString(who.Arn)}, nil
}

// ID returns the account's twelve digits.
func (a *Account) ID() string { return a.id }

// Region returns the region.
func (a *Account) Region() string { return a.cfg.Region }

// Caller returns the ARN of the user or role that makes the calls.
func (a *Account) Caller() string { return a.caller }

// String names the account, the region and the caller, for people to check before they apply.
func (a *Account) String() string {
	return fmt.Sprintf("AWS account %s in %s, as %s", a.id, a.Region(), a.caller)
}

// Identity returns the identity of a stack in this account and region, for describe.WithStack.
func (a *Account) Identity(stack string) state.Identity {
	return state.Identity{Name: stack, Region: a.Region(), Account: a.id}
}

// in returns the configuration for a region; "" is the account's own.
func (a *Account) in(region string) sdk.Config {
	cfg := a.cfg.Copy()
	cfg.Region = cmp.Or(region, cfg.Region)
	return cfg
}

// near returns the configuration for the region that an ARN names. A plain name is in the account's own.
func (a *Account) near(nameOrARN string) sdk.Config {
	parsed, _ := arn.Parse(nameOrARN)
	return a.in(parsed.Region)
}

// bucket returns a client for the region that the bucket is in, since the SDK follows no redirect to it.
func (a *Account) bucket(ctx context.Context, name string) (*s3.Client, error) {
	client := func(region string) *s3.Client {
		return s3.NewFromConfig(a.in(region), func(o *s3.Options) {
			o.UsePathStyle = o.BaseEndpoint != nil // a server of one's own has no host name for each bucket
			o.DisableLogOutputChecksumValidationSkipped = true
		})
	}
	return a.buckets.Get(name, func() (*s3.Client, error) {
		found, err := client("").HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &name})
		if err == nil {
			return client(sdk.ToString(found.BucketRegion)), nil
		}
		// A refusal names the region too, and does not mean that the bucket's objects are out of reach.
		if region := apierr.Header(err, "X-Amz-Bucket-Region"); region != "" || apierr.Is(err, "Forbidden") {
			return client(region), nil
		} else if apierr.Is(err, "NotFound", "NoSuchBucket") {
			return nil, errors.New("the bucket does not exist")
		}
		return nil, err
	})
}

// folder splits s3://bucket/prefix. The prefix is empty or ends in a slash.
func folder(location string) (bucket, prefix string, err error) {
	rest, ok := strings.CutPrefix(location, "s3://")
	bucket, prefix, _ = strings.Cut(rest, "/")
	if !ok || bucket == "" {
		return "", "", fmt.Errorf("%q is not of the form s3://bucket/prefix", location)
	}
	if prefix = strings.Trim(prefix, "/"); prefix != "" {
		prefix += "/"
	}
	return bucket, prefix, nil
}
