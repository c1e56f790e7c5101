package value

import (
	"bytes"
	"math"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cfnset/cfnset/internal/limits"
)

// jsonReader builds values from tokens. Nodes, members and strings come from slabs, because allocation would
// otherwise cost more than parsing.
type jsonReader struct {
	dec      *jsontext.Decoder
	lines    lineCounter
	repeated func(Field)

	nodes   []node
	fields  []Field
	texts   strings.Builder
	pending []Field // the members of the containers that are open
	count   int
}

func newJSONReader(data []byte, start Pos, repeated func(Field)) *jsonReader {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	return &jsonReader{dec: dec, lines: newLineCounter(data, start), repeated: repeated, pending: make([]Field, 0, min(len(data)/8, 64))}
}

// lineCounter turns offsets, which must come in order, into positions.
type lineCounter struct {
	text       []byte
	source     *Source
	line       int
	start, end int // of that line; it may start before the text does
}

func newLineCounter(text []byte, first Pos) lineCounter {
	c := lineCounter{text: text, source: first.Source, line: first.Line, start: 1 - first.Column}
	c.findEnd(0)
	return c
}

func (c *lineCounter) findEnd(from int) {
	c.end = math.MaxInt
	if i := bytes.IndexByte(c.text[from:], '\n'); i >= 0 {
		c.end = from + i + 1
	}
}

func (c *lineCounter) pos(offset int) Pos {
	for c.end <= offset {
		c.line, c.start = c.line+1, c.end
		c.findEnd(c.start)
	}
	return Pos{c.source, c.line, offset - c.start + 1}
}

// slab returns how many nodes or fields to allocate at once: few near the end of the text. The most is just
// under one of the allocator's sizes.
func (r *jsonReader) slab() int { return min((len(r.lines.text)-int(r.dec.InputOffset()))/48+4, 383) }

// newNode returns a node that stands at the token of the given length that was just read.
func (r *jsonReader) newNode(length int) *node {
	if len(r.nodes) == 0 {
		r.nodes = make([]node, r.slab())
	}
	n := &r.nodes[0]
	r.nodes = r.nodes[1:]
	if r.lines.source != nil {
		n.setPos(r.lines.pos(int(r.dec.InputOffset()) - length))
	}
	return n
}

// scalar reads the next token, and returns its text and its length in the file.
func (r *jsonReader) scalar() (text string, length int, err error) {
	raw, err := r.dec.ReadValue()
	if err != nil {
		return "", 0, err
	}
	length = len(raw)
	switch {
	case raw[0] != '"':
	case bytes.IndexByte(raw, '\\') < 0:
		raw = raw[1 : length-1]
	default:
		raw, err = jsontext.AppendUnquote(make([]byte, 0, length), raw)
	}
	if r.texts.Cap()-r.texts.Len() < len(raw) {
		r.texts.Reset()
		r.texts.Grow(max(len(raw), 16*r.slab()))
	}
	r.texts.Write(raw)
	return r.texts.String()[r.texts.Len()-len(raw):], length, err
}

// value reads the next value into n, which a map's member brings along to stand where its key does.
func (r *jsonReader) value(depth int, n *node) (Value, error) {
	if r.count++; r.count > limits.Values {
		return Value{}, limits.ErrValues
	}
	token := r.dec.PeekKind()
	if token == '{' || token == '[' {
		return r.container(token, depth+1, n)
	}
	text, length, err := r.scalar()
	if err != nil {
		return Value{}, err
	}
	if n == nil {
		n = r.newNode(length)
	}
	switch token {
	case '"':
		n.kind = KindString
	case '0':
		n.kind = KindNumber
	case 'n':
		n.kind, n.flags, text = KindNull, Nulls, ""
	default:
		n.kind = KindBool
	}
	return n.setText(text), nil
}

func (r *jsonReader) container(open jsontext.Kind, depth int, n *node) (Value, error) {
	if _, err := r.dec.ReadToken(); err != nil {
		return Value{}, err
	}
	if depth > limits.Depth {
		return Value{}, limits.ErrDepth
	}
	if n == nil {
		n = r.newNode(1)
	}
	end := jsontext.Kind(']')
	if n.kind = KindList; open == '{' {
		n.kind, end = KindMap, '}'
	}
	first := len(r.pending)
	for r.dec.PeekKind() != end {
		var (
			key    string
			member *node
		)
		if n.kind == KindMap {
			text, length, err := r.scalar()
			if err != nil {
				return Value{}, err
			}
			key, member = text, r.newNode(length)
		}
		v, err := r.value(depth, member)
		if err != nil {
			return Value{}, err
		}
		r.pending = append(r.pending, Field{key, v})
	}
	r.close(n, r.pending[first:])
	r.pending = r.pending[:first]
	_, err := r.dec.ReadToken()
	return Value{n}, err
}

// close gives n a copy of its members.
func (r *jsonReader) close(n *node, members []Field) {
	if len(members) > len(r.fields) {
		r.fields = make([]Field, max(len(members), r.slab()))
	}
	own := r.fields[:copy(r.fields, members)]
	r.fields = r.fields[len(own):]
	if n.fill(own).Len() == len(members) || r.repeated == nil {
		return
	}
	seen := map[string]bool{}
	for _, m := range members {
		if seen[m.Key] {
			r.repeated(m)
		}
		seen[m.Key] = true
	}
}
