package describe

import (
	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform"
)

// planOpaque gives an unknown effect to each transform that could not be run and whose input changed.
func (s *stackPlanner) planOpaque() {
	key := func(o transform.Opaque) string { return o.Path.Child(o.Name).Pointer() }
	var old []transform.Opaque
	if s.old != nil {
		old = s.old.expansion.Opaque
	}
	left := make(map[string]transform.Opaque, len(old))
	for _, o := range old {
		left[key(o)] = o
	}
	s.opaque = map[string][]Change{}
	for _, o := range s.next.expansion.Opaque {
		s.assume(AssumedTransform, s.prefix+o.Name, o.Pos,
			"%s is taken to give the same result for the same input: %s", o.Name, o.Reason)
		if s.strict {
			s.result.Complete = false
			if s.prefix != "" && !s.awaitsInput() { // a later plan would know no more
				s.faults = append(s.faults, &template.Diagnostic{
					Kind: transform.ErrUnreachable, Pos: o.Pos, Path: o.Path, Subject: o.Name,
					Message: o.Name + ": " + o.Reason,
				})
			}
		}
		before := left[key(o)]
		delete(left, key(o))
		if value.Compare(before.Input, o.Input) != value.Same {
			s.unknownEffect(o)
		}
	}
	for _, o := range old {
		if _, gone := left[key(o)]; gone {
			s.unknownEffect(o)
		}
	}
}

// unknownEffect lays the change at the resource that the transform stands in, or else at an entry of its own.
func (s *stackPlanner) unknownEffect(o transform.Opaque) {
	change := Change{
		Path: value.Path{o.Name}, Effect: schema.EffectUnknown, Reason: "its input changed, and " + o.Reason,
		Causes: []value.Cause{{Kind: value.CauseEdit, Name: "the input of " + o.Name, Pos: o.Pos}},
	}
	if len(o.Path) >= 2 && o.Path[0] == "Resources" && s.stack.Template.Root().Find(o.Path[:2]...).Get("Type").Exists() {
		id := o.Path[1]
		if s.old != nil && s.old.resource(id) != nil {
			change.Path = o.Path[2:].Child(o.Name)
			s.opaque[id] = append(s.opaque[id], change)
		}
		return
	}
	name := o.Name
	if len(o.Path) > 0 {
		name += "@" + o.Path.String()
	}
	r := &Resource{
		Address: s.prefix + name, LogicalID: name, Type: template.TransformKey, Pos: o.Pos, Opaque: true,
		Action: Update, Effect: schema.EffectUnknown, Changes: []Change{change},
	}
	if s.old == nil {
		r.Action = Add
	}
	s.stack.Resources = append(s.stack.Resources, r)
}
