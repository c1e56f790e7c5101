package value

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/internal/limits"
	"github.com/cfnset/cfnset/internal/structs"
)

var (
	marshalerType = reflect.TypeFor[encoding.TextMarshaler]()
	numberType    = reflect.TypeFor[json.Number]()
)

// Encode returns the value of Go data, by the rules of [Decode] in reverse. A map's keys are sorted. A struct leaves
// out a field that is a nil pointer or interface, and one tagged `cfn:"Name,omitempty"` that is zero or empty; nil
// anywhere else is null, or an empty list or map. The error is a [*PathError].
func Encode(src any) (Value, error) {
	v, err := encode(reflect.ValueOf(src), 0)
	if err != nil {
		return Value{}, err
	}
	return v, nil
}

func encode(src reflect.Value, depth int) (Value, *PathError) {
	for hops := 0; src.Kind() == reflect.Pointer || src.Kind() == reflect.Interface; hops++ {
		if hops > limits.Depth { // a pointer to itself
			return Value{}, &PathError{Err: limits.ErrDepth}
		}
		src = src.Elem()
	}
	if !src.IsValid() {
		return Null(), nil
	}
	switch t := src.Type(); {
	case t == valueType:
		return src.Interface().(Value), nil
	case t == numberType:
		return Number(src.String()), nil
	case isWrapper(t):
		if unknown := src.Field(1).Interface().(Value); unknown.Exists() {
			return unknown, nil
		}
		return encode(src.Field(0), depth+1)
	case t.PkgPath() != "" && reflect.PointerTo(t).Implements(marshalerType):
		return encodeText(src)
	case isBytes(t):
		return String(string(src.Bytes())), nil
	case t.Kind() == reflect.String:
		return String(src.String()), nil
	case t.Kind() == reflect.Bool:
		return Bool(src.Bool()), nil
	case src.CanInt():
		return Int(src.Int()), nil
	case src.CanUint():
		return Int(src.Uint()), nil
	case src.CanFloat():
		f := src.Float()
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return Value{}, &PathError{Err: fmt.Errorf("cannot encode %v", f)}
		}
		return Number(strconv.FormatFloat(f, 'f', -1, t.Bits())), nil
	}
	return encodeContainer(src, depth+1)
}

func encodeText(src reflect.Value) (Value, *PathError) {
	p := reflect.New(src.Type()) // the method may need a pointer
	p.Elem().Set(src)
	text, err := p.Interface().(encoding.TextMarshaler).MarshalText()
	if err != nil {
		return Value{}, &PathError{Err: err}
	}
	return String(string(text)), nil
}

func encodeContainer(src reflect.Value, depth int) (Value, *PathError) {
	type member struct {
		key string
		src reflect.Value
	}
	var members []member
	kind := KindMap
	switch t := src.Type(); {
	case depth > limits.Depth:
		return Value{}, &PathError{Err: limits.ErrDepth}
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		kind = KindList
		for _, item := range src.Seq2() {
			members = append(members, member{src: item})
		}
	case t.Kind() == reflect.Map && t.Key().Kind() == reflect.String:
		for key, item := range src.Seq2() {
			members = append(members, member{key.String(), item})
		}
		slices.SortFunc(members, func(a, b member) int { return strings.Compare(a.key, b.key) })
	case t.Kind() == reflect.Struct:
		for _, f := range structs.Fields(t) {
			if field, err := src.FieldByIndexErr(f.Index); err == nil && !omitted(f, field) {
				members = append(members, member{f.Name, field})
			}
		}
	default:
		return Value{}, &PathError{Err: fmt.Errorf("cannot encode %v", t)}
	}
	fields := make([]Field, len(members))
	for i, m := range members {
		v, err := encode(m.src, depth)
		if err != nil && kind == KindList {
			return Value{}, under(strconv.Itoa(i), err)
		} else if err != nil {
			return Value{}, under(m.key, err)
		}
		fields[i] = Field{m.key, v}
	}
	return (&node{kind: kind}).adopt(fields), nil
}

func omitted(f structs.Field, v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return v.IsNil()
	case reflect.Slice, reflect.Map:
		return v.Len() == 0 && f.Has("omitempty")
	}
	return f.Has("omitempty") && v.IsZero()
}

// Plain returns v as plain Go data: nil, bool, string, int, float64, []any and map[string]any. A number whose
// spelling int and float64 would lose, such as 1.10, is a [json.Number], or a string if JSON has no such spelling.
// A secret is [Mask], unless v is revealed first, and an unknown stays a [Value].
func (v Value) Plain() any {
	if v.IsSecret() {
		return Mask
	}
	switch v.Kind() {
	case KindBool:
		return v.Text() == "true"
	case KindNumber:
		return plainNumber(v.Text())
	case KindString:
		return v.Text()
	case KindList:
		items := make([]any, v.Len())
		for i, item := range v.Items() {
			items[i] = item.Plain()
		}
		return items
	case KindMap:
		fields := make(map[string]any, v.Len())
		for key, member := range v.Fields() {
			fields[key] = member.Plain()
		}
		return fields
	case KindUnknown:
		return v
	}
	return nil
}

func plainNumber(text string) any {
	if !isJSONNumber(text) {
		return text
	}
	if n, err := strconv.Atoi(text); err == nil && strconv.Itoa(n) == text {
		return n
	}
	if f, err := strconv.ParseFloat(text, 64); err == nil && strconv.FormatFloat(f, 'f', -1, 64) == text {
		return f
	}
	return json.Number(text)
}
