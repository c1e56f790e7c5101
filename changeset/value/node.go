package value

import (
	"math"
	"strings"
	"unsafe"
)

// Trait is something that a value may hold at any depth. Values keep track of their traits as they are built, so that
// a search for one can pass over most of a template.
type Trait uint16

// The traits.
const (
	Calls      Trait = 1 << iota // a key that is Ref or starts with Fn::
	Transforms                   // one of those that only a transform gives a meaning to, such as Fn::ForEach::X
	References                   // text with a dynamic reference
	Nulls

	hasSecret
	hasUnknown
	hasCauses

	isSecret // this and those below are about the value itself, and not about its members
	mayBeAbsent
	hasRare

	// inherited are the flags that a container takes from its members.
	inherited = isSecret - 1
)

// ReferenceStart opens a dynamic reference.
const ReferenceStart = "{{resolve:"

// Holds reports, without a search, whether v or anything within it has one of the traits.
func (v Value) Holds(t Trait) bool { return v.n != nil && v.n.flags&t != 0 }

func traitsOfKey(key string) Trait {
	function, isFunction := strings.CutPrefix(key, "Fn::")
	switch {
	case !isFunction && key != "Ref":
		return 0
	case function == "Transform", function == "Length", function == "ToJsonString", strings.HasPrefix(function, "ForEach::"):
		return Calls | Transforms
	}
	return Calls
}

// node is kept to 32 bytes, since most of the time from bytes to a plan goes to allocating, collecting and walking
// nodes. So, as in log/slog's Value, one pointer and length stand for either a string or a slice. That also keeps
// secrets from fmt, which follows no such pointer whatever the verb.
type node struct {
	kind         Kind
	flags        Trait
	line, column int32
	size         uint32
	data         unsafe.Pointer // to a scalar's text, or to a container's members
	extra        unsafe.Pointer // to the Source or, with hasRare, to a rare that holds it
}

// rare is what few nodes have.
type rare struct {
	source  *Source
	index   map[string]int
	term    *term
	causes  []Cause
	dropped []Field // absent members that know why they are absent
}

// rare returns n's rare part, or nil.
func (n *node) rare() *rare {
	if n.flags&hasRare == 0 {
		return nil
	}
	return (*rare)(n.extra)
}

// setRare gives n a rare part, which takes over its source.
func (n *node) setRare(r *rare) {
	r.source = n.source()
	n.extra, n.flags = unsafe.Pointer(r), n.flags|hasRare
}

func (n *node) needRare() *rare {
	if n.rare() == nil {
		n.setRare(new(rare))
	}
	return n.rare()
}

func (n *node) source() *Source {
	if r := n.rare(); r != nil {
		return r.source
	}
	return (*Source)(n.extra)
}

// setPos moves n, whose rare part must be its own.
func (n *node) setPos(p Pos) {
	n.line, n.column = int32(p.Line), int32(p.Column)
	if r := n.rare(); r != nil {
		r.source = p.Source
	} else {
		n.extra = unsafe.Pointer(p.Source)
	}
}

func (n *node) isContainer() bool { return n.kind == KindList || n.kind == KindMap }

func (n *node) text() string {
	if n.isContainer() {
		return ""
	}
	return unsafe.String((*byte)(n.data), n.size)
}

// members returns a map's fields or a list's items, which have no keys.
func (n *node) members() []Field {
	if !n.isContainer() {
		return nil
	}
	return unsafe.Slice((*Field)(n.data), n.size)
}

// setText gives a scalar its text.
func (n *node) setText(text string) Value {
	n.data, n.size = unsafe.Pointer(unsafe.StringData(text)), sizeOf(len(text))
	if len(text) > len(ReferenceStart) && strings.IndexByte(text, '{') >= 0 && strings.Contains(text, ReferenceStart) {
		n.flags |= References
	}
	return Value{n}
}

// setMembers gives a container its members.
func (n *node) setMembers(members []Field) {
	n.data, n.size = unsafe.Pointer(unsafe.SliceData(members)), sizeOf(len(members))
}

func sizeOf(length int) uint32 {
	if uint64(length) > math.MaxUint32 {
		panic("value: 4 GiB or more in one value") // input is refused long before
	}
	return uint32(length)
}

// edit returns a private copy of v's node, rare part included, for the caller to change.
func (v Value) edit() *node {
	var both struct {
		node
		own rare
	}
	if v.n != nil {
		both.node = *v.n
		if r := v.n.rare(); r != nil {
			both.own = *r
		}
	}
	both.setRare(&both.own)
	return &both.node
}
