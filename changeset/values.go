package changeset

import (
	"iter"
	"slices"

	"github.com/cfnset/cfnset/changeset/template"
)

// Object is a map.
type Object struct{ *node }

// Kind returns [KindObject].
func (*Object) Kind() Kind { return KindObject }

// Array is a list. Its items are aligned, so that an insertion changes one child.
type Array struct{ *node }

// Kind returns [KindArray].
func (*Array) Kind() Kind { return KindArray }

// Terminal is a scalar, a null or an unknown.
type Terminal struct{ *node }

// Kind returns [KindTerminal].
func (*Terminal) Kind() Kind { return KindTerminal }

// Divergence stands where the two sides differ in kind, or call different functions. Each side is a child.
type Divergence struct{ *node }

// Kind returns [KindDivergence].
func (*Divergence) Kind() Kind { return KindDivergence }

// Sides returns the node that is removed and the one that is created in its place.
func (d *Divergence) Sides() (before, after Node) { return d.Child("before"), d.Child("after") }

// ForEach is an Fn::ForEach loop that has not been expanded.
type ForEach struct{ *node }

// Kind returns [KindForEach].
func (*ForEach) Kind() Kind { return KindForEach }

// Identifier returns the name that stands for each item.
func (f *ForEach) Identifier() Node { return f.Child("0") }

// Collection returns the items.
func (f *ForEach) Collection() Node { return f.Child("1") }

// Body returns the map that is repeated. Its members are resources if the loop lies in Resources, and so on.
func (f *ForEach) Body() Node { return f.Child("2") }

// Fragment is a map that has an Fn::Transform key on either side.
type Fragment struct{ *node }

// Kind returns [KindFragment].
func (*Fragment) Kind() Kind { return KindFragment }

// Transforms ranges over the macros that the map is given to.
func (f *Fragment) Transforms() iter.Seq[*Transform] {
	return transforms(f.Child(template.TransformKey))
}

// Siblings ranges over the other members, which are what the macros are given.
func (f *Fragment) Siblings() iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for child := range f.Children() {
			if child.Name() != template.TransformKey && !yield(child) {
				return
			}
		}
	}
}

// Intrinsic is a call of Ref, Condition or an Fn:: function. Its children are its arguments.
type Intrinsic struct{ *node }

// Kind returns [KindIntrinsic].
func (*Intrinsic) Kind() Kind { return KindIntrinsic }

// Func returns the function's name, such as "Ref" or "Fn::Join".
func (i *Intrinsic) Func() string { return i.function() }

// Args returns the arguments: the items of a list, or else the one value that the function is given.
func (i *Intrinsic) Args() []Node { return slices.Collect(i.Children()) }
