// Package actual puts what a provider read of a resource into the terms of what was applied to it.
package actual

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/embedded"
)

// Properties returns applied with each outside change that found shows, and with nothing that only reading brings:
// defaults, missing write-only values, resolved secrets, other spellings and orders, and others' tags. unchecked lists
// the places where it cannot tell which of the two a difference is.
//
// readers are the resources that depend on this one, and so may have added items to its lists. What is unknown in
// applied is taken from found.
func Properties(t *schema.Type, applied, found value.Value, readers []*state.Resource,
) (now value.Value, unchecked []value.Path) {
	if !applied.Exists() {
		return applied, nil
	}
	c := comparison{facts: t, readers: readers}
	if t == nil {
		c.facts = &schema.Type{}
	}
	now = c.settle(spot{shape: t.Shape(), partial: t == nil}, applied, found)
	return c.facts.MarkSecrets(now), c.unchecked
}

type comparison struct {
	facts     *schema.Type
	readers   []*state.Resource
	unchecked []value.Path
}

// spot is what is known of a place in the properties.
type spot struct {
	path    value.Path
	shape   *schema.Shape
	partial bool // nothing says what is write-only or unordered here
	policy  bool // within an IAM policy, whose lists are sets and may be given as their only item
	lower   bool
}

func (c *comparison) child(at spot, step string) spot {
	at.path, at.shape = at.path.Child(step), at.shape.Child(step)
	at.partial = at.partial || len(at.path) == 1 && slices.Contains(c.facts.Partial, step)
	at.lower = at.lower || at.is(c.facts.Lowercased)
	return at
}

func (at spot) is(patterns []value.Path) bool {
	return slices.ContainsFunc(patterns, func(pattern value.Path) bool {
		return slices.EqualFunc(pattern, at.path, func(want, step string) bool { return want == "*" || want == step })
	})
}

func (c *comparison) holdsTags(at spot) bool {
	return len(at.path) == 1 && at.path[0] == c.facts.TagProperty
}

// settle returns applied itself if found means the same.
func (c *comparison) settle(at spot, applied, found value.Value) value.Value {
	switch hidden := at.is(c.facts.WriteOnly); {
	case hidden && !applied.Known():
		return value.Value{}
	case hidden, value.Equal(applied, found), strings.Contains(applied.Text(), value.ReferenceStart):
		return applied
	}
	start := len(c.unchecked)
	now := c.differing(at, applied, found)
	doubtful := now != applied && applied.Known() && (at.is(c.facts.Rewritten) || at.partial && !now.Exists())
	pathInSecret := applied.IsSecret() && now == applied && len(c.unchecked) > start // it would give keys away
	if doubtful || pathInSecret {
		c.unchecked = append(c.unchecked[:start], slices.Concat(value.Path{"Properties"}, at.path))
		return applied
	}
	if applied.IsSecret() {
		c.unchecked = c.unchecked[:start]
		return now.Secret()
	}
	return now
}

func (c *comparison) differing(at spot, applied, found value.Value) value.Value {
	if found.Kind() == value.KindNull {
		found = value.Value{}
	}
	if now, ok := c.document(at, applied, found); ok {
		return now
	}
	at.policy = at.policy || applied.Get("Statement").Exists()
	switch kind := applied.Kind(); {
	case kind == value.KindUnknown:
		return found
	case empty(applied) && empty(found), kind == value.KindNull:
		return applied
	case kind == value.KindMap && (found.Kind() == kind || !found.Exists()):
		return orGone(c.maps(at, applied, found), found)
	case kind == value.KindList && (found.Kind() == kind || !found.Exists()):
		return orGone(c.lists(at, applied, found), found)
	case kind == value.KindList && at.policy:
		return c.lists(at, applied, value.List(found))
	case found.Kind() == value.KindList && found.Len() == 1 && at.policy:
		return c.settle(at, applied, found.Index(0))
	case applied.IsScalar() && found.IsScalar() && sameScalar(at, applied, found):
		return applied
	case applied.HasSecret():
		return found.Secret()
	}
	return found
}

func empty(v value.Value) bool { return v.Known() && v.Len() == 0 && v.Text() == "" }

// orGone returns absent for a container that was not found and of which nothing is left.
func orGone(now, found value.Value) value.Value {
	if now.Len() == 0 && !found.Exists() {
		return found
	}
	return now
}

// document compares the two as JSON, if either is the text of it.
func (c *comparison) document(at spot, applied, found value.Value) (value.Value, bool) {
	a, f := embedded.JSON(applied), embedded.JSON(found)
	if a == applied && f == found || a.IsScalar() || f.IsScalar() || !f.Exists() {
		return value.Value{}, false
	}
	switch now := c.differing(at, a, f); {
	case now == a:
		return applied, true
	case a == applied:
		return now, true
	case now.HasSecret():
		return value.String(string(now.Reveal().AppendJSON(nil))).Secret(), true
	default:
		return value.String(string(now.AppendJSON(nil))), true
	}
}

