// Package codec writes Go structs that hold values as JSON, and reads them back with nothing lost but positions and
// causes. Secrets are sealed on the way. docs/state-format.md describes the encoding.
//
// Besides what encoding/json/v2 handles, it knows [value.Value], [value.Pos] and [*template.Template]. Tag a Value
// field omitzero to leave it out when absent.
package codec

import (
	"context"
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// Sealer is state.Sealer, which this package cannot import.
type Sealer interface {
	Seal(ctx context.Context, plain []byte) (keyID string, box []byte, err error)
	Open(ctx context.Context, keyID string, box []byte) ([]byte, error)
}

// ErrNoKey means that a secret cannot be sealed or opened for want of a key.
var ErrNoKey = errors.New("no key for secrets")

// OriginSealed is the origin of a secret that could not be opened. Its Name is a JSON Pointer to where it stands.
const OriginSealed value.OriginKind = "sealed"

// An object whose first key is one of these is no map. A map's own keys are escaped so that none can be.
const (
	tagAbsent  = "$absent"
	tagNumber  = "$number"
	tagBytes   = "$bytes"
	tagSealed  = "$sealed"
	tagUnknown = "$unknown"
	tagSame    = "$same"

	binaryKey = "$:" // then base64, for a key that is not UTF-8
)

// Marshal returns x as compact JSON. With a nil sealer, a secret gives an error that wraps [ErrNoKey].
func Marshal(ctx context.Context, x any, sealer Sealer) ([]byte, error) {
	return NewEncoder(sealer).Append(ctx, nil, x)
}

// Unmarshal reads what Marshal wrote into the pointer x. A secret whose key the sealer lacks becomes a secret unknown
// of kind [OriginSealed], which Marshal writes back as it was.
func Unmarshal(ctx context.Context, data []byte, x any, sealer Sealer) error {
	return NewDecoder(sealer).Unmarshal(ctx, data, x)
}

// term is an unknown as it is written. Exactly one field besides ID is set.
type term struct {
	ID     int           `json:"id"`
	Origin *origin       `json:"origin,omitzero"`
	Parts  []value.Value `json:"parts,omitzero"`
	Call   *call         `json:"call,omitzero"`
	Choice *choice       `json:"choice,omitzero"`
}

type origin struct {
	Kind   value.OriginKind `json:"kind"`
	Name   string           `json:"name"`
	Detail string           `json:"detail,omitzero"`
	Type   value.Kind       `json:"type,omitzero"`
	Age    value.Age        `json:"age,omitzero"`
	Class  string           `json:"class,omitzero"`
}

type call struct {
	Func        string        `json:"func"`
	Args        []value.Value `json:"args"`
	Type        value.Kind    `json:"type,omitzero"`
	Injective   bool          `json:"injective,omitzero"`
	Commutative bool          `json:"commutative,omitzero"`
}

type choice struct {
	On      value.Value   `json:"on"`
	Cases   []value.Field `json:"cases"`
	Default []value.Value `json:"default,omitzero"` // one or none: a pointer would lose a null
}

type position struct {
	File   string `json:"file,omitzero"`
	Line   int    `json:"line,omitzero"`
	Column int    `json:"column,omitzero"`
}

type document struct {
	Name string      `json:"name"`
	Body value.Value `json:"body,omitzero"`
}

type envelope struct {
	Key string `json:"key"`
	Box []byte `json:"box"`
}

// unopened returns the stand-in for a secret. It carries the envelope in its class, which nothing prints, and which
// starts with the place so that no two stand-ins share one.
func unopened(where, envelope string) value.Value {
	return value.Unknown(value.Origin{Kind: OriginSealed, Name: where, Class: where + envelope}).Secret()
}

// envelopeOf undoes unopened.
func envelopeOf(v value.Value) (jsontext.Value, bool) {
	o, _ := v.Origin()
	if o.Kind != OriginSealed {
		return nil, false
	}
	return jsontext.Value(strings.TrimPrefix(o.Class, o.Name)), true
}

// hideDefaults marks the defaults of NoEcho parameters, which are secrets that stand in the template itself.
func hideDefaults(t *template.Template) value.Value {
	declared := t.Section("Parameters")
	hidden := declared.Rewrite(func(_ string, p value.Value) value.Value {
		if given := p.Get("Default"); template.IsNoEcho(p) && given.Text() != "" {
			return p.With("Default", given.Secret())
		}
		return p
	})
	if hidden == declared {
		return t.Root()
	}
	return t.Root().With("Parameters", hidden)
}

// plainError strips the wrapping that names Go types, which mean nothing to a user.
func plainError(err error) error {
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && errors.Is(err, ErrNoKey) {
		return semantic.Err
	}
	return err
}
