package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/provider"
)

// Refresh reads every resource of a stack through its provider, in parallel, nested and deposed ones too. It changes
// nothing. Give the readings to describe.Refresh to see the drift, or to describe.WithReadings to put it right.
//
// A resource that cannot be read does not fail it: its reading says why. A nil stack has no readings.
func Refresh(ctx context.Context, deployed *state.Stack, opts ...Option) (describe.Readings, error) {
	c, err := newConfig(opts)
	if err != nil || !deployed.Exists() {
		return nil, err
	} else if deployed.Status.InProgress() {
		return nil, fmt.Errorf("stack %s: %w, and must be resumed first", deployed.Name, ErrUnfinished)
	}
	if err := cmp.Or(checkOpened(deployed), c.prepare(deployed, nil)); err != nil {
		return nil, err
	}
	type job struct {
		in *state.Stack
		*state.Resource
		describe.Reading
	}
	var jobs []job
	for s := range deployed.Stacks() {
		for _, r := range slices.Concat(s.Resources, s.Deposed) {
			if r.Child == nil {
				jobs = append(jobs, job{in: s, Resource: r})
			}
		}
	}
	o := c.reader(ctx, deployed.Identity)
	schedule(make([][]int, len(jobs)), c.parallelism, func(i int) bool {
		found, err := o.read(jobs[i].in, jobs[i].Resource, value.Value{})
		switch {
		case err == nil:
			jobs[i].Reading = describe.Reading{Properties: found.Inputs.Properties, Outputs: found.Outputs}
		case errors.Is(err, provider.NotFound):
			jobs[i].Gone = true
		default:
			jobs[i].Unread = reasonOf(err)
		}
		return true
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	readings := make(describe.Readings, len(jobs))
	for _, j := range jobs {
		readings[j.Resource] = j.Reading
	}
	return readings, nil
}

// reader returns an operation that is only good for reading.
func (c *config) reader(ctx context.Context, where state.Identity) *operation {
	return &operation{config: c, ctx: ctx, outside: c.world(where)}
}

// read returns the ids, properties and outputs that a resource now has. Whatever holds a secret of its inputs, or of
// alsoSecret, is marked.
func (o *operation) read(in *state.Stack, r *state.Resource, alsoSecret value.Value) (*state.Resource, error) {
	if err := o.ctx.Err(); err != nil {
		return nil, err
	}
	p, req, err := o.request(provider.OpRead, in, r.LogicalID, r.Type, r, value.Value{})
	if err != nil {
		return nil, err
	} else if !provider.Can(p, provider.OpRead) {
		return nil, errors.New("its provider cannot read")
	}
	req.Inputs, req.Token, req.Attributes = req.PriorInputs, provider.NewToken(), slices.Collect(r.Outputs.Keys())
	result, err := provider.Drive(o.ctx, p, provider.OpRead, req, provider.DriveOptions{Attempts: o.attempts,
		Backoff: o.backoff})
	if err != nil {
		return nil, err
	}
	secrets := secretsOf(in, req)
	secrets.add(r.ID())
	secrets.add(alsoSecret)
	found := &state.Resource{Ref: secrets.mark(result.Ref), Outputs: o.markAttributes(r.Type, secrets.mark(result.Outputs))}
	found.Inputs.Properties = secrets.mark(result.Properties)
	found.SetID(secrets.id(result.PhysicalID))
	return found, nil
}
