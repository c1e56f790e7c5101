package schema

import (
	"fmt"
	"iter"
	"slices"
	"strconv"

	"github.com/cfnset/cfnset/changeset/value"
)

// Select yields each value that a path with "*" leads to, with its exact path. An unknown on the way ends the path
// early and is yielded in place of what it hides, so the exact path is then the shorter.
func Select(v value.Value, pattern value.Path) iter.Seq2[value.Path, value.Value] {
	return func(yield func(value.Path, value.Value) bool) { selectFrom(v, nil, pattern, yield) }
}

func selectFrom(v value.Value, at, rest value.Path, yield func(value.Path, value.Value) bool) bool {
	switch {
	case !v.Exists():
		return true
	case len(rest) == 0 || v.Kind() == value.KindUnknown:
		return yield(at, v)
	case rest[0] != "*":
		return selectFrom(v.Get(rest[0]), at.Child(rest[0]), rest[1:], yield)
	}
	for i, item := range v.Items() {
		if !selectFrom(item, at.Child(strconv.Itoa(i)), rest[1:], yield) {
			return false
		}
	}
	return true
}

// MarkSecrets returns the properties with the secret mark on all that the type holds to be secret.
func (t *Type) MarkSecrets(properties value.Value) value.Value {
	if t != nil {
		for _, path := range t.Secret {
			properties = markSecret(properties, path)
		}
	}
	return properties
}

func markSecret(v value.Value, path value.Path) value.Value {
	switch {
	case !v.Exists() || v.IsSecret():
		return v
	case len(path) == 0:
		return v.Secret()
	case v.Kind() == value.KindUnknown:
		// A plain origin shows nothing, but a choice or a call shows its operands.
		_, plain := v.Origin()
		if !plain && (guard{}).reaches(path, value.Value{}, v) != no {
			return v.Secret()
		}
		return v
	case path[0] != "*" && !v.Get(path[0]).Exists():
		return v
	}
	return v.Rewrite(func(key string, member value.Value) value.Value {
		if path[0] != "*" && path[0] != key {
			return member
		}
		return markSecret(member, path[1:])
	})
}

// MissingRequired lists the required properties, nested ones included, that are certainly not set.
// Each path starts with "Properties".
func (t *Type) MissingRequired(props value.Value) []value.Path {
	if t == nil {
		return nil
	}
	root := Shape{Kind: ShapeObject, Fields: t.Properties, Required: t.Required}
	return appendMissing(nil, append(make(value.Path, 0, 16), properties), &root, orEmpty(props))
}

func appendMissing(missing []value.Path, at value.Path, shape *Shape, v value.Value) []value.Path {
	if shape == nil || v.IsSecret() {
		return missing
	}
	if v.Kind() == value.KindMap {
		for _, name := range shape.Required {
			if !v.Get(name).Exists() {
				missing = append(missing, at.Child(name))
			}
		}
		for key, member := range v.Fields() {
			missing = appendMissing(missing, append(at, key), shape.Child(key), member)
		}
	}
	for i, item := range v.Items() {
		missing = appendMissing(missing, append(at, strconv.Itoa(i)), shape.Element, item)
	}
	return missing
}

func propertyIsSet(props value.Value, name string) truth {
	return askAt(props, value.Path{name}, isSet)
}

// DefaultDeletionPolicy is "Snapshot" or "Delete": the policy of a resource that states none.
// Where that hangs on an unknown it is "Delete", so that no snapshot is promised in vain.
func (t *Type) DefaultDeletionPolicy(props value.Value) string {
	if t != nil && t.SnapshotByDefault && (t.SnapshotUnless == "" || propertyIsSet(props, t.SnapshotUnless) == no) {
		return "Snapshot"
	}
	return "Delete"
}

