Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
Resources:
  Classic:
    Type: AWS::Serverless::Api
    Properties:
      StageName: Prod
      DisableExecuteApiEndpoint: false
      MinimumCompressionSize: 0
      Models:
        User: {type: object, required: [name], properties: {name: {type: string}, age: {type: integer, maximum: 150}}}
  Modern:
    Type: AWS::Serverless::Api
    Properties:
      StageName: Prod
      OpenApiVersion: "3.0"
      DisableExecuteApiEndpoint: true
      Cors: {AllowMethods: "'GET'"}
      Models:
        Pet: {type: object, properties: {weight: {type: number, minimum: 0.25}}}
  Save:
    Type: AWS::Serverless::Function
    Properties:
      Events:
        User:
          Type: Api
          Properties:
            RestApiId: !Ref Classic
            Path: /user
            Method: post
            RequestModel: {Model: User, Required: true, ValidateBody: true}
            RequestParameters:
              - method.request.header.X-Trace: {Required: true, Caching: true}
              - method.request.path.a.b
        Pet:
          Type: Api
          Properties: {RestApiId: !Ref Modern, Path: /pet, Method: put, RequestModel: {Model: Pet, ValidateParameters: true}}
