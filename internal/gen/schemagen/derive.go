package main

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
)

// Neither package says what is secret, what is a name, or how an attribute behaves. These are read from the names.
var (
	notAccessPolicy = regexp.MustCompile(`^(Redrive|RedriveAllow|Replay|Archive|DataProtection)Policy$`)
	secretName      = regexp.MustCompile(`(?i)(password|passphrase|secretstring|secretaccesskey|secretkey|privatekey|` +
		`presharedkey|(client|app|consumer|shared)_?secret|secrettoken|(auth|access|refresh|bearer)token|apikeyvalue)$`)
	parentName = regexp.MustCompile(`(Id|Arn|ARN|Name|Identifier)$`)
	notParent  = regexp.MustCompile(`Role|Kms|KMS|Image`)
	movingName = regexp.MustCompile(`Version|Revision|Latest|Last|Current|Status|State|Update|Modif|Active|Execution`)
	stableName = regexp.MustCompile(`(Id|ID|Identifier|Arn|ARN|Name|Url|URL|Uri|Endpoint|Address|Port|Dns|Account|` +
		`Owner|Region)$|^Creat(e|ed|ion)(At|By|Date|Time|Timestamp|DateTime|On)$`)
	revisionedARN = regexp.MustCompile(`\$\{\w*(Version|Revision)\w*\}`)
)

// attributeShapes holds the shape of each attribute, by dotted name.
type attributeShapes map[string]*schema.Shape

func split(path string) value.Path { return strings.Split(path, "/") }

func dotted(paths []string) []string {
	var names []string
	for _, p := range paths {
		names = append(names, strings.ReplaceAll(p, "/", "."))
	}
	return names
}

func hasPath(paths []value.Path, path value.Path) bool {
	return slices.ContainsFunc(paths, func(p value.Path) bool { return slices.Equal(p, path) })
}

func shapeAt(t *schema.Type, path value.Path) *schema.Shape {
	shape := t.Shape()
	for _, segment := range path {
		shape = shape.Child(segment)
	}
	return shape
}

func createOnly(t *schema.Type, name string) bool {
	return t.Properties[name] != nil && hasPath(t.CreateOnly, value.Path{name})
}

// changesInPlace reports whether a property can take a new value with no replacement.
func changesInPlace(t *schema.Type, name string) bool {
	return t.Properties[name] != nil && !createOnly(t, name) && !hasPath(t.NotUpdatable, value.Path{name})
}

func shortName(t *schema.Type) string { return t.Name[strings.LastIndexByte(t.Name, ':')+1:] }

// dropReadOnly leaves only the properties that a template may set.
func dropReadOnly(t *schema.Type, spec *specEntity) {
	for _, p := range t.ReadOnly {
		if len(p) == 1 && (spec == nil || spec.Properties[p[0]].Type.Type == "") {
			delete(t.Properties, p[0])
		}
	}
	t.Required = slices.DeleteFunc(t.Required, func(name string) bool { return t.Properties[name] == nil })
}

func deriveSecrets(t *schema.Type) {
	const maxDepth = 6
	var walk func(s *schema.Shape, at value.Path)
	walk = func(s *schema.Shape, at value.Path) {
		if s == nil || len(at) > maxDepth {
			return
		}
		if s.Kind == schema.ShapeString && secretName.MatchString(at[len(at)-1]) &&
			!slices.Contains(at, "TokenValidityUnits") {
			t.Secret = append(t.Secret, slices.Clone(at))
		}
		if s.Kind == schema.ShapeList {
			walk(s.Element, append(at, "*"))
		}
		for _, name := range slices.Sorted(maps.Keys(s.Fields)) {
			walk(s.Fields[name], append(at, name))
		}
	}
	walk(t.Shape(), nil)
}

func deriveName(t *schema.Type) {
	candidates := []string{t.NameProperty, shortName(t) + "Name", "Name", shortName(t) + "Identifier"}
	if id := t.Identifier; len(id) == 1 && (strings.HasSuffix(id[0], "Name") || strings.HasSuffix(id[0], "Identifier")) {
		candidates = append(candidates, id[0])
	}
	i := slices.IndexFunc(candidates, func(name string) bool {
		return createOnly(t, name) && t.Properties[name].Kind == schema.ShapeString
	})
	if i < 0 {
		return
	}
	t.NameProperty = candidates[i]
	t.SharedName = t.SharedName || revisionedARN.MatchString(t.ARN) && !slices.Contains(t.Identifier, t.NameProperty)
	if t.NameScope != nil || slices.Equal(t.Identifier, []string{t.NameProperty}) {
		return
	}
	// The other parts of the identifier scope a name. Where the identifier is generated, a required parent does.
	generated := !slices.Contains(t.Identifier, t.NameProperty)
	for _, name := range slices.Sorted(maps.Keys(t.Properties)) {
		parent := generated && createOnly(t, name) && slices.Contains(t.Required, name) &&
			parentName.MatchString(name) && !notParent.MatchString(name)
		if name != t.NameProperty && (parent || slices.Contains(t.Identifier, name)) {
			t.NameScope = append(t.NameScope, name)
		}
	}
}

