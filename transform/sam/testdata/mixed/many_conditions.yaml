Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
  Api: {Cors: "'*'"}
Conditions:
  C0: !Equals [!Ref AWS::Region, r0]
  C1: !Equals [!Ref AWS::Region, r1]
  C2: !Equals [!Ref AWS::Region, r2]
  C3: !Equals [!Ref AWS::Region, r3]
  C4: !Equals [!Ref AWS::Region, r4]
  C5: !Equals [!Ref AWS::Region, r5]
  C6: !Equals [!Ref AWS::Region, r6]
  C7: !Equals [!Ref AWS::Region, r7]
  C8: !Equals [!Ref AWS::Region, r8]
  C9: !Equals [!Ref AWS::Region, r9]
  C10: !Equals [!Ref AWS::Region, r10]
  C11: !Equals [!Ref AWS::Region, r11]
Resources:
  F0:
    Type: AWS::Serverless::Function
    Condition: C0
    Properties: {Events: {A: {Type: Api, Properties: {Path: /p0, Method: put}}, B: {Type: Api, Properties: {Path: "/own/0/{id}", Method: get}}}}
  F1:
    Type: AWS::Serverless::Function
    Condition: C1
    Properties: {Events: {A: {Type: Api, Properties: {Path: /p0, Method: get}}, B: {Type: Api, Properties: {Path: "/own/1/{id}", Method: get}}}}
  F2:
    Type: AWS::Serverless::Function
    Condition: C2
    Properties: {Events: {A: {Type: Api, Properties: {Path: /p1, Method: put}}, B: {Type: Api, Properties: {Path: "/own/2/{id}", Method: get}}}}
  F3:
    Type: AWS::Serverless::Function
    Condition: C3
    Properties: {Events: {A: {Type: Api, Properties: {Path: /p1, Method: get}}, B: {Type: Api, Properties: {Path: "/own/3/{id}", Method: get}}}}
  F4:
    Type: AWS::Serverless::Function
    Condition: C4
    Properties: {Events: {A: {Type: Api, Properties: {Path: /p2, Method: put}}, B: {Type: Api, Properties: {Path: "/own/4/{id}", Method: get}}}}
  F5:
    Type: AWS::Serverless::Function
    Condition: C5
    Properties: {Events: {A: {Type: Api, Properties: {Path: /p2, Method: get}}, B: {Type: Api, Properties: {Path: "/own/5/{id}", Method: get}}}}
  F6:
    Type: AWS::Serverless::Function
    Condition: C6
    Properties: {Events: {A: {Type: Api, Properties: {Path: /p3, Method: put}}, B: {Type: Api, Properties: {Path: "/own/6/{id}", Method: get}}}}
  F7:
    Type: AWS::Serverless::Function
    Condition: C7
    Properties: {Events: {A: {Type: Api, Properties: {Path: /p3, Method: get}}, B: {Type: Api, Properties: {Path: "/own/7/{id}", Method: get}}}}
  F8:
    Type: AWS::Serverless::Function
    Condition: C8
    Properties: {Events: {A: {Type: Api, Properties: {Path: /p4, Method: put}}, B: {Type: Api, Properties: {Path: "/own/8/{id}", Method: get}}}}
  F9:
    Type: AWS::Serverless::Function
    Condition: C9
    Properties: {Events: {A: {Type: Api, Properties: {Path: /p4, Method: get}}, B: {Type: Api, Properties: {Path: "/own/9/{id}", Method: get}}}}
  F10:
    Type: AWS::Serverless::Function
    Condition: C10
    Properties: {Events: {A: {Type: Api, Properties: {Path: /p5, Method: put}}, B: {Type: Api, Properties: {Path: "/own/10/{id}", Method: get}}}}
  F11:
    Type: AWS::Serverless::Function
    Condition: C11
    Properties: {Events: {A: {Type: Api, Properties: {Path: /p5, Method: get}}, B: {Type: Api, Properties: {Path: "/own/11/{id}", Method: get}}}}
