package aws

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/aws/internal/control"
	"github.com/cfnset/cfnset/execute/aws/internal/direct"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/transform"
)

// ProviderConfig adjusts [Account.Providers]. The zero value is ready to use.
type ProviderConfig struct {
	// Responses is where custom resources put their answers: s3://bucket/prefix. Without it, a plan that has to call
	// one is refused.
	Responses string
}

// Providers returns providers that make real resources: through Cloud Control, through the services themselves for
// AWS::IAM::Policy, AWS::SQS::QueuePolicy, AWS::SNS::TopicPolicy and AWS::Route53::RecordSet, and through Lambda or
// SNS for custom resources. Give the registry to both describe.WithSchemas and execute.WithProviders.
//
// Their name holds the account and the region, so a stack that they made is never applied anywhere else. They refuse a
// plan that was not made for [Account.Identity], or that asks for what they cannot do.
func (a *Account) Providers(cfg ProviderConfig) (*provider.Registry, error) {
	custom, err := a.customResources(cfg.Responses)
	if err != nil {
		return nil, err
	}
	cloudControl := control.New(a.cfg)
	routes := []provider.Route{{Pattern: "*", Provider: readingGuard{guard{cloudControl, a}, cloudControl}}}
	for _, route := range provider.CustomRoutes(nil) {
		routes = append(routes, provider.Route{Pattern: route.Pattern, Provider: guard{custom, a}})
	}
	for resourceType, p := range direct.Providers(a.cfg) {
		routes = append(routes, provider.Route{Pattern: resourceType, Provider: guard{p, a}})
	}
	return provider.NewRegistry(routes...)
}

type manager interface {
	provider.Provider
	provider.Updater
}

// guard ties a provider to the account, and refuses what none of them can do.
type guard struct {
	manager
	account *Account
}

type readingGuard struct {
	guard
	provider.Reader
}

func (g guard) Name() string { return "aws-" + g.account.id + "-" + g.account.Region() }

func (g guard) Check(ctx context.Context, c provider.Change) error {
	if a := g.account; c.Stack.Account != a.id || c.Stack.Region != a.Region() {
		return fmt.Errorf("the plan is for account %s in %s, but the credentials are for %s in %s",
			c.Stack.Account, c.Stack.Region, a.id, a.Region())
	}
	var faults []error
	if c.Action != provider.Remove && asks(c.CreationPolicy) {
		faults = append(faults, errors.New("its CreationPolicy cannot be honoured: only CloudFormation receives signals"))
	}
	if c.Action != provider.Remove && asks(c.UpdatePolicy) {
		faults = append(faults, errors.New("its UpdatePolicy cannot be honoured: only CloudFormation carries one out"))
	}
	if strings.HasPrefix(c.Inputs.Get("TemplateURL").Text(), transform.HostedPrefix) {
		faults = append(faults, errors.New("its template is AWS's own, and only CloudFormation can deploy it"))
	}
	if checker, ok := g.manager.(provider.Checker); ok {
		faults = append(faults, checker.Check(ctx, c))
	}
	return errors.Join(faults...)
}

// asks reports whether a policy says anything, or may.
func asks(policy value.Value) bool { return policy.Len() > 0 || !policy.Known() }
