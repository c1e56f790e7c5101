package changeset

import (
	"iter"
	"slices"
)

// declaration is a node that its place in the template gives a meaning, whatever is written there.
type declaration struct{ *node }

// Content returns the same place, with the same scope and children, typed by what is written there: an [*Object],
// an [*Intrinsic], a [*Terminal], a [*Divergence] and so on.
func (d declaration) Content() Node { return d.content() }

// Template is the root of a tree.
type Template struct{ declaration }

// Kind returns [KindTemplate].
func (*Template) Kind() Kind { return KindTemplate }

// Parameter returns the parameter of the given name, or nil if neither side has it.
func (t *Template) Parameter(name string) *Parameter {
	return member[*Parameter](t.Child("Parameters"), name)
}

// Parameters ranges over the parameters of both sides.
func (t *Template) Parameters() iter.Seq[*Parameter] {
	return members[*Parameter](t.Child("Parameters"))
}

// Mapping returns the mapping of the given name, or nil if neither side has it.
func (t *Template) Mapping(name string) *Mapping { return member[*Mapping](t.Child("Mappings"), name) }

// Mappings ranges over the mappings of both sides.
func (t *Template) Mappings() iter.Seq[*Mapping] { return members[*Mapping](t.Child("Mappings")) }

// Condition returns the condition of the given name, or nil if neither side has it.
func (t *Template) Condition(name string) *Condition {
	return member[*Condition](t.Child("Conditions"), name)
}

// Conditions ranges over the conditions of both sides.
func (t *Template) Conditions() iter.Seq[*Condition] {
	return members[*Condition](t.Child("Conditions"))
}

// Rule returns the rule of the given name, or nil if neither side has it.
func (t *Template) Rule(name string) *Rule { return member[*Rule](t.Child("Rules"), name) }

// Rules ranges over the rules of both sides.
func (t *Template) Rules() iter.Seq[*Rule] { return members[*Rule](t.Child("Rules")) }

// Resource returns the resource of the given name, or nil if neither side has it.
func (t *Template) Resource(name string) *Resource {
	return member[*Resource](t.Child("Resources"), name)
}

// Resources ranges over the resources of both sides.
func (t *Template) Resources() iter.Seq[*Resource] { return members[*Resource](t.Child("Resources")) }

// Output returns the output of the given name, or nil if neither side has it.
func (t *Template) Output(name string) *Output { return member[*Output](t.Child("Outputs"), name) }

// Outputs ranges over the outputs of both sides.
func (t *Template) Outputs() iter.Seq[*Output] { return members[*Output](t.Child("Outputs")) }

// Transforms ranges over the entries of the Transform section.
func (t *Template) Transforms() iter.Seq[*Transform] { return transforms(t.Child("Transform")) }

// Section is the Parameters, Mappings, Conditions, Rules, Resources or Outputs of a template.
type Section struct{ declaration }

// Kind returns [KindSection].
func (*Section) Kind() Kind { return KindSection }

// Transform names a transform or macro, in the Transform section or under an Fn::Transform key.
type Transform struct{ declaration }

// Kind returns [KindTransform].
func (*Transform) Kind() Kind { return KindTransform }

// Parameter is the declaration of a parameter.
type Parameter struct{ declaration }

// Kind returns [KindParameter].
func (*Parameter) Kind() Kind { return KindParameter }

// Mapping is one named mapping.
type Mapping struct{ declaration }

// Kind returns [KindMapping].
func (*Mapping) Kind() Kind { return KindMapping }

// Condition is one named condition.
type Condition struct{ declaration }

// Kind returns [KindCondition].
func (*Condition) Kind() Kind { return KindCondition }

// Rule is one named rule.
type Rule struct{ declaration }

// Kind returns [KindRule].
func (*Rule) Kind() Kind { return KindRule }

// Resource is one resource. Its Name is its logical id.
type Resource struct{ declaration }

// Kind returns [KindResource].
func (*Resource) Kind() Kind { return KindResource }

// Type returns the resource's type after the change, or the one that it had if it is removed.
func (r *Resource) Type() string { return r.either().Get("Type").Text() }

// Property returns the property of the given name, or nil if neither side has it.
func (r *Resource) Property(name string) *Property {
	return member[*Property](r.Child("Properties"), name)
}

// Properties ranges over the properties of both sides.
func (r *Resource) Properties() iter.Seq[*Property] { return members[*Property](r.Child("Properties")) }

// DependsOn returns that attribute, or nil.
func (r *Resource) DependsOn() Node { return r.Child("DependsOn") }

// Condition returns that attribute, or nil.
func (r *Resource) Condition() Node { return r.Child("Condition") }

// Metadata returns that attribute, or nil.
func (r *Resource) Metadata() Node { return r.Child("Metadata") }

// DeletionPolicy returns that attribute, or nil.
func (r *Resource) DeletionPolicy() Node { return r.Child("DeletionPolicy") }

// UpdateReplacePolicy returns that attribute, or nil.
func (r *Resource) UpdateReplacePolicy() Node { return r.Child("UpdateReplacePolicy") }

// CreationPolicy returns that attribute, or nil.
func (r *Resource) CreationPolicy() Node { return r.Child("CreationPolicy") }

// UpdatePolicy returns that attribute, or nil.
func (r *Resource) UpdatePolicy() Node { return r.Child("UpdatePolicy") }

// Property is one member of a resource's Properties.
type Property struct{ declaration }

// Kind returns [KindProperty].
func (*Property) Kind() Kind { return KindProperty }

// Output is one output.
type Output struct{ declaration }

// Kind returns [KindOutput].
func (*Output) Kind() Kind { return KindOutput }

// Value returns that member of the output, or nil.
func (o *Output) Value() Node { return o.Child("Value") }

// Export returns that member of the output, or nil.
func (o *Output) Export() Node { return o.Child("Export") }

// Condition returns that member of the output, or nil.
func (o *Output) Condition() Node { return o.Child("Condition") }

// member returns the child of the given name, if it is a T. Of a divergence's two, it prefers the after side.
func member[T Node](parent Node, name string) (found T) {
	for _, side := range sides(parent) {
		if child, ok := side.Child(name).(T); ok {
			found = child
		}
	}
	return found
}

// members ranges over the children that are a T.
func members[T Node](parent Node) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, side := range sides(parent) {
			for child := range side.Children() {
				if t, ok := child.(T); ok && !yield(t) {
					return
				}
			}
		}
	}
}

// sides returns the two sides of a divergence, and any other node by itself.
func sides(n Node) []Node {
	switch {
	case n == nil:
		return nil
	case n.core().shape == KindDivergence:
		return slices.Collect(n.Children())
	}
	return []Node{n}
}

// transforms ranges over one transform or a list of them.
func transforms(n Node) iter.Seq[*Transform] {
	if n == nil {
		return members[*Transform](nil)
	}
	return func(yield func(*Transform) bool) {
		descend(n, func(inner Node) (within, more bool) {
			t, ok := inner.(*Transform)
			return !ok, !ok || yield(t)
		})
	}
}
