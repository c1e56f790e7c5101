// Package safejson makes JSON safe to print.
package safejson

import (
	"fmt"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// Escape returns the same JSON with an escape for each character that a terminal would act on or hide. JSON itself
// asks for that only of the first 32.
func Escape(data []byte) []byte {
	safe := make([]byte, 0, len(data)+1)
	for _, r := range string(data) {
		if r < unicode.MaxASCII || unicode.IsGraphic(r) {
			safe = utf8.AppendRune(safe, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			safe = fmt.Appendf(safe, `\u%04x`, unit)
		}
	}
	return safe
}
