package render

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/cfnset/cfnset/internal/safejson"
)

// Escape writes control characters, bidirectional overrides and whatever else cannot be seen as Go escapes. The
// renderers do so themselves; it is for a template's text that you print beside them, as in an event.
func Escape(text string) string {
	hidden := func(r rune) bool { return !unicode.IsGraphic(r) }
	if text = strings.ToValidUTF8(text, "\uFFFD"); !strings.ContainsFunc(text, hidden) {
		return text
	}
	var b strings.Builder
	for _, r := range text {
		if hidden(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// EscapeJSON returns the same JSON with an escape for each of those characters.
func EscapeJSON(data []byte) []byte { return safejson.Escape(data) }
