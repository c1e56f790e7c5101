package describe

import (
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

var never = value.Bool(false)

// exists returns whether a resource exists on a side: a boolean, or an unknown.
func (s *stackPlanner) exists(on *side, r *preproc.Resource) value.Value {
	switch {
	case r == nil:
		return never
	case on.exists.Known():
		return r.Enabled
	}
	return intrinsic.And(on.exists, r.Enabled)
}

// decide settles a resource's action from whether it exists on each side, and from its changes.
func (s *stackPlanner) decide(r *Resource) {
	if r.Before == r.After && len(r.Changes) == 0 && r.Child == nil {
		return
	}
	change := Unchanged
	if r.Before != nil && r.After != nil {
		change = modification(r)
	}
	presence := s.presence(s.exists(s.old, r.Before), s.exists(s.next, r.After))
	actions := presence.actions(change)
	if len(actions) == 0 {
		return
	}
	r.Action, r.Otherwise, r.Deferred = actions[0], actions[1:], presence.deferred
	if presence.mayAdd || presence.mayRemove {
		r.Causes = s.explainExistence("Resources", r.LogicalID)
	}
	if r.Deferred == "" && all(r.Changes, func(c Change) bool { return c.HangsOn.Exists() }) {
		var selectors []value.Value
		for _, c := range r.Changes {
			selectors = append(selectors, c.HangsOn)
		}
		r.Deferred = deferral(selectors...)
	}
}

// presence is how something's existence changes.
type presence struct {
	mayRemove, mayAdd bool
	deferred          string
}

// presence compares two booleans that may be unknown. Many resources share a condition, so answers are kept.
func (s *stackPlanner) presence(before, after value.Value) presence {
	pair := [2]value.Value{before, after}
	p, ok := s.presences[pair]
	if !ok {
		if p.deferred = deferral(before, after); value.Compare(before, after) != value.Same {
			p.mayRemove, p.mayAdd = !implies(before, after, implicationDepth), !implies(after, before, implicationDepth)
		}
		s.presences[pair] = p
	}
	return p
}

// actions lists what may happen, the most drastic first. change is what happens if it exists on both sides.
func (p presence) actions(change Action) []Action {
	var actions []Action
	if p.mayRemove {
		actions = append(actions, Remove)
	}
	if change != Unchanged && change != Update {
		actions = append(actions, change)
	}
	if p.mayAdd {
		actions = append(actions, Add)
	}
	if change == Update {
		actions = append(actions, change)
	}
	return actions
}

// implicationDepth bounds the search, whose cost multiplies with each level of Fn::And and Fn::Or.
const implicationDepth = 3

// implies reports whether b is certainly true whenever a is.
func implies(a, b value.Value, depth int) bool {
	if a.Text() == "false" || b.Text() == "true" || value.Equal(a, b) {
		return true
	}
	if depth == 0 {
		return false
	}
	premise, _ := a.Call()
	conclusion, _ := b.Call()
	gives := func(operand value.Value) bool { return implies(operand, b, depth-1) }
	follows := func(operand value.Value) bool { return implies(a, operand, depth-1) }
	switch {
	case conclusion.Func == "Fn::And" && all(conclusion.Args, follows),
		premise.Func == "Fn::Or" && all(premise.Args, gives),
		premise.Func == "Fn::And" && slices.ContainsFunc(premise.Args, gives),
		conclusion.Func == "Fn::Or" && slices.ContainsFunc(conclusion.Args, follows):
		return true
	case premise.Func == "Fn::Not" && conclusion.Func == "Fn::Not":
		return implies(conclusion.Args[0], premise.Args[0], depth-1)
	}
	return false
}

func all[T any](items []T, ok func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !ok(item) })
}

// deferral says what the conditions wait for, or is "" if they are known.
func deferral(conditions ...value.Value) string {
	waiting := value.List(conditions...)
	if waiting.Known() {
		return ""
	}
	var names []string
	for _, origin := range waiting.Waits() {
		name := origin.String()
		if origin.Kind == value.OriginParameter {
			name = "parameter " + name
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return "depends on a condition that cannot be evaluated"
	}
	return "depends on " + strings.Join(slices.Compact(names), ", ")
}
