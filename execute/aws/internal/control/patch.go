package control

import (
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/props"
	"github.com/cfnset/cfnset/execute/provider"
)

// patch returns the JSON Patch of an update, and whether the update changes anything.
//
// Cloud Control applies it to a fresh read, not to the prior inputs. So it sets whole top-level properties, removes
// only what the current model has, and sets every write-only property again, since no read has those.
func (k *kind) patch(req provider.Request, current value.Value) (patch value.Value, changes bool) {
	prior, wanted := k.desired(req.PriorInputs, req.PriorStackTags), k.desired(req.Inputs, req.StackTags)
	changed := func(name string) bool { return !value.Equal(prior.Get(name), wanted.Get(name)) }
	full := k.keepFixed(k.keepForeignTags(wanted, prior, current), current)
	var steps []value.Value
	step := func(op, name string, v value.Value) {
		path := value.String(value.Path{name}.Pointer())
		steps = append(steps, value.Map().With("op", value.String(op)).With("path", path).With("value", v))
	}
	for name, v := range full.Fields() {
		if !covers(k.CreateOnly, value.Path{name}) && (changed(name) || k.hidesWriteOnly(full, name)) {
			step("add", name, v)
		}
	}
	for name := range prior.Keys() {
		if !full.Get(name).Exists() && current.Get(name).Exists() && !covers(k.CreateOnly, value.Path{name}) {
			step("remove", name, value.Value{})
		}
	}
	return value.List(steps...), !value.Equal(prior, wanted) || len(steps) > 0
}

// covers reports whether path is one of the paths, or lies below one.
func covers(paths []value.Path, path value.Path) bool {
	return slices.ContainsFunc(paths, func(p value.Path) bool {
		return len(p) <= len(path) && slices.Equal(p, path[:len(p)])
	})
}

// hidesWriteOnly reports whether a top-level property is, or holds, a value that is write-only.
func (k *kind) hidesWriteOnly(properties value.Value, name string) bool {
	for _, path := range k.WriteOnly {
		for _, v := range schema.Select(properties, path) {
			if path[0] == name && v.Exists() {
				return true
			}
		}
	}
	return false
}

// keepFixed makes what cannot be updated within a property the same as in the current model, since to set the whole
// property would otherwise count as changing it. What is create-only and write-only is in no model, and so goes.
func (k *kind) keepFixed(wanted, current value.Value) value.Value {
	for _, path := range k.WriteOnly {
		if covers(k.CreateOnly, path) {
			wanted = props.Without(wanted, path)
		}
	}
	for _, path := range slices.Concat(k.CreateOnly, k.ReadOnly) {
		if v := current.Find(path...); len(path) > 1 && v.Exists() {
			wanted = put(wanted, path, v)
		}
	}
	return wanted
}

// put sets the value at a path, if the map that is to hold it exists.
func put(in value.Value, path value.Path, v value.Value) value.Value {
	if in.Kind() != value.KindMap {
		return in
	} else if len(path) > 1 {
		v = put(in.Get(path[0]), path[1:], v)
	}
	return in.With(path[0], v)
}
