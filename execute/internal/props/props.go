// Package props holds what providers and their checks do alike with a resource's properties.
package props

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/suggest"
)

// Redact masks each secret of the values wherever text has it, as it is or as %q quotes it.
func Redact(text string, values ...value.Value) string {
	var secrets []string
	for _, v := range values {
		secrets = appendSecrets(secrets, v)
	}
	if secrets == nil {
		return text
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	pairs := make([]string, 0, 2*len(secrets))
	for _, s := range secrets {
		pairs = append(pairs, s, value.Mask)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

func appendSecrets(secrets []string, v value.Value) []string {
	if !v.HasSecret() {
		return secrets
	}
	if text := v.Text(); text != "" {
		quoted := strconv.Quote(text)
		return append(secrets, text, quoted[1:len(quoted)-1])
	}
	for member := range v.Values() {
		secrets = appendSecrets(secrets, member)
	}
	return secrets
}

// Without returns v less whatever stands at the paths, in which "*" is every member.
func Without(v value.Value, paths ...value.Path) value.Value {
	for _, path := range paths {
		if len(path) == 0 {
			return value.Value{}
		}
		v = v.Rewrite(func(key string, member value.Value) value.Value {
			if path[0] == "*" || path[0] == key {
				return Without(member, path[1:])
			}
			return member
		})
	}
	return v
}

// Diff lists the differences between two sets of properties, with paths that start below them.
func Diff(t *schema.Type, before, after value.Value) []schema.Difference {
	differences := t.Diff(schema.Definition{Properties: before}, schema.Definition{Properties: after})
	for i := range differences {
		differences[i].Path = differences[i].Path[1:]
	}
	return differences
}

// Fixed finds a difference that an update in place cannot make.
func Fixed(differences []schema.Difference) (value.Path, bool) {
	for _, d := range differences {
		if d.Effect >= schema.EffectReplace {
			return d.Path, true
		}
	}
	return nil, false
}

// IsSet reports whether v is neither absent nor null.
func IsSet(v value.Value) bool { return v.Exists() && v.Kind() != value.KindNull }

// Required words the fault of a missing property.
func Required(path value.Path) string { return "The property {" + path.Pointer() + "} is required" }

// Misfits words a fault for each member, at any depth, that is required and missing or that the shape has no place
// for.
func Misfits(v value.Value, path value.Path, shape *schema.Shape) (faults []string) {
	if shape == nil {
		return nil
	}
	for _, name := range shape.Required {
		if v.Kind() == value.KindMap && !IsSet(v.Get(name)) {
			faults = append(faults, Required(path.Child(name)))
		}
	}
	for i, item := range v.Items() {
		faults = append(faults, Misfits(item, path.Child(strconv.Itoa(i)), shape.Element)...)
	}
	for key, member := range v.Fields() {
		at := path.Child(key)
		if v.IsSecret() {
			at = path.Child(value.Mask)
		}
		if _, ok := shape.Fields[key]; ok || shape.Kind != schema.ShapeObject {
			faults = append(faults, Misfits(member, at, shape.Child(key))...)
		} else if hint := suggest.Hint(key, maps.Keys(shape.Fields)); hint != "" {
			faults = append(faults, fmt.Sprintf("The property {%s} is not supported; %s", at.Pointer(), hint))
		} else {
			faults = append(faults, fmt.Sprintf("The property {%s} is not supported", at.Pointer()))
		}
	}
	return faults
}

// Failure words the faults as CloudFormation does.
func Failure(faults []string) string {
	return "Property validation failure: [" + strings.Join(faults, ", ") + "]"
}
