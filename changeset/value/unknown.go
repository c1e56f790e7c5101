package value

import (
	"slices"
	"strings"
	"sync/atomic"
)

// OriginKind tells what sort of thing an unknown waits for.
type OriginKind string

// The kinds of origin. Look-ups outside the stack add their own, such as "export".
const (
	OriginResource  OriginKind = "resource"  // Name is the address, and Detail the attribute, "" for Ref
	OriginParameter OriginKind = "parameter" // a parameter with no value
	OriginFault     OriginKind = "fault"     // an expression that cannot be evaluated
)

// Age tells how an unknown relates to the value that the same origin had before.
type Age uint8

// The ages.
const (
	Steady    Age = iota // it is the same
	Unsettled            // it may or may not be the same
	Fresh                // it is new, and differs from whatever stood in its place
)

// Origin is the identity of an unknown that is not computed from others.
type Origin struct {
	Kind         OriginKind
	Name, Detail string
	Type         Kind // what it will be; KindAbsent if even that is unknown
	Age          Age
	// Class, if set, promises that origins of this class with different names have different values,
	// as the ids of two subnets do.
	Class string
}

// Choice is an unknown that will be one of several values, as when the condition of an Fn::If is unknown.
type Choice struct {
	On      Value   // the unknown whose text picks the case
	Cases   []Field // a case may be absent
	Default *Value  // for any other text; nil if that would be an error
}

// Call is an unknown that a function will compute.
type Call struct {
	Func        string
	Args        []Value
	Type        Kind // as in Origin
	Injective   bool // changing the last argument alone changes the result
	Commutative bool // the order of the arguments does not matter
}

// term is an unknown. One of origin, parts, choice and call is set.
type term struct {
	typ    Kind
	origin *Origin
	parts  []Value
	choice *Choice
	call   *Call
	last   *atomic.Pointer[verdict]
}

func (v Value) term() *term {
	if v.Kind() != KindUnknown {
		return nil
	}
	return v.n.rare().term
}

// operands returns the values that t is computed from.
func (t *term) operands() []Value {
	switch {
	case t.call != nil:
		return t.call.Args
	case t.choice != nil:
		return append([]Value{t.choice.On}, t.choice.outcomes()...)
	}
	return t.parts
}

func (c *Choice) outcomes() []Value {
	all := make([]Value, 0, len(c.Cases)+1)
	for _, f := range c.Cases {
		all = append(all, f.Value)
	}
	if c.Default != nil {
		all = append(all, *c.Default)
	}
	return all
}

// Map returns the value that c picks once f is applied to each of its outcomes.
func (c Choice) Map(f func(outcome Value) Value) Value {
	c.Cases = slices.Clone(c.Cases)
	for i := range c.Cases {
		c.Cases[i].Value = f(c.Cases[i].Value)
	}
	if c.Default != nil {
		c.Default = new(f(*c.Default))
	}
	return Choose(c)
}

// newUnknown returns the value of t, with the marks and causes of its operands.
func newUnknown(t term) Value {
	all := &struct {
		node
		own  rare
		t    term
		last atomic.Pointer[verdict]
	}{node: node{kind: KindUnknown, flags: hasUnknown}, t: t}
	all.own.term, all.t.last = &all.t, &all.last
	all.setRare(&all.own)
	var causes []Cause
	for _, operand := range t.operands() {
		if operand.n != nil {
			all.flags |= operand.n.flags & (hasSecret | References)
		}
		causes = operand.appendCauses(causes)
	}
	if causes != nil {
		all.flags |= hasCauses
		all.own.causes = mergeCauses(nil, causes)
	}
	return Value{&all.node}
}

// Unknown returns the value that o will have.
func Unknown(o Origin) Value { return newUnknown(term{typ: o.Type, origin: &o}) }

// Apply returns the value that c will compute.
func Apply(c Call) Value {
	c.Args = slices.Clone(c.Args)
	return newUnknown(term{typ: c.Type, call: &c})
}

// Choose returns the value that c will pick, which is known if all its outcomes are the same.
func Choose(c Choice) Value {
	c.Cases = slices.Clone(c.Cases)
	if c.Default != nil {
		c.Default = new(*c.Default)
	}
	outcomes := c.outcomes()
	t, alike, optional := term{choice: &c}, len(outcomes) > 0, false
	var types []Kind
	for _, o := range outcomes {
		alike = alike && o.HasSecret() == outcomes[0].HasSecret() && Equal(o, outcomes[0])
		optional = optional || o.MayBeAbsent()
		if o.IsScalar() {
			types = append(types, KindString)
		} else if o.Exists() {
			types = append(types, o.Type())
		}
	}
	if types = slices.Compact(types); len(types) == 1 {
		t.typ = types[0]
	}
	v := newUnknown(t)
	if alike {
		return outcomes[0].Because(v.Causes()...)
	}
	if optional {
		v.n.flags |= mayBeAbsent
	}
	return v
}

