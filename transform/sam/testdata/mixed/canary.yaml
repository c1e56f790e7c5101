Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
Parameters:
  Alias: {Type: String, Default: blue-green_1}
  Key: {Type: String, Default: v42.zip}
  Env: {Type: String, Default: prod}
Mappings:
  Shift: {prod: {Type: Canary10Percent5Minutes, Enabled: true}}
Conditions:
  Prod: !Equals [!Ref Env, prod]
Resources:
  Web:
    Type: AWS::Serverless::Function
    Condition: Prod
    Properties:
      CodeUri: {Bucket: artifacts, Key: !Sub "web/${Key}"}
      MemorySize: 512
      SnapStart: {ApplyOn: PublishedVersions}
      AutoPublishAlias: !Ref Alias
      ProvisionedConcurrencyConfig: {ProvisionedConcurrentExecutions: 2}
      FunctionUrlConfig: {AuthType: NONE, Cors: {AllowOrigins: ["*"], MaxAge: 5}, InvokeMode: RESPONSE_STREAM}
      Tags: {team: web}
      PropagateTags: true
      DeploymentPreference:
        Type: !FindInMap [Shift, !Ref Env, Type]
        Enabled: !FindInMap [Shift, !Ref Env, Enabled]
        PassthroughCondition: true
        Alarms: !If [Prod, [errors], []]
        Hooks: {PreTraffic: !Ref Hook}
      Events:
        Get: {Type: Api, Properties: {Path: /, Method: get}}
  Hook:
    Type: AWS::Serverless::Function
    Properties:
      Description: !Sub hook for ${Env}
      AutoPublishAlias: live
      AutoPublishCodeSha256: 0123456789abcdef
      VersionDeletionPolicy: Delete
      DeploymentPreference: {Enabled: false}
Outputs:
  Version: {Value: !GetAtt Web.Version.Version}
  Alias: {Value: !Sub ["${Web.Alias} ${x}", {x: !Ref Hook.Alias}]}
