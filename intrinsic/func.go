// Package intrinsic implements Ref and the Fn:: functions as pure functions of values.
//
// A function only says what it does with its arguments. [Func.Call] evaluates them, waits for those that are unknown,
// and passes secret marks and causes on to the result, for built-in functions and callers' own alike.
package intrinsic

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// Faults that depend on values, and so do not count in a branch that is not taken.
var (
	ErrOutOfRange = fmt.Errorf("%w: out of range", template.ErrMalformedIntrinsic)
	ErrMissingKey = fmt.Errorf("%w: missing key", template.ErrUnresolvedMapping)
)

// Env is what a function can see of the template and the world. Package preproc implements it.
type Env interface {
	// Eval evaluates an expression. A fault in it is reported there, and its value is unknown.
	Eval(expr value.Value) value.Value
	// Branch is Eval for an expression that counts only if taken, a boolean that may be unknown, is true.
	Branch(expr, taken value.Value) value.Value
	// Ref returns a parameter, a pseudo parameter, a loop variable or a resource's id.
	Ref(name string) (value.Value, error)
	GetAtt(resource, attribute string) (value.Value, error)
	Condition(name string) (value.Value, error)
	// Mappings returns the template's Mappings section.
	Mappings() value.Value
	// Lookup asks about something outside the stack. What cannot be known comes back unknown.
	Lookup(Query) (value.Value, error)
	// Spend counts values and bytes of text that are about to be made, and refuses past the limits.
	Spend(values, text int) error
}

// Func is an intrinsic function.
type Func struct {
	Name  string // as in a template: "Fn::Upper"
	Usage string // completes "Fn::Upper takes ..." in errors
	// MinArgs and MaxArgs bound the length of the operand, which must then be a list. If both are zero,
	// the operand as a whole is the one argument.
	MinArgs, MaxArgs int
	Result           value.Kind // the kind of the result, if that is fixed
	// Apply computes the result. Its errors must not show secrets: format a value with %v, not its Text.
	Apply func(env Env, args []value.Value) (value.Value, error)

	// Partial functions are applied to unknown arguments too, and may answer [ErrWait]. They build the result from
	// the members of their arguments, so only the marks on the arguments themselves are passed on.
	Partial bool
	// Lazy functions are Partial, and evaluate their arguments themselves.
	Lazy bool
	// Injective and Commutative sharpen the comparison of unknown results; see [value.Call].
	Injective, Commutative bool
}

// Errors for Apply to return as they are.
var (
	// ErrWait says that the result cannot be known yet.
	ErrWait = errors.New("the result is not yet known")
	// ErrUsage says that the arguments are not of the form in Func.Usage.
	ErrUsage = errors.New("wrong arguments")
)

// Call applies f to its operand as written in the template. Along with an error comes an unknown that stands for the
// result, so that evaluation can go on and two sides with the same fault compare equal.
func (f *Func) Call(env Env, operand value.Value) (value.Value, error) {
	var args []value.Value
	switch n := operand.Len(); {
	case f.MaxArgs == 0:
		args = []value.Value{operand}
	case operand.Kind() != value.KindList || n < f.MinArgs || n > f.MaxArgs:
		return f.pending([]value.Value{operand}), f.misused()
	default:
		args = slices.AppendSeq(make([]value.Value, 0, n), operand.Values())
	}
	known := true
	if !f.Lazy {
		for i := range args {
			args[i] = env.Eval(args[i])
			known = known && args[i].Known()
		}
	}
	if !known && !f.Partial {
		return f.pending(args), nil
	}
	result, err := f.Apply(env, args)
	switch {
	case err == nil:
		return mark(result, args, !f.Partial && !f.Lazy), nil
	case errors.Is(err, ErrWait):
		err = nil
	case errors.Is(err, ErrUsage):
		err = f.misused()
	}
	return f.pending(args), err
}

func (f *Func) misused() error {
	return &template.Diagnostic{Kind: template.ErrMalformedIntrinsic, Message: f.Name + " takes " + f.Usage}
}

// pending returns the unknown result of f.
func (f *Func) pending(args []value.Value) value.Value {
	call := value.Call{Func: f.Name, Args: args, Type: f.Result, Injective: f.Injective, Commutative: f.Commutative}
	return mark(value.Apply(call), args, true)
}

// mark passes the secret marks and causes of the arguments on to the result; if deep, those within them too.
func mark(result value.Value, args []value.Value, deep bool) value.Value {
	for _, arg := range args {
		if arg.IsSecret() || deep && arg.HasSecret() {
			result = result.Secret()
		}
		if deep {
			result = result.Because(arg.AllCauses()...)
		} else {
			result = result.Because(arg.Causes()...)
		}
	}
	return result
}

// isText reports whether v is a scalar, or an unknown that may become one.
func isText(v value.Value) bool {
	return v.IsScalar() || v.Kind() == value.KindUnknown && v.Type() != value.KindList && v.Type() != value.KindMap
}

// isList reports whether v is a list, or an unknown that may become one.
func isList(v value.Value) bool {
	return v.Type() == value.KindList || v.Kind() == value.KindUnknown && v.Type() == value.KindAbsent
}

// fault returns an error about subject, which is masked if it is secret.
func fault(kind error, subject value.Value, format string, args ...any) *template.Diagnostic {
	return &template.Diagnostic{Kind: kind, Subject: subject.String(), Message: fmt.Sprintf(format, args...)}
}
