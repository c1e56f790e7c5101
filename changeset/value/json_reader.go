package value

import (
	"bytes"
	"math"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/cfnset/cfnset/internal/limits"
)

// jsonReader builds values from tokens.
type jsonReader struct {
	dec   *jsontext.Decoder
	lines lineCounter

	values Builder
	texts  batch[byte]
	count  int
}

func newJSONReader(data []byte, start Pos, repeated func(Field)) *jsonReader {
	dec := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowDuplicateNames(true))
	return &jsonReader{dec: dec, lines: newLineCounter(data, start), values: Builder{Repeated: repeated}}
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

// place returns where the token of the given length that was just read stands, unless its key has a place already.
func (r *jsonReader) place(key Pos, length int) Pos {
	if key.Line > 0 || r.lines.source == nil {
		return key
	}
	return r.lines.pos(int(r.dec.InputOffset()) - length)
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
	return keepText(&r.texts, raw), length, err
}

// value reads the next value. A map's member stands where its key does.
func (r *jsonReader) value(depth int, key Pos) (Value, error) {
	if r.count++; r.count > limits.Values {
		return Value{}, limits.ErrValues
	}
	kind := KindBool
	switch r.dec.PeekKind() {
	case '{':
		return r.container(r.object, depth+1, key)
	case '[':
		return r.container(r.array, depth+1, key)
	case '"':
		kind = KindString
	case '0':
		kind = KindNumber
	case 'n':
		kind = KindNull
	}
	text, length, err := r.scalar()
	if err != nil {
		return Value{}, err
	}
	return r.values.Scalar(r.place(key, length), kind, text), nil
}

// container reads the brackets around what members reads.
func (r *jsonReader) container(members func(depth int, at Pos) (Value, error), depth int, key Pos) (Value, error) {
	if _, err := r.dec.ReadToken(); err != nil {
		return Value{}, err
	} else if depth > limits.Depth {
		return Value{}, limits.ErrDepth
	}
	v, err := members(depth, r.place(key, 1))
	if err == nil {
		_, err = r.dec.ReadToken()
	}
	return v, err
}

// few is how many members are gathered on the stack.
const few = 12

func (r *jsonReader) array(depth int, at Pos) (Value, error) {
	items := make([]Value, 0, few)
	for r.dec.PeekKind() != ']' {
		item, err := r.value(depth, Pos{})
		if err != nil {
			return Value{}, err
		}
		items = append(items, item)
	}
	return r.values.List(at, items...), nil
}

func (r *jsonReader) object(depth int, at Pos) (Value, error) {
	fields := make([]Field, 0, few)
	for r.dec.PeekKind() != '}' {
		key, length, err := r.scalar()
		if err != nil {
			return Value{}, err
		}
		member, err := r.value(depth, r.place(Pos{}, length))
		if err != nil {
			return Value{}, err
		}
		fields = append(fields, Field{key, member})
	}
	return r.values.Map(at, fields...), nil
}
