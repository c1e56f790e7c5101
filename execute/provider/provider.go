// Package provider is what makes, changes and deletes resources when a plan is carried out.
//
// A [Provider] has two methods. It can do more by also being an [Updater], a [Reader], a [Snapshotter], a [Checker] or
// a schema.Source. Most authors use [Typed], which works on their own structs, or [Custom] for the handler of a
// custom resource. A [Registry] routes types to providers, and [Drive] takes one operation to its end.
//
// Providers are called from many goroutines, but never twice at once for one resource.
package provider

import (
	"context"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
)

// Provider manages resources of one type or of many.
type Provider interface {
	// Create makes a resource and returns its id. Called again with the same token, as it is after a crash, it returns
	// the same resource and makes no second one. If the name is taken, it fails with [AlreadyExists].
	Create(context.Context, Request) (Result, error)
	// Delete removes a resource. For one that is gone already it returns nil or [NotFound], which both count as done.
	Delete(context.Context, Request) (Result, error)
}

// Updater is a provider that can change a resource in place. Without it, every change is planned as a replacement.
type Updater interface {
	// Update gives the resource its new inputs. It fails with [NotFound] for one that is gone, and never changes a
	// create-only property. Only a custom resource may answer with a new id, which means that it was replaced.
	Update(context.Context, Request) (Result, error)
}

// Reader is a provider that can look at a resource, to find drift or to import it.
type Reader interface {
	// Read returns the resource's current properties and outputs, or fails with [NotFound]. In an import the request
	// has no inputs, and its PhysicalID is the identifier that the user gave.
	Read(context.Context, Request) (Result, error)
}

// Snapshotter is a provider that honours the Snapshot policy.
type Snapshotter interface {
	// Snapshot saves the resource's data, and returns the snapshot's id as PhysicalID. Delete is called afterwards.
	Snapshot(context.Context, Request) (Result, error)
}

// Checker is a provider that has a say in the plan.
type Checker interface {
	// Check sees each planned change before the first call to any provider, and an error refuses the whole plan.
	// It must change nothing.
	Check(context.Context, Change) error
}

// Request is one call to a provider.
type Request struct {
	Stack     state.Identity
	StackTags map[string]string // for the provider to put on resources that take tags
	// PriorStackTags are those that the last create or update was given, to tell them from tags that others have added.
	PriorStackTags map[string]string

	LogicalID, URN, Type string
	PhysicalID           string // "" in a create
	// Token is the same for all calls of one operation, even across a crash. It has only letters, digits and hyphens.
	Token string

	// Inputs are the resource's properties, with nothing unknown and with secrets marked: those wanted in a create or
	// an update, and otherwise those last applied.
	Inputs value.Value
	// PriorInputs and PriorOutputs are what the last create or update took and gave.
	PriorInputs, PriorOutputs value.Value
	// Attributes names those that the template reads, for a provider that cannot list all that a resource has. When a
	// template comes to read one that the stored outputs lack, a [Reader] can be asked for it.
	Attributes []string

	// Callback is what the last [Progress] of this operation held. It is absent on the first call, and may be so again
	// after a crash.
	Callback value.Value
}

// Result is a provider's answer.
type Result struct {
	// PhysicalID identifies the resource to its provider. Give it as soon as the resource exists: one that comes with
	// an error or with progress is recorded too, so that a rollback can delete it.
	PhysicalID string
	Ref        value.Value // what Ref gives; absent means PhysicalID
	Outputs    value.Value // a map from attribute name, dots and all, to value, with secrets marked
	Properties value.Value // from a read: the current properties, less those that are write-only
	Progress   *Progress   // set while the operation is still going on
}

// Progress asks for the same method to be called again.
type Progress struct {
	Callback value.Value   // comes back as [Request.Callback]
	Delay    time.Duration // the least time to wait
	Message  string        // for people to read
}

// Action is what a plan does to a resource.
type Action string

// The actions, spelled as in a plan's JSON.
const (
	Add          Action = "add"
	Remove       Action = "remove"
	Update       Action = "update"
	Replace      Action = "replace"
	MaybeReplace Action = "maybe-replace"
)

// Change is what a plan means to do to one resource.
type Change struct {
	Stack                state.Identity
	LogicalID, URN, Type string
	PhysicalID           string
	Action               Action

	// Inputs may hold unknowns, and are absent in a removal.
	Inputs, PriorInputs value.Value
	// The policies that will hold, defaults included: Delete, Retain, RetainExceptOnCreate or Snapshot.
	DeletionPolicy, UpdateReplacePolicy string
	CreationPolicy, UpdatePolicy        value.Value
}

// Snapshots reports whether the change may take away a resource whose policy is Snapshot.
func (c Change) Snapshots() bool {
	return c.Action == Remove && c.DeletionPolicy == "Snapshot" ||
		(c.Action == Replace || c.Action == MaybeReplace) && c.UpdateReplacePolicy == "Snapshot"
}
