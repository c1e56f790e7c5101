Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
  LayerVersion: {PublishLambdaVersion: true}
Parameters:
  Keep: {Type: String, Default: delete}
Resources:
  Deps:
    Type: AWS::Serverless::LayerVersion
    Metadata: {BuildMethod: python3.13}
    Properties:
      ContentUri: s3://artifacts/deps.zip
      Description: !Sub dépendances in ${AWS::Region}
      RetentionPolicy: !Ref Keep
      CompatibleArchitectures: [arm64]
  Fonts:
    Type: AWS::Serverless::LayerVersion
    DependsOn: Deps
    IgnoreGlobals: "*"
    Properties: {LayerName: fonts, ContentUri: {Bucket: artifacts, Key: fonts.zip, Version: 3}}
  Render:
    Type: AWS::Serverless::Function
    DependsOn: [Fonts]
    IgnoreGlobals: [Handler]
    Properties:
      Handler: render.handler
      Timeout: 1.50
      Layers: [!Ref Deps, !Ref Fonts]
      AutoPublishAlias: live
      AutoPublishAliasAllProperties: true
Outputs:
  Deps: {Value: !Sub "${Deps} ${Fonts.LayerVersionArn}"}
