package access

import (
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
)

// Compare says, a line for each rule, what after allows that before did not, and the other way round. A side is nil
// if the resource does not exist there. Rules that are only regrouped or reordered give no line.
func Compare(before, after []Rule) (wider, narrower []string) {
	if before == nil || after == nil {
		lasting := func(r Rule) bool { return r.lasting }
		before, after = slices.DeleteFunc(slices.Clone(before), lasting), slices.DeleteFunc(slices.Clone(after), lasting)
	}
	for _, r := range beyond(after, before) {
		if r.deny {
			narrower = append(narrower, r.String())
		} else {
			wider = append(wider, r.String())
		}
	}
	m := matcher{steps: mostSteps}
	for _, r := range beyond(before, after) {
		if r.deny {
			wider = append(wider, "no longer "+r.String())
		} else {
			narrower = append(narrower, "no longer "+r.String()+m.remainder(r, after))
		}
	}
	return wider, narrower
}

// mostSteps bounds the matching for one resource. Past it, a rule that was edited is reported whole.
const mostSteps = 100_000

// beyond returns the rules, each cut down to the terms that others do not cover.
func beyond(rules, others []Rule) (rest []Rule) {
	if len(others) == 0 {
		return rules
	}
	same := make(map[string]bool, len(others))
	for _, other := range others {
		same[other.key()] = true
	}
	m := matcher{steps: mostSteps}
	for _, r := range rules {
		if same[r.key()] {
			continue
		}
		if r = m.uncovered(r, others); len(r.parts[actions]) > 0 {
			rest = append(rest, r)
		}
	}
	return rest
}

func (r Rule) key() string {
	var b strings.Builder
	b.WriteString(string(r.kind) + r.verb())
	for _, part := range append(r.parts[:], r.conditions) {
		for _, t := range part {
			b.WriteString(t.when + "\x00" + t.text + "\x00")
		}
		b.WriteByte(1)
	}
	return b.String()
}

type matcher struct{ steps int }

// remainder names a rule that is left of one which was narrowed, so that it does not seem to be gone altogether.
func (m *matcher) remainder(gone Rule, rules []Rule) string {
	for _, r := range rules {
		if m.steps -= len(r.parts[actions]); m.steps < 0 {
			break
		}
		if r.kind == gone.kind && len(m.uncovered(r, []Rule{gone}).parts[actions]) == 0 {
			return ", but still " + r.String()
		}
	}
	return ""
}

// uncovered keeps the terms of r that are part of some combination which none of the others covers.
func (m *matcher) uncovered(r Rule, others []Rule) Rule {
	var kept [3][]bool
	for i, part := range r.parts {
		kept[i] = make([]bool, len(part))
	}
	candidates := m.narrow(others, func(o Rule) bool { return o.kind == r.kind && o.deny == r.deny && m.looser(o, r) })
	for a := range r.parts[actions] {
		byAction := m.covering(candidates, r, actions, a)
		for s := range r.parts[resources] {
			byResource := m.covering(byAction, r, resources, s)
			for p := range r.parts[principals] {
				if m.steps--; m.steps < 0 {
					return r
				}
				if len(m.covering(byResource, r, principals, p)) == 0 {
					kept[actions][a], kept[resources][s], kept[principals][p] = true, true, true
				}
			}
		}
	}
	for i, part := range r.parts {
		r.parts[i] = nil
		for j, t := range part {
			if kept[i][j] {
				r.parts[i] = append(r.parts[i], t)
			}
		}
	}
	return r
}

func (m *matcher) narrow(rules []Rule, keep func(Rule) bool) (kept []Rule) {
	for _, r := range rules {
		if m.steps--; m.steps < 0 {
			return nil
		}
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

// looser reports whether r has every condition that o has.
func (m *matcher) looser(o, r Rule) bool {
	m.steps -= len(o.conditions) * len(r.conditions)
	if m.steps < 0 {
		return false
	}
	for _, c := range o.conditions {
		same := func(d term) bool { return d.text == c.text && strings.HasPrefix(c.when, d.when) }
		if !slices.ContainsFunc(r.conditions, same) {
			return false
		}
	}
	return true
}

// covering returns the rules that cover one term of r.
func (m *matcher) covering(rules []Rule, r Rule, part, i int) []Rule {
	t := r.parts[part][i]
	return m.narrow(rules, func(o Rule) bool {
		m.steps -= len(o.parts[part])
		return slices.ContainsFunc(o.parts[part], func(outer term) bool {
			return strings.HasPrefix(t.when, outer.when) && covers(r.kind, part, outer, t)
		})
	})
}

func covers(kind schema.PermissionKind, part int, outer, inner term) bool {
	network := kind == schema.IngressRule || kind == schema.EgressRule
	switch {
	case outer.text == inner.text || outer.text == "*":
		return true
	case outer.inverse || inner.inverse || kind == unreadable:
		return false
	case network && part == actions:
		return carries(outer.text, inner.text)
	case network:
		return part == principals && encloses(outer.text, inner.text)
	case part == actions: // IAM ignores the case of actions
		return matches(strings.ToLower(outer.text), strings.ToLower(inner.text))
	}
	return part == resources && matches(outer.text, inner.text)
}

// matches reports whether text fits a pattern in which * stands for anything.
func matches(pattern, text string) bool {
	head, rest, wild := strings.Cut(pattern, "*")
	if !wild {
		return pattern == text
	}
	text, ok := strings.CutPrefix(text, head)
	for ok {
		if head, rest, wild = strings.Cut(rest, "*"); !wild {
			return strings.HasSuffix(text, head)
		}
		_, text, ok = strings.Cut(text, head)
	}
	return false
}

func (r Rule) verb() string {
	if r.deny {
		return "denies "
	}
	return "allows "
}

// String says what the rule does, with secrets masked.
func (r Rule) String() string {
	what, on, whom := shown(r.parts[actions], ", "), shown(r.parts[resources], ", "), shown(r.parts[principals], ", ")
	if whom == "*" || whom == anywhere || whom == "::/0" {
		whom = "anyone (" + whom + ")"
	}
	var text string
	switch r.kind {
	case schema.ManagedPolicy:
		text = "has the managed policy " + on
	case attachment:
		text = "applies to " + on
	case boundary:
		text = "has the permissions boundary " + on
	case unreadable:
		text = "has rules that cannot be read: " + on
	case schema.IngressRule:
		text = "lets in " + what + clause(" from ", whom) + clause(" to ", on)
	case schema.EgressRule:
		text = "lets out " + what + clause(" from ", on) + clause(" to ", whom)
	default:
		text = r.verb() + what + clause(" on ", on) + clause(" for ", whom) + clause(" if ", shown(r.conditions, " and "))
	}
	for _, part := range r.parts {
		if !slices.ContainsFunc(part, func(t term) bool { return t.when == "" }) {
			return text + " (in some cases)"
		}
	}
	return text
}

func shown(terms []term, separator string) string {
	texts := make([]string, len(terms))
	for i, t := range terms {
		texts[i] = t.shown
	}
	return strings.Join(slices.Compact(texts), separator)
}

func clause(opening, text string) string {
	if text == "" {
		return ""
	}
	return opening + text
}
