Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
Resources:
  Lookup: {Type: AWS::Serverless::Function}
  Graph:
    Type: AWS::Serverless::GraphQLApi
    DependsOn: Lookup
    Properties:
      SchemaInline: "type Query { post(id: ID): String }"
      XrayEnabled: "true"
      Tags: {api: graph}
      Logging: {FieldLogLevel: ERROR, ExcludeVerboseContent: true}
      Auth:
        Type: AWS_LAMBDA
        LambdaAuthorizer: {AuthorizerUri: !GetAtt Lookup.Arn}
        Additional:
          - {Type: API_KEY}
          - {Type: AMAZON_COGNITO_USER_POOLS, UserPool: {UserPoolId: pool, DefaultAction: ALLOW}}
          - {Type: OPENID_CONNECT, OpenIDConnect: {Issuer: "https://id.example"}}
      ApiKeys: {Public: {ExpiresOn: 1900000000}}
      Cache: {ApiCachingBehavior: FULL_REQUEST_CACHING, Ttl: 60, Type: SMALL}
      DomainName: {CertificateArn: "arn:certificate", DomainName: graph.example.com}
      DataSources:
        DynamoDb:
          Posts: {TableName: posts, Permissions: [Read], DeltaSync: {BaseTableTTL: 1, DeltaSyncTableName: d, DeltaSyncTableTTL: 2}}
        Lambda:
          Search: {FunctionArn: !GetAtt Lookup.Arn, Name: search}
      Functions:
        check: {DataSource: NONE, InlineCode: code, Runtime: {Name: APPSYNC_JS, Version: 1.0.0}}
        load: {DataSource: Posts, CodeUri: "s3://artifacts/load.js", Runtime: {Name: APPSYNC_JS, Version: 1.0.0}, Sync: {ConflictDetection: NONE}}
        shared: {Id: !ImportValue function}
      Resolvers:
        Query:
          post: {Pipeline: [check, load, shared], Caching: {Ttl: 5, CachingKeys: [$context.arguments.id]}}
