package providertest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/props"
	"github.com/cfnset/cfnset/execute/provider"
)

type check struct {
	name string
	run  func(*trial) error
}

var checks = [...]check{
	{"create", onResource((*trial).keepsPromises)},
	{"required", (*trial).checkRequired},
	{"token", (*trial).checkToken},
	{"exists", onResource((*trial).checkExists)},
	{"read", onResource((*trial).checkRead, reads)},
	{"update", onResource((*trial).checkUpdate, hasUpdate)},
	{"create-only", onResource((*trial).checkCreateOnly, updates, hasReplace)},
	{"replace", onResource((*trial).checkReplace, hasReplace)},
	{"delete", onResource((*trial).checkDelete)},
	{"not-found", onResource((*trial).checkNotFound, readsOrUpdates)},
	{"cancel", (*trial).checkCancel},
}

// A need returns why a check does not apply, or "".
type need func(*trial) skip

func unless(holds bool, reason skip) skip {
	if holds {
		return ""
	}
	return reason
}

func reads(t *trial) skip      { return unless(t.can(provider.OpRead), "the provider cannot read") }
func updates(t *trial) skip    { return unless(t.can(provider.OpUpdate), "the provider cannot update") }
func hasUpdate(t *trial) skip  { return unless(t.changed.Exists(), "Case.Update is not set") }
func hasReplace(t *trial) skip { return unless(t.other.Exists(), "Case.Replace is not set") }

func readsOrUpdates(t *trial) skip {
	return unless(t.can(provider.OpRead) || t.mustFindToUpdate(), "the provider has no way to say NotFound")
}

// mustFindToUpdate is false for a custom resource, whose response has no error codes.
func (t *trial) mustFindToUpdate() bool { return t.can(provider.OpUpdate) && !t.custom() }

func (t *trial) custom() bool { return t.facts != nil && t.facts.Custom }

// onResource returns a check that starts from a new resource.
func onResource(run func(*trial, *resource) error, needs ...need) func(*trial) error {
	return func(t *trial) error {
		for _, need := range needs {
			if reason := need(t); reason != "" {
				return reason
			}
		}
		r, err := t.create(t.first)
		if err != nil {
			return err
		}
		return run(t, r)
	}
}

// failsWith says what is wrong unless err has the code.
func failsWith(err error, code provider.Code, what string) error {
	switch {
	case err == nil:
		return fmt.Errorf("%s succeeded; it must fail with %s", what, string(code))
	case provider.CodeOf(err) != code:
		return fmt.Errorf("%s must fail with %s: %w", what, string(code), err)
	}
	return nil
}

func (t *trial) checkRequired() error {
	if t.facts == nil || len(t.facts.Required) == 0 {
		return skip("the type has no required property")
	}
	name := t.facts.Required[0]
	_, err := t.create(t.first.With(name, value.Value{}))
	return failsWith(err, provider.InvalidRequest, "a create without "+name)
}

func (t *trial) checkToken() error {
	req := t.creation("Subject", t.first)
	r, err := t.drive(provider.OpCreate, &req)
	if err != nil {
		return err
	}
	return t.resumes(req, r.PhysicalID)
}

// resumes sends a create again, as the engine does after a crash. id is what the first one gave, if anything.
func (t *trial) resumes(req provider.Request, id string) error {
	again, err := t.drive(provider.OpCreate, &req)
	if err != nil {
		return fmt.Errorf("sent again with the same token: %w", err)
	}
	if id != "" && again.PhysicalID != id {
		return fmt.Errorf("one token made both %s and %s, so a crash would leave an orphan", id, again.PhysicalID)
	}
	return t.shows(again)
}

func (t *trial) checkExists(r *resource) error {
	twin, err := t.do(provider.OpCreate, &resource{logicalID: "Twin"}, t.first)
	switch {
	case t.facts.SameName(t.first, t.first) || err != nil:
		err = failsWith(err, provider.AlreadyExists, "a second create with the same properties")
	case twin.PhysicalID == r.PhysicalID && !t.custom():
		err = fmt.Errorf("a second create also gave %s, which its rollback would delete", r.PhysicalID)
	}
	return errors.Join(err, t.shows(r))
}