func deriveAttributes(t *schema.Type, shapes attributeShapes) {
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		a := schema.Attribute{Name: name, Kind: kindOf(shapes[name])}
		a.Secret = a.Kind == value.KindString && secretName.MatchString(name)
		classify(t, &a)
		t.Attributes = append(t.Attributes, a)
	}
	if len(t.Ref) == 1 && changesInPlace(t, t.Ref[0]) && !slices.Contains(t.Identifier, t.Ref[0]) {
		t.RefMoves = true
	}
}

// kindOf gives the kind as Fn::GetAtt returns it, with numbers and booleans as text.
func kindOf(s *schema.Shape) value.Kind {
	if s == nil {
		return value.KindAbsent
	}
	switch s.Kind {
	case schema.ShapeString, schema.ShapeInteger, schema.ShapeNumber, schema.ShapeBoolean:
		return value.KindString
	case schema.ShapeList:
		return value.KindList
	}
	return value.KindAbsent
}

func classify(t *schema.Type, a *schema.Attribute) {
	root, _, _ := strings.Cut(a.Name, ".")
	short, leaf := shortName(t), a.Name[strings.LastIndexByte(a.Name, '.')+1:]
	own := strings.TrimPrefix(a.Name, short)
	identifies := slices.Equal(t.Identifier, []string{a.Name}) || slices.Equal(t.Ref, []string{a.Name})
	switch {
	case root == a.Name && t.Properties[root] != nil:
		classifyProperty(t, a, identifies)
	case identifies || slices.Contains(t.Identifier, a.Name) && !movingName.MatchString(own):
		a.Behaviour = schema.Identity
	case root != a.Name && changesInPlace(t, leaf): // as Endpoint.Port
		a.On = slices.DeleteFunc([]string{root, leaf}, func(name string) bool { return t.Properties[name] == nil })
	case t.Properties[root] != nil:
		a.On = []string{root}
	case a.Kind != value.KindString:
	case slices.Contains([]string{"Arn", "ARN"}, own):
		if a.On = namesInARN(t); a.On == nil {
			a.Behaviour = schema.Identity
		}
	case own == "Name" && t.NameProperty == "" && len(changingNames(t)) > 0:
		a.On = changingNames(t)
	case slices.Contains([]string{"Id", "ID", "Name", "Url", "Identifier"}, own):
		a.Behaviour = schema.Identity
	case stableName.MatchString(own) && !movingName.MatchString(own):
		a.Behaviour = schema.Stable
	}
}

// classifyProperty deals with an attribute that has the name of a property.
func classifyProperty(t *schema.Type, a *schema.Attribute, identifies bool) {
	path, shape := value.Path{a.Name}, t.Properties[a.Name]
	plain := a.Kind == value.KindString && kindOf(shape) == value.KindString
	exact := plain && !hasPath(t.Lowercased, path) && !hasPath(t.Rewritten, path) && !hasPath(t.ReadOnly, path)
	if exact {
		a.Property = a.Name
	}
	switch inPlace := changesInPlace(t, a.Name); {
	case a.Name == t.NameProperty || identifies && (!inPlace || slices.Contains(t.Identifier, a.Name)):
		a.Behaviour = schema.Identity
	case exact:
		a.Behaviour = schema.Echo
	case inPlace:
		a.On = []string{a.Name}
	default:
		a.Behaviour = schema.Stable
	}
}

// changingNames lists the properties that may be the resource's name and can change in place.
func changingNames(t *schema.Type) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.Properties)), func(name string) bool {
		return !strings.HasSuffix(name, "Name") || !changesInPlace(t, name)
	})
}

// namesInARN lists the properties that can change in place and are part of the ARN.
func namesInARN(t *schema.Type) []string {
	var names []string
	for _, name := range []string{"Name", shortName(t) + "Name"} {
		if changesInPlace(t, name) && !slices.Contains(t.Identifier, name) &&
			strings.Contains(t.ARN, "${"+shortName(t)+"Name}") {
			names = append(names, name)
		}
	}
	return names
}
