Parameters:
  Size: {Type: String, Default: small}
Conditions:
  Big: !Equals [!Ref Size, big]
  Huge: !Equals [!Ref Size, huge]
Resources:
  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      DelaySeconds: !If [Big, 9, 1]
      Fn::Transform: {Name: AWS::Include, Parameters: {Location: ../lib/timeout.yaml}}
