package awsview_test

import (
	"reflect"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/go-json-experiment/json"

	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/awsview"
)

// decode reads our JSON into one of the SDK's types, minding the case of names and leaving no field over.
func decode[T any](t *testing.T, answer any) {
	t.Helper()
	var decoded T
	if err := json.Unmarshal([]byte(marshal(t, answer)), &decoded, json.RejectUnknownMembers(true)); err != nil {
		t.Error(err)
	}
	checkEnums(t, reflect.ValueOf(decoded))
}

// checkEnums wants each value of an enumeration to be one that the SDK lists.
func checkEnums(t *testing.T, v reflect.Value) {
	t.Helper()
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Struct:
		for field, member := range v.Fields() {
			if field.IsExported() {
				checkEnums(t, member)
			}
		}
	case reflect.Slice:
		for _, item := range v.Seq2() {
			checkEnums(t, item)
		}
	case reflect.String:
		if list := v.MethodByName("Values"); list.IsValid() && v.String() != "" {
			var known []string
			for _, item := range list.Call(nil)[0].Seq2() {
				known = append(known, item.String())
			}
			if !slices.Contains(known, v.String()) {
				t.Errorf("%q is no %v", v.String(), v.Type())
			}
		}
	}
}

func TestTheSDKReadsEveryAnswer(t *testing.T) {
	const before = app + `
  Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml}}
  Old: {Type: AWS::SNS::Topic, DeletionPolicy: Retain}
Description: An application
Outputs: {Url: {Value: !Ref Jobs, Description: The queue, Export: {Name: url}}}`
	result := deploy(t, before, child("one"))
	plan := update(t, result.State, edited(before, "Old:", "New:", "jobs", "work", "30", "31", "DeletionPolicy: Delete", "Metadata: {A: b}"),
		child("two"), describe.WithTags(map[string]string{"team": "red"}))
	for _, values := range []bool{false, true} {
		set := view(t, plan, awsview.Options{PropertyValues: values, NestedStacks: true, Capabilities: []string{"CAPABILITY_IAM"}})
		decode[cloudformation.DescribeChangeSetOutput](t, set)
		decode[cloudformation.DescribeChangeSetOutput](t, set.Nested[0])
	}
	decode[types.Stack](t, awsview.DescribeStack(result.State, awsview.Options{}))
	decode[[]types.StackResource](t, awsview.DescribeResources(result.State, awsview.Options{}))
	decode[[]types.StackEvent](t, awsview.DescribeEvents(result.State.Identity, result.Events, awsview.Options{}))
}

func TestTheSDKKnowsTheCodes(t *testing.T) {
	for ours, theirs := range map[string]string{
		awsview.CodeInsufficientCapabilities: new(types.InsufficientCapabilitiesException).ErrorCode(),
		awsview.CodeInvalidChangeSetStatus:   new(types.InvalidChangeSetStatusException).ErrorCode(),
	} {
		if ours != theirs {
			t.Errorf("the code is %q, want %q", ours, theirs)
		}
	}
}
