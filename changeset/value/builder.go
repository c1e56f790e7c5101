package value

import "unsafe"

// Builder makes values at their positions, and allocates them in batches, which is quicker for a whole file. The zero
// Builder is ready, and is for one goroutine.
type Builder struct {
	// Repeated, if set, is told of each field whose key an earlier one of its map has.
	Repeated func(Field)

	nodes  batch[node]
	fields batch[Field]
}

// batch hands out the items of one allocation after another.
type batch[T any] struct {
	items []T
	used  int // a count, since to store a pointer is slow during a collection
}

// batchBytes is small, so that little is left over and a value keeps little else alive. More is no quicker.
const batchBytes = 512

func (b *batch[T]) take(n int) []T {
	if len(b.items)-b.used < n {
		size := batchBytes / int(unsafe.Sizeof(*new(T)))
		if n > size/2 {
			return make([]T, n)
		}
		b.items, b.used = make([]T, size), 0
	}
	b.used += n
	return b.items[b.used-n : b.used : b.used]
}

func (b *Builder) node(kind Kind, at Pos) *node {
	n := &b.nodes.take(1)[0]
	n.kind = kind
	n.setPos(at)
	return n
}

// Scalar returns a string, a number or a boolean with the given text. Any other kind gives null.
func (b *Builder) Scalar(at Pos, kind Kind, text string) Value {
	if kind == KindString || kind == KindNumber || kind == KindBool {
		return b.node(kind, at).setText(text)
	}
	n := b.node(KindNull, at)
	n.flags = Nulls
	return Value{n}
}

// List is [List].
func (b *Builder) List(at Pos, items ...Value) Value {
	members := b.fields.take(len(items))
	for i, item := range items {
		members[i].Value = item
	}
	return b.node(KindList, at).fill(members)
}

// Map is [Map].
func (b *Builder) Map(at Pos, fields ...Field) Value {
	members := b.fields.take(len(fields))
	copy(members, fields)
	m := b.node(KindMap, at).fill(members)
	if m.Len() < len(fields) && b.Repeated != nil {
		seen := map[string]bool{}
		for _, f := range fields {
			if seen[f.Key] {
				b.Repeated(f)
			}
			seen[f.Key] = true
		}
	}
	return m
}

// keepText returns a copy of text.
func keepText(texts *batch[byte], text []byte) string {
	own := texts.take(len(text))
	return unsafe.String(unsafe.SliceData(own), copy(own, text))
}
