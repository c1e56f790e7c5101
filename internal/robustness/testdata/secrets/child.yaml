Transform: AWS::LanguageExtensions
Parameters:
  Plain: {Type: String}
  Many: {Type: CommaDelimitedList}
  Hidden: {Type: String, NoEcho: true}
Resources:
  Q: {Type: "AWS::SQS::Queue", Properties: {QueueName: !Sub "c-${Plain}", Tags: [{Key: a, Value: !Ref Hidden}, {Key: b, Value: !Select [1, !Ref Many]}]}}
Outputs:
  O: {Value: !GetAtt Q.Arn, Export: {Name: !Ref Plain}}
