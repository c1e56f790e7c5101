Parameters:
  Name: {Type: String}
Resources:
  Address:
    Type: AWS::SSM::Parameter
    Properties: {Type: String, Value: !GetAtt Jobs.Arn}
  Jobs:
    Type: AWS::SQS::Queue
    Properties: {QueueName: !Ref Name}
