Parameters:
  Stage: {Type: String, Default: prod}
Resources:
  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub jobs-${Stage}
      DelaySeconds: !Select [0, [5, 10]]
      VisibilityTimeout: 60
  Alerts:
    Type: AWS::SNS::Topic
