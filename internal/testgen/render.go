package testgen

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
)

const rootFile = "root.json"

type object = map[string]any

// Files returns the templates by name. The root's is root.json.
func (a *App) Files() map[string][]byte {
	files := map[string][]byte{}
	a.root.write(rootFile, files)
	return files
}

// Template returns the root template.
func (a *App) Template() *template.Template {
	t, err := template.Parse(rootFile, a.Files()[rootFile])
	if err != nil {
		panic(err) // a fault of this package
	}
	return t
}

// Parameters returns the root stack's parameter values.
func (a *App) Parameters() map[string]string {
	return map[string]string{"Stage": a.stage, "Password": a.secret, "In": "a"}
}

// Tags returns the stack's tags.
func (a *App) Tags() map[string]string { return a.tags }

// Fetch reads a nested template.
func (a *App) Fetch(_ context.Context, _ string, location value.Value) (string, []byte, error) {
	data, ok := a.Files()[location.Text()]
	if !ok {
		return "", nil, fmt.Errorf("there is no template %v", location)
	}
	return location.Text(), data, nil
}

// Options returns what planning the app takes.
func (a *App) Options() []describe.Option {
	return []describe.Option{
		describe.WithParameters(a.Parameters()), describe.WithTags(a.tags), describe.WithFetcher(a),
		describe.WithSchemas(Schemas()),
	}
}

// Before returns what describe.Diff takes, besides the other side's Options, for the app to be its before side.
func (a *App) Before() []describe.Option {
	return []describe.Option{describe.WithBeforeParameters(a.Parameters()), describe.WithBeforeFetcher(a)}
}

func (s *stack) write(name string, files map[string][]byte) {
	resources := object{}
	for i, r := range s.resources {
		if resources[r.id] = r.source(s.resources[:i]); r.child != nil {
			r.child.write(r.id+".json", files)
		}
	}
	text := object{"Type": "String"}
	files[name], _ = json.Marshal(object{ // plain data always marshals
		"Parameters": object{"Stage": text, "In": text, "Password": object{"Type": "String", "NoEcho": true}},
		"Conditions": object{
			"IsProd": call("Fn::Equals", ref("Stage"), "prod"),
			"IsA":    call("Fn::Equals", ref("In"), "a"),
		},
		"Resources": resources,
		"Outputs":   object{"Out": object{"Value": scope(s.resources).value(s.output)}},
	})
}

func ref(name string) object               { return object{"Ref": name} }
func call(name string, args ...any) object { return object{name: args} }

func (r resource) source(earlier scope) object {
	properties := object{r.kind.fixed: earlier.value(r.fixed), r.kind.free: earlier.value(r.free)}
	maps.Copy(properties, r.kind.constant)
	switch {
	case r.child != nil:
		properties["TemplateURL"] = r.id + ".json"
		properties["Parameters"] = object{"Stage": ref("Stage"), "Password": ref("Password"), "In": earlier.value(r.free)}
	case r.name != "" && r.secretName:
		properties[r.kind.named] = object{"Fn::Sub": r.name + "-${Password}"}
	case r.name != "":
		properties[r.kind.named] = r.name
	}
	delete(properties, "")
	source := object{
		"Type": r.kind.name, "Condition": r.condition, "DeletionPolicy": r.onDelete, "UpdateReplacePolicy": r.onReplace,
	}
	if other, ok := earlier.find(r.after); ok && other.condition == "" {
		source["DependsOn"] = r.after
	}
	maps.DeleteFunc(source, func(_ string, v any) bool { return v == "" })
	if source["Properties"] = properties; r.note != "" {
		source["Metadata"] = object{"Note": r.note}
	}
	return source
}

// scope is the resources that an expression may read.
type scope []resource

func (s scope) find(id string) (resource, bool) {
	if i := slices.IndexFunc(s, func(r resource) bool { return r.id == id }); i >= 0 {
		return s[i], true
	}
	return resource{}, false
}

func (s scope) value(e expr) any {
	target, ok := s.find(e.target)
	var read any
	switch {
	case e.form == 0:
		return ref([]string{"In", "Stage"}[e.attribute])
	case e.form == 1 && e.attribute == 0:
		return ref("Password")
	case e.form == 2:
		return call("Fn::If", []string{"IsA", "IsProd"}[e.attribute], e.text, "other")
	case e.form <= 3 || !ok:
		return e.text
	case e.form <= 5:
		read = ref(target.id)
	case e.form <= 7:
		read = call("Fn::GetAtt", target.id, target.kind.attributes[e.attribute%len(target.kind.attributes)])
	default:
		read = object{"Fn::Sub": e.text + "-${" + target.id + "}"}
	}
	if target.condition != "" {
		return call("Fn::If", target.condition, read, e.text)
	}
	return read
}
