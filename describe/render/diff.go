package render

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/cfnset/cfnset/changeset/value"
)

// What Normal detail shows of one value.
const (
	contextLines = 2
	shownLines   = 24  // of a value that is edited
	shownWhole   = 12  // of one that is added or removed
	longLine     = 200 // columns
)

// pair is one place with a value on each side, either of which may be absent.
type pair struct {
	label         string
	before, after value.Value
	maybe         bool   // the two may turn out to be the same
	remarks       []span // such as what the change forces
}

// pairLines writes a pair on one line if it is short, and otherwise as a diff. pad is the width of the label's column.
func (o *options) pairLines(indent, pad int, p pair) []line {
	p.before, p.after = o.open(p.before), o.open(p.after)
	head := marked(indent, "~", yellow, word(plain, p.label))
	switch {
	case !p.before.Exists() && p.after.Exists():
		head.mark = span{text: "+", style: green}
	case p.before.Exists() && !p.after.Exists():
		head.mark = span{text: "-", style: red}
	}
	gap := 2 + max(0, pad-columns(p.label))
	values, diff := o.contrast(p, indent, o.width-indent-2-columns(p.label)-gap)
	if len(values) > 0 {
		values[0].gap = gap
	}
	head.spans = slices.Concat(head.spans, values, p.remarks)
	for i := range diff {
		diff[i].indent = indent + 2
	}
	return append([]line{head}, diff...)
}

// contrast returns what follows a pair's label, and the lines of its diff if the values need more room.
func (o *options) contrast(p pair, indent, room int) ([]span, []line) {
	before, after := inline(p.before), inline(p.after)
	age, moving := newness(p.after)
	short := func(v value.Value, text string) bool {
		_, isText := multiline(v)
		return !isText && len(text) <= max(room, shortValue/2)
	}
	var notes []span
	switch {
	case !p.before.Exists() && !p.after.Exists():
		return nil, nil
	case before == after && len(moving) > 0 && !p.after.IsSecret():
		verdict := word(green, "→ new value")
		if p.maybe {
			verdict = word(yellow, "→ may change")
		}
		if _, alone := p.after.Origin(); !alone && !short(p.after, after+verdict.text) {
			after = "… " + o.list(moving, 3) + " …"
		}
		return []span{word(plain, after), verdict}, nil
	case p.maybe && p.before.Exists() && p.after.Exists():
		notes = append(notes, word(faint, "(may be the same)"))
	case p.maybe:
		notes = append(notes, word(faint, "(if any)"))
	case age == value.Fresh && p.before.Exists() && strings.Contains(before, moving[0]):
		notes = append(notes, word(faint, "(with the new "+moving[0]+")"))
	}
	switch {
	case !p.before.Exists() && short(p.after, after):
		return append([]span{word(green, after)}, notes...), nil
	case !p.after.Exists() && short(p.before, before):
		return append([]span{word(red, before)}, notes...), nil
	case short(p.before, before) && short(p.after, after) && len(before)+len(after)+3 <= room:
		return append([]span{word(red, before), word(green, "→ "+after)}, notes...), nil
	}
	old, next, form := readable(p.before, p.after)
	if slices.Equal(old, next) {
		where := "differs in a part that is too deep to show"
		if p.after.HasSecret() {
			where = "differs within a secret"
		}
		return append([]span{prose(faint, where)}, notes...), nil
	}
	if form != "" {
		notes = append([]span{word(faint, form)}, notes...)
	}
	return notes, o.diffLines(old, next, o.width-indent-4)
}

// readable returns both values as lines, in the form that is easiest to read and still shows a difference.
func readable(before, after value.Value) (old, next []string, form string) {
	a, okBefore := decoded(before)
	b, okAfter := decoded(after)
	if okBefore && okAfter {
		before, after, form = a, b, "(decoded from Base64)"
	}
	if old, next = block(document(before)), block(document(after)); !slices.Equal(old, next) {
		return old, next, form
	}
	if old, next = block(before), block(after); !slices.Equal(old, next) {
		return old, next, form
	}
	return []string{inline(before)}, []string{inline(after)}, form // as when only the last line break differs
}

// diffLines returns the lines that differ, with a few around them. The search is bounded, so that on texts with
// very many edits it stays linear and finds fewer lines in common than there are.
func (o *options) diffLines(old, next []string, room int) []line {
	var lines []line
	add := func(mark string, s style, texts []string) {
		for _, text := range texts {
			if o.detail < Full && mark == " " {
				text = clip(text, room)
			} else if o.detail < Full {
				text = clip(text, longLine)
			}
			lines = append(lines, marked(0, mark, s, word(s, text)))
		}
	}
	// common adds lines that both sides have, of which those next to an edit are worth showing.
	common := func(texts []string, head, tail int) {
		if len(texts) <= head+tail+1 {
			add(" ", faint, texts)
			return
		}
		add(" ", faint, texts[:head])
		if head > 0 && tail > 0 {
			add(" ", faint, []string{"⋮"})
		}
		add(" ", faint, texts[len(texts)-tail:])
	}
	done, head, most := 0, 0, shownLines
	if len(old) == 0 || len(next) == 0 {
		most = shownWhole
	}
	for _, d := range lcs.DiffLines(old, next) {
		common(old[done:d.Start], head, contextLines)
		gone, come := old[d.Start:d.End], next[d.ReplStart:d.ReplEnd]
		if o.detail < Full {
			gone, come = focus(gone, come)
		}
		// Neither side of a long edit may crowd the other out.
		for i, side := range [][]string{gone, come} {
			n := len(side)
			if len(gone) > 0 && len(come) > 0 {
				n = o.atMost(n, most/2-contextLines-1)
			}
			mark, s := "-+"[i:i+1], []style{red, green}[i]
			if add(mark, s, side[:n]); n < len(side) {
				add(mark, faint, []string{"… " + count(len(side)-n, "more line")})
			}
		}
		done, head = d.End, contextLines
	}
	common(old[done:], head, 0)
	if n := o.atMost(len(lines), most); n < len(lines) {
		lines = append(lines[:n], marked(0, " ", faint, word(faint, "… "+count(len(lines)-n, "more line"))))
	}
	return lines
}

// focus drops the common start of long lines that take each other's place, so that clipping keeps the difference.
func focus(gone, come []string) (_, _ []string) {
	const lead = 24
	gone, come = slices.Clone(gone), slices.Clone(come)
	for i := range min(len(gone), len(come)) {
		a, b, same := gone[i], come[i], 0
		for same < min(len(a), len(b)) && a[same] == b[same] {
			same++
		}
		if max(len(a), len(b)) <= longLine || same <= 2*lead {
			continue
		}
		for same -= lead; !utf8.RuneStart(a[same]) && same > 0; {
			same--
		}
		gone[i], come[i] = "…"+a[same:], "…"+b[same:]
	}
	return gone, come
}

// list joins names, and counts those past the first few.
func (o *options) list(names []string, most int) string {
	n := o.atMost(len(names), most)
	text := strings.Join(names[:n], ", ")
	if n < len(names) {
		text += " and " + count(len(names)-n, "other")
	}
	return text
}
