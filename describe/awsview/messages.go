package awsview

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

const (
	formatError   = "Template format error: "
	templateError = "Template error: "
)

// fault is a diagnostic, and all the faults of the same template.
type fault struct {
	*template.Diagnostic
	all []*template.Diagnostic
}

// stages lists the kinds of fault in the order in which AWS looks for them, since it reports only the first.
var stages = []struct {
	kinds []error
	word  func(fault) string // "" if AWS's words are not known
}{
	{[]error{template.ErrSyntax}, syntax},
	{[]error{template.ErrNullValue}, func(f fault) string {
		return fmt.Sprintf("[%s] 'null' values are not allowed in templates", f.Path.Pointer())
	}},
	{[]error{
		template.ErrStructure, template.ErrInvalidName, template.ErrInvalidParameter, template.ErrInvalidMapping,
		template.ErrInvalidResource, template.ErrInvalidOutput, template.ErrMissingTransform, template.ErrLimit,
	}, structure},
	{[]error{preproc.ErrUnknownParameter}, func(f fault) string {
		return "Parameters: " + f.subjects() + " do not exist in the template"
	}},
	{[]error{preproc.ErrMissingParameter}, func(f fault) string {
		return "Parameters: " + f.subjects() + " must have values"
	}},
	{[]error{preproc.ErrParameterValue}, parameterValue},
	{[]error{preproc.ErrNotFound}, notFound},
	{[]error{template.ErrMalformedIntrinsic}, malformed},
	{[]error{template.ErrUnresolvedCondition, template.ErrUnresolvedMapping, template.ErrUnresolvedReference}, unresolved},
	{[]error{template.ErrCircularDependency}, func(f fault) string {
		return "Circular dependency between resources: [" + f.Subject + "]"
	}},
	{[]error{preproc.ErrRuleFailed, describe.ErrRecursiveStack}, func(fault) string { return "" }},
	{[]error{describe.ErrTypeChanged}, func(f fault) string {
		return "Update of resource type is not permitted. The new template modifies resource type of the following " +
			"resources: " + f.subjects()
	}},
}

// wordFaults returns AWS's message, or "" if none of the faults is one for which AWS refuses a request.
func wordFaults(all []*template.Diagnostic) string {
	for _, stage := range stages {
		for _, d := range all {
			if f := (fault{d, all}); f.isAny(stage.kinds...) {
				return cmp.Or(stage.word(f), f.ownWords())
			}
		}
	}
	return ""
}

func (f fault) is(kind error) bool { return errors.Is(f.Diagnostic, kind) }

func (f fault) isAny(kinds ...error) bool { return slices.ContainsFunc(kinds, f.is) }

func (f fault) ownWords() string {
	if len(f.Path) == 0 {
		return formatError + f.Message
	}
	return fmt.Sprintf("%s[%s] %s", formatError, f.Path.Pointer(), f.Message)
}

func section(d *template.Diagnostic) string {
	if len(d.Path) == 0 {
		return ""
	}
	return d.Path[0]
}

// subjects lists the names at fault in all the faults of f's kind and section.
func (f fault) subjects() string {
	var names []string
	seen := map[string]bool{}
	for _, d := range f.all {
		if errors.Is(d, f.Kind) && section(d) == section(f.Diagnostic) && !seen[d.Subject] {
			names, seen[d.Subject] = append(names, d.Subject), true
		}
	}
	return "[" + strings.Join(names, ", ") + "]"
}

func syntax(f fault) string {
	language := "YAML"
	if strings.HasSuffix(f.Pos.File(), ".json") {
		language = "JSON"
	}
	return fmt.Sprintf("%s%s not well-formed. (line %d, column %d)", formatError, language, f.Pos.Line, f.Pos.Column)
}

// structure tells the faults of Template.Validate apart by their depth and subject.
func structure(f fault) string {
	in, depth, last := section(f.Diagnostic), len(f.Path), ""
	if depth > 0 {
		last = f.Path[depth-1]
	}
	stray := f.Subject != "" && f.Subject == last
	switch {
	case f.is(template.ErrLimit):
	case f.is(transform.ErrDefinition) && f.Subject == "Name":
		return "Key Name of transform definition must be a string."
	case f.is(transform.ErrDefinition):
	case f.is(template.ErrMissingTransform) && last == "Type":
		return formatError + "Unrecognized resource types: [" + f.Subject + "]"
	case f.is(template.ErrMissingTransform) && depth > 1:
		return "Template Error: Encountered unsupported function: " + f.Subject
	case f.is(template.ErrInvalidName) && stray:
		return formatError + strings.TrimSuffix(in, "s") + " name " + f.Subject + " is non alphanumeric."
	case f.is(template.ErrInvalidName):
	case depth == 0 && f.Subject == "Resources", f.is(template.ErrNoResources):
		return formatError + "At least one Resources member must be defined."
	case depth == 0:
		return formatError + "unsupported structure."
	case depth == 1 && stray:
		return "Invalid template property or properties [" + f.Subject + "]"
	case depth == 1 && in == "AWSTemplateFormatVersion":
		return formatError + f.Subject + " is not a supported value for AWSTemplateFormatVersion."
	case depth == 1 && in == "Description":
		return formatError + "Every Description member must be a string."
	case in == "Mappings":
		return mapping(depth, last)
	case depth <= 2 && f.Subject == "" && in != "Rules":
		return formatError + "Any " + in + " member must be an object."
	case depth == 2 && in == "Resources":
		return formatError + "[" + f.Path.Pointer() + "] Every Resources object must contain a Type member."
	case depth == 2 && in == "Parameters":
		return formatError + "Every Parameters object must contain a Type member."
	case depth == 2 && in == "Outputs":
		return formatError + "Every Outputs member must contain a Value object"
	case depth == 3 && stray && in == "Resources":
		return "Invalid template resource property '" + f.Subject + "'"
	case depth == 3 && stray && in == "Parameters":
		return "Invalid template parameter property '" + f.Subject + "'"
	case depth == 3 && in == "Parameters" && last == "Type" && f.Subject != "":
		return formatError + "Unrecognized parameter type: " + f.Subject
	case in == "Parameters":
		return parameterValue(f)
	}
	return ""
}

