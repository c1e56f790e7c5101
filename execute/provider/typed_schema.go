package provider

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/structs"
	"github.com/cfnset/cfnset/internal/suggest"
)

// deriver reads a schema from struct tags.
type deriver struct {
	facts  *schema.Type
	open   map[reflect.Type]*schema.Shape // the structs that are being read, which a field may lead back to
	loops  map[reflect.Type]bool          // those that one did lead back to
	paths  int                            // how many facts name a path
	faults []error
}

func deriveSchema(resourceType string, in, out reflect.Type) (*schema.Type, error) {
	d := deriver{
		facts: &schema.Type{Name: resourceType},
		open:  map[reflect.Type]*schema.Shape{}, loops: map[reflect.Type]bool{},
	}
	if in.Kind() != reflect.Struct || out.Kind() != reflect.Struct || strings.Contains(resourceType, "*") {
		return d.facts, errors.New("a typed provider has one type, and structs for its properties and attributes")
	}
	shape := d.object(in, nil)
	d.facts.Properties, d.facts.Required = shape.Fields, shape.Required
	d.attributes(out, "", nil)
	return d.facts, errors.Join(d.faults...)
}

func (d *deriver) fault(at any, format string, args ...any) {
	d.faults = append(d.faults, fmt.Errorf("%v: %s", at, fmt.Sprintf(format, args...)))
}

func (d *deriver) checkOptions(at any, f structs.Field, known ...string) {
	if f.Name != "name" && slices.Contains(known, f.Name) {
		d.fault(at, "%q is an option, so a comma must come before it", f.Name)
	}
	for _, option := range f.Options {
		if option != "omitempty" && !slices.Contains(known, option) {
			hint := suggest.Hint(option, slices.Values(known))
			d.fault(at, "%s", strings.TrimSuffix(fmt.Sprintf("unknown tag option %q; %s", option, hint), "; "))
		}
	}
}

// kindOf returns the shape that a Go type takes, and for a container or an object the type behind its pointers.
func kindOf(t reflect.Type) (schema.ShapeKind, reflect.Type) {
	t = structs.Indirect(t)
	zero := reflect.Zero(t)
	switch kind, text := t.Kind(), reflect.PointerTo(t); {
	case t.PkgPath() == reflect.TypeFor[value.Value]().PkgPath():
		return schema.ShapeAny, t
	case kind == reflect.String, kind == reflect.Slice && t.Elem() == reflect.TypeFor[byte](),
		text.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()),
		text.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return schema.ShapeString, t
	case kind == reflect.Bool:
		return schema.ShapeBoolean, t
	case zero.CanInt(), zero.CanUint():
		return schema.ShapeInteger, t
	case zero.CanFloat():
		return schema.ShapeNumber, t
	case kind == reflect.Slice, kind == reflect.Array:
		return schema.ShapeList, t
	case kind == reflect.Map:
		return schema.ShapeMap, t
	case kind == reflect.Struct:
		return schema.ShapeObject, t
	}
	return schema.ShapeAny, t
}

func (d *deriver) shape(t reflect.Type, path value.Path) *schema.Shape {
	kind, t := kindOf(t)
	if shape := d.open[t]; shape != nil {
		d.loops[t] = true
		return shape
	}
	shape := &schema.Shape{Kind: kind}
	switch kind {
	case schema.ShapeObject:
		return d.object(t, path)
	case schema.ShapeList, schema.ShapeMap:
		d.open[t] = shape
		shape.Element = d.shape(t.Elem(), path.Child("*"))
		delete(d.open, t)
	}
	return shape
}

func (d *deriver) object(t reflect.Type, path value.Path) *schema.Shape {
	shape, before := &schema.Shape{Kind: schema.ShapeObject, Fields: map[string]*schema.Shape{}}, d.paths
	d.open[t] = shape
	defer delete(d.open, t)
	for _, f := range structs.Fields(t) {
		at := path.Child(f.Name)
		shape.Fields[f.Name] = d.shape(f.Type, at)
		if f.Has("unordered") {
			shape.Fields[f.Name].Unordered = true
		}
		if f.Has("required") {
			shape.Required = append(shape.Required, f.Name)
		}
		d.property(f, at)
	}
	if d.loops[t] && d.paths > before {
		d.fault(t, "it contains itself, so tag the field that holds it and not its own fields")
	}
	return shape
}

