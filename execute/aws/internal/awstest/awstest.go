// Package awstest points the SDK at servers on this machine, for tests.
package awstest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

const noMoto = "the tests against moto are skipped, as CFNSET_MOTO is not set; run them with .ci/moto go test"

// Main runs a package's tests with the metadata service turned off.
func Main(m *testing.M) {
	if err := os.Setenv("AWS_EC2_METADATA_DISABLED", "true"); err != nil {
		panic(err)
	}
	m.Run()
}

// Config returns a configuration with made-up keys and quick retries, whose HTTP client reaches only loopback.
func Config(endpoint string) sdk.Config {
	return sdk.Config{
		Region: "us-east-1", BaseEndpoint: &endpoint,
		Credentials: credentials.NewStaticCredentialsProvider("testing", "testing", ""),
		HTTPClient:  &http.Client{Transport: &http.Transport{DialContext: dialLoopback}},
		Retryer: func() sdk.Retryer {
			return retry.NewStandard(func(o *retry.StandardOptions) {
				o.RateLimiter = ratelimit.None
				o.Backoff = retry.BackoffDelayerFunc(func(int, error) (time.Duration, error) { return time.Millisecond, nil })
			})
		},
	}
}

func dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	if at, err := netip.ParseAddrPort(address); err != nil || !at.Addr().IsLoopback() {
		return nil, fmt.Errorf("a test may not reach %s", address)
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

// Moto returns the configuration for the moto server that CFNSET_MOTO names, or skips the test.
func Moto(t testing.TB) sdk.Config {
	t.Helper()
	endpoint := os.Getenv("CFNSET_MOTO")
	if endpoint == "" {
		t.Skip(noMoto)
	}
	return Config(endpoint)
}

// Name returns a new name, since tests share a server.
func Name() string { return "t" + strings.ToLower(rand.Text()[:12]) }

// Must returns the result of a call that prepares a test, and panics if it failed.
func Must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}
