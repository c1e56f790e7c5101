Transform: AWS::Serverless-2016-10-31

Resources:
  Worker:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: worker/
      Handler: bootstrap
      Runtime: provided.al2023
      Events:
        Jobs:
          Type: SQS
          Properties: {Queue: !ImportValue orders-jobs}