func (d *deriver) property(f structs.Field, at value.Path) {
	d.checkOptions(at, f, "required", "createonly", "interrupts", "writeonly", "secret", "unordered", "name")
	note := func(list *[]value.Path, applies bool) {
		if applies {
			*list = append(*list, at)
			d.paths++
		}
	}
	note(&d.facts.CreateOnly, f.Has("createonly") || f.Has("name"))
	note(&d.facts.Interrupting, f.Has("interrupts"))
	note(&d.facts.WriteOnly, f.Has("writeonly"))
	note(&d.facts.Secret, f.Has("secret"))
	if f.Has("name") {
		if len(at) > 1 || d.facts.NameProperty != "" {
			d.fault(at, "only one top-level property can be the name")
		}
		d.facts.NameProperty = f.Name
	}
}

// attributes reads the fields of t, which inherit the options of the fields that lead to it.
func (d *deriver) attributes(t reflect.Type, prefix string, inherited []string) {
	d.open[t] = &schema.Shape{}
	defer delete(d.open, t)
	for _, f := range structs.Fields(t) {
		name := prefix + f.Name
		d.checkOptions(name, f, "identity", "stable", "echo", "secret", "ref")
		f.Options = slices.Concat(f.Options, inherited)
		switch kind, inner := kindOf(f.Type); {
		case kind != schema.ShapeObject:
			d.attribute(name, kind, f)
		case d.open[inner] != nil:
			d.fault(name, "an attribute cannot contain itself")
		default:
			d.attributes(inner, name+".", f.Options)
		}
	}
}

func (d *deriver) attribute(name string, kind schema.ShapeKind, f structs.Field) {
	a := schema.Attribute{Name: name, Secret: f.Has("secret")}
	if kind == schema.ShapeList {
		a.Kind = value.KindList
	} else if kind != schema.ShapeAny && kind != schema.ShapeMap {
		a.Kind = value.KindString
	}
	switch {
	case f.Has("identity"):
		a.Behaviour = schema.Identity
	case f.Has("stable"):
		a.Behaviour = schema.Stable
	case f.Has("echo"):
		a.Behaviour = schema.Echo
	}
	if f.Has("echo") {
		if a.Property = name; d.facts.Properties[name] == nil {
			d.fault(name, "there is no property of this name to echo")
		}
		a.Secret = a.Secret || slices.ContainsFunc(d.facts.Secret, func(p value.Path) bool { return p[0] == name })
	}
	if f.Has("ref") {
		if d.facts.Ref != nil {
			d.fault(name, "only one attribute can be the Ref")
		}
		d.facts.Ref, d.facts.RefMoves = []string{name}, a.Behaviour == schema.Moves || a.Behaviour == schema.Echo
	}
	d.facts.Attributes = append(d.facts.Attributes, a)
}

// flatten names the members of v, which is an encoded t, with dots.
func flatten(v value.Value, t reflect.Type, prefix string) (fields []value.Field) {
	for _, f := range structs.Fields(t) {
		member := v.Get(f.Name)
		if kind, inner := kindOf(f.Type); kind == schema.ShapeObject && member.Exists() {
			fields = append(fields, flatten(member, inner, prefix+f.Name+".")...)
		} else {
			fields = append(fields, value.Field{Key: prefix + f.Name, Value: member})
		}
	}
	return fields
}

// nest undoes flatten. It is absent if outputs has none of t's attributes.
func nest(outputs value.Value, t reflect.Type, prefix string) (v value.Value) {
	for _, f := range structs.Fields(t) {
		member := outputs.Get(prefix + f.Name)
		if kind, inner := kindOf(f.Type); kind == schema.ShapeObject && hasPrefix(outputs, prefix+f.Name+".") {
			member = nest(outputs, inner, prefix+f.Name+".")
		}
		if member.Exists() {
			v = v.With(f.Name, member)
		}
	}
	return v
}

func hasPrefix(outputs value.Value, prefix string) bool {
	for name := range outputs.Keys() {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
