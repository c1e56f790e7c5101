package execute

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/journal"
	"github.com/cfnset/cfnset/execute/internal/props"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/internal/stackpolicy"
)

// The parts of a step that the state does not show to be done.
const (
	passedUpdate   = "update" // it was tried in place, and the provider asked for a replacement
	passedSnapshot = "snapshot"
	passedDelete   = "delete" // of the old resource, before the new one is made
	passedTry      = "try"    // a delete that failed, and is made again
	passedAll      = "all"    // only hooks are left
)

// transition takes one resource from what it is to what it should be, in either direction.
type transition struct {
	*step
	facts   *schema.Type
	current *journal.Object // nil if there is none
	want    state.Resource  // with no id or outputs yet
	allowed provider.Action // the most that may be done
	policy  *stackpolicy.Policy
}

func (s *step) converge(want state.Resource, allowed provider.Action, policy *stackpolicy.Policy) error {
	s.slots.enter()
	defer s.slots.leave()
	t := &transition{s, s.facts(s.kind), s.member(s.in, s.logicalID), want, allowed, policy}
	if t.want.StackTags = nil; t.facts != nil && t.facts.TagProperty != "" {
		t.want.StackTags = s.in.Stack.Tags
	}
	s.properties = want.Inputs.Properties
	if t.current != nil {
		s.concern(t.current.Resource)
	}
	if allowed == provider.Add && (t.current == nil || s.begun) {
		s.verb = creating
	}
	switch {
	case s.hasPassed(passedAll):
		return s.end(t.describe(allowed))
	case t.current == nil && s.phase == deploying && s.verb != creating && !s.hasPassed(passedDelete):
		return unplanned("to be created")
	case t.current == nil:
		return t.create("")
	}
	return t.alter()
}

func unplanned(what string) error {
	return because(ErrUnplanned, "The resource turns out to need %s, which the plan did not announce. Plan again.", what)
}

func (t *transition) describe(action provider.Action) provider.Change {
	var before *state.Resource
	if t.current != nil {
		before = t.current.Resource
	}
	return t.config.describe(t.in.Stack.Identity, action, before, &t.want)
}

// describe words a change for providers and hooks. One of before and after may be nil.
func (c *config) describe(in state.Identity, action provider.Action, before, after *state.Resource) provider.Change {
	r := cmp.Or(after, before)
	change := provider.Change{
		Stack: in, LogicalID: r.LogicalID, URN: state.URN(in.ID, r.LogicalID), Type: r.Type, Action: action,
		DeletionPolicy: c.deletionPolicy(r), UpdateReplacePolicy: cmp.Or(r.UpdateReplacePolicy, state.PolicyDelete),
		CreationPolicy: r.Inputs.CreationPolicy, UpdatePolicy: r.Inputs.UpdatePolicy,
	}
	if before != nil {
		change.PhysicalID, change.PriorInputs = before.ID().String(), before.Inputs.Properties
	}
	if after != nil {
		change.Inputs = after.Inputs.Properties
	}
	return change
}

func (t *transition) announced() bool { return t.allowed == provider.Update || t.mayReplace() }

func (t *transition) mayReplace() bool {
	return t.allowed == provider.Replace || t.allowed == provider.MaybeReplace
}

// alter decides what an existing resource needs.
func (t *transition) alter() error {
	have := t.current.Resource
	differences := t.facts.Diff(have.Inputs, t.want.Inputs)
	var worst schema.Difference
	call := false
	for _, d := range differences {
		if d.Path[0] == "Properties" && (!call || d.Effect > worst.Effect) {
			worst, call = d, true
		}
	}
	announced := t.announced()
	stale := have.Attempted.Exists() || !maps.Equal(have.StackTags, t.want.StackTags)
	if p, _ := t.providers.Provider(t.kind); announced && stale && p != nil && provider.Can(p, provider.OpUpdate) {
		call = true
	}
	switch original := t.phase == restoring && !t.mayReplace(); {
	case !announced && differences != nil:
		return unplanned("an update of " + differences[0].Path.String())
	case !call:
		return t.touch(announced && (differences != nil || have.Status.Failed() ||
			t.phase == deploying && !samePolicies(have, &t.want)), differences != nil)
	case original: // what was changed in place is changed back in place
		return t.update(false)
	case worst.Effect == schema.EffectNotAllowed:
		return because(provider.NotUpdatable, "%v cannot be updated. %s", worst.Path[1:], worst.Reason)
	case worst.Effect == schema.EffectReplace || t.hasPassed(passedUpdate):
		return t.replace()
	}
	return t.update(worst.Effect >= schema.EffectUnknown && t.mayReplace() && (t.facts == nil || !t.facts.Custom))
}

