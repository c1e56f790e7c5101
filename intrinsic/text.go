package intrinsic

import (
	"encoding/base64"
	"errors"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

var sub = &Func{
	Name: "Fn::Sub", Usage: "a string, or [string, {variables}]", Partial: true,
	Apply: func(env Env, args []value.Value) (value.Value, error) {
		text, vars := args[0], value.Value{}
		if text.Kind() == value.KindList {
			text, vars = args[0].Index(0), args[0].Index(1)
			if args[0].Len() != 2 || vars.Kind() != value.KindMap && vars.Kind() != value.KindUnknown {
				return value.Value{}, ErrUsage
			}
		}
		switch {
		case !isText(text):
			return value.Value{}, ErrUsage
		case !text.Known() || vars.Kind() == value.KindUnknown:
			return value.Value{}, ErrWait
		}
		v, err := substitute(env, text.Text(), vars)
		if err != nil && text.IsSecret() {
			err = fault(template.ErrMalformedIntrinsic, text, "Fn::Sub cannot fill in the secret text")
		}
		return mark(v, []value.Value{text}, false), err
	},
}

// substitute fills in every variable, and reports all those that it cannot.
func substitute(env Env, text string, vars value.Value) (value.Value, error) {
	var errs []error
	parts := make([]value.Value, 0, 4)
	for segment := range Segments(text) {
		if !segment.Variable {
			parts = append(parts, value.String(segment.Text))
			continue
		}
		v, err := variable(env, segment.Text, vars)
		if err != nil {
			errs = append(errs, err)
			v = value.Unknown(value.Origin{Kind: value.OriginFault, Name: segment.Text})
		}
		parts = append(parts, v)
	}
	v, err := concat(env, parts)
	if err == nil && len(errs) > 0 {
		return v, errors.Join(errs...)
	}
	return v, err
}

func variable(env Env, name string, vars value.Value) (v value.Value, err error) {
	resource, attribute, dotted := strings.Cut(name, ".")
	switch v = vars.Get(name); {
	case v.Exists():
	case dotted:
		v, err = readAttribute(env, resource, attribute)
	default:
		v, err = env.Ref(name)
	}
	switch {
	case err != nil:
		return v, err
	case !v.Exists():
		return value.String("").Because(v.Causes()...), nil
	case !isText(v):
		return v, fault(template.ErrMalformedIntrinsic, value.String(name),
			"Fn::Sub: ${%s} is a %v, not a string", name, v.Type())
	}
	return v, nil
}

// concat is value.Concat within the limits, which text that doubles at each step would soon pass.
func concat(env Env, parts []value.Value) (value.Value, error) {
	values, size := len(parts), 0
	for _, part := range parts {
		size += len(part.Text())
		for _, inner := range part.Parts() {
			values, size = values+1, size+len(inner.Text())
		}
	}
	if err := env.Spend(values, size); err != nil {
		return value.Value{}, err
	}
	return value.Concat(parts...), nil
}

var join = &Func{
	Name: "Fn::Join", Usage: "[delimiter, list of strings]", MinArgs: 2, MaxArgs: 2, Result: value.KindString,
	Partial: true,
	Apply: func(env Env, args []value.Value) (value.Value, error) {
		delimiter, list := args[0], args[1]
		if !isText(delimiter) || !isList(list) {
			return value.Value{}, ErrUsage
		}
		return distribute(list, func(list value.Value) (value.Value, error) { return joinItems(env, delimiter, list) })
	},
}

func joinItems(env Env, delimiter, list value.Value) (value.Value, error) {
	if list.Kind() != value.KindList {
		if call, ok := list.Call(); ok && call.Func == split.Name && value.Equal(call.Args[0], delimiter) {
			return call.Args[1], nil
		}
		return value.Value{}, ErrWait
	}
	parts := make([]value.Value, 0, 2*list.Len())
	settled := true
	for i, item := range list.Items() {
		if !isText(item) {
			return value.Value{}, ErrUsage
		}
		if i > 0 && (delimiter.Text() != "" || !delimiter.Known()) {
			parts = append(parts, delimiter)
		}
		parts = append(parts, item)
		settled = settled && !item.MayBeAbsent()
	}
	// An item that may be absent takes its delimiter with it.
	if !settled && len(parts) > list.Len() {
		return value.Value{}, ErrWait
	}
	return concat(env, parts)
}

// distribute applies f to v, or to each outcome if v is a choice, so that the result is as well known as they are.
func distribute(v value.Value, f func(value.Value) (value.Value, error)) (value.Value, error) {
	choice, ok := v.Choice()
	if !ok {
		return f(v)
	}
	result, err := mapChoice(choice, func(outcome value.Value) (value.Value, error) {
		result, err := distribute(outcome, f)
		return mark(result, []value.Value{outcome}, false), err
	})
	if err != nil && !errors.Is(err, template.ErrLimit) {
		err = ErrWait // the outcome at fault may not be the one taken
	}
	return result, err
}

var base64Func = &Func{
	Name: "Fn::Base64", Usage: "a string", Result: value.KindString, Injective: true,
	Apply: func(env Env, args []value.Value) (value.Value, error) {
		if !args[0].IsScalar() {
			return value.Value{}, ErrUsage
		}
		text := args[0].Text()
		if err := env.Spend(1, base64.StdEncoding.EncodedLen(len(text))); err != nil {
			return value.Value{}, err
		}
		return value.String(base64.StdEncoding.EncodeToString([]byte(text))), nil
	},
}

var toJSONString = &Func{
	Name: "Fn::ToJsonString", Usage: "a map or a list", Result: value.KindString, Partial: true,
	Apply: func(env Env, args []value.Value) (value.Value, error) {
		data := args[0]
		if data.IsScalar() || data.Kind() == value.KindNull || !data.Exists() {
			return value.Value{}, ErrUsage
		}
		if err := env.Spend(jsonSize(data)); err != nil {
			return value.Value{}, err
		}
		result := value.String(string(data.Reveal().AppendJSON(nil)))
		if !data.Known() {
			// The order of keys and the kinds of scalars show in the text, though comparison ignores them.
			layout := value.String(string(outline(data).Reveal().AppendJSON(nil)))
			result = value.Apply(value.Call{
				Func: "Fn::ToJsonString", Args: []value.Value{layout, data}, Type: value.KindString, Injective: true,
			})
		}
		return mark(result, args, true), nil
	},
}

// jsonSize returns the values in v, and about the bytes that it takes as JSON.
func jsonSize(v value.Value) (values, size int) {
	values, size = 1, len(v.Text())+strings.Count(v.Text(), `"`)+strings.Count(v.Text(), `\`)
	for member := range v.Values() {
		n, s := jsonSize(member)
		values, size = values+n, size+s
	}
	return values, size
}

// outline returns v with each scalar and unknown replaced by its kind.
func outline(v value.Value) value.Value {
	if v.Kind() != value.KindList && v.Kind() != value.KindMap {
		if kind := v.Type(); kind == value.KindBool || kind == value.KindNumber {
			return value.String(kind.String())
		}
		return value.String("")
	}
	return v.Rewrite(func(_ string, member value.Value) value.Value { return outline(member) })
}
