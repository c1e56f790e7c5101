package codec

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// Encoder writes documents one after another, which for small ones is much faster than [Marshal].
type Encoder struct {
	sealer  Sealer
	options json.Options
	inBox   bool
	inner   *Encoder // for the insides of boxes

	// These are of the document in hand.
	ctx   context.Context
	ids   map[value.Value]int
	boxed []value.Value // the unknowns of a box, by id
}

// NewEncoder returns an encoder that seals with sealer, which may be nil.
func NewEncoder(sealer Sealer) *Encoder {
	e := &Encoder{sealer: sealer}
	e.options = json.JoinOptions(json.Deterministic(true), jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true), json.WithMarshalers(json.JoinMarshalers(
			json.MarshalToFunc(e.value),
			json.MarshalToFunc(func(enc *jsontext.Encoder, t *template.Template) error {
				return json.MarshalEncode(enc, &document{t.Name(), hideDefaults(t)})
			}),
			json.MarshalToFunc(func(enc *jsontext.Encoder, p value.Pos) error {
				return json.MarshalEncode(enc, &position{p.File(), p.Line, p.Column})
			}),
		)))
	return e
}

// Append appends what [Marshal] returns.
func (e *Encoder) Append(ctx context.Context, b []byte, x any) ([]byte, error) {
	e.ctx, e.ids, e.boxed = ctx, nil, nil
	out := bytes.NewBuffer(b)
	if err := json.MarshalWrite(out, x, e.options); err != nil {
		return nil, plainError(err)
	}
	return out.Bytes(), nil
}

func (e *Encoder) value(enc *jsontext.Encoder, v value.Value) error {
	if v.IsSecret() && !e.inBox {
		return e.secret(enc, v)
	}
	switch text := v.Text(); v.Kind() {
	case value.KindString:
		if !utf8.ValidString(text) {
			return tagged(enc, tagBytes, []byte(text))
		}
		return enc.WriteToken(jsontext.String(text))
	case value.KindNumber:
		if raw := jsontext.Value(text); raw.Kind() == '0' && raw.IsValid() && strings.TrimSpace(text) == text {
			return enc.WriteValue(raw)
		}
		return tagged(enc, tagNumber, text)
	case value.KindBool:
		return enc.WriteToken(jsontext.Bool(text == "true"))
	case value.KindNull:
		return enc.WriteToken(jsontext.Null)
	case value.KindList:
		return e.container(enc, v, jsontext.BeginArray, jsontext.EndArray)
	case value.KindMap:
		return e.container(enc, v, jsontext.BeginObject, jsontext.EndObject)
	case value.KindUnknown:
		return e.unknown(enc, v)
	}
	return tagged(enc, tagAbsent, true)
}

func (e *Encoder) container(enc *jsontext.Encoder, v value.Value, begin, end jsontext.Token) error {
	err := enc.WriteToken(begin)
	for i := 0; i < v.Len() && err == nil; i++ {
		if v.Kind() == value.KindList {
			err = e.value(enc, v.Index(i))
		} else if err = enc.WriteToken(jsontext.String(escape(v.Field(i).Key))); err == nil {
			err = e.value(enc, v.Field(i).Value)
		}
	}
	if err != nil {
		return err
	}
	return enc.WriteToken(end)
}

func escape(key string) string {
	switch {
	case !utf8.ValidString(key):
		return binaryKey + base64.StdEncoding.EncodeToString([]byte(key))
	case strings.HasPrefix(key, "$"):
		return "$" + key
	}
	return key
}

func tagged[T any](enc *jsontext.Encoder, tag string, content T) error {
	return json.MarshalEncode(enc, map[string]T{tag: content})
}

func (e *Encoder) secret(enc *jsontext.Encoder, v value.Value) error {
	if raw, ok := envelopeOf(v); ok {
		return tagged(enc, tagSealed, raw)
	}
	if e.sealer == nil {
		return fmt.Errorf("%w: %s holds one, and secrets are never written in the clear", ErrNoKey, enc.StackPointer())
	}
	if e.inner == nil {
		e.inner = NewEncoder(nil)
		e.inner.inBox = true
	}
	plain, err := e.inner.Append(e.ctx, nil, v)
	if err != nil {
		return err
	}
	key, box, err := e.sealer.Seal(e.ctx, plain)
	if err != nil {
		return err
	}
	return tagged(enc, tagSealed, envelope{key, box})
}

// identify returns the number of the unknown v, and whether it was written before.
func (e *Encoder) identify(v value.Value) (id int, seen bool) {
	if id, seen = e.ids[v]; seen {
		return id, true
	}
	if e.inBox { // the operands of a secret are fresh copies each time, so only comparing finds what they share
		if id = slices.IndexFunc(e.boxed, v.Equal); id >= 0 {
			return id, true
		}
	}
	return 0, false
}

func (e *Encoder) unknown(enc *jsontext.Encoder, v value.Value) error {
	if id, seen := e.identify(v); seen {
		return tagged(enc, tagSame, id)
	}
	if e.ids == nil {
		e.ids = map[value.Value]int{}
	}
	t := term{ID: len(e.ids), Parts: v.Parts()}
	if e.ids[v] = t.ID; e.inBox {
		e.boxed = append(e.boxed, value.Value{}) // filled once written: an operand must not stand for its own user
	}
	if o, ok := v.Origin(); ok {
		t.Origin = (*origin)(&o)
	} else if c, ok := v.Call(); ok {
		t.Call = (*call)(&c)
	} else if c, ok := v.Choice(); ok {
		if t.Choice = (&choice{On: c.On, Cases: c.Cases}); c.Default != nil {
			t.Choice.Default = []value.Value{*c.Default}
		}
	}
	err := tagged(enc, tagUnknown, &t)
	if e.inBox {
		e.boxed[t.ID] = v
	}
	return err
}
