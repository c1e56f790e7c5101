package changeset

import "github.com/cfnset/cfnset/changeset/value"

// pair is the index of an item on each side, or -1 where it is missing.
type pair struct{ before, after int }

// lookahead is how far apart two equal items may lie for align to pair them. It keeps the time linear.
const lookahead = 64

// align lines up two lists, in order. Equal items are paired where they can be, and those between them by position,
// so that an insertion does not make every later item look modified.
func align(before, after value.Value) []pair {
	end := pair{before.Len(), after.Len()}
	for min(end.before, end.after) > 0 && value.Equal(before.Index(end.before-1), after.Index(end.after-1)) {
		end = pair{end.before - 1, end.after - 1}
	}
	pairs := make([]pair, 0, max(before.Len(), after.Len()))
	for at := (pair{}); at != end; {
		next, matched := nextMatch(before, after, at, end)
		pairs = zip(pairs, at, next)
		if at = next; matched {
			pairs, at = append(pairs, next), pair{next.before + 1, next.after + 1}
		}
	}
	return zip(pairs, end, pair{before.Len(), after.Len()})
}

// nextMatch returns the nearest equal items from at on. If none is near, it returns where to look next.
func nextMatch(before, after value.Value, at, end pair) (next pair, matched bool) {
	left := pair{end.before - at.before, end.after - at.after}
	for distance := range min(2*lookahead, left.before+left.after) {
		for skip := max(0, distance-left.after+1); skip <= min(distance, left.before-1); skip++ {
			next = pair{at.before + skip, at.after + distance - skip}
			if value.Equal(before.Index(next.before), after.Index(next.after)) {
				return next, true
			}
		}
	}
	return pair{min(at.before+lookahead, end.before), min(at.after+lookahead, end.after)}, false
}

// zip pairs the items from one place up to another by position.
func zip(pairs []pair, from, to pair) []pair {
	for ; from.before < to.before || from.after < to.after; from = (pair{from.before + 1, from.after + 1}) {
		p := from
		if p.before >= to.before {
			p.before = -1
		}
		if p.after >= to.after {
			p.after = -1
		}
		pairs = append(pairs, p)
	}
	return pairs
}
