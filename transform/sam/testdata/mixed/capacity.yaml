Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
  CapacityProvider:
    VpcConfig: {SubnetIds: [subnet-1]}
    Tags: {fleet: shared}
Resources:
  Fleet:
    Type: AWS::Serverless::CapacityProvider
    Properties:
      PropagateTags: true
      VpcConfig: {SubnetIds: [!ImportValue subnet], SecurityGroupIds: [sg-1]}
      InstanceRequirements: {Architectures: [arm64], ExcludedTypes: [t4g.nano]}
      ScalingConfig: {MaxVCpuCount: "64", AverageCPUUtilization: 62.5}
  Heavy:
    Type: AWS::Serverless::Function
    Properties:
      AutoPublishAlias: live
      CapacityProviderConfig: {Arn: !GetAtt Fleet.Arn, ExecutionEnvironmentMemoryGiBPerVCpu: 4.0}
      FunctionScalingConfig: {MinExecutionEnvironments: 1}
      DurableConfig: {ExecutionTimeout: 60}
  Image:
    Type: AWS::Serverless::Function
    IgnoreGlobals: "*"
    Properties: {PackageType: Image, ImageUri: "registry.example/app:1", ImageConfig: {Command: [run]}, Tracing: Disabled}
  Nested:
    Type: AWS::Serverless::Application
    Metadata: {dropped: true}
    Properties: {Location: "https://artifacts.example/child.yaml", Parameters: {Size: 3}, Tags: {part: child}, TimeoutInMinutes: 5}
