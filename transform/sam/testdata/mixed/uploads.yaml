Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
Conditions:
  Scan: !Equals [a, a]
Resources:
  Files:
    Type: AWS::S3::Bucket
    Properties: {Tags: [{Key: kind, Value: files}]}
    Connectors:
      ToIndex: {Properties: {Destination: {Id: Index}, Permissions: [Write]}}
  Index:
    Type: AWS::Serverless::Function
    Properties:
      Events:
        Added:
          Type: S3
          Properties:
            Bucket: !Ref Files
            Events: ["s3:ObjectCreated:*", "s3:ObjectRemoved:*"]
            Filter: {S3Key: {Rules: [{Name: suffix, Value: .pdf}]}}
        Errors: {Type: CloudWatchLogs, Properties: {LogGroupName: /app, FilterPattern: ERROR}}
  Scanner:
    Type: AWS::Serverless::Function
    Condition: Scan
    UpdateReplacePolicy: Retain
    Properties:
      Events:
        Added: {Type: S3, Properties: {Bucket: !Ref Files, Events: "s3:ObjectRestore:*"}}
        Sensor: {Type: IoTRule, Properties: {Sql: SELECT * FROM 'x', AwsIotSqlVersion: beta}}
        Voice: {Type: AlexaSkill, Properties: {SkillId: amzn1.ask.skill.1}}