func mapping(depth int, name string) string {
	if depth > 3 {
		return formatError + "Every Mappings attribute must be a String or a List."
	} else if depth > 1 {
		return formatError + "Every Mappings member " + name + " must be a map"
	}
	return ""
}

var constraints = map[string]string{
	"AllowedPattern": "must match pattern %v",
	"MinLength":      "must contain at least %v characters",
	"MaxLength":      "must contain at most %v characters",
	"MinValue":       "must be a number not less than %v",
	"MaxValue":       "must be a number not greater than %v",
}

func parameterValue(f fault) string {
	const keep = "Invalid input for parameter key %s. Cannot specify usePreviousValue as true %s"
	broken, ok := errors.AsType[*preproc.ConstraintError](f.Diagnostic)
	switch {
	case f.is(describe.ErrNoPreviousValue):
		return fmt.Sprintf(keep, f.Subject, "for a parameter key not in the previous template")
	case f.is(describe.ErrPreviousAndGiven):
		return fmt.Sprintf(keep, f.Subject, "and non empty value for a parameter")
	case !ok:
		return ""
	case broken.Described:
		return fmt.Sprintf("Parameter %s failed to satisfy constraint: %s", f.Subject, broken.Explanation)
	case broken.Constraint == "Type":
		return fmt.Sprintf("Parameter '%s' must be a number.", f.Subject)
	case broken.Constraint == "AllowedValues":
		return fmt.Sprintf("Parameter '%s' must be one of AllowedValues", f.Subject)
	}
	return fmt.Sprintf("Parameter '%s' "+constraints[broken.Constraint], f.Subject, broken.Limit)
}

func notFound(f fault) string {
	missing, ok := errors.AsType[*preproc.LookupError](f.Diagnostic)
	switch {
	case section(f.Diagnostic) == "Parameters" && len(f.Path) > 1: // although it was given one
		return "Parameter " + f.Path[1] + " should either have input value or default value"
	case ok && missing.Query.Kind == intrinsic.QuerySSM:
		return "Unable to fetch parameters [" + f.Subject + "] from parameter store for this account."
	}
	return ""
}

// usages holds what AWS says of a function's wrong arguments, whatever is wrong with them.
var usages = map[string]string{
	"Fn::Base64": templateError + "every Fn::Base64 object must have a String-typed value",
	"Fn::Equals": templateError + "every Fn::Equals object requires a list of 2 string parameters.",
	"Fn::FindInMap": templateError + "every Fn::FindInMap object requires three parameters, the map name, map key and " +
		"the attribute for return value",
	"Fn::GetAtt": templateError + "every Fn::GetAtt object requires two non-empty parameters, the resource name and " +
		"the resource attribute",
	"Fn::If": templateError + "Fn::If requires a list argument with three elements",
	"Fn::Join": templateError + "every Fn::Join object requires two parameters, (1) a string delimiter and (2) a list " +
		"of strings to be joined or a function that returns a list of strings (such as Fn::GetAZs) to be joined.",
	"Fn::Select": templateError + "Fn::Select requires a list argument with two elements: an integer index and a list",
	"Fn::Split": templateError + "every Fn::Split object requires two parameters, (1) a string delimiter and (2) a " +
		"string to be split or a function that returns a string to be split.",
	"Fn::Sub": templateError + "One or more Fn::Sub intrinsic functions don't specify expected arguments. Specify a " +
		"string as first argument, and an optional second argument to specify a mapping of values to replace in the string",
	"Ref": templateError + "every Ref object must have a single String value.",
}

func malformed(f fault) string {
	switch {
	case f.Func != "" && f.Subject == f.Func:
		return "Template Error: Encountered unsupported function: " + f.Func
	case f.Func == "Fn::Sub" && f.Subject != "":
		return templateError + "variable " + f.Subject + " in Fn::Sub expression does not resolve to a string"
	}
	return usages[f.Func]
}

func unresolved(f fault) string {
	switch in := section(f.Diagnostic); {
	case f.is(template.ErrUnresolvedCondition) && f.Func == "Fn::If":
		return templateError + "unresolved condition dependency " + f.Subject + " in Fn::If"
	case f.is(template.ErrUnresolvedCondition):
		return ""
	case f.is(template.ErrUnresolvedMapping):
		return templateError + "Unable to get mapping for " + f.Subject
	case f.Func == "Fn::GetAtt" && !f.is(preproc.ErrDisabled):
		return templateError + "instance of Fn::GetAtt references undefined resource " + f.Subject
	case in == "Conditions":
		return formatError + "Unresolved dependencies " + f.subjects() +
			". Cannot reference resources in the Conditions block of the template"
	case in == "Outputs":
		return "Unresolved resource dependencies " + f.subjects() + " in the Outputs block of the template"
	default:
		return formatError + "Unresolved resource dependencies " + f.subjects() + " in the " + in + " block of the template"
	}
}

// serverless puts our words for each mistake into the frame that AWS gives them.
func serverless(faults []*template.Diagnostic) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Invalid Serverless Application Specification document. Number of errors found: %d.", len(faults))
	for _, d := range faults {
		if section(d) == "Resources" && d.Subject != "" {
			fmt.Fprintf(&text, " Resource with id [%s] is invalid.", d.Subject)
		}
		text.WriteString(" " + d.Message)
	}
	return text.String()
}
