package value

import "slices"

// CauseKind tells what sort of thing changed.
type CauseKind string

// The kinds of cause.
const (
	CauseEdit      CauseKind = "edit"      // the template's text; Name is the path of what was edited
	CauseParameter CauseKind = "parameter" // a parameter has another value
	CauseMapping   CauseKind = "mapping"   // an entry of a mapping; Detail is "Key1.Key2"
	CauseCondition CauseKind = "condition" // a condition has, or may have, another value
	CauseResource  CauseKind = "resource"  // Name is its address, and Detail the attribute read, "" for Ref
	CauseLookup    CauseKind = "lookup"    // something outside the template answers differently
	CauseDrift     CauseKind = "drift"     // the resource was changed outside
)

// Cause is one reason why a value differs between two sides.
type Cause struct {
	Kind   CauseKind
	Name   string
	Detail string
	Pos    Pos
	// Because holds what changed this parameter or condition in turn, such as the value that a parent stack passes
	// down. Causes are shared, so a walk should visit each Name once. The chain of a resource goes on in the plan,
	// at that resource.
	Because []Cause
}

// Because returns v, absent or not, with more causes.
func (v Value) Because(causes ...Cause) Value {
	if len(causes) == 0 {
		return v
	}
	n := v.edit()
	n.flags |= hasCauses
	n.rare().causes = mergeCauses(n.rare().causes, causes)
	return Value{n}
}

// WithoutCauses returns v with no causes on it or on its members.
func (v Value) WithoutCauses() Value {
	if !v.Holds(hasCauses) {
		return v
	}
	n := v.Rewrite(func(_ string, m Value) Value { return m.WithoutCauses() }).edit()
	n.flags &^= hasCauses
	n.rare().causes, n.rare().dropped = nil, nil
	return Value{n}
}

// Causes returns the causes of v itself. The caller must not change them.
func (v Value) Causes() []Cause {
	if !v.Holds(hasCauses) || v.n.rare() == nil {
		return nil
	}
	return v.n.rare().causes
}

// AllCauses returns the causes of v and of everything within it, each once.
func (v Value) AllCauses() []Cause { return mergeCauses(nil, v.appendCauses(nil)) }

func (v Value) appendCauses(all []Cause) []Cause {
	if !v.Holds(hasCauses) {
		return all
	}
	all = append(all, v.Causes()...)
	for _, m := range v.n.members() {
		all = m.Value.appendCauses(all)
	}
	if v.n.rare() != nil {
		for _, m := range v.n.rare().dropped {
			all = m.Value.appendCauses(all)
		}
	}
	return all
}

// mergeCauses returns a, then b, without repeats. It changes neither.
func mergeCauses(a, b []Cause) []Cause {
	if len(a) == 0 && len(b) <= 1 {
		return slices.Clone(b)
	}
	type identity struct {
		kind         CauseKind
		name, detail string
	}
	seen := make(map[identity]bool)
	return slices.Clip(slices.DeleteFunc(slices.Concat(a, b), func(c Cause) bool {
		id := identity{c.Kind, c.Name, c.Detail}
		repeated := seen[id]
		seen[id] = true
		return repeated
	}))
}
