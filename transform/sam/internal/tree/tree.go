// Package tree is the editable form of a template's values, for the SAM transform's own use.
//
// A value is opened one level at a time, as it is read, and what was never edited comes back as the value that it was.
// A nil *Node is absent. Every method takes it, and an edit of the wrong kind of node does nothing.
//
// A node may be legacy: AWS's transform gives parts of a template the types of Python 2.7, so that logical ids stay
// what they were. A legacy map iterates in that version's order, and a legacy string prints as unicode.
package tree

import (
	"slices"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam/internal/py27"
)

// Node is a scalar, which never changes, or a list or map, which is edited in place.
type Node struct {
	kind   value.Kind
	legacy bool
	secret bool
	closed bool // members have yet to be read from src
	intact bool // but for what has happened within its members, it is still src
	size   int32

	copies  int32 // how often DeepCopied was called on it or on what holds it
	ordered int32 // how many of those the order has had

	text    string
	src     value.Value // what it was read from, or takes its position from
	members []member
	index   map[string]int
	order   *py27.Order
}

type member struct {
	key       string
	node      *Node // nil once deleted
	copies    int32 // how many of its holder's copies the node has been told of
	legacyKey bool
}

// From returns v as a node, or nil if it is absent.
func From(v value.Value) *Node { return from(v, false) }

// FromLegacy is From for a value that is legacy throughout.
func FromLegacy(v value.Value) *Node { return from(v, true) }

func from(v value.Value, legacy bool) *Node {
	if !v.Exists() {
		return nil
	}
	return new(Node).read(v, legacy)
}

func (n *Node) read(v value.Value, legacy bool) *Node {
	n.kind, n.legacy, n.secret, n.intact, n.src = v.Kind(), legacy, v.IsSecret(), true, v
	n.size, n.closed = int32(v.Len()), v.Len() > 0
	if v.IsScalar() {
		n.text = v.Text()
	}
	return n
}

func (n *Node) open() {
	if !n.closed {
		return
	}
	n.closed = false
	nodes := make([]Node, n.size)
	n.members = make([]member, 0, n.size)
	for v := range n.src.Values() {
		i := len(n.members)
		n.members = append(n.members, member{key: n.src.Field(i).Key, node: nodes[i].read(v, n.legacy), legacyKey: n.legacy})
	}
}

// Null returns null.
func Null() *Node { return &Node{kind: value.KindNull} }

// String returns a string.
func String(s string) *Node { return &Node{kind: value.KindString, text: s} }

// Bool returns a boolean.
func Bool(b bool) *Node {
	if b {
		return &Node{kind: value.KindBool, text: "true"}
	}
	return &Node{kind: value.KindBool, text: "false"}
}

// Number returns the number with that spelling.
func Number(spelling string) *Node { return &Node{kind: value.KindNumber, text: spelling} }

// Derive returns a string that was made from n: it has n's position, and is legacy or secret if n is.
func (n *Node) Derive(s string) *Node {
	if n == nil {
		return String(s)
	}
	return &Node{kind: value.KindString, text: s, legacy: n.legacy, secret: n.secret, src: n.src}
}

// Legacy returns a copy of the scalar n that is, or is not, legacy.
func (n *Node) Legacy(legacy bool) *Node {
	c := *n
	c.legacy = legacy
	return &c
}

// Holding returns the string n, marked secret if part, whose text went into it, is secret.
func (n *Node) Holding(part *Node) *Node {
	if !part.IsSecret() {
		return n
	}
	c := *n
	c.secret, c.intact = true, false
	return &c
}

// At gives the new node n the position of another, and returns n.
func (n *Node) At(other *Node) *Node {
	if n != nil && other != nil && !n.intact {
		n.src = other.src
	}
	return n
}

// Pos returns where n was written, if it was.
func (n *Node) Pos() value.Pos {
	if n == nil {
		return value.Pos{}
	}
	return n.src.Pos()
}

// Kind returns n's kind.
func (n *Node) Kind() value.Kind {
	if n == nil {
		return value.KindAbsent
	}
	return n.kind
}

// IsString reports whether n is a string.
func (n *Node) IsString() bool { return n.Kind() == value.KindString }

// IsBool reports whether n is a boolean.
func (n *Node) IsBool() bool { return n.Kind() == value.KindBool }

// IsList reports whether n is a list.
func (n *Node) IsList() bool { return n.Kind() == value.KindList }

// IsMap reports whether n is a map.
func (n *Node) IsMap() bool { return n.Kind() == value.KindMap }

// IsUnknown reports whether n is an unknown value.
func (n *Node) IsUnknown() bool { return n.Kind() == value.KindUnknown }

// IsSecret reports whether n is marked secret.
func (n *Node) IsSecret() bool { return n != nil && n.secret }

// IsLegacy reports whether n is legacy.
func (n *Node) IsLegacy() bool { return n != nil && n.legacy }

// IsTrue reports whether n is the boolean true.
func (n *Node) IsTrue() bool { return n.IsBool() && n.text == "true" }

// Is reports whether n is one of the strings.
func (n *Node) Is(options ...string) bool { return n.IsString() && slices.Contains(options, n.text) }

// Text returns a scalar's text, even a secret one, and "" for anything else.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// String returns n's text for people to read, with a secret masked.
func (n *Node) String() string {
	if n.IsSecret() {
		return value.Mask
	}
	return n.Text()
}

// Given reports whether n is anything but absent, null, false, zero or empty. SAM mostly takes those alike.
func (n *Node) Given() bool {
	switch n.Kind() {
	case value.KindBool:
		return n.text == "true"
	case value.KindNumber:
		text, _ := py27.Number(n.text)
		return text != "0" && text != "0.0"
	case value.KindString:
		return n.text != ""
	case value.KindList, value.KindMap:
		return n.size > 0
	}
	return n.IsUnknown()
}

// Or returns n if it is given, and otherwise the fallback.
func (n *Node) Or(fallback *Node) *Node {
	if n.Given() {
		return n
	}
	return fallback
}

// OrNull returns n, or null if it is absent.
func (n *Node) OrNull() *Node {
	if n == nil {
		return Null()
	}
	return n
}

// Equal reports whether n and m have the same content.
func (n *Node) Equal(m *Node) bool {
	if n.Kind() != m.Kind() || n.Len() != m.Len() || n.Text() != m.Text() {
		return false
	}
	if n.IsUnknown() {
		return value.Equal(n.src, m.src)
	}
	for i, item := range n.Items() {
		if !item.Equal(m.Index(i)) {
			return false
		}
	}
	for key, member := range n.written() {
		if !member.Equal(m.Raw(key)) {
			return false
		}
	}
	return true
}

// Size counts the values in n, itself included, and the bytes of their text.
func (n *Node) Size() (values, text int) {
	if n == nil {
		return 0, 0
	}
	n.open()
	values, text = 1, len(n.text)
	for _, m := range n.members {
		v, t := m.node.Size()
		values, text = values+v, text+t+len(m.key)
	}
	return values, text
}

// Clone returns a copy that shares nothing editable with n, and iterates as n does.
func (n *Node) Clone() *Node {
	if !n.IsList() && !n.IsMap() {
		return n
	}
	c := n.Shallow()
	for i := range c.members {
		c.members[i].node = c.members[i].node.Clone()
	}
	return c
}

// Shallow returns a copy of the list or map n that shares its members.
func (n *Node) Shallow() *Node {
	c := *n
	c.members, c.index = slices.Clone(n.members), nil
	if n.order != nil {
		c.order = n.order.Clone()
	}
	return &c
}
