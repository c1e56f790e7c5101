package render

import (
	"fmt"
	"html"
	"io"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/describe"
)

const (
	noticeRoom   = 700 // bytes kept for saying what was left out
	tableRows    = 30
	commentWidth = 100 // columns of code that a comment shows without scrolling
	longName     = 120 // columns of a name, and
	longText     = 600 // of a sentence, so that no single one fills the comment
)

// comment is Markdown that is being written. Its parts come in order of danger, and each takes what room is left.
type comment struct {
	*outline
	strings.Builder
	leftOut []string
}

// Markdown writes the plan as a comment for a pull request on GitHub: the warnings, a table of the disruptive
// changes, and the details in folds. It stays under [WithLimit] by leaving out the least dangerous parts, and says
// which.
func Markdown(w io.Writer, plan *describe.Plan, opts ...Option) error {
	c := &comment{outline: newOutline(plan, configure(append([]Option{WithWidth(commentWidth)}, opts...)))}
	room := c.limit - noticeRoom
	c.WriteString("### " + escapeProse(clip(c.summary(), longText/2)) + "\n")
	c.warningList("warning", room/2, func(w describe.Warning) bool { return urgency(w) != advises })
	c.table(room * 2 / 3)
	folds := c.Len()
	for s := range updated {
		c.group(s, room*5/6)
	}
	lesser := c.Len()
	c.warningList("lesser warning", room-(room-c.Len())/2, func(w describe.Warning) bool { return urgency(w) == advises })
	rest := c.Len()
	for s := updated; s < severities; s++ {
		c.group(s, room-(room-c.Len())/10)
	}
	c.extraFolds(room)
	c.assumptionFold(room)
	if len(c.leftOut) > 0 {
		fmt.Fprintf(c, "\n> **Left out to fit a comment:** %s. The text and JSON forms of the plan have everything.\n",
			strings.Join(c.leftOut, "; "))
	}
	// The lesser warnings yield their room to the dangerous folds, but read better above them.
	text := c.String()
	_, err := io.WriteString(w, text[:folds]+text[lesser:rest]+text[folds:lesser]+text[rest:])
	return err
}

// add writes text unless the comment would grow past end.
func (c *comment) add(text string, end int) bool {
	if c.Len()+len(text) > end {
		return false
	}
	c.WriteString(text)
	return true
}

func (c *comment) warningList(noun string, end int, pick func(describe.Warning) bool) {
	gap, left := "\n", 0
	for _, w := range c.warnings {
		if !pick(w.Warning) {
			continue
		}
		if left > 0 || !c.add(gap+c.warningItem(w), end) {
			left++
		}
		gap = ""
	}
	if left > 0 {
		c.leftOut = append(c.leftOut, count(left, noun))
	}
}

func (c *comment) warningItem(w notice) string {
	sign := [...]string{losesData: "🛑", fails: "❌", advises: "⚠️"}[urgency(w.Warning)]
	text := "- " + sign + " **" + escapeProse(clip(w.Code, longName)) + "**"
	if w.Address != "" {
		text += " " + code(trail(w.Address))
	}
	if at := place(w.Pos); at != "" {
		text += strings.TrimRight(" at "+code(at)+" "+w.elsewhere(), " ")
	}
	text += "<br>" + escapeProse(clip(w.Message, longText))
	for _, note := range c.notes(w.Warning) {
		text += "<br>" + codeSpan(Escape(note))
	}
	if w.Fix != "" {
		text += "<br>**Fix:** " + escapeProse(clip(w.Fix, longText))
	}
	return text + "\n"
}

// table lists the resources that are more than added or quietly updated.
func (c *comment) table(end int) {
	head, rows, left := "\n| Change | Resource | Type | Why |\n| --- | --- | --- | --- |\n", 0, 0
	for _, s := range c.sections {
		if s.severity >= updated {
			break
		}
		for _, r := range s.resources {
			title := looks[s.severity].title
			if r.Deferred != "" {
				title += " (deferred)"
			}
			if left > 0 || rows == tableRows || !c.add(head+row(title, code(trail(r.Address)), code(r.Type),
				c.why(r)), end) {
				left++
				continue
			}
			head, rows = "", rows+1
		}
	}
	if rows > 0 && left > 0 {
		c.WriteString(row("", "and "+count(left, "other"), "", ""))
	}
}

// row writes a table's row. GitHub splits it at every pipe that has no backslash, even within code.
func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.ReplaceAll(cell, `\|`, "\\\u200b|"), "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

// why names the properties that give a resource its effect, and says what becomes of its data.
func (c *comment) why(r *describe.Resource) string {
	var parts []string
	if names := culprits(r); len(names) > 0 {
		for i, name := range names {
			names[i] = code(name)
		}
		parts = append(parts, c.list(names, 3))
	} else if causes := existenceCauses(r); len(causes) > 0 {
		parts = append(parts, escapeProse(clip(c.phrase(causes[0]), longName)))
	}
	if text, _ := disposal(r); text != "" {
		parts = append(parts, text)
	}
	return strings.Join(parts, "; ")
}

