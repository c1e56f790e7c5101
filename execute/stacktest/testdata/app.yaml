Parameters:
  Stage: {Type: String, Default: dev, AllowedValues: [dev, prod]}
  Token: {Type: String, Default: hunter2-token, NoEcho: true}
Conditions:
  IsProd: !Equals [!Ref Stage, prod]
Resources:
  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub jobs-${Stage}
      VisibilityTimeout: 30
      Tags:
        - {Key: stage, Value: !Ref Stage}
        - {Key: token, Value: !Ref Token}
  Alerts:
    Type: AWS::SNS::Topic
    Condition: IsProd
  Feed:
    Type: AWS::SSM::Parameter
    Properties:
      Type: String
      Value: !GetAtt Jobs.Arn
  Access:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref Jobs]
      PolicyDocument:
        Statement:
          - {Effect: Allow, Action: [sqs:SendMessage, sqs:GetQueueUrl], Principal: {Service: sns.amazonaws.com}}
Outputs:
  Queue: {Value: !GetAtt Jobs.QueueName, Export: {Name: !Sub "${AWS::StackName}-queue"}}
