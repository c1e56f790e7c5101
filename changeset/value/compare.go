package value

import "slices"

// Likeness tells whether two values will be the same once everything is known.
type Likeness uint8

// The answers, weakest first.
const (
	Same Likeness = iota
	Maybe
	Differs
)

func (l Likeness) String() string { return [...]string{"same", "maybe", "differs"}[min(l, Differs)] }

// Equal reports whether a and b are certainly the same, as CloudFormation has it: scalars compare as text, so 80 is
// "80" and 1.10 is not 1.1, and the order of a map's keys does not matter. Positions, secret marks and causes are
// ignored.
func Equal(a, b Value) bool {
	return Compare(a, b) == Same && (a.Known() || Compare(b, a) == Same)
}

// Equal reports whether v and w are [Equal]. go-cmp finds it by itself.
func (v Value) Equal(w Value) bool { return Equal(v, w) }

// Identical is stricter than [Equal]: the order of keys and the kinds of scalars count too, as they do in JSON text.
func Identical(a, b Value) bool {
	switch {
	case a.n == b.n || !a.Exists() && !b.Exists():
		return true
	case a.Kind() != b.Kind() || a.n.size != b.n.size:
		return false
	case a.n.kind == KindUnknown:
		return Equal(a, b)
	}
	others := b.n.members()
	for i, m := range a.n.members() {
		if m.Key != others[i].Key || !Identical(m.Value, others[i].Value) {
			return false
		}
	}
	return a.n.text() == b.n.text()
}

// Compare tells whether a deployed value and its successor will be the same, by the rules of [Equal]. Unknowns
// compare by identity. The order matters in one way: a choice that only gains cases is the same, since what is
// deployed took one of the old ones.
func Compare(before, after Value) Likeness {
	var c comparer
	return c.values(before, after)
}

// comparer remembers pairs of terms, since conditions share subexpressions to any depth.
type comparer struct{ memo map[[2]*term]Likeness }

func (c *comparer) values(a, b Value) Likeness {
	ka, kb := a.Kind(), b.Kind()
	switch {
	case a.n == b.n:
		return Same
	case ka == KindUnknown || kb == KindUnknown:
		return c.unknowns(a, b)
	case a.IsScalar() && b.IsScalar():
		if a.Text() == b.Text() {
			return Same
		}
		return Differs
	case ka != kb:
		return Differs
	case ka == KindList:
		return c.lists(a.n.members(), b.n.members())
	case ka == KindMap:
		return c.maps(a, b)
	}
	return Same
}

func (c *comparer) lists(a, b []Field) Likeness {
	result := Same
	if len(a) != len(b) {
		result = Differs
	}
	for i := 0; i < len(a) && result != Differs; i++ {
		result = max(result, c.values(a[i].Value, b[i].Value))
	}
	if result != Differs {
		return result
	}
	// Items that may be absent let the others shift, so only the lengths that are possible can settle it.
	optionalA, optionalB := countOptional(a), countOptional(b)
	if optionalA+optionalB == 0 || len(a) < len(b)-optionalB || len(b) < len(a)-optionalA {
		return Differs
	}
	return Maybe
}

func countOptional(items []Field) (n int) {
	for _, item := range items {
		if item.Value.Holds(mayBeAbsent) {
			n++
		}
	}
	return n
}

func (c *comparer) maps(a, b Value) Likeness {
	result, matched := Same, 0
	for i, f := range a.n.members() {
		var other Value
		if i < len(b.n.members()) && b.n.members()[i].Key == f.Key {
			other = b.n.members()[i].Value
		} else {
			other = b.Get(f.Key)
		}
		if other.Exists() {
			matched++
		}
		if result = max(result, c.values(f.Value, other)); result == Differs {
			return Differs
		}
	}
	if matched < len(b.n.members()) {
		for _, f := range b.n.members() {
			if a.n.find(f.Key) < 0 {
				result = max(result, c.values(Value{}, f.Value))
			}
		}
	}
	return result
}

func (c *comparer) unknowns(a, b Value) Likeness {
	ta, tb := a.term(), b.term()
	switch {
	case ta == tb:
		return Same
	case ta == nil || tb == nil:
		return c.terms(a, b)
	case ta.origin != nil && tb.origin != nil:
		return compareOrigins(*ta.origin, *tb.origin)
	}
	if last := ta.last.Load(); last != nil && last.other == tb {
		return last.likeness
	}
	pair, known := [2]*term{ta, tb}, len(c.memo)
	result, ok := c.memo[pair]
	if ok {
		return result
	}
	if result = c.terms(a, b); c.memo == nil {
		c.memo = map[[2]*term]Likeness{}
	}
	if c.memo[pair] = result; len(c.memo)-known > costly {
		ta.last.Store(&verdict{tb, result})
	}
	return result
}

