Transform: DeadLetters
Parameters:
  Team: {Type: String, Default: Orders}
Resources:
  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: {Fn::Lower: !Sub "${Team}-Jobs"}
  Alerts:
    Type: AWS::SNS::Topic
    Properties:
      DisplayName: {Fn::Lower: !GetAtt Jobs.Arn}
