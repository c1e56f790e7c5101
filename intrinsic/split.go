package intrinsic

import (
	"strings"
	"unicode"

	"github.com/cfnset/cfnset/changeset/value"
)

var split = &Func{
	Name: "Fn::Split", Usage: "[delimiter, string]", MinArgs: 2, MaxArgs: 2, Result: value.KindList,
	Partial: true, Injective: true,
	Apply: func(env Env, args []value.Value) (value.Value, error) {
		delimiter, text := args[0], args[1]
		switch {
		case !isText(delimiter) || !isText(text):
			return value.Value{}, ErrUsage
		case !delimiter.Known():
			return value.Value{}, ErrWait
		}
		return distribute(text, func(text value.Value) (value.Value, error) { return splitText(env, delimiter.Text(), text) })
	},
}

func splitText(env Env, delimiter string, text value.Value) (value.Value, error) {
	if !text.IsScalar() && text.Parts() == nil { // an id that is split on its own may well be made of parts
		return value.Value{}, ErrWait
	}
	count := 1
	for _, piece := range pieces(text) {
		count += strings.Count(piece.Text(), delimiter)
	}
	if err := env.Spend(count, 0); err != nil {
		return value.Value{}, err
	}
	items, whole := leadingItems(text, delimiter, false)
	if !whole {
		return value.Value{}, ErrWait
	}
	return value.List(items...), nil
}

// commaList names the unknown that [CommaList] gives.
const commaList = "List"

// CommaList returns the members of a comma-delimited parameter's value, which may be unknown, and keeps its marks.
func CommaList(text value.Value) value.Value {
	list, _ := distribute(text, func(text value.Value) (value.Value, error) {
		if items, whole := leadingItems(text, ",", true); whole {
			return value.List(items...), nil
		}
		return value.Apply(value.Call{Func: commaList, Args: []value.Value{text}, Type: value.KindList, Injective: true}), nil
	})
	return mark(list, []value.Value{text}, false)
}

// leadingItems splits text up to the first unknown that may hold the delimiter, and reports whether there is none.
// An id holds no comma, so a list of ids that is joined for a nested stack comes apart again.
func leadingItems(text value.Value, delimiter string, trim bool) (items []value.Value, whole bool) {
	var open []value.Value // the pieces of the item so far
	for _, piece := range pieces(text) {
		if !piece.IsScalar() {
			if delimiter != "," || !isID(piece) {
				return items, false
			}
			open = append(open, piece)
			continue
		}
		ends := false
		for word := range strings.SplitSeq(piece.Text(), delimiter) {
			if ends {
				items, open = append(items, item(open, trim)), open[:0]
			}
			open, ends = append(open, value.String(word)), true
		}
	}
	return append(items, item(open, trim)), true
}

func item(pieces []value.Value, trim bool) value.Value {
	if trim {
		if first := pieces[0]; first.Known() {
			pieces[0] = value.String(strings.TrimLeftFunc(first.Text(), unicode.IsSpace))
		}
		if last := pieces[len(pieces)-1]; last.Known() {
			pieces[len(pieces)-1] = value.String(strings.TrimRightFunc(last.Text(), unicode.IsSpace))
		}
	}
	if len(pieces) == 1 {
		return pieces[0]
	}
	return value.Concat(pieces...)
}

// pieces returns the run of a partly known text, or else the text alone.
func pieces(text value.Value) []value.Value {
	if parts := text.Parts(); parts != nil {
		return parts
	}
	return []value.Value{text}
}

// isID reports whether v is the unknown id, name or ARN of a resource.
func isID(v value.Value) bool {
	origin, _ := v.Origin()
	return origin.Kind == value.OriginResource && origin.Class != ""
}
