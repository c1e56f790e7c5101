package schema

import (
	"hash/fnv"
	"slices"
	"sort"

	"github.com/cfnset/cfnset/changeset/value"
)

// pair is an item's index on each side, or -1 where it has none.
type pair struct{ before, after int }

// listStyle says how the items of two lists correspond.
type listStyle struct {
	unordered  bool
	positional bool   // strictly by index
	eager      bool   // pair what is left over even if the keys disagree
	key        string // the member that names an item, if it is none of itemKeys
}

// itemKeys are the members that commonly name an item, best first.
var itemKeys = [...]string{
	"Key", "Sid", "Name", "Id", "name", "IndexName", "AttributeName", "PolicyName", "DeviceName", "PathPattern",
	"OptionName", "ParameterKey", "ParameterName", "RuleName", "Region",
}

func (s listStyle) keyOf(item value.Value) (name string, key value.Value) {
	if s.key != "" {
		return s.key, item.Get(s.key)
	}
	if item.Kind() == value.KindMap {
		for _, name := range itemKeys {
			if key := item.Get(name); key.Exists() {
				return name, key
			}
		}
	}
	return "", value.Value{}
}

// aligner matches the items that lie between the common ends of two lists.
type aligner struct {
	listStyle
	before, after []value.Value
	source        []int  // for each new item, the old one, or -1
	taken         []bool // for each old item
}

// align pairs the items of two lists in O(n log n), leaving out their common ends.
func align(before, after value.Value, style listStyle) []pair {
	same := func(i, j int) bool { return value.Compare(before.Index(i), after.Index(j)) == value.Same }
	b, a := items(before), items(after)
	start := 0
	for ; start < min(len(b), len(a)) && same(start, start); start++ {
	}
	for !style.positional && start < min(len(b), len(a)) && same(len(b)-1, len(a)-1) {
		b, a = b[:len(b)-1], a[:len(a)-1]
	}
	b, a = b[start:], a[start:]
	al := aligner{style, b, a, slices.Repeat([]int{-1}, len(a)), make([]bool, len(b))}
	if style.positional {
		for i := range min(len(b), len(a)) {
			al.link(i, i)
		}
	} else if len(b) > 0 && len(a) > 0 {
		al.match()
	}
	return al.pairs(start)
}

func items(list value.Value) []value.Value {
	if list.Kind() != value.KindList {
		return nil
	}
	return slices.AppendSeq(make([]value.Value, 0, list.Len()), list.Values())
}

func (al *aligner) link(before, after int) { al.source[after], al.taken[before] = before, true }

func (al *aligner) match() {
	al.matchBy(func(item value.Value) (uint64, bool) { return digest(item, maxDigestDepth), true })
	al.matchBy(func(item value.Value) (uint64, bool) {
		_, key := al.keyOf(item)
		return digest(key, maxDigestDepth), key.Exists()
	})
	if al.unordered {
		al.matchLeftovers(0, len(al.before), 0, len(al.after))
		return
	}
	al.dropMoves()
	last := pair{-1, -1}
	for j, i := range append(slices.Clone(al.source), len(al.before)) {
		if i >= 0 {
			al.matchLeftovers(last.before+1, i, last.after+1, j)
			last = pair{i, j}
		}
	}
}

// matchBy links free items that have one digest. Among several, it prefers one of the first few that is the same.
func (al *aligner) matchBy(digestOf func(value.Value) (uint64, bool)) {
	const lookAhead = 8
	free := map[uint64][]int{}
	for i, item := range al.before {
		if al.taken[i] {
			continue
		}
		if sum, ok := digestOf(item); ok {
			free[sum] = append(free[sum], i)
		}
	}
	for j, item := range al.after {
		if al.source[j] >= 0 {
			continue
		}
		sum, ok := digestOf(item)
		queue := free[sum]
		if !ok || len(queue) == 0 {
			continue
		}
		best := max(0, slices.IndexFunc(queue[:min(len(queue), lookAhead)], func(i int) bool {
			return len(queue) == 1 || value.Compare(al.before[i], item) == value.Same
		}))
		al.link(queue[best], j)
		queue[best] = queue[0]
		free[sum] = queue[1:]
	}
}

// dropMoves keeps the longest run of links that are in order on both sides.
func (al *aligner) dropMoves() {
	var ends []int // ends[n] is the new item that ends the best run of n+1 links
	previous := make([]int, len(al.after))
	for j, i := range al.source {
		if i < 0 {
			continue
		}
		n := sort.Search(len(ends), func(n int) bool { return al.source[ends[n]] > i })
		if previous[j] = -1; n > 0 {
			previous[j] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, j)
		}
		ends[n] = j
	}
	if len(ends) == 0 {
		return
	}
	source := al.source
	al.source = slices.Repeat([]int{-1}, len(source))
	clear(al.taken)
	for j := ends[len(ends)-1]; j >= 0; j = previous[j] {
		al.link(source[j], j)
	}
}

