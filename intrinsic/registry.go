package intrinsic

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// Registry is an immutable set of functions. A nil *Registry holds the built-in ones.
type Registry struct{ funcs map[string]*Func }

var builtin = index(nil, []*Func{
	ref, getAtt, findInMap, importValue, getStackOutput, getAZs,
	sub, join, split, base64Func, toJSONString, selectFunc, length, cidr,
	condition, ifFunc, and, or, not, equals,
	contains, eachMemberEquals, eachMemberIn, refAll, valueOf, valueOfAll,
})

func index(base map[string]*Func, funcs []*Func) map[string]*Func {
	all := make(map[string]*Func, len(base)+len(funcs))
	maps.Copy(all, base)
	for _, f := range funcs {
		all[f.Name] = f
	}
	return all
}

// NewRegistry returns the built-in functions and the caller's own, whose names must start with "Fn::" and be new.
func NewRegistry(own ...Func) (*Registry, error) {
	r := &Registry{index(builtin, nil)}
	for _, f := range own {
		switch {
		case !strings.HasPrefix(f.Name, "Fn::") || f.Apply == nil:
			return nil, fmt.Errorf("function %q needs a name that starts with Fn:: and an Apply", f.Name)
		case r.funcs[f.Name] != nil:
			return nil, fmt.Errorf("function %s is already defined", f.Name)
		}
		r.funcs[f.Name] = &f
	}
	return r, nil
}

func (r *Registry) all() map[string]*Func {
	if r == nil {
		return builtin
	}
	return r.funcs
}

// Lookup returns the function of that name, which the caller must not change.
func (r *Registry) Lookup(name string) (*Func, bool) {
	f, ok := r.all()[name]
	return f, ok
}

// Names ranges over the functions' names, in order.
func (r *Registry) Names() iter.Seq[string] { return slices.Values(slices.Sorted(maps.Keys(r.all()))) }
