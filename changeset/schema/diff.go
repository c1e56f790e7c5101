package schema

import (
	"slices"
	"strconv"

	"github.com/cfnset/cfnset/changeset/value"
)

// Definition is the evaluated part of a resource that an update acts on. It may hold unknowns and secrets.
// Absent Properties are the same as empty ones.
type Definition struct {
	Properties, Metadata, CreationPolicy, UpdatePolicy value.Value
}

const properties = "Properties"

var sections = [...]string{properties, "Metadata", "CreationPolicy", "UpdatePolicy"}

func (d Definition) section(name string) value.Value {
	if i := slices.Index(sections[:], name); i >= 0 {
		return [...]value.Value{d.Properties, d.Metadata, d.CreationPolicy, d.UpdatePolicy}[i]
	}
	return value.Value{}
}

// Difference is one place where two definitions differ, or may.
type Difference struct {
	// Path starts with "Properties", "Metadata", "CreationPolicy" or "UpdatePolicy". A list's index is the item's
	// place in the new list, or in the old one if the item was removed.
	Path          value.Path
	Before, After value.Value // absent where there is none
	// Certain is false when the two may turn out to be the same. EffectNotAllowed then holds only if they do not.
	Certain bool
	// HangsOn is the unknown selector, when the difference lies in only some cases of a choice.
	HangsOn value.Value
	// Case is the case of the innermost choice that the difference lies in; "" for its default, or for no choice.
	Case   string
	Effect Effect
	Reason string        // why it has that effect, when a Rule says
	Causes []value.Cause // all those of After, and those of the values around it
}

// Diff lists the deepest places where two definitions differ, in the order of the new one. An item put into a list
// is one difference, and a new order of an unordered list is none. A path never leads into a secret, and what the type
// holds to be secret comes back marked. On a nil *Type, every change to a property has EffectUnknown.
func (t *Type) Diff(before, after Definition) []Difference {
	var found []Difference
	for _, name := range sections {
		b, a := before.section(name), after.section(name)
		if value.Compare(b, a) == value.Same {
			continue
		}
		at := place{path: value.Path{name}, guards: t.guards(name, after), certain: true}
		if name == properties {
			b, a, at.shape = t.MarkSecrets(b), t.MarkSecrets(a), t.Shape()
		}
		d := differ{t: t, found: found}
		d.walk(at, b, a)
		found = d.found
	}
	if slices.ContainsFunc(found, func(d Difference) bool { return d.Effect == EffectReplace }) {
		for i, d := range found { // what an update may not change, a new resource may have
			if d.Effect == EffectNotAllowed {
				found[i].Effect = EffectNone
			}
		}
	}
	return found
}

// maxCases bounds how many cases of choices one section is followed into, since nested choices multiply.
const maxCases = 4096

type differ struct {
	t     *Type
	found []Difference
	cases int
}

// place is what the walk knows on reaching a value.
type place struct {
	path     value.Path
	shape    *Shape
	guards   []guard
	around   value.Value // absent, with the causes of the ancestors
	certain  bool
	caseName string
}

func (at place) isProperties() bool { return len(at.path) == 1 && at.path[0] == properties }

func (d *differ) walk(at place, before, after value.Value) {
	if at.isProperties() {
		before, after = orEmpty(before), orEmpty(after)
	}
	likeness := value.Compare(before, after)
	if likeness == value.Same {
		return
	}
	at.certain = at.certain && likeness == value.Differs
	start := len(d.found)
	inside := at
	if causes := after.Causes(); len(causes) > 0 {
		inside.around = at.around.Because(causes...)
	}
	switch kind := before.Kind(); {
	case kind == value.KindMap && after.Kind() == kind:
		d.maps(inside, before, after)
	case kind == value.KindList && after.Kind() == kind:
		d.lists(inside, before, after)
	case d.choices(inside, before, after, likeness):
	default:
		d.leaf(at, before, after)
		return
	}
	if (before.IsSecret() || after.IsSecret()) && len(d.found) > start {
		d.found = append(d.found[:start], summary(at, before, after, d.found[start:]))
	}
}

func orEmpty(v value.Value) value.Value {
	if v.Exists() && v.Kind() != value.KindNull {
		return v
	}
	return value.Map().Because(v.Causes()...)
}

func (d *differ) member(at place, segment string, before, after value.Value) {
	if value.Compare(before, after) == value.Same {
		return
	}
	at.path, at.shape = at.path.Child(segment), at.shape.Child(segment)
	at.guards = narrow(at.guards, segment, before, after)
	d.walk(at, before, after)
}

