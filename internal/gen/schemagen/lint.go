package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
)

// lintSchema is a registry schema, as cfn-lint ships it.
type lintSchema struct {
	Properties, Definitions         map[string]*jsonSchema
	Required, PrimaryIdentifier     []string
	CreateOnlyProperties            []string
	ConditionalCreateOnlyProperties []string
	ReadOnlyProperties              []string
	WriteOnlyProperties             []string
	ReplacementStrategy             string
	PropertyTransform               map[string]string
	Tagging                         *struct{}

	shapes map[*jsonSchema]*schema.Shape
}

type jsonSchema struct {
	Ref                           string `json:"$ref"`
	Type                          typeNames
	Items                         *jsonSchema
	Properties, PatternProperties map[string]*jsonSchema
	Required                      []string
	OneOf, AnyOf, AllOf           []*jsonSchema
	InsertionOrder                *bool
}

// UnmarshalJSON takes the schemas true and false to say nothing.
func (s *jsonSchema) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return nil
	}
	type plain jsonSchema
	return json.Unmarshal(data, (*plain)(s))
}

// typeNames is JSON Schema's "type": one name or several.
type typeNames []string

func (n *typeNames) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(n))
}

// readLint takes each type's schema from us-east-1, or else from the first region that has the type.
func readLint(dir string) (map[string]*lintSchema, error) {
	version, err := os.ReadFile(filepath.Join(dir, "version.py"))
	if err != nil {
		return nil, err
	}
	if !bytes.Contains(version, []byte(`"`+lintVersion+`"`)) {
		return nil, fmt.Errorf("%s is not cfn-lint %s", dir, lintVersion)
	}
	dir = filepath.Join(dir, "data", "schemas")
	regions, err := filepath.Glob(filepath.Join(dir, "providers", "*.py"))
	if err != nil {
		return nil, err
	}
	entry := regexp.MustCompile(`"([\w:]+)": "(\w+)"`)
	schemas := map[string]*lintSchema{}
	for _, region := range slices.Insert(regions, 0, filepath.Join(dir, "providers", "us_east_1.py")) {
		text, err := os.ReadFile(region)
		if err != nil {
			return nil, err
		}
		for _, m := range entry.FindAllStringSubmatch(string(text), -1) {
			if schemas[m[1]] != nil {
				continue
			}
			schemas[m[1]] = &lintSchema{shapes: map[*jsonSchema]*schema.Shape{}}
			if err := readJSON(filepath.Join(dir, "resources", m[2]+".json"), schemas[m[1]]); err != nil {
				return nil, err
			}
		}
	}
	return schemas, nil
}

func readJSON[T any](name string, into *T) error {
	data, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

var lowercase = regexp.MustCompile(`^\$lowercase\([\w.]+\)$`)

func (l *lintSchema) addTo(t *schema.Type, attributes attributeShapes) {
	for name, p := range l.Properties {
		t.Properties[name] = l.shape(p)
	}
	t.Required = slices.Sorted(slices.Values(l.Required))
	t.CreateOnly = pointers(l.CreateOnlyProperties)
	t.Conditional = pointers(l.ConditionalCreateOnlyProperties)
	t.ReadOnly = pointers(l.ReadOnlyProperties)
	t.WriteOnly = pointers(l.WriteOnlyProperties)
	t.DeleteFirst = l.ReplacementStrategy == "delete_then_create"
	for _, p := range l.PrimaryIdentifier {
		t.Identifier = append(t.Identifier, strings.Join(pointer(p), "."))
	}
	// Types from before the registry have a placeholder for an identifier, and no word on tagging.
	t.OutsideCloudControl = l.Tagging == nil && slices.Equal(t.Identifier, []string{"Id"})
	for _, p := range slices.Sorted(maps.Keys(l.PropertyTransform)) {
		if lowercase.MatchString(l.PropertyTransform[p]) {
			t.Lowercased = append(t.Lowercased, pointer(p))
		} else {
			t.Rewritten = append(t.Rewritten, pointer(p))
		}
	}
	for _, p := range t.ReadOnly {
		if !slices.Contains(p, "*") {
			attributes[strings.Join(p, ".")] = shapeAt(t, p)
		}
	}
}

func pointer(text string) value.Path { return split(strings.TrimPrefix(text, "/properties/")) }

func pointers(texts []string) []value.Path {
	var paths []value.Path
	for _, text := range slices.Compact(slices.Sorted(slices.Values(texts))) {
		paths = append(paths, pointer(text))
	}
	return paths
}

func (l *lintSchema) shape(s *jsonSchema) *schema.Shape {
	if s == nil {
		return &schema.Shape{}
	}
	if s.Ref != "" {
		target := l.shape(l.target(s.Ref))
		if s.InsertionOrder == nil || target.Kind != schema.ShapeList {
			return target
		}
		return &schema.Shape{Kind: schema.ShapeList, Element: target.Element, Unordered: !*s.InsertionOrder}
	}
	if known := l.shapes[s]; known != nil {
		return known
	}
	shape := &schema.Shape{Kind: s.kind()}
	l.shapes[s] = shape // before its parts, which may lead back to it
	switch shape.Kind {
	case schema.ShapeList:
		shape.Unordered = s.InsertionOrder != nil && !*s.InsertionOrder
		shape.Element = l.shape(s.Items)
	case schema.ShapeMap:
		shape.Element = l.shape(slices.Collect(maps.Values(s.PatternProperties))[0])
	case schema.ShapeObject:
		shape.Fields, shape.Required = map[string]*schema.Shape{}, slices.Clone(s.Required)
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			shape.Fields[name] = l.shape(s.Properties[name])
		}
	}
	l.addAlternatives(shape, slices.Concat(s.OneOf, s.AnyOf, s.AllOf))
	return shape
}

func (l *lintSchema) target(ref string) *jsonSchema {
	if name, ok := strings.CutPrefix(ref, "#/properties/"); ok {
		return l.Properties[name]
	}
	return l.Definitions[strings.TrimPrefix(ref, "#/definitions/")]
}

// addAlternatives gives a choice between objects all their fields, none of them required.
func (l *lintSchema) addAlternatives(shape *schema.Shape, alternatives []*jsonSchema) {
	fields := map[string]*schema.Shape{}
	for _, alternative := range alternatives {
		other := l.shape(alternative)
		if other.Kind != schema.ShapeObject {
			return
		}
		maps.Copy(fields, other.Fields)
	}
	if len(fields) > 0 {
		maps.Copy(fields, shape.Fields)
		shape.Kind, shape.Fields, shape.Element = schema.ShapeObject, fields, nil
	}
}

// plainKinds maps the type names that both packages use.
var plainKinds = map[string]schema.ShapeKind{
	"string": schema.ShapeString, "date-time": schema.ShapeString, "integer": schema.ShapeInteger,
	"number": schema.ShapeNumber, "boolean": schema.ShapeBoolean, "array": schema.ShapeList, "map": schema.ShapeMap,
	"object,string": schema.ShapeDocument,
}

func (s *jsonSchema) kind() schema.ShapeKind {
	names := strings.Join(slices.Sorted(slices.Values(s.Type)), ",")
	switch {
	case names != "" && names != "object":
		return plainKinds[names]
	case len(s.Properties) > 0:
		return schema.ShapeObject
	case len(s.PatternProperties) == 1:
		return schema.ShapeMap
	}
	return schema.ShapeAny
}
