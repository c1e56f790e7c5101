package sam

import (
	"cmp"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/suggest"
	"github.com/cfnset/cfnset/transform/sam/internal/py27"
)

// shape describes a struct of properties. Each of its fields is a node, named as SAM names the property,
// and its `sam` tag lists, with commas between:
//
//	a type     what it may be: string, bool, int, map or list, with | between several, and with list:T or map:T for
//	           a container of T, where / stands for |. With none, it may be anything.
//	required   it must be there
//	notnull    null will not do in place of the type
//	literal    a function will not do in place of the type
//	global     Globals may hold it
//	pass       the generated resource takes it as it is; pass=Name gives it another name there
//	given      it is passed only if it is given: not false, zero or empty
type shape struct {
	fields []field
	byName map[string]*field
}

type field struct {
	name, types, passAs                       string
	index                                     []int
	required, notNull, literal, global, given bool
}

// shapes remembers what reflection found; an entry never changes.
var shapes sync.Map

func shapeOf[P any]() *shape {
	t := reflect.TypeFor[P]()
	if known, ok := shapes.Load(t); ok {
		return known.(*shape)
	}
	sh := &shape{byName: map[string]*field{}}
	for _, f := range reflect.VisibleFields(t) {
		if !f.Anonymous {
			sh.fields = append(sh.fields, parseField(f))
		}
	}
	for i := range sh.fields {
		sh.byName[sh.fields[i].name] = &sh.fields[i]
	}
	shapes.Store(t, sh)
	return sh
}

func parseField(sf reflect.StructField) field {
	f := field{name: sf.Name, index: sf.Index}
	for option := range strings.SplitSeq(sf.Tag.Get("sam"), ",") {
		switch option, name, _ := strings.Cut(option, "="); option {
		case "required":
			f.required = true
		case "notnull":
			f.notNull = true
		case "literal":
			f.literal = true
		case "global":
			f.global = true
		case "given":
			f.given = true
		case "pass":
			f.passAs = cmp.Or(name, sf.Name)
		default:
			f.types = option
		}
	}
	return f
}

func (f *field) takes(v node) bool {
	isFunction := v.IsMap() && v.Len() == 1 // AWS's transform takes any map of one key for one
	return f.types == "" || isFunction && !f.literal || conforms(v, f.types)
}

// decode reads the map n into a struct of properties, in which null is absent, and reports whether all was well.
// Messages call n by its path, which is "" for the properties of a resource or an event.
func decode[P any](s *scope, path string, n node) (*P, bool) {
	p, sh, before := new(P), shapeOf[P](), len(s.mistakes)
	if n != nil && !s.expect(n, cmp.Or(path, "it"), "map") {
		return p, false
	}
	if path != "" {
		path += "."
	}
	target, partial := reflect.ValueOf(p).Elem(), n.IsUnknown()
	for key, v := range n.Fields() {
		switch f := sh.byName[key]; {
		case s.isMacro(key):
			partial = true
		case key == managedKey:
		case f == nil:
			s.report(v, "%s%s is not a known property", path, key).Hint = suggest.Hint(key, sh.names())
		case v.Kind() != value.KindNull || f.notNull:
			if !f.takes(v) {
				s.expect(v, path+key, f.types)
			}
			target.FieldByIndex(f.index).Set(reflect.ValueOf(v))
		}
	}
	for i := range sh.fields {
		if f := &sh.fields[i]; f.required && !partial && n.Get(f.name) == nil {
			s.fail(n, "%s%s is required", path, f.name)
		}
	}
	return p, len(s.mistakes) == before
}

// pick is decode for a map whose other keys are no mistake.
func pick[P any](s *scope, path string, n node) (*P, bool) {
	if !n.IsMap() {
		return decode[P](s, path, n)
	}
	known, sh := obj().At(n), shapeOf[P]()
	for key, v := range n.Fields() {
		if sh.byName[key] != nil {
			known.Set(key, v)
		}
	}
	return decode[P](s, path, known)
}

func (sh *shape) names() iter.Seq[string] { return slices.Values(slices.Sorted(maps.Keys(sh.byName))) }

// pass sets in the map to each of p's properties that is tagged pass, and returns the map.
func pass[P any](p *P, to node) node {
	from, sh := reflect.ValueOf(p).Elem(), shapeOf[P]()
	for i := range sh.fields {
		if f := &sh.fields[i]; f.passAs != "" {
			if v, _ := reflect.TypeAssert[node](from.FieldByIndex(f.index)); !f.given || v.Given() {
				to.Set(f.passAs, v)
			}
		}
	}
	return to
}

// trueUnlessSet reads a setting that is on by default.
func trueUnlessSet(settings node, key string) bool {
	return !settings.Has(key) || settings.Get(key).Given()
}

var typeWords = strings.NewReplacer("|", " or ", "/", " or ", ":", " whose members are each ",
	"string", "a string", "bool", "true or false", "int", "an integer", "map", "a map", "list", "a list")

// expect reports whether v has one of the types, written as in a shape. If not, that is a mistake or is put off.
func (s *scope) expect(v node, name, types string) bool {
	ok := conforms(v, types)
	if !ok && !s.putOff(v, name) {
		s.fail(v, "%s must be %s", name, typeWords.Replace(types))
	}
	return ok
}

// expectGiven reports whether v is given and has one of the types. It is a mistake if it is given and has none.
func (s *scope) expectGiven(v node, name, types string) bool {
	return v.Given() && s.expect(v, name, types)
}

// oneOf reports whether v is one of the strings. If not, that is a mistake or is put off.
func (s *scope) oneOf(v node, name string, options ...string) bool {
	ok := v.Is(options...)
	if !ok && !s.putOff(v, name) {
		s.fail(v, "%s must be %s", name, strings.Join(options, " or "))
	}
	return ok
}

func conforms(v node, types string) bool {
	if v.IsUnknown() {
		return true
	}
	for option := range strings.SplitSeq(types, "|") {
		option, members, _ := strings.Cut(option, ":")
		if hasType(v, option) && (members == "" || membersConform(v, strings.ReplaceAll(members, "/", "|"))) {
			return true
		}
	}
	return false
}

func membersConform(container node, types string) bool {
	ok := true
	container.Rewrite(func(member node) node {
		ok = ok && conforms(member, types)
		return member
	})
	return ok
}

func hasType(v node, name string) bool {
	switch v.Kind() {
	case value.KindBool:
		return name == "bool" || name == "int" // as Python has it
	case value.KindNumber:
		_, isInt := py27.Number(v.Text())
		return name == "int" && isInt
	}
	return name == v.Kind().String()
}
