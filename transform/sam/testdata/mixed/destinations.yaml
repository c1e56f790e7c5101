Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
Parameters:
  Topic: {Type: String}
  Role: {Type: String, Default: "arn:aws:iam::123456789012:role/own"}
Conditions:
  HasTopic: !Not [!Equals [!Ref Topic, ""]]
  Enabled: !Equals [a, a]
Resources:
  Async:
    Type: AWS::Serverless::Function
    Condition: Enabled
    Metadata: {owner: jobs}
    Properties:
      AutoPublishAlias: live
      EventInvokeConfig:
        MaximumRetryAttempts: 0
        DestinationConfig:
          OnSuccess: {Type: SQS}
          OnFailure: {Type: SNS, Destination: !If [HasTopic, !Ref Topic, !Ref AWS::NoValue]}
      Policies:
        - !If [HasTopic, {SNSPublishMessagePolicy: {TopicName: t}}, !Ref AWS::NoValue]
        - !If [HasTopic, AmazonSNSReadOnlyAccess, not-a-known-name]
        - Statement: [{Effect: Allow, Action: "s3:GetObject", Resource: "*"}]
  Chained:
    Type: AWS::Serverless::Function
    Properties:
      Role: !If [HasTopic, !Ref Role, !Ref AWS::NoValue]
      EventInvokeConfig: {DestinationConfig: {OnSuccess: {Type: Lambda, Destination: !Ref Async.Alias}}}
Outputs:
  Queue: {Value: !GetAtt Async.DestinationQueue.Arn}
