package tree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam/internal/py27"
)

// Value returns n as an immutable value, with maps in the order of insertion.
// What has no position of its own takes that of its holder, or else pos.
func (n *Node) Value(pos value.Pos) value.Value { return new(freezer).freeze(n, pos) }

// freezer holds the members of the containers that it is in the middle of.
type freezer struct {
	fields []value.Field
	items  []value.Value
}

func (f *freezer) freeze(n *Node, pos value.Pos) value.Value {
	if n == nil {
		return value.Value{}
	}
	if own := n.Pos(); own.Line > 0 {
		pos = own
	}
	if n.intact {
		return f.refresh(n, pos)
	}
	var v value.Value
	switch n.kind {
	case value.KindMap:
		start := len(f.fields)
		for key, member := range n.written() {
			frozen := f.freeze(member, pos)
			f.fields = append(f.fields, value.Field{Key: key, Value: frozen})
		}
		v, f.fields = value.Map(f.fields[start:]...), f.fields[:start]
	case value.KindList:
		start := len(f.items)
		for _, item := range n.Items() {
			frozen := f.freeze(item, pos)
			f.items = append(f.items, frozen)
		}
		v, f.items = value.List(f.items[start:]...), f.items[:start]
	case value.KindString:
		v = value.String(n.text)
	case value.KindNumber:
		v = value.Number(n.text)
	case value.KindBool:
		v = value.Bool(n.IsTrue())
	default:
		v = value.Null()
	}
	if n.secret && v.IsScalar() {
		v = v.Secret()
	}
	return v.At(pos)
}

// refresh returns the value that n was read from, with any edits within its members.
func (f *freezer) refresh(n *Node, pos value.Pos) value.Value {
	if n.members == nil {
		return n.src
	}
	i := -1
	return n.src.Rewrite(func(string, value.Value) value.Value {
		i++
		return f.freeze(n.members[i].node, pos)
	})
}

// Printed returns what Python's str gives for n, secrets included. It is for hashing.
func (n *Node) Printed() string {
	if n.IsString() {
		return n.text
	}
	return string(n.appendRepr(nil))
}

func (n *Node) appendRepr(b []byte) []byte {
	switch n.Kind() {
	case value.KindMap:
		b = append(b, '{')
		separator := ""
		for key, member := range n.Fields() {
			b = py27.AppendRepr(append(b, separator...), key, n.members[n.find(key)].legacyKey)
			b, separator = member.appendRepr(append(b, ": "...)), ", "
		}
		return append(b, '}')
	case value.KindList:
		b = append(b, '[')
		separator := ""
		for _, item := range n.Items() {
			b, separator = item.appendRepr(append(b, separator...)), ", "
		}
		return append(b, ']')
	case value.KindString:
		return py27.AppendRepr(b, n.text, n.legacy)
	case value.KindNumber:
		text, isInt := py27.Number(n.text)
		if _, err := strconv.ParseInt(text, 10, 64); err != nil && isInt && text[0] != '-' {
			text += "L"
		}
		return append(b, text...)
	case value.KindBool:
		return append(append(b, n.text[0]-'a'+'A'), n.text[1:]...)
	case value.KindUnknown:
		return append(b, n.src.String()...)
	}
	return append(b, "None"...)
}

// Canonical returns n as compact JSON with sorted keys, secrets included. It is for hashing.
func (n *Node) Canonical() string {
	w := jsonWriter{comma: ",", colon: ":", sorted: true}
	w.write(n, 0)
	return string(w.text)
}

// JSON returns what Python's json.dumps gives for n, secrets included. It is for hashing.
func (n *Node) JSON() string {
	w := jsonWriter{comma: ", ", colon: ": "}
	w.write(n, 0)
	return string(w.text)
}

// Lines returns the lines of n as indented JSON with sorted keys. A line that holds a secret is secret.
func (n *Node) Lines() *Node {
	w := jsonWriter{comma: ",", colon: ": ", sorted: true, lines: List()}
	w.write(n, 0)
	w.endLine(0)
	return w.lines
}

type jsonWriter struct {
	comma, colon string
	sorted       bool
	text         []byte
	lines        *Node // nil to write one line
	scalar       *Node // the one on this line
}

func (w *jsonWriter) endLine(depth int) {
	if w.lines != nil {
		w.lines.Append(w.scalar.Derive(string(w.text)))
		w.text, w.scalar = append(w.text[:0], strings.Repeat("    ", depth)...), nil
	}
}

func (w *jsonWriter) write(n *Node, depth int) {
	switch n.Kind() {
	case value.KindMap:
		keys := w.keys(n)
		w.container("{}", len(keys), depth, func(i int) {
			w.text = append(py27.AppendJSON(w.text, keys[i]), w.colon...)
			w.write(n.Raw(keys[i]), depth+1)
		})
		return
	case value.KindList:
		w.container("[]", n.Len(), depth, func(i int) { w.write(n.Index(i), depth+1) })
		return
	case value.KindString:
		w.text = py27.AppendJSON(w.text, n.text)
	case value.KindNumber:
		text, _ := py27.Number(n.text)
		w.text = append(w.text, text...)
	case value.KindBool:
		w.text = append(w.text, n.text...)
	case value.KindUnknown:
		w.text = py27.AppendJSON(w.text, n.src.String())
	default:
		w.text = append(w.text, "null"...)
	}
	w.scalar = n
}

func (w *jsonWriter) keys(n *Node) []string {
	if w.sorted {
		return n.SortedKeys()
	}
	var keys []string
	for key := range n.Fields() {
		keys = append(keys, key)
	}
	return keys
}

func (w *jsonWriter) container(brackets string, size, depth int, writeMember func(int)) {
	w.text = append(w.text, brackets[0])
	for i := range size {
		if i > 0 {
			w.text = append(w.text, w.comma...)
		}
		w.endLine(depth + 1)
		writeMember(i)
	}
	if size > 0 {
		w.endLine(depth)
	}
	w.text = append(w.text, brackets[1])
}

// SortedKeys returns a map's keys in order.
func (n *Node) SortedKeys() []string {
	keys := make([]string, 0, n.Len())
	for key := range n.written() {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}
