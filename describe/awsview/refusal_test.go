package awsview_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/awsview"
	"github.com/cfnset/cfnset/transform"
)

const topic = "Resources: {T: {Type: AWS::SNS::Topic}}\n"

func named(expr string) string {
	return "Resources: {T: {Type: AWS::SNS::Topic, Properties: {DisplayName: " + expr + "}}}\n"
}

func wantRefusal(t *testing.T, err error, code, message string) {
	t.Helper()
	if got, ok := errors.AsType[*awsview.Error](err); !ok || got.Code != code || got.Message != message {
		t.Errorf("got %v,\nwant %s: %s", err, code, message)
	}
}

func TestMessages(t *testing.T) {
	const format, wrong = "Template format error: ", "Template error: "
	parameter := func(declaration string) string { return topic + "Parameters: {P: {" + declaration + "}}" }
	for text, want := range map[string]string{
		"Resources: {}":                   format + "At least one Resources member must be defined.",
		"Description: empty":              format + "At least one Resources member must be defined.",
		"Resources: text":                 format + "Any Resources member must be an object.",
		"Resources: {T: {}}":              format + "[/Resources/T] Every Resources object must contain a Type member.",
		"Resources: {_T: {Type: X}}":      format + "Resource name _T is non alphanumeric.",
		"Resources: {T: {Type: X, Z: 1}}": "Invalid template resource property 'Z'",
		"- a list":                        format + "unsupported structure.",

		topic + "Extra: 1":                               "Invalid template property or properties [Extra]",
		topic + "Outputs: {O: null}":                     "[/Outputs/O] 'null' values are not allowed in templates",
		topic + "Outputs: {O: {}}":                       format + "Every Outputs member must contain a Value object",
		topic + "Outputs: {O: {Value: !Ref Gone}}":       "Unresolved resource dependencies [Gone] in the Outputs block of the template",
		topic + "Outputs: {O: {Value: a, Condition: C}}": format + "[/Outputs/O/Condition] there is no condition C",
		topic + "Mappings: {M: {A: b}}":                  format + "Every Mappings member A must be a map",
		topic + "Mappings: {M: {A: {B: {C: d}}}}":        format + "Every Mappings attribute must be a String or a List.",
		topic + "Conditions: {C: !Equals [[a], b]}":      wrong + "every Fn::Equals object requires a list of 2 string parameters.",
		topic + "Transform: {Name: [a]}":                 "Key Name of transform definition must be a string.",

		topic + "Parameters: {A: {Type: String}, B: {Type: String}}":                    "Parameters: [A, B] must have values",
		parameter("Type: Number, Default: x"):                                           "Parameter 'P' must be a number.",
		parameter("Type: String, Default: x, MinLength: 2"):                             "Parameter 'P' must contain at least 2 characters",
		parameter("Type: String, Default: x, AllowedValues: [z]"):                       "Parameter 'P' must be one of AllowedValues",
		parameter("Type: Number, Default: 1, MinValue: 2, ConstraintDescription: more"): "Parameter P failed to satisfy constraint: more",
		parameter("Type: 'AWS::SSM::Parameter::Value<String>', Default: x"):             "Parameter P should either have input value or default value",

		named("!Sub '${A}${B}${A}'"): format + "Unresolved resource dependencies [A, B] in the Resources block of the template",
		named("!GetAtt Gone.Arn"):    wrong + "instance of Fn::GetAtt references undefined resource Gone",
		named("!If [C, a, b]"):       wrong + "unresolved condition dependency C in Fn::If",
		named("!Select [2, [a, b]]"): wrong + "Fn::Select requires a list argument with two elements: an integer index and a list",
		named("!Ref T"):              "Circular dependency between resources: [T]",
		named("!FindInMap [M, A, Z]") + "Mappings: {M: {A: {B: c}}}": wrong + "Unable to get mapping for M::A::Z",
	} {
		var plan *describe.Plan
		parsed, planErr := template.Parse("app.yaml", []byte(text))
		if planErr == nil {
			plan, planErr = describe.Deploy(t.Context(), nil, parsed)
		}
		_, err := awsview.Describe(t.Context(), plan, planErr, awsview.Options{Template: parsed})
		if wantRefusal(t, err, awsview.CodeValidation, want); !errors.Is(err, planErr) {
			t.Errorf("%v does not wrap the planning error", err)
		}
	}
}

func TestRefusedUpdates(t *testing.T) {
	const declared = topic + "Parameters: {P: {Type: String, Default: x}}"
	const keep = "Invalid input for parameter key P. Cannot specify usePreviousValue as true "
	deployed, given := deploy(t, topic).State, describe.WithParameters(map[string]string{"P": "y"})
	for _, tc := range []struct {
		after string
		opts  []describe.Option
		want  string
	}{
		{topic, []describe.Option{given}, "Parameters: [P] do not exist in the template"},
		{declared, []describe.Option{describe.WithPreviousValues("P")}, keep + "for a parameter key not in the previous template"},
		{declared, []describe.Option{describe.WithPreviousValues("P"), given}, keep + "and non empty value for a parameter"},
		{edited(topic, "SNS::Topic", "SQS::Queue"), nil,
			"Update of resource type is not permitted. The new template modifies resource type of the following resources: [T]"},
		{topic, nil, "No updates are to be performed."},
	} {
		plan, planErr := describe.Deploy(t.Context(), deployed, parse(t, tc.after), tc.opts...)
		_, err := awsview.Submit(plan, planErr, awsview.Options{})
		wantRefusal(t, err, awsview.CodeValidation, tc.want)
	}

	stuck := *deployed
	stuck.Status, stuck.TerminationProtection = state.UpdateRollbackFailed, true
	_, err := awsview.Describe(t.Context(), update(t, &stuck, named("a")), nil, awsview.Options{})
	wantRefusal(t, err, awsview.CodeValidation, "Stack:"+stuck.ID+" is in UPDATE_ROLLBACK_FAILED state and can not be updated.")
	plan, err := describe.Destroy(t.Context(), &stuck)
	_, err = awsview.Submit(plan, err, awsview.Options{})
	wantRefusal(t, err, awsview.CodeValidation, "Stack [demo] cannot be deleted while TerminationProtection is enabled")
}

