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
	before, after := s.exists(s.old, r.Before), s.exists(s.next, r.After)
	change := Unchanged
	if r.Before != nil && r.After != nil {
		change = modification(r)
	}
	actions := possibleActions(before, after, change)
	if len(actions) == 0 {
		return
	}
	r.Action, r.Otherwise = actions[0], actions[1:]
	if r.May(Add) || r.May(Remove) {
		r.Causes = s.explainExistence("Resources", r.LogicalID)
	}
	if r.Deferred = deferral(before, after); r.Deferred != "" || len(r.Changes) == 0 {
		return
	}
	selectors := make([]value.Value, len(r.Changes))
	for i, c := range r.Changes {
		if selectors[i] = c.HangsOn; !c.HangsOn.Exists() {
			return // this one happens in any case
		}
	}
	r.Deferred = deferral(selectors...)
}

// possibleActions lists what may happen to something that exists if before is true and is to exist if after is,
// the most drastic first. change is what happens if both are.
func possibleActions(before, after value.Value, change Action) []Action {
	var actions []Action
	if !implies(before, after, implicationDepth) {
		actions = append(actions, Remove)
	}
	if change != Unchanged && change != Update {
		actions = append(actions, change)
	}
	if !implies(after, before, implicationDepth) {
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
	return conclusion.Func == "Fn::And" && all(conclusion.Args, follows) ||
		premise.Func == "Fn::Or" && all(premise.Args, gives) ||
		premise.Func == "Fn::And" && slices.ContainsFunc(premise.Args, gives) ||
		conclusion.Func == "Fn::Or" && slices.ContainsFunc(conclusion.Args, follows) ||
		premise.Func == "Fn::Not" && conclusion.Func == "Fn::Not" && implies(conclusion.Args[0], premise.Args[0], depth-1)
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
