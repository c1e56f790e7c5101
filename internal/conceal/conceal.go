// Package conceal marks the secrets that stand in a template unmarked, before it is written down.
package conceal

import (
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// Passed marks the values that a nested stack's properties pass to the NoEcho parameters of its template.
func Passed(properties value.Value, child *template.Template) value.Value {
	noEcho := preproc.NoEcho(child)
	return properties.Rewrite(func(property string, v value.Value) value.Value {
		return v.Rewrite(func(name string, passed value.Value) value.Value {
			if property == "Parameters" && slices.Contains(noEcho, name) {
				return passed.Secret()
			}
			return passed
		})
	})
}

// Template returns t with a mark on each secret that is written out in a resource. hide marks the secrets among the
// properties of one, as [schema.Type.MarkSecrets] does.
func Template(
	t *template.Template, hide func(id, resourceType string, properties value.Value) value.Value,
) *template.Template {
	resources := t.Section("Resources")
	hidden := resources.Rewrite(func(id string, source value.Value) value.Value {
		written := source.Get("Properties")
		if marked := literals(written, hide(id, source.Get("Type").Text(), written)); marked != written {
			return source.With("Properties", marked)
		}
		return source
	})
	if hidden == resources {
		return t
	}
	return t.With(t.Root().With("Resources", hidden))
}

// ByType marks what the source holds to be secret in properties of the type.
func ByType(types schema.Source, resourceType string, properties value.Value) value.Value {
	t, _ := types.Lookup(resourceType)
	return t.MarkSecrets(properties)
}

// literals returns written with the marks of marked, except on the calls that only say where a secret is.
func literals(written, marked value.Value) value.Value {
	if written == marked || written.Len() == 0 {
		return marked
	}
	name := written.Field(0).Key
	if _, isCall := (*intrinsic.Registry)(nil).Lookup(name); isCall {
		if marked.IsSecret() && !slices.Contains([]string{"Ref", "Fn::GetAtt", "Fn::ImportValue", "Fn::FindInMap"}, name) {
			return marked // the text may be among its arguments
		}
		return written
	}
	i := -1
	return written.Rewrite(func(key string, member value.Value) value.Value {
		if i++; written.Kind() == value.KindList {
			return literals(member, marked.Index(i))
		}
		return literals(member, marked.Get(key))
	})
}