func (t *trial) checkRead(r *resource) error {
	if err := t.shows(r); err != nil {
		return err
	}
	req := t.request(&resource{Result: provider.Result{PhysicalID: r.PhysicalID}, logicalID: "Imported"}, value.Value{})
	found, err := t.drive(provider.OpRead, &req)
	if err == nil {
		err = t.matches(found, r)
	}
	if err != nil {
		return fmt.Errorf("by the id alone, as in an import: %w", err)
	}
	return nil
}

func (t *trial) checkUpdate(r *resource) error {
	for _, inputs := range []value.Value{t.changed, t.first} { // the second is the rollback
		req := t.request(r, inputs)
		updated, err := t.drive(provider.OpUpdate, &req)
		if err != nil {
			return err
		}
		if err := errors.Join(t.keepsPromises(updated), t.stays(r, updated), t.shows(updated)); err != nil {
			return err
		}
		if r, err = t.drive(provider.OpUpdate, &req); err != nil {
			return fmt.Errorf("sent again with the same token: %w", err)
		} else if r.PhysicalID != updated.PhysicalID {
			return fmt.Errorf("one token gave both %s and %s", updated.PhysicalID, r.PhysicalID)
		}
	}
	return nil
}

func (t *trial) checkCreateOnly(r *resource) error {
	_, err := t.do(provider.OpUpdate, r, t.other)
	if err := failsWith(err, provider.NotUpdatable, "an update of a create-only property"); err != nil {
		return err
	}
	t.note(r)
	return t.shows(r)
}

func (t *trial) checkReplace(old *resource) error {
	if t.facts.NameBlocksReplacement(t.first, t.other) {
		return errors.New("Case.Replace keeps the name, which the original still holds")
	}
	if t.facts.DeleteFirst {
		if err := t.remove(old); err != nil {
			return err
		}
	}
	r, err := t.create(t.other)
	if err != nil || t.facts.DeleteFirst {
		return err
	}
	if r.PhysicalID == old.PhysicalID {
		return fmt.Errorf("the replacement is also %s, and would be deleted with the original", r.PhysicalID)
	}
	for _, a := range t.facts.Attributes {
		v := r.Outputs.Get(a.Name)
		if a.Behaviour == schema.Identity && a.Property == "" && v.Equal(old.Outputs.Get(a.Name)) {
			return fmt.Errorf("the attribute %s is an identity, and is %v in the replacement too", a.Name, v)
		}
	}
	if err := t.remove(old); err != nil {
		return err
	}
	return t.shows(r)
}

func (t *trial) checkDelete(r *resource) error {
	req := t.request(r, r.inputs)
	if _, err := t.drive(provider.OpDelete, &req); err != nil {
		return err
	}
	if _, err := t.drive(provider.OpDelete, &req); err != nil {
		return fmt.Errorf("sent again with the same token: %w", err)
	}
	if err := t.remove(r); err != nil {
		return fmt.Errorf("deleting what is gone must give nil or NotFound: %w", err)
	}
	if _, err := t.create(t.first); err != nil {
		return fmt.Errorf("after a delete: %w", err)
	}
	return nil
}

func (t *trial) checkNotFound(r *resource) error {
	if err := t.remove(r); err != nil {
		return err
	}
	var faults []error
	if t.can(provider.OpRead) {
		_, err := t.do(provider.OpRead, r, r.inputs)
		faults = append(faults, failsWith(err, provider.NotFound, "a read after a delete"))
	}
	if t.mustFindToUpdate() {
		_, err := t.do(provider.OpUpdate, r, r.inputs)
		faults = append(faults, failsWith(err, provider.NotFound, "an update after a delete"))
	}
	return errors.Join(faults...)
}

func (t *trial) checkCancel() error {
	req := t.creation("Subject", t.first)
	result, err := t.createCancelled(req)
	t.note(&resource{result, req.LogicalID, req.Inputs})
	if err != nil && !errors.Is(err, context.Canceled) && !provider.Unsettled(err) {
		return fmt.Errorf("a cancelled create must finish, or return an error that wraps the context's: %w", err)
	}
	if err == nil {
		return t.shows(&resource{result, req.LogicalID, req.Inputs})
	}
	return t.resumes(req, result.PhysicalID)
}

