package value

import (
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// MarshalJSON writes v as compact JSON, keeping the order of keys and the spelling of numbers. A secret is written
// as [Mask], unless v is revealed first; an unknown as String's text; and an absent value as null.
func (v Value) MarshalJSON() ([]byte, error) { return v.AppendJSON(nil), nil }

// AppendJSON appends what MarshalJSON returns.
func (v Value) AppendJSON(b []byte) []byte {
	switch k := v.Kind(); {
	case v.IsSecret() || k == KindUnknown:
		return appendQuoted(b, v.String())
	case k == KindList || k == KindMap:
		brackets := "[]"
		if k == KindMap {
			brackets = "{}"
		}
		b = append(b, brackets[0])
		for i, m := range v.n.members() {
			if i > 0 {
				b = append(b, ',')
			}
			if k == KindMap {
				b = append(appendQuoted(b, m.Key), ':')
			}
			b = m.Value.AppendJSON(b)
		}
		return append(b, brackets[1])
	case k == KindBool, k == KindNumber && isJSONNumber(v.Text()):
		return append(b, v.Text()...)
	case v.IsScalar(): // a string, or a number in a spelling that only YAML has
		return appendQuoted(b, v.Text())
	}
	return append(b, "null"...)
}

func isJSONNumber(text string) bool {
	raw := jsontext.Value(text)
	return raw.Kind() == '0' && raw.IsValid()
}

func appendQuoted(b []byte, s string) []byte {
	b, _ = jsontext.AppendQuote(b, s) // invalid UTF-8 is replaced, which is all that JSON can do with it
	return b
}

// UnmarshalJSON reads any JSON value, with no positions.
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = ParseJSON(data)
	return err
}

// SyntaxError is a fault in JSON text.
type SyntaxError struct {
	Pos Pos
	Err error
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%v: %v", e.Pos, e.Err) }
func (e *SyntaxError) Unwrap() error { return e.Err }

// ParseJSON reads one JSON value from UTF-8 text. A repeated key keeps its last value. The error is a [*SyntaxError].
func ParseJSON(data []byte) (Value, error) { return ParseJSONAt(data, Pos{Line: 1, Column: 1}, nil) }

// ParseJSONAt is [ParseJSON] for text whose first byte stands at start. The values have positions if start has a
// Source. If repeated is not nil, it is told of each repeated key.
func ParseJSONAt(data []byte, start Pos, repeated func(Field)) (Value, error) {
	r := newJSONReader(data, start, repeated)
	v, err := r.value(0, Pos{})
	if err == nil {
		if _, err = r.dec.ReadToken(); errors.Is(err, io.EOF) {
			return v, nil
		} else if err == nil {
			err = errors.New("more text follows the JSON value")
		}
	}
	offset := r.dec.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, syntax.Err
	}
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	r.lines = newLineCounter(data, start)
	return Value{}, &SyntaxError{r.lines.pos(min(int(offset), len(data))), err}
}
