package main

import (
	"bytes"
	_ "embed" // for the corrections
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
)

//go:embed corrections.yaml
var correctionsFile []byte

// correction is one type's entry in corrections.yaml, which explains the fields.
type correction struct {
	Is                                     []string
	Replace, Conditional, Interrupt, Fixed []string
	Extra, Secret                          []string
	Name, SnapshotUnless                   string
	Scope, Ref, Open                       []string
	Permissions                            map[schema.PermissionKind]string
	Rules                                  []rule
	Limits                                 []schema.ListLimit
	Identity, Stable, Hidden, Readable     []string
	Echo                                   map[string]string
	Moves                                  map[string][]string
}

type rule struct {
	Path, Key, If, Unless, Reason string
	When                          schema.When
	Effect                        schema.Effect
}

func readCorrections() (map[string]correction, error) {
	var short map[string]correction
	decoder := yaml.NewDecoder(bytes.NewReader(correctionsFile))
	decoder.KnownFields(true)
	if err := decoder.Decode(&short); err != nil {
		return nil, fmt.Errorf("corrections.yaml: %w", err)
	}
	fixes := map[string]correction{}
	for name, c := range short {
		fixes["AWS::"+name] = c
	}
	return fixes, nil
}

// checker collects the corrections that name nothing.
type checker struct {
	t    *schema.Type
	errs []error
}

func (c *checker) missing(what, name string) {
	c.errs = append(c.errs, fmt.Errorf("a correction names the %s %q, which does not exist", what, name))
}

func (c *checker) paths(texts ...string) []value.Path {
	var paths []value.Path
	for _, text := range texts {
		if shapeAt(c.t, split(text)) == nil {
			c.missing("property", text)
		}
		paths = append(paths, split(text))
	}
	return paths
}

// definitionPath reads a path that starts at the resource's definition.
func (c *checker) definitionPath(text string) value.Path {
	if property, ok := strings.CutPrefix(text, "Properties/"); ok {
		c.paths(property)
	} else if !strings.HasPrefix(text, "Metadata/") && !strings.HasPrefix(text, "UpdatePolicy/") {
		c.missing("path", text)
	}
	return split(text)
}

func (c *checker) setting(text string) *schema.Setting {
	if text == "" {
		return nil
	}
	path, want, _ := strings.Cut(text, "=")
	return &schema.Setting{Path: c.definitionPath(path), Values: strings.Split(want, "|")}
}

func (c *checker) attribute(name string) *schema.Attribute {
	i := slices.IndexFunc(c.t.Attributes, func(a schema.Attribute) bool { return a.Name == name })
	if i < 0 {
		c.missing("attribute", name)
		return &schema.Attribute{}
	}
	return &c.t.Attributes[i]
}

func (c *checker) setFlags(words []string) {
	t := c.t
	flags := map[string]*bool{
		"stateful": &t.Stateful, "snapshots": &t.Snapshots, "snapshot-by-default": &t.SnapshotByDefault,
		"iam": &t.IAM, "nested": &t.Nested, "custom": &t.Custom, "outside-cloud-control": &t.OutsideCloudControl,
		"shared-name": &t.SharedName, "ref-moves": &t.RefMoves,
	}
	for _, word := range words {
		word, negated := strings.CutPrefix(word, "not-")
		if flags[word] == nil {
			c.missing("flag", word)
			continue
		}
		*flags[word] = !negated
	}
}

// setEffect moves paths into one of the lists of effects, out of the others.
func (c *checker) setEffect(into *[]value.Path, texts []string) {
	paths := c.paths(texts...)
	for _, list := range []*[]value.Path{&c.t.CreateOnly, &c.t.Conditional} {
		*list = slices.DeleteFunc(*list, func(p value.Path) bool { return hasPath(paths, p) })
	}
	*into = append(*into, paths...)
}

func (fix correction) applyToProperties(t *schema.Type) error {
	c := checker{t: t}
	for _, name := range fix.Extra {
		t.Properties[name] = &schema.Shape{Kind: schema.ShapeString}
	}
	c.setFlags(fix.Is)
	c.setEffect(&t.CreateOnly, fix.Replace)
	c.setEffect(&t.Conditional, fix.Conditional)
	t.Interrupting, t.NotUpdatable = c.paths(fix.Interrupt...), c.paths(fix.Fixed...)
	t.Secret = append(t.Secret, c.paths(fix.Secret...)...)
	t.NameProperty, t.NameScope, t.SnapshotUnless = fix.Name, fix.Scope, fix.SnapshotUnless
	c.paths(slices.Concat(fix.Scope, strings.Fields(fix.Name), strings.Fields(fix.SnapshotUnless))...)
	if fix.Ref != nil {
		t.Ref = fix.Ref
	}
	if fix.Permissions != nil {
		t.Permissions = nil
	}
	for _, kind := range slices.Sorted(maps.Keys(fix.Permissions)) {
		permission := schema.Permission{Kind: kind}
		if text := fix.Permissions[kind]; text != "" {
			permission.Path = c.paths(text)[0]
		}
		t.Permissions = append(t.Permissions, permission)
	}
	for _, r := range fix.Rules {
		t.Rules = append(t.Rules, schema.Rule{
			Path: c.definitionPath(r.Path), Key: r.Key, When: r.When, If: c.setting(r.If), Unless: c.setting(r.Unless),
			Effect: r.Effect, Reason: r.Reason,
		})
	}
	for _, limit := range fix.Limits {
		for _, member := range append([]string{limit.Key}, limit.Fixed...) {
			c.paths(limit.Property + "/*/" + member)
		}
	}
	t.Limits, t.OpenAttributes = fix.Limits, fix.Open
	return errors.Join(c.errs...)
}

func (fix correction) applyToAttributes(t *schema.Type) error {
	c := checker{t: t}
	set := func(name string, behaviour schema.Behaviour, property string, on []string) {
		a := c.attribute(name)
		a.Behaviour, a.Property, a.On = behaviour, property, on
		c.paths(slices.Concat(strings.Fields(property), on)...)
	}
	for _, name := range fix.Readable {
		t.Attributes = append(t.Attributes, schema.Attribute{Name: name, Kind: value.KindString})
		set(name, schema.Echo, name, nil)
	}
	for _, name := range fix.Identity {
		set(name, schema.Identity, "", nil)
	}
	for _, name := range fix.Stable {
		set(name, schema.Stable, "", nil)
	}
	for name, property := range fix.Echo {
		set(name, schema.Echo, property, nil)
	}
	for name, on := range fix.Moves {
		set(name, schema.Moves, "", on)
	}
	for _, name := range fix.Hidden {
		c.attribute(name).Secret = true
	}
	for _, part := range fix.Ref {
		if t.Properties[part] == nil {
			c.attribute(part)
		}
	}
	return errors.Join(c.errs...)
}
