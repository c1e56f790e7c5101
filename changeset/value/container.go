package value

import (
	"iter"
	"slices"
)

// Field is one member of a map.
type Field struct {
	Key   string
	Value Value
}

// indexFrom is the size from which a hash look-up beats a scan.
const indexFrom = 24

// List returns a list of the items. Absent items are left out, and their causes pass to the list.
func List(items ...Value) Value {
	members := make([]Field, len(items))
	for i, item := range items {
		members[i].Value = item
	}
	return (&node{kind: KindList}).fill(members)
}

// Strings returns a list of strings.
func Strings(items ...string) Value {
	members := make([]Field, len(items))
	for i, item := range items {
		members[i].Value = String(item)
	}
	return (&node{kind: KindList}).fill(members)
}

// Map returns a map that keeps the order of its fields. A repeated key keeps its first place and its last value.
// Absent values are left out.
func Map(fields ...Field) Value { return (&node{kind: KindMap}).fill(slices.Clone(fields)) }

// fill makes members, which n then owns, the content of the new container n.
func (n *node) fill(members []Field) Value {
	if n.kind == KindMap && (len(members) >= indexFrom || hasRepeats(members)) {
		members = n.dropRepeats(members)
	}
	return n.adopt(members)
}

func hasRepeats(few []Field) bool {
	for i := range few {
		for j := range i {
			if few[i].Key == few[j].Key {
				return true
			}
		}
	}
	return false
}

// adopt is fill for members whose keys are known to be distinct.
func (n *node) adopt(members []Field) Value {
	absent := false
	for i := range members {
		m := &members[i]
		if m.Value.n != nil {
			n.flags |= m.Value.n.flags & inherited
		}
		if m.Value.Exists() {
			n.flags |= traitsOfKey(m.Key)
			continue
		}
		if absent = true; m.Value.Holds(hasCauses) && n.kind == KindMap {
			n.needRare().dropped = append(n.needRare().dropped, *m)
		} else if m.Value.Holds(hasCauses) {
			n.needRare().causes = mergeCauses(n.needRare().causes, m.Value.Causes())
		}
	}
	kept := members
	if absent {
		kept = slices.DeleteFunc(members, isAbsent)
	}
	if n.kind == KindMap && len(kept) >= indexFrom && len(n.needRare().index) != len(kept) {
		n.dropRepeats(kept) // for its index
	}
	n.setMembers(kept)
	return Value{n}
}

func isAbsent(f Field) bool { return !f.Value.Exists() }

// dropRepeats compacts fields in place, and leaves n with an index if they are many.
func (n *node) dropRepeats(fields []Field) []Field {
	many := len(fields) >= indexFrom
	if many {
		n.needRare().index = make(map[string]int, len(fields))
	}
	kept := fields[:0]
	for _, f := range fields {
		if i := n.search(kept, f.Key); i >= 0 {
			kept[i] = f
			continue
		}
		if many {
			n.rare().index[f.Key] = len(kept)
		}
		kept = append(kept, f)
	}
	if many && slices.ContainsFunc(kept, isAbsent) {
		n.rare().index = nil // the places are about to shift
	}
	return kept
}

func (n *node) find(key string) int { return n.search(n.members(), key) }

// search returns the place of key among n's fields, or -1.
func (n *node) search(fields []Field, key string) int {
	if r := n.rare(); r != nil && r.index != nil {
		if i, ok := r.index[key]; ok {
			return i
		}
		return -1
	}
	for i := range fields {
		if fields[i].Key == key {
			return i
		}
	}
	return -1
}

func (v Value) members(k Kind) []Field {
	if v.Kind() != k {
		return nil
	}
	return v.n.members()
}

// Len returns the number of a list's items or a map's fields.
func (v Value) Len() int {
	if v.n == nil || !v.n.isContainer() {
		return 0
	}
	return int(v.n.size)
}

// Index returns a list's item, or absent.
func (v Value) Index(i int) Value {
	if items := v.members(KindList); i >= 0 && i < len(items) {
		return items[i].Value
	}
	return Value{}
}

// Field returns a map's i'th field, or the zero Field.
func (v Value) Field(i int) Field {
	if fields := v.members(KindMap); i >= 0 && i < len(fields) {
		return fields[i]
	}
	return Field{}
}

// Get returns a map's value for key, or absent. A member that evaluation removed still has its causes.
func (v Value) Get(key string) Value {
	if v.Kind() != KindMap {
		return Value{}
	}
	if i := v.n.find(key); i >= 0 {
		return v.n.members()[i].Value
	}
	if r := v.n.rare(); r != nil {
		for _, f := range r.dropped {
			if f.Key == key {
				return f.Value
			}
		}
	}
	return Value{}
}

// Items ranges over a list.
func (v Value) Items() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		for i, m := range v.members(KindList) {
			if !yield(i, m.Value) {
				return
			}
		}
	}
}

// Fields ranges over a map, in order.
func (v Value) Fields() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for _, m := range v.members(KindMap) {
			if !yield(m.Key, m.Value) {
				return
			}
		}
	}
}

// Keys ranges over a map's keys, in order.
func (v Value) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, m := range v.members(KindMap) {
			if !yield(m.Key) {
				return
			}
		}
	}
}

// Values ranges over a list's items or a map's values.
func (v Value) Values() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for i := range v.Len() {
			if !yield(v.n.members()[i].Value) {
				return
			}
		}
	}
}

// With returns a copy of the map v in which key has the given value; an absent one removes the key.
// Anything but a map counts as an empty one. It copies the map, so build a large one with [Map].
func (v Value) With(key string, member Value) Value {
	n := v.emptied(KindMap)
	if r := n.rare(); r != nil && r.dropped != nil {
		r.dropped = slices.DeleteFunc(slices.Clone(r.dropped), func(f Field) bool { return f.Key == key })
	}
	return n.fill(append(slices.Clip(v.members(KindMap)), Field{key, member}))
}

// Rewrite returns the list or map v with each member replaced by f's answer; an absent answer removes it.
// The key is "" in a list. When f changes nothing, or v is no container, v itself comes back.
func (v Value) Rewrite(f func(key string, member Value) Value) Value {
	var members []Field
	for i := range v.Len() {
		m := v.n.members()[i]
		answer := f(m.Key, m.Value)
		if answer != m.Value && members == nil {
			members = slices.Clone(v.n.members())
		}
		if members != nil {
			members[i].Value = answer
		}
	}
	if members == nil {
		return v
	}
	return v.emptied(v.n.kind).adopt(members)
}

// emptied returns an empty container with v's position, marks and causes.
func (v Value) emptied(k Kind) *node {
	n := &node{kind: k}
	if v.n == nil {
		return n
	}
	n.setPos(v.Pos())
	if v.Holds(isSecret) {
		n.flags = isSecret | hasSecret
	}
	if causes := v.Causes(); causes != nil {
		n.flags |= hasCauses
		n.needRare().causes = causes
	}
	if r := v.n.rare(); r != nil && len(r.dropped) > 0 {
		n.flags |= hasCauses
		n.needRare().dropped = slices.Clip(r.dropped)
	}
	return n
}
