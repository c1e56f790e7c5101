package journal

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/cfnset/cfnset/changeset/state"
)

// Place says where an object stands in its stack.
type Place string

// The places.
const (
	Live    Place = "live"
	Deposed Place = "deposed"
	Gone    Place = "gone"
)

// Change is one edit to a [Tree]. What it leaves out stays as it is.
type Change struct {
	Object   int             `json:"object"`
	In       int             `json:"in,omitzero"` // the stack of an object that is new
	Place    Place           `json:"place,omitzero"`
	Resource *state.Resource `json:"resource,omitzero"`
	Stack    *state.Stack    `json:"stack,omitzero"` // without resources, and without a template that stays
}

// Object is one physical resource, or the root stack. Objects are numbered because logical ids are not enough: a
// replaced resource and its successor share one.
type Object struct {
	Number   int
	Parent   *Object
	Place    Place
	Resource *state.Resource // without its Child; nil in the root
	Stack    *state.Stack    // without its resources; nil unless the object is a stack

	live    map[string]*Object
	deposed map[string][]*Object
}

// Tree is a hierarchy of stacks while an operation edits it. Running an operation and reading its journal both go
// through [Tree.Apply], so they cannot disagree.
type Tree struct {
	Root    *Object
	objects []*Object
}

// NewTree returns a tree that holds s.
func NewTree(s *state.Stack) *Tree {
	t := &Tree{Root: &Object{Place: Live}}
	t.objects = append(t.objects, t.Root)
	t.load(t.Root, s)
	return t
}

func (t *Tree) load(o *Object, s *state.Stack) {
	o.Stack = Header(s)
	for i, r := range slices.Concat(s.Resources, s.Deposed) {
		member := &Object{Number: len(t.objects), Parent: o, Resource: r}
		t.objects = append(t.objects, member)
		if r.Child != nil {
			member.Resource = new(*r)
			member.Resource.Child = nil
			t.load(member, r.Child)
		}
		if i < len(s.Resources) {
			member.move(Live)
		} else {
			member.move(Deposed)
		}
	}
}

// Header returns a copy of s without its resources.
func Header(s *state.Stack) *state.Stack {
	header := *s
	header.Resources, header.Deposed, header.Stable = nil, nil, nil
	return &header
}

// Next returns the number that the next new object must have.
func (t *Tree) Next() int { return len(t.objects) }

// Apply makes the changes in order. It fails only on those of a damaged journal.
func (t *Tree) Apply(changes []Change) error {
	for _, c := range changes {
		if c.Object == t.Next() && c.Resource != nil && c.In >= 0 && c.In < t.Next() && t.objects[c.In].Stack != nil {
			t.objects = append(t.objects, &Object{Number: c.Object, Parent: t.objects[c.In]})
		}
		if c.Object < 0 || c.Object >= t.Next() || c.Object == 0 && c.Place != "" {
			return fmt.Errorf("a change names object %d, which is no resource", c.Object)
		}
		o := t.objects[c.Object]
		if c.Resource != nil && o.Resource != nil && c.Resource.LogicalID != o.Resource.LogicalID {
			return fmt.Errorf("a change renames object %d", c.Object)
		}
		o.Resource = cmp.Or(c.Resource, o.Resource)
		if c.Stack != nil {
			header := Header(c.Stack)
			if header.Template == nil && o.Stack != nil {
				header.Template = o.Stack.Template
			}
			o.Stack = header
		}
		if c.Place != "" {
			o.move(c.Place)
		}
	}
	return nil
}

func (o *Object) move(to Place) {
	in, id := o.Parent, o.Resource.LogicalID
	if in.live == nil {
		in.live, in.deposed = map[string]*Object{}, map[string][]*Object{}
	}
	switch {
	case in.live[id] == o:
		delete(in.live, id)
	case o.Place == Deposed:
		in.deposed[id] = slices.DeleteFunc(slices.Clone(in.deposed[id]), func(d *Object) bool { return d == o })
	}
	switch o.Place = to; to {
	case Live:
		in.live[id] = o
	case Deposed:
		in.deposed[id] = append(in.deposed[id], o)
	}
}

// Member returns the stack's live resource of that logical id, or nil.
func (o *Object) Member(logicalID string) *Object { return o.live[logicalID] }

// Predecessors returns the stack's deposed resources of that logical id.
func (o *Object) Predecessors(logicalID string) []*Object { return o.deposed[logicalID] }

// Members returns the stack's resources in one place, those that a resource depends on before it.
func (o *Object) Members(places ...Place) []*Object {
	var all []*Object
	if slices.Contains(places, Live) {
		all = slices.AppendSeq(all, maps.Values(o.live))
	}
	if slices.Contains(places, Deposed) {
		all = append(all, slices.Concat(slices.Collect(maps.Values(o.deposed))...)...)
	}
	// Numbers follow the order in which parallel calls ended, so they only break ties.
	slices.SortFunc(all, func(a, b *Object) int {
		return cmp.Or(cmp.Compare(a.Resource.LogicalID, b.Resource.LogicalID), cmp.Compare(a.Number, b.Number))
	})
	named := func(id string) []*Object {
		from, _ := slices.BinarySearchFunc(all, id, func(m *Object, id string) int {
			return cmp.Compare(m.Resource.LogicalID, id)
		})
		to := from
		for to < len(all) && all[to].Resource.LogicalID == id {
			to++
		}
		return all[from:to]
	}
	sorted, seen := make([]*Object, 0, len(all)), make(map[*Object]bool, len(all))
	var visit func([]*Object)
	visit = func(members []*Object) {
		for _, m := range members {
			if !seen[m] { // resources from different versions of a template can form a cycle
				seen[m] = true
				for _, id := range m.Resource.Dependencies {
					visit(named(id))
				}
				sorted = append(sorted, m)
			}
		}
	}
	visit(all)
	return sorted
}

// Snapshot returns the stack o as it now is. Later changes do not show in it.
func (o *Object) Snapshot() *state.Stack {
	s := Header(o.Stack)
	s.Resources, s.Deposed = records(o.Members(Live)), records(o.Members(Deposed))
	return s
}

func records(members []*Object) (all []*state.Resource) {
	for _, m := range members {
		r := m.Resource
		if m.Stack != nil {
			r = new(*r)
			r.Child = m.Snapshot()
		}
		all = append(all, r)
	}
	return all
}

// Edit returns the change that f makes to a copy of the header of the stack o.
func (o *Object) Edit(f func(*state.Stack)) Change {
	header := Header(o.Stack)
	if f(header); header.Template == o.Stack.Template {
		header.Template = nil
	}
	return Change{Object: o.Number, Stack: header}
}

// Children returns the stack's live nested stacks.
func (o *Object) Children() (stacks []*Object) {
	for _, m := range o.live {
		if m.Stack != nil {
			stacks = append(stacks, m)
		}
	}
	slices.SortFunc(stacks, func(a, b *Object) int { return cmp.Compare(a.Resource.LogicalID, b.Resource.LogicalID) })
	return stacks
}
