package control

import (
	"maps"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
)

// tag is one item of a list of tags, or one entry of a map of them.
type tag struct {
	key  string
	item value.Value
}

// reserved reports whether only AWS may set the tag.
func (t tag) reserved() bool { return strings.HasPrefix(t.key, "aws:") }

type tags []tag

func (all tags) has(key string) bool {
	return slices.ContainsFunc(all, func(t tag) bool { return t.key == key })
}

func (k *kind) tags(properties value.Value) (all tags) {
	for _, item := range properties.Get(k.TagProperty).Items() {
		all = append(all, tag{item.Get("Key").Text(), item})
	}
	for key, item := range properties.Get(k.TagProperty).Fields() {
		all = append(all, tag{key, item})
	}
	return all
}

// withTags returns the properties with these tags, in the form that their own have, or else in the type's.
func (k *kind) withTags(properties value.Value, all tags) value.Value {
	own := properties.Get(k.TagProperty)
	if k.TagProperty == "" || own.IsScalar() || len(all) == 0 && !own.Exists() {
		return properties
	}
	fields, items := make([]value.Field, len(all)), make([]value.Value, len(all))
	for i, t := range all {
		fields[i], items[i] = value.Field{Key: t.key, Value: t.item}, t.item
	}
	if k.inMap(properties) {
		return properties.With(k.TagProperty, value.Map(fields...))
	}
	return properties.With(k.TagProperty, value.List(items...))
}

func (k *kind) inMap(properties value.Value) bool {
	own := properties.Get(k.TagProperty)
	return own.Kind() == value.KindMap || !own.Exists() && k.TagForm == schema.TagMap
}

// tagged adds the stack's tags to the resource's own, which win.
func (k *kind) tagged(properties value.Value, stackTags map[string]string) value.Value {
	all := k.tags(properties)
	for _, key := range slices.Sorted(maps.Keys(stackTags)) {
		item := value.String(stackTags[key])
		if !k.inMap(properties) {
			item = value.Map().With("Key", value.String(key)).With("Value", item)
		}
		if k.TagForm == schema.TagAutoScaling {
			item = item.With("PropagateAtLaunch", value.Bool(true))
		}
		if !all.has(key) {
			all = append(all, tag{key, item})
		}
	}
	return k.withTags(properties, all)
}

// keepForeignTags adds the tags that someone else has put on the resource, which CloudFormation leaves alone too.
func (k *kind) keepForeignTags(wanted, prior, current value.Value) value.Value {
	all, ours := k.tags(wanted), k.tags(prior)
	for _, t := range k.tags(current) {
		if !t.reserved() && !ours.has(t.key) && !all.has(t.key) {
			all = append(all, t)
		}
	}
	return k.withTags(wanted, all)
}
