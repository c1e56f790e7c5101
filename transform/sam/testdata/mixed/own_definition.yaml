Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
Resources:
  Written:
    Type: AWS::Serverless::Api
    Properties:
      StageName: Prod
      MergeDefinitions: true
      Auth:
        DefaultAuthorizer: AWS_IAM
        InvokeRole: NONE
      DefinitionBody:
        swagger: "2.0"
        info: {title: "tab\there \\ ☃", version: 1.10}
        paths:
          /both:
            get: {summary: kept, responses: {200: {description: ok}}}
          /mock:
            parameters: [{name: a, in: query}]
            post: {x-amazon-apigateway-integration: {type: mock}, security: [{other: []}]}
  Serve:
    Type: AWS::Serverless::Function
    Properties:
      FunctionName: serve
      Events:
        Both: {Type: Api, Properties: {RestApiId: !Ref Written, Path: /both, Method: get}}
        New: {Type: Api, Properties: {RestApiId: !Ref Written, Path: /new, Method: post, Auth: {Authorizer: NONE, OverrideApiAuth: true}}}
        Http: {Type: HttpApi, Properties: {ApiId: !Ref Sketched, Path: "/x/{id}", Method: get}}
  Sketched:
    Type: AWS::Serverless::HttpApi
    Properties:
      Tags: {a: b}
      CorsConfiguration: true
      DefinitionBody:
        openapi: 3.0.1
        tags: [{name: a, description: kept}]
        paths:
          /x/{id}:
            get: {parameters: [{name: id, schema: {type: string}}]}
