package main

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
)

// specDB is the database of @aws-cdk/aws-service-spec.
type specDB struct {
	resources   map[string]*specEntity // by type name
	definitions map[string]*specEntity // by id
	shapes      map[*specEntity]*schema.Shape
}

type specEntity struct {
	ID                                  string `json:"$id"`
	CloudFormationType                  string
	Properties, Attributes              map[string]specProperty
	PrimaryIdentifier, CfnRefIdentifier []string
	ArnTemplate, Scrutinizable          string
	IsStateful                          bool
	TagInformation                      struct{ TagPropertyName, Variant string }
}

type specProperty struct {
	Type                             specType
	Required                         bool
	CausesReplacement, Scrutinizable string
}

type specType struct {
	Type      string
	Element   *specType
	Reference struct {
		ID string `json:"$ref"`
	}
}

func readSpec(dir string) (*specDB, error) {
	var manifest struct{ Version string }
	if err := readJSON(filepath.Join(dir, "package.json"), &manifest); err != nil {
		return nil, err
	}
	if manifest.Version != specVersion {
		return nil, fmt.Errorf("%s is version %s, not %s", dir, manifest.Version, specVersion)
	}
	file, err := os.Open(filepath.Join(dir, "db.json.gz"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	var dump struct {
		Schema struct {
			Resource, TypeDefinition struct{ Entities []*specEntity }
		}
	}
	if err := json.NewDecoder(text).Decode(&dump); err != nil {
		return nil, err
	}
	db := &specDB{map[string]*specEntity{}, map[string]*specEntity{}, map[*specEntity]*schema.Shape{}}
	for _, e := range dump.Schema.Resource.Entities {
		db.resources[e.CloudFormationType] = e
	}
	for _, e := range dump.Schema.TypeDefinition.Entities {
		db.definitions[e.ID] = e
	}
	return db, nil
}

var tagForms = map[string]schema.TagForm{
	"standard": schema.TagList, "map": schema.TagMap, "asg": schema.TagAutoScaling,
}

func (db *specDB) addTo(t *schema.Type, attributes attributeShapes, inLint bool) {
	r := db.resources[t.Name]
	if r == nil {
		t.Ref = refParts(t)
		return
	}
	// This package keeps stale marks for replacement, so they count only for what cfn-lint lacks.
	db.addReplacements(t, r, t.Shape(), nil)
	for _, name := range slices.Sorted(maps.Keys(r.Properties)) {
		if t.Properties[name] == nil {
			t.Partial = append(t.Partial, name)
		}
	}
	root, own := t.Shape(), db.object(r)
	if !inLint {
		root.Required = own.Required
	}
	merge(root, own, map[*schema.Shape]bool{})
	t.Required = root.Required

	if len(r.PrimaryIdentifier) > 0 {
		t.Identifier = dotted(r.PrimaryIdentifier)
	}
	if t.Ref = dotted(r.CfnRefIdentifier); t.Ref == nil {
		t.Ref = refParts(t)
	}
	for name, a := range r.Attributes {
		attributes[name] = db.shape(a.Type)
	}
	t.ARN, t.Stateful = r.ArnTemplate, r.IsStateful
	t.TagProperty, t.TagForm = r.TagInformation.TagPropertyName, tagForms[r.TagInformation.Variant]
	t.Permissions = permissions(r)
}

// refParts is the identifier, unless that is a placeholder.
func refParts(t *schema.Type) []string {
	if t.OutsideCloudControl && slices.Equal(t.Identifier, []string{"Id"}) {
		return nil
	}
	return t.Identifier
}

// addReplacements looks only so deep, since definitions are shared and recursive.
func (db *specDB) addReplacements(t *schema.Type, e *specEntity, known *schema.Shape, at value.Path) {
	const maxDepth = 6
	for _, name := range slices.Sorted(maps.Keys(e.Properties)) {
		p, inner, path := e.Properties[name], known.Child(name), append(slices.Clone(at), name)
		switch {
		case hasPath(t.CreateOnly, path):
			continue
		case inner == nil && p.CausesReplacement == "yes":
			t.CreateOnly = append(t.CreateOnly, path)
			continue
		case inner == nil && p.CausesReplacement == "maybe":
			t.Conditional = append(t.Conditional, path)
		// The schema of a type that predates the registry says nothing of its nested properties.
		case t.OutsideCloudControl && !hasPath(t.Conditional, path) && len(at) > 0 && db.replacesWhole(p):
			t.Conditional = append(t.Conditional, path)
			continue
		}
		element := p.Type
		if element.Type == "array" {
			element, inner, path = *element.Element, inner.Child("*"), append(slices.Clone(path), "*")
		}
		described := inner == nil || inner.Kind == schema.ShapeObject
		if element.Type == "ref" && described && len(path) < maxDepth {
			db.addReplacements(t, db.definitions[element.Reference.ID], inner, path)
		}
	}
}

// replacesWhole reports whether a property is marked for replacement, with no finer marks on its own members.
func (db *specDB) replacesWhole(p specProperty) bool {
	if p.Type.Type == "ref" {
		for _, member := range db.definitions[p.Type.Reference.ID].Properties {
			if member.CausesReplacement == "yes" {
				return false
			}
		}
	}
	return p.CausesReplacement == "yes"
}

// merge adds the fields that only other has, and keeps a field required only if other agrees.
func merge(into, other *schema.Shape, seen map[*schema.Shape]bool) {
	if into == nil || other == nil || into.Kind != other.Kind || seen[into] {
		return
	}
	seen[into] = true
	merge(into.Element, other.Element, seen)
	into.Required = slices.DeleteFunc(slices.Clone(into.Required), func(name string) bool {
		return !slices.Contains(other.Required, name)
	})
	for _, name := range slices.Sorted(maps.Keys(other.Fields)) {
		if into.Fields[name] == nil {
			into.Fields[name] = other.Fields[name]
		} else {
			merge(into.Fields[name], other.Fields[name], seen)
		}
	}
}

func (db *specDB) shape(t specType) *schema.Shape {
	switch t.Type {
	case "ref":
		return db.object(db.definitions[t.Reference.ID])
	case "array", "map":
		return &schema.Shape{Kind: plainKinds[t.Type], Element: db.shape(*t.Element)}
	case "tag":
		text := &schema.Shape{Kind: schema.ShapeString}
		return &schema.Shape{Kind: schema.ShapeObject, Fields: map[string]*schema.Shape{"Key": text, "Value": text}}
	}
	return &schema.Shape{Kind: plainKinds[t.Type]}
}

func (db *specDB) object(e *specEntity) *schema.Shape {
	if known := db.shapes[e]; known != nil {
		return known
	}
	shape := &schema.Shape{Kind: schema.ShapeObject, Fields: map[string]*schema.Shape{}}
	db.shapes[e] = shape
	for _, name := range slices.Sorted(maps.Keys(e.Properties)) {
		shape.Fields[name] = db.shape(e.Properties[name].Type)
		if e.Properties[name].Required {
			shape.Required = append(shape.Required, name)
		}
	}
	return shape
}

// permissions follows the package's marks for security review, leaving out the "policies" that grant nothing.
func permissions(r *specEntity) []schema.Permission {
	var found []schema.Permission
	add := func(kind schema.PermissionKind, path ...string) {
		found = append(found, schema.Permission{Kind: kind, Path: path})
	}
	switch r.Scrutinizable {
	case "IngressRuleResource":
		add(schema.IngressRule)
	case "EgressRuleResource":
		add(schema.EgressRule)
	case "LambdaPermission":
		add(schema.Grant)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Properties)) {
		mark := r.Properties[name].Scrutinizable
		if slices.Contains([]string{"PolicyDocument", "Policy", "ResourcePolicy", "PolicyText"}, name) && mark == "" {
			mark = r.Scrutinizable
			if strings.HasSuffix(r.CloudFormationType, "::ResourcePolicy") {
				mark = "ResourcePolicyResource"
			}
		}
		switch {
		case notAccessPolicy.MatchString(name):
		case name == "AssumeRolePolicyDocument":
			add(schema.TrustPolicy, name)
		case mark == "IdentityPolicyResource" || name == "InlinePolicy" && mark != "":
			add(schema.IdentityPolicy, name)
		case mark == "ResourcePolicyResource" || mark == "InlineResourcePolicy":
			add(schema.ResourcePolicy, name)
		case mark == "InlineIdentityPolicies":
			add(schema.IdentityPolicy, name, "*", "PolicyDocument")
		case mark == "ManagedPolicies":
			add(schema.ManagedPolicy, name, "*")
		case mark == "IngressRules":
			add(schema.IngressRule, name, "*")
		case mark == "EgressRules":
			add(schema.EgressRule, name, "*")
		}
	}
	return found
}
