package changeset

import (
	"iter"
	"slices"
	"strconv"
	"sync"

	"github.com/cfnset/cfnset/changeset/value"
)

// Kind tells the type of a node.
type Kind string

// The kinds, one for each type of node.
const (
	KindTemplate   Kind = "template"
	KindSection    Kind = "section"
	KindTransform  Kind = "transform"
	KindParameter  Kind = "parameter"
	KindMapping    Kind = "mapping"
	KindCondition  Kind = "condition"
	KindRule       Kind = "rule"
	KindResource   Kind = "resource"
	KindProperty   Kind = "property"
	KindOutput     Kind = "output"
	KindObject     Kind = "object"
	KindArray      Kind = "array"
	KindTerminal   Kind = "terminal"
	KindDivergence Kind = "divergence"
	KindForEach    Kind = "foreach"
	KindFragment   Kind = "fragment"
	KindIntrinsic  Kind = "intrinsic"
)

// Change tells how a node's text differs between the sides.
type Change uint8

// The changes.
const (
	Unchanged Change = iota
	Created
	Modified
	Removed
)

func (c Change) String() string {
	if c > Removed {
		return "Change(" + strconv.Itoa(int(c)) + ")"
	}
	return [...]string{"unchanged", "created", "modified", "removed"}[c]
}

// Node is one place in a pair of templates. Only this package has types of node.
type Node interface {
	Kind() Kind
	Scope() Scope
	// Name returns the last step of the scope: a logical id, a key or an index.
	Name() string
	// Change compares the two sides by [value.Equal].
	Change() Change
	// Before and After return the unevaluated text on each side, with its position, or absent.
	Before() value.Value
	After() value.Value
	// Parent returns the node that this is a child of, or nil for the root.
	Parent() Node
	// Children ranges over the nodes directly within, in the order of the after side.
	Children() iter.Seq[Node]
	// Child returns the child of the given name, or nil.
	Child(name string) Node

	accept(Visitor) bool
	core() *node
}

// node is what every type of node has.
type node struct {
	self, parent  Node
	name          string
	before, after value.Value
	role          role
	shape         Kind

	once     sync.Once
	children []Node
	byName   map[string]Node // only if there are many
}

func (n *node) core() *node         { return n }
func (n *node) Name() string        { return n.name }
func (n *node) Before() value.Value { return n.before }
func (n *node) After() value.Value  { return n.after }
func (n *node) Parent() Node        { return n.parent }

func (n *node) Change() Change {
	switch {
	case value.Equal(n.before, n.after):
		return Unchanged
	case !n.before.Exists():
		return Created
	case !n.after.Exists():
		return Removed
	}
	return Modified
}

func (n *node) Scope() Scope {
	var steps Scope
	for ; n.parent != nil; n = n.parent.core() {
		steps = append(steps, n.name)
		if parent := n.parent.core(); parent.shape == KindIntrinsic {
			steps = append(steps, argsStep, parent.function())
		}
	}
	slices.Reverse(steps)
	return steps
}

func (n *node) Children() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		n.once.Do(n.build)
		slices.Values(n.children)(yield)
	}
}

func (n *node) Child(name string) Node {
	if n.once.Do(n.build); n.byName != nil {
		return n.byName[name]
	}
	for _, child := range n.children {
		if child.Name() == name {
			return child
		}
	}
	return nil
}

// either returns the after side, or failing that the before side.
func (n *node) either() value.Value {
	if n.after.Exists() {
		return n.after
	}
	return n.before
}

func (n *node) function() string { return n.either().Field(0).Key }
