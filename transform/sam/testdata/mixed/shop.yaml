Transform: AWS::Serverless-2016-10-31
Globals:
  Function:
    Runtime: nodejs22.x
    Handler: index.handler
    CodeUri: s3://artifacts/shop.zip?versionId=7
    Tracing: Active
    Environment: {Variables: {TABLE: !Ref Orders}}
  Api:
    Cors: {AllowOrigin: "'https://shop.example'", AllowHeaders: "'Authorization'", MaxAge: "'600'", AllowCredentials: true}
    BinaryMediaTypes: [image~1png, "*~1*"]
Resources:
  Orders:
    Type: AWS::Serverless::SimpleTable
    DeletionPolicy: Retain
    Properties:
      PrimaryKey: {Name: order, Type: Number}
      Tags: {team: shop, empty: null}
  List:
    Type: AWS::Serverless::Function
    Properties:
      FunctionName: !Sub ${AWS::StackName}-list-${AWS::Region}
      Environment: {Variables: {PAGE: 20}}
      Policies: [{DynamoDBReadPolicy: {TableName: !Ref Orders}}, AmazonS3ReadOnlyAccess]
      Events:
        All: {Type: Api, Properties: {Path: /orders, Method: GET, RequestParameters: [method.request.querystring.page]}}
        One: {Type: Api, Properties: {Path: "/orders/{id}/", Method: get, TimeoutInMillis: 5000}}
  Edit:
    Type: AWS::Serverless::Function
    Properties:
      Policies: {DynamoDBCrudPolicy: {TableName: !Ref Orders}}
      Events:
        Put: {Type: Api, Properties: {Path: /orders, Method: post}}
        Rest: {Type: Api, Properties: {Path: "/{proxy+}", Method: any}}
Outputs:
  Stage: {Value: !Ref ServerlessRestApi.Stage}
  Url: {Value: !Sub "https://${ServerlessRestApi}/${ServerlessRestApi.Stage}/${!Literal}"}
