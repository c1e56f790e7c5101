package value

import (
	"strings"

	"github.com/cfnset/cfnset/internal/limits"
)

// Size returns what the limits count of v: the values within it, and the bytes of its text and of its keys. The key
// of a function counts without its Fn::, which YAML need not write. Counting stops soon after the limit on values.
func (v Value) Size() (values, text int) {
	if v.n != nil {
		v.n.count(&values, &text)
	}
	return values, text
}

func (n *node) count(values, text *int) {
	if !n.isContainer() {
		*text += int(n.size)
		return
	}
	if *values += int(n.size); *values > limits.Values {
		return
	}
	for _, m := range n.members() {
		*text += len(strings.TrimPrefix(m.Key, "Fn::"))
		m.Value.n.count(values, text)
	}
}
