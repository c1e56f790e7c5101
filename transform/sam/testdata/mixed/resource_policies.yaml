Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
  Api:
    Auth:
      ResourcePolicy:
        AwsAccountWhitelist: ["123456789012"]
        IpRangeBlacklist: [192.0.2.0/24]
        SourceVpcWhitelist: [vpc-1, vpce-2]
        IntrinsicVpceWhitelist: [!ImportValue endpoint]
        CustomStatements: {Effect: Allow, Principal: "*", Action: "execute-api:Invoke", Resource: "*"}
    GatewayResponses:
      UNAUTHORIZED: {StatusCode: 401, ResponseParameters: {Headers: {WWW-Authenticate: "'Basic'", Vary: "'*'"}, Paths: {a: "'b'"}}}
      DEFAULT_5XX: {ResponseTemplates: {application/json: "{\"it's\": \"broken é\"}\n"}}
Resources:
  Admin:
    Type: AWS::Serverless::Function
    Properties:
      Events:
        Read: {Type: Api, Properties: {Path: "/admin/{thing}", Method: get}}
        Write:
          Type: Api
          Properties: {Path: "/admin/{thing}", Method: any, Auth: {ResourcePolicy: {IpRangeWhitelist: 198.51.100.1, AwsAccountBlacklist: ["1"]}}}
        Status: {Type: Api, Properties: {Path: /status, Method: head}}
