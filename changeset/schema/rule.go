package schema

import (
	"slices"

	"github.com/cfnset/cfnset/changeset/value"
)

// Rule gives a change an effect that depends on values. A rule with no When that certainly applies takes the place of
// what the type's lists say about the same path; otherwise the strongest effect wins.
type Rule struct {
	Path value.Path // starts with "Properties", "Metadata", "CreationPolicy" or "UpdatePolicy"
	// Key, if set, is the member by which the items at a "*" in Path are matched, whatever their order.
	Key    string   `json:",omitempty"`
	When   When     `json:",omitempty"`
	If     *Setting `json:",omitempty"` // the rule applies only with this setting
	Unless *Setting `json:",omitempty"` // the rule does not apply with this setting
	Effect Effect
	Reason string `json:",omitempty"`
}

// When narrows a rule to one sort of change. A null, an empty string and an empty list count as not set.
type When string

// The sorts of change.
const (
	WhenChanged When = ""        // any change
	WhenAdded   When = "added"   // set only after
	WhenRemoved When = "removed" // set only before
	WhenToggled When = "toggled" // added or removed
	WhenEdited  When = "edited"  // set on both sides, to different values
)

// Setting holds when a scalar in the new definition has one of the values. Its Path starts as a [Rule]'s does.
type Setting struct {
	Path   value.Path
	Values []string
}

// truth is an answer that may wait on an unknown. min is "and", and max is "or".
type truth uint8

const (
	no truth = iota
	maybe
	yes
)

func (t truth) not() truth { return yes - t }

func differs(before, after value.Value) truth {
	return [...]truth{value.Same: no, value.Maybe: maybe, value.Differs: yes}[value.Compare(before, after)]
}

// outcomes lists what v can turn out to be, as far as choices tell. Past a bound, v stands for itself.
func outcomes(v value.Value) []value.Value {
	const maxSteps = 64
	var found []value.Value
	for queue, steps := []value.Value{v}, 0; len(queue) > 0; queue, steps = queue[1:], steps+1 {
		choice, ok := queue[0].Choice()
		switch {
		case steps > maxSteps:
			return []value.Value{v}
		case !ok:
			found = append(found, queue[0])
		case choice.Default != nil:
			queue = append(queue, *choice.Default)
		}
		for _, c := range choice.Cases {
			queue = append(queue, c.Value)
		}
	}
	return found
}

// inEveryCase gives the answer on which all of v's outcomes agree, or maybe.
func inEveryCase(v value.Value, ask func(value.Value) truth) truth {
	if v.Kind() != value.KindUnknown {
		return ask(v)
	}
	answer := maybe
	for i, outcome := range outcomes(v) {
		next := ask(outcome)
		if next == maybe || i > 0 && next != answer {
			return maybe
		}
		answer = next
	}
	return answer
}

// askAt puts a question to the value at a path, through any choices on the way.
func askAt(v value.Value, path value.Path, ask func(value.Value) truth) truth {
	return inEveryCase(v, func(v value.Value) truth {
		switch {
		case len(path) == 0:
			return ask(v)
		case v.Kind() == value.KindUnknown:
			return maybe
		}
		return askAt(v.Get(path[0]), path[1:], ask)
	})
}

func isSet(v value.Value) truth {
	return inEveryCase(v, func(v value.Value) truth {
		if v.Kind() == value.KindUnknown {
			if origin, _ := v.Origin(); origin.Kind == value.OriginResource {
				return yes
			}
			return min(differs(value.String(""), v), differs(value.Value{}, v))
		}
		if v.Text() != "" || v.Len() > 0 || v.Kind() == value.KindMap {
			return yes
		}
		return no
	})
}

func (w When) holds(before, after value.Value) truth {
	changed := differs(before, after)
	if w == WhenChanged || changed == no {
		return changed
	}
	was, is := isSet(before), isSet(after)
	switch w {
	case WhenAdded:
		return min(was.not(), is)
	case WhenRemoved:
		return min(was, is.not())
	case WhenToggled:
		return max(min(was.not(), is), min(was, is.not()))
	}
	return min(was, is, changed)
}

