Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
  HttpApi:
    FailOnWarnings: true
    CorsConfiguration: {AllowOrigins: ["https://a.example"], AllowCredentials: true, MaxAge: 0}
    Tags: {tier: edge}
    Auth:
      EnableIamAuthorizer: true
      DefaultAuthorizer: Jwt
      Authorizers:
        Jwt: {JwtConfiguration: {Issuer: "https://id.example", audience: [web]}, IdentitySource: $request.header.Authorization, AuthorizationScopes: [a]}
        Custom:
          FunctionArn: !GetAtt Items.Arn
          AuthorizerPayloadFormatVersion: 2.0
          EnableSimpleResponses: true
          EnableFunctionDefaultPermissions: true
          Identity: {Headers: [Key], StageVariables: [v], ReauthorizeEvery: 0}
Conditions:
  Beta: !Equals [a, b]
Resources:
  Items:
    Type: AWS::Serverless::Function
    Properties:
      Events:
        Fallback: {Type: HttpApi}
        Get: {Type: HttpApi, Properties: {Path: "/items/{id}/{part+}", Method: GET, PayloadFormatVersion: "1.0", Auth: {Authorizer: Custom}}}
  Preview:
    Type: AWS::Serverless::Function
    Condition: Beta
    Properties:
      AutoPublishAlias: live
      Events:
        Any:
          Type: HttpApi
          Properties: {Path: /beta, Method: any, TimeoutInMillis: 900, RouteSettings: {ThrottlingBurstLimit: 3}, Auth: {Authorizer: AWS_IAM}}
