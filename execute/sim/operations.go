package sim

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/props"
	"github.com/cfnset/cfnset/execute/provider"
)

// replay answers a token that has been seen before.
func (c *Cloud) replay(op provider.Operation, req provider.Request) (_ provider.Result, replayed bool, _ error) {
	first, ok := c.receipts[req.Token]
	switch {
	case !ok:
		return provider.Result{}, false, nil
	case first.Op != op || first.Origin != originOf(req):
		return provider.Result{}, false, provider.Errorf(provider.InvalidRequest,
			"the token %s was already used for another request", req.Token)
	}
	if r := c.records[first.Record]; r != nil && (op == provider.OpCreate || op == provider.OpUpdate) {
		result, err := c.answer(r, req)
		return result, true, err
	}
	return provider.Result{PhysicalID: first.ID.Text()}, true, nil
}

// answer describes r, with any open attributes that the request or a stub names.
func (c *Cloud) answer(r *record, req provider.Request) (provider.Result, error) {
	if err := state.Opened(r.ID, r.Ref, r.Outputs); err != nil {
		return provider.Result{}, &provider.Error{Code: provider.AccessDenied, Message: err.Error(), Err: err}
	}
	result := provider.Result{PhysicalID: r.ID.Text(), Ref: r.Ref, Outputs: r.Outputs}
	names := slices.AppendSeq(slices.Clip(req.Attributes), c.stubs[r.LogicalID].Keys())
	for _, name := range slices.AppendSeq(names, c.stubs[r.Type].Keys()) {
		if name != "Ref" && !result.Outputs.Get(name).Exists() && c.kind(r.Type).isOpen(name) {
			result.Outputs = result.Outputs.With(name, c.namer(r).attribute(schema.Attribute{Name: name}))
		}
	}
	return result, nil
}

func (c *Cloud) create(ctx context.Context, req provider.Request) (provider.Result, error) {
	r, err := c.add(ctx, provider.OpCreate, req)
	if err != nil {
		return provider.Result{}, err
	}
	return c.answer(r, req)
}

// add makes the next resource of the request's origin.
func (c *Cloud) add(ctx context.Context, op provider.Operation, req provider.Request) (*record, error) {
	k := c.kind(req.Type)
	inputs, err := k.accept(req.Inputs)
	if err != nil {
		return nil, err
	}
	origin := originOf(req)
	r := &record{
		Origin: origin, Generation: c.made[origin] + 1, Revision: 1,
		Type: req.Type, Stack: req.Stack, LogicalID: req.LogicalID, StackTags: maps.Clone(req.StackTags), Properties: inputs,
	}
	n := c.namer(r)
	n.christen()
	if other := c.byName[k.claim(r)]; other != nil {
		return nil, exists(other)
	}
	if other := c.byID[k.address(r.Stack, r.ID.Text())]; other != nil {
		if k.identifiedBy(inputs) {
			return nil, exists(other)
		}
		r.ID = value.Concat(r.ID, n.expand("twin", "|${lower12}"))
	}
	return r, c.commit(ctx, entry{Put: r, Receipt: c.receipt(op, req, r, r.ID)})
}

// accept checks inputs as a service would, and returns them as they are kept.
func (k *kind) accept(inputs value.Value) (value.Value, error) {
	if !props.IsSet(inputs) {
		inputs = value.Map()
	}
	if inputs.Kind() != value.KindMap || !inputs.Known() {
		return inputs, provider.Errorf(provider.InvalidRequest, "the properties must be a map with nothing unknown")
	}
	var faults []string
	for _, path := range k.MissingRequired(inputs) {
		faults = append(faults, props.Required(path[1:]))
	}
	if faults != nil {
		return inputs, &provider.Error{Code: provider.InvalidRequest, Message: props.Failure(faults)}
	}
	return k.MarkSecrets(inputs), nil
}

func exists(r *record) error {
	return &provider.Error{
		Code: provider.AlreadyExists, ExistingID: r.ID.Text(),
		Message: fmt.Sprintf("Resource of type '%s' with identifier '%v' already exists.", r.Type, r.ID),
	}
}

func (c *Cloud) find(req provider.Request) (*record, error) {
	if r := c.byID[c.kind(req.Type).address(placed(req.Stack), req.PhysicalID)]; r != nil {
		return r, nil
	}
	id := props.Redact(req.PhysicalID, req.Inputs, req.PriorInputs, req.PriorOutputs)
	return nil, provider.Errorf(provider.NotFound, "Resource of type '%s' with identifier '%s' was not found.", req.Type, id)
}

