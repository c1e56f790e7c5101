package value

import (
	"slices"
	"strings"
)

// piece is one part of a run: known text, or an unknown.
type piece struct {
	text    string
	unknown Value
}

func runOf(v Value) []piece {
	parts := []Value{v}
	if t := v.term(); t != nil && t.parts != nil {
		parts = t.parts
	}
	run := make([]piece, 0, len(parts))
	for _, part := range parts {
		if part.Kind() == KindUnknown {
			run = append(run, piece{unknown: part})
		} else if part.Text() != "" {
			run = append(run, piece{text: part.Text()})
		}
	}
	return run
}

// runs compares two partly known strings by what is left once their common ends are cut off.
func (c *comparer) runs(a, b []piece) Likeness {
	for _, cut := range []func(s, end string) (string, bool){strings.CutPrefix, strings.CutSuffix} {
		var clash bool
		if a, b, clash = c.trim(a, b, cut); clash {
			return Differs
		}
		slices.Reverse(a)
		slices.Reverse(b)
	}
	hasText := func(p piece) bool { return p.text != "" }
	hasFresh := func(p piece) bool { return isFresh(p.unknown) }
	rest := slices.Concat(a, b)
	switch {
	case len(rest) == 0:
		return Same
	case slices.ContainsFunc(rest, hasFresh), (len(a) == 0 || len(b) == 0) && slices.ContainsFunc(rest, hasText):
		return Differs
	case len(a) == 1 && len(b) == 1:
		return c.values(a[0].value(), b[0].value())
	}
	return Maybe
}

func (p piece) value() Value {
	if p.text != "" {
		return String(p.text)
	}
	return p.unknown
}

// trim removes the leading pieces that a and b share, and reports whether known text then disagrees.
func (c *comparer) trim(a, b []piece, cut func(s, end string) (string, bool)) (_, _ []piece, clash bool) {
	for len(a) > 0 && len(b) > 0 {
		switch x, y := &a[0], &b[0]; {
		case x.text != "" && y.text != "":
			if len(x.text) < len(y.text) {
				x, y = y, x
			}
			rest, ok := cut(x.text, y.text)
			if !ok {
				return a, b, true
			}
			x.text, y.text = rest, ""
		case x.text == "" && y.text == "" && c.values(x.unknown, y.unknown) == Same:
			*x, *y = piece{}, piece{}
		default:
			return a, b, false
		}
		if a[0] == (piece{}) {
			a = a[1:]
		}
		if b[0] == (piece{}) {
			b = b[1:]
		}
	}
	return a, b, false
}
