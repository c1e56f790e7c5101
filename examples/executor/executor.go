package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/preproc"
)

// executor carries out one plan, a call at a time. It has no journal and no rollback, keeps no outputs, and
// leaves secure dynamic references as text.
type executor struct {
	provider provider.Provider
	next     *state.Stack
}

// apply returns the state that the next plan starts from.
func apply(ctx context.Context, plan *describe.Plan, p provider.Provider) (*state.Stack, error) {
	e := executor{p, &state.Stack{Identity: plan.Root.Identity, Status: state.UpdateComplete, Template: plan.Root.Template}}
	for _, p := range plan.Root.Parameters {
		e.next.Parameters = append(e.next.Parameters, state.Parameter{Name: p.Name, Value: p.Input, Resolved: p.Resolved})
	}
	doomed := map[*state.Resource]bool{}
	for r := range plan.Changes() {
		if r.Child != nil || r.Action == describe.MaybeReplace || r.Disposal() == describe.Snapshot {
			return nil, fmt.Errorf("%s is beyond this executor", r.Address)
		}
		doomed[r.Prior] = r.Disposal() == describe.Delete
	}
	for r := range plan.Resources() { // each comes after those that it depends on
		if r.Action == describe.Unchanged && r.Prior != nil {
			e.next.Resources = append(e.next.Resources, r.Prior)
		} else if r.After != nil {
			if err := e.put(ctx, r, plan.Root.After.WithResolver(e).Resource(ctx, r.LogicalID)); err != nil {
				return nil, fmt.Errorf("%s: %w", r.Address, err)
			}
		}
	}
	if plan.Prior == nil {
		return e.next, nil
	}
	for _, old := range slices.Backward(plan.Prior.Resources) { // what was replaced or removed goes last, readers first
		if doomed[old] {
			if _, err := e.call(ctx, provider.OpDelete, old, old); err != nil {
				return nil, fmt.Errorf("%s: %w", old.LogicalID, err)
			}
		}
	}
	return e.next, nil
}

// Attribute makes the executor a preproc.Resolver, so that Ref and Fn::GetAtt see what it has made so far.
func (e executor) Attribute(logicalID, name string) (value.Value, error) {
	r := e.next.Resource(logicalID)
	if name == "" {
		return r.Ref, nil
	} else if v := r.Outputs.Get(name); v.Exists() {
		return v, nil
	}
	return value.Value{}, fmt.Errorf("%s has no attribute %s", logicalID, name)
}

// put creates or updates a resource.
func (e executor) put(ctx context.Context, r *describe.Resource, wanted *preproc.Resource) error {
	if err := wanted.Err(); err != nil {
		return err
	}
	record := &state.Resource{
		LogicalID: r.LogicalID, Type: r.Type, URN: state.URN(e.next.ID, r.LogicalID), Status: state.CreateComplete,
		Inputs: wanted.Definition, Dependencies: wanted.Dependencies,
		DeletionPolicy: wanted.DeletionPolicy.Text(), UpdateReplacePolicy: wanted.UpdateReplacePolicy.Text(),
	}
	op, prior := provider.OpCreate, &state.Resource{}
	if r.Action == describe.Update {
		op, prior, record.Status = provider.OpUpdate, r.Prior, state.UpdateComplete
	}
	result, err := e.call(ctx, op, record, prior)
	record.PhysicalID, record.Ref, record.Outputs = result.PhysicalID, result.Ref, result.Outputs
	e.next.Resources = append(e.next.Resources, record)
	return err
}

func (e executor) call(ctx context.Context, op provider.Operation, r, prior *state.Resource) (provider.Result, error) {
	fmt.Println(" ", op, r.LogicalID)
	return provider.Drive(ctx, e.provider, op, provider.Request{
		Stack: e.next.Identity, LogicalID: r.LogicalID, URN: r.URN, Type: r.Type, Token: provider.NewToken(),
		PhysicalID: prior.PhysicalID, Inputs: r.Inputs.Properties,
		PriorInputs: prior.Inputs.Properties, PriorOutputs: prior.Outputs,
	}, provider.DriveOptions{})
}
