Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
Resources:
  Step: {Type: AWS::Serverless::Function}
  Flow:
    Type: AWS::Serverless::StateMachine
    Properties:
      Type: EXPRESS
      Tracing: {Enabled: true}
      Tags: {flow: orders}
      PropagateTags: true
      AutoPublishAlias: live
      UseAliasAsEventTarget: true
      DeploymentPreference: {Type: LINEAR, Interval: 1, Percentage: 50}
      DefinitionSubstitutions: {Region: !Ref AWS::Region}
      Policies: [{LambdaInvokePolicy: {FunctionName: !Ref Step}}]
      Definition:
        StartAt: Run
        Comment: "naïve 🚀 \"flow\""
        States:
          Run:
            Type: Task
            Resource: !GetAtt Step.Arn
            Parameters: {secret: "{{resolve:ssm:/token}}", empty: {}, none: [], nothing: null}
            Retry: [{ErrorEquals: [States.ALL], BackoffRate: 2.0, IntervalSeconds: 1}]
            End: true
      Events:
        Start: {Type: Api, Properties: {Path: /start, Method: post, UnescapeMappingTemplate: true, Auth: {Authorizer: AWS_IAM}}}
        Hourly: {Type: Schedule, Properties: {Schedule: rate(1 hour), DeadLetterConfig: {Arn: "arn:queue"}}}
        Bus: {Type: CloudWatchEvent, Properties: {Pattern: {source: [shop]}, InputPath: $.detail}}
        Once: {Type: ScheduleV2, Properties: {ScheduleExpression: "at(2030-01-01T00:00:00)"}}
  Stored:
    Type: AWS::Serverless::StateMachine
    Properties: {DefinitionUri: "s3://artifacts/flow.json?versionId=2", Role: "arn:role"}