func sameScalar(at spot, applied, found value.Value) bool {
	kind := schema.ShapeAny
	if at.shape != nil {
		kind = at.shape.Kind
	}
	if kind == schema.ShapeInteger || kind == schema.ShapeNumber || found.Kind() == value.KindNumber {
		a, okApplied := new(big.Float).SetPrec(256).SetString(applied.Text())
		f, okFound := new(big.Float).SetPrec(256).SetString(found.Text())
		return okApplied && okFound && a.Cmp(f) == 0
	}
	return (at.lower || kind == schema.ShapeBoolean || found.Kind() == value.KindBool) &&
		strings.EqualFold(applied.Text(), found.Text())
}

// maps compares the members that were set. Others are defaults, unless any key may stand there.
func (c *comparison) maps(at spot, applied, found value.Value) value.Value {
	now := applied.Rewrite(func(key string, member value.Value) value.Value {
		return c.settle(c.child(at, key), member, found.Get(key))
	})
	if !at.policy && (at.shape == nil || at.shape.Kind != schema.ShapeMap) || c.holdsTags(at) {
		return now
	}
	var added []value.Field
	for key, member := range found.Fields() {
		filledIn := at.policy && (key == "Version" || key == "Id" || key == "Sid")
		if !applied.Get(key).Exists() && !empty(member) && !filledIn {
			added = append(added, value.Field{Key: key, Value: member})
		}
	}
	if added == nil {
		return now
	}
	fields := make([]value.Field, now.Len())
	for i := range fields {
		fields[i] = now.Field(i)
	}
	return value.Map(append(fields, added...)...)
}

func (c *comparison) lists(at spot, applied, found value.Value) value.Value {
	tags := c.holdsTags(at)
	unordered := at.shape != nil && at.shape.Unordered || at.policy || at.partial || tags
	item := func(i int, found value.Value) value.Value {
		return c.settle(c.child(at, strconv.Itoa(i)), applied.Index(i), found)
	}
	partner := match(applied.Len(), found.Len(), func(i, j int) bool {
		if tags && applied.Index(i).Get("Key").IsScalar() {
			return value.Equal(applied.Index(i).Get("Key"), found.Index(j).Get("Key"))
		}
		defer func(n int) { c.unchecked = c.unchecked[:n] }(len(c.unchecked))
		return item(i, found.Index(j)) == applied.Index(i)
	})
	// What is left over on both sides counts as edited, in turn.
	source := slices.Repeat([]int{-1}, applied.Len())
	for j, i := range partner {
		if i >= 0 {
			source[i] = j
		}
	}
	var added []int
	for j := range partner {
		if partner[j] >= 0 || tags || c.attached(found.Index(j)) {
			continue
		}
		if i := slices.Index(source, -1); i >= 0 {
			source[i] = j
		} else {
			added = append(added, j)
		}
	}
	items := make([]placed, 0, len(source)+len(added))
	same := added == nil && (unordered || slices.IsSorted(source))
	for i, j := range source {
		items = append(items, placed{j, item(i, found.Index(j))})
		same = same && items[i].Value == applied.Index(i)
	}
	if same {
		return applied
	}
	for _, j := range added {
		items = append(items, placed{j, found.Index(j)})
	}
	return arrange(items, unordered)
}

// placed is an item and its index in the list that was read.
type placed struct {
	at int
	value.Value
}

func arrange(items []placed, unordered bool) value.Value {
	if !unordered {
		slices.SortStableFunc(items, func(a, b placed) int { return a.at - b.at })
	}
	values := make([]value.Value, len(items))
	for i, item := range items {
		values[i] = item.Value
	}
	return value.List(values...)
}

// match pairs as many of n items as it can with those of m others that they fit. It returns, for each of the others,
// its item or -1. A greedy choice would not do, as an item fits any other that only has more members.
func match(n, m int, fits func(i, j int) bool) []int {
	partner := slices.Repeat([]int{-1}, m)
	var (
		visited map[int]bool
		place   func(i int) bool
	)
	place = func(i int) bool {
		for k := range m {
			if j := (i + k) % m; partner[j] < 0 && fits(i, j) {
				partner[j] = i
				return true
			}
		}
		for j := range m {
			if partner[j] < 0 || visited[j] || !fits(i, j) {
				continue
			}
			if visited[j] = true; place(partner[j]) {
				partner[j] = i
				return true
			}
		}
		return false
	}
	for i := range n {
		visited = map[int]bool{}
		place(i)
	}
	return partner
}

// attached reports whether a list's item is the work of another resource, as a rule of a security group or a policy
// of a role can be: it is that resource's id, or most of its members are that resource's properties.
func (c *comparison) attached(item value.Value) bool {
	return slices.ContainsFunc(c.readers, func(r *state.Resource) bool {
		if item.IsScalar() {
			return value.Equal(item, r.Ref)
		}
		shared := 0
		for key, member := range item.Fields() {
			given := r.Inputs.Properties.Get(key)
			if !given.Exists() {
				continue
			}
			if other := (comparison{facts: &schema.Type{}}); other.settle(spot{}, given, member) != given {
				return false
			}
			shared++
		}
		return 2*shared > item.Len()
	})
}
