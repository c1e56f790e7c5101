package robustness_test

import (
	"fmt"
	"strconv"
	"strings"
)

// The pieces of templates, as JSON. Where a test compares two, @ stands for the letter that tells them apart.

const queue = `"Q": {"Type": "AWS::SQS::Queue"}`

// repeat joins n copies of text by commas, with each one's number for # and the next number for +.
func repeat(n int, text string) string {
	copies := make([]string, n)
	for i := range copies {
		copies[i] = numbered(text, i)
	}
	return strings.Join(copies, ",")
}

func numbered(text string, i int) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "#", strconv.Itoa(i)), "+", strconv.Itoa(i+1))
}

// wrap puts the seed in the place of the layer's %s, n times over.
func wrap(n int, layer, seed string) string {
	for i := range n {
		seed = fmt.Sprintf(numbered(layer, i), seed)
	}
	return seed
}

func doubled(n int, seed string) string { return wrap(n, `{"Fn::Sub": ["${x}${x}", {"x": %s}]}`, seed) }

// holding returns a resource that takes any value.
func holding(id, v string) string {
	return fmt.Sprintf(`%q: {"Type": "Custom::Any", "Properties": {"ServiceToken": "token", "Value": %s}}`, id, v)
}

func nested(id, url, parameter string) string {
	return fmt.Sprintf(`%q: {"Type": "AWS::CloudFormation::Stack",
		"Properties": {"TemplateURL": %q, "Parameters": {"P": %s}}}`, id, url, parameter)
}

const (
	parameterP = `"Parameters": {"P": {"Type": "String", "Default": "@"}}`
	refP       = `{"Ref": "P"}`
	extensions = `"Transform": "AWS::LanguageExtensions"`
	serverless = `"Transform": "AWS::Serverless-2016-10-31"`
	function   = `"F#": {"Type": "AWS::Serverless::Function", "Properties": {"CodeUri": "s3://code/@", "Handler": "h",
		"Runtime": "python3.12", "Events": {"E": {"Type": "Api", "Properties": {"Path": "/p#", "Method": "get"}}}}}`
)

func document(resources string, sections ...string) string {
	return "{" + strings.Join(append(sections, `"Resources": {`+resources+"}"), ",") + "}"
}

// alone is a template that needs no other file.
func alone(resources string, sections ...string) files {
	return files{"@": document(resources, sections...)}
}

// hierarchy is stacks that hold the given resources, down to the last, which is a queue.
func hierarchy(levels int, resources, output string) files {
	outputs := func(v string) string { return `"Outputs": {"O": {"Value": ` + v + "}}" }
	all := files{"@" + strconv.Itoa(levels): document(queue, parameterP, outputs(`"@"`))}
	for i := range levels {
		all["@"+strconv.Itoa(i)] = document(numbered(resources, i), parameterP, outputs(output))
	}
	all["@"] = all["@0"]
	return all
}

func loops(depth, items int) string {
	name := "R" + strings.ReplaceAll(repeat(depth, "${I#}"), ",", "")
	collection := repeat(items, `"x#"`)
	return wrap(depth, `"Fn::ForEach::L#": ["I#", [`+collection+`], {%s}]`, holding(name, `"@"`))
}

func aliases(levels int) files {
	text := "Metadata:\n  a0: &a0 ['@']\n"
	for i := range levels {
		text += numbered("  a+: &a+ [*a#, *a#]\n", i)
	}
	return files{"@": text + "Resources: {" + holding("R", "*a"+strconv.Itoa(levels)) + "}\n"}
}

// twoSides returns the files twice, as a and b.
func twoSides(shape files) files {
	both := files{}
	for name, text := range shape {
		for _, side := range []string{"a", "b"} {
			both[strings.ReplaceAll(name, "@", side)] = strings.ReplaceAll(text, "@", side)
		}
	}
	return both
}
