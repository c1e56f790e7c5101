package providertest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
)

// subject is a provider and the case to try it on.
type subject struct {
	Case
	provider              provider.Provider
	facts                 *schema.Type // nil if the type has no schema
	first, changed, other value.Value  // Create, Update and Replace
}

// trial is one check's run.
type trial struct {
	*subject
	ctx  context.Context
	made []*resource // all that may need deleting
}

// resource is what the engine would have on record.
type resource struct {
	provider.Result
	logicalID string
	inputs    value.Value
}

func (s *subject) run(ctx context.Context, c check) error {
	if slices.Contains(s.Skip, c.name) {
		return skip("it is in Case.Skip")
	}
	t := &trial{subject: s, ctx: ctx}
	err := c.run(t)
	t.ctx = context.WithoutCancel(ctx)
	for _, r := range slices.Backward(t.made) {
		if left := t.remove(r); left != nil {
			err = errors.Join(err, fmt.Errorf("%s may be left behind: %w", r.PhysicalID, left))
		}
	}
	return err
}

// request returns a request about r, with a new token.
func (t *trial) request(r *resource, inputs value.Value) provider.Request {
	req := provider.Request{
		Stack: t.Stack, LogicalID: r.logicalID, URN: "urn:providertest:" + r.logicalID, Type: t.Type,
		PhysicalID: r.PhysicalID, Token: provider.NewToken(), Inputs: inputs,
	}
	if r.PhysicalID != "" {
		req.PriorInputs, req.PriorOutputs = r.inputs, r.Outputs
	}
	return req
}

// creation returns the request to make a resource.
func (t *trial) creation(logicalID string, inputs value.Value) provider.Request {
	return t.request(&resource{logicalID: logicalID}, inputs)
}

// drive carries a request out. It leaves in req the token of the last try, and notes any new id for the clean-up.
func (t *trial) drive(op provider.Operation, req *provider.Request) (*resource, error) {
	ctx, cancel := context.WithTimeout(t.ctx, t.Timeout)
	defer cancel()
	result, err := provider.Drive(ctx, t.provider, op, *req, provider.DriveOptions{NewToken: func() (string, error) {
		req.Token = provider.NewToken()
		return req.Token, nil
	}})
	r := &resource{result, req.LogicalID, req.Inputs}
	if op == provider.OpCreate || op == provider.OpUpdate {
		t.note(r)
	}
	if err != nil {
		return r, fmt.Errorf("%s failed with %s: %w", op, string(provider.CodeOf(err)), err)
	}
	return r, nil
}

func (t *trial) note(r *resource) {
	if r.PhysicalID != "" {
		t.forget(r)
		t.made = append(t.made, r)
	}
}

func (t *trial) forget(r *resource) {
	t.made = slices.DeleteFunc(slices.Clone(t.made), func(o *resource) bool { return o.PhysicalID == r.PhysicalID })
}

func (t *trial) do(op provider.Operation, r *resource, inputs value.Value) (*resource, error) {
	req := t.request(r, inputs)
	return t.drive(op, &req)
}

func (t *trial) create(inputs value.Value) (*resource, error) {
	return t.do(provider.OpCreate, &resource{logicalID: "Subject"}, inputs)
}

func (t *trial) remove(r *resource) error {
	_, err := t.do(provider.OpDelete, r, r.inputs)
	if err == nil {
		t.forget(r)
	}
	return err
}

func (t *trial) can(op provider.Operation) bool { return provider.Can(t.provider, op) }

// patience is how long a provider has to return once it is cancelled.
const patience = 10 * time.Second

// createCancelled makes one call whose context has ended, which Drive itself would not make.
func (t *trial) createCancelled(req provider.Request) (provider.Result, error) {
	alive := t.ctx // the goroutine may outlive the trial
	ctx, cancel := context.WithCancel(alive)
	cancel()
	type answer struct {
		result provider.Result
		err    error
	}
	done := make(chan answer, 1)
	go func() {
		result, err := provider.Drive(alive, cancelled{t.provider, ctx}, provider.OpCreate, req, provider.DriveOptions{
			Attempts: 1, Progress: func(provider.Result) error { return context.Canceled },
		})
		done <- answer{result, err}
	}()
	select {
	case a := <-done:
		return a.result, a.err
	case <-time.After(min(patience, t.Timeout)):
		return provider.Result{}, fmt.Errorf("no answer in %v", min(patience, t.Timeout))
	}
}

// cancelled is a provider that is given another context than its caller's.
type cancelled struct {
	provider.Provider
	ctx context.Context
}

func (c cancelled) Create(_ context.Context, req provider.Request) (provider.Result, error) {
	return c.Provider.Create(c.ctx, req)
}
