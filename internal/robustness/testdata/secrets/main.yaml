Transform: [AWS::LanguageExtensions, AWS::Serverless-2016-10-31]
Parameters:
  Flag: {Type: String, NoEcho: true}
  File: {Type: String, NoEcho: true}
  Default: {Type: String, NoEcho: true, Default: hush-old-default}
  List: {Type: CommaDelimitedList, NoEcho: true, Default: "hush-old-one,hush-old-two"}
Mappings:
  M: {other: {k: v}}
Conditions:
  Set: !Not [!Equals [!Ref Flag, ""]]
Globals:
  Function: {Environment: {Variables: {G: !Ref File}}}
Resources:
  Named: {Type: "AWS::SQS::Queue", Condition: Set, Properties: {QueueName: !Sub "q-${Flag}", Tags: [{Key: !Ref File, Value: !Ref Default}]}}
  Bucket: {Type: "AWS::S3::Bucket", Properties: {BucketName: !Ref File}}
  Reader: {Type: "AWS::SSM::Parameter", Properties: {Type: String, Value: !Sub "${Named} ${Named.Arn} ${Bucket.DomainName}"}}
  Coded: {Type: "AWS::SSM::Parameter", Properties: {Type: String, Name: !Select [0, !Ref List], Value: {Fn::Base64: !Ref Flag}}}
  Json: {Type: "AWS::SSM::Parameter", Properties: {Type: String, Value: {Fn::ToJsonString: {a: !Ref List}}}}
  Mapped: {Type: "AWS::SSM::Parameter", Properties: {Type: String, Value: !FindInMap [M, !Ref Flag, k, DefaultValue: !Ref Default]}}
  Dyn: {Type: "AWS::SQS::Queue", Properties: {QueueName: "{{resolve:secretsmanager:db}}"}}
  DynReader: {Type: "AWS::SSM::Parameter", Properties: {Type: String, Value: !GetAtt Dyn.Arn}}
  Role:
    Type: AWS::IAM::Role
    Properties:
      RoleName: !Ref Default
      AssumeRolePolicyDocument: {Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {AWS: !Ref Flag}, Condition: {StringEquals: {sts:ExternalId: !Ref File}}}]}
  Custom: {Type: "Custom::X", Properties: {ServiceToken: arn:aws:lambda:us-east-1:123456789012:function:f, P: !Ref Flag}}
  Inc:
    Type: AWS::SSM::Parameter
    Properties:
      Fn::Transform: {Name: AWS::Include, Parameters: {Location: snippet.yaml}}
  Fn::ForEach::L:
    - X
    - [a, b]
    - Loop${X}: {Type: "AWS::SNS::Topic", Properties: {TopicName: !Sub "${X}-${Flag}"}}
  Fn:
    Type: AWS::Serverless::Function
    Properties:
      FunctionName: !Ref Flag
      InlineCode: !Sub "x = '${Default}'"
      Handler: h
      Runtime: python3.12
      AutoPublishAlias: live
      Events: {E: {Type: Api, Properties: {Path: /a, Method: get, RestApiId: !Ref Api}}}
  Api: {Type: "AWS::Serverless::Api", Properties: {StageName: !Ref File, Variables: {a: !Ref Flag}}}
  Child:
    Type: AWS::CloudFormation::Stack
    Properties:
      TemplateURL: child.yaml
      Parameters: {Plain: !Ref Flag, Many: !Join [",", !Ref List], Hidden: hush-old-literal}
Outputs:
  O: {Value: !Ref Flag, Export: {Name: !Sub "e-${File}"}}
  C: {Value: !GetAtt Child.Outputs.O}
  A: {Value: !GetAtt Fn.Arn}
