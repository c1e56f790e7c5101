package value

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/internal/structs"
)

// ErrUnknown is matched by the error for an unknown that was decoded into a type that cannot hold one.
var ErrUnknown = errors.New("the value is not known yet")

// PathError says where within a value [Decode] or [Encode] failed. It never shows a secret.
type PathError struct {
	Path Path
	Err  error
}

func (e *PathError) Error() string {
	if len(e.Path) == 0 {
		return e.Err.Error()
	}
	return e.Path.String() + ": " + e.Err.Error()
}

func (e *PathError) Unwrap() error { return e.Err }

// under returns err one step further from the root. Paths are built on the way out, so that success costs nothing.
func under(step string, err *PathError) *PathError {
	err.Path = slices.Insert(err.Path, 0, step)
	return err
}

// OrUnknown is a field that takes a T, or a value that is not wholly known yet.
type OrUnknown[T any] struct {
	Value   T
	Unknown Value // absent if Value is set
}

// Known reports whether Value is set.
func (o OrUnknown[T]) Known() bool { return !o.Unknown.Exists() }

func (OrUnknown[T]) orUnknown() {}

type wrapper interface{ orUnknown() }

var (
	valueType       = reflect.TypeFor[Value]()
	wrapperType     = reflect.TypeFor[wrapper]()
	unmarshalerType = reflect.TypeFor[encoding.TextUnmarshaler]()
)

// isWrapper reports whether t is an OrUnknown, and not just a struct that embeds one.
func isWrapper(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.NumField() == 2 && !t.Field(0).Anonymous && !t.Field(1).Anonymous &&
		t.Implements(wrapperType)
}

// Decode stores v in what dst points to.
//
// A struct's exported field takes the member that its `cfn:"Name"` tag names, or else the one of its own name;
// `cfn:"-"` skips it, and members with no field are ignored. Scalars are as loose as CloudFormation's: "80" is 80, and
// true is "true". An absent value leaves its target alone, and null zeroes it. Pointers, slices, maps with string
// keys, embedded structs and [encoding.TextUnmarshaler] work as in encoding/json; []byte takes a scalar's text, and
// `any` what [Value.Plain] gives.
//
// A target of type [Value] keeps secret marks and unknowns, and an [OrUnknown] keeps unknowns. Any other is given a
// secret in the clear, and fails on an unknown with an error that matches [ErrUnknown]. The error is a [*PathError].
func Decode(v Value, dst any) error {
	target := reflect.ValueOf(dst)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return &PathError{Err: fmt.Errorf("cannot decode into %T: it must be a pointer, and not nil", dst)}
	}
	if err := decode(v, target.Elem()); err != nil {
		return err
	}
	return nil
}

func decode(v Value, dst reflect.Value) *PathError {
	switch t := dst.Type(); {
	case t == valueType:
		if v.Exists() {
			dst.Set(reflect.ValueOf(v))
		}
	case !v.Exists():
	case v.Kind() == KindNull:
		dst.SetZero()
	case t.Kind() == reflect.Pointer:
		if dst.IsNil() {
			dst.Set(reflect.New(t.Elem()))
		}
		return decode(v, dst.Elem())
	case isWrapper(t):
		if dst.SetZero(); !v.Known() {
			return decode(v, dst.Field(1))
		}
		return decode(v, dst.Field(0))
	case v.Kind() == KindUnknown:
		return &PathError{Err: fmt.Errorf("%w: %v", ErrUnknown, v)}
	case t.PkgPath() != "" && reflect.PointerTo(t).Implements(unmarshalerType):
		return decodeText(v, dst)
	default:
		return decodeKind(v, dst)
	}
	return nil
}

func decodeKind(v Value, dst reflect.Value) *PathError {
	switch t := dst.Type(); {
	case t.Kind() == reflect.Struct:
		return decodeStruct(v, dst)
	case t.Kind() == reflect.Map && t.Key().Kind() == reflect.String:
		return decodeMap(v, dst)
	case isBytes(t):
		if !v.IsScalar() {
			return mismatch(v, "a string")
		}
		dst.SetBytes([]byte(v.Text()))
	case t.Kind() == reflect.Slice, t.Kind() == reflect.Array:
		return decodeList(v, dst)
	case t.Kind() == reflect.Interface && t.NumMethod() == 0:
		return decodeAny(v, dst)
	default:
		return decodeScalar(v, dst)
	}
	return nil
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]()
}

