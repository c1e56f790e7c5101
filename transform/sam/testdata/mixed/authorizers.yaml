Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
  Api:
    Auth:
      DefaultAuthorizer: Pool
      AddDefaultAuthorizerToCorsPreflight: false
      Authorizers:
        Pool: {UserPoolArn: !GetAtt Users.Arn, AuthorizationScopes: [read], Identity: {Header: X-Token, ValidationExpression: ^x}}
Resources:
  Users: {Type: AWS::Cognito::UserPool, Properties: {UserPoolName: users}}
  Gate:
    Type: AWS::Serverless::Api
    Properties:
      StageName: live-1
      OpenApiVersion: 3.0.1
      Cors: "'*'"
      Auth:
        ApiKeyRequired: true
        AddApiKeyRequiredToCorsPreflight: false
        Authorizers:
          Token: {FunctionArn: !GetAtt Check.Arn, Identity: {ReauthorizeEvery: 20}}
          Request:
            FunctionArn: !GetAtt Check.Arn
            FunctionPayloadType: REQUEST
            FunctionInvokeRole: arn:aws:iam::123456789012:role/invoke
            DisableFunctionDefaultPermissions: true
            Identity: {Headers: [A, B], Context: [identity.sourceIp]}
  Check:
    Type: AWS::Serverless::Function
    Properties:
      Events:
        SignUp: {Type: Cognito, Properties: {UserPool: !Ref Users, Trigger: [PreSignUp, PostConfirmation]}}
  Work:
    Type: AWS::Serverless::Function
    Properties:
      Events:
        Open: {Type: Api, Properties: {RestApiId: !Ref Gate, Path: /open, Method: get, Auth: {Authorizer: NONE, ApiKeyRequired: false}}}
        Iam: {Type: Api, Properties: {RestApiId: !Ref Gate, Path: /iam, Method: put, Auth: {Authorizer: AWS_IAM}}}
        Scoped: {Type: Api, Properties: {RestApiId: !Ref Gate, Path: /s, Method: get, Auth: {Authorizer: Pool, AuthorizationScopes: [write]}}}
        Token: {Type: Api, Properties: {RestApiId: Gate, Path: /s, Method: delete, Auth: {Authorizer: Token}}}
        Plain: {Type: Api, Properties: {RestApiId: !Ref Gate, Path: /plain, Method: patch}}
