package provider

import (
	"context"
	"errors"
	"reflect"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/props"
)

// TypedProvider is a [Provider] of one type, on its author's structs for properties (In) and attributes (Out).
type TypedProvider[In, Out any] interface {
	Create(context.Context, TypedRequest[In, Out]) (TypedResult[In, Out], error)
	Delete(context.Context, TypedRequest[In, Out]) (TypedResult[In, Out], error)
}

// TypedUpdater is the typed form of [Updater].
type TypedUpdater[In, Out any] interface {
	Update(context.Context, TypedRequest[In, Out]) (TypedResult[In, Out], error)
}

// TypedReader is the typed form of [Reader].
type TypedReader[In, Out any] interface {
	Read(context.Context, TypedRequest[In, Out]) (TypedResult[In, Out], error)
}

// TypedSnapshotter is the typed form of [Snapshotter].
type TypedSnapshotter[In, Out any] interface {
	Snapshot(context.Context, TypedRequest[In, Out]) (TypedResult[In, Out], error)
}

// SchemaEditor is a typed provider that states facts for which there is no tag, such as Stateful or DeleteFirst.
type SchemaEditor interface {
	EditSchema(*schema.Type)
}

// TypedRequest is a [Request] with its values decoded. Secrets are in the clear, except in fields of type
// [value.Value].
type TypedRequest[In, Out any] struct {
	Request
	Inputs, PriorInputs In
	PriorOutputs        Out
}

// TypedResult is the typed form of [Result].
type TypedResult[In, Out any] struct {
	PhysicalID string
	Outputs    Out
	Properties In // from a read
	Progress   *Progress
}

// Typed returns the route to a provider that works on structs, which are converted as by [value.Decode] and
// [value.Encode]. It may also be a [TypedUpdater], [TypedReader], [TypedSnapshotter], [Checker] or [SchemaEditor].
//
// The type's schema comes from the options in `cfn:"Name,option,..."` tags. For a property, at any depth:
//
//	required    a template must set it
//	createonly  a change replaces the resource
//	interrupts  a change pauses its service
//	writeonly   a read never returns it
//	secret      it is masked wherever it is shown
//	unordered   the order of this list means nothing
//	name        at the top only: it is create-only, and no two resources can share it
//
// For an attribute, which without any option may change in every update:
//
//	identity    it stays in an update, and is new after a replacement
//	stable      it stays in an update
//	echo        it is the value of the property of the same name
//	secret      it is marked secret
//	ref         Ref gives it, and not the physical id
//
// A nested struct's attributes are named with dots. Inputs that lack a required property, have one that In does not,
// or change one that is create-only, are refused before p sees them. A fault in the tags or in p's methods is
// reported by [NewRegistry].
func Typed[In, Out any](resourceType string, p TypedProvider[In, Out]) Route {
	if p == nil {
		return Route{Pattern: resourceType}
	}
	t := &typed[In, Out]{impl: p}
	updater, updates := p.(TypedUpdater[In, Out])
	reader, reads := p.(TypedReader[In, Out])
	snapshotter, snapshots := p.(TypedSnapshotter[In, Out])
	var err error
	t.facts, err = deriveSchema(resourceType, reflect.TypeFor[In](), reflect.TypeFor[Out]())
	t.facts.Snapshots = snapshots
	if editor, ok := p.(SchemaEditor); ok {
		editor.EditSchema(t.facts)
	}
	var more abilities
	if updates {
		more.update = updateFunc(t.bind(OpUpdate, updater.Update))
	}
	if reads {
		more.read = readFunc(t.bind(OpRead, reader.Read))
	}
	if snapshots {
		more.snapshot = snapshotFunc(t.bind(OpSnapshot, snapshotter.Snapshot))
	}
	return Route{Pattern: resourceType, Provider: more.addTo(t), Name: nameOf(p), err: errors.Join(err,
		misspelt[TypedUpdater[In, Out]](p), misspelt[TypedReader[In, Out]](p),
		misspelt[TypedSnapshotter[In, Out]](p), misspelt[Checker](p), misspelt[SchemaEditor](p))}
}

type typed[In, Out any] struct {
	impl  TypedProvider[In, Out]
	facts *schema.Type
}