// mismatch says what was wanted and what was found.
func mismatch(v Value, want string) *PathError {
	found := "a " + v.Kind().String()
	if v.IsSecret() && v.IsScalar() {
		found = Mask
	} else if v.IsScalar() {
		found = fmt.Sprintf("%.80q", v.Text())
	}
	return &PathError{Err: fmt.Errorf("expected %s, found %s", want, found)}
}

func decodeScalar(v Value, dst reflect.Value) *PathError {
	text := v.Text()
	switch {
	case dst.Kind() == reflect.String:
		if !v.IsScalar() {
			return mismatch(v, "a string")
		}
		dst.SetString(text)
	case dst.Kind() == reflect.Bool:
		b := strings.EqualFold(text, "true")
		if !b && !strings.EqualFold(text, "false") {
			return mismatch(v, "true or false")
		}
		dst.SetBool(b)
	case dst.CanInt():
		n, err := strconv.ParseInt(text, 10, dst.Type().Bits())
		if err != nil {
			return mismatch(v, "an integer that fits "+dst.Kind().String())
		}
		dst.SetInt(n)
	case dst.CanUint():
		n, err := strconv.ParseUint(strings.TrimPrefix(text, "+"), 10, dst.Type().Bits())
		if err != nil {
			return mismatch(v, "an integer that fits "+dst.Kind().String())
		}
		dst.SetUint(n)
	case dst.CanFloat():
		f, ok := v.Float()
		if !ok || dst.OverflowFloat(f) {
			return mismatch(v, "a number that fits "+dst.Kind().String())
		}
		dst.SetFloat(f)
	default:
		return &PathError{Err: fmt.Errorf("cannot decode into %v", dst.Type())}
	}
	return nil
}

func decodeText(v Value, dst reflect.Value) *PathError {
	if !v.IsScalar() {
		return mismatch(v, "a string")
	}
	switch err := dst.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(v.Text())); {
	case err == nil:
		return nil
	case v.IsSecret(): // the error may quote any part of the text
		return mismatch(v, "a valid "+dst.Type().String())
	default:
		return &PathError{Err: err}
	}
}

func decodeAny(v Value, dst reflect.Value) *PathError {
	if !v.Known() { // go down to the unknown, for its path
		if v.Kind() == KindList {
			return decode(v, reflect.ValueOf(new([]any)).Elem())
		}
		return decode(v, reflect.ValueOf(new(map[string]any)).Elem())
	}
	dst.Set(reflect.ValueOf(v.Reveal().Plain()))
	return nil
}

func decodeList(v Value, dst reflect.Value) *PathError {
	switch {
	case v.Kind() != KindList:
		return mismatch(v, "a list")
	case dst.Kind() == reflect.Slice:
		dst.Set(reflect.MakeSlice(dst.Type(), v.Len(), v.Len()))
	case dst.Len() != v.Len():
		return &PathError{Err: fmt.Errorf("expected a list of %d, found one of %d", dst.Len(), v.Len())}
	}
	for i, item := range v.Items() {
		if err := decode(item, dst.Index(i)); err != nil {
			return under(strconv.Itoa(i), err)
		}
	}
	return nil
}

func decodeMap(v Value, dst reflect.Value) *PathError {
	if v.Kind() != KindMap {
		return mismatch(v, "a map")
	}
	t := dst.Type()
	if dst.IsNil() {
		dst.Set(reflect.MakeMapWithSize(t, v.Len()))
	}
	for key, member := range v.Fields() {
		elem := reflect.New(t.Elem()).Elem()
		if err := decode(member, elem); err != nil {
			if v.IsSecret() {
				key = Mask
			}
			return under(key, err)
		}
		dst.SetMapIndex(reflect.ValueOf(key).Convert(t.Key()), elem)
	}
	return nil
}

func decodeStruct(v Value, dst reflect.Value) *PathError {
	if v.Kind() != KindMap {
		return mismatch(v, "a map")
	}
	for _, f := range structs.Fields(dst.Type()) {
		member := v.Get(f.Name)
		if !member.Exists() {
			continue
		}
		field, err := reach(dst, f.Index)
		if err == nil {
			err = decode(member, field)
		}
		if err != nil {
			return under(f.Name, err)
		}
	}
	return nil
}

// reach returns a field, making the embedded structs on the way to it.
func reach(v reflect.Value, index []int) (reflect.Value, *PathError) {
	for _, i := range index {
		if v.Kind() == reflect.Pointer && v.IsNil() {
			if !v.CanSet() {
				return v, &PathError{Err: fmt.Errorf("cannot make the unexported embedded %v", v.Type())}
			}
			v.Set(reflect.New(v.Type().Elem()))
		}
		v = reflect.Indirect(v).Field(i)
	}
	return v, nil
}
