Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
Resources:
  Table: {Type: AWS::Serverless::SimpleTable}
  Queue: {Type: AWS::SQS::Queue}
  Topic:
    Type: AWS::SNS::Topic
    Connectors:
      Out: {DeletionPolicy: Retain, Properties: {Destination: [{Id: Queue}, {Id: Worker}], Permissions: [Write]}}
  Worker:
    Type: AWS::Serverless::Function
    Properties:
      Events:
        Jobs: {Type: SQS, Properties: {Queue: !GetAtt Queue.Arn}}
    Connectors:
      Data: {Properties: {Destination: {Id: Table}, Permissions: [Write, Read]}}
  Feed:
    Type: AWS::Serverless::Connector
    Metadata: {why: polling}
    Properties: {Source: {Id: Queue}, Destination: {Id: Worker}, Permissions: [Read, Write]}
  RuleRole: {Type: AWS::IAM::Role}
  Rule:
    Type: AWS::Events::Rule
    DependsOn: [Feed, Table]
    Properties: {Targets: [{Id: a, Arn: !Ref Flow, RoleArn: !GetAtt RuleRole.Arn}]}
    Connectors:
      Start: {Properties: {Destination: {Id: Flow}, Permissions: [Write]}}
      Tell: {Properties: {Destination: {Type: AWS::SNS::Topic, Arn: "arn:topic"}, Permissions: [Write]}}
  Flow:
    Type: AWS::Serverless::StateMachine
    Properties: {DefinitionUri: "s3://artifacts/flow.json"}
    Connectors:
      Child: {Properties: {Destination: {Type: AWS::Serverless::StateMachine, Arn: "arn:child", Name: child}, Permissions: [Read, Write]}}
  Door:
    Type: AWS::Serverless::HttpApi
    Connectors:
      Call: {Properties: {SourceReference: {Qualifier: prod/GET/a}, Destination: {Id: Worker}, Permissions: [Write]}}
