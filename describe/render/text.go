package render

import (
	"io"

	"github.com/cfnset/cfnset/describe"
)

// shownNotes is how many of a warning's details Normal detail lists.
const shownNotes = 8

// Text writes the plan for a terminal: a summary, the resources from the most severe change to the least, the
// outputs, the warnings and the assumptions.
func Text(w io.Writer, plan *describe.Plan, opts ...Option) error {
	o := newOutline(plan, configure(opts))
	p := &page{width: o.width, color: o.color}
	p.put(visible(o.summary()), bold, 0) // it stays one line, however long
	p.WriteByte('\n')
	heading := func(s style, title string) { p.lines(line{}, newLine(0, prose(s, title))) }

	for _, s := range o.sections {
		heading(bold+";"+looks[s.severity].style, looks[s.severity].title+o.within(s.stack))
		o.entries(s, func(lines []line) bool { p.lines(lines...); return true })
	}
	if lines := o.settingLines(); len(lines) > 0 {
		heading(bold, "Stack settings")
		p.lines(lines...)
	}
	for stack := range plan.Stacks() {
		if outputs := changedOutputs(stack); len(outputs) > 0 {
			heading(bold, "Outputs"+o.within(stack))
			p.lines(o.outputLines(outputs)...)
		}
	}
	if len(o.warnings) > 0 {
		heading(bold, "Warnings")
	}
	for _, warning := range o.warnings {
		p.lines(o.warningLines(warning)...)
	}
	if len(plan.Assumptions) > 0 {
		heading(bold, "Assumptions")
	}
	for _, text := range o.assumptions() {
		p.line(marked(2, "·", faint, prose(faint, text)))
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func (o *outline) warningLines(w describe.Warning) []line {
	s := red
	if urgency(w) == advises {
		s = yellow
	}
	lines := []line{
		marked(2, "!", s, word(bold+";"+s, w.Code), aside(bold, trail(w.Address)), aside(faint, place(w.Pos))),
		marked(4, " ", plain, prose(plain, w.Message)),
	}
	for _, note := range o.notes(w) {
		lines = append(lines, newLine(8, prose(plain, note)))
	}
	if w.Fix != "" {
		lines = append(lines, marked(6, "fix:", green, prose(plain, w.Fix)))
	}
	return lines
}

// notes returns as many of a warning's details as are to be shown.
func (o *outline) notes(w describe.Warning) []string {
	if o.detail <= Brief {
		return nil
	}
	n := o.atMost(len(w.Details), shownNotes)
	notes := make([]string, n, n+1)
	for i, note := range w.Details[:n] {
		if notes[i] = note; o.detail < Full {
			notes[i] = clip(note, longLine)
		}
	}
	if n < len(w.Details) {
		notes = append(notes, "… "+count(len(w.Details)-n, "other"))
	}
	return notes
}
