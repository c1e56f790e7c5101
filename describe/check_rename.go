package describe

import (
	"hash/fnv"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

func checkRenames(plan *Plan) (warnings []Warning) {
	for stack := range plan.Stacks() {
		for _, m := range likelyRenames(stack) {
			w := warning(CodeLikelyRename, m.to, m.to.Pos,
				"%s looks like %s under a new logical id, which makes a new resource and removes the old one",
				m.to.Address, m.from.Address)
			w.Fix = "to keep the resource, move it to the new id: --move " + m.from.Address + "=" + m.to.Address +
				" for a stack that cfnset manages, or a stack refactor in CloudFormation"
			warnings = append(warnings, w)
		}
	}
	return warnings
}

// rename is a removal and an addition that match.
type rename struct{ from, to *Resource }

// likelyRenames matches removals with additions by ever looser keys, so that no two are compared without reason.
func likelyRenames(stack *Stack) (renames []rename) {
	var gone, come []*Resource
	for _, r := range stack.Resources {
		switch {
		case r.Action == Remove && r.After == nil && !r.Deposed:
			gone = append(gone, r)
		case r.Action == Add && r.Before == nil && !r.Opaque:
			come = append(come, r)
		}
	}
	if len(gone) == 0 || len(come) == 0 {
		return nil
	}
	matched := map[*Resource]bool{}
	for round := range matchRounds {
		from, to := map[uint64][]*Resource{}, map[uint64][]*Resource{}
		var keys []uint64
		for _, r := range gone {
			if key, ok := matchKey(round, r, r.Before); ok && !matched[r] {
				from[key] = append(from[key], r)
			}
		}
		for _, r := range come {
			if key, ok := matchKey(round, r, r.After); ok && !matched[r] {
				if to[key] = append(to[key], r); len(to[key]) == 1 {
					keys = append(keys, key)
				}
			}
		}
		for _, key := range keys {
			// Among several alike, only exact twins are paired, and in the order in which they stand.
			if n := len(to[key]); n != len(from[key]) || n > 1 && round != byContent {
				continue
			}
			for i, r := range to[key] {
				if m := (rename{from[key][i], r}); (round != byType || m.similar()) && !m.intended() {
					matched[m.from], matched[m.to], renames = true, true, append(renames, m)
				}
			}
		}
	}
	return renames
}

// The rounds of matching.
const (
	byContent = iota
	byName
	byOutline // the same but for which resources they read, as those may be renamed too
	byType
	matchRounds
)

func matchKey(round int, r *Resource, side *preproc.Resource) (uint64, bool) {
	switch round {
	case byName:
		return nameKey(r.Schema, side)
	case byType:
		return hashText(side.Type), true
	}
	return mix(hashText(side.Type), digest(side.Properties, round == byContent)), true
}

// similar reports whether three quarters of the properties are the same.
func (m rename) similar() bool {
	before, after := m.from.Before.Properties, m.to.After.Properties
	same := 0
	for name, v := range after.Fields() {
		if old := before.Get(name); old.Exists() && digest(old, false) == digest(v, false) {
			same++
		}
	}
	return same > 0 && 4*same >= 3*max(before.Len(), after.Len())
}

// intended reports whether the new id is meant to bring a new resource: a condition brings it, or the id ends
// in a counter or a hash, as those of versions and deployments do.
func (m rename) intended() bool {
	written := func(r *Resource) bool { return len(r.Causes) == 0 || r.Causes[0].Name == "Resources."+r.LogicalID }
	if !written(m.from) || !written(m.to) {
		return true
	}
	suffixed := func(digits string, least int) bool {
		stem := strings.TrimRight(m.to.LogicalID, digits)
		return stem == strings.TrimRight(m.from.LogicalID, digits) &&
			min(len(m.to.LogicalID), len(m.from.LogicalID))-len(stem) >= least
	}
	const shortestHash = 8
	serial := suffixed("0123456789", 1) || suffixed("0123456789abcdefABCDEF", shortestHash)
	return !m.from.HoldsData() && (serial || m.to.Origin != "" && m.to.Origin == m.from.Origin)
}

// digest is the same for equal values. Unless exact, it does not tell which resource an unknown is read from.
func digest(v value.Value, exact bool) uint64 {
	var sum uint64
	switch v.Kind() {
	case value.KindMap:
		for key, m := range v.Fields() {
			sum += mix(hashText(key), digest(m, exact))
		}
	case value.KindList:
		for item := range v.Values() {
			sum = mix(sum+1, digest(item, exact))
		}
	case value.KindUnknown:
		if origin, ok := v.Origin(); ok && !exact && origin.Kind == value.OriginResource {
			return mix(1, hashText(origin.Detail))
		}
		if parts := v.Parts(); parts != nil {
			return digest(value.List(parts...), exact)
		}
		sum = hashText(v.String())
	case value.KindAbsent:
	default:
		sum = hashText(v.Text())
	}
	return sum
}

func hashText(text string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(text))
	return h.Sum64()
}

func mix(a, b uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	h := (a*odd + b) * odd
	return h ^ h>>32
}
