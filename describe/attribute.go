package describe

import (
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/suggest"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

const outputPrefix = "Outputs."

// attribute answers for the resources of a before side.
func (s *side) attribute(id, name string) (value.Value, error) {
	resourceType := s.written(id).Get("Type").Text()
	t, _ := s.types.Lookup(resourceType)
	if output, ok := strings.CutPrefix(name, outputPrefix); ok && t != nil && t.Nested {
		if v := s.oldChild(id).side.output(output).Value; v.Exists() {
			return v, nil
		}
	}
	return s.current(id, t, name)
}

// current returns the value that an attribute has before the update: as stored, or else as an unknown.
func (s *side) current(id string, t *schema.Type, name string) (value.Value, error) {
	if record := s.recorded[id]; record != nil {
		v := record.Ref
		if name != "" {
			v = record.Outputs.Get(name)
		}
		if attribute, _ := t.Attribute(""); !v.Exists() && name != "" && attribute.Name == name {
			v = record.Ref
		}
		if v.Exists() {
			return s.newlySecret.mark(v), nil
		}
	}
	return pending(s.prefix+id, t, name, value.Steady)
}

// pending returns the unknown that stands for an attribute, along with an error if the type has no such attribute.
func pending(address string, t *schema.Type, name string, age value.Age) (value.Value, error) {
	attribute, ok := t.Attribute(name)
	origin := value.Origin{Kind: value.OriginResource, Name: address, Detail: attribute.Name, Type: attribute.Kind, Age: age}
	if attribute.Behaviour == schema.Identity && t != nil && !t.Custom { // a custom resource may answer with any id
		origin.Class = t.Name + "." + attribute.Name
	}
	v := value.Unknown(origin)
	if attribute.Secret {
		v = v.Secret()
	}
	if ok || t == nil || name == "" || name == intrinsic.AnyAttribute {
		return v, nil
	}
	names := make([]string, len(t.Attributes))
	for i, a := range t.Attributes {
		names[i] = a.Name
	}
	return v, unknownAttribute(t.Name, name, names)
}

func unknownAttribute(owner, name string, names []string) error {
	return &template.Diagnostic{
		Kind: preproc.ErrUnknownAttribute, Subject: name, Message: owner + " has no attribute " + name,
		Hint: suggest.Hint(name, slices.Values(names)),
	}
}

// attribute answers for the resources of the after side, from what is planned for them.
func (s *stackPlanner) attribute(id, name string) (value.Value, error) {
	r := s.planned[id]
	if r == nil { // evaluation has already refused this reference
		return pending(s.prefix+id, nil, name, value.Steady)
	}
	cause := value.Cause{Kind: value.CauseResource, Name: r.Address, Detail: name, Pos: r.Pos}
	if output, ok := outputOf(r, name); ok {
		s.moved[id] = r.Action != Unchanged
		return childOutput(r, output, cause)
	}
	age := ageOf(r, name)
	if age == value.Steady {
		return s.old.current(id, r.Schema, name)
	}
	s.moved[id] = true
	if age == value.Fresh && mayReturn(r, name) {
		age = value.Unsettled
	}
	v, err := pending(r.Address, r.Schema, name, age)
	if r.Prior != nil && r.Prior.Outputs.Get(name).Exists() {
		err = nil // the provider knows better than the table
	}
	return v.Because(cause), err
}

// guess returns what lets the after side be evaluated ahead, or nil if the before side is not a template.
func (s *stackPlanner) guess() preproc.Guess {
	if s.old == nil || s.old.stored != nil {
		return nil
	}
	return nothingChanges{s}
}

// nothingChanges guesses that the attributes which are read stay as they are, as most do.
type nothingChanges struct{ *stackPlanner }

func (g nothingChanges) Attribute(id, name string) (value.Value, error) {
	t, _ := g.types.Lookup(g.stack.Template.Section("Resources").Get(id).Get("Type").Text())
	return pending(g.prefix+id, t, name, value.Steady)
}

func (g nothingChanges) Holds(id, name string) bool {
	r := g.planned[id]
	if r == nil {
		return false
	}
	_, isOutput := outputOf(r, name)
	return !isOutput && ageOf(r, name) == value.Steady
}

// outputOf returns the output that an attribute names, if r is a nested stack that has a plan of its own.
func outputOf(r *Resource, attribute string) (string, bool) {
	output, ok := strings.CutPrefix(attribute, outputPrefix)
	return output, ok && r.Child != nil
}

// childOutput returns the planned output of a nested stack. Its readers change only if it does.
func childOutput(r *Resource, name string, cause value.Cause) (value.Value, error) {
	o := r.Child.Output(name)
	switch {
	case o == nil || !o.After.Exists():
		var names []string
		for _, o := range r.Child.Outputs {
			names = append(names, outputPrefix+o.Name)
		}
		v, _ := pending(r.Address, r.Schema, outputPrefix+name, ageOf(r, outputPrefix+name))
		return v.Because(cause), unknownAttribute(r.Address, outputPrefix+name, names)
	case value.Compare(o.Before, o.After) == value.Same:
		return o.After.WithoutCauses(), nil
	}
	cause.Because = o.Causes
	return o.After.WithoutCauses().Because(cause), nil
}

// ageOf tells whether an attribute keeps its value through the resource's planned change.
func ageOf(r *Resource, name string) value.Age {
	if r.Action == Unchanged {
		return value.Steady
	}
	attribute, _ := r.Schema.Attribute(name)
	if r.Before == nil {
		return freshIf(attribute.Behaviour == schema.Identity)
	}
	if attribute.Property != "" {
		before, after := member(r.Before.Properties, attribute.Property), member(r.After.Properties, attribute.Property)
		set := !before.MayBeAbsent() && !after.MayBeAbsent()
		switch likeness := value.Compare(before, after); {
		case likeness != value.Same:
			return freshIf(likeness == value.Differs && (set || attribute.Behaviour == schema.Identity))
		case set && r.Effect != schema.EffectUnknown:
			return value.Steady
		}
	}
	switch modification(r) {
	case Replace:
		return freshIf(attribute.Behaviour == schema.Identity && !mayKeepName(r))
	case MaybeReplace:
		return value.Unsettled
	}
	moves := attribute.Behaviour == schema.Moves && slices.ContainsFunc(r.Changes, func(c Change) bool {
		switch c.Path[0] {
		case "Properties":
			return len(c.Path) == 1 || attribute.MovedBy(c.Path[1])
		case StackTags:
			return attribute.MovedBy(r.Schema.TagProperty)
		}
		return c.Effect == schema.EffectUnknown
	})
	if moves || r.Child != nil && name == intrinsic.AnyAttribute {
		return value.Unsettled
	}
	return value.Steady
}

func freshIf(certain bool) value.Age {
	if certain {
		return value.Fresh
	}
	return value.Unsettled
}

// mayKeepName reports whether a replacement may have the old resource's name, and so its ARN and URL too.
func mayKeepName(r *Resource) bool {
	t := r.Schema
	if t.NameProperty == "" || t.SharedName {
		return false
	}
	name := member(r.After.Properties, t.NameProperty)
	return name.Exists() && value.Compare(member(r.Before.Properties, t.NameProperty), name) != value.Differs
}

// member is Get on a map that may be unknown.
func member(v value.Value, key string) value.Value {
	if v.Kind() != value.KindUnknown {
		return v.Get(key)
	}
	choice, ok := v.Choice()
	if !ok {
		return value.Apply(value.Call{Func: "Member", Args: []value.Value{value.String(key), v}})
	}
	return choice.Map(func(outcome value.Value) value.Value { return member(outcome, key) })
}
