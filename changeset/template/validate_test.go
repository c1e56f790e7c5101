package template_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

const oneResource = "\nResources: {R: {Type: T}}"

func TestValidateReports(t *testing.T) {
	resource := func(keys string) string { return "Resources: {R: {Type: T, " + keys + "}}" }
	parameter := func(keys string) string { return "Parameters: {P: {" + keys + "}}" + oneResource }
	for _, tc := range []struct {
		text                string
		kind                error
		path, subject, hint string
	}{
		{"Description: d", template.ErrStructure, "", "Resources", ""},
		{"Resources: {}", template.ErrStructure, "/Resources", "", ""},
		{"Resources: ''", template.ErrStructure, "/Resources", "", ""},
		{"Output: {}" + oneResource, template.ErrStructure, "/Output", "Output", "Outputs"},
		{"AWSTemplateFormatVersion: 1" + oneResource, template.ErrStructure, "/AWSTemplateFormatVersion", "1", ""},
		{"Rules: {A: {Assertions: [{}]}}" + oneResource, template.ErrStructure, "/Rules/A/Assertions/0", "Assert", ""},
		{"Conditions: {C: [a]}" + oneResource, template.ErrMalformedIntrinsic, "/Conditions/C", "", ""},
		{"Resources: {a-b: {Type: T}}", template.ErrInvalidName, "/Resources/a-b", "a-b", ""},
		{"Parameters: {R: {Type: String}}" + oneResource, template.ErrInvalidName, "/Parameters/R", "", ""},
		{parameter(""), template.ErrInvalidParameter, "/Parameters/P", "Type", ""},
		{parameter("Type: List<Numbr>"), template.ErrInvalidParameter, "/Parameters/P/Type", "List<Numbr>", "List<Number>"},
		{parameter("Type: String, Default: [a]"), template.ErrInvalidParameter, "/Parameters/P/Default", "", ""},
		{parameter("Type: String, MinLength: a"), template.ErrInvalidParameter, "/Parameters/P/MinLength", "", ""},
		{"Mappings: {M: {A: x}}" + oneResource, template.ErrInvalidMapping, "/Mappings/M/A", "", ""},
		{"Mappings: {M: {A: {B: !Ref P}}}" + oneResource, template.ErrInvalidMapping, "/Mappings/M/A/B", "", ""},
		{"Resources: {R: {}}", template.ErrInvalidResource, "/Resources/R", "Type", ""},
		{resource("Propertes: {}"), template.ErrInvalidResource, "/Resources/R/Propertes", "Propertes", "Properties"},
		{resource("DependsOn: [a, !Ref b]"), template.ErrInvalidResource, "/Resources/R/DependsOn/1", "", ""},
		{resource("DeletionPolicy: retain"), template.ErrInvalidResource, "/Resources/R/DeletionPolicy", "retain", "Retain"},
		{resource("Properties: {A: [1, ~]}"), template.ErrNullValue, "/Resources/R/Properties/A/1", "", ""},
		{"Outputs: {O: {}}" + oneResource, template.ErrInvalidOutput, "/Outputs/O", "Value", ""},
		{"Outputs: {O: {Value: }}" + oneResource, template.ErrNullValue, "/Outputs/O/Value", "", ""},
		{"Resources: {Fn::ForEach::L: []}", template.ErrMissingTransform, "/Resources/Fn::ForEach::L", "Fn::ForEach::L", "Lang"},
		{"Resources: {R: {Type: AWS::Serverless::Api}}", template.ErrMissingTransform, "/Resources/R/Type", "AWS::Serverless::Api", ""},
	} {
		t.Run(tc.text, func(t *testing.T) {
			err := parse(t, tc.text).Validate()
			found := template.Diagnostics(err)
			if len(found) != 1 {
				t.Fatalf("got %v, want one mistake", err)
			}
			if d := found[0]; !errors.Is(err, tc.kind) || d.Path.Pointer() != tc.path || d.Subject != tc.subject ||
				!strings.Contains(d.Hint, tc.hint) || d.Pos.Line == 0 {
				t.Errorf("got %#v", d)
			}
		})
	}
}

func TestValidateLetsPassWhatATransformMayExplain(t *testing.T) {
	for _, text := range []string{
		"Transform: Mine\nConstants: {}\nResources: {R: {Count: 3}}",
		"Transform: [AWS::LanguageExtensions]\nResources: {Fn::ForEach::L: [], 'Q${Id}': {Type: T}}",
		"Transform: AWS::Serverless-2016-10-31\nGlobals: {}\nResources: {R: {Type: AWS::Serverless::Api, Connectors: {}}}",
		"Resources: {R: {Fn::Transform: {Name: Mine}, Count: ~}}\nMappings: {Fn::Transform: {Name: AWS::Include}}",
	} {
		if err := parse(t, text).Validate(); err != nil {
			t.Errorf("%s: %v", text, err)
		}
	}
	unknown := value.Map(value.Field{Key: "Resources", Value: value.Unknown(value.Origin{Name: "macro"})})
	if err := template.New("t", unknown).Validate(); err != nil {
		t.Errorf("an unknown section: %v", err)
	}
}

func TestValidateAllocatesNothingForASoundTemplate(t *testing.T) {
	tmpl := parse(t, `
Parameters: {P: {Type: "AWS::SSM::Parameter::Value<List<String>>", AllowedValues: [a], MinLength: 1}}
Rules: {A: {Assertions: [{Assert: !Equals [a, a]}]}}
Mappings: {M: {A: {B: [c]}}}
Outputs: {O: {Value: a, Export: {Name: b}}}
Resources:
`+template.Queues("Q", 150))
	var err error
	if n := testing.AllocsPerRun(3, func() { err = tmpl.Validate() }); n != 0 || err != nil {
		t.Errorf("%v allocations, %v", n, err)
	}
}
