package describe

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/suggest"
)

// eachDefinition visits the resources that are to be made or changed. A macro that could not be run may rewrite any
// resource of its template, so those are left out.
func eachDefinition(plan *Plan, visit func(*Resource)) {
	for stack := range plan.Stacks() {
		if awaitsMacro(stack) {
			continue
		}
		for _, r := range stack.Resources {
			if r.Action != Unchanged && r.After != nil {
				visit(r)
			}
		}
	}
}

// awaitsMacro reports whether the template still declares a transform, other than the one that only adds functions.
func awaitsMacro(stack *Stack) bool {
	left := stack.Template.Section("Transform")
	if left.Len() == 1 && left.Kind() == value.KindList {
		left = left.Index(0)
	}
	return left.Exists() && left.Text() != "AWS::LanguageExtensions"
}

// checkRequired finds required properties that the edit leaves out.
func checkRequired(plan *Plan) (warnings []Warning) {
	eachDefinition(plan, func(r *Resource) {
		missing := r.Schema.MissingRequired(r.After.Properties)
		if len(missing) == 0 {
			return
		}
		told := map[string]bool{}
		if r.Before != nil { // what was deployed without a property does not need it
			for _, path := range r.Schema.MissingRequired(r.Before.Properties) {
				told[anyItem(path)] = true
			}
		}
		for _, path := range missing {
			if key := anyItem(path); !told[key] {
				told[key] = true
				w := warning(CodeMissingProperty, r, propertyPos(r, path), "%s lacks %s, which %s requires",
					r.Address, pathName(path), r.Type)
				w.Fix = "set " + path[len(path)-1]
				warnings = append(warnings, w)
			}
		}
	})
	return warnings
}

// anyItem names a path whatever its indexes, as items move.
func anyItem(path value.Path) string {
	return slices.DeleteFunc(slices.Clone(path), func(step string) bool {
		_, err := strconv.Atoi(step)
		return err == nil
	}).Pointer()
}

// mostHints bounds the searches for what a name was meant to be, each of which goes through all the names there are.
const mostHints = 50

// checkUnknownTypes finds types that nothing is known of. One that is already deployed exists, wherever it is from.
func checkUnknownTypes(plan *Plan) (warnings []Warning) {
	hints := map[string]string{}
	eachDefinition(plan, func(r *Resource) {
		if r.Schema != nil {
			return
		}
		hint, asked := hints[r.Type]
		if !asked && len(hints) < mostHints {
			hint = suggest.Hint(r.Type, schema.AWSNames())
			hints[r.Type] = hint
		}
		if r.Before == nil || hint != "" {
			w := warning(CodeUnknownType, r, propertyPos(r, value.Path{"Type"}),
				"%s has the type %s, which is not known", r.Address, r.Type)
			w.Fix = cmp.Or(hint, "check the name, and that the type is registered in the account")
			warnings = append(warnings, w)
		}
	})
	return warnings
}

// checkUnknownProperties finds properties, at any depth, that the edit sets and the type does not have.
func checkUnknownProperties(plan *Plan) (warnings []Warning) {
	eachDefinition(plan, func(r *Resource) {
		shape := r.Schema.Shape()
		if shape == nil || r.Schema.Custom {
			return
		}
		var had map[string]bool
		key := func(path value.Path, v value.Value) string {
			return anyItem(path) + strconv.FormatUint(digest(v, true), 16)
		}
		start := append(make(value.Path, 0, 16), "Properties")
		strays(start, shape, r.After.Properties, func(path value.Path, parent *schema.Shape, v value.Value) {
			if had == nil && r.Before != nil {
				had = map[string]bool{}
				strays(value.Path{"Properties"}, shape, r.Before.Properties,
					func(path value.Path, _ *schema.Shape, v value.Value) {
						had[key(path, v)] = true
					})
			}
			if had[key(path, v)] {
				return
			}
			w := warning(CodeUnknownProperty, r, propertyPos(r, path), "%s sets %s, which %s is not known to have",
				r.Address, pathName(path), r.Type)
			if len(warnings) < mostHints {
				w.Fix = suggest.Hint(path[len(path)-1], slices.Values(slices.Sorted(maps.Keys(parent.Fields))))
			}
			w.Fix = cmp.Or(w.Fix, "remove it, unless it is newer than this version of cfnset")
			warnings = append(warnings, w)
		})
	})
	return warnings
}

// strays calls found for each member of v that its shape does not name. The path is good only during the call.
func strays(at value.Path, shape *schema.Shape, v value.Value, found func(value.Path, *schema.Shape, value.Value)) {
	if shape == nil || v.Len() == 0 || v.IsSecret() {
		return
	}
	for key, m := range v.Fields() {
		if _, named := shape.Fields[key]; !named && shape.Kind == schema.ShapeObject && len(shape.Fields) > 0 {
			found(append(at, key), shape, m)
		} else {
			strays(append(at, key), shape.Child(key), m, found)
		}
	}
	for i, item := range v.Items() {
		strays(append(at, strconv.Itoa(i)), shape.Element, item, found)
	}
}
