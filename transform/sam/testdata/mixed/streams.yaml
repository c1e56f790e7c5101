Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
Resources:
  Reader:
    Type: AWS::Serverless::Function
    Properties:
      VpcConfig: {SubnetIds: [subnet-1], SecurityGroupIds: [sg-1]}
      DeadLetterQueue: {Type: SNS, TargetArn: !Ref Alerts}
      Events:
        Clicks:
          Type: Kinesis
          Properties:
            Stream: arn:aws:kinesis:eu-west-1:123456789012:stream/clicks
            StartingPosition: LATEST
            ParallelizationFactor: 4
            DestinationConfig: {OnFailure: {Type: S3, Destination: "arn:aws:s3:::failed"}}
        Rows:
          Type: DynamoDB
          Properties:
            Stream: !ImportValue rows
            StartingPosition: TRIM_HORIZON
            FilterCriteria: {Filters: [{Pattern: '{"eventName": ["INSERT"]}'}]}
            DestinationConfig: {OnFailure: {Type: SNS, Destination: !Ref Alerts}}
        Jobs: {Type: SQS, Properties: {Queue: !ImportValue jobs, Enabled: false, ScalingConfig: {MaximumConcurrency: 5}}}
        Notices: {Type: SNS, Properties: {Topic: !Ref Alerts, SqsSubscription: true, FilterPolicy: {level: [high]}}}
  Alerts: {Type: AWS::SNS::Topic, Properties: {FifoTopic: true}}
