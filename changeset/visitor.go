package changeset

// Visitor has a method for each type of node, which answers whether [Walk] should go on into that node.
// Embed [Defaults], and write only the methods that you need.
type Visitor interface {
	VisitTemplate(*Template) (descend bool)
	VisitSection(*Section) (descend bool)
	VisitTransform(*Transform) (descend bool)
	VisitParameter(*Parameter) (descend bool)
	VisitMapping(*Mapping) (descend bool)
	VisitCondition(*Condition) (descend bool)
	VisitRule(*Rule) (descend bool)
	VisitResource(*Resource) (descend bool)
	VisitProperty(*Property) (descend bool)
	VisitOutput(*Output) (descend bool)
	VisitObject(*Object) (descend bool)
	VisitArray(*Array) (descend bool)
	VisitTerminal(*Terminal) (descend bool)
	VisitDivergence(*Divergence) (descend bool)
	VisitForEach(*ForEach) (descend bool)
	VisitFragment(*Fragment) (descend bool)
	VisitIntrinsic(*Intrinsic) (descend bool)
}

// Defaults is the Visitor that descends everywhere and does nothing.
type Defaults struct{}

func (Defaults) VisitTemplate(*Template) bool     { return true }
func (Defaults) VisitSection(*Section) bool       { return true }
func (Defaults) VisitTransform(*Transform) bool   { return true }
func (Defaults) VisitParameter(*Parameter) bool   { return true }
func (Defaults) VisitMapping(*Mapping) bool       { return true }
func (Defaults) VisitCondition(*Condition) bool   { return true }
func (Defaults) VisitRule(*Rule) bool             { return true }
func (Defaults) VisitResource(*Resource) bool     { return true }
func (Defaults) VisitProperty(*Property) bool     { return true }
func (Defaults) VisitOutput(*Output) bool         { return true }
func (Defaults) VisitObject(*Object) bool         { return true }
func (Defaults) VisitArray(*Array) bool           { return true }
func (Defaults) VisitTerminal(*Terminal) bool     { return true }
func (Defaults) VisitDivergence(*Divergence) bool { return true }
func (Defaults) VisitForEach(*ForEach) bool       { return true }
func (Defaults) VisitFragment(*Fragment) bool     { return true }
func (Defaults) VisitIntrinsic(*Intrinsic) bool   { return true }

// Walk visits n and then, if the visitor says so, each of its children in order. To choose among the children, walk
// them yourself and answer false.
//
// A [Property] or a [Condition] is visited twice: as such, and then as its Content. So is any other declaration that
// is not written as a plain map.
func Walk(v Visitor, n Node) {
	descend(n, func(n Node) (within, more bool) { return n.accept(v), true })
}

// telling reports whether n's content says more than its role does.
func (n *node) telling() bool {
	return n.shape != KindObject || n.role.is == KindProperty || n.role.is == KindCondition
}

func (d declaration) within(v Visitor) bool { return !d.telling() || d.content().accept(v) }

func (n *Template) accept(v Visitor) bool   { return v.VisitTemplate(n) && n.within(v) }
func (n *Section) accept(v Visitor) bool    { return v.VisitSection(n) && n.within(v) }
func (n *Transform) accept(v Visitor) bool  { return v.VisitTransform(n) && n.within(v) }
func (n *Parameter) accept(v Visitor) bool  { return v.VisitParameter(n) && n.within(v) }
func (n *Mapping) accept(v Visitor) bool    { return v.VisitMapping(n) && n.within(v) }
func (n *Condition) accept(v Visitor) bool  { return v.VisitCondition(n) && n.within(v) }
func (n *Rule) accept(v Visitor) bool       { return v.VisitRule(n) && n.within(v) }
func (n *Resource) accept(v Visitor) bool   { return v.VisitResource(n) && n.within(v) }
func (n *Property) accept(v Visitor) bool   { return v.VisitProperty(n) && n.within(v) }
func (n *Output) accept(v Visitor) bool     { return v.VisitOutput(n) && n.within(v) }
func (n *Object) accept(v Visitor) bool     { return v.VisitObject(n) }
func (n *Array) accept(v Visitor) bool      { return v.VisitArray(n) }
func (n *Terminal) accept(v Visitor) bool   { return v.VisitTerminal(n) }
func (n *Divergence) accept(v Visitor) bool { return v.VisitDivergence(n) }
func (n *ForEach) accept(v Visitor) bool    { return v.VisitForEach(n) }
func (n *Fragment) accept(v Visitor) bool   { return v.VisitFragment(n) }
func (n *Intrinsic) accept(v Visitor) bool  { return v.VisitIntrinsic(n) }