func samePolicies(a, b *state.Resource) bool {
	return a.DeletionPolicy == b.DeletionPolicy && a.UpdateReplacePolicy == b.UpdateReplacePolicy
}

// permit asks the stack policy. A step that has begun was allowed to, and may have a call to settle.
func (t *transition) permit(action stackpolicy.Action) error {
	if denial := t.policy.Denial(action, t.logicalID, t.kind); denial != "" && t.call == nil {
		return because(ErrDenied, "%s", denial)
	}
	return nil
}

// touch brings the record of a resource that needs no call up to date, with events if aloud.
func (t *transition) touch(aloud, modified bool) error {
	have := t.current.Resource
	r := t.want
	if r.Status, r.Attempted = have.Status, (value.Value{}); !t.announced() {
		r.Attempted, r.StackTags = have.Attempted, have.StackTags
	}
	secrets := secretsOf(t.in.Stack, provider.Request{Inputs: r.Inputs.Properties}) // an input may have become one
	r.Ref, r.Outputs = secrets.mark(have.Ref), secrets.mark(have.Outputs)
	r.SetID(secrets.mark(have.ID()))
	if r.Status.Failed() && !r.Attempted.Exists() || aloud {
		r.Status = state.UpdateComplete
	}
	if aloud && modified {
		if err := t.permit(stackpolicy.Modify); err != nil {
			return err
		}
	}
	if aloud {
		if err := t.begin("", t.describe(provider.Update)); err != nil {
			return err
		}
		return t.finish(provider.Update, journal.Change{Object: t.current.Number, Resource: &r})
	}
	if r.Status != have.Status || r.URN != have.URN || !samePolicies(have, &r) || !maps.Equal(have.StackTags, r.StackTags) ||
		!slices.Equal(have.Dependencies, r.Dependencies) || !identical(have.Inputs, r.Inputs) {
		t.change(journal.Change{Object: t.current.Number, Resource: &r})
	}
	return nil
}

// identical reports whether a stored definition can stand for one that Diff finds no different.
func identical(a, b schema.Definition) bool {
	same := func(a, b value.Value) bool { return !a.HasSecret() && !b.HasSecret() && value.Equal(a, b) }
	return same(a.Properties, b.Properties) && same(a.Metadata, b.Metadata) &&
		same(a.CreationPolicy, b.CreationPolicy) && same(a.UpdatePolicy, b.UpdatePolicy)
}

func (t *transition) finish(action provider.Action, changes ...journal.Change) error {
	change := t.describe(action)
	t.change(changes...)
	t.record.Passed = passedAll
	return t.end(change)
}

// made returns the record of the resource as a call left it.
func (t *transition) made(result outcome, status state.Status) *state.Resource {
	r := t.want
	r.Status, r.Ref, r.Outputs, r.Attempted = status, result.ref, result.outputs, value.Value{}
	r.SetID(result.id)
	return &r
}

// leftover notes something that a failed call made, so that it is deleted.
func (t *transition) leftover(result outcome) {
	policy := state.PolicyDelete
	if t.verb == creating && t.want.DeletionPolicy == state.PolicyRetain && !t.intent.RetainExceptOnCreate {
		policy = state.PolicyRetain
	}
	r := withFate(t.made(outcome{id: result.id}, state.CreateFailed), policy)
	t.change(journal.Change{Object: newObject, In: t.in.Number, Place: journal.Deposed, Resource: r})
}

