package py27

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// AppendRepr appends a string's literal. A unicode string has the u prefix, and escapes all that is not ASCII.
func AppendRepr(b []byte, s string, isUnicode bool) []byte {
	if isUnicode {
		b = append(b, 'u')
	}
	quote := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		quote = '"'
	}
	b = append(b, byte(quote))
	for _, r := range s {
		switch i := strings.IndexRune("\t\n\r\\", r); {
		case i >= 0:
			b = append(b, '\\', `tnr\`[i])
		case r == quote:
			b = append(b, '\\', byte(r))
		case r >= ' ' && r < unicode.MaxASCII:
			b = append(b, byte(r))
		case !isUnicode && unicode.IsPrint(r):
			b = append(b, string(r)...)
		case r <= unicode.MaxLatin1:
			b = fmt.Appendf(b, `\x%02x`, r)
		case r <= math.MaxUint16:
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = fmt.Appendf(b, `\U%08x`, r)
		}
	}
	return append(b, byte(quote))
}

// AppendJSON appends a string as json.dumps writes it: in ASCII alone.
func AppendJSON(b []byte, s string) []byte {
	b = append(b, '"')
	for _, r := range s {
		switch i := strings.IndexRune("\"\\\b\f\n\r\t", r); {
		case i >= 0:
			b = append(b, '\\', `"\bfnrt`[i])
		case r >= ' ' && r < unicode.MaxASCII:
			b = append(b, byte(r))
		default:
			for _, unit := range utf16.AppendRune(nil, r) {
				b = fmt.Appendf(b, `\u%04x`, unit)
			}
		}
	}
	return append(b, '"')
}

// maxDigits keeps the parsing of an integer quick; Python itself refuses longer ones.
const maxDigits = 4300

// Number returns how Python prints the number with that spelling, and whether it is an integer.
func Number(spelling string) (text string, isInt bool) {
	if n, err := strconv.ParseInt(spelling, 0, 64); err == nil {
		return strconv.FormatInt(n, 10), true
	}
	if len(spelling) <= maxDigits {
		if n, ok := new(big.Int).SetString(spelling, 0); ok {
			return n.String(), true
		}
	}
	f, err := strconv.ParseFloat(spelling, 64)
	switch size := math.Abs(f); {
	case err != nil:
		return spelling, false
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.FormatFloat(f, 'e', -1, 64), false
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64), false
	}
	return strconv.FormatFloat(f, 'f', -1, 64), false
}
