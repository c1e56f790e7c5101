Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
Resources:
  AFunctionWhoseNameIsLongEnoughToOverflowARuleTargetId:
    Type: AWS::Serverless::Function
    DeletionPolicy: Delete
    Properties:
      Tags: {cost: ops}
      PropagateTags: true
      Events:
        Nightly:
          Type: Schedule
          Properties: {Schedule: rate(1 day), Enabled: false, Input: "{}", DeadLetterConfig: {Type: SQS, QueueLogicalId: Missed}}
        Changes:
          Type: EventBridgeRule
          Properties:
            EventBusName: audit
            Pattern: {source: [aws.ec2]}
            Target: {Id: changes}
            InputTransformer: {InputTemplate: '"x"'}
            RetryPolicy: {MaximumRetryAttempts: 1}
        Local:
          Type: ScheduleV2
          Properties:
            ScheduleExpression: cron(0 9 * * ? *)
            ScheduleExpressionTimezone: Europe/Paris
            OmitName: true
            DeadLetterConfig: {Type: SQS}
            PermissionsBoundary: arn:boundary
