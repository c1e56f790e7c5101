Parameters:
  Checker: {Type: String, Default: "arn:aws:lambda:eu-west-1:123456789012:function:check"}
Conditions:
  Live: !Equals [!Ref Checker, ""]
Globals:
  WebSocketApi:
    RouteSelectionExpression: $request.body.action
    FailOnWarnings: true
    Tags: {team: chat}
Resources:
  Chat:
    Type: AWS::Serverless::WebSocketApi
    Condition: Live
    DeletionPolicy: Retain
    DependsOn: Feed
    Properties:
      Auth: {AuthType: CUSTOM, AuthArn: !Ref Checker, IdentitySource: [route.request.header.Token]}
      Domain:
        DomainName: chat.example.com
        CertificateArn: certificate
        BasePath: [/v-1, v2]
        Route53: {HostedZoneName: example.com., IpV6: true}
      RouteSettings:
        sendMessage: {ThrottlingBurstLimit: 5}
      Routes:
        $connect: {FunctionArn: !Ref Checker, RequestParameters: {route.request.querystring.room: {Required: true}}}
        sendMessage: {FunctionArn: relay, RequestParameters: {}, IntegrationTimeout: 900}
  Feed:
    Type: AWS::Serverless::WebSocketApi
    Properties:
      Name: feed
      StageName: live
      PropagateTags: true
      Auth: {AuthType: aws_iam}
      Domain: {DomainName: feed.example.com, CertificateArn: certificate}
      Routes:
        $connect: {FunctionArn: open}
        $default: {FunctionArn: relay}
Outputs:
  Stage: {Value: !Ref Chat.Stage}
  Domain: {Value: !Ref Feed.DomainName}
