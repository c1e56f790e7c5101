Description: The orders service of a small shop

Parameters:
  Stage:
    Type: String
    Default: prod
    AllowedValues: [dev, prod]
  DbPassword:
    Type: String
    NoEcho: true

Mappings:
  Sizes:
    dev: {Class: db.t4g.micro, Encrypted: false}
    prod: {Class: db.m7g.large, Encrypted: false}

Resources:
  Ledger:
    Type: AWS::RDS::DBInstance
    Properties:
      Engine: postgres
      AllocatedStorage: 100
      DBInstanceClass: !FindInMap [Sizes, !Ref Stage, Class]
      StorageEncrypted: !FindInMap [Sizes, !Ref Stage, Encrypted]
      MasterUsername: shop
      MasterUserPassword: !Ref DbPassword

  LedgerAddress:
    Type: AWS::SSM::Parameter
    Properties:
      Name: !Sub /shop/${Stage}/ledger
      Type: String
      Value: !GetAtt Ledger.Endpoint.Address

  Orders:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub orders-${Stage}
      VisibilityTimeout: 30

Outputs:
  OrdersUrl:
    Value: !Ref Orders
