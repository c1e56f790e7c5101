Transform: AWS::Serverless-2016-10-31
Conditions:
  One: !Equals [a, a]
Globals:
  Api:
    Auth: {ApiKeyRequired: true, UsagePlan: {CreateUsagePlan: SHARED, Quota: {Limit: 5, Period: DAY}}}
Resources:
  First: {Type: AWS::Serverless::Api, Condition: One, DeletionPolicy: Delete, Properties: {StageName: a}}
  Second: {Type: AWS::Serverless::Api, DeletionPolicy: Retain, UpdateReplacePolicy: Snapshot, Properties: {StageName: b}}
  Third: {Type: AWS::Serverless::Api, Properties: {StageName: c}}
  Own:
    Type: AWS::Serverless::Api
    Properties:
      StageName: d
      Tags: {plan: own, alpha: 1, zeta: 2, mid: 3}
      PropagateTags: true
      CacheClusterEnabled: true
      CacheClusterSize: "0.5"
      MethodSettings: [{HttpMethod: "*", ResourcePath: "/*", MetricsEnabled: true}]
      Auth: {UsagePlan: {CreateUsagePlan: PER_API, UsagePlanName: own, Throttle: {RateLimit: 1.5}}}
Outputs:
  Key: {Value: !Ref Own.ApiKey}
  Plan: {Value: !Ref Third.UsagePlan}
