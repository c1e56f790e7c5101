package changeset

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// Diff returns the tree of two templates. Either may be nil, which gives the tree of the other alone.
// It takes constant time.
func Diff(before, after *template.Template) *Template {
	return newNode(nil, "", role{is: KindTemplate}, before.Root(), after.Root()).(*Template)
}

// role is what a node's place in the template makes of it. The zero role is that of any value.
type role struct {
	is      Kind // what is declared here
	members Kind // what each member of a section or of Properties declares
	// inner is set where the parent has already stood for the declaration, as for each side of a divergence.
	inner bool
	logic bool // {Condition: name} is a function here
}

var sectionMembers = map[string]Kind{
	"Parameters": KindParameter, "Mappings": KindMapping, "Conditions": KindCondition, "Rules": KindRule,
	"Resources": KindResource, "Outputs": KindOutput,
}

// ofMember returns the role of a member of a map.
func (r role) ofMember(key string, before, after value.Value) role {
	switch {
	case key == template.TransformKey, r.is == KindTemplate && key == "Transform":
		if before.Kind() == value.KindList || after.Kind() == value.KindList {
			return role{is: KindTransform, inner: true}
		}
		return role{is: KindTransform}
	case r.is == KindTemplate && sectionMembers[key] != "":
		return role{is: KindSection, members: sectionMembers[key]}
	case r.is == KindResource && key == "Properties":
		return role{members: KindProperty}
	}
	return role{is: r.members, logic: r.members == KindCondition}
}

// ofSide returns the role of one side of a divergence.
func (r role) ofSide(v value.Value) role {
	lone := r.is == KindTransform && r.inner && v.Kind() != value.KindList // where the other side has a list
	r.inner = !lone
	return r
}

// shapeOf returns the kind of node that v is when only its content counts.
func (r role) shapeOf(v value.Value) Kind {
	switch v.Kind() {
	case value.KindAbsent:
		return ""
	case value.KindList:
		return KindArray
	case value.KindMap:
		if r.calls(v) {
			return KindIntrinsic
		}
		return KindObject
	}
	return KindTerminal
}

func (r role) calls(v value.Value) bool {
	key := v.Field(0).Key
	switch {
	case v.Len() != 1, v.IsSecret(), r.is != "" && r.is != KindProperty && r.is != KindCondition:
		return false
	case key == template.TransformKey, strings.HasPrefix(key, template.ForEachPrefix):
		return false
	}
	return key == "Ref" || key == "Condition" && r.logic || strings.HasPrefix(key, "Fn::")
}

func (n *node) findShape() Kind {
	before, after := n.role.shapeOf(n.before), n.role.shapeOf(n.after)
	shape := cmp.Or(after, before, KindObject)
	switch {
	case before != "" && before != shape, before == KindIntrinsic && n.before.Field(0).Key != n.function():
		return KindDivergence
	case shape == KindObject && (n.before.Get(template.TransformKey).Exists() || n.after.Get(template.TransformKey).Exists()):
		return KindFragment
	}
	return shape
}

func newNode(parent Node, name string, r role, before, after value.Value) Node {
	n := &node{parent: parent, name: name, role: r, before: before, after: after}
	n.shape = n.findShape()
	if n.self = n.content(); !r.inner && r.is != "" {
		n.self = declared(r.is, declaration{n})
	}
	return n.self
}

// content returns n as the type of node that its shape calls for.
func (n *node) content() Node {
	switch n.shape {
	case KindArray:
		return &Array{n}
	case KindTerminal:
		return &Terminal{n}
	case KindDivergence:
		return &Divergence{n}
	case KindFragment:
		return &Fragment{n}
	case KindIntrinsic:
		return &Intrinsic{n}
	case KindForEach:
		return &ForEach{n}
	}
	return &Object{n}
}

func declared(k Kind, d declaration) Node {
	switch k {
	case KindTemplate:
		return &Template{d}
	case KindTransform:
		return &Transform{d}
	case KindParameter:
		return &Parameter{d}
	case KindMapping:
		return &Mapping{d}
	case KindCondition:
		return &Condition{d}
	case KindRule:
		return &Rule{d}
	case KindResource:
		return &Resource{d}
	case KindProperty:
		return &Property{d}
	case KindOutput:
		return &Output{d}
	}
	return &Section{d}
}

// indexFrom is the number of children from which a map finds one sooner than a scan.
const indexFrom = 16

func (n *node) build() {
	switch n.shape {
	case KindObject, KindFragment:
		n.buildMembers()
	case KindArray:
		n.buildItems()
	case KindIntrinsic:
		logic := slices.Contains([]string{"Fn::And", "Fn::Or", "Fn::Not"}, n.function())
		before, after := arguments(n.before), arguments(n.after)
		for i := range max(before.Len(), after.Len()) {
			n.add(strconv.Itoa(i), role{logic: logic}, before.Index(i), after.Index(i))
		}
	case KindForEach:
		for i, r := range []role{{}, {}, {is: n.role.is, members: n.role.members, inner: true}} {
			n.add(strconv.Itoa(i), r, n.before.Index(i), n.after.Index(i))
		}
	case KindDivergence:
		n.add("before", n.role.ofSide(n.before), n.before, value.Value{})
		n.add("after", n.role.ofSide(n.after), value.Value{}, n.after)
	}
	if len(n.children) >= indexFrom {
		n.byName = make(map[string]Node, len(n.children))
		for _, child := range n.children {
			n.byName[child.Name()] = child
		}
	}
}

func (n *node) add(name string, r role, before, after value.Value) {
	n.children = append(n.children, newNode(n.self, name, r, before, after))
}

func (n *node) buildMembers() {
	for key, after := range n.after.Fields() {
		n.addMember(key, n.before.Get(key), after)
	}
	for key, before := range n.before.Fields() {
		if !n.after.Get(key).Exists() {
			n.addMember(key, before, value.Value{})
		}
	}
}

func (n *node) addMember(key string, before, after value.Value) {
	if !strings.HasPrefix(key, template.ForEachPrefix) {
		n.add(key, n.role.ofMember(key, before, after), before, after)
	} else if !mayBeLoop(before) || !mayBeLoop(after) {
		n.add(key, role{}, before, after)
	} else {
		// The members of a loop's body are what its siblings are.
		loop := &node{parent: n.self, name: key, role: n.role, shape: KindForEach, before: before, after: after}
		loop.self = loop.content()
		n.children = append(n.children, loop.self)
	}
}

func mayBeLoop(v value.Value) bool { return !v.Exists() || v.Kind() == value.KindList && v.Len() == 3 }

func (n *node) buildItems() {
	var r role
	if n.role.is == KindTransform {
		r.is = KindTransform
	}
	for _, p := range align(n.before, n.after) {
		name := strconv.Itoa(p.after)
		if !n.after.Exists() {
			name = strconv.Itoa(p.before)
		} else if p.after < 0 {
			name = "removed-" + strconv.Itoa(p.before)
		}
		n.add(name, r, n.before.Index(p.before), n.after.Index(p.after))
	}
}

// arguments returns a call's arguments as a list. What is not a list is the only one.
func arguments(call value.Value) value.Value {
	args := call.Field(0).Value
	if args.Kind() == value.KindList {
		return args
	}
	return value.List(args)
}
