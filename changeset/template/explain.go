package template

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// excerptWidth is how much of a long line Explain shows.
const excerptWidth = 100

// mostExcerpts is how many mistakes get their line of source. Each costs as much as the line is long, and a file may
// be a single line.
const mostExcerpts = 50

// Explain formats an error for people: each mistake in it, the first 50 with a line of source and a caret. Secrets
// are masked, and control characters are made harmless. The text has no final newline.
func Explain(err error) string {
	var lines []string
	for i, d := range Diagnostics(err) {
		lines = append(lines, strings.Map(harmless, strings.ReplaceAll(d.Error(), "\n", "; ")))
		if source := d.Pos.Source; source != nil && source.Excerpt != nil && i < mostExcerpts {
			lines = append(lines, quote(source.Excerpt(d.Pos.Line), d.Pos.Line, d.Pos.Column)...)
		}
	}
	return strings.Join(lines, "\n")
}

// quote returns the part of a line around a column, and a caret below it.
func quote(text string, line, column int) []string {
	runes := []rune(text)
	if strings.Trim(text, " \t*") == "" || column > len(runes)+1 {
		return nil // the place is masked
	}
	start := max(0, min(column-excerptWidth/2, len(runes)-excerptWidth))
	end := min(len(runes), start+excerptWidth)
	shown, caret := strings.Map(harmless, string(runes[start:end])), column-start
	if start > 0 {
		shown, caret = "..."+shown, caret+len("...")
	}
	if end < len(runes) {
		shown += "..."
	}
	number := strconv.Itoa(line)
	lines := []string{fmt.Sprintf("  %s | %s", number, shown)}
	if column > 0 {
		lines = append(lines, fmt.Sprintf("  %*s | %*s", len(number), "", caret, "^"))
	}
	return lines
}

func harmless(r rune) rune {
	switch {
	case r == '\t' || r == '\n':
		return ' '
	case !unicode.IsGraphic(r):
		return unicode.ReplacementChar
	}
	return r
}
