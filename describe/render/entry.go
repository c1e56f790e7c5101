package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
)

const (
	shownChanges = 20 // of one resource, at Normal detail
	widestLabel  = 28 // a longer one does not push the others' values to the right
)

// labelWidth returns the width of the column for the labels of pairs.
func labelWidth(pairs []pair) (width int) {
	for _, p := range pairs {
		if n := columns(p.label); n <= widestLabel {
			width = max(width, n)
		}
	}
	return width
}

// entries calls emit with the lines of each resource in a section, for as long as it returns true.
func (o *outline) entries(s section, emit func([]line) bool) {
	pad := 0
	for _, r := range s.resources {
		if n := columns(r.LogicalID); n <= o.width*2/3 {
			pad = max(pad, n)
		}
	}
	origin := ""
	for _, r := range s.resources {
		var lines []line
		indent := 2
		if r.Origin != "" {
			indent += 2
		}
		if r.Origin != origin {
			origin = r.Origin
			lines = append(lines, newLine(2, prose(faint, "generated from"), word(bold, origin)))
		}
		look, kind := looks[s.severity], word(plain, r.Type)
		kind.gap = 2 + max(0, min(pad, o.width-indent-4-columns(r.Type))-columns(r.LogicalID))
		head := marked(indent, look.mark, look.style, word(bold, r.LogicalID), kind)
		if !emit(slices.Concat(lines, []line{head}, o.details(indent+4, r))) {
			return
		}
	}
}

func (o *outline) details(indent int, r *describe.Resource) []line {
	var lines []line
	if r.Deferred != "" {
		lines = append(lines, newLine(indent, prose(magenta, deferral(r))))
	}
	if text, s := disposal(r); text != "" {
		lines = append(lines, newLine(indent, prose(s, text)))
	}
	if o.detail <= Brief {
		return lines
	}
	lines = o.causeLines(lines, indent, 0, existenceCauses(r))
	switch {
	case r.Child == nil && r.Effect == schema.EffectUnknown && len(r.Changes) == 0:
		lines = append(lines, newLine(indent, prose(magenta, "what it holds is not known")))
	case r.Child != nil && r.Action == describe.Update && len(r.Changes) == 0:
		lines = append(lines, newLine(indent, prose(faint, "changes lie within it")))
	}
	if o.detail >= Full && (r.Before == nil) != (r.After == nil) {
		return append(lines, o.properties(indent, r)...)
	}
	return append(lines, o.changes(indent, r.Changes)...)
}

// deferral says what a change hangs on, and what else may happen.
func deferral(r *describe.Resource) string {
	text := "deferred: " + r.Deferred
	var others []string
	for _, a := range r.Otherwise {
		others = append(others, participle(a))
	}
	if len(others) > 0 {
		text += "; it may be " + strings.Join(others, " or ") + " instead"
	}
	return text
}

// disposal says what the deletion or replacement policy does. That a resource with no data is deleted is no news.
func disposal(r *describe.Resource) (string, style) {
	subject, policy := "the old one", "UpdateReplacePolicy"
	switch {
	case r.Deposed:
		subject, policy = "it is left over from an earlier update, and", "policy"
	case r.Action == describe.Remove && r.Deferred != "":
		subject, policy = "if it is removed, it", "DeletionPolicy"
	case r.Action == describe.Remove:
		subject, policy = "it", "DeletionPolicy"
	case r.Action == describe.MaybeReplace || r.Deferred != "":
		subject = "if it is replaced, the old one"
	}
	switch d := r.Disposal(); {
	case d == describe.Retain:
		return subject + " is kept, outside the stack (" + policy + ")", green
	case d == describe.Snapshot:
		return subject + " is deleted after a snapshot (" + policy + ")", yellow
	case d == describe.DisposalUnknown:
		return subject + " may be deleted: its " + policy + " is not known", red
	case d == describe.Delete && r.HoldsData():
		return subject + " is deleted with its data", red
	case d == describe.Delete && r.Action != describe.Remove && r.Schema != nil && r.Schema.DeleteFirst:
		return subject + " is deleted before the new one is made", yellow
	case r.Deposed:
		return subject + " is deleted", plain
	}
	return "", plain
}

