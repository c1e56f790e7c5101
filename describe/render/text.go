package render

import (
	"io"

	"github.com/cfnset/cfnset/describe"
)

// What Normal detail shows of a warning's details.
const (
	shownNotes = 12
	longNote   = 400 // columns
)

// Text writes the plan for a terminal: a summary, the resources from the most severe change to the least, the
// outputs, the warnings and the assumptions.
func Text(w io.Writer, plan *describe.Plan, opts ...Option) error {
	o := newOutline(plan, configure(opts))
	p := &page{width: o.width, color: o.color}
	p.put(Escape(o.summary()), bold, 0) // it stays one line, however long
	p.WriteByte('\n')
	heading := func(s style, title string) { p.lines(line{}, newLine(0, prose(s, title))) }

	for _, s := range o.sections {
		heading(bold+";"+looks[s.severity].style, looks[s.severity].title+o.within(s.stack))
		o.entries(s, func(lines []line) bool { p.lines(lines...); return true })
	}
	for _, e := range o.extras() {
		heading(bold, e.title)
		p.lines(e.lines...)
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

func (o *outline) warningLines(w notice) []line {
	s := red
	if urgency(w.Warning) == advises {
		s = yellow
	}
	lines := []line{
		marked(2, "!", s, word(bold+";"+s, w.Code), aside(bold, trail(w.Address)), location(place(w.Pos)),
			word(faint, w.elsewhere())),
		marked(4, " ", plain, prose(plain, w.Message)),
	}
	for _, note := range o.notes(w.Warning) {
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
			notes[i] = abridge(note, longNote)
		}
	}
	if n < len(w.Details) {
		notes = append(notes, "… "+count(len(w.Details)-n, "other"))
	}
	return notes
}
