Transform: AWS::Serverless-2016-10-31
Globals:
  Function: {Runtime: python3.13, Handler: app.handler, CodeUri: "s3://artifacts/app.zip"}
Resources:
  Consume:
    Type: AWS::Serverless::Function
    Properties:
      RolePath: /consumers/
      PermissionsBoundary: arn:aws:iam::123456789012:policy/edge
      Events:
        Rabbit:
          Type: MQ
          Properties:
            Broker: arn:broker
            Queues: [work]
            DynamicPolicyName: true
            SecretsManagerKmsKeyId: key-1
            SourceAccessConfigurations: [{Type: BASIC_AUTH, URI: "arn:secret"}, {Type: VIRTUAL_HOST, URI: /}]
        Managed:
          Type: MSK
          Properties:
            Stream: arn:cluster
            StartingPosition: LATEST
            Topics: [a]
            ConsumerGroupId: group
            SchemaRegistryConfig:
              SchemaRegistryURI: !Sub arn:${AWS::Partition}:glue:${AWS::Region}:123456789012:registry/events
              EventRecordFormat: JSON
              SchemaValidationConfigs: [{Attribute: KEY}]
              AccessConfigs: [{Type: BASIC_AUTH, URI: "arn:registry-secret"}]
        Own:
          Type: SelfManagedKafka
          Properties:
            KafkaBootstrapServers: ["kafka.example:9092"]
            Topics: [b]
            SecretsManagerKmsKeyId: key-2
            SourceAccessConfigurations:
              - {Type: SASL_SCRAM_512_AUTH, URI: "arn:sasl"}
              - {Type: SERVER_ROOT_CA_CERTIFICATE, URI: "arn:ca"}
              - {Type: VPC_SUBNET, URI: "subnet:1"}
              - {Type: VPC_SECURITY_GROUP, URI: "security_group:1"}
        Documents:
          Type: DocumentDB
          Properties:
            Cluster: arn:docdb
            DatabaseName: main
            FullDocument: UpdateLookup
            SourceAccessConfigurations: [{Type: BASIC_AUTH, URI: "arn:docdb-secret"}]