// verdict is the outcome of a costly comparison. A deep condition is compared again for every Fn::If that uses it.
type verdict struct {
	other    *term
	likeness Likeness
}

// costly is the number of pairs of terms past which a comparison's verdict is kept.
const costly = 8

func compareOrigins(a, b Origin) Likeness {
	switch {
	case a.Kind == b.Kind && a.Name == b.Name && a.Detail == b.Detail && a.Type == b.Type && a.Age == b.Age:
		return Same
	case a.Age == Fresh || b.Age == Fresh:
		return Differs
	case a.Class != "" && a.Class == b.Class && a.Name != b.Name && a.Age == Steady && b.Age == Steady:
		return Differs
	}
	return Maybe
}

// terms compares two values of which at least one is unknown.
func (c *comparer) terms(a, b Value) Likeness {
	var ta, tb term
	if t := a.term(); t != nil {
		ta = *t
	}
	if t := b.term(); t != nil {
		tb = *t
	}
	switch {
	case ta.choice != nil && tb.choice != nil && c.values(ta.choice.On, tb.choice.On) == Same:
		return c.choices(ta.choice, tb.choice)
	case ta.choice != nil:
		return unanimous(ta.choice.outcomes(), func(o Value) Likeness { return c.values(o, b) })
	case tb.choice != nil:
		return unanimous(tb.choice.outcomes(), func(o Value) Likeness { return c.values(a, o) })
	case !a.Exists() || !b.Exists() || shapesDiffer(a.Type(), b.Type()):
		return Differs
	case ta.parts != nil || tb.parts != nil:
		return c.runs(runOf(a), runOf(b))
	case ta.call != nil && tb.call != nil:
		return c.calls(ta.call, tb.call)
	case isFresh(a) || isFresh(b):
		return Differs
	}
	return Maybe
}

func isFresh(v Value) bool {
	t := v.term()
	return t != nil && t.origin != nil && t.origin.Age == Fresh
}

// shapesDiffer reports whether no value of type a equals one of type b.
func shapesDiffer(a, b Kind) bool {
	container := a == KindList || a == KindMap || b == KindList || b == KindMap
	return container && a != b && a != KindAbsent && b != KindAbsent
}

// unanimous returns the answer that all the items give, or Maybe.
func unanimous[T any](items []T, compare func(T) Likeness) Likeness {
	result := Maybe
	for i, item := range items {
		answer := compare(item)
		if answer == Maybe || i > 0 && answer != result {
			return Maybe
		}
		result = answer
	}
	return result
}

// Pairing is what two choices on the same selector give in one case.
type Pairing struct {
	Case          string // "" for the default
	Before, After Value
	Lost          bool // the case is an error on the after side
}

// Pair lines up the outcomes of c and of its successor, leaving out the cases that c could not have taken.
func (c Choice) Pair(after Choice) []Pairing {
	left := make(map[string]Value, len(after.Cases))
	for _, f := range after.Cases {
		left[f.Key] = f.Value
	}
	fallback := func(label string, before Value) Pairing {
		if after.Default == nil {
			return Pairing{Case: label, Before: before, Lost: true}
		}
		return Pairing{Case: label, Before: before, After: *after.Default}
	}
	pairs := make([]Pairing, 0, len(c.Cases)+1)
	for _, f := range c.Cases {
		if v, ok := left[f.Key]; ok {
			pairs = append(pairs, Pairing{Case: f.Key, Before: f.Value, After: v})
			delete(left, f.Key)
		} else {
			pairs = append(pairs, fallback(f.Key, f.Value))
		}
	}
	if c.Default == nil {
		return pairs
	}
	for _, f := range after.Cases {
		if _, gained := left[f.Key]; gained {
			pairs = append(pairs, Pairing{Case: f.Key, Before: *c.Default, After: f.Value})
		}
	}
	return append(pairs, fallback("", *c.Default))
}

func (c *comparer) choices(a, b *Choice) Likeness {
	return unanimous(a.Pair(*b), func(p Pairing) Likeness {
		if p.Lost {
			return Maybe
		}
		return c.values(p.Before, p.After)
	})
}

func (c *comparer) calls(a, b *Call) Likeness {
	if a.Func != b.Func || len(a.Args) != len(b.Args) {
		return Maybe
	}
	result, others := Same, b.Args
	if a.Commutative {
		others = slices.Clone(others)
	}
	for i, arg := range a.Args {
		if a.Commutative {
			if j := slices.IndexFunc(others[i:], func(o Value) bool { return c.values(arg, o) == Same }); j > 0 {
				others[i], others[i+j] = others[i+j], others[i]
			}
		}
		if result = c.values(arg, others[i]); result != Same && (!a.Injective || i < len(a.Args)-1) {
			return Maybe
		}
	}
	return result
}
