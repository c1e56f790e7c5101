Parameters:
  Subnets: {Type: CommaDelimitedList}
Resources:
  Orders:
    Type: AWS::DynamoDB::Table
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      KeySchema: [{AttributeName: id, KeyType: HASH}]
  Files:
    Type: AWS::EFS::FileSystem
  Mount:
    Type: AWS::EFS::MountTarget
    Properties:
      FileSystemId: !Ref Files
      SubnetId: !Select [0, !Ref Subnets]
      SecurityGroups: []
Outputs:
  Orders:
    Value: !Ref Orders
    Export: {Name: shop-orders}
