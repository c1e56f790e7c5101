// Package structs lists the fields of callers' structs as their `cfn` tags name them.
package structs

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Field is one field that takes part.
type Field struct {
	Name    string
	Index   []int
	Type    reflect.Type
	Options []string // what follows the name in the tag
}

// Has reports whether the tag has the option.
func (f Field) Has(option string) bool { return slices.Contains(f.Options, option) }

// known only remembers answers, which depend on the type alone.
var known sync.Map

// Fields returns the exported fields of the struct type t, in order, with those of untagged embedded structs in their
// place. Of two with one name the less deeply embedded wins, and then the first. The caller must not change them.
func Fields(t reflect.Type) []Field {
	if fields, ok := known.Load(t); ok {
		return fields.([]Field)
	}
	all := collect(t, nil, nil)
	winner := map[string]int{}
	for i, f := range all {
		if j, ok := winner[f.Name]; !ok || len(f.Index) < len(all[j].Index) {
			winner[f.Name] = i
		}
	}
	var fields []Field
	for i, f := range all {
		if winner[f.Name] == i {
			fields = append(fields, f)
		}
	}
	known.Store(t, fields)
	return fields
}

func collect(t reflect.Type, index []int, outer []reflect.Type) (fields []Field) {
	if slices.Contains(outer, t) {
		return nil
	}
	for f := range t.Fields() {
		tag := f.Tag.Get("cfn")
		words := strings.Split(tag, ",")
		at := append(slices.Clip(index), f.Index...)
		switch inner := Indirect(f.Type); {
		case tag == "-":
		case f.Anonymous && words[0] == "" && inner.Kind() == reflect.Struct && !opaque(inner):
			fields = append(fields, collect(inner, at, append(slices.Clip(outer), t))...)
		case f.IsExported():
			if words[0] == "" {
				words[0] = f.Name
			}
			fields = append(fields, Field{words[0], at, f.Type, words[1:]})
		}
	}
	return fields
}

// opaque reports whether the struct t shows nothing of its content, as time.Time does not.
func opaque(t reflect.Type) bool {
	for f := range t.Fields() {
		if f.IsExported() || f.Anonymous {
			return false
		}
	}
	return t.NumField() > 0
}

// Indirect returns the type that t points to, or t if it is no pointer.
func Indirect(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}
