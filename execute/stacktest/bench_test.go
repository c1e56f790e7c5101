package stacktest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/stacktest"
)

// services returns a template of 50 resources, in ten groups that each refer to one another.
func services() string {
	text := "Parameters: {Stage: {Type: String, Default: dev}}\nResources:"
	for i := range 10 {
		text += strings.ReplaceAll(`
  Dead#: {Type: AWS::SQS::Queue}
  Jobs#:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub jobs-#-${Stage}
      VisibilityTimeout: 3#
      RedrivePolicy: {deadLetterTargetArn: !GetAtt Dead#.Arn, maxReceiveCount: 5}
      Tags: [{Key: stage, Value: !Ref Stage}]
  Events#: {Type: AWS::SNS::Topic, Properties: {TopicName: !Sub "events-#-${Stage}"}}
  Address#: {Type: AWS::SSM::Parameter, Properties: {Name: /jobs/#, Type: String, Value: !Ref Jobs#}}
  Role#:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement: [{Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt Jobs#.Arn}]`, "#", fmt.Sprint(i))
	}
	return text
}

func BenchmarkDeployUpdateAssert(b *testing.B) {
	before, after := write(b, services()), write(b, strings.Replace(services(), "Timeout: 30", "Timeout: 60", 1))
	for b.Loop() {
		s := stacktest.Deploy(b, before)
		s.Update(after).Exactly(stacktest.Actions{"Jobs0": describe.Update})
		s.Has("Jobs0", `VisibilityTimeout: 60`)
	}
}
