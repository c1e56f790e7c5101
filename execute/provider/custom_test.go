package provider_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
)

func TestCustomRequestHasAWSShape(t *testing.T) {
	var sent value.Value
	p := provider.Custom(provider.Lambda(func(_ context.Context, event json.RawMessage) (string, map[string]any, error) {
		sent = parse(t, string(event))
		return "new", map[string]any{"A.B": 1}, nil
	}))
	got, err := provider.Drive(t.Context(), p, provider.OpUpdate, provider.Request{
		Stack: state.Identity{ID: "s"}, LogicalID: "L", Type: "Custom::X", PhysicalID: "old", Token: "t",
		PriorInputs: parse(t, `{"ServiceToken": "f"}`),
		Inputs:      parse(t, `{"ServiceToken": "f", "N": [1.10, true]}`).With("S", value.String("x").Secret()),
	}, provider.DriveOptions{})
	want := `{"RequestType":"Update","ServiceToken":"f","RequestId":"t","StackId":"s","ResponseURL":"",` +
		`"ResourceType":"Custom::X","LogicalResourceId":"L","PhysicalResourceId":"old",` +
		`"ResourceProperties":{"N":["1.10","true"],"S":"x","ServiceToken":"f"},"OldResourceProperties":{"ServiceToken":"f"}}`
	if text := string(sent.AppendJSON(nil)); text != want {
		t.Errorf("sent %s", text)
	}
	if err != nil || got.PhysicalID != "new" || got.Ref.Text() != "new" || got.Outputs.Get("A.B").Text() != "1" {
		t.Errorf("got %v, %v", got, err)
	}
}

func creation(t *testing.T, timeout string) provider.Request {
	return provider.Request{Token: "t", Inputs: parse(t, `{"ServiceToken": "f", "ServiceTimeout": "`+timeout+`"}`)}
}

func TestLambdaFailuresCarryAnID(t *testing.T) {
	for want, fn := range map[string]func() error{
		"Message returned: no": func() error { return errors.New("no") },
		"panicked: boom":       func() error { panic("boom") },
	} {
		p := provider.Custom(provider.Lambda(func(context.Context, provider.CustomRequest) (string, map[string]any, error) {
			return "", nil, fn()
		}))
		got, err := p.Create(t.Context(), creation(t, "60"))
		if got.PhysicalID != "t" || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %q and %v, want %s", got.PhysicalID, err, want)
		}
	}
}

func TestCustomResponses(t *testing.T) {
	const ok = provider.CustomSuccess
	for want, resp := range map[string]provider.CustomResponse{
		`{"K": ****} <nil>`:    {Status: ok, PhysicalResourceID: "a", NoEcho: true, Data: map[string]any{"K": "v"}},
		`{} <nil>`:             {Status: ok, PhysicalResourceID: "a"},
		"needs a Physical":     {Status: ok},
		`has the status "OK"`:  {Status: "OK"},
		"another request":      {Status: ok, PhysicalResourceID: "a", RequestID: "other"},
		"is not JSON":          {Status: ok, PhysicalResourceID: "a", Data: map[string]any{"K": t.Name}},
		"CloudFormation takes": {Status: ok, PhysicalResourceID: "a", Data: map[string]any{"K": strings.Repeat("x", 4096)}},
	} {
		p := provider.Custom(
			func(context.Context, provider.CustomRequest) (provider.CustomResponse, error) { return resp, nil },
		)
		got, err := p.Create(t.Context(), creation(t, "60"))
		if text := fmt.Sprint(got.Outputs, err); !strings.Contains(text, want) {
			t.Errorf("got %s, want %s", text, want)
		}
	}
}

func TestServiceTimeoutAndToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := provider.Custom(provider.Lambda(func(ctx context.Context, _ struct{}) (string, map[string]any, error) {
			<-ctx.Done()
			return "", nil, ctx.Err()
		}))
		start := time.Now()
		_, err := p.Create(t.Context(), creation(t, "5"))
		if !errors.Is(err, provider.ServiceTimeout) || time.Since(start) != 5*time.Second {
			t.Errorf("%v after %v", err, time.Since(start))
		}
		if _, err = p.Create(t.Context(), creation(t, "0")); !errors.Is(err, provider.InvalidRequest) {
			t.Errorf("a timeout of 0: %v", err)
		}
		_, err = p.(provider.Updater).Update(t.Context(), provider.Request{Inputs: parse(t, `{"ServiceToken": "new"}`)})
		if fmt.Sprint(err) != "Modifying service token is not allowed." {
			t.Errorf("a new service token: %v", err)
		}
	})
}
