package changeset

import "iter"

// All ranges over root and every node within it, each before its children.
func All(root Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		descend(root, func(n Node) (within, more bool) { return true, yield(n) })
	}
}

// Changed ranges over the nodes of [All] that are not unchanged, and never builds the rest.
func Changed(root Node) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		descend(root, func(n Node) (within, more bool) {
			changed := n.Change() != Unchanged
			return changed, !changed || yield(n)
		})
	}
}

// Of ranges over the nodes of one type, as in Of[*Intrinsic](tree). The Content of a declaration counts, as it does
// for [Walk].
func Of[T Node](root Node) iter.Seq[T] {
	return func(yield func(T) bool) {
		descend(root, func(n Node) (within, more bool) {
			t, ok := n.(T)
			if c := n.core(); !ok && c.telling() {
				t, ok = c.content().(T)
			}
			return true, !ok || yield(t)
		})
	}
}

// descend visits n and, where visit says so, what lies within. It reports whether visit wants more.
func descend(n Node, visit func(Node) (within, more bool)) bool {
	within, more := visit(n)
	if !within || !more {
		return more
	}
	for child := range n.Children() {
		if !descend(child, visit) {
			return false
		}
	}
	return true
}