// keepsPromises checks an answer against what plans take from the schema.
func (t *trial) keepsPromises(r *resource) error {
	if t.facts == nil {
		return nil
	}
	var faults []error
	for name := range r.Outputs.Keys() {
		if _, ok := t.facts.Attribute(name); !ok {
			faults = append(faults, fmt.Errorf("the schema has no attribute %s", name))
		}
	}
	for _, a := range t.attributes() {
		got, property := r.attribute(a), r.inputs.Get(a.Property)
		switch {
		case !got.Exists() && a.Behaviour == schema.Identity:
			faults = append(faults, fmt.Errorf("%s is missing", label(a)))
		case got.Exists() && a.Secret && !got.IsSecret():
			faults = append(faults, fmt.Errorf("%s is not marked secret", label(a)))
		case props.IsSet(property) && !got.Equal(property):
			faults = append(faults, fmt.Errorf("%s must equal the property %s", label(a), a.Property))
		}
	}
	return errors.Join(faults...)
}

// attributes returns the schema's attributes, and then Ref, with no name.
func (t *trial) attributes() []schema.Attribute {
	ref, _ := t.facts.Attribute("")
	ref.Name = ""
	if t.facts == nil {
		return []schema.Attribute{ref}
	}
	return append(slices.Clip(t.facts.Attributes), ref)
}

func (r *resource) attribute(a schema.Attribute) value.Value {
	if a.Name == "" {
		return r.Ref
	}
	return r.Outputs.Get(a.Name)
}

func label(a schema.Attribute) string {
	if a.Name == "" {
		return "Ref"
	}
	return "the attribute " + a.Name
}

// stays checks that an update moved only what the schema lets it.
func (t *trial) stays(before, after *resource) error {
	if t.custom() {
		return nil
	}
	if before.PhysicalID != after.PhysicalID {
		return fmt.Errorf("an update changed the id from %s to %s", before.PhysicalID, after.PhysicalID)
	}
	differences := props.Diff(t.facts, before.inputs, after.inputs)
	var faults []error
	for _, a := range t.attributes() {
		moves := func(d schema.Difference) bool {
			return len(d.Path) == 0 || a.MovedBy(d.Path[0]) || a.Property == d.Path[0]
		}
		if was, is := before.attribute(a), after.attribute(a); !was.Equal(is) && !slices.ContainsFunc(differences, moves) {
			faults = append(
				faults,
				fmt.Errorf("an update changed %s from %v to %v; the schema says it stays", label(a), was, is),
			)
		}
	}
	return errors.Join(faults...)
}

// shows checks, if the provider can read, that r exists as it was last applied.
func (t *trial) shows(r *resource) error {
	if !t.can(provider.OpRead) {
		return nil
	}
	found, err := t.do(provider.OpRead, r, r.inputs)
	if err != nil {
		return err
	}
	return t.matches(found, r)
}

func (t *trial) matches(found, r *resource) error {
	var faults []error
	want := r.inputs
	if t.facts != nil {
		if !props.Without(found.Properties, t.facts.WriteOnly...).Equal(found.Properties) {
			faults = append(faults, errors.New("a read shows a write-only property"))
		}
		want = props.Without(want, slices.Concat(t.facts.WriteOnly, t.facts.Rewritten, t.facts.Lowercased)...)
	}
	for _, d := range props.Diff(t.facts, want, found.Properties) {
		if d.Before.Exists() { // anything else may be a default
			faults = append(faults, fmt.Errorf("a read shows %v as %v, not %v", d.Path, d.After, d.Before))
		}
	}
	for _, a := range t.attributes() {
		if was, is := r.attribute(a), found.attribute(a); a.Behaviour != schema.Moves && !was.Equal(is) {
			faults = append(faults, fmt.Errorf("a read shows %s as %v, not %v", label(a), is, was))
		}
	}
	return errors.Join(faults...)
}
