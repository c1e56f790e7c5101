package sam

import (
	"iter"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

// read gathers the template's resources and Globals, and reports whether there is any point in going on.
func (x *expander) read() bool {
	section := x.root.Get("Resources")
	if section.Kind() != value.KindMap || section.Len() == 0 {
		x.failSection("Resources", tree.From(section), "the section must be a map with at least one resource")
		return false
	}
	if x.mappings != nil && !x.mappings.IsMap() {
		x.failSection("Mappings", x.mappings, "the section must be a map")
	}
	x.legacy = needsLegacy(x.root)
	x.globals, x.order = tree.From(x.root.Get("Globals")), obj()
	if x.legacy {
		x.order = tree.LegacyMap()
		markLegacy(x.globals, x.root.Get("Globals"), "Api")
	}
	for id, v := range section.Fields() {
		src := x.addSource(id, tree.From(v))
		x.check(src)
		if x.legacy {
			src.markLegacy(v)
		}
	}
	return true
}

func (x *expander) addSource(id string, body node) *source {
	src := &source{id: id, typ: body.Get("Type").Text(), body: body}
	if x.sources[id] == nil {
		x.written = append(x.written, id)
	}
	x.sources[id] = src
	x.order.Set(id, body)
	return src
}

func (x *expander) check(src *source) {
	s := x.scope(src)
	if x.isMacro(src.id) || src.body.IsUnknown() {
		return
	}
	if !src.body.IsMap() {
		s.fail(nil, "a resource must be a map; check its indentation")
	}
	if condition := src.body.Get("Condition"); condition.Given() && !condition.IsString() {
		s.fail(condition, "Condition must be the name of a condition")
	}
	if _, serverless := kinds[src.typ]; !serverless {
		return
	}
	s.checkID(src.id)
	if props := src.body.Raw("Properties"); props == nil {
		src.body.Set("Properties", obj())
	} else if !props.IsMap() {
		s.fail(props, "Properties must be a map")
	}
}

// isMacro reports whether a key is that of a macro that has yet to run, and may be passed over.
func (x *expander) isMacro(key string) bool {
	return !x.cfg.Strict && (key == template.TransformKey || strings.HasPrefix(key, template.ForEachPrefix))
}

// each ranges over the sources of the given types, or of all, in the order of work.
func (x *expander) each(types ...string) iter.Seq[*source] {
	return func(yield func(*source) bool) {
		for id, body := range x.order.Fields() {
			if (types == nil || body.Get("Type").Is(types...)) && !yield(x.sources[id]) {
				return
			}
		}
	}
}

// needsLegacy reports whether the template has a REST API, or an HTTP API with a default authorizer.
func needsLegacy(root value.Value) bool {
	hasDefault := func(props value.Value) bool { return tree.From(props.Find("Auth", "DefaultAuthorizer")).Given() }
	global := hasDefault(root.Find("Globals", "HttpApi"))
	for v := range root.Get("Resources").Values() {
		switch typ, props := v.Get("Type").Text(), v.Get("Properties"); typ {
		case typeAPI:
			return true
		case typeHTTPAPI:
			if global || hasDefault(props) {
				return true
			}
		case typeFunction, typeStateMachine:
			for _, event := range props.Get("Events").Fields() {
				if on := event.Get("Type").Text(); on == "Api" || on == "HttpApi" && global && typ == typeFunction {
					return true
				}
			}
		}
	}
	return false
}

// markLegacy reads again, as legacy, whatever of the resource v can reach a deployment's hash.
func (s *source) markLegacy(v value.Value) {
	switch s.typ {
	case typeAPI, typeHTTPAPI:
		markLegacy(s.body, v, "Properties")
	case typeFunction, typeStateMachine:
		markLegacy(s.body, v, "Condition")
		markLegacy(s.props(), v.Get("Properties"), "FunctionName", "Events")
	}
}

func markLegacy(n node, v value.Value, keys ...string) {
	for _, key := range keys {
		n.Set(key, tree.FromLegacy(v.Get(key)))
	}
}

func (x *expander) hasMacro(props node) bool {
	return slices.ContainsFunc(props.SortedKeys(), x.isMacro)
}
