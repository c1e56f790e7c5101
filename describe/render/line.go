package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// style is the parameter of a terminal's Select Graphic Rendition code.
type style string

const (
	plain   style = ""
	bold    style = "1"
	faint   style = "2"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	magenta style = "35"
	cyan    style = "36"
)

// span is a piece of a line. Its text is raw: it is escaped when the line is laid out.
type span struct {
	text  string
	style style
	gap   int  // spaces before it, unless it starts a row
	prose bool // it wraps between words; otherwise it is kept whole where that fits
	whole bool // it is never broken, however long
	spare bool // it is left out rather than start a row
}

func word(s style, text string) span  { return span{text: text, style: s, gap: 1} }
func prose(s style, text string) span { return span{text: text, style: s, gap: 1, prose: true} }

// aside is a remark that stands a little apart.
func aside(s style, text string) span { return span{text: text, style: s, gap: 2} }

// location is a file and a line, which must stay in one piece to be clicked on.
func location(at string) span { return span{text: at, style: faint, gap: 2, whole: true} }

// line is what Text and Markdown are both made of. It takes several rows if it is too long.
type line struct {
	indent int
	mark   span // a sign such as + or -, which the rows hang from
	spans  []span
}

func newLine(indent int, spans ...span) line { return line{indent: indent, spans: spans} }

func marked(indent int, mark string, s style, spans ...span) line {
	return line{indent, span{text: mark, style: s}, spans}
}

// page lays lines out in rows.
type page struct {
	strings.Builder
	width int
	color bool
	// margin repeats + and - in the first column, where a highlighter of diffs looks for them.
	margin bool

	column, hang int
	fresh        bool   // the row has no span yet
	sign         string // for the margin
}

func (p *page) lines(lines ...line) {
	for _, l := range lines {
		p.line(l)
	}
}

func (p *page) line(l line) {
	if len(l.spans) == 0 {
		p.WriteByte('\n')
		return
	}
	p.sign, p.hang = " ", l.indent+2
	if p.margin && (l.mark.text == "+" || l.mark.text == "-") {
		p.sign, l.mark.text = l.mark.text, " "
	}
	p.startRow(l.indent)
	if l.mark.text != "" {
		p.put(l.mark.text, l.mark.style, 0)
		p.WriteByte(' ')
		p.column++
		p.hang, p.fresh = p.column, true
	}
	for _, s := range l.spans {
		p.span(s)
	}
	p.WriteByte('\n')
}

func (p *page) startRow(indent int) {
	if p.margin {
		p.WriteString(p.sign)
	}
	p.WriteString(strings.Repeat(" ", indent))
	p.column, p.fresh = indent, true
}

func (p *page) breakRow() {
	p.WriteByte('\n')
	p.startRow(p.hang)
}

func (p *page) span(s span) {
	for text := Escape(s.text); text != ""; s.gap = 1 {
		if p.fresh {
			s.gap = 0
		}
		room := p.width - p.column - s.gap
		head := text[:fitting(text, room)]
		switch space := strings.LastIndexByte(text[:min(len(head)+1, len(text))], ' '); {
		case head == text:
		case s.spare:
			return
		case s.prose && space > 0:
			head = text[:space]
		case !p.fresh:
			p.breakRow()
			continue
		case s.whole:
			head = text
		case s.prose: // a long word, such as a flag to copy, stays whole
			head = firstWord(text)
		case strings.LastIndexAny(head, " .,/:") > len(head)*2/3:
			head = head[:strings.LastIndexAny(head, " .,/:")+1]
		case head == "":
			_, size := utf8.DecodeRuneInString(text)
			head = text[:size]
		}
		p.put(head, s.style, s.gap)
		if text = text[len(head):]; s.prose {
			text = strings.TrimLeft(text, " ")
		}
		if text == "" {
			return
		}
		if p.breakRow(); !s.prose { // so that the rest of a value is not taken for another line of it
			p.put("↪ ", faint, 0)
			p.fresh = true
		}
	}
}

func firstWord(text string) string {
	if i := strings.IndexByte(text[1:], ' '); i >= 0 {
		return text[:i+1]
	}
	return text
}

func (p *page) put(text string, s style, gap int) {
	p.WriteString(strings.Repeat(" ", gap))
	if p.fresh && !p.margin && strings.HasPrefix(strings.TrimLeft(text, " "), "::") {
		text = strings.Replace(text, "::", `\::`, 1) // GitHub Actions would take the row for a command
	}
	p.column, p.fresh = p.column+gap+columns(text), false
	if p.color && s != plain {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[0m"
	}
	p.WriteString(text)
}

func runeColumns(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	switch kind := width.LookupRune(r).Kind(); {
	case unicode.Is(unicode.Mn, r):
		return 0
	case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
		return 2
	}
	return 1
}

// columns is how wide text is on a terminal.
func columns(text string) (n int) {
	for _, r := range text {
		n += runeColumns(r)
	}
	return n
}

// fitting returns how many bytes of text fit in so many columns.
func fitting(text string, room int) int {
	for i, r := range text {
		if room -= runeColumns(r); room < 0 {
			return i
		}
	}
	return len(text)
}

// clip cuts text down to so many columns.
func clip(text string, room int) string {
	if fitting(text, room) == len(text) {
		return text
	}
	return text[:fitting(text, room-1)] + "…"
}

// abridge cuts the middle out of a sentence that is longer than so many columns, as its end matters too.
func abridge(text string, room int) string {
	if columns(text) <= room {
		return text
	}
	end := max(0, len(text)-room/3)
	for !utf8.RuneStart(text[end]) && end > 0 {
		end--
	}
	return clip(text, room-room/3) + text[end:]
}

// count returns "1 warning" or "2 warnings".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
