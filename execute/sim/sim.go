// Package sim is a simulated cloud: a provider for every resource type that needs no account and no network.
//
// Its ids, ARNs, URLs and attributes have the real shape, and are the same on every run: they follow from the stack's
// name and place, the logical id, and how often that resource has been made. It enforces required properties, name
// clashes and create-only properties. It does not check that what a property refers to exists, and its resources do
// nothing.
//
// A [Cloud] keeps its own inventory, apart from any state, so that a test can see what really exists, and tamper with
// it. [New] keeps that in memory, and [Open] in a folder.
package sim

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
)

// Name is the provider name of every [Cloud], and so of the registry that [Cloud.Registry] returns.
const Name = "sim"

// Cloud is a simulated cloud. It is a provider with every ability, and is safe for concurrent use.
type Cloud struct {
	types    schema.Source
	latency  func(provider.Operation, provider.Request) time.Duration
	polls    int
	interval time.Duration

	mu     sync.Mutex
	kinds  map[string]*kind
	stubs  map[string]value.Value // by logical id or type: a map from attribute name
	faults []*armedFault
	calls  []Call
	inventory
}

var _ interface {
	provider.Provider
	provider.Updater
	provider.Reader
	provider.Snapshotter
	schema.Source
} = (*Cloud)(nil)

// Option adjusts a new Cloud.
type Option func(*Cloud)

// WithSchemas simulates types by the facts in source, where it has them, and not by AWS's. A type that neither knows
// takes any property and has any attribute.
func WithSchemas(source schema.Source) Option {
	return func(c *Cloud) { c.types = schema.Overlay(source, c.types) }
}

// WithLatency makes each call take d.
func WithLatency(d time.Duration) Option {
	return WithLatencyOf(func(provider.Operation, provider.Request) time.Duration { return d })
}

// WithLatencyOf makes each call take as long as f says.
func WithLatencyOf(f func(provider.Operation, provider.Request) time.Duration) Option {
	return func(c *Cloud) { c.latency = f }
}

// WithPolls makes every operation but a read report progress n times, asking for the interval between calls.
// The first call has the effect.
func WithPolls(n int, interval time.Duration) Option {
	return func(c *Cloud) { c.polls, c.interval = n, interval }
}

// WithFault starts the cloud with a fault; see [Cloud.Fail].
func WithFault(f Fault) Option { return func(c *Cloud) { c.Fail(f) } }

// WithStub starts the cloud with a stub; see [Cloud.Stub].
func WithStub(target, attribute string, v value.Value) Option {
	return func(c *Cloud) { c.Stub(target, attribute, v) }
}

// New returns an empty cloud that lasts as long as the process.
func New(opts ...Option) *Cloud {
	c := &Cloud{types: schema.AWS(), kinds: map[string]*kind{}, stubs: map[string]value.Value{}, inventory: newInventory()}
	for _, opt := range opts {
		opt(c)
	}
	return c
}

// Registry returns a registry that sends every type to c. Add real providers with its method With.
func (c *Cloud) Registry() *provider.Registry {
	r, _ := provider.NewRegistry(provider.Route{Pattern: "*", Provider: c}) // this route has no fault
	return r
}

// Name returns [Name].
func (c *Cloud) Name() string { return Name }

// Lookup returns the facts by which c simulates a type.
func (c *Cloud) Lookup(resourceType string) (*schema.Type, bool) { return c.types.Lookup(resourceType) }

// Stub gives an attribute a value in resources that are made from now on. The target is a logical id or a type, and
// the attribute "Ref" stands for Ref. An update takes up a new stub only for an attribute that it may move. For a
// custom resource that is any, and a new Ref replaces it.
func (c *Cloud) Stub(target, attribute string, v value.Value) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stubs[target] = c.stubs[target].With(attribute, v)
}

// Call is the record of one call. The calls that only poll an operation are left out.
type Call struct {
	Op                   provider.Operation
	Stack                state.Identity
	LogicalID, URN, Type string
	PhysicalID           string // the one that was asked about, or in a create the one that was returned
	Token                string
	Inputs               value.Value
	Replayed             bool // the token was known, and nothing was done again
	Err                  error
}

// Calls returns the calls so far, in the order in which they took effect.
func (c *Cloud) Calls() []Call {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.calls)
}

// ClearCalls forgets the calls so far.
func (c *Cloud) ClearCalls() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls = nil
}

// Create makes a resource.
func (c *Cloud) Create(ctx context.Context, req provider.Request) (provider.Result, error) {
	return c.serve(ctx, provider.OpCreate, req, c.create)
}

// Update changes a resource in place.
func (c *Cloud) Update(ctx context.Context, req provider.Request) (provider.Result, error) {
	return c.serve(ctx, provider.OpUpdate, req, c.update)
}

// Delete removes a resource.
func (c *Cloud) Delete(ctx context.Context, req provider.Request) (provider.Result, error) {
	return c.serve(ctx, provider.OpDelete, req, c.delete)
}

// Read looks at a resource. Its physical id is its Cloud Control identifier.
func (c *Cloud) Read(ctx context.Context, req provider.Request) (provider.Result, error) {
	req.Token = "" // a read is never replayed
	return c.serve(ctx, provider.OpRead, req, c.read)
}

// Snapshot records a snapshot of a resource; see [Cloud.Snapshots].
func (c *Cloud) Snapshot(ctx context.Context, req provider.Request) (provider.Result, error) {
	return c.serve(ctx, provider.OpSnapshot, req, c.snapshot)
}

// effect is an operation proper. It runs under the lock.
type effect func(context.Context, provider.Request) (provider.Result, error)

// serve puts latency, faults, tokens, the record of calls and polling around an effect.
func (c *Cloud) serve(ctx context.Context, op provider.Operation, req provider.Request, do effect) (provider.Result, error) {
	if err := c.wait(ctx, op, req); err != nil {
		return provider.Result{}, err
	}
	req.Stack = placed(req.Stack)
	c.mu.Lock()
	defer c.mu.Unlock()
	result, replayed, err := c.replay(op, req)
	polled, _ := req.Callback.Int()
	if !replayed || polled == 0 {
		fault := c.strike(op, req)
		if !replayed && err == nil && (fault == nil || fault.After) {
			result, err = do(ctx, req)
		}
		if fault != nil && err == nil {
			result, err = fault.spoil(result)
		}
		id := cmp.Or(req.PhysicalID, result.PhysicalID)
		c.calls = append(
			c.calls,
			Call{op, req.Stack, req.LogicalID, req.URN, req.Type, id, req.Token, req.Inputs, replayed, err},
		)
	}
	if err == nil && req.Token != "" && polled < int64(c.polls) {
		progress := provider.Progress{Callback: value.Int(polled + 1), Delay: c.interval, Message: "Simulating"}
		return provider.Result{PhysicalID: result.PhysicalID, Progress: &progress}, nil
	}
	return result, err
}

func (c *Cloud) wait(ctx context.Context, op provider.Operation, req provider.Request) error {
	if c.latency != nil {
		timer := time.NewTimer(c.latency(op, req))
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// placed gives an identity that says nothing of its place the command's defaults.
func placed(stack state.Identity) state.Identity {
	stack.Region, stack.Account = cmp.Or(stack.Region, "us-east-1"), cmp.Or(stack.Account, "123456789012")
	return stack
}
