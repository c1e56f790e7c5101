package awsview

import (
	"cmp"
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/preproc"
)

// edit is one place that AWS reports on: the deepest that differs with property values, and else a whole property.
type edit struct {
	schema.Difference
	recreation string
	rewritten  bool // the text of its property changed
}

// place returns the part of a path that the plain form names: a top-level property, or another attribute.
func place(path value.Path) value.Path {
	if path[0] == properties && len(path) > 1 {
		return path[:2]
	}
	return path[:1]
}

func (l *listing) edits(r *describe.Resource, after *preproc.Resource) []edit {
	var (
		edits     []edit
		at        value.Path
		inlined   []value.Cause // what a transform wrote in is a literal to AWS, whatever parameter it came from
		rewritten bool
	)
	for _, d := range r.Schema.Diff(r.Before.Definition, after.Definition) {
		if !slices.Equal(at, place(d.Path)) {
			at = place(d.Path)
			written := after.Source.Find(at...)
			inlined, rewritten = written.AllCauses(), !value.Equal(r.Before.Source.Find(at...), written)
		}
		d.Causes = slices.DeleteFunc(slices.Clone(d.Causes), func(c value.Cause) bool {
			return slices.ContainsFunc(inlined, func(own value.Cause) bool { return own.Kind == c.Kind && own.Name == c.Name })
		})
		edits = append(edits, edit{d, recreation(r.Schema, d), rewritten})
	}
	edits = append(edits, otherEdits(r)...)
	if l.PropertyValues {
		return edits
	}
	return byPlace(edits)
}

// otherEdits takes from the plan the changes that comparing two definitions does not show.
func otherEdits(r *describe.Resource) (edits []edit) {
	for _, c := range r.Changes {
		e := edit{Difference: c, recreation: never}
		switch path := c.Path[0]; {
		case path == "DeletionPolicy" || path == "UpdateReplacePolicy":
		case path == describe.StackTags:
			e.Path = value.Path{"Tags"}
		case path == "Type":
			e.Path, e.recreation = value.Path{properties}, always
		case !c.Before.Exists() && !c.After.Exists(): // a macro that could not be run
			e.Path, e.recreation = value.Path{properties}, conditionally
		default:
			continue
		}
		e.Causes = nil
		edits = append(edits, e)
	}
	return edits
}

// byPlace merges the edits within each place, which stand together.
func byPlace(edits []edit) (merged []edit) {
	strength := []string{never, conditionally, always}
	for _, e := range edits {
		e.Path = place(e.Path)
		if len(merged) == 0 || !slices.Equal(merged[len(merged)-1].Path, e.Path) {
			merged = append(merged, e)
			continue
		}
		m := &merged[len(merged)-1]
		m.Causes, m.Certain = append(m.Causes, e.Causes...), m.Certain || e.Certain
		if slices.Index(strength, e.recreation) > slices.Index(strength, m.recreation) {
			m.recreation = e.recreation
		}
	}
	return merged
}

// recreation follows the type's lists of paths alone, as AWS does. The plan also has rules that depend on values.
func recreation(t *schema.Type, d schema.Difference) string {
	touched := func(pattern value.Path) bool { return touches(d, pattern) }
	switch {
	case d.Path[0] != properties || t != nil && t.Nested:
		return never
	case t == nil || len(d.Path) == 1:
		return conditionally
	case slices.ContainsFunc(t.CreateOnly, touched):
		return always
	case t.Custom || !t.HasProperty(d.Path[1]) || slices.ContainsFunc(t.Conditional, touched):
		return conditionally
	}
	return never
}

// touches reports whether a difference in the properties changes what the pattern leads to.
func touches(d schema.Difference, pattern value.Path) bool {
	path := d.Path[1:]
	for i := range min(len(path), len(pattern)) {
		if pattern[i] != "*" && pattern[i] != path[i] {
			return false
		}
	}
	if len(pattern) <= len(path) || d.Before.Kind() == value.KindUnknown || d.After.Kind() == value.KindUnknown {
		return true
	}
	within := func(v value.Value) value.Value {
		var found []value.Value
		for _, member := range schema.Select(v, pattern[len(path):]) {
			found = append(found, member)
		}
		return value.List(found...)
	}
	return !value.Equal(within(d.Before), within(d.After))
}

// details gives one detail for each changed parameter and resource that feeds the edit, and one for the edit itself.
func (l *listing) details(e edit, show display) []Detail {
	target := Target{Attribute: e.Path[0], RequiresRecreation: e.recreation}
	if at := place(e.Path); len(at) > 1 {
		target.Name = at[1]
	}
	if l.PropertyValues {
		e.addValues(&target, show)
	}
	var details []Detail
	own := e.rewritten || l.PropertyValues // whether it would differ even if no other resource did
	for _, cause := range (value.Value{}).Because(e.Causes...).AllCauses() {
		d := Detail{Target: target, Evaluation: dynamic, CausingEntity: cause.Name}
		own = own || cause.Kind != value.CauseResource
		switch cause.Kind {
		case value.CauseParameter:
			d.ChangeSource = "ParameterReference"
			if e.Certain {
				d.Evaluation = static
			}
		case value.CauseResource:
			if d.ChangeSource = "ResourceReference"; cause.Detail != "" {
				d.ChangeSource, d.CausingEntity = "ResourceAttribute", cause.Name+"."+cause.Detail
			}
			if c := l.listed[cause.Name]; c != nil && (c.Action == add || c.Replacement == replace) {
				d.Evaluation = static
			}
		default:
			continue
		}
		details = append(details, d)
	}
	switch {
	case details == nil && e.Certain:
		return []Detail{{Target: target, Evaluation: static, ChangeSource: direct}}
	case details == nil || own:
		return append(details, Detail{Target: target, Evaluation: dynamic, ChangeSource: direct})
	}
	return details
}

func (e edit) addValues(t *Target, show display) {
	t.Path = e.Path.Pointer()
	if e.Before.Exists() {
		t.BeforeValue = new(show.text(hideAlike(e.Before, e.After)))
	} else if e.After.Exists() {
		t.AttributeChangeType = add
	}
	if e.After.Exists() {
		t.AfterValue = new(show.text(hideAlike(e.After, e.Before)))
	} else if e.Before.Exists() {
		t.AttributeChangeType = remove
	}
	t.AttributeChangeType = cmp.Or(t.AttributeChangeType, modify)
}
