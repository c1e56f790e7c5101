package aws

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/cfnset/cfnset/changeset/value"
)

// The SDK's EC2 package is so large that compiling it would take longer than all else in a first "go run" of the
// command. Two calls are all that is needed, so they are made here, with the SDK's signer, client and settings.

var regionName = regexp.MustCompile(`^[a-z0-9-]+$`)

// zones answers as Fn::GetAZs does: with the zones that have a default subnet, or with all if none has.
func zones(ctx context.Context, cfg sdk.Config) (value.Value, error) {
	if !regionName.MatchString(cfg.Region) { // it comes from a template, and goes into a host name
		return value.Value{}, errors.New("it is not the name of a region")
	}
	client, err := newEC2(ctx, cfg)
	if err != nil {
		return value.Value{}, err
	}
	found, err := client.describe(ctx, "DescribeSubnets", "default-for-az", "true")
	if err == nil && len(found.Subnets) == 0 {
		found, err = client.describe(ctx, "DescribeAvailabilityZones", "zone-type", "availability-zone")
	}
	if err != nil {
		return value.Value{}, err
	}
	return value.Strings(slices.Compact(slices.Sorted(slices.Values(append(found.Subnets, found.Zones...))))...), nil
}

// ec2 borrows the options of another service's client, in which the SDK has settled all that cfg leaves open.
type ec2 struct {
	ssm.Options
	endpoint string
}

type ec2Answer struct {
	Subnets []string `xml:"subnetSet>item>availabilityZone"`
	Zones   []string `xml:"availabilityZoneInfo>item>zoneName"`
	Code    string   `xml:"Errors>Error>Code"`
	Message string   `xml:"Errors>Error>Message"`
}

func newEC2(ctx context.Context, cfg sdk.Config) (*ec2, error) {
	c := &ec2{ssm.NewFromConfig(cfg).Options(), configuredEndpoint(ctx, cfg)}
	if c.Credentials == nil {
		return nil, errors.New("there are no credentials")
	} else if c.endpoint != "" {
		return c, nil
	}
	twin, err := c.EndpointResolverV2.ResolveEndpoint(ctx, ssm.EndpointParameters{ // the two name their hosts alike
		Region:       &c.Region,
		UseFIPS:      new(c.EndpointOptions.UseFIPSEndpoint == sdk.FIPSEndpointStateEnabled),
		UseDualStack: new(c.EndpointOptions.UseDualStackEndpoint == sdk.DualStackEndpointStateEnabled),
	})
	c.endpoint = strings.Replace(twin.URI.String(), "//ssm", "//ec2", 1)
	return c, err
}

// configuredEndpoint returns the endpoint that the environment or the profile sets for EC2, or else for all services.
func configuredEndpoint(ctx context.Context, cfg sdk.Config) string {
	type settings interface {
		GetIgnoreConfiguredEndpoints(context.Context) (ignore, found bool, err error)
		GetServiceBaseEndpoint(ctx context.Context, service string) (endpoint string, found bool, err error)
	}
	var endpoints []string
	for _, source := range cfg.ConfigSources {
		if s, ok := source.(settings); ok {
			if ignore, _, _ := s.GetIgnoreConfiguredEndpoints(ctx); ignore {
				return sdk.ToString(cfg.BaseEndpoint)
			} else if endpoint, found, _ := s.GetServiceBaseEndpoint(ctx, "EC2"); found {
				endpoints = append(endpoints, endpoint)
			}
		}
	}
	return append(endpoints, sdk.ToString(cfg.BaseEndpoint))[0]
}

// describe makes a call with one filter. With no MaxResults, EC2 answers in one page.
func (c *ec2) describe(ctx context.Context, action, filter, wanted string) (ec2Answer, error) {
	body := url.Values{
		"Action": {action}, "Version": {"2016-11-15"}, "Filter.1.Name": {filter}, "Filter.1.Value.1": {wanted},
	}.Encode()
	for attempt := 1; ; attempt++ {
		answer, err := c.post(ctx, body)
		if err == nil {
			return answer, nil
		} else if attempt >= c.Retryer.MaxAttempts() || !c.Retryer.IsErrorRetryable(err) {
			return answer, fmt.Errorf("EC2 %s: %w", action, err)
		}
		delay, _ := c.Retryer.RetryDelay(attempt, err)
		if err := sleep(ctx, delay); err != nil {
			return answer, err
		}
	}
}

func (c *ec2) post(ctx context.Context, body string) (answer ec2Answer, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, strings.NewReader(body))
	if err != nil {
		return answer, err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	credentials, err := c.Credentials.Retrieve(ctx)
	if err != nil {
		return answer, err
	}
	sum := sha256.Sum256([]byte(body))
	err = signer.NewSigner().SignHTTP(ctx, credentials, req, hex.EncodeToString(sum[:]), "ec2", c.Region, time.Now())
	if err != nil {
		return answer, err
	}
	resp, err := c.HTTPClient.Do(req)
	if err != nil {
		return answer, err
	}
	defer func() { _ = resp.Body.Close() }()
	if err = xml.NewDecoder(resp.Body).Decode(&answer); resp.StatusCode != http.StatusOK {
		err = &smithyhttp.ResponseError{
			Response: &smithyhttp.Response{Response: resp},
			Err:      &smithy.GenericAPIError{Code: answer.Code, Message: answer.Message},
		}
	}
	return answer, err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