func (c *Cloud) update(ctx context.Context, req provider.Request) (provider.Result, error) {
	old, err := c.find(req)
	if err != nil {
		return provider.Result{}, err
	}
	k := c.kind(req.Type)
	inputs, err := k.accept(req.Inputs)
	if err == nil {
		inputs, err = k.updatable(old.Properties, cmp.Or(req.PriorInputs, old.Properties), inputs)
	}
	if err != nil {
		return provider.Result{}, err
	}
	var r *record
	if ref := c.namer(old).stub("Ref"); k.Custom && ref.Exists() && !ref.Equal(old.Ref) {
		r, err = c.add(ctx, provider.OpUpdate, req)
	} else if r, err = c.revise(old, inputs); err == nil {
		r.StackTags = maps.Clone(req.StackTags)
		err = c.commit(ctx, entry{Put: r, Receipt: c.receipt(provider.OpUpdate, req, r, r.ID)})
	}
	if err != nil {
		return provider.Result{}, err
	}
	return c.answer(r, req)
}

// updatable returns what the actual properties become when they are to go from prior to wanted. A create-only
// property that only differs because it drifted, or was imported so, stays as it is.
func (k *kind) updatable(actual, prior, wanted value.Value) (value.Value, error) {
	for _, d := range props.Diff(k.Type, actual, wanted) {
		if d.Effect < schema.EffectReplace {
			continue
		}
		if path, asked := props.Fixed(props.Diff(k.Type, prior, wanted)); asked {
			return wanted, provider.Errorf(provider.NotUpdatable, "%s",
				cmp.Or(d.Reason, fmt.Sprintf("The property {%s} cannot be updated", path.Pointer())))
		}
		if len(d.Path) == 0 {
			return actual, nil
		}
		wanted = wanted.With(d.Path[0], actual.Get(d.Path[0]))
	}
	refusals := k.Refusals(schema.Definition{Properties: actual}, schema.Definition{Properties: wanted})
	if len(refusals) > 0 {
		return wanted, provider.Errorf(provider.InvalidRequest, "%s", refusals[0].Message)
	}
	return wanted, nil
}

// revise returns old with other properties, and with the attributes that they move.
func (c *Cloud) revise(old *record, properties value.Value) (*record, error) {
	var changed []string
	for _, name := range slices.AppendSeq(slices.Collect(old.Properties.Keys()), properties.Keys()) {
		if !old.Properties.Get(name).Equal(properties.Get(name)) {
			changed = append(changed, name)
		}
	}
	r := *old
	r.Properties = properties
	if changed != nil {
		r.Revision++
	}
	c.namer(&r).refresh(changed)
	if other := c.byName[c.kind(r.Type).claim(&r)]; other != nil && other != old {
		return nil, exists(other)
	}
	return &r, nil
}

func (c *Cloud) delete(ctx context.Context, req provider.Request) (provider.Result, error) {
	r, err := c.find(req)
	if err == nil {
		err = c.commit(ctx, entry{Drop: r.key(), Receipt: c.receipt(provider.OpDelete, req, r, r.ID)})
	}
	return provider.Result{}, err
}

func (c *Cloud) read(_ context.Context, req provider.Request) (provider.Result, error) {
	r, err := c.find(req)
	if err != nil {
		return provider.Result{}, err
	}
	result, err := c.answer(r, req)
	if err != nil {
		return result, err
	}
	result.Properties = props.Without(r.Properties, c.kind(r.Type).WriteOnly...)
	return result, state.Opened(result.Properties)
}

func (c *Cloud) snapshot(ctx context.Context, req provider.Request) (provider.Result, error) {
	r, err := c.find(req)
	if err != nil {
		return provider.Result{}, err
	}
	if k := c.kind(r.Type); k.known && !k.Snapshots {
		return provider.Result{}, provider.Errorf(provider.InvalidRequest, "%s has no snapshots", r.Type)
	}
	taken := 0
	for _, s := range c.snapshots {
		if s.Of.key() == r.key() {
			taken++
		}
	}
	id := c.namer(r).expand(fmt.Sprint("snapshot", taken), "${stem}-snapshot-${lower12}")
	err = c.commit(ctx, entry{Snapshot: &snapshot{id.Text(), r}, Receipt: c.receipt(provider.OpSnapshot, req, r, id)})
	if err != nil {
		return provider.Result{}, err
	}
	return provider.Result{PhysicalID: id.Text()}, nil
}
