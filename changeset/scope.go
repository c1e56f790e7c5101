package changeset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
)

// Scope is the path from the root of a tree to one node. Its steps are the template's keys and indexes, except that:
//   - the arguments of a function lie below its name and "args", as in .../Fn::Join/args/1;
//   - the two sides of a [Divergence] are "before" and "after";
//   - the items of a list are numbered as on the after side, and an item that was dropped from it is "removed-N",
//     N being its index on the before side.
type Scope []string

const argsStep = "args"

// ParseScope reads a JSON Pointer (RFC 6901).
func ParseScope(pointer string) (Scope, error) {
	steps := Scope(strings.Split(pointer, "/")[1:])
	for i, step := range steps {
		steps[i] = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
	}
	if steps.Pointer() != pointer {
		return nil, fmt.Errorf("%q is not a JSON Pointer, such as /Resources/Jobs", pointer)
	}
	return steps, nil
}

// Parent returns the scope without its last step. The root is its own parent.
func (s Scope) Parent() Scope { return slices.Clip(s[:max(len(s)-1, 0)]) }

// Child returns a new scope that is longer by the given steps.
func (s Scope) Child(steps ...string) Scope { return slices.Concat(s, steps) }

// Contains reports whether other is s or lies within it.
func (s Scope) Contains(other Scope) bool {
	return len(s) <= len(other) && slices.Equal(s, other[:len(s)])
}

// Pointer returns the scope as a JSON Pointer (RFC 6901).
func (s Scope) Pointer() string { return value.Path(s).Pointer() }

// String returns what Pointer does.
func (s Scope) String() string { return s.Pointer() }

// Lookup returns the node that has the given scope, or nil.
func (t *Template) Lookup(s Scope) Node {
	var n Node = t
	for ; len(s) > 0 && n != nil; s = s[1:] {
		if c := n.core(); c.shape == KindIntrinsic {
			if len(s) < 3 || s[0] != c.function() || s[1] != argsStep {
				return nil
			}
			s = s[2:]
		}
		n = n.Child(s[0])
	}
	return n
}
