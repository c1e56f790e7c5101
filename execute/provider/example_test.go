package provider_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
)

type Listener struct {
	Port int `cfn:",required,createonly"`
}

type ListenerAttributes struct {
	URL string `cfn:",stable"`
}

type (
	Request = provider.TypedRequest[Listener, ListenerAttributes]
	Result  = provider.TypedResult[Listener, ListenerAttributes]
)

type Listeners struct{}

func (Listeners) Create(_ context.Context, req Request) (Result, error) {
	address := fmt.Sprint("localhost:", req.Inputs.Port)
	return Result{PhysicalID: address, Outputs: ListenerAttributes{URL: "http://" + address}}, nil
}

func (Listeners) Delete(context.Context, Request) (Result, error) { return Result{}, nil }

func ExampleTyped() {
	route := provider.Typed("Local::Net::Listener", Listeners{})
	req := provider.Request{Inputs: value.Map().With("Port", value.String("80"))}
	made, err := provider.Drive(context.Background(), route.Provider, provider.OpCreate, req, provider.DriveOptions{})
	fmt.Println(made.Ref, made.Outputs, err)
	// Output: localhost:80 {"URL": "http://localhost:80"} <nil>
}

func ExampleRegistry_With() {
	simulated := sim.New().Registry()
	mixed, err := simulated.With(provider.Typed("Local::Net::Listener", Listeners{}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mixed.Name())
	fmt.Println(mixed.Accepts(simulated.Name(), "AWS::S3::Bucket"))
	fmt.Println(mixed.Accepts(simulated.Name(), "Local::Net::Listener"))
	// Output:
	// sim,Local::Net::Listener=provider_test.Listeners
	// <nil>
	// the deployed Local::Net::Listener was made by another provider: by "sim", not "provider_test.Listeners"
}

func ExampleLambda() {
	// A handler that takes aws-lambda-go's cfn.Event is passed in just the same way.
	greet := func(_ context.Context, event provider.CustomRequest) (string, map[string]any, error) {
		return "greeting", map[string]any{"Text": fmt.Sprint("Hello, ", event.ResourceProperties["Who"])}, nil
	}
	registry, err := provider.NewRegistry(provider.CustomRoutes(provider.Lambda(greet))...)
	if err != nil {
		log.Fatal(err)
	}
	p, err := registry.Provider("Custom::Greeting")
	if err != nil {
		log.Fatal(err)
	}
	properties := value.Map().With("ServiceToken", value.String("greeter")).With("Who", value.String("world"))
	made, err := p.Create(context.Background(), provider.Request{Inputs: properties})
	fmt.Println(made.PhysicalID, made.Outputs, err)
	// Output: greeting {"Text": "Hello, world"} <nil>
}
