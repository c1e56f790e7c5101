package providertest_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/provider/providertest"
	"github.com/cfnset/cfnset/execute/sim"
)

type (
	request = provider.Request
	result  = provider.Result
	call    = func(context.Context, request) (result, error)
	// flaw stands in front of one operation of a sound provider.
	flaw = func(ctx context.Context, c *sim.Cloud, sound call, req request) (result, error)
)

type broken struct {
	cloud *sim.Cloud
	op    provider.Operation
	flaw  flaw
}

func (b broken) serve(ctx context.Context, op provider.Operation, sound call, req request) (result, error) {
	if op == b.op {
		return b.flaw(ctx, b.cloud, sound, req)
	}
	return sound(ctx, req)
}

func (b broken) Create(ctx context.Context, req request) (result, error) {
	return b.serve(ctx, provider.OpCreate, b.cloud.Create, req)
}

func (b broken) Update(ctx context.Context, req request) (result, error) {
	return b.serve(ctx, provider.OpUpdate, b.cloud.Update, req)
}

func (b broken) Read(ctx context.Context, req request) (result, error) {
	return b.serve(ctx, provider.OpRead, b.cloud.Read, req)
}

func (b broken) Delete(ctx context.Context, req request) (result, error) {
	return b.serve(ctx, provider.OpDelete, b.cloud.Delete, req)
}

// before is a flaw in what reaches the provider.
func before(edit func(*request)) flaw {
	return func(ctx context.Context, _ *sim.Cloud, sound call, req request) (result, error) {
		edit(&req)
		return sound(ctx, req)
	}
}

// after is a flaw in what it answers.
func after(edit func(request, *result, *error)) flaw {
	return func(ctx context.Context, _ *sim.Cloud, sound call, req request) (result, error) {
		r, err := sound(ctx, req)
		edit(req, &r, &err)
		return r, err
	}
}

func output(name string, v value.Value) flaw {
	return after(func(_ request, r *result, _ *error) { r.Outputs = r.Outputs.With(name, v) })
}

func recode(from provider.Code, to error) flaw {
	return after(func(_ request, _ *result, err *error) {
		if errors.Is(*err, from) {
			*err = to
		}
	})
}

func parameters(name string) providertest.Case {
	with := func(name, text string) map[string]string {
		return map[string]string{"Type": "String", "Name": name, "Value": text, "Description": "write-only"}
	}
	return providertest.Case{
		Type: "AWS::SSM::Parameter", Create: with(name, "a"), Update: with(name, "b"), Replace: with("other", "a"),
	}
}

func TestRun(t *testing.T) {
	providertest.Run(t, provider.Route{Pattern: "*", Provider: sim.New()}, parameters("n"))
}

