package render

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
)

// chainID identifies the Because of a cause, which every value that has the cause shares.
type chainID = *value.Cause

const (
	shownCauses = 4 // side by side, at Normal detail
	shortChain  = 4 // a chain of no more causes is told wherever it applies, and a longer one once
	deepestStep = 6 // how far a chain is indented
)

// place returns "file:line", or as much of it as is known.
func place(pos value.Pos) string {
	if pos.Line == 0 {
		return pos.File()
	}
	return pos.File() + ":" + strconv.Itoa(pos.Line)
}

// localPath drops the "Properties" that nearly every path starts with.
func localPath(path string) string { return strings.TrimPrefix(path, "Properties.") }

// declaration identifies a parameter or a condition in a file.
type declaration struct {
	kind       value.CauseKind
	file, name string
}

func (o *outline) addDeclarations(stack *describe.Stack) {
	if stack.Action != describe.Update {
		return
	}
	for section, kind := range map[string]value.CauseKind{"Parameters": value.CauseParameter,
		"Conditions": value.CauseCondition} {
		for name, v := range stack.Template.Section(section).Fields() {
			if !stack.Before.Template().Section(section).Get(name).Exists() {
				o.brought[declaration{kind, v.Pos().File(), name}] = true
			}
		}
	}
}

// phrase says what happened to a cause.
func (o *outline) phrase(c value.Cause) string {
	switch c.Kind {
	case value.CauseEdit:
		return localPath(c.Name) + " is edited"
	case value.CauseResource:
		return o.resourcePhrase(c)
	case value.CauseLookup:
		return c.Name + " changes"
	case value.CauseDrift:
		return c.Name + " is not as it was last applied"
	}
	if o.brought[declaration{c.Kind, c.Pos.File(), c.Name}] {
		return causeName(c) + " is new"
	}
	return causeName(c) + " changes"
}

// causeName returns "parameter Stage" or "mapping Sizes.prod.db".
func causeName(c value.Cause) string {
	return strings.TrimSuffix(string(c.Kind)+" "+c.Name+"."+c.Detail, ".")
}

// resourcePhrase names the entry of the plan at which the chain goes on.
func (o *outline) resourcePhrase(c value.Cause) string {
	name, r := trail(c.Name), o.byAddress[c.Name]
	if output, ok := strings.CutPrefix(c.Detail, "Outputs."); ok {
		if len(c.Because) == 0 {
			return "output " + output + " of " + name + " may change"
		}
		return "output " + output + " of " + name + " changes"
	}
	switch {
	case r == nil:
		return name + " changes"
	case r.Action == describe.MaybeReplace || r.Deferred != "" && r.Action != describe.Add:
		return name + " may be " + participle(r.Action)
	}
	return name + " is " + participle(r.Action)
}

func participle(a describe.Action) string {
	switch a {
	case describe.Add:
		return "added"
	case describe.Remove:
		return "removed"
	case describe.Replace, describe.MaybeReplace:
		return "replaced"
	}
	return "updated"
}

// causeLines tells causes, and theirs in turn. All the calls together take time linear in the size of the plan.
func (o *outline) causeLines(lines []line, indent, depth int, causes []value.Cause) []line {
	at, n := indent+2*min(depth, deepestStep), o.atMost(len(causes), shownCauses)
	for i, c := range causes[:n] {
		opening := "because "
		if i > 0 {
			opening = "and "
		}
		l := newLine(at, prose(cyan, opening+o.phrase(c)))
		if c.Kind != value.CauseResource { // whose own entry has its place
			l.spans = append(l.spans, location(place(c.Pos)))
		}
		switch {
		case len(c.Because) == 0:
			lines = append(lines, l)
		case o.told[&c.Because[0]] && spare(c.Because, shortChain) < 0:
			l.spans = append(l.spans, word(faint, "(see above)"))
			lines = append(lines, l)
		default:
			o.told[&c.Because[0]] = true
			lines = o.causeLines(append(lines, l), indent, depth+1, c.Because)
		}
	}
	if n < len(causes) {
		lines = append(lines, newLine(at, prose(cyan, "and "+count(len(causes)-n, "more cause"))))
	}
	return lines
}

// spare returns what is left of room after counting the causes and theirs. It stops once that is below zero.
func spare(causes []value.Cause, room int) int {
	room -= len(causes)
	for i := 0; i < len(causes) && room >= 0; i++ {
		room = spare(causes[i].Because, room)
	}
	return room
}

// ownEdit splits off the cause that is only the edit of the thing itself, of which the place is all there is to say.
func ownEdit(causes []value.Cause) (at string, others []value.Cause) {
	if len(causes) > 0 && causes[0].Kind == value.CauseEdit {
		return place(causes[0].Pos), causes[1:]
	}
	return "", causes
}

func sameCauses(a, b []value.Cause) bool {
	return slices.EqualFunc(a, b, func(x, y value.Cause) bool {
		return x.Kind == y.Kind && x.Name == y.Name &&
			(x.Detail == y.Detail || x.Kind == value.CauseResource && x.Because == nil)
	})
}

// existenceCauses returns why a resource is added or removed, unless that is only by writing or deleting it.
func existenceCauses(r *describe.Resource) []value.Cause {
	if len(r.Causes) > 0 && r.Causes[0].Kind == value.CauseEdit && strings.HasPrefix(r.Causes[0].Name, "Resources.") {
		return nil
	}
	return r.Causes
}
