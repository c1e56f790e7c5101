package value_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/value"
)

func id(name string, age value.Age) value.Value {
	return value.Unknown(value.Origin{Kind: value.OriginResource, Name: name, Type: value.KindString, Age: age, Class: "id"})
}

func TestCompare(t *testing.T) {
	p, q, c, join := parameter("P"), parameter("Q"), flag("C"), value.Concat
	pick := func(keys ...string) value.Value {
		choice := value.Choice{On: p}
		for _, key := range keys {
			choice.Cases = append(choice.Cases, value.Field{Key: key, Value: str("for " + key)})
		}
		return value.Choose(choice)
	}
	for _, tc := range []struct {
		name          string
		before, after value.Value
		want          value.Likeness
	}{
		{"a number is its text", value.Int(80), str("80"), value.Same},
		{"spelling counts", value.Number("1.10"), value.Number("1.1"), value.Differs},
		{"null is not absent", value.Null(), none, value.Differs},
		{"null is not empty", value.Null(), str(""), value.Differs},
		{"marks do not count", str("a").Secret().Because(edit("e")), str("a"), value.Same},
		{"the order of keys does not", parse(t, `{"a":1,"b":2}`), parse(t, `{"b":2,"a":1}`), value.Same},
		{"the order of items does", parse(t, `[1,2]`), parse(t, `[2,1]`), value.Differs},
		{"one parameter", p, parameter("P"), value.Same},
		{"two parameters", p, q, value.Maybe},
		{"a string is no list", p, value.List(), value.Differs},
		{"a replaced resource", id("A", value.Steady), id("A", value.Fresh), value.Differs},
		{"one that may be", id("A", value.Steady), id("A", value.Unsettled), value.Maybe},
		{"two of a class", id("A", value.Steady), id("B", value.Steady), value.Differs},
		{"text put together otherwise", join(str("ab"), p), join(str("a"), join(str("b"), p)), value.Same},
		{"another prefix", join(str("a"), p), join(str("b"), q), value.Differs},
		{"a longer text", p, join(p, str("a")), value.Differs},
		{"text that may fit", join(str("a"), p), str("ab"), value.Maybe},
		{"one branch", branch(c, p, str("a")), branch(c, p, str("b")), value.Maybe},
		{"both branches", branch(c, str("a"), str("b")), branch(c, str("b"), str("a")), value.Differs},
		{"a case is gained", pick("a", "b"), pick("a", "b", "c"), value.Same},
		{"a case is lost", pick("a", "b", "c"), pick("a", "b"), value.Maybe},
		{"an item that may be absent", value.List(branch(c, p, none), q), value.List(q), value.Maybe},
		{"too many all the same", value.List(branch(c, p, none), q, q), value.List(q), value.Differs},
	} {
		if got := value.Compare(tc.before, tc.after); got != tc.want {
			t.Errorf("%s: got %v, want %v", tc.name, got, tc.want)
		}
	}
	if pick("a", "b").Equal(pick("a", "b", "c")) {
		t.Error("Equal depends on the order of its arguments")
	}
}

// maker builds values at random. Its twin makes the same choices but for a few, so that pairs are nearly alike.
type maker struct {
	shared, own *rand.Rand
	after       bool
}

func (m maker) pick(n int) int {
	choice := m.shared.IntN(n)
	if m.after && m.own.IntN(12) == 0 {
		return m.own.IntN(n)
	}
	return choice
}

// fork keeps a stray choice in one member from changing the next.
func (m maker) fork() maker {
	m.shared = rand.New(rand.NewPCG(m.shared.Uint64(), 0))
	return m
}

var words = []string{"", "a", "b", "ab"}

