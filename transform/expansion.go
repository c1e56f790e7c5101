package transform

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
	"github.com/cfnset/cfnset/preproc"
)

// expansion is one run of Expand. It stops at the first transform that fails, as the next would read its answer.
type expansion struct {
	Config
	*Result
	ctx    context.Context
	budget limits.Budget
	inputs *preproc.Evaluator // of Template, once asked for
	calls  int
	blind  bool // something could not be run, so the text is not what later transforms would really get
	err    error

	repeats map[string][]value.Value // by place and name, the inputs of each Opaque
}

// advance makes root the template that the next transform sees.
func (x *expansion) advance(root value.Value) { x.Template, x.inputs = x.Template.With(root), nil }

func (x *expansion) evaluator() *preproc.Evaluator {
	if x.inputs == nil {
		x.inputs = preproc.New(x.ctx, x.Template, x.Inputs)
	}
	return x.inputs
}

// embedded runs the Fn::Transform keys within v, deepest first. It keeps no hold on path.
func (x *expansion) embedded(v value.Value, path value.Path) value.Value {
	if v.IsSecret() {
		return v
	}
	v = rewrite(v, func(step string, member value.Value) value.Value {
		if x.err != nil || member.Len() == 0 {
			return member
		}
		return x.embedded(member, append(path, step))
	})
	if x.err != nil || !v.Get(template.TransformKey).Exists() {
		return v
	}
	return x.runAll(v, template.TransformKey, slices.Clone(path))
}

// rewrite is Value.Rewrite with each member's step: its key or its index.
func rewrite(v value.Value, f func(step string, member value.Value) value.Value) value.Value {
	index := -1
	return v.Rewrite(func(key string, member value.Value) value.Value {
		if index++; v.Kind() == value.KindList {
			key = strconv.Itoa(index)
		}
		return f(key, member)
	})
}

func (x *expansion) section() {
	if root := x.Template.Root(); root.Get("Transform").Exists() {
		x.advance(x.runAll(root, "Transform", nil))
	}
}

// runAll gives the map v to each transform that it names under key. Those that have not finished stay named there.
func (x *expansion) runAll(v value.Value, key string, path value.Path) value.Value {
	named := v.Get(key)
	definitions := []value.Value{named}
	if named.Kind() == value.KindList {
		definitions = slices.Collect(named.Values())
	}
	fragment := v.With(key, value.Value{})
	var left []value.Value
	for _, definition := range definitions {
		c := &call{expansion: x, definition: definition, key: key, path: path}
		if fragment = c.run(fragment); x.err != nil {
			return v
		}
		if c.unfinished {
			left = append(left, definition)
		}
		if c.global() {
			x.advance(fragment)
		}
	}
	switch {
	case left == nil:
		return fragment
	case fragment.Kind() != value.KindMap: // a string from one macro, for another that could not be run
		return value.Apply(value.Call{Func: template.TransformKey, Args: append(left, fragment)}).At(v.Pos())
	case len(left) < len(definitions):
		named = value.List(left...).At(named.Pos())
	}
	return fragment.With(key, named)
}

// cannotRun lists o. Those of one name at one place, as in a loop, make one entry.
func (x *expansion) cannotRun(o Opaque) {
	if x.repeats == nil {
		x.repeats = map[string][]value.Value{}
	}
	if x.repeats[o.key()] = append(x.repeats[o.key()], o.Input); len(x.repeats[o.key()]) == 1 {
		x.Opaque = append(x.Opaque, o)
	}
}

func (o Opaque) key() string { return o.Path.Child(o.Name).Pointer() }

func (x *expansion) result() *Result {
	for i, o := range x.Opaque {
		if inputs := slices.CompactFunc(x.repeats[o.key()], value.Equal); len(inputs) > 1 {
			x.Opaque[i].Input = value.List(inputs...)
		}
	}
	return x.Result
}

// spend counts all of v against the limits. It lies within depth containers.
func (x *expansion) spend(v value.Value, depth int) error {
	if depth > limits.Depth {
		return limits.ErrDepth
	}
	if err := x.budget.Spend(1, len(v.Text())); err != nil {
		return err
	}
	for member := range v.Values() {
		if err := x.spend(member, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// missingParameters returns the faults that explain an unknown value better than the transform that met it can.
func (x *expansion) missingParameters() error {
	return template.Join(slices.DeleteFunc(slices.Clone(x.evaluator().Findings().Faults), func(d *template.Diagnostic) bool {
		return !errors.Is(d, preproc.ErrMissingParameter)
	}))
}

// put sets an entry of a map that may be nil.
func put(m *map[string]string, key, entry string) {
	if *m == nil {
		*m = map[string]string{}
	}
	(*m)[key] = entry
}