func (t *transition) update(orReplace bool) error {
	have := t.current.Resource
	if err := t.permit(stackpolicy.Modify); err != nil {
		return err
	} else if err := t.begin("", t.describe(provider.Update)); err != nil {
		return err
	}
	result, err := t.drive(provider.OpUpdate, have, t.want.Inputs.Properties)
	moved := result.id.Exists() && result.id.Text() != have.PhysicalID
	switch failure, called := errors.AsType[*provider.Error](err); {
	case err == nil:
	case errors.Is(err, errSkipped) || !called:
		return err
	case errors.Is(err, provider.NotUpdatable) && orReplace:
		t.pass(passedUpdate)
		return t.replace()
	default:
		r, refused := *have, failure.Untouched || errors.Is(err, provider.NotUpdatable) || errors.Is(err, provider.NotFound)
		if r.Status = state.UpdateFailed; t.phase == deploying && !refused {
			r.Attempted = cmp.Or(t.want.Inputs.Properties, value.Map())
		}
		if t.change(journal.Change{Object: t.current.Number, Resource: &r}); moved {
			t.leftover(result)
		}
		return err
	}
	if !moved {
		updated := t.made(result, state.UpdateComplete)
		return t.finish(provider.Update, journal.Change{Object: t.current.Number, Resource: updated})
	}
	// The provider has replaced it. Both are recorded whatever follows, so that a rollback can go back to the old one.
	t.id, t.ref = result.id, result.ref
	if err = t.permit(stackpolicy.Replace); t.phase == deploying && !t.mayReplace() {
		err = unplanned("a replacement")
	}
	if err != nil {
		t.change(t.succeed(result)...)
		return err
	}
	return t.finish(provider.Replace, t.succeed(result)...)
}

// succeed returns the changes that put a new resource in the place of the current one.
func (t *transition) succeed(result outcome) []journal.Change {
	r := t.made(result, t.verb.complete())
	next := journal.Change{Object: newObject, In: t.in.Number, Place: journal.Live, Resource: r}
	if t.current == nil {
		return []journal.Change{next}
	}
	return []journal.Change{depose(t.current, t.replacePolicy()), next}
}

// replacePolicy is the UpdateReplacePolicy of the newer template.
func (t *transition) replacePolicy() string {
	if t.phase == restoring {
		return cmp.Or(t.current.Resource.UpdateReplacePolicy, state.PolicyDelete)
	}
	return cmp.Or(t.want.UpdateReplacePolicy, state.PolicyDelete)
}

func (t *transition) replace() error {
	have := t.current.Resource
	deleteFirst := t.facts != nil && t.facts.DeleteFirst && t.replacePolicy() != state.PolicyRetain
	switch err := t.permit(stackpolicy.Replace); {
	case !t.mayReplace():
		return unplanned("a replacement")
	case err != nil:
		return err
	case t.phase == deploying && t.intent.NoReplacements:
		return because(nil, "Replacement type updates not supported on stack with disable-rollback.")
	case t.facts.NameBlocksReplacement(have.Inputs.Properties, t.want.Inputs.Properties):
		return because(provider.AlreadyExists, "CloudFormation cannot update a stack when a custom-named resource requires "+
			"replacing. Rename %v and update the stack again.", t.want.Inputs.Properties.Get(t.facts.NameProperty))
	case !deleteFirst:
		return t.create("Requested update requires the creation of a new physical resource; hence creating one.")
	}
	const reason = "Requested update requires the replacement of the existing resource; deleting existing resource, " +
		"then creating a new one."
	if err := t.begin(reason, t.describe(provider.Replace)); err != nil {
		return err
	}
	// What is sure to fail the create is looked for while the old resource still stands.
	if missing := t.facts.MissingRequired(t.want.Inputs.Properties); len(missing) > 0 {
		return because(provider.InvalidRequest, "%s", props.Failure([]string{props.Required(missing[0][1:])}))
	}
	if _, _, err := t.request(provider.OpCreate, t.in.Stack, t.logicalID, t.kind, nil, t.want.Inputs.Properties); err != nil {
		return err
	}
	if err := t.erase(t.current, t.replacePolicy()); err != nil {
		return err
	}
	t.pass(passedDelete)
	t.current = nil
	return t.create("")
}

func (t *transition) create(reason string) error {
	action := provider.Replace
	if t.verb == creating {
		action = provider.Add
	}
	if err := t.begin(reason, t.describe(action)); err != nil {
		return err
	}
	// What an earlier create left half made may hold the name.
	for _, old := range locked(t.operation, func() []*journal.Object { return t.in.Predecessors(t.logicalID) }) {
		if r := old.Resource; r.Status == state.CreateFailed && r.DeletionPolicy == state.PolicyDelete && r.Type == t.kind {
			if err := t.erase(old, state.PolicyDelete); err != nil {
				return err
			}
		}
	}
	result, err := t.drive(provider.OpCreate, nil, t.want.Inputs.Properties)
	if err != nil {
		if result.id.Exists() {
			t.leftover(result)
		}
		return err
	}
	t.id, t.ref = result.id, result.ref
	return t.finish(action, t.succeed(result)...)
}