// matchLeftovers links the free items of two ranges in turn, as edits of one another.
func (al *aligner) matchLeftovers(i, endBefore, j, endAfter int) {
	for i < endBefore && j < endAfter {
		switch {
		case al.taken[i]:
			i++
		case al.source[j] >= 0:
			j++
		default:
			if al.eager || al.mayBeOneItem(al.before[i], al.after[j]) {
				al.link(i, j)
			}
			i, j = i+1, j+1
		}
	}
}

// mayBeOneItem is false for items with different names, unless the name is all that differs.
func (al *aligner) mayBeOneItem(before, after value.Value) bool {
	name, key := al.keyOf(before)
	if !key.Exists() || !after.Get(name).Exists() || value.Compare(key, after.Get(name)) != value.Differs {
		return true
	}
	return value.Compare(before.With(name, after.Get(name)), after) == value.Same
}

// pairs lists the links in the new list's order, with each removed item near where it stood.
func (al *aligner) pairs(offset int) []pair {
	pairs := make([]pair, 0, max(len(al.before), len(al.after)))
	next := 0
	removedUpTo := func(end int) {
		for ; next < len(al.before) && (next < end || !al.taken[next]); next++ {
			if !al.taken[next] {
				pairs = append(pairs, pair{offset + next, -1})
			}
		}
	}
	for j, i := range al.source {
		removedUpTo(0)
		if i < 0 {
			pairs = append(pairs, pair{-1, offset + j})
			continue
		}
		pairs = append(pairs, pair{offset + i, offset + j})
		removedUpTo(i + 1)
	}
	removedUpTo(len(al.before))
	return pairs
}

func inOrder(pairs []pair) bool {
	return !slices.ContainsFunc(pairs, func(p pair) bool { return p.before != p.after })
}

// mayBeReordering reports whether the unknowns in two lists could make one a new order of the other.
// It looks only at a few changed items, since it tries each against each.
func mayBeReordering(before, after value.Value, pairs []pair) bool {
	const maxItems = 16
	if before.Known() && after.Known() || before.Len() != after.Len() {
		return false
	}
	var old, fresh []value.Value
	for _, p := range pairs {
		b, a := before.Index(p.before), after.Index(p.after)
		if differs(b, a) == no {
			continue
		}
		if b.Exists() {
			old = append(old, b)
		}
		if a.Exists() {
			fresh = append(fresh, a)
		}
	}
	stranded := func(item value.Value, others []value.Value) bool {
		return !slices.ContainsFunc(others, func(other value.Value) bool { return differs(item, other) != yes })
	}
	return len(old) <= maxItems &&
		!slices.ContainsFunc(old, func(b value.Value) bool { return stranded(b, fresh) }) &&
		!slices.ContainsFunc(fresh, func(a value.Value) bool { return stranded(a, old) })
}

// maxDigestDepth bounds how far a digest looks into nested unknowns, which share their operands.
const maxDigestDepth = 3

// digest is equal for values that are the same but for the order of lists and maps. It only guides the pairing.
func digest(v value.Value, depth int) uint64 {
	sum := digestText(v.Text())
	switch v.Kind() {
	case value.KindList:
		for item := range v.Values() {
			sum += digest(item, depth)
		}
	case value.KindMap:
		for key, member := range v.Fields() {
			sum += mix(digestText(key) ^ digest(member, depth))
		}
	case value.KindUnknown:
		if origin, ok := v.Origin(); ok {
			sum = digestText(origin.Name) + mix(digestText(origin.Detail))
		} else if depth > 0 {
			sum += digestOperands(v, depth-1)
		}
	}
	return mix(sum)
}

func digestOperands(v value.Value, depth int) (sum uint64) {
	call, _ := v.Call()
	choice, _ := v.Choice()
	operands := append(append(v.Parts(), call.Args...), choice.On)
	for _, c := range choice.Cases {
		operands = append(operands, c.Value)
	}
	for _, operand := range operands {
		sum += digest(operand, depth)
	}
	return sum
}

func digestText(s string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(s)) // a hash never fails
	return h.Sum64()
}

// mix scatters the bits, so that sums of digests do not cancel.
func mix(x uint64) uint64 {
	x = (x ^ x>>31) * 0x9e3779b97f4a7c15
	return x ^ x>>29
}
