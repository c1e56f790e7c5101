package describe

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

// newResource returns the entry of a resource that exists on at least one side, with no action yet.
func (s *stackPlanner) newResource(before, after *preproc.Resource) *Resource {
	present := cmp.Or(after, before)
	r := &Resource{
		Address: s.prefix + present.LogicalID, LogicalID: present.LogicalID, Type: present.Type,
		Pos: present.Source.Pos(), Before: before, After: after, Prior: s.old.prior(present.LogicalID),
	}
	r.Schema, _ = s.types.Lookup(r.Type)
	r.Drift = s.driftOf(r)
	if before != nil {
		// A removal follows the policy that is deployed, and a replacement the one that comes with it.
		r.OnRemove = disposal(r.Schema, before.DeletionPolicy, r.Schema.DefaultDeletionPolicy(before.Properties))
		r.OnReplace = disposal(r.Schema, present.UpdateReplacePolicy, "Delete")
	}
	return r
}

func disposal(t *schema.Type, policy value.Value, fallback string) Disposal {
	switch name := cmp.Or(policy.Text(), fallback); {
	case !policy.Known():
		return DisposalUnknown
	case name == "Retain" || name == "RetainExceptOnCreate":
		return Retain
	case name == "Snapshot" && t != nil && t.Snapshots:
		return Snapshot
	}
	return Delete
}

func (s *stackPlanner) planResource(before, after *preproc.Resource) *Resource {
	r := s.newResource(before, after)
	home := s.next
	if after == nil {
		home = s.old
	}
	r.Origin = home.expansion.Origins[r.LogicalID]

	if before != nil && after != nil && before != after {
		r.Changes = s.compare(r)
	}
	r.Changes = append(r.Changes, s.opaque[r.LogicalID]...)
	if r.Schema != nil && r.Schema.Nested {
		s.planChild(r)
	}
	for _, c := range r.Changes {
		r.Effect = max(r.Effect, c.Effect)
	}
	s.decide(r)
	if r.Action == Unchanged {
		return r
	}
	if reason := home.expansion.Deferred[r.LogicalID]; reason != "" {
		r.Deferred, s.result.Complete = reason, false
	}
	r.Before, r.After = hideSecrets(r.Schema, r.Before), hideSecrets(r.Schema, r.After)
	return r
}

// hideSecrets marks the properties that the type holds to be secret, such as a password written in the template.
func hideSecrets(t *schema.Type, r *preproc.Resource) *preproc.Resource {
	if r == nil {
		return nil
	}
	marked := *r
	marked.Properties = t.MarkSecrets(r.Properties)
	return &marked
}

// compare lists the changes of a resource that both sides have.
func (s *stackPlanner) compare(r *Resource) []Change {
	before, after := r.Before, r.After
	var changes []Change
	add := func(path string, a, b value.Value, effect schema.Effect) {
		if likeness := value.Compare(a, b); likeness != value.Same {
			changes = append(changes, Change{
				Path: value.Path{path}, Before: a, After: b, Certain: likeness == value.Differs, Effect: effect,
				Causes: b.AllCauses(),
			})
		}
	}
	if before.Type != after.Type {
		s.refuseTypeChange(r)
		add("Type", value.String(before.Type), value.String(after.Type), schema.EffectNotAllowed)
	} else {
		changes = s.differences(r)
	}
	add("DeletionPolicy", before.DeletionPolicy, after.DeletionPolicy, schema.EffectNone)
	add("UpdateReplacePolicy", before.UpdateReplacePolicy, after.UpdateReplacePolicy, schema.EffectNone)
	for i := range changes {
		c := &changes[i]
		evaluated := value.Map(
			value.Field{Key: "Properties", Value: after.Properties},
			value.Field{Key: "Metadata", Value: after.Metadata},
		)
		c.Causes = entry{before.Source, after.Source, evaluated}.explain(c.Path, c.Causes)
		if c.Before.IsSecret() || c.After.IsSecret() { // the one that is not marked may be the same text
			c.Before, c.After = c.Before.Secret(), c.After.Secret()
		}
	}
	if r.Schema != nil && r.Schema.TagProperty != "" && !value.Equal(s.deployedTags(r), s.next.tags) {
		add(StackTags, s.deployedTags(r), s.next.tags, schema.EffectNone)
		last := &changes[len(changes)-1]
		last.Causes = append(last.Causes, value.Cause{Kind: value.CauseEdit, Name: StackTags})
	}
	return append(changes, halfApplied(r, changes)...)
}

func (s *stackPlanner) refuseTypeChange(r *Resource) {
	d := &template.Diagnostic{
		Kind: ErrTypeChanged, Pos: r.After.Source.Get("Type").Pos(), Path: value.Path{"Resources", r.LogicalID, "Type"},
		Subject: r.LogicalID, Hint: "give the new resource another logical id",
		Message: fmt.Sprintf("%s cannot change its type from %s to %s", r.Address, r.Before.Type, r.After.Type),
	}
	if s.exists(s.old, r.Before).Known() && s.exists(s.next, r.After).Known() && !s.next.lenient() {
		s.faults = append(s.faults, d)
	} else {
		s.warnOfRisks(r.Address, []*template.Diagnostic{d}, nil)
	}
}

// modification returns what the changes do to a resource that exists on both sides.
func modification(r *Resource) Action {
	has := func(effect schema.Effect) bool {
		return slices.ContainsFunc(r.Changes, func(c Change) bool { return c.Effect == effect })
	}
	switch {
	case len(r.Changes) == 0 && (r.Child == nil || r.Child.Action == Unchanged):
		return Unchanged
	case r.Schema != nil && r.Schema.Nested:
		return Update
	case has(schema.EffectReplace):
		return Replace
	case has(schema.EffectMayReplace) || has(schema.EffectUnknown):
		return MaybeReplace
	}
	return Update
}