// Capability is what a caller must grant to deploy the resource: "", "CAPABILITY_IAM", or, when it has or may have a
// fixed name, "CAPABILITY_NAMED_IAM", which covers the other.
func (t *Type) Capability(props value.Value) string {
	switch {
	case t == nil || !t.IAM:
		return ""
	case t.NameProperty != "" && propertyIsSet(props, t.NameProperty) != no:
		return "CAPABILITY_NAMED_IAM"
	}
	return "CAPABILITY_IAM"
}

// SameName reports whether two sets of properties certainly claim one fixed name within one scope,
// so that the two resources cannot exist together.
func (t *Type) SameName(before, after value.Value) bool {
	if t == nil || t.NameProperty == "" || t.SharedName {
		return false
	}
	changed := func(name string) bool { return differs(before.Get(name), after.Get(name)) != no }
	name := after.Get(t.NameProperty)
	named := isSet(name) == yes || name.Kind() == value.KindUnknown && !name.MayBeAbsent()
	return named && !changed(t.NameProperty) && !slices.ContainsFunc(t.NameScope, changed)
}

// NameBlocksReplacement reports whether a replacement would fail because the old resource still holds the name.
func (t *Type) NameBlocksReplacement(before, after value.Value) bool {
	return t.SameName(before, after) && !t.DeleteFirst
}

// ListLimit says that an in-place update may add or remove only one item of a top-level list.
type ListLimit struct {
	Property string
	Key      string   // the member that names an item
	Noun     string   // what an item is called in a message
	Fixed    []string `json:",omitempty"` // members of an item that cannot change
}

// Refusal is an update that can be planned, but that the service will turn down.
type Refusal struct {
	Path         value.Path // starts with "Properties"
	Message, Fix string
}

// Refusals lists what the service will certainly refuse in an in-place update. A replacement has none.
func (t *Type) Refusals(before, after Definition) []Refusal {
	if t == nil {
		return nil
	}
	var refusals []Refusal
	for _, limit := range t.Limits {
		b, a := before.Properties.Get(limit.Property), after.Properties.Get(limit.Property)
		if differs(b, a) == yes && b.Kind() != value.KindUnknown && a.Kind() != value.KindUnknown {
			refusals = append(refusals, limit.refusals(b, a)...)
		}
	}
	replaces := func(d Difference) bool { return d.Effect == EffectReplace }
	if len(refusals) > 0 && slices.ContainsFunc(t.Diff(before, after), replaces) {
		return nil
	}
	return refusals
}

func (l ListLimit) refusals(before, after value.Value) []Refusal {
	var refusals []Refusal
	at, operations := value.Path{properties, l.Property}, 0
	for _, p := range align(before, after, listStyle{unordered: true, key: l.Key}) {
		b, a := before.Index(p.before), after.Index(p.after)
		switch renamed := differs(b.Get(l.Key), a.Get(l.Key)); {
		case !b.Exists() || !a.Exists():
			if differs(b, a) == yes {
				operations++
			}
		case !b.Get(l.Key).Exists() || !a.Get(l.Key).Exists():
		case renamed == yes:
			operations += 2
		case renamed == no:
			refusals = append(refusals, l.edits(at.Child(strconv.Itoa(p.after)), b, a)...)
		}
	}
	if operations > 1 {
		message := fmt.Sprintf("an update can create or delete only one %s, not %d", l.Noun, operations)
		refusals = append(refusals, Refusal{Path: at, Message: message, Fix: "deploy the changes one at a time"})
	}
	return refusals
}

func (l ListLimit) edits(at value.Path, before, after value.Value) []Refusal {
	var refusals []Refusal
	for _, member := range l.Fixed {
		b, a := before.Get(member), after.Get(member)
		if differs(b, a) == yes && digest(b, maxDigestDepth) != digest(a, maxDigestDepth) { // not just a new order
			refusals = append(refusals, Refusal{
				Path:    at.Child(member),
				Message: fmt.Sprintf("the %s of the %s %v cannot change", member, l.Noun, after.Get(l.Key)),
				Fix:     "add one under a new name, and remove the old one in a later update",
			})
		}
	}
	return refusals
}
