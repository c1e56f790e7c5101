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
	References                   // text with a dynamic reference: {{resolve:
	Nulls

	hasSecret
	hasUnknown
	hasCauses

	isSecret // this and the next are about the value itself, and not about its members
	mayBeAbsent

	// inherited are the flags that a container takes from its members.
	inherited = isSecret - 1
)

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

// node is kept to 40 bytes, since most of the time from bytes to a plan goes to allocating, collecting and walking
// nodes. So, as in log/slog's Value, one pointer and length stand for either a string or a slice. That also keeps
// secrets from fmt, which follows no such pointer whatever the verb.
type node struct {
	kind         Kind
	flags        Trait
	line, column int32
	size         uint32
	data         unsafe.Pointer // to a scalar's text, or to a container's members
	source       *Source
	rare         *rare
}

// rare is what few nodes have.
type rare struct {
	index   map[string]int
	term    *term
	causes  []Cause
	dropped []Field // absent members that know why they are absent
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
	if len(text) > len("{{resolve:") && strings.IndexByte(text, '{') >= 0 && strings.Contains(text, "{{resolve:") {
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
		if v.n.rare != nil {
			both.own = *v.n.rare
		}
	}
	both.rare = &both.own
	return &both.node
}