// Concat joins scalars and unknown strings. The result is a string if all are known, and otherwise a normalised run
// of known and unknown parts, so that it does not matter how the same text was put together. It keeps their secret
// marks and causes.
func Concat(parts ...Value) Value {
	var (
		run     []Value
		text    strings.Builder
		flushed int // how much of the text is in the run
		secret  bool
		causes  []Cause
	)
	flush := func() {
		if text.Len() > flushed {
			run, flushed = append(run, String(text.String()[flushed:])), text.Len()
		}
	}
	size := 0
	for _, part := range parts {
		size += len(part.Text())
	}
	text.Grow(size)
	for i, part := range parts {
		secret = secret || part.IsSecret()
		causes = part.appendCauses(causes)
		pieces := parts[i : i+1]
		if t := part.term(); t != nil && t.parts != nil {
			pieces = t.parts
		}
		for _, piece := range pieces {
			if piece.Kind() == KindUnknown {
				flush()
				run = append(run, piece)
			} else {
				text.WriteString(piece.Text())
			}
		}
	}
	var v Value
	if run == nil {
		v = String(text.String())
	} else if flush(); len(run) == 1 {
		v = run[0]
	} else {
		v = newUnknown(term{typ: KindString, parts: run})
	}
	if secret {
		v = v.Secret()
	}
	return v.Because(causes...)
}

// Known reports whether v holds no unknown at any depth.
func (v Value) Known() bool { return !v.Holds(hasUnknown) }

// Type returns v's kind, or for an unknown the kind that it will have: KindAbsent if that is unknown too.
func (v Value) Type() Kind {
	if t := v.term(); t != nil {
		return t.typ
	}
	return v.Kind()
}

// MayBeAbsent reports whether v is absent, or is an unknown that may turn out so.
func (v Value) MayBeAbsent() bool { return !v.Exists() || v.Holds(mayBeAbsent) }

// Origin returns the origin of a value made by [Unknown].
func (v Value) Origin() (Origin, bool) {
	if t := v.term(); t != nil && t.origin != nil {
		return *t.origin, true
	}
	return Origin{}, false
}

// Parts returns the run of an unknown made by [Concat], or nil. The parts of a secret are secret.
func (v Value) Parts() []Value {
	if t := v.term(); t != nil {
		return v.exposed(t.parts)
	}
	return nil
}

// Call returns the call of a value made by [Apply]. The arguments of a secret are secret.
func (v Value) Call() (Call, bool) {
	t := v.term()
	if t == nil || t.call == nil {
		return Call{}, false
	}
	c := *t.call
	c.Args = v.exposed(c.Args)
	return c, true
}

// Choice returns the choice of a value made by [Choose]. The outcomes of a secret are secret.
func (v Value) Choice() (Choice, bool) {
	t := v.term()
	if t == nil || t.choice == nil {
		return Choice{}, false
	}
	c := Choice{On: t.choice.On, Cases: slices.Clone(t.choice.Cases)}
	for i, outcome := range v.exposed(t.choice.outcomes()) {
		if i < len(c.Cases) {
			c.Cases[i].Value = outcome
		} else {
			c.Default = &outcome
		}
	}
	return c, true
}

// exposed returns a copy of v's operands that is safe to hand out.
func (v Value) exposed(operands []Value) []Value {
	operands = slices.Clone(operands)
	if v.IsSecret() {
		for i := range operands {
			operands[i] = operands[i].Secret()
		}
	}
	return operands
}

// Waits returns the origins of all that is unknown in v, each once.
func (v Value) Waits() []Origin {
	var (
		origins []Origin
		listed  = map[Origin]bool{}
		seen    = map[*term]bool{}
		visit   func(Value)
	)
	visit = func(v Value) {
		switch t := v.term(); {
		case v.Known() || seen[t]:
		case t == nil:
			for m := range v.Values() {
				visit(m)
			}
		case t.origin == nil:
			seen[t] = true
			for _, operand := range t.operands() {
				visit(operand)
			}
		case !listed[*t.origin]:
			listed[*t.origin] = true
			origins = append(origins, *t.origin)
		}
	}
	visit(v)
	return origins
}
