package sam

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

// define adds a condition to the template.
func (x *expander) define(name string, condition node) {
	if !x.conditions.IsMap() {
		x.conditions = obj()
	}
	x.conditions.Set(name, condition)
}

// either returns a condition that holds when any of the conditions does, or nil if one of them is nil.
// It defines one with the given name if they differ.
func (x *expander) either(name string, conditions []node) node {
	if len(conditions) == 0 || slices.Contains(conditions, nil) {
		return nil
	}
	first := slices.MinFunc(conditions, func(a, b node) int {
		return cmp.Or(a.Pos().Line-b.Pos().Line, a.Pos().Column-b.Pos().Column)
	})
	var names []string
	for _, condition := range conditions {
		names = append(names, condition.Text())
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) == 1 {
		return first
	}
	x.defineAny(name, names, first)
	return str(name)
}

// mostOperands is how many conditions an Fn::Or takes.
const mostOperands = 10

// defineAny defines a condition that holds when any of several does. Those that do not fit in one Fn::Or
// are folded into helpers, which are numbered downwards.
func (x *expander) defineAny(name string, conditions []string, at node) {
	for len(conditions) > mostOperands {
		// Each helper stands for ten conditions and is one itself, so it leaves nine fewer.
		helper := name + strconv.Itoa((len(conditions)-2)/(mostOperands-1))
		x.define(helper, anyOf(conditions[:mostOperands]).At(at))
		conditions = append(conditions[mostOperands:], helper)
	}
	x.define(name, anyOf(conditions).At(at))
}

func anyOf(conditions []string) node {
	operands := list()
	for _, name := range conditions {
		operands.Append(obj().SetText("Condition", name))
	}
	return tree.Call("Fn::Or", operands)
}

func not(condition node) node { return tree.Call("Fn::Not", list(tree.Call("Condition", condition))) }
