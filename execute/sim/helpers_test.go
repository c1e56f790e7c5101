package sim_test

import (
	"testing"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
)

const queue, topic = "AWS::SQS::Queue", "AWS::SNS::Topic"

func parse(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := value.ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func request(logicalID, resourceType string, inputs value.Value) provider.Request {
	return provider.Request{
		Stack: state.Identity{
			Name: "demo",
		},
		LogicalID: logicalID,
		Type:      resourceType,
		Token:     provider.NewToken(),
		Inputs:    inputs,
	}
}

// about returns a new request about what req made.
func about(req provider.Request, made provider.Result) provider.Request {
	req.Token, req.PhysicalID, req.PriorInputs, req.PriorOutputs = provider.NewToken(), made.PhysicalID, req.Inputs, made.Outputs
	return req
}

func must(t testing.TB, c *sim.Cloud, op provider.Operation, req provider.Request) provider.Result {
	t.Helper()
	result, err := provider.Drive(t.Context(), c, op, req, provider.DriveOptions{})
	if err != nil {
		t.Fatalf("%s %s: %v", op, req.Type, err)
	}
	return result
}
