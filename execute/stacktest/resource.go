package stacktest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/preproc"
)

// resource is a deployed resource, with the evaluator of its stack.
type resource struct {
	*describe.Resource
	evaluator *preproc.Evaluator
}

func (r resource) properties() value.Value { return cmp.Or(r.Prior.Inputs.Properties, value.Map()) }

// find returns the resources that a target names. It is an error if the target could never have named any.
func (s *Stack) find(target string) (found []resource, err error) {
	if s.settled != nil {
		for stack := range s.settled.Stacks() {
			for _, r := range stack.Resources {
				if r.Prior != nil && (r.Address == target || r.Type == target) {
					found = append(found, resource{r, stack.After})
				}
			}
		}
	}
	switch {
	case s.state == nil:
		return nil, fmt.Errorf("cannot look for %s: the stack was never deployed", target)
	case s.declared[target]:
		return found, nil
	case !strings.Contains(target, "::"):
		return nil, fmt.Errorf("no template of this stack declares %s%s", target, hint(target, s.declared))
	}
	if t, known := schema.AWS().Lookup(target); known && !t.Custom {
		return nil, nil
	}
	types := own(s.declared)
	for name := range schema.AWSNames() {
		types[name] = true
	}
	return nil, fmt.Errorf("%s is no type that AWS deploys, nor one of this stack's%s", target, hint(target, types))
}

// some is find for a target that must name something.
func (s *Stack) some(target string) ([]resource, error) {
	found, err := s.find(target)
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("the stack has no %s", target)
	}
	return found, err
}

// one returns the only resource that a target names, or stops the test.
func (s *Stack) one(target string) resource {
	s.t.Helper()
	found, err := s.some(target)
	if err != nil {
		s.t.Fatalf("%v", err)
	} else if len(found) > 1 {
		s.t.Fatalf("%s names %d resources:\n%s", target, len(found), list(found))
	}
	return found[0]
}

func list(resources []resource) string {
	var lines []string
	for _, r := range resources {
		lines = append(lines, fmt.Sprintf("%v: %s", r.Pos, r.Address))
	}
	return strings.Join(lines, "\n")
}

// Properties returns the resolved properties of the one resource that a target names. Their method Plain gives
// plain data.
func (s *Stack) Properties(target string) value.Value {
	s.t.Helper()
	return s.one(target).properties()
}

// Decode stores [Stack.Properties] in the test's own struct, as [value.Decode] does.
func (s *Stack) Decode(target string, into any) {
	s.t.Helper()
	r := s.one(target)
	if err := value.Decode(r.properties(), into); err != nil {
		s.t.Fatalf("%v: cannot decode %s: %v", r.Pos, r.Address, err)
	}
}

// Attribute returns what Fn::GetAtt gives for the one resource that a target names, or for "Ref" what Ref gives.
func (s *Stack) Attribute(target, name string) value.Value {
	s.t.Helper()
	r := s.one(target)
	if name == "Ref" {
		return cmp.Or(r.Prior.Ref, r.Prior.ID())
	}
	v := r.Prior.Outputs.Get(name)
	if !v.Exists() {
		s.t.Fatalf("%v: %s has no attribute %s, only %v", r.Pos, r.Address, name, slices.Collect(r.Prior.Outputs.Keys()))
	}
	return v
}

// Output returns the value of an output.
func (s *Stack) Output(name string) value.Value {
	s.t.Helper()
	outputs := s.Outputs()
	if !outputs.Get(name).Exists() {
		s.t.Fatalf("the stack has no output %s, only %v", name, slices.Collect(outputs.Keys()))
	}
	return outputs.Get(name)
}

// Outputs returns a map of all the outputs, for its method Plain or for [value.Decode].
func (s *Stack) Outputs() value.Value {
	var fields []value.Field
	if s.state.Exists() {
		for _, o := range s.state.Outputs {
			fields = append(fields, value.Field{Key: o.Name, Value: o.Value})
		}
	}
	return value.Map(fields...)
}

// Count checks how many resources of a type the stack has, nested stacks included.
func (s *Stack) Count(resourceType string, want int) {
	s.t.Helper()
	if found, err := s.find(resourceType); err != nil {
		s.t.Errorf("%v", err)
	} else if len(found) != want {
		s.t.Errorf("the stack has %d of %s, want %d\n%s", len(found), resourceType, want, list(found))
	}
}

// Lacks checks that the stack has no resource that a target names. Given a path, it checks that there are such
// resources, and that none sets that property; the path goes through every item of a list unless it gives an index.
// A name that could never be there fails.
func (s *Stack) Lacks(target string, path ...string) {
	s.t.Helper()
	if len(path) == 0 {
		s.Count(target, 0)
		return
	}
	found, err := s.some(target)
	if err == nil {
		err = checkPath(found[0].Schema.Shape(), path)
	}
	if err != nil {
		s.t.Errorf("%v", err)
		return
	}
	for _, r := range found {
		for _, at := range matches(r.properties(), nil, path) {
			s.t.Errorf("%v: %s has %v: %v, want it absent", r.place(at), r.Address, at, r.properties().Find(at...))
		}
	}
}

// matches returns the places below v, which is at the path at, that the rest of a path leads to. A key that meets a
// list is looked for in each item, since a document such as a policy may have either one thing or a list of them.
func matches(v value.Value, at, rest value.Path) (found []value.Path) {
	if len(rest) == 0 {
		return []value.Path{at}
	}
	for key, member := range v.Fields() {
		if rest[0] == key || rest[0] == "*" {
			found = append(found, matches(member, at.Child(key), rest[1:])...)
		}
	}
	for i, item := range v.Items() {
		switch index := strconv.Itoa(i); {
		case rest[0] == index || rest[0] == "*":
			found = append(found, matches(item, at.Child(index), rest[1:])...)
		case !isIndex(rest[0]):
			found = append(found, matches(item, at.Child(index), rest)...)
		}
	}
	return found
}

func isIndex(step string) bool { return step == "*" || strings.Trim(step, "0123456789") == "" }

// checkPath returns an error if a value of that shape has no such place.
func checkPath(shape *schema.Shape, path value.Path) error {
	for i, step := range path {
		for shape != nil && shape.Kind == schema.ShapeList && !isIndex(step) {
			shape = shape.Element
		}
		switch {
		case shape == nil || shape.Kind == schema.ShapeAny || shape.Kind == schema.ShapeDocument:
			return nil
		case shape.Kind == schema.ShapeList || shape.Kind == schema.ShapeMap:
			shape = shape.Element
			continue
		}
		field, listed := shape.Fields[step]
		if !listed {
			return fmt.Errorf("the type has no property %v%s", path[:i+1], hint(step, shape.Fields))
		}
		shape = field
	}
	return nil
}

// place returns where the template has a property, or else the nearest thing around it.
func (r resource) place(path value.Path) value.Pos {
	pos, v := r.Pos, r.After.Source
	for _, step := range append(value.Path{"Properties"}, path...) {
		if v = v.Find(step); v.Pos().Line > 0 {
			pos = v.Pos()
		}
	}
	return pos
}