func TestNoChanges(t *testing.T) {
	deployed := deploy(t, topic).State
	set := view(t, update(t, deployed, topic), awsview.Options{})
	wantRefusal(t, set.CheckExecutable(), awsview.CodeInvalidChangeSetStatus,
		"ChangeSet ["+set.ChangeSetID+"] cannot be executed in its current status of [FAILED]")
	if set = view(t, update(t, deployed, topic+"Outputs: {O: {Value: a}}"), awsview.Options{}); set.CheckExecutable() != nil {
		t.Errorf("a new output gives the status %s", set.Status)
	}
	const transformed = topic + "Transform: AWS::LanguageExtensions"
	if _, err := awsview.Submit(update(t, deployed, transformed), nil, awsview.Options{Template: parse(t, transformed)}); err != nil {
		t.Errorf("AWS cannot tell that a transform changes nothing, but got %v", err)
	}
}

func TestCapabilities(t *testing.T) {
	const user = "Resources: {U: {Type: AWS::IAM::User}}\n"
	for _, tc := range []struct{ text, granted, missing string }{
		{user, "", "CAPABILITY_IAM"},
		{edited(user, "User}", "User, Properties: {UserName: u}}"), "CAPABILITY_IAM", "CAPABILITY_NAMED_IAM"},
		{user + "Transform: AWS::LanguageExtensions", "CAPABILITY_IAM", "CAPABILITY_AUTO_EXPAND"},
	} {
		plan, o := update(t, nil, tc.text), awsview.Options{Template: parse(t, tc.text), Capabilities: []string{tc.granted}}
		_, err := awsview.Submit(plan, nil, o)
		wantRefusal(t, err, awsview.CodeInsufficientCapabilities, "Requires capabilities : ["+tc.missing+"]")
		o.Capabilities = append(o.Capabilities, tc.missing)
		if _, err := awsview.Submit(plan, nil, o); err != nil {
			t.Errorf("with %v: %v", o.Capabilities, err)
		}
	}
}

func TestFailuresAfterTheRequest(t *testing.T) {
	failing := describe.WithTransform("M", transform.Macro(func(context.Context, transform.Request) (value.Value, error) {
		return value.Value{}, errors.New("no luck")
	}))
	const parameters = "Parameters: {P: {Type: String, Default: x}}\n"
	for text, want := range map[string]string{
		topic + "Transform: M":                                 "Transform 123456789012::M failed with: no luck",
		named("{Fn::Transform: {Name: M}}"):                    "Transform 123456789012::M failed with: no luck",
		topic + "Transform: Other":                             "No transform named 123456789012::Other found.",
		named("!Ref T") + "Transform: AWS::LanguageExtensions": "Circular dependency between resources: [T]",
	} {
		o := awsview.Options{Template: parse(t, parameters+text)}
		plan, planErr := describe.Deploy(t.Context(), nil, o.Template, failing)
		set, err := awsview.Describe(t.Context(), plan, planErr, o)
		if err != nil || set.Status != "FAILED" || set.StatusReason != want || len(set.Parameters) != 1 {
			t.Errorf("got %+v and %v, want a change set that failed with %q", set, err, want)
		}
		events, err := awsview.Submit(plan, planErr, o)
		history := "[demo CREATE_IN_PROGRESS: User Initiated demo ROLLBACK_IN_PROGRESS: " + want +
			". Rollback requested by user. demo ROLLBACK_COMPLETE]"
		if err != nil || fmt.Sprint(events) != history {
			t.Errorf("got %v and %v, want %s", events, err, history)
		}
		o.Deployed = &state.Stack{Status: state.CreateComplete}
		if events, _ = awsview.Submit(plan, planErr, o); events[len(events)-1].Status != state.UpdateRollbackComplete {
			t.Errorf("an update ends with %v", events)
		}
	}

	o := awsview.Options{Template: parse(t, topic+"Transform: AWS::LanguageExtensions\nParameters: {P: {Type: String}}")}
	plan, err := describe.Deploy(t.Context(), nil, o.Template)
	_, err = awsview.Describe(t.Context(), plan, err, o)
	wantRefusal(t, err, awsview.CodeValidation, "Parameters: [P] must have values")
}

func TestOtherErrorsPassThrough(t *testing.T) {
	_, err := awsview.Describe(t.Context(), nil, state.ErrNoKey, awsview.Options{})
	if _, worded := errors.AsType[*awsview.Error](err); worded || !errors.Is(err, state.ErrNoKey) {
		t.Errorf("got %v, want the error as it was", err)
	}
}

func TestServerlessFailure(t *testing.T) {
	plan, err := describe.Deploy(t.Context(), nil,
		parse(t, "Transform: AWS::Serverless-2016-10-31\nResources: {F: {Type: AWS::Serverless::Function, Properties: {Oops: 1}}}"))
	set, err := awsview.Describe(t.Context(), plan, err, awsview.Options{})
	const want = "Transform AWS::Serverless-2016-10-31 failed with: Invalid Serverless Application Specification document. " +
		"Number of errors found: 1. Resource with id [F] is invalid. "
	if err != nil || !strings.HasPrefix(set.StatusReason, want) {
		t.Errorf("got %+v and %v, want a reason that starts with %q", set, err, want)
	}
}
