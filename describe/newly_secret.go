package describe

import (
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
)

// newlySecret are the deployed values, in lower case, of parameters that the update makes NoEcho. The state holds
// them, and all that was made from them, with no mark.
type newlySecret []string

// note adds those of a stored side.
func (n *newlySecret) note(s *side) {
	if s.stored == nil {
		return
	}
	for _, p := range s.stored.Parameters {
		if p.Value.IsSecret() || !slices.Contains(s.secret, p.Name) {
			continue
		}
		for item := range strings.SplitSeq(strings.ToLower(p.Value.Text()), ",") {
			if item = strings.TrimSpace(item); item != "" {
				*n = append(*n, item)
			}
		}
	}
}

// mark returns a stored value with the mark on each part that holds one of them.
func (n newlySecret) mark(v value.Value) value.Value {
	if len(n) == 0 {
		return v
	}
	text := strings.ToLower(v.Text())
	if slices.ContainsFunc(n, func(secret string) bool { return strings.Contains(text, secret) }) {
		return v.Secret()
	}
	return v.Rewrite(func(_ string, member value.Value) value.Value { return n.mark(member) })
}
