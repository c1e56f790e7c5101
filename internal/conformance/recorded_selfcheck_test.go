package conformance_test

import (
	"encoding/json"
	"fmt"
	"testing"
	"testing/fstest"
)

// ownCase is in the recordings' format and uses every key of an expectation that a good deployment can have.
const ownCase = `{
"source": {"recorded": "2026-01-01"},
"context": {"account": "111111111111", "region": "eu-west-1", "stack_name": "shop", "stack_id": "arn:shop"},
"create": {"api": "CreateChangeSet", "template": "app.yaml", "execute": true,
  "environment": {
    "exports_at_execute": {"late": "here"},
    "s3": {"s3://parts/bucket.yaml": "Files: {Type: AWS::S3::Bucket, DependsOn: Note, Properties: {BucketName: files}}"},
    "macros": [{"name": "Kind", "params": {"Of": "shop"}, "status": "success", "returned": "String"}]},
  "expect": {
    "change_set": {"Status": "CREATE_COMPLETE", "ExecutionStatus": "AVAILABLE", "Changes": [
      {"Type": "Resource", "ResourceChange":
        {"Action": "Add", "LogicalResourceId": "Files", "ResourceType": "AWS::S3::Bucket", "Scope": [], "Details": []}},
      {"Type": "Resource", "ResourceChange":
        {"Action": "Add", "LogicalResourceId": "Note", "ResourceType": "AWS::SSM::Parameter", "Scope": [], "Details": []}}]},
    "stack": {"StackStatus": "CREATE_COMPLETE", "Outputs": [{"OutputKey": "Name", "OutputValue": "{{any:name}}"}]},
    "outputs": {"Name": "{{any:name}}", "Other": null},
    "resources": {"Note": {"ResourceType": "AWS::SSM::Parameter", "ResourceStatus": "CREATE_COMPLETE"},
      "Files": {"ResourceType": "AWS::S3::Bucket", "ResourceStatus": "CREATE_COMPLETE"}},
    "ssm": {"{{output:Name}}": "here"}, "buckets": {"files": true}}},
"update": {"api": "UpdateStack", "template": "broken.yaml", "execute": true,
  "expect": {"error": {"Code": "ValidationError", "Message": "Invalid template resource property 'Oops'"}}},
"delete": {"expect": {"buckets": {"files": false}}},
"events": {"through": "create", "omits": [], "detail": "collapsed",
  "stack": [{"ResourceStatus": "REVIEW_IN_PROGRESS"}, {"ResourceStatus": "CREATE_IN_PROGRESS"}, {"ResourceStatus": "CREATE_COMPLETE"}],
  "resources": {
    "Files": [{"ResourceStatus": "CREATE_IN_PROGRESS"}, {"ResourceStatus": "CREATE_COMPLETE", "ResourceProperties": {"BucketName": "files"}}],
    "Note": [{"ResourceStatus": "CREATE_IN_PROGRESS"}, {"ResourceStatus": "CREATE_COMPLETE", "PhysicalResourceId": "{{any:name}}"}]}},
"event_order": [["Files", "DELETE_COMPLETE"], ["Note", "DELETE_COMPLETE"]]}`

func replayOwn(t *testing.T, recorded any) error {
	return replayCase(t.Context(), fstest.MapFS{
		"case.json":   {Data: []byte(showJSON(recorded))},
		"broken.yaml": {Data: []byte("Resources: {Note: {Type: AWS::SSM::Parameter, Oops: 1}}")},
		"app.yaml": {Data: []byte(`
Resources:
  Fn::Transform: {Name: AWS::Include, Parameters: {Location: "https://parts.s3.amazonaws.com/bucket.yaml"}}
  Note:
    Type: AWS::SSM::Parameter
    Properties:
      Type: {Fn::Transform: {Name: Kind, Parameters: {Of: !Ref AWS::StackName}}}
      Value: !ImportValue late
Outputs: {Name: {Value: !Ref Note}}`)},
	})
}

func TestReplayMindsEveryField(t *testing.T) {
	var recorded map[string]any
	if err := json.Unmarshal([]byte(ownCase), &recorded); err != nil {
		t.Fatal(err)
	}
	if err := replayOwn(t, recorded); err != nil {
		t.Fatal(err)
	}
	part := func(name, key string) any { return recorded[name].(map[string]any)[key] }
	for _, expected := range []any{
		part("create", "expect"), part("update", "expect"), part("delete", "expect"),
		part("events", "stack"), part("events", "resources"), recorded["event_order"],
	} {
		falsify("", expected, nil, func(path string) {
			if replayOwn(t, recorded) == nil {
				t.Errorf("the case passes with %s falsified in %s", path, showJSON(expected))
			}
		})
	}
}

// falsify changes each scalar within v in turn, and calls try while it is so.
func falsify(path string, v any, set func(any), try func(path string)) {
	switch v := v.(type) {
	case map[string]any:
		for _, key := range sortedKeys(v) {
			falsify(path+"/"+key, v[key], func(other any) { v[key] = other }, try)
		}
	case []any:
		for i, item := range v {
			falsify(fmt.Sprint(path, "/", i), item, func(other any) { v[i] = other }, try)
		}
	default:
		set(fmt.Sprint(v, "~"))
		try(path)
		set(v)
	}
}

func TestComparisonRules(t *testing.T) {
	for _, tc := range []struct {
		name, got, want string
		same            bool
	}{
		{"a field too many", `{"A": 1, "B": 2}`, `{"A": 1}`, false},
		{"a field too few", `{"A": 1}`, `{"A": 1, "B": null}`, false},
		{"a number is no string", `"1"`, `1`, false},
		{"an object in a string", `"{\"A\": \"b\"}"`, `{"A": "b"}`, true},
		{"a wildcard is never empty", `"a-"`, `"a-{{any:x}}"`, false},
		{"one label is one text", `["a", "b"]`, `["{{any:x}}", "{{any:x}}"]`, false},
		{"two labels may be one text", `["a", "a"]`, `["{{any:x}}", "{{any:y}}"]`, true},
		{"a later use settles a label", `["a-b-c", "a"]`, `["{{any:x}}-{{any:y}}", "{{any:x}}"]`, true},
		{"AWS's own word is no wildcard", `"a"`, `"{{changeSet:KNOWN_AFTER_APPLY}}"`, false},
		{"changes have no order", `{"Changes": ["a", "b"]}`, `{"Changes": ["{{any:x}}", "a"]}`, true},
		{"duplicates count", `{"Changes": ["a", "b"]}`, `{"Changes": ["a", "a"]}`, false},
		{"a property keeps its order", `{"P": {"Scope": ["a", "b"]}}`, `{"P": {"Scope": ["b", "a"]}}`, false},
	} {
		err := labels{}.match(asJSON(json.RawMessage(tc.got)), asJSON(json.RawMessage(tc.want)))
		if (err == nil) != tc.same {
			t.Errorf("%s: got %v, want a match: %v", tc.name, err, tc.same)
		}
	}
}
