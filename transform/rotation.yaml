Description: Stands in for the template that AWS hosts for a rotation function.
Parameters:
  endpoint: {Type: String}
  functionName: {Type: String}
  invokingServicePrincipal: {Type: String}
  excludeCharacters: {Type: String, Default: ""}
  kmsKeyArn: {Type: String, Default: ""}
  masterSecretArn: {Type: String, Default: ""}
  masterSecretKmsKeyArn: {Type: String, Default: ""}
  runtime: {Type: String, Default: ""}
  superuserSecretArn: {Type: String, Default: ""}
  superuserSecretKmsKeyArn: {Type: String, Default: ""}
  vpcSecurityGroupIds: {Type: String, Default: ""}
  vpcSubnetIds: {Type: String, Default: ""}
Resources:
  Function:
    Type: AWS::Lambda::Function
    Properties:
      FunctionName: !Ref functionName
      Role: !Sub arn:${AWS::Partition}:iam::${AWS::AccountId}:role/hosted-by-aws
      Code:
        S3Bucket: hosted-by-aws.invalid
        S3Key: CODE
      Environment:
        Variables:
          endpoint: !Ref endpoint
          excludeCharacters: !Ref excludeCharacters
          kmsKeyArn: !Ref kmsKeyArn
          masterSecretArn: !Ref masterSecretArn
          masterSecretKmsKeyArn: !Ref masterSecretKmsKeyArn
          runtime: !Ref runtime
          superuserSecretArn: !Ref superuserSecretArn
          superuserSecretKmsKeyArn: !Ref superuserSecretKmsKeyArn
          vpcSecurityGroupIds: !Ref vpcSecurityGroupIds
          vpcSubnetIds: !Ref vpcSubnetIds
  Permission:
    Type: AWS::Lambda::Permission
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !GetAtt Function.Arn
      Principal: !Ref invokingServicePrincipal
Outputs:
  RotationLambdaARN:
    Value: !GetAtt Function.Arn
