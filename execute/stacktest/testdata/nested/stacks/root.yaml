Resources:
  Near:
    Type: AWS::CloudFormation::Stack
    Properties: {TemplateURL: child.yaml}
  Far:
    Type: AWS::CloudFormation::Stack
    Properties:
      TemplateURL: !Sub https://artifacts.s3.${AWS::URLSuffix}/v2/stacks/child.yaml
      Parameters: {Size: big}
