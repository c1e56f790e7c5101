Transform: AWS::Serverless-2016-10-31
Parameters:
  Zone: {Type: String, Default: Z123}
  Name: {Type: String, Default: api.example.com}
Globals:
  Api:
    Domain: {CertificateArn: "arn:certificate", SecurityPolicy: TLS_1_2, Route53: {HostedZoneId: !Ref Zone, IpV6: true}}
Resources:
  Edge:
    Type: AWS::Serverless::Api
    Properties:
      StageName: v1
      DefinitionUri: s3://artifacts/edge.yaml
      Domain: {DomainName: !Ref Name, EndpointConfiguration: EDGE, BasePath: [/v-1, two]}
  Inside:
    Type: AWS::Serverless::Api
    Properties:
      StageName: !Ref AWS::StackName
      EndpointConfiguration: {Type: PRIVATE, VPCEndpointIds: [vpce-1], IpAddressType: dualstack}
      Domain:
        DomainName: inside.example.com
        EndpointConfiguration: PRIVATE
        BasePath: a/b
        NormalizeBasePath: false
        AccessAssociation: {VpcEndpointId: vpce-1}
        Route53: {SeparateRecordSetGroup: true, VpcEndpointDomainName: vpce.example, VpcEndpointHostedZoneId: Z9}
  Light:
    Type: AWS::Serverless::HttpApi
    Properties:
      Name: light
      Description: no routes yet
      StageName: two-b
      DisableExecuteApiEndpoint: true
      Domain:
        DomainName: light.example.com
        CertificateArn: arn:certificate
        BasePath: [/x_y/, ""]
        MutualTlsAuthentication: {TruststoreUri: "s3://trust/store.pem"}
        Route53: {HostedZoneId: !Ref Zone, Region: eu-west-1, SetIdentifier: eu, EvaluateTargetHealth: true}
Outputs:
  Domain: {Value: !Ref Light.DomainName}