func TestEachCheckCanFail(t *testing.T) {
	const create, read, update, remove = provider.OpCreate, provider.OpRead, provider.OpUpdate, provider.OpDelete
	odd := value.String("odd")
	for _, tc := range []struct {
		check, want string
		op          provider.Operation
		flaw        flaw
	}{
		{"create", "Arn is missing", create, output("Arn", value.Value{})},
		{"create", "no attribute Extra", create, output("Extra", odd)},
		{"create", "must equal the property Value", create, output("Value", odd)},
		{"create", "panicked", create, before(func(*request) { panic("boom") })},
		{"required", "succeeded", create, before(func(req *request) {
			req.Inputs = req.Inputs.With("Type", value.String("String")).With("Value", value.String("a"))
		})},
		{"token", "same token: create failed with AlreadyExists", create, before(func(req *request) { req.Token = "" })},
		{"token", "orphan", create, before(func(req *request) { req.Token, req.Inputs = "", req.Inputs.With("Name", value.Value{}) })},
		{"exists", "must fail with AlreadyExists", create, recode(provider.AlreadyExists, provider.InvalidRequest)},
		{"exists", "succeeded", create, after(func(_ request, r *result, err *error) {
			if e, ok := errors.AsType[*provider.Error](*err); ok && e.ExistingID != "" {
				r.PhysicalID, *err = e.ExistingID, nil
			}
		})},
		{"read", "shows Value as odd", read, after(func(_ request, r *result, _ *error) { r.Properties = r.Properties.With("Value", odd) })},
		{"read", "write-only", read, after(func(req request, r *result, _ *error) { r.Properties = req.Inputs })},
		{"read", "the attribute Arn as odd", read, output("Arn", odd)},
		{"read", "as in an import", read, after(func(req request, _ *result, err *error) {
			if !req.Inputs.Exists() {
				*err = provider.InvalidRequest
			}
		})},
		{"update", "shows Value as a, not b", update, before(func(req *request) { req.Inputs = req.PriorInputs })},
		{"update", "the schema says it stays", update, output("Arn", odd)},
		{"update", "changed the id", update, after(func(_ request, r *result, _ *error) { r.PhysicalID = "odd" })},
		{"create-only", "succeeded", update, recode(provider.NotUpdatable, nil)},
		{"replace", "in the replacement too", create, output("Arn", odd)},
		{"replace", "read failed with NotFound", remove, func(ctx context.Context, c *sim.Cloud, _ call, _ request) (_ result, err error) {
			for _, r := range c.Inventory() {
				err = errors.Join(err, c.Remove(ctx, r))
			}
			return result{}, err
		}},
		{"delete", "nil or NotFound", remove, recode(provider.NotFound, errors.New("no such thing"))},
		{"delete", "after a delete", remove, func(context.Context, *sim.Cloud, call, request) (result, error) { return result{}, nil }},
		{"not-found", "a read after a delete", read, recode(provider.NotFound, errors.New("no such thing"))},
		{"not-found", "an update after a delete succeeded", update, recode(provider.NotFound, nil)},
		{"cancel", "wraps the context's", create, after(func(_ request, _ *result, err *error) {
			if errors.Is(*err, context.Canceled) {
				*err = errors.New("gave up")
			}
		})},
		{"cancel", "no answer in 10s", create, before(func(*request) { time.Sleep(time.Minute) })},
	} {
		t.Run(tc.check+" "+tc.want, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c := parameters("n")
				for name := range strings.FieldsSeq("create required token exists read update create-only replace delete not-found cancel") {
					if name != tc.check {
						c.Skip = append(c.Skip, name)
					}
				}
				err := providertest.Check(
					t.Context(),
					provider.Route{Pattern: "*", Provider: broken{sim.New(), tc.op, tc.flaw}},
					c,
				)
				f, ok := errors.AsType[*providertest.Failure](err)
				if !ok || f.Check != tc.check || !strings.Contains(f.Error(), tc.want) {
					t.Errorf("got %v", err)
				}
				time.Sleep(time.Hour) // for a provider that is still at work
			})
		})
	}
}

func TestMistakesInACase(t *testing.T) {
	for want, edit := range map[string]func(*providertest.Case){
		"Update changes nothing":  func(c *providertest.Case) { c.Update = c.Create },
		"Update changes Name":     func(c *providertest.Case) { c.Update = c.Replace },
		"Replace changes nothing": func(c *providertest.Case) { c.Replace = c.Update },
		"Case.Create":             func(c *providertest.Case) { c.Create = t.Name },
		"there is no check":       func(c *providertest.Case) { c.Skip = []string{"tokens"} },
		"no provider":             func(c *providertest.Case) { c.Type = "A::B::C" },
	} {
		c := parameters("n")
		edit(&c)
		if err := providertest.Check(
			t.Context(),
			provider.Route{Pattern: "AWS::*", Provider: sim.New()},
			c,
		); !strings.Contains(
			fmt.Sprint(err),
			want,
		) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestACustomHandlerThatReplaces(t *testing.T) {
	handler := provider.Lambda(func(_ context.Context, req provider.CustomRequest) (string, map[string]any, error) {
		return fmt.Sprint("size-", req.ResourceProperties["Size"]), nil, nil
	})
	providertest.Run(t, provider.Route{Pattern: "Custom::Thing", Provider: provider.Custom(handler)}, providertest.Case{
		Create: map[string]any{"ServiceToken": "t", "Size": 1}, Update: map[string]any{"ServiceToken": "t", "Size": 2},
	})
}

func ExampleCheck() {
	err := providertest.Check(context.Background(), provider.Route{Pattern: "*", Provider: sim.New()}, providertest.Case{
		Type:    "AWS::SQS::Queue",
		Create:  map[string]any{"QueueName": "jobs"},
		Update:  map[string]any{"QueueName": "jobs", "DelaySeconds": 5},
		Replace: map[string]any{"QueueName": "tasks"},
	})
	fmt.Println(err)
	// Output: <nil>
}
