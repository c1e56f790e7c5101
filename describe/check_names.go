package describe

import (
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

// checkNamedReplacements finds replacements that fail as the new resource is made before the old one is deleted.
func checkNamedReplacements(plan *Plan) (warnings []Warning) {
	for r := range plan.Changes() {
		if !r.May(Replace) || r.Effect < schema.EffectMayReplace ||
			!r.Schema.NameBlocksReplacement(r.Before.Properties, r.After.Properties) {
			continue
		}
		cause, property := replacingChange(r), r.Schema.NameProperty
		verb, fails := "may replace", "would fail"
		if surely(r, Replace) {
			verb, fails = "replaces", "fails"
		}
		w := warning(CodeNamedReplacement, r, changePos(r, cause),
			"the change to %s %s %s, which %s while the old one holds the name %q",
			pathName(cause.Path), verb, r.Address, fails, r.After.Properties.Get(property))
		w.Fix = "give it another " + property + " in the same update"
		warnings = append(warnings, w)
	}
	return warnings
}

// nameKey is the same for two resources that may claim one name. It is false if the resource has no fixed name.
func nameKey(t *schema.Type, r *preproc.Resource) (uint64, bool) {
	if t == nil || t.NameProperty == "" || !r.Properties.Get(t.NameProperty).Exists() {
		return 0, false
	}
	key := mix(hashText(r.Type), digest(r.Properties.Get(t.NameProperty), true))
	for _, property := range t.NameScope {
		key = mix(key, digest(r.Properties.Get(property), true))
	}
	return key, true
}

// checkNamesTaken finds new resources that need a name which is only given up in the clean-up after the update.
func checkNamesTaken(plan *Plan) (warnings []Warning) {
	holders := map[uint64]*Resource{}
	for r := range plan.Changes() {
		if r.Deposed || !r.May(Remove) && (!r.May(Replace) || r.Schema == nil || r.Schema.DeleteFirst) {
			continue
		}
		if key, named := nameKey(r.Schema, r.Before); named {
			holders[key] = r
		}
	}
	if len(holders) == 0 {
		return nil
	}
	for r := range plan.Changes() {
		if !r.May(Add) && !r.May(Replace) {
			continue
		}
		key, named := nameKey(r.Schema, r.After)
		holder := holders[key]
		if named && holder != nil && holder != r && r.Schema.SameName(holder.Before.Properties, r.After.Properties) &&
			!alternatives(holder, r) {
			warnings = append(warnings, nameTaken(r, holder))
		}
	}
	return warnings
}

// checkNamesShared finds new resources with the name of one that stays, as a copy has that was only half edited.
func checkNamesShared(plan *Plan) (warnings []Warning) {
	added := map[string]bool{}
	for r := range plan.Changes() {
		if r.Action == Add && holdsUniqueName(r) {
			added[r.Type] = true
		}
	}
	holders := map[uint64]*Resource{}
	for r := range plan.Resources() {
		if !added[r.Type] || !holdsUniqueName(r) {
			continue
		}
		key, _ := nameKey(r.Schema, r.After)
		holder := holders[key]
		if holder == nil {
			holders[key] = r
			continue
		}
		if r.Action != Add {
			r, holder = holder, r
		}
		if r.Action == Add && r.Schema.SameName(holder.After.Properties, r.After.Properties) {
			property := r.Schema.NameProperty
			w := warning(CodeNameTaken, r, propertyPos(r, value.Path{"Properties", property}),
				"%s cannot take the name %q: %s has it too", r.Address, r.After.Properties.Get(property), holder.Address)
			w.Fix = "choose another " + property
			warnings = append(warnings, w)
		}
	}
	return warnings
}

// holdsUniqueName reports whether r is sure to exist afterwards under a fixed name that identifies it.
func holdsUniqueName(r *Resource) bool {
	t := r.Schema
	return t != nil && r.After != nil && r.Deferred == "" && r.After.Enabled.Known() &&
		slices.Contains(t.Identifier, t.NameProperty) && r.After.Properties.Get(t.NameProperty).Exists()
}

// alternatives reports whether r is there only when holder was not, as when a condition picks one of the two.
func alternatives(holder, r *Resource) bool {
	had, has := holder.Before.Enabled, r.After.Enabled
	if r.Before != nil && holder.After != nil && !r.May(Add) {
		// The two stood side by side with these names, and so cannot both have existed.
		return r.Schema.SameName(r.Before.Properties, holder.Before.Properties)
	}
	opposite := func(a, b value.Value) bool {
		call, ok := a.Call()
		return ok && call.Func == "Fn::Not" && value.Equal(call.Args[0], b)
	}
	return opposite(had, has) || opposite(has, had)
}

func nameTaken(r, holder *Resource) Warning {
	property, verb, until := r.Schema.NameProperty, "cannot", "until the update is over"
	if r.Deferred != "" || holder.Deferred != "" || r.Action == MaybeReplace {
		verb = "may fail to"
	}
	fix := "choose another " + property + ", or free the name in an earlier update"
	if holder.Disposal() == Retain {
		until, fix = "even after it leaves the stack", "choose another "+property+", or import the resource that is kept"
	}
	w := warning(CodeNameTaken, r, propertyPos(r, value.Path{"Properties", property}),
		"%s %s take the name %q: %s holds it %s",
		r.Address, verb, r.After.Properties.Get(property), holder.Address, until)
	w.Fix = fix
	return w
}
