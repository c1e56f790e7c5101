package intrinsic

import (
	"iter"
	"strings"
)

// Segment is a piece of an Fn::Sub string.
type Segment struct {
	Text     string // literal text with escapes undone, or a variable's name
	Variable bool
}

// Segments ranges over the pieces of an Fn::Sub string: ${Name} is a variable, and ${!Name} is the text ${Name}.
func Segments(text string) iter.Seq[Segment] {
	return func(yield func(Segment) bool) {
		for text != "" {
			before, rest, opened := strings.Cut(text, "${")
			name, after, closed := strings.Cut(rest, "}")
			switch {
			case opened && strings.HasPrefix(rest, "!"):
				if text = rest[1:]; !yield(Segment{Text: before + "${"}) {
					return
				}
			case !closed:
				yield(Segment{Text: text})
				return
			case before != "" && !yield(Segment{Text: before}), !yield(Segment{strings.TrimSpace(name), true}):
				return
			default:
				text = after
			}
		}
	}
}
