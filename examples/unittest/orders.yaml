Transform: AWS::LanguageExtensions

Parameters:
  Stage: {Type: String, Default: dev, AllowedValues: [dev, prod]}
  Timeout: {Type: Number, Default: 30, MaxValue: 900}

Conditions:
  IsProd: !Equals [!Ref Stage, prod]

Resources:
  Orders:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: !If [IsProd, Retain, Delete]
    UpdateReplacePolicy: !If [IsProd, Retain, Delete]
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      KeySchema: [{AttributeName: id, KeyType: HASH}]

  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub jobs-${Stage}
      VisibilityTimeout: !Ref Timeout
      Tags:
        - {Key: stage, Value: !Ref Stage}
        - {Key: team, Value: orders}

  Backlog:
    Type: AWS::CloudWatch::Alarm
    Condition: IsProd
    Properties:
      Namespace: AWS/SQS
      MetricName: ApproximateAgeOfOldestMessage
      Dimensions: [{Name: QueueName, Value: !GetAtt Jobs.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: !Ref Timeout

Outputs:
  JobsArn:
    Value: !GetAtt Jobs.Arn
    Export: {Name: orders-jobs}
