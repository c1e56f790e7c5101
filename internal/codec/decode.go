package codec

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// Decoder reads documents one after another, which for small ones is much faster than [Unmarshal].
type Decoder struct {
	sealer  Sealer
	options json.Options
	inner   *Decoder // for the insides of boxes

	// These are of the document in hand.
	ctx     context.Context
	terms   map[int]value.Value
	pending []value.Field // the members of the maps that are open
}

// NewDecoder returns a decoder that opens secrets with sealer, which may be nil.
func NewDecoder(sealer Sealer) *Decoder {
	d := &Decoder{sealer: sealer}
	strict := json.RejectUnknownMembers(true) // a key that was passed over would be lost at the next write
	d.options = json.JoinOptions(strict, jsontext.AllowDuplicateNames(true), json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, v *value.Value) (err error) {
			*v, err = d.value(dec)
			return err
		}),
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, t *template.Template) error {
			doc, err := read[document](dec)
			*t = *template.New(doc.Name, doc.Body)
			return err
		}),
		json.UnmarshalFromFunc(func(dec *jsontext.Decoder, p *value.Pos) error {
			at, err := read[position](dec)
			if *p = (value.Pos{Line: at.Line, Column: at.Column}); at.File != "" {
				p.Source = &value.Source{Name: at.File}
			}
			return err
		}),
	)))
	return d
}

// Unmarshal is the function [Unmarshal].
func (d *Decoder) Unmarshal(ctx context.Context, data []byte, x any) error {
	d.ctx, d.terms = ctx, nil
	return json.Unmarshal(data, x, d.options)
}

func read[T any](dec *jsontext.Decoder) (x T, err error) {
	err = json.UnmarshalDecode(dec, &x)
	return x, err
}

func (d *Decoder) value(dec *jsontext.Decoder) (value.Value, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return value.Value{}, err
	}
	switch token.Kind() {
	case '"':
		return value.String(token.String()), nil
	case '0':
		return value.Number(token.String()), nil
	case 't', 'f':
		return value.Bool(token.Bool()), nil
	case '[':
		return d.list(dec)
	case '{':
		return d.object(dec)
	}
	return value.Null(), nil
}

func (d *Decoder) list(dec *jsontext.Decoder) (value.Value, error) {
	items := make([]value.Value, 0, 8)
	for dec.PeekKind() != ']' {
		item, err := d.value(dec)
		if err != nil {
			return item, err
		}
		items = append(items, item)
	}
	_, err := dec.ReadToken()
	return value.List(items...), err
}

func (d *Decoder) object(dec *jsontext.Decoder) (value.Value, error) {
	first := len(d.pending)
	defer func() { d.pending = d.pending[:first] }()
	for {
		token, err := dec.ReadToken()
		if err != nil || token.Kind() == '}' {
			return value.Map(d.pending[first:]...), err
		}
		key, isTag := unescape(token.String())
		if isTag {
			return d.special(dec, key, len(d.pending) == first)
		}
		member, err := d.value(dec)
		if err != nil {
			return member, err
		}
		d.pending = append(d.pending, value.Field{Key: key, Value: member})
	}
}

func unescape(key string) (text string, isTag bool) {
	switch {
	case strings.HasPrefix(key, "$$"):
		return key[1:], false
	case strings.HasPrefix(key, binaryKey):
		if raw, err := base64.StdEncoding.DecodeString(key[len(binaryKey):]); err == nil {
			return string(raw), false
		}
	}
	return key, strings.HasPrefix(key, "$")
}

// special reads the rest of an object whose key is a tag.
func (d *Decoder) special(dec *jsontext.Decoder, tag string, first bool) (value.Value, error) {
	v, err := d.content(dec, tag)
	if err != nil {
		return v, err
	}
	if !first || dec.PeekKind() != '}' {
		return v, fmt.Errorf("%q must be the only key of its object", tag)
	}
	_, err = dec.ReadToken()
	return v, err
}

func (d *Decoder) content(dec *jsontext.Decoder, tag string) (value.Value, error) {
	switch tag {
	case tagAbsent:
		return value.Value{}, dec.SkipValue()
	case tagNumber:
		spelling, err := read[string](dec)
		return value.Number(spelling), err
	case tagBytes:
		raw, err := read[[]byte](dec)
		return value.String(string(raw)), err
	case tagSealed:
		return d.secret(dec)
	case tagUnknown:
		return d.unknown(dec)
	case tagSame:
		id, err := read[int](dec)
		if err == nil && !d.terms[id].Exists() {
			err = fmt.Errorf("unknown value %d is used before it is defined", id)
		}
		return d.terms[id], err
	}
	return value.Value{}, fmt.Errorf("%q is not a tag of this format", tag)
}

func (d *Decoder) secret(dec *jsontext.Decoder) (v value.Value, err error) {
	where := string(dec.StackPointer().Parent())
	sealed, err := read[envelope](dec)
	if err != nil {
		return v, err
	}
	plain, err := []byte(nil), ErrNoKey
	if d.sealer != nil {
		plain, err = d.sealer.Open(d.ctx, sealed.Key, sealed.Box)
	}
	if errors.Is(err, ErrNoKey) {
		raw, err := json.Marshal(sealed)
		return unopened(where, string(raw)), err
	} else if err != nil {
		return v, err
	}
	if d.inner == nil {
		d.inner = NewDecoder(nil)
	}
	if d.inner.Unmarshal(d.ctx, plain, &v) != nil {
		return value.Value{}, errors.New("a sealed value is not well formed") // the cause could quote the secret
	}
	return v.Secret(), nil
}

func (d *Decoder) unknown(dec *jsontext.Decoder) (v value.Value, err error) {
	t, err := read[term](dec)
	switch {
	case err != nil:
		return v, err
	case t.Origin != nil:
		v = value.Unknown(value.Origin(*t.Origin))
	case t.Call != nil:
		v = value.Apply(value.Call(*t.Call))
	case t.Choice != nil:
		c := value.Choice{On: t.Choice.On, Cases: t.Choice.Cases}
		if len(t.Choice.Default) > 0 {
			c.Default = &t.Choice.Default[0]
		}
		v = value.Choose(c)
	case t.Parts != nil:
		v = value.Concat(t.Parts...)
	default:
		return v, errors.New("an unknown value has no content")
	}
	if d.terms == nil {
		d.terms = map[int]value.Value{}
	}
	d.terms[t.ID] = v
	return v, nil
}