// culprits returns the paths of the changes that give a resource its effect, if it has one.
func culprits(r *describe.Resource) (paths []string) {
	for _, change := range r.Changes {
		if change.Effect == r.Effect && r.Effect != schema.EffectNone && r.Action != describe.Remove {
			paths = append(paths, localPath(change.Path.String()))
		}
	}
	return paths
}

// fold is a block of lines that a reader can unfold.
type fold struct {
	body  strings.Builder
	room  int
	ticks int // the longest run of backticks in the body
	full  bool
}

func (c *comment) newFold(end int) *fold {
	const frame = 150
	return &fold{room: end - c.Len() - frame}
}

// add takes the lines unless they, or any before them, do not fit.
func (f *fold) add(width int, lines []line) bool {
	p := &page{width: width, margin: true}
	p.lines(lines...)
	ticks := max(f.ticks, longestRun(p.String()))
	if f.full = f.full || f.body.Len()+p.Len()+2*ticks > f.room; !f.full {
		f.body.WriteString(p.String())
		f.ticks = ticks
	}
	return !f.full
}

func (c *comment) writeFold(title string, f *fold) {
	if f.body.Len() > 0 {
		fence := strings.Repeat("`", max(3, f.ticks+1))
		fmt.Fprintf(c, "\n<details><summary>%s</summary>\n\n%sdiff\n%s%s\n\n</details>\n", title, fence, &f.body, fence)
	}
}

func (c *comment) group(s severity, end int) {
	f, left := c.newFold(end), c.counts[s]
	for _, section := range c.sections {
		if section.severity != s || f.full {
			continue
		}
		heading := c.stackHeading(section.stack)
		c.entries(section, func(lines []line) bool {
			if f.add(c.width, append(heading, lines...)) {
				heading, left = nil, left-1
			}
			return !f.full
		})
	}
	c.writeFold(fmt.Sprintf("%s (%d)", looks[s].title, c.counts[s]), f)
	if left > 0 {
		c.leftOut = append(c.leftOut, fmt.Sprintf("%d %s", left, looks[s].tally))
	}
}

func (c *comment) stackHeading(stack *describe.Stack) []line {
	if stack.Address == "" {
		return nil
	}
	return []line{newLine(0, prose(plain, strings.TrimSpace(c.within(stack))+":"))}
}

func (c *comment) extraFolds(end int) {
	var cut []string
	for _, e := range c.extras() {
		title, stack, nested := strings.Cut(e.title, " in ")
		kind := title
		if nested {
			title += " in <code>" + html.EscapeString(Escape(clip(stack, longName))) + "</code>"
		}
		f := c.newFold(end - len(title))
		for i := 0; i < len(e.lines) && f.add(c.width, e.lines[i:i+1]); {
			i++
		}
		if c.writeFold(title, f); f.full {
			cut = append(cut, "some or all of “"+kind+"”")
		}
	}
	c.leftOut = append(c.leftOut, slices.Compact(cut)...)
}

func (c *comment) assumptionFold(end int) {
	n := len(c.plan.Assumptions)
	var b strings.Builder
	for _, text := range c.assumptions() {
		b.WriteString("- " + escapeProse(clip(text, longText)) + "\n")
	}
	if n > 0 && !c.add(fmt.Sprintf("\n<details><summary>Assumptions (%d)</summary>\n\n%s\n</details>\n", n, &b), end) {
		c.leftOut = append(c.leftOut, count(n, "assumption"))
	}
}

func longestRun(text string) (longest int) {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

// code writes a name as code.
func code(text string) string { return codeSpan(Escape(clip(text, longName))) }

// codeSpan writes text as code, within which GitHub sees no markup, mention or link.
func codeSpan(text string) string {
	ticks := strings.Repeat("`", longestRun(text)+1)
	if len(ticks) > 1 || strings.TrimSpace(text) == "" {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// escapeProse writes a sentence in which any word that could be markup, a mention, a reference, a link or an emoji
// is code. A backslash would not do, as GitHub looks for most of those in the rendered text.
func escapeProse(text string) string {
	words := strings.Fields(Escape(text))
	for i, w := range words {
		core := strings.TrimRight(w, ".,;:?)")
		lower := strings.ToLower(core)
		markup := strings.ContainsAny(core, "\\`*_[]<>|~#@&$:")
		autolink := strings.Contains(lower, "www.") || strings.Contains(lower, "gh-")
		startsBlock := i == 0 && strings.Trim(core, "+-=0123456789") == "" && // as a list's marker or a rule does
			(core != w || strings.ContainsAny(core, "+-="))
		if markup || autolink || startsBlock {
			words[i] = codeSpan(core) + w[len(core):]
		}
	}
	return strings.Join(words, " ")
}