func (s *Setting) holds(d Definition) truth {
	if len(s.Path) == 0 {
		return no
	}
	return askAt(d.section(s.Path[0]), s.Path[1:], func(v value.Value) truth {
		answer := no
		for _, want := range s.Values {
			answer = max(answer, differs(value.String(want), v).not())
		}
		return answer
	})
}

// guard is a rule, or an entry of one of the type's lists, on its way down through a definition.
type guard struct {
	rest    value.Path // what is left of its path
	key     string
	when    When
	applies truth
	effect  Effect
	reason  string
}

// guards gathers all that the type says about one section of a definition.
func (t *Type) guards(section string, after Definition) []guard {
	if t == nil {
		return nil
	}
	var (
		guards     []guard
		overridden []value.Path
	)
	for _, r := range t.Rules {
		if len(r.Path) == 0 || r.Path[0] != section {
			continue
		}
		g := guard{rest: r.Path[1:], key: r.Key, when: r.When, applies: yes, effect: r.Effect, reason: r.Reason}
		if r.If != nil {
			g.applies = r.If.holds(after)
		}
		if r.Unless != nil {
			g.applies = min(g.applies, r.Unless.holds(after).not())
		}
		if g.applies == yes && g.when == WhenChanged {
			overridden = append(overridden, g.rest)
		}
		if g.applies != no {
			guards = append(guards, g)
		}
	}
	if section != properties {
		return guards
	}
	guards = slices.Grow(guards, len(t.Interrupting)+len(t.Conditional)+len(t.CreateOnly)+len(t.NotUpdatable))
	for effect, paths := range [...][]value.Path{
		EffectInterruption: t.Interrupting, EffectMayReplace: t.Conditional,
		EffectReplace: t.CreateOnly, EffectNotAllowed: t.NotUpdatable,
	} {
		for _, p := range paths {
			if !hasPath(overridden, p...) {
				guards = append(guards, guard{rest: p, applies: yes, effect: Effect(effect)})
			}
		}
	}
	return guards
}

// narrow keeps the guards that bear on one member, whose two values are given.
func narrow(guards []guard, segment string, before, after value.Value) []guard {
	var kept []guard
	for _, g := range guards {
		if len(g.rest) > 0 {
			if g.rest[0] != segment && g.rest[0] != "*" {
				continue
			}
			if g.rest = g.rest[1:]; len(g.rest) == 0 && g.when != WhenChanged {
				g.applies, g.when = min(g.applies, g.when.holds(before, after)), WhenChanged
			}
		}
		if g.applies != no {
			kept = append(kept, g)
		}
	}
	return kept
}

// effectOn is the guard's effect on a difference between two values at or above the end of its path.
func (g guard) effectOn(before, after value.Value) Effect {
	applies := g.applies
	if len(g.rest) > 0 || g.when != WhenChanged {
		applies = min(applies, g.reaches(g.rest, before, after))
	}
	switch {
	case applies == no:
		return EffectNone
	case applies == maybe && g.effect == EffectNotAllowed:
		return EffectUnknown
	case applies == maybe:
		return min(g.effect, EffectMayReplace)
	}
	return g.effect
}

// reaches tells whether the change from before to after is one that the guard minds, at the end of the path.
func (g guard) reaches(path value.Path, before, after value.Value) truth {
	if len(path) == 0 {
		return g.when.holds(before, after)
	}
	if differs(before, after) == no {
		return no
	}
	return inEveryCase(before, func(before value.Value) truth {
		return inEveryCase(after, func(after value.Value) truth { return g.reachesWithin(path, before, after) })
	})
}

func (g guard) reachesWithin(path value.Path, before, after value.Value) truth {
	switch {
	case g.when == WhenEdited && (!before.Exists() || !after.Exists()):
		return no
	case before.Kind() == value.KindUnknown || after.Kind() == value.KindUnknown:
		return min(maybe, differs(before, after))
	case path[0] != "*":
		return g.reaches(path[1:], before.Get(path[0]), after.Get(path[0]))
	case before.Kind() == value.KindMap || after.Kind() == value.KindMap:
		return min(maybe, differs(before, after))
	}
	answer := no
	for _, p := range align(before, after, listStyle{unordered: g.key != "", key: g.key, positional: g.key == ""}) {
		answer = max(answer, g.reaches(path[1:], before.Index(p.before), after.Index(p.after)))
	}
	return answer
}
