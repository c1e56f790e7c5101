package schema

import (
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
)

// Attribute is something that Ref or Fn::GetAtt reads from a resource.
type Attribute struct {
	Name      string
	Kind      value.Kind `json:",omitempty"` // string or list; KindAbsent when that is not known
	Behaviour Behaviour  `json:",omitempty"`
	// Property is the top-level property whose value the attribute has whenever the template sets that property.
	// An Echo always has one, and so does an Identity that is the resource's name.
	Property string `json:",omitempty"`
	// On lists the top-level properties whose change can move an attribute that Moves. Empty means any.
	On     []string `json:",omitempty"`
	Secret bool     `json:",omitempty"`
}

// Behaviour says what becomes of an attribute when its resource is updated or replaced.
type Behaviour uint8

// The behaviours. The zero value promises nothing.
const (
	Moves    Behaviour = iota // may change in an in-place update
	Stable                    // stays in an in-place update; may or may not change in a replacement
	Identity                  // stays in an in-place update; is new after a replacement
	Echo                      // follows Property; while that is unset on both sides, it is as Stable
)

// MovedBy reports whether an in-place change to the top-level property may change the attribute.
func (a Attribute) MovedBy(property string) bool {
	if a.Behaviour == Moves {
		return len(a.On) == 0 || slices.Contains(a.On, property)
	}
	return a.Behaviour == Echo && a.Property == property
}

// Attribute finds the attribute that Fn::GetAtt reads under a name. The name "" stands for Ref: where Ref is certainly
// the same value as an attribute, the result is that attribute, and otherwise its Name is "".
//
// When it reports false, the result still has the name, and promises nothing.
func (t *Type) Attribute(name string) (Attribute, bool) {
	if name == "" {
		return t.ref(), true
	}
	open := Attribute{Name: name}
	if t == nil {
		return open, false
	}
	for i := range t.Attributes {
		if t.Attributes[i].Name == name {
			return t.Attributes[i], true
		}
	}
	for _, prefix := range t.OpenAttributes {
		if len(name) > len(prefix) && strings.HasPrefix(name, prefix) {
			open.Kind = value.KindString
			return open, true
		}
	}
	return open, t.Custom
}

func (t *Type) ref() Attribute {
	ref := Attribute{Kind: value.KindString, Behaviour: Identity}
	if t == nil {
		return ref
	}
	if t.RefMoves {
		ref.Behaviour = Moves
	}
	if len(t.Ref) != 1 || t.Ref[0] == "" || t.Custom {
		return ref
	}
	part := t.Ref[0]
	if a, ok := t.Attribute(part); ok {
		return a
	}
	if _, settable := t.Properties[part]; settable || part == t.NameProperty {
		if !hasPath(t.Lowercased, part) && !hasPath(t.Rewritten, part) {
			ref.Property = part
		}
		if t.RefMoves {
			ref.On = []string{part}
		}
	}
	return ref
}

func hasPath(paths []value.Path, segments ...string) bool {
	return slices.ContainsFunc(paths, func(p value.Path) bool { return slices.Equal(p, segments) })
}
