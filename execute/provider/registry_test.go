package provider_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
)

func named(pattern, name string) provider.Route {
	return provider.Route{Pattern: pattern, Name: name, Provider: script(new([]string), made(name))}
}

func registry(t *testing.T, routes ...provider.Route) *provider.Registry {
	t.Helper()
	r, err := provider.NewRegistry(routes...)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func parse(t *testing.T, text string) value.Value {
	t.Helper()
	v, err := value.ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func effect(r *provider.Registry, resourceType string, before, after value.Value) (strongest schema.Effect) {
	facts, _ := r.Lookup(resourceType)
	for _, d := range facts.Diff(schema.Definition{Properties: before}, schema.Definition{Properties: after}) {
		strongest = max(strongest, d.Effect)
	}
	return strongest
}

func TestTheLongestPatternWins(t *testing.T) {
	r := registry(t, named("AWS::S3::*", "s3"), named("*", "all"), named("AWS::S3::Bucket", "bucket"), named("AWS::*", "aws"))
	for resourceType, want := range map[string]string{
		"AWS::S3::Bucket": "bucket", "AWS::S3::BucketPolicy": "s3", "AWS::S3Express::X": "aws", "Custom::X": "all",
	} {
		p, err := r.Provider(resourceType)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := p.Create(t.Context(), provider.Request{}); got.PhysicalID != want {
			t.Errorf("%s went to %s, not %s", resourceType, got.PhysicalID, want)
		}
	}
	if _, err := (*provider.Registry)(nil).Provider("A::B::C"); !errors.Is(err, provider.ErrNoProvider) {
		t.Errorf("an empty registry: %v", err)
	}
}

type wrongUpdate struct{ plain }

func (wrongUpdate) Update(provider.Request) error { return nil }

type pointerUpdate struct{ plain }

func (p *pointerUpdate) Update(ctx context.Context, req provider.Request) (provider.Result, error) {
	return p.plain(ctx, req)
}

func TestBadRoutes(t *testing.T) {
	for want, routes := range map[string][]provider.Route{
		"given twice":       {named("*", "a"), named("*", "b")},
		"it is nil":         {{Pattern: "*"}},
		"a pattern is":      {named("AWS::*::Bucket", "a")},
		"the method Update": {{Pattern: "*", Provider: wrongUpdate{}}},
		"needs a pointer":   {{Pattern: "*", Provider: pointerUpdate{}}},
	} {
		if _, err := provider.NewRegistry(routes...); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAccepts(t *testing.T) {
	simulated := registry(t, named("*", "sim"))
	mixed, err := simulated.With(named("My::File", "odd, name=1"))
	if err != nil || simulated.Name() != "sim" {
		t.Fatal(err, simulated.Name())
	}
	for _, tc := range []struct {
		name     string
		was, is  *provider.Registry
		deployed string
		want     error
	}{
		{"the same", mixed, mixed, "My::File", nil},
		{"a provider was added", simulated, mixed, "AWS::S3::Bucket", nil},
		{"one was taken away", mixed, simulated, "AWS::S3::Bucket", nil},
		{"a simulated type became real", simulated, mixed, "My::File", provider.ErrOtherProvider},
		{"a real type became simulated", mixed, simulated, "My::File", provider.ErrOtherProvider},
		{"another cloud", simulated, registry(t, named("*", "aws")), "AWS::S3::Bucket", provider.ErrOtherProvider},
		{"an unnamed maker", nil, simulated, "AWS::S3::Bucket", provider.ErrOtherProvider},
		{"no provider", simulated, nil, "AWS::S3::Bucket", provider.ErrNoProvider},
	} {
		if err := tc.is.Accepts(tc.was.Name(), tc.deployed); !errors.Is(err, tc.want) {
			t.Errorf("%s: got %v, want %v", tc.name, err, tc.want)
		}
	}
}

func TestWithoutUpdateEveryChangeReplaces(t *testing.T) {
	r := registry(t, named("*", "fixed"), provider.Route{Pattern: "AWS::SNS::*", Provider: &pointerUpdate{}})
	for _, tc := range []struct {
		resourceType, property string
		want                   schema.Effect
	}{
		{"AWS::SQS::Queue", "DelaySeconds", schema.EffectReplace},
		{"AWS::SQS::Queue", "NotInTheTable", schema.EffectReplace},
		{"Never::Heard::Of", "Size", schema.EffectReplace},
		{"Custom::Thing", "Size", schema.EffectReplace},
		{"AWS::SNS::Topic", "DisplayName", schema.EffectNone},
		{"AWS::CloudFormation::Stack", "TemplateURL", schema.EffectNone},
	} {
		if got := effect(r, tc.resourceType, value.Value{}, value.Map().With(tc.property, value.Int(1))); got != tc.want {
			t.Errorf("%s %s: got %v, want %v", tc.resourceType, tc.property, got, tc.want)
		}
	}
}

type vetoing struct{ plain }

func (vetoing) Check(_ context.Context, c provider.Change) error {
	if c.UpdatePolicy.Exists() {
		return errors.New("cannot roll " + c.Inputs.Get("Key").Text())
	}
	return nil
}

func TestCheck(t *testing.T) {
	r := registry(t, provider.Route{Pattern: "AWS::*", Provider: vetoing{}})
	secret := value.Map().With("Key", value.String("hunter2").Secret())
	const volume, noSnapshot = "AWS::EC2::Volume", "the policy is Snapshot, and the provider of AWS::EC2::Volume cannot take one"
	for _, tc := range []struct {
		change provider.Change
		want   string
	}{
		{provider.Change{Type: volume, Action: provider.Add, DeletionPolicy: "Snapshot"}, "<nil>"},
		{provider.Change{Type: volume, Action: provider.Remove, DeletionPolicy: "Snapshot"}, noSnapshot},
		{provider.Change{Type: volume, Action: provider.MaybeReplace, UpdateReplacePolicy: "Snapshot"}, noSnapshot},
		{provider.Change{Type: "AWS::SQS::Queue", Action: provider.Replace, UpdateReplacePolicy: "Snapshot"}, "<nil>"},
		{provider.Change{Type: volume, UpdatePolicy: value.Map(), Inputs: secret}, "cannot roll ****"},
		{provider.Change{Type: "A::B::C"}, "no provider for the type A::B::C"},
	} {
		if err := r.Check(t.Context(), tc.change); fmt.Sprint(err) != tc.want {
			t.Errorf("got %v, want %s", err, tc.want)
		}
	}
}
