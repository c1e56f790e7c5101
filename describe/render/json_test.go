package render_test

import (
	"encoding/json"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
)

// strictSchema is the published schema, closed to fields that it does not describe.
var strictSchema = sync.OnceValue(func() *jsonschema.Schema {
	closed := strings.ReplaceAll(render.JSONSchema(), `"properties": {`, `"additionalProperties": false, "properties": {`)
	closed = strings.ReplaceAll(closed, `"additionalProperties": false, "properties": {"type"`+`: "array"`,
		`"properties": {"type": "array"`)
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("plan.json", must(jsonschema.UnmarshalJSON(strings.NewReader(closed)))); err != nil {
		panic(err)
	}
	return compiler.MustCompile("plan.json")
})

func validJSON(t *testing.T, doc string) string {
	t.Helper()
	if err := strictSchema().Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(doc)))); err != nil {
		t.Errorf("%v\n%.3000s", err, doc)
	}
	return doc
}

func TestSchemaRefuses(t *testing.T) {
	doc := validJSON(t, asJSON.of(t, shop()))
	for old, wrong := range map[string]string{`"action": "replace"`: `"action": "swap"`, `"warnings"`: `"alerts"`,
		`"stateful"`: `"novel"`} {
		if strictSchema().Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(strings.Replace(doc, old, wrong,
			1))))) == nil {
			t.Errorf("the schema takes %s", wrong)
		}
	}
}

func TestJSONOutputs(t *testing.T) {
	var doc struct {
		Outputs map[string]struct{ After *string }
	}
	if err := json.Unmarshal([]byte(asJSON.of(t, shop())), &doc); err != nil {
		t.Fatal(err)
	}
	if o := doc.Outputs; len(o) != 4 || *o["Stage"].After != "prod" || o["Address"].After != nil ||
		o["Token"].After != nil {
		t.Errorf("outputs = %+v, want the unchanged one too, and no value that is unknown or secret", o)
	}
	unchanged := asJSON.of(t, planEdit("Resources: {T: {Type: AWS::SNS::Topic}}"))
	wantAll(t, unchanged, `"changes": []`, `"outputs": {}`, `"warnings": []`)
}

func TestJSONError(t *testing.T) {
	broken := must(template.Parse("t.yaml", []byte(`Resources:
  Alerts: {Type: AWS::SNS::Topic, Properties: {DisplayName: !Select [2, [a]]}}
  Feed: {Type: AWS::SNS::Topic, Properties: {DisplayName: !Ref Alert}}`)))
	_, err := describe.Diff(t.Context(), nil, broken)
	var b strings.Builder
	if err := render.JSONError(&b, errors.Join(err, errors.New("something else"))); err != nil {
		t.Fatal(err)
	}
	golden(t, "error.json", validJSON(t, b.String()))
}
