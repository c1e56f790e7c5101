package tree

import (
	"iter"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam/internal/py27"
)

// indexFrom is the size from which a hash look-up beats a scan.
const indexFrom = 24

// Map returns an empty map that iterates in the order of insertion.
func Map() *Node { return &Node{kind: value.KindMap} }

// LegacyMap returns an empty legacy map.
func LegacyMap() *Node { return &Node{kind: value.KindMap, legacy: true} }

// List returns a list of the items that are not absent.
func List(items ...*Node) *Node {
	return (&Node{kind: value.KindList, members: make([]member, 0, len(items))}).Append(items...)
}

// Strings returns a list of strings.
func Strings(items ...string) *Node {
	n := &Node{kind: value.KindList, members: make([]member, 0, len(items))}
	for _, item := range items {
		n.Append(String(item))
	}
	return n
}

// AsList returns n if it is a list, and otherwise a list that holds it.
func (n *Node) AsList() *Node {
	if n.IsList() {
		return n
	}
	return List(n)
}

// Len returns the number of a list's items or a map's fields.
func (n *Node) Len() int {
	if n == nil {
		return 0
	}
	return int(n.size)
}

// at returns a member, once it knows of every copy that was made of its holder.
func (n *Node) at(i int) *Node {
	m := &n.members[i]
	if m.copies != n.copies && m.node.Len() > 0 {
		m.node.copies += n.copies - m.copies
	}
	m.copies = n.copies
	return m.node
}

// Index returns a list's item.
func (n *Node) Index(i int) *Node {
	if !n.IsList() || i < 0 || i >= n.Len() {
		return nil
	}
	n.open()
	return n.at(i)
}

// Items ranges over a list.
func (n *Node) Items() iter.Seq2[int, *Node] {
	return func(yield func(int, *Node) bool) {
		for i := 0; n.IsList() && i < n.Len(); i++ {
			if !yield(i, n.Index(i)) {
				return
			}
		}
	}
}

// Append adds the items that are not absent to a list, and returns it.
func (n *Node) Append(items ...*Node) *Node {
	for _, item := range items {
		if item != nil && n.IsList() {
			n.add(member{node: item})
		}
	}
	return n
}

// Extend appends another list's items to a list, and returns it.
func (n *Node) Extend(list *Node) *Node {
	for i := range list.Len() {
		n.Append(list.Index(i))
	}
	return n
}

// AppendNew appends an item unless the list has an equal one.
func (n *Node) AppendNew(item *Node) {
	for _, have := range n.Items() {
		if have.Equal(item) {
			return
		}
	}
	n.Append(item)
}

func (n *Node) add(m member) {
	n.open()
	if n.members == nil {
		n.members = make([]member, 0, 4)
	}
	m.copies = n.copies
	n.members = append(n.members, m)
	n.size++
	n.intact = false
}

func (n *Node) find(key string) int {
	if !n.IsMap() {
		return -1
	}
	n.open()
	if len(n.members) < indexFrom {
		for i := range n.members {
			if m := &n.members[i]; m.key == key && m.node != nil {
				return i
			}
		}
		return -1
	}
	if n.index == nil {
		n.index = make(map[string]int, len(n.members))
		for i, m := range n.members {
			n.index[m.key] = i
		}
	}
	if i, ok := n.index[key]; ok && n.members[i].node != nil {
		return i
	}
	return -1
}

// Has reports whether a map has the key, even for null.
func (n *Node) Has(key string) bool { return n.find(key) >= 0 }

// Raw returns a map's value for the key, even if it is null.
func (n *Node) Raw(key string) *Node {
	if i := n.find(key); i >= 0 {
		return n.at(i)
	}
	return nil
}

// Get returns a map's value for the key. Null counts as absent.
func (n *Node) Get(key string) *Node {
	if member := n.Raw(key); member.Kind() != value.KindNull {
		return member
	}
	return nil
}

// Key returns one of a map's keys as a string that is legacy if the key is.
func (n *Node) Key(key string) *Node {
	i := n.find(key)
	return &Node{kind: value.KindString, text: key, legacy: i >= 0 && n.members[i].legacyKey}
}

