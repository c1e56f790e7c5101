// Package kumotest_test runs the Cloud Control provider against kumo, an imitation of AWS by other authors, to check
// its wire format. It is a module of its own so that kumo is no dependency of cfnset.
//
// kumo ends every operation at once and ignores patches and tokens. The tests of package aws cover those.
package kumotest_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/sivchari/kumo"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/aws"
	"github.com/cfnset/cfnset/execute/aws/internal/awstest"
	"github.com/cfnset/cfnset/execute/provider"
)

func TestMain(m *testing.M) { awstest.Main(m) }

func must[T any](result T, err error) T { return awstest.Must(result, err) }

const shop = `
Parameters:
  Seconds: {Type: Number}
Resources:
  Network: {Type: AWS::EC2::VPC, Properties: {CidrBlock: 10.0.0.0/16, EnableDnsSupport: "true"}}
  Files: {Type: AWS::S3::Bucket}
  Reader:
    Type: AWS::IAM::Role
    Properties:
      Description: !Sub "${Files.Arn} in ${Network}"
      MaxSessionDuration: !Ref Seconds
      AssumeRolePolicyDocument: {Version: "2012-10-17", Statement: []}
`

func TestLifeOfAStack(t *testing.T) {
	server := kumo.NewServer()
	defer server.Close()
	ctx := t.Context()
	account := must(aws.Connect(ctx, awstest.Config(server.URL)))
	providers := must(account.Providers(aws.ProviderConfig{}))
	apply := func(plan *describe.Plan, err error) *state.Stack {
		return must(execute.Apply(ctx, must(plan, err), execute.WithProviders(providers))).State
	}
	deploy := func(deployed *state.Stack, seconds string) *state.Stack {
		return apply(describe.Deploy(ctx, deployed, must(template.Parse("shop.yaml", []byte(shop))),
			describe.WithStack(account.Identity("shop")), describe.WithSchemas(providers),
			describe.WithParameters(map[string]string{"Seconds": seconds})))
	}
	read := func(r *state.Resource) (provider.Result, error) {
		req := provider.Request{Type: r.Type, PhysicalID: r.PhysicalID}
		return provider.Drive(ctx, must(providers.Provider(r.Type)), provider.OpRead, req, provider.DriveOptions{})
	}

	created := deploy(nil, "7200")
	bucket, vpc := created.Resource("Files").Ref.Text(), created.Resource("Network").Ref.Text()
	if !strings.HasPrefix(bucket, "shop-files-") || !strings.HasPrefix(vpc, "vpc-") {
		t.Errorf("the bucket is %s and the VPC %s", bucket, vpc)
	}
	role := must(read(created.Resource("Reader"))).Properties
	if role.Get("Description").Text() != "arn:aws:s3:::"+bucket+" in "+vpc || role.Get("MaxSessionDuration").Text() != "7200" {
		t.Errorf("the role is %v", role)
	}

	updated := deploy(created, "3600")
	if was, is := created.Resource("Reader"), updated.Resource("Reader"); is.Status != state.UpdateComplete || is.PhysicalID != was.PhysicalID {
		t.Errorf("the role %v is now %v, in %s", was, is, is.Status)
	}

	apply(describe.Destroy(ctx, updated, describe.WithSchemas(providers)))
	for _, r := range updated.Resources {
		// For a VPC, kumo passes on EC2's own error, where Cloud Control says ResourceNotFoundException.
		if _, err := read(r); !errors.Is(err, provider.NotFound) && !strings.Contains(fmt.Sprint(err), "InvalidVpcID.NotFound") {
			t.Errorf("reading %v after its deletion: %v", r, err)
		}
	}
}
