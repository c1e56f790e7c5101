package sam

import "github.com/cfnset/cfnset/internal/suggest"

// applyGlobals merges the Globals section into the resources, and reports whether the section is sound.
func (x *expander) applyGlobals() bool {
	if x.globals != nil && !x.checkGlobals() {
		return false
	}
	users := map[string]int{}
	for src := range x.each() {
		users[src.typ]++
	}
	for name, section := range x.globals.Fields() {
		if !x.afford(users[typePrefix+name], section) {
			return false
		}
	}
	for src := range x.each() {
		if k, ok := kinds[src.typ]; ok && k.shape != nil {
			x.scope(src).inheritGlobals()
		}
		if src.typ == typeAPI {
			chooseVersion(src.props())
		}
	}
	return true
}

func (x *expander) checkGlobals() bool {
	before := len(x.mistakes)
	if !x.globals.IsMap() {
		x.failSection("Globals", x.globals, "the section must be a map")
	}
	for name, section := range x.globals.Fields() {
		k := kinds[typePrefix+name]
		switch {
		case x.isMacro(name):
			x.notes = append(x.notes, Note{Pos: section.Pos(), Message: name + " has not run, so Globals may lack something"})
		case k.shape == nil:
			x.failSection("Globals", section, "%s is not a type of resource that has globals", name)
		case !section.IsMap():
			x.failSection("Globals", section, "%s must be a map", name)
		default:
			x.checkGlobalProperties(name, section, k.shape())
		}
	}
	return len(x.mistakes) == before
}

func (x *expander) checkGlobalProperties(name string, section node, sh *shape) {
	for key, v := range section.Fields() {
		if f := sh.byName[key]; f != nil && !f.global {
			x.failSection("Globals", v, "%s.%s cannot be global; set it on each resource", name, key)
		} else if f == nil && !x.isMacro(key) {
			x.failSection("Globals", v, "%s.%s is not a known property", name, key)
			x.mistakes[len(x.mistakes)-1].Hint = suggest.Hint(key, sh.names())
		}
	}
}

func (x *expander) globalsOf(src *source) node { return x.globals.Get(src.typ[len(typePrefix):]) }

func (s *scope) inheritGlobals() {
	globals, ignored := s.globalsOf(s.src), s.src.body.Get("IgnoreGlobals")
	if globals == nil || ignored.Is("*") {
		return
	}
	if ignored.Given() {
		if !ignored.IsList() {
			s.fail(ignored, `IgnoreGlobals must be "*" or a list of property names`)
		}
		globals = globals.Clone().DeepCopied()
		for _, key := range ignored.Items() {
			if !globals.Has(key.Text()) {
				s.fail(key, "IgnoreGlobals names %s, which Globals does not set", key)
			}
			globals.Delete(key.Text())
		}
	}
	s.src.body.Set("Properties", merge(globals, s.src.props()))
}

// merge lays a resource's own value over the global one: maps merge, lists join, and otherwise its own wins.
func merge(global, own node) node {
	switch {
	case global.IsList() && own.IsList():
		return list().At(own).Extend(global).Extend(own)
	case !global.IsMap() || !own.IsMap() || global.IsDynamic() || own.IsDynamic():
		return own
	}
	merged := global.Shallow().Copied()
	for key, v := range own.Fields() {
		merged.Put(own.Key(key), merge(merged.Raw(key), v))
	}
	return merged.At(own)
}