func (t *typed[In, Out]) Create(ctx context.Context, req Request) (Result, error) {
	return t.bind(OpCreate, t.impl.Create)(ctx, req)
}

func (t *typed[In, Out]) Delete(ctx context.Context, req Request) (Result, error) {
	return t.bind(OpDelete, t.impl.Delete)(ctx, req)
}

func (t *typed[In, Out]) Check(ctx context.Context, c Change) error {
	c.Inputs, c.PriorInputs = t.facts.MarkSecrets(c.Inputs), t.facts.MarkSecrets(c.PriorInputs)
	if err := check(ctx, t.impl, c); err != nil {
		return asError(err, c.Inputs, c.PriorInputs)
	}
	return nil
}

func (t *typed[In, Out]) Lookup(resourceType string) (*schema.Type, bool) {
	if resourceType != t.facts.Name {
		return nil, false
	}
	return t.facts, true
}

// bind returns the untyped form of a method.
func (t *typed[In, Out]) bind(
	op Operation, call func(context.Context, TypedRequest[In, Out]) (TypedResult[In, Out], error),
) method {
	return func(ctx context.Context, req Request) (result Result, err error) {
		req.Inputs, req.PriorInputs = t.facts.MarkSecrets(req.Inputs), t.facts.MarkSecrets(req.PriorInputs)
		defer func() {
			if err != nil {
				err = asError(err, req.Inputs, req.PriorInputs, req.PriorOutputs)
			}
		}()
		defer recovered(&err)
		decoded, err := t.decode(op, req)
		if err != nil {
			return result, err
		}
		answer, err := call(ctx, decoded)
		result = Result{PhysicalID: answer.PhysicalID}
		if p := answer.Progress; p != nil {
			result.Progress = &Progress{p.Callback, p.Delay, props.Redact(p.Message, req.Inputs, req.PriorInputs)}
		}
		if err != nil || result.Progress != nil || op == OpDelete || op == OpSnapshot {
			return result, err
		}
		err = t.encode(op, answer, &result)
		return result, err
	}
}

func (t *typed[In, Out]) decode(op Operation, req Request) (TypedRequest[In, Out], error) {
	decoded := TypedRequest[In, Out]{Request: req}
	if op == OpCreate || op == OpUpdate {
		if faults := props.Misfits(orEmpty(req.Inputs), nil, t.facts.Shape()); faults != nil {
			return decoded, &Error{Code: InvalidRequest, Message: props.Failure(faults)}
		}
	}
	if op == OpUpdate {
		if path, fixed := props.Fixed(props.Diff(t.facts, req.PriorInputs, req.Inputs)); fixed {
			return decoded, Errorf(NotUpdatable, "%v cannot be changed in place", path)
		}
	}
	if err := value.Decode(req.Inputs, &decoded.Inputs); err != nil {
		return decoded, Errorf(InvalidRequest, "Property validation failure: [%w]", err)
	}
	if err := value.Decode(req.PriorInputs, &decoded.PriorInputs); err != nil {
		return decoded, Errorf(InvalidRequest, "the stored properties: %w", err)
	}
	if err := value.Decode(nest(req.PriorOutputs, reflect.TypeFor[Out](), ""), &decoded.PriorOutputs); err != nil {
		return decoded, Errorf(InvalidRequest, "the stored attributes: %w", err)
	}
	return decoded, nil
}

func (t *typed[In, Out]) encode(op Operation, answer TypedResult[In, Out], result *Result) error {
	outputs, err := value.Encode(answer.Outputs)
	if err != nil {
		return Errorf(InternalFailure, "the provider's attributes: %w", err)
	}
	result.Outputs = value.Map(flatten(outputs, reflect.TypeFor[Out](), "")...).Rewrite(
		func(name string, v value.Value) value.Value {
			if a, _ := t.facts.Attribute(name); a.Secret {
				return v.Secret()
			}
			return v
		})
	if len(t.facts.Ref) == 1 {
		result.Ref = result.Outputs.Get(t.facts.Ref[0])
	}
	if op == OpRead {
		properties, err := value.Encode(answer.Properties)
		if err != nil {
			return Errorf(InternalFailure, "the provider's properties: %w", err)
		}
		result.Properties = t.facts.MarkSecrets(props.Without(properties, t.facts.WriteOnly...))
	}
	return nil
}
