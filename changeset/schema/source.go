// Package schema holds the facts about resource types, and works out what a change to a resource's definition does.
//
// [AWS] answers for every AWS type from an embedded table. [Types] and [Overlay] add your own. [Type.Diff] compares
// two evaluated definitions and gives each difference its [Effect].
package schema

// Source answers for resource types. It must be safe to use from several goroutines.
type Source interface {
	// Lookup returns nil and false for a type that it does not know.
	Lookup(resourceType string) (*Type, bool)
}

// Types is a source of the given types. Of two with one name, the first counts.
func Types(types ...*Type) Source {
	byName := make(typeMap, len(types))
	for _, t := range types {
		if t != nil && byName[t.Name] == nil {
			byName[t.Name] = t
		}
	}
	return byName
}

type typeMap map[string]*Type

func (m typeMap) Lookup(resourceType string) (*Type, bool) {
	t, ok := m[resourceType]
	return t, ok
}

// Overlay asks each source in turn, and the first answer wins.
func Overlay(sources ...Source) Source {
	var layers overlay
	for _, s := range sources {
		if s != nil {
			layers = append(layers, s)
		}
	}
	return layers
}

type overlay []Source

func (o overlay) Lookup(resourceType string) (*Type, bool) {
	for _, s := range o {
		if t, ok := s.Lookup(resourceType); ok {
			return t, true
		}
	}
	return nil, false
}