func (m maker) text(depth int) value.Value {
	next := func() value.Value { return m.fork().text(depth - 1) }
	switch m.pick(3 + 5*min(depth, 1)) {
	case 0:
		return str(words[m.pick(4)])
	case 1:
		return parameter([]string{"P", "Q"}[m.pick(2)])
	case 2:
		name, age := []string{"A", "B"}[m.pick(2)], value.Steady
		if m.after && m.own.IntN(4) == 0 {
			age = value.Age(m.own.IntN(3))
		}
		return id(name, age)
	case 3, 4:
		return value.Concat(next(), next(), next())
	case 5:
		return m.choice(next)
	case 6:
		return value.Apply(value.Call{Func: "wrap", Args: []value.Value{next()}, Type: value.KindString, Injective: true})
	}
	return value.Apply(
		value.Call{Func: "least", Args: []value.Value{next(), next()}, Type: value.KindString, Commutative: true},
	)
}

func (m maker) choice(next func() value.Value) value.Value {
	if m.pick(2) == 0 {
		return branch(flag([]string{"C", "D"}[m.pick(2)]), next(), next())
	}
	fallback := next()
	return value.Choose(
		value.Choice{On: parameter("P"), Cases: []value.Field{{Key: words[m.pick(4)], Value: next()}}, Default: &fallback},
	)
}

func (m maker) value(depth int) value.Value {
	next := func() value.Value { return m.fork().value(depth - 1) }
	switch m.pick(4 + 4*min(depth, 1)) {
	case 0:
		return []value.Value{none, none, value.Null()}[m.pick(3)]
	case 4, 5:
		return value.List(next(), next())
	case 6:
		return value.Map().With("a", next()).With(words[m.pick(4)], next())
	case 7:
		return m.choice(next)
	}
	return m.text(depth)
}

// world gives every unknown a value.
type world struct {
	texts     map[string]string
	unsettled bool // whether what may move does
}

func (w world) settle(v value.Value) value.Value {
	if o, ok := v.Origin(); ok {
		switch {
		case o.Kind == value.OriginParameter:
			return str(w.texts[o.Name])
		case o.Age == value.Steady || o.Age == value.Unsettled && !w.unsettled:
			return str(o.Name)
		}
		return str([]string{value.Unsettled: "moved", value.Fresh: "new"}[o.Age] + o.Name)
	}
	if c, ok := v.Choice(); ok {
		on := w.settle(c.On).Text()
		if i := slices.IndexFunc(c.Cases, func(f value.Field) bool { return f.Key == on }); i >= 0 {
			return w.settle(c.Cases[i].Value)
		}
		return w.settle(*c.Default)
	}
	call, isCall := v.Call()
	var texts []string
	for _, operand := range append(v.Parts(), call.Args...) {
		texts = append(texts, w.settle(operand).Text())
	}
	switch {
	case call.Func == "least":
		return str(slices.Min(texts))
	case isCall:
		return str("(" + texts[0] + ")")
	case texts != nil:
		return str(strings.Join(texts, ""))
	}
	return v.Rewrite(func(_ string, member value.Value) value.Value { return w.settle(member) })
}

func worlds() (all []world) {
	truths := []string{"true", "false"}
	for i := range 128 {
		all = append(all, world{
			map[string]string{"P": words[i%4], "Q": words[i/4%4], "C": truths[i/16%2], "D": truths[i/32%2]}, i >= 64,
		})
	}
	return all
}

func TestCompareIsNeverContradicted(t *testing.T) {
	all, answers := worlds(), map[value.Likeness]int{}
	for seed := range uint64(3000) {
		side := func(after bool) value.Value {
			return maker{rand.New(rand.NewPCG(seed, 1)), rand.New(rand.NewPCG(seed, 2)), after}.value(1 + int(seed%3))
		}
		before, after := side(false), side(true)
		answer := value.Compare(before, after)
		if answers[answer]++; !before.Equal(side(false)) {
			t.Fatalf("seed %d: %v is not equal to itself", seed, before)
		}
		for _, w := range all {
			if answer == value.Maybe {
				break
			}
			if b, a := w.settle(before), w.settle(after); (answer == value.Same) != value.Equal(b, a) {
				t.Fatalf("seed %d: %v and %v: %v, but with %v they are %v and %v", seed, before, after, answer, w, b, a)
			}
		}
	}
	if min(answers[value.Same], answers[value.Maybe], answers[value.Differs]) < 100 {
		t.Errorf("the answers are lopsided: %v", answers)
	}
}
