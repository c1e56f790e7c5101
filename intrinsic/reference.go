package intrinsic

import (
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/suggest"
)

var ref = &Func{
	Name: "Ref", Usage: "the name of a parameter or a resource", Partial: true,
	Apply: func(env Env, args []value.Value) (value.Value, error) {
		if !isText(args[0]) {
			return value.Value{}, ErrUsage
		}
		return byName(args[0], env.Ref)
	},
}

var getAtt = &Func{
	Name: "Fn::GetAtt", Usage: `a resource and an attribute, as [Resource, Attribute] or "Resource.Attribute"`,
	Partial: true,
	Apply: func(env Env, args []value.Value) (value.Value, error) {
		operand := args[0]
		resource, attribute := operand.Index(0), operand.Index(1)
		switch {
		case operand.Kind() == value.KindString:
			return byName(operand, func(dotted string) (value.Value, error) {
				resource, attribute, _ := strings.Cut(dotted, ".")
				return readAttribute(env, resource, attribute)
			})
		case operand.Kind() == value.KindUnknown:
			return value.Value{}, ErrWait
		case operand.Len() != 2 || !isText(resource) || !isText(attribute):
			return value.Value{}, ErrUsage
		}
		v, err := byName(resource, func(resource string) (value.Value, error) {
			if attribute.Known() {
				return byName(attribute, func(name string) (value.Value, error) { return readAttribute(env, resource, name) })
			}
			// Which attribute is not known, but the resource is still needed, and may change.
			whole, err := env.GetAtt(resource, AnyAttribute)
			return value.Apply(value.Call{Func: "Fn::GetAtt", Args: []value.Value{whole, attribute}}), err
		})
		return mark(v, args, true), err
	},
}

// AnyAttribute is what [Env.GetAtt] is asked for when the attribute's name is itself unknown.
const AnyAttribute = "*"

func readAttribute(env Env, resource, attribute string) (value.Value, error) {
	if resource == "" || attribute == "" {
		return value.Value{}, ErrUsage
	}
	return env.GetAtt(resource, attribute)
}

// byName reads what a computed name stands for.
func byName(name value.Value, read func(string) (value.Value, error)) (value.Value, error) {
	if choice, ok := name.Choice(); ok {
		return mapChoice(choice, func(name value.Value) (value.Value, error) { return byName(name, read) })
	}
	if !name.Known() {
		return value.Value{}, ErrWait
	}
	v, err := read(name.Text())
	if err != nil && name.IsSecret() {
		err = fault(template.ErrUnresolvedReference, name, "nothing is named %v", name)
	}
	return v, err
}

// mapChoice is Choice.Map for a function that can fail. It stops at the first error.
func mapChoice(c value.Choice, f func(value.Value) (value.Value, error)) (_ value.Value, err error) {
	mapped := c.Map(func(outcome value.Value) value.Value {
		if err == nil {
			outcome, err = f(outcome)
		}
		return outcome
	})
	return mapped, err
}

var findInMap = &Func{
	Name: "Fn::FindInMap", Usage: "[mapping, key, key] and, if wanted, {DefaultValue: value}",
	MinArgs: 3, MaxArgs: 4, Partial: true,
	Apply: func(env Env, args []value.Value) (value.Value, error) {
		name, keys := args[0], args[:3]
		if !isText(name) || !isText(keys[1]) || !isText(keys[2]) {
			return value.Value{}, ErrUsage
		}
		search := mappingSearch{env: env}
		if len(args) == 4 {
			fallback := args[3].Get("DefaultValue")
			if args[3].Kind() != value.KindMap || args[3].With("DefaultValue", value.Value{}).Len() > 0 {
				return value.Value{}, ErrUsage
			}
			search.fallback = &fallback
		}
		mappings := env.Mappings()
		if name.Known() && !mappings.Get(name.Text()).Exists() && !mappings.Get(transform).Exists() {
			return value.Value{}, missing(template.ErrUnresolvedMapping, keys, 0, mappings)
		}
		v, found := search.find(mappings, keys)
		if found || search.err != nil {
			return v, search.err
		}
		level, within := 0, mappings
		for ; level < 2 && keys[level].Known() && within.Get(keys[level].Text()).Exists(); level++ {
			within = within.Get(keys[level].Text())
		}
		return value.Value{}, missing(ErrMissingKey, keys, level, within)
	},
}

// missing reports that the key at the given level is not within its map.
func missing(kind error, keys []value.Value, level int, within value.Value) error {
	d := fault(kind, value.Value{}, "Fn::FindInMap: mapping %v has no entry %v.%v", keys[0], keys[1], keys[2])
	if level == 0 && keys[0].Known() {
		d.Message = "Fn::FindInMap: there is no mapping " + keys[0].String()
	}
	d.Subject = keys[0].String() + "::" + keys[1].String() + "::" + keys[2].String()
	if key := keys[level]; !key.IsSecret() && key.Known() {
		d.Hint = suggest.Hint(key.Text(), within.Keys())
	}
	return d
}

// transform is left in a mapping when a snippet or a macro cannot be reached.
const transform = template.TransformKey

type mappingSearch struct {
	env      Env
	fallback *value.Value
	err      error
}

// find follows the keys. An unknown key gives a choice among the entries that it can reach.
func (s *mappingSearch) find(within value.Value, keys []value.Value) (_ value.Value, found bool) {
	switch {
	case s.err != nil:
		return value.Value{}, false
	case !within.Exists() && s.fallback != nil:
		return s.fallback.Because(within.Causes()...), true
	case !within.Exists():
		return value.Value{}, false
	case within.Kind() == value.KindUnknown: // the result of a transform that cannot be reached
		return value.Apply(value.Call{Func: "Fn::FindInMap", Args: append([]value.Value{within}, keys...)}), true
	case len(keys) == 0:
		s.err = s.env.Spend(within.Size())
		return within, true
	case within.Get(transform).Exists() && !within.Get(keys[0].Text()).Exists(): // the entry may come from there
		source := within
		if keys[0].Known() { // the entries beside it do not matter
			source = within.Get(transform)
		}
		return s.find(value.Apply(value.Call{Func: transform, Args: []value.Value{source}}), keys)
	case keys[0].Known():
		return s.find(within.Get(keys[0].Text()), keys[1:])
	}
	choice := value.Choice{On: keys[0], Default: s.fallback}
	s.err = s.env.Spend(within.Len(), 0)
	for key, entry := range within.Fields() {
		if v, ok := s.find(entry, keys[1:]); ok {
			choice.Cases = append(choice.Cases, value.Field{Key: key, Value: v})
		}
	}
	return value.Choose(choice), len(choice.Cases) > 0 || s.fallback != nil
}