func (d *differ) maps(at place, before, after value.Value) {
	for key, a := range after.Fields() {
		d.member(at, key, before.Get(key), a)
	}
	for key, b := range before.Fields() {
		if a := after.Get(key); !a.Exists() {
			d.member(at, key, b, a)
		}
	}
}

func (d *differ) lists(at place, before, after value.Value) {
	unordered := at.shape != nil && at.shape.Unordered
	style := listStyle{unordered: unordered}
	for _, g := range at.guards {
		if len(g.rest) > 0 && g.key != "" {
			style.key, style.unordered = g.key, true
		} else if len(g.rest) > 0 {
			// To call an edited item removed and added would set off a guard on a member that is as it was.
			style.eager, style.positional = true, !unordered && before.Len() == after.Len()
		}
	}
	pairs, start := align(before, after, style), len(d.found)
	if unordered && mayBeReordering(before, after, pairs) {
		at.certain = false
	}
	for _, p := range pairs {
		index := p.after
		if index < 0 {
			index = p.before
		}
		d.member(at, strconv.Itoa(index), before.Index(p.before), after.Index(p.after))
	}
	if len(d.found) == start && !unordered && !inOrder(pairs) {
		d.leaf(at, before, after)
	}
}

// choices compares two choices on one selector case by case, and reports whether they were such.
func (d *differ) choices(at place, before, after value.Value, likeness value.Likeness) bool {
	b, okBefore := before.Choice()
	a, okAfter := after.Choice()
	if !okBefore || !okAfter || d.cases > maxCases || value.Compare(b.On, a.On) != value.Same {
		return false
	}
	pairs := b.Pair(a)
	d.cases += len(pairs)
	hasParts := func(p value.Pairing) bool { return p.Before.Kind() == p.After.Kind() && !p.After.IsScalar() }
	if likeness == value.Differs && !slices.ContainsFunc(pairs, hasParts) {
		return false
	}
	start, everyCaseChanges, everyCaseReplaces := len(d.found), true, true
	for _, p := range pairs {
		from := len(d.found)
		if at.caseName = p.Case; p.Lost {
			d.leaf(at, before, after)
		} else {
			d.walk(at, p.Before, p.After)
		}
		inCase := d.found[from:]
		everyCaseChanges = everyCaseChanges && len(inCase) > 0 && !p.Lost
		everyCaseReplaces = everyCaseReplaces && strongest(inCase) >= EffectReplace
	}
	for i := start; i < len(d.found); i++ {
		found := &d.found[i]
		if !everyCaseChanges {
			found.Certain, found.HangsOn = false, a.On
		}
		if !everyCaseReplaces && found.Effect == EffectReplace {
			found.Effect = EffectMayReplace
		}
	}
	return true
}

func strongest(differences []Difference) Effect {
	effect := EffectNone
	for _, d := range differences {
		effect = max(effect, d.Effect)
	}
	return effect
}

func (at place) difference(before, after value.Value) Difference {
	causes := value.Value{}.Because(after.AllCauses()...).Because(at.around.Causes()...).Causes()
	return Difference{Path: at.path, Before: before, After: after, Case: at.caseName, Causes: causes}
}

func (d *differ) leaf(at place, before, after value.Value) {
	found := at.difference(before, after)
	found.Certain, found.Effect = at.certain, d.t.leastEffect(at.path)
	for _, g := range at.guards {
		if effect := g.effectOn(before, after); effect > found.Effect {
			found.Effect, found.Reason = effect, g.reason
		}
	}
	if !found.Certain && found.Effect == EffectReplace {
		found.Effect = EffectMayReplace
	}
	d.found = append(d.found, found)
}

// leastEffect is the effect of a change that no guard minds.
func (t *Type) leastEffect(path value.Path) Effect {
	switch {
	case path[0] != properties:
		return EffectNone
	case t != nil && t.Custom:
		return EffectMayReplace
	case len(path) == 1 || !t.HasProperty(path[1]):
		return EffectUnknown
	}
	return EffectNone
}

// summary stands for all the differences within a secret, whose keys and length must not show.
func summary(at place, before, after value.Value, within []Difference) Difference {
	all := at.difference(before, after)
	all.HangsOn = within[0].HangsOn
	if before.Exists() && after.Exists() {
		all.Before, all.After = before.Secret(), after.Secret()
	}
	for _, d := range within {
		all.Certain = all.Certain || d.Certain
		if !value.Equal(all.HangsOn, d.HangsOn) {
			all.HangsOn = value.Value{}
		}
		if d.Effect > all.Effect {
			all.Effect, all.Reason = d.Effect, d.Reason
		}
	}
	return all
}
