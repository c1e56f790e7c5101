// Package value holds the immutable values that templates, plans and state are made of.
//
// A [Value] is absent, null, a scalar, a list, an ordered map, or unknown. Absent, null and unknown are three
// different things. Any value may also carry a position in a file, the secret mark, and the causes that changed it.
//
// Accessors never panic: asking a value for what it does not have gives a zero result, so look-ups chain, as in
// v.Get("Tags").Index(0).Get("Key").Text().
package value

import (
	"math"
	"reflect"
	"strconv"

	"golang.org/x/exp/constraints"
)

// Kind tells what a value is.
type Kind uint8

// The kinds of value.
const (
	KindAbsent Kind = iota
	KindNull
	KindBool
	KindNumber
	KindString
	KindList
	KindMap
	KindUnknown
)

var kindNames = [...]string{"nothing", "null", "boolean", "number", "string", "list", "map", "unknown"}

func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return "Kind(" + strconv.Itoa(int(k)) + ")"
	}
	return kindNames[k]
}

// Value is an immutable value. The zero Value is absent. Use [Equal] or [Compare] to compare contents:
// == holds only for copies of one Value.
type Value struct{ n *node }

// Null returns the null value.
func Null() Value { return Value{&node{kind: KindNull, flags: Nulls}} }

// Bool returns a boolean.
func Bool(b bool) Value { return (&node{kind: KindBool}).setText(strconv.FormatBool(b)) }

// String returns a string.
func String(s string) Value { return (&node{kind: KindString}).setText(s) }

// Number returns a number that keeps the given spelling: 1.10 stays 1.10.
func Number(spelling string) Value { return (&node{kind: KindNumber}).setText(spelling) }

// Int returns the number n.
func Int[T constraints.Integer](n T) Value {
	if n < 0 {
		return Number(strconv.FormatInt(int64(n), 10))
	}
	return Number(strconv.FormatUint(uint64(n), 10))
}

// Float returns the number f in its shortest exact spelling, with no exponent.
func Float[T constraints.Float](f T) Value {
	return Number(strconv.FormatFloat(float64(f), 'f', -1, reflect.TypeFor[T]().Bits()))
}

// Kind returns v's kind.
func (v Value) Kind() Kind {
	if v.n == nil {
		return KindAbsent
	}
	return v.n.kind
}

// Exists reports whether v is anything but absent.
func (v Value) Exists() bool { return v.Kind() != KindAbsent }

// IsScalar reports whether v is a known string, number or boolean. CloudFormation takes any of them for another.
func (v Value) IsScalar() bool { k := v.Kind(); return k >= KindBool && k <= KindString }

// Text returns a scalar's text, even a secret one, and "" for anything else. Use String for what people will read.
func (v Value) Text() string {
	if v.n == nil {
		return ""
	}
	return v.n.text()
}

// Bool reads a boolean, or the string "true" or "false".
func (v Value) Bool() (b, ok bool) {
	text := v.Text()
	return text == "true", text == "true" || text == "false"
}

// Int reads a decimal integer, from a number or a string.
func (v Value) Int() (n int64, ok bool) {
	n, err := strconv.ParseInt(v.Text(), 10, 64)
	return n, err == nil
}

// Float reads a finite number, from a number or a string.
func (v Value) Float() (f float64, ok bool) {
	f, err := strconv.ParseFloat(v.Text(), 64)
	return f, err == nil && !math.IsInf(f, 0) && !math.IsNaN(f)
}