// Set gives a map's key a value, unless that is absent, and returns the map.
func (n *Node) Set(key string, v *Node) *Node { return n.set(key, false, v) }

// SetText is Set for a string.
func (n *Node) SetText(key, text string) *Node { return n.set(key, false, String(text)) }

// SetGiven is Set for a value that counts only if it is given.
func (n *Node) SetGiven(key string, v *Node) *Node { return n.set(key, false, v.Or(nil)) }

// Put is Set for a key that may be legacy.
func (n *Node) Put(key, v *Node) *Node { return n.set(key.Text(), key.IsLegacy(), v) }

func (n *Node) set(key string, legacyKey bool, v *Node) *Node {
	if v == nil || !n.IsMap() {
		return n
	}
	if i := n.find(key); i >= 0 {
		n.replace(i, v)
		return n
	}
	if n.legacy && (n.order != nil || n.copies > 0) {
		n.table().Add(key)
	}
	if n.index != nil {
		n.index[key] = len(n.members)
	}
	n.add(member{key: key, node: v, legacyKey: legacyKey})
	return n
}

func (n *Node) replace(i int, v *Node) {
	if m := &n.members[i]; m.node != v {
		m.node, m.copies, n.intact = v, n.copies, false
	}
}

// Ensure returns a map's value for the key, after setting it to fresh if it is absent or null.
func (n *Node) Ensure(key string, fresh *Node) *Node {
	if have := n.Get(key); have != nil {
		return have
	}
	n.Set(key, fresh)
	return fresh
}

// Update sets each of another map's fields in a map, and returns it.
func (n *Node) Update(other *Node) *Node {
	if n.IsMap() && n.legacy {
		n.table().Reserve(other.Len())
	}
	for key, v := range other.Fields() {
		n.Put(other.Key(key), v)
	}
	return n
}

// Delete removes a key from a map.
func (n *Node) Delete(key string) {
	i := n.find(key)
	if i < 0 {
		return
	}
	if n.legacy {
		n.table().Remove(i)
	}
	n.members[i].node, n.intact = nil, false
	n.size--
}

// Rewrite replaces each of a list's items or a map's values with f's answer, which must not be absent.
func (n *Node) Rewrite(f func(*Node) *Node) {
	if n.Len() == 0 {
		return
	}
	n.open()
	for i := range n.members {
		if n.members[i].node != nil {
			n.replace(i, f(n.at(i)))
		}
	}
}

// Fields ranges over a map in the order that AWS's transform sees: as written, unless it is legacy.
func (n *Node) Fields() iter.Seq2[string, *Node] {
	if !n.IsMap() || !n.legacy || n.size < 2 {
		return n.written()
	}
	return func(yield func(string, *Node) bool) {
		for _, i := range n.table().Keys() {
			if n.members[i].node != nil && !yield(n.members[i].key, n.at(int(i))) {
				return
			}
		}
	}
}

func (n *Node) written() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if !n.IsMap() {
			return
		}
		n.open()
		for i := range n.members {
			if n.members[i].node != nil && !yield(n.members[i].key, n.at(i)) {
				return
			}
		}
	}
}

// First returns a map's first field.
func (n *Node) First() (key string, v *Node) {
	for key, v := range n.Fields() {
		return key, v
	}
	return "", nil
}

// DeepCopied records that AWS's transform would now work on a deep copy of n, which can reorder every legacy map
// within it. It takes constant time: each map catches up when its order next matters. It returns n.
func (n *Node) DeepCopied() *Node {
	if n.Len() > 0 {
		n.copies++
	}
	return n
}

// Copied is DeepCopied for a shallow copy, which reorders n alone.
func (n *Node) Copied() *Node {
	if n.IsMap() && n.legacy {
		n.table().Copy()
	}
	return n
}

// table returns a legacy map's order, brought up to date.
func (n *Node) table() *py27.Order {
	if n.order == nil {
		n.open()
		n.order = new(py27.Order)
		for _, m := range n.members {
			n.order.Add(m.key)
		}
	}
	n.order.DeepCopy(int(n.copies - n.ordered))
	n.ordered = n.copies
	return n.order
}
