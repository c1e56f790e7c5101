package stacktest_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/execute/stacktest"
)

const forks = `Transform: [AWS::LanguageExtensions, AWS::Serverless-2016-10-31]
Parameters:
  Stage: {Type: String, AllowedValues: [dev, prod]}
  Size: {Type: Number, AllowedValues: [1, 2]}
  Key: {Type: String, NoEcho: true, AllowedValues: [hunter2]}
  Name: {Type: String, Default: ""}
Rules:
  ProdIsBig:
    RuleCondition: !Equals [!Ref Stage, prod]
    Assertions: [{Assert: !Equals [!Ref Size, 2]}]
Conditions:
  Prod: !Equals [!Ref Stage, prod]
  Big: !Equals [!Ref Size, 2]
  Named: !Not [!Equals [!Ref Name, ""]]
Resources:
  Jobs:
    Type: AWS::SQS::Queue
    DeletionPolicy: !If [Named, Retain, Delete]
    Properties:
      DelaySeconds: !If
        - Prod
        - !If [Big, 1, 2]
        - !If [Big, 3, 4]
  Fn::ForEach::Topics:
    - Id
    - [A, B]
    - Topic${Id}:
        Type: AWS::SNS::Topic
        Condition: Prod
        Properties: {DisplayName: !If [Prod, yes, no]}
  Api:
    Type: AWS::Serverless::Function
    Condition: Big
    Properties:
      {CodeUri: src, Handler: main, Runtime: provided.al2023, Events: {Get: {Type: Api, Properties: {Path: /, Method: get}}}}
Outputs:
  Shown: {Condition: Named, Value: !If [Big, a, b]}`

func TestEach(t *testing.T) {
	path := write(t, forks)
	var ran []string
	got := stacktest.Each(t, path, func(t *testing.T, s *stacktest.Stack) {
		ran = append(ran, filepath.Base(t.Name()))
		t.Parallel()
		s.Count("AWS::SQS::Queue", 1)
	})
	for i := range got {
		got[i] = strings.TrimPrefix(got[i], path)
	}
	if diff := cmp.Diff([]string{
		":14:3: condition Named is never true",
		":18:5: Fn::If Named never takes its true branch",
		":22:11: Fn::If Big never takes its false branch",
		":30:22: Fn::If Prod never takes its false branch",
		":37:29: Fn::If Big never takes its true branch",
		":37:29: Fn::If Big never takes its false branch",
	}, got); diff != "" {
		t.Error(diff)
	}
	want := []string{"Stage=dev,Size=1,Key=****", "Stage=dev,Size=2,Key=****", "Stage=prod,Size=2,Key=****"}
	if diff := cmp.Diff(want, ran); diff != "" {
		t.Error(diff)
	}
}

func TestEachWithChoices(t *testing.T) {
	got := strings.Join(stacktest.Each(t, write(t, forks), nil, prod, stacktest.WithChoices("Name", "", "x")), "\n")
	if strings.Contains(got, "Named") || !strings.Contains(got, "condition Prod is never false") {
		t.Error(got)
	}
}

func TestEachInNestedFiles(t *testing.T) {
	if diff := cmp.Diff([]string{
		filepath.FromSlash("testdata/nested/lib/timeout.yaml") + ":1:1: Fn::If Huge never takes its true branch",
		filepath.FromSlash("testdata/nested/stacks/child.yaml") + ":5:3: condition Huge is never true",
	}, stacktest.Each(t, "testdata/nested/stacks/root.yaml", nil)); diff != "" {
		t.Error(diff)
	}
}
