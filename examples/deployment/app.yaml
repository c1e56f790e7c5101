Resources:
  Firewall:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: The shop's servers
      VpcId:
        Fn::GetStackOutput: {StackName: network, OutputName: VpcId}
  TableName:
    Type: AWS::SSM::Parameter
    Properties:
      Type: String
      Value: !ImportValue shop-orders
