package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
)

// extra is a part of a plan besides its actions on resources.
type extra struct {
	title string
	lines []line
}

// extras returns those that the plan has. The outputs come last.
func (o *outline) extras() []extra {
	var moves, imports []line
	for _, r := range o.moved {
		moves = append(moves, marked(2, ">", cyan, word(bold, trail(r.MovedFrom)), word(bold, "→ "+trail(r.Address)),
			aside(plain, r.Type)))
	}
	for _, r := range o.imported {
		imports = append(imports, marked(2, "<", cyan, word(bold, trail(r.Address)), aside(plain, r.Type),
			aside(faint, o.physicalID(r).String())))
	}
	all := []extra{
		{"Moved", moves}, {"Imported", imports}, {"Changed outside the stack", o.driftLines()},
		{"Not checked for outside changes", o.uncheckedLines()}, {"Stack settings", o.settingLines()},
	}
	for stack := range o.plan.Stacks() {
		all = append(all, extra{"Outputs" + o.within(stack), o.outputLines(changedOutputs(stack))})
	}
	return slices.DeleteFunc(all, func(e extra) bool { return len(e.lines) == 0 })
}

func (o *options) physicalID(r *describe.Resource) value.Value {
	if r.Prior == nil {
		return value.Value{}
	}
	return o.open(r.Prior.ID())
}

func (o *outline) driftLines() (lines []line) {
	for _, d := range o.plan.Drift {
		if !d.Drifted() {
			continue
		}
		head := marked(2, "~", yellow, word(bold, trail(d.Address)), aside(plain, d.Applied.Type))
		if d.Status == describe.Deleted {
			head.mark, head.spans = span{text: "-", style: red}, append(head.spans, aside(red, "deleted"))
		}
		if lines = append(lines, head); o.detail > Brief {
			pairs := make([]pair, len(d.Changes))
			for i, c := range d.Changes {
				pairs[i] = pair{label: localPath(c.Path.String()), before: c.Before, after: c.After}
			}
			lines = append(lines, o.pairs(6, pairs, make([][]value.Cause, len(pairs)))...)
		}
	}
	return lines
}

// uncheckedLines tells what the readings could not settle, with the resources that share a reason on one line.
func (o *outline) uncheckedLines() (lines []line) {
	var reasons, subjects []string
	for _, d := range o.plan.Drift {
		if d.Status == describe.NotChecked {
			reasons, subjects = append(reasons, d.Reason), append(subjects, trail(d.Address))
		}
		for _, path := range d.Unchecked {
			reasons = append(reasons, "read in another form, which may mean the same")
			subjects = append(subjects, fmt.Sprintf("%s.%s", trail(d.Address), localPath(path.String())))
		}
	}
	for _, text := range o.distinct(reasons, subjects) {
		lines = append(lines, marked(2, "?", faint, prose(plain, text)))
	}
	return lines
}

// outputLines lists the outputs of a stack that change.
func (o *outline) outputLines(outputs []*describe.Output) []line {
	var (
		pairs  []pair
		causes [][]value.Cause
	)
	for _, out := range outputs {
		p := pair{label: out.Name, before: out.Before, after: out.After, maybe: !out.Certain}
		if out.Deferred != "" {
			p.remarks = []span{prose(magenta, "(deferred: "+out.Deferred+")")}
		}
		// An output that may come or go is shown doing so.
		switch out.Action {
		case describe.Add:
			p.before = value.Value{}
		case describe.Remove:
			p.after = value.Value{}
		}
		_, because := ownEdit(out.Causes)
		if o.detail <= Brief {
			because = nil
		}
		if out.Action != describe.Update || value.Compare(out.Before, out.After) != value.Same {
			pairs, causes = append(pairs, p), append(causes, because)
		}
		likeness := value.Compare(out.BeforeExport, out.AfterExport)
		if out.Action == describe.Update && likeness != value.Same {
			p.label, p.maybe = out.Name+" (export)", likeness == value.Maybe
			p.before, p.after = out.BeforeExport, out.AfterExport
			pairs, causes = append(pairs, p), append(causes, because)
		}
	}
	return o.pairs(2, pairs, causes)
}

// settingLines lists what changes of the deployed stack's own settings.
func (o *outline) settingLines() []line {
	root := o.plan.Root
	if root.Prior == nil || root.Action != describe.Update {
		return nil
	}
	was := root.Prior.Settings
	pairs := slices.DeleteFunc([]pair{
		{label: "Tags", before: tagValue(was.Tags), after: tagValue(root.Tags)},
		{label: "NotificationARNs", before: value.Strings(was.NotificationARNs...),
			after: value.Strings(root.NotificationARNs...)},
		{label: "StackPolicy", before: was.Policy, after: root.Policy},
		{label: "TerminationProtection", before: value.Bool(was.TerminationProtection),
			after: value.Bool(root.TerminationProtection)},
	}, func(p pair) bool { return value.Equal(p.before, p.after) })
	return o.pairs(2, pairs, make([][]value.Cause, len(pairs)))
}

func tagValue(tags map[string]string) value.Value {
	var fields []value.Field
	for key, text := range tags {
		fields = append(fields, value.Field{Key: key, Value: value.String(text)})
	}
	slices.SortFunc(fields, func(a, b value.Field) int { return strings.Compare(a.Key, b.Key) })
	return value.Map(fields...)
}
