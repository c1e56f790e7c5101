package intrinsic

import (
	"slices"

	"github.com/cfnset/cfnset/changeset/value"
)

var condition = &Func{
	Name: "Condition", Usage: "the name of a condition", Lazy: true,
	Apply: func(env Env, args []value.Value) (value.Value, error) {
		name := args[0]
		if inner := name.Get("Condition"); inner.Exists() { // as the SAM transform sometimes writes it
			name = inner
		}
		if !name.IsScalar() {
			return value.Value{}, ErrUsage
		}
		return env.Condition(name.Text())
	},
}

var never = value.Bool(false)

var ifFunc = &Func{
	Name: "Fn::If", Usage: "[condition name, value if true, value if false]", MinArgs: 3, MaxArgs: 3, Lazy: true,
	Apply: func(env Env, args []value.Value) (value.Value, error) {
		test, err := condition.Apply(env, args)
		if err != nil {
			return value.Value{}, err
		}
		if truth, known := test.Bool(); known {
			taken, other := args[1], args[2]
			if !truth {
				taken, other = other, taken
			}
			env.Branch(other, never)
			// A condition's secret mark stays behind: which resources exist shows its value anyway.
			return env.Eval(taken).Because(test.Causes()...), nil
		}
		yes, no := env.Branch(args[1], test), env.Branch(args[2], Not(test))
		if call, ok := test.Call(); ok && call.Func == "Fn::Not" {
			test, yes, no = Not(test), no, yes
		}
		cases := []value.Field{{Key: "true", Value: yes}, {Key: "false", Value: no}}
		return value.Choose(value.Choice{On: test, Cases: cases}), nil
	},
}

// Not negates a boolean that may be unknown, and keeps its marks.
func Not(v value.Value) value.Value {
	var result value.Value
	if truth, known := v.Bool(); known {
		result = value.Bool(!truth)
	} else if call, ok := v.Call(); ok && call.Func == "Fn::Not" && len(call.Args) == 1 {
		result = call.Args[0]
	} else {
		result = value.Apply(value.Call{Func: "Fn::Not", Args: []value.Value{v}, Type: value.KindBool, Injective: true})
	}
	return mark(result, []value.Value{v}, false)
}

// IsBool reports whether v is a boolean, or an unknown that may become one.
func IsBool(v value.Value) bool {
	_, known := v.Bool()
	return known || !v.Known() && isText(v)
}

var not = &Func{
	Name: "Fn::Not", Usage: "a list of one condition", MinArgs: 1, MaxArgs: 1, Result: value.KindBool, Partial: true,
	Apply: func(_ Env, args []value.Value) (value.Value, error) {
		if !IsBool(args[0]) {
			return value.Value{}, ErrUsage
		}
		return Not(args[0]), nil
	},
}

var and, or = connective("Fn::And", false), connective("Fn::Or", true)

// connective returns the function whose result is decisive as soon as one operand is.
func connective(name string, decisive bool) *Func {
	return &Func{
		Name: name, Usage: "a list of 2 to 10 conditions", MinArgs: 2, MaxArgs: 10, Result: value.KindBool, Partial: true,
		Apply: func(_ Env, args []value.Value) (value.Value, error) {
			if !slices.ContainsFunc(args, func(v value.Value) bool { return !IsBool(v) }) {
				return connect(name, decisive, args), nil
			}
			return value.Value{}, ErrUsage
		},
	}
}

// And returns whether all the booleans, which may be unknown, are true.
func And(operands ...value.Value) value.Value {
	return mark(connect("Fn::And", false, operands), operands, false)
}

func connect(name string, decisive bool, operands []value.Value) value.Value {
	var open []value.Value
	for _, v := range operands {
		if truth, known := v.Bool(); !known {
			open = append(open, v)
		} else if truth == decisive {
			return value.Bool(decisive)
		}
	}
	switch len(open) {
	case 0:
		return value.Bool(!decisive)
	case 1:
		return open[0]
	}
	return value.Apply(value.Call{Func: name, Args: open, Type: value.KindBool, Commutative: true})
}

var equals = &Func{
	Name: "Fn::Equals", Usage: "a list of two strings", MinArgs: 2, MaxArgs: 2, Result: value.KindBool,
	Partial: true, Commutative: true,
	Apply: func(_ Env, args []value.Value) (value.Value, error) {
		a, b := args[0], args[1]
		for _, v := range args {
			if v.Exists() && !isText(v) {
				return value.Value{}, ErrUsage
			}
		}
		if a.Known() {
			a, b = b, a
		}
		if !b.Known() {
			return equal(a, b)
		}
		// Case by case, so that an edit to a mapping which leaves every answer as it was changes no condition.
		return distribute(a, func(a value.Value) (value.Value, error) { return equal(a, b) })
	},
}

func equal(a, b value.Value) (value.Value, error) {
	switch likeness := value.Compare(a, b); {
	case likeness == value.Same:
		return value.Bool(true), nil
	// A fresh value differs from its own past, which says nothing of the other operand.
	case likeness == value.Differs && !waitsForFresh(a) && !waitsForFresh(b), b.IsScalar() && b.Text() == "" && neverEmpty(a):
		return value.Bool(false), nil
	}
	return value.Value{}, ErrWait
}

func waitsForFresh(v value.Value) bool {
	return !v.Known() && slices.ContainsFunc(v.Waits(), func(o value.Origin) bool { return o.Age == value.Fresh })
}

// neverEmpty settles the common test of whether a nested stack was given an id, or a text that holds one.
func neverEmpty(text value.Value) bool {
	return slices.ContainsFunc(pieces(text), func(piece value.Value) bool {
		origin, _ := piece.Origin()
		return piece.Text() != "" || origin.Class != "" || origin.Kind == value.OriginResource && origin.Detail == ""
	})
}

var (
	contains = membership("Fn::Contains", "[list, string]", false, func(list, s value.Value) bool {
		return within(value.List(s), list)
	})
	eachMemberEquals = membership("Fn::EachMemberEquals", "[list, string]", false, func(list, s value.Value) bool {
		return within(list, value.List(s))
	})
	eachMemberIn = membership("Fn::EachMemberIn", "[list to check, list of allowed values]", true, within)
)

func membership(name, usage string, secondIsList bool, test func(list, other value.Value) bool) *Func {
	return &Func{
		Name: name, Usage: usage, MinArgs: 2, MaxArgs: 2, Result: value.KindBool,
		Apply: func(_ Env, args []value.Value) (value.Value, error) {
			list := args[0]
			if list.IsScalar() { // as Fn::ValueOf gives for a parameter that is not a list
				list = value.List(list)
			}
			if !isList(list) || isList(args[1]) != secondIsList {
				return value.Value{}, ErrUsage
			}
			return value.Bool(test(list, args[1])), nil
		},
	}
}

// within reports whether every item of list is among those allowed.
func within(list, allowed value.Value) bool {
	texts := make(map[string]bool, allowed.Len())
	for item := range allowed.Values() {
		texts[item.Text()] = true
	}
	for item := range list.Values() {
		if !texts[item.Text()] {
			return false
		}
	}
	return true
}
