package describe

import (
	"cmp"
	"strconv"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// entry is a resource or an output as written on both sides, and as evaluated on the after side.
type entry struct{ before, after, evaluated value.Value }

// explain returns the causes of a change at path: those that its value carries, and the edit if its own text changed.
func (e entry) explain(path value.Path, carried []value.Cause) []value.Cause {
	pos := e.after.Pos()
	for _, step := range path {
		// Where items dropped out of a list, an index no longer says which was written where.
		if template.IsCall(e.after) || e.after.Len() == 0 ||
			e.after.Kind() == value.KindList && e.after.Len() != e.evaluated.Len() {
			break
		}
		e = e.descend(step)
		if at := cmp.Or(e.after, e.before).Pos(); at.Line > 0 {
			pos = at
		}
	}
	switch {
	case len(carried) == 0 && value.Identical(e.before, e.after):
		return []value.Cause{{Kind: value.CauseLookup, Name: "what it reads", Pos: pos}}
	case len(carried) == 0 || edited(e.before, e.after):
		return append([]value.Cause{{Kind: value.CauseEdit, Name: path.String(), Pos: pos}}, carried...)
	}
	return carried
}

// edited reports whether the text differs, other than by values that a transform wrote in along with their causes.
func edited(before, after value.Value) bool {
	switch {
	case after.Causes() != nil:
		return false
	case after.Len() == 0 || before.Kind() != after.Kind() || before.Len() != after.Len():
		return !value.Equal(before, after)
	}
	for key, member := range after.Fields() {
		if edited(before.Get(key), member) {
			return true
		}
	}
	for i, item := range after.Items() {
		if edited(before.Index(i), item) {
			return true
		}
	}
	return false
}

// descend takes one step in. In a list that grew or shrank, an item that was not edited stands at the same distance
// from one end or the other.
func (e entry) descend(step string) entry {
	next := entry{e.before.Find(step), e.after.Find(step), e.evaluated.Find(step)}
	if e.before.Kind() != value.KindList || e.before.Len() >= e.after.Len() {
		return next
	}
	if i, err := strconv.Atoi(step); err == nil {
		if shifted := e.before.Index(i + e.before.Len() - e.after.Len()); value.Equal(shifted, next.after) {
			next.before = shifted
		}
	}
	return next
}

// explainExistence returns why an entry of a section is, or may be, added or removed.
func (s *stackPlanner) explainExistence(section, name string) []value.Cause {
	before := s.stack.Before.Template().Section(section).Get(name)
	after := s.stack.After.Template().Section(section).Get(name)
	condition := after.Get("Condition")
	edit := value.Cause{Kind: value.CauseEdit, Name: section + "." + name, Pos: after.Pos()}
	switch {
	case !after.Exists():
		edit.Pos = before.Pos()
	case before.Exists() && value.Equal(before.Get("Condition"), condition):
		if causes := s.stack.After.Condition(condition.Text()).Causes(); causes != nil {
			return causes
		}
		if causes := s.next.exists.Causes(); causes != nil {
			return causes
		}
	case before.Exists() && condition.Exists():
		edit.Name, edit.Pos = "Condition", condition.Pos()
	}
	return []value.Cause{edit}
}
