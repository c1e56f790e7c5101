Globals:
  Api:
    Cors: "'https://example.com'"
    SecurityPolicy: SecurityPolicy_TLS13_1_3_2025_09
    EndpointAccessMode: STRICT
Resources:
  Answer:
    Type: AWS::Serverless::Function
    Properties:
      InlineCode: code
      Runtime: nodejs22.x
      Handler: index.answer
      Events:
        Ask: {Type: Api, Properties: {Path: /answers, Method: post, ResponseTransferMode: RESPONSE_STREAM}}
        List: {Type: Api, Properties: {Path: /answers/, Method: get, ResponseTransferMode: BUFFERED}}
  Partners:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefinitionUri: s3://specs/partners.yaml
      Domain: {DomainName: partners.example.com, CertificateArn: certificate}
