package describe

import (
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
)

// explain returns the causes of a change at path within an entry: those that its value carries, and the edit if its
// own text changed. before and after are the entry as written.
func explain(path value.Path, before, after value.Value, carried []value.Cause) []value.Cause {
	pos := after.Pos()
	for _, step := range path {
		if isCall(after) || after.Len() == 0 {
			break
		}
		if isCall(before) {
			before = value.Value{}
		}
		before, after = descend(before, after, step)
		if at := after.Pos(); at.Line > 0 {
			pos = at
		} else if at := before.Pos(); at.Line > 0 && !after.Exists() {
			pos = at
		}
	}
	switch {
	case !identical(before, after) && (len(carried) == 0 || !value.Equal(before, after)):
		return append([]value.Cause{{Kind: value.CauseEdit, Name: path.String(), Pos: pos}}, carried...)
	case len(carried) == 0:
		return []value.Cause{{Kind: value.CauseLookup, Name: "what it reads", Pos: pos}}
	}
	return carried
}

// descend takes one step into the text of both sides. In a list that grew or shrank, an item that was not edited
// stands at the same distance from one end or the other.
func descend(before, after value.Value, step string) (value.Value, value.Value) {
	i, err := strconv.Atoi(step)
	if err != nil || after.Kind() != value.KindList {
		return before.Get(step), after.Get(step)
	}
	for item := range after.Values() {
		if call := item.Field(0); call.Key == "Fn::If" || call.Value.Text() == "AWS::NoValue" {
			// Items may have dropped out, so the index says little: the list as a whole is the place.
			return wrap(before), wrap(after)
		}
	}
	if shifted := before.Index(i + before.Len() - after.Len()); before.Len() < after.Len() && value.Equal(shifted, after.Index(i)) {
		return shifted, after.Index(i)
	}
	if before.Len() > after.Len() {
		return wrap(before), wrap(after).At(after.Index(min(i, after.Len()-1)).Pos())
	}
	return before.Index(i), after.Index(i)
}

// wrap makes v look like a call, which a path does not lead into.
func wrap(v value.Value) value.Value {
	return value.Map(value.Field{Key: "Fn::", Value: v}).At(v.Pos())
}

func isCall(v value.Value) bool {
	key := v.Field(0).Key
	return v.Len() == 1 && (key == "Ref" || strings.HasPrefix(key, "Fn::"))
}

// explainExistence returns why an entry of a section is, or may be, added or removed.
func (s *stackPlanner) explainExistence(section, name string) []value.Cause {
	var before, after value.Value
	if s.old != nil {
		before = s.stack.Before.Template().Section(section).Get(name)
	}
	if s.next != nil {
		after = s.stack.After.Template().Section(section).Get(name)
	}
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