// properties lists those of a resource that only one side has.
func (o *outline) properties(indent int, r *describe.Resource) []line {
	var pairs []pair
	if r.After != nil {
		for name, v := range r.After.Properties.Fields() {
			pairs = append(pairs, pair{label: name, after: v})
		}
	} else {
		for name, v := range r.Before.Properties.Fields() {
			pairs = append(pairs, pair{label: name, before: v})
		}
	}
	return o.pairs(indent, pairs, make([][]value.Cause, len(pairs)))
}

// changes lists a resource's changes, the strongest first.
func (o *outline) changes(indent int, changes []describe.Change) []line {
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, func(a, b describe.Change) int { return int(b.Effect) - int(a.Effect) })
	n := o.atMost(len(changes), shownChanges)
	pairs, causes := make([]pair, n), make([][]value.Cause, n)
	var reasons []string
	for i, c := range changes[:n] {
		p := pair{label: localPath(c.Path.String()), before: c.Before, after: c.After, maybe: !c.Certain}
		if c.HangsOn.Exists() {
			p.maybe = value.Compare(c.Before, c.After) != value.Differs
			p.remarks = append(p.remarks, prose(magenta, o.branch(c)))
		}
		if text, s := consequence(c); text != "" {
			p.remarks = append(p.remarks, aside(s, text))
		}
		if c.Reason != "" && !slices.Contains(reasons, c.Reason) {
			reasons = append(reasons, c.Reason)
		}
		var at string
		at, causes[i] = ownEdit(c.Causes)
		spare := i > 0 && len(causes[i]) == 0 && c.Effect == schema.EffectNone && o.detail < Full
		p.remarks = append(p.remarks, span{text: at, style: faint, gap: 2, whole: true, spare: spare})
		pairs[i] = p
	}
	var lines []line
	for _, reason := range reasons { // one often holds for many changes
		lines = append(lines, newLine(indent, prose(faint, reason)))
	}
	lines = append(lines, o.pairs(indent, pairs, causes)...)
	if n < len(changes) {
		lines = append(lines, newLine(indent, prose(faint, "… "+count(len(changes)-n, "more change"))))
	}
	return lines
}

// pairs aligns pairs, each with its causes below it. Neighbours with the same causes share them.
func (o *outline) pairs(indent int, pairs []pair, causes [][]value.Cause) []line {
	var lines []line
	pad := labelWidth(pairs)
	sharing := 0
	for i, p := range pairs {
		lines = append(lines, o.pairLines(indent, pad, p)...)
		if sharing++; i+1 < len(pairs) && sameCauses(causes[i], causes[i+1]) {
			continue
		}
		first := len(lines)
		if lines = o.causeLines(lines, indent+2, 0, causes[i]); sharing > 1 && first < len(lines) {
			opening := &lines[first].spans[0].text
			*opening = fmt.Sprintf("these %d %s", sharing, *opening)
		}
		sharing = 0
	}
	return lines
}

// branch says that a change lies in only some cases of a choice.
func (o *outline) branch(c describe.Change) string {
	var names []string
	for _, origin := range c.HangsOn.Waits() {
		names = append(names, origin.String())
	}
	if _, direct := c.HangsOn.Origin(); direct && c.Case != "" && c.Case != "true" && c.Case != "false" {
		return "if " + names[0] + " is " + c.Case
	}
	return "for some values of " + o.list(names, 2)
}

func consequence(c describe.Change) (string, style) {
	switch c.Effect {
	case schema.EffectNotAllowed:
		if !c.Certain {
			return "may fail", red
		}
		return "cannot be changed", red
	case schema.EffectReplace:
		return "forces replacement", red
	case schema.EffectMayReplace:
		return "may force replacement", magenta
	case schema.EffectUnknown:
		return "effect unknown", magenta
	case schema.EffectInterruption:
		return "interrupts", yellow
	}
	return "", plain
}
