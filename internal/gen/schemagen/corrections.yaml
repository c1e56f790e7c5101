# What the two packages lack or get wrong, from AWS's Template Reference. Type names leave out "AWS::".
# Generation fails on an entry that names nothing.
#
#   is                              flags of schema.Type; not-FLAG takes one away
#   replace, conditional            properties that are create-only, or conditionally so
#   interrupt, fixed                properties whose change interrupts service, or fails
#   extra, secret                   string properties that both packages lack; properties that hold a secret
#   name, scope                     the name property, and what it is unique within
#   ref                             the parts of Ref; [] when it is none of the properties or attributes
#   open, hidden                    prefixes of open-ended attributes; those that hold a secret
#   readable                        string properties that Fn::GetAtt reads, although neither package says so
#   identity, stable, echo, moves   how attributes behave; moves lists the properties that can move each
#   rules, limits, permissions      as in schema.Type; a rule's if and unless read PATH=VALUE|VALUE

AmazonMQ::Broker:
  is: [stateful]
  interrupt: [Configuration, HostInstanceType]
  stable: [AmqpEndpoints, MqttEndpoints, OpenWireEndpoints, StompEndpoints, WssEndpoints]
  moves: {ConfigurationId: [Configuration], ConfigurationRevision: [Configuration]}
AmazonMQ::Configuration: {is: [shared-name]}
ApiGateway::ApiKey: {secret: [Value]}
ApiGateway::DomainName:
  moves:
    DistributionDomainName: [EndpointConfiguration]
    DistributionHostedZoneId: [EndpointConfiguration]
    RegionalDomainName: [EndpointConfiguration]
    RegionalHostedZoneId: [EndpointConfiguration]
ApiGateway::Method: {ref: []}
ApiGateway::Model: {scope: [RestApiId]}
ApiGateway::RestApi: {identity: [RootResourceId]}
ApiGatewayV2::Api: {identity: [ApiEndpoint, ExecuteApiArn]}
ApiGatewayV2::Stage: {is: [outside-cloud-control]}
AppConfig::Deployment: {ref: [DeploymentNumber]}
AppStream::ImageBuilder: {replace: [Name]}
AppSync::ApiKey: {is: [outside-cloud-control], identity: [ApiKey]}
AppSync::GraphQLApi: {identity: [ApiId, GraphQLDns, GraphQLEndpointArn, GraphQLUrl, RealtimeDns, RealtimeUrl]}
AppSync::GraphQLSchema: {is: [outside-cloud-control]}
ApplicationAutoScaling::ScalingPolicy: {ref: [Arn]}
AutoScaling::LaunchConfiguration:
  rules:
    - path: Metadata/AWS::CloudFormation::Init
      effect: may-replace
      reason: a launch configuration may be replaced when its AWS::CloudFormation::Init metadata changes
AutoScaling::LifecycleHook: {ref: [LifecycleHookName]}
Backup::LogicallyAirGappedBackupVault: {is: [stateful]}
Batch::JobDefinition: {is: [ref-moves], replace: [Tags], moves: {JobDefinitionArn: []}}
CDK::Metadata: {is: [outside-cloud-control], extra: [Analytics, Modules]}
Cassandra::Keyspace: {is: [stateful]}
Cassandra::Table: {is: [stateful]}
CertificateManager::Certificate: {is: [outside-cloud-control]}
CleanRooms::AnalysisTemplate: {replace: [ErrorMessageConfiguration, Schema]}
CloudFormation::CustomResource: {is: [custom, outside-cloud-control], fixed: [ServiceToken], moves: {Id: []}}
CloudFormation::Macro: {is: [outside-cloud-control]}
CloudFormation::Stack: {is: [nested], open: [Outputs.]}
CloudFormation::WaitCondition: {is: [outside-cloud-control], fixed: [Count, Handle, Timeout], stable: [Data]}
CloudFormation::WaitConditionHandle: {is: [outside-cloud-control]}
CloudFront::CloudFrontOriginAccessIdentity: {identity: [S3CanonicalUserId]}
CloudFront::Distribution: {identity: [DomainName]}
CloudFront::Function: {identity: [FunctionMetadata.FunctionARN]}
CloudFront::KeyValueStore: {is: [stateful], fixed: [ImportSource]}
CloudTrail::EventDataStore: {is: [stateful]}
CloudTrail::Trail: {moves: {SnsTopicArn: [SnsTopicName]}}
CodeArtifact::Repository: {is: [stateful]}
CodeBuild::Project: {is: [outside-cloud-control]}
CodeBuild::SourceCredential: {secret: [Token]}
CodeCommit::Repository:
  is: [stateful]
  moves: {Arn: [RepositoryName], CloneUrlHttp: [RepositoryName], CloneUrlSsh: [RepositoryName]}
Cognito::IdentityPool: {is: [stateful]}
Cognito::UserPool:
  fixed: [AliasAttributes, UsernameAttributes, UsernameConfiguration] # the reference allows these; the service does not
  identity: [ProviderName, ProviderURL]
Cognito::UserPoolClient: {stable: [ClientSecret], echo: {Name: ClientName}}
Cognito::UserPoolDomain: {name: Domain, scope: [], moves: {CloudFrontDistribution: [CustomDomainConfig]}}
Cognito::UserPoolGroup: {name: GroupName}
Connect::TrafficDistributionGroup: {replace: [InstanceArn]}
DAX::Cluster: {fixed: [ClusterName, IAMRoleARN, SubnetGroupName]}
DSQL::Cluster: {is: [stateful]}
DirectConnect::Connection: {interrupt: [LagId]}
DirectoryService::MicrosoftAD: {is: [stateful, shared-name], stable: [Alias, DnsIpAddresses]}
DirectoryService::SimpleAD: {is: [stateful, shared-name], stable: [Alias, DnsIpAddresses]}
DocDB::DBCluster: {is: [snapshots, outside-cloud-control]}
DocDB::DBInstance: {is: [outside-cloud-control, not-stateful]} # its cluster holds the data
DocDBElastic::Cluster: {is: [stateful]}
DynamoDB::GlobalTable:
  moves: {StreamArn: [StreamSpecification]}
  rules: &table-rules
    - {path: Properties/KeySchema, effect: replace, reason: a table's key cannot change}
    - path: Properties/LocalSecondaryIndexes
      effect: replace
      reason: local indexes can only be made with the table
    - path: Properties/AttributeDefinitions/*/AttributeType
      key: AttributeName
      when: edited
      effect: replace
      reason: the type of a key attribute cannot change
  limits: &table-limits
    - {property: GlobalSecondaryIndexes, key: IndexName, noun: global secondary index, fixed: [KeySchema, Projection]}
DynamoDB::Table:
  interrupt: [SSESpecification]
  moves: {StreamArn: [StreamSpecification]}
  permissions: {resource-policy: ResourcePolicy/PolicyDocument}
  rules: *table-rules
  limits: *table-limits
EC2::EIP: {identity: [AllocationId]}
EC2::Instance:
  stable: [PrivateIp]
  moves:
    PrivateDnsName: [PrivateDnsNameOptions]
    PublicDnsName: &restarts [AdditionalInfo, Affinity, BlockDeviceMappings, EbsOptimized, HostId, InstanceType,
      KernelId, PrivateDnsNameOptions, RamdiskId, Tenancy, UserData]
    PublicIp: *restarts
EC2::LaunchTemplate: {moves: {DefaultVersionNumber: [], LatestVersionNumber: []}}
EC2::NetworkAclEntry: {is: [outside-cloud-control]}
EC2::SecurityGroup:
  name: GroupName
  scope: [VpcId]
  interrupt: [SecurityGroupEgress, SecurityGroupIngress]
  identity: [GroupId]
EC2::Subnet: {moves: {Ipv6CidrBlocks: [Ipv6CidrBlock]}}
EC2::VPC:
  identity: [DefaultNetworkAcl, DefaultSecurityGroup]
  stable: [CidrBlockAssociations, Ipv6CidrBlocks]
EC2::VPCCidrBlock: {ref: [Id]}
EC2::VPCEndpoint:
  moves: {DnsEntries: [DnsOptions, IpAddressType, PrivateDnsEnabled, SubnetIds], NetworkInterfaceIds: [SubnetIds]}
EC2::Volume: {is: [snapshots], fixed: [AvailabilityZone, AvailabilityZoneId, Encrypted, KmsKeyId, SnapshotId]}
ECR::PublicRepository: {is: [stateful]}
ECR::Repository: {is: [stateful], identity: [RepositoryUri]}
ECS::Service: {scope: [Cluster]}
ECS::TaskDefinition: {is: [shared-name], name: Family}
EKS::Cluster: {is: [stateful], stable: [CertificateAuthorityData]}
EMR::Cluster: {is: [shared-name]}
ElastiCache::CacheCluster:
  is: [snapshots, outside-cloud-control]
  conditional: [AZMode, NumCacheNodes, PreferredAvailabilityZone, PreferredAvailabilityZones]
ElastiCache::ReplicationGroup:
  is: [snapshots]
  name: ReplicationGroupId
  moves:
    ConfigurationEndPoint.Address: &readdressed [ClusterMode, TransitEncryptionEnabled, TransitEncryptionMode]
    PrimaryEndPoint.Address: *readdressed
    ReaderEndPoint.Address: *readdressed
    ReadEndPoint.Addresses: []
    ReadEndPoint.Ports: []
  rules:
    - {path: Properties/AuthToken, when: added, effect: replace, reason: adding an AuthToken needs a new group}
    - path: Properties/NumNodeGroups
      unless: UpdatePolicy/UseOnlineResharding=true
      effect: replace
      reason: &resharding resharding needs a new group unless the UpdatePolicy sets UseOnlineResharding
    - path: Properties/NodeGroupConfiguration
      unless: UpdatePolicy/UseOnlineResharding=true
      effect: replace
      reason: *resharding
    - {path: Properties/NodeGroupConfiguration, if: UpdatePolicy/UseOnlineResharding=true, effect: none}
ElastiCache::ServerlessCache: {is: [stateful], stable: [Endpoint.Address, Endpoint.Port]}
ElastiCache::User: {ref: [UserId], secret: [Passwords]}
ElasticBeanstalk::ApplicationVersion: {ref: [Id]}
ElasticBeanstalk::ConfigurationTemplate: {ref: [TemplateName]}
ElasticLoadBalancing::LoadBalancer:
  interrupt: [AvailabilityZones, Subnets]
  identity: [CanonicalHostedZoneName, DNSName]
  rules:
    - {path: Properties/AvailabilityZones, when: toggled, effect: replace, reason: &toggled
        a classic load balancer is replaced when this is first set or wholly removed}
    - {path: Properties/HealthCheck, when: toggled, effect: replace, reason: *toggled}
    - {path: Properties/Subnets, when: toggled, effect: replace, reason: *toggled}
ElasticLoadBalancingV2::Listener: {interrupt: [SslPolicy]}
ElasticLoadBalancingV2::ListenerCertificate: {is: [outside-cloud-control]}
ElasticLoadBalancingV2::LoadBalancer: {identity: [DNSName, LoadBalancerFullName]}
ElasticLoadBalancingV2::TargetGroup: {identity: [TargetGroupFullName], stable: [LoadBalancerArns]}
Elasticsearch::Domain:
  conditional: [EncryptionAtRestOptions, NodeToNodeEncryptionOptions]
  identity: [DomainArn]
  permissions: {resource-policy: AccessPolicies}
  rules:
    - {path: Properties/VPCOptions, when: toggled, effect: may-replace, reason: a domain cannot enter or leave a VPC}
    - path: Properties/ElasticsearchVersion
      unless: UpdatePolicy/EnableVersionUpgrade=true
      effect: replace
      reason: &upgrade a new version needs a new domain unless the UpdatePolicy sets EnableVersionUpgrade
Events::Archive: {is: [stateful]}
Events::Connection: {identity: [ArnForPolicy]}
Events::EventBusPolicy: {permissions: {grant: ""}}
Events::Rule: {scope: [EventBusName], moves: {Arn: [EventBusName]}}
FSx::FileSystem:
  replace: [LustreConfiguration/DeploymentType, OntapConfiguration/DeploymentType, OpenZFSConfiguration/DeploymentType,
    WindowsConfiguration/DeploymentType]
FSx::Volume:
  is: [stateful]
  conditional: [OntapConfiguration/AggregateConfiguration, OntapConfiguration/OntapVolumeType,
    OntapConfiguration/SnaplockConfiguration/SnaplockType, OntapConfiguration/StorageVirtualMachineId,
    OntapConfiguration/VolumeStyle, OpenZFSConfiguration/OriginSnapshot, OpenZFSConfiguration/ParentVolumeId]
Glue::Connection: {is: [outside-cloud-control], replace: [ConnectionInput/Name]}
Glue::Database: {conditional: [DatabaseInput/Name]}
Glue::Table: {is: [outside-cloud-control], replace: [TableInput/Name]}
IAM::AccessKey: {is: [iam, outside-cloud-control], identity: [SecretAccessKey]}
IAM::Group: {is: [iam], moves: {Arn: [Path]}}
IAM::GroupPolicy: {is: [iam]}
IAM::InstanceProfile: {is: [iam]}
IAM::ManagedPolicy: {is: [iam], identity: [PolicyId]}
IAM::Policy: {is: [iam, outside-cloud-control], ref: []}
IAM::Role: {is: [iam]}
IAM::RolePolicy: {is: [iam]}
IAM::ServerCertificate: {moves: {Arn: [Path]}}
IAM::User: {is: [iam], moves: {Arn: [Path]}}
IAM::UserPolicy: {is: [iam]}
IAM::UserToGroupAddition: {is: [iam, outside-cloud-control]}
KMS::Key: {fixed: [KeySpec, KeyUsage, MultiRegion, Origin]}
KMS::ReplicaKey: {is: [stateful]}
KinesisVideo::Stream: {is: [stateful]}
Lambda::Function: {replace: [DurableConfig]}
Lambda::LayerVersion: {is: [shared-name], name: LayerName}
Lambda::LayerVersionPermission: {permissions: {grant: ""}}
Lambda::Permission: {ref: []}
Lambda::Url: {identity: [FunctionUrl]}
Lambda::Version: {identity: [Version]}
Lightsail::Bucket: {is: [stateful]}
Lightsail::Database:
  is: [stateful]
  interrupt: [BackupRetention]
  fixed: [AvailabilityZone, MasterDatabaseName, MasterUsername, RelationalDatabaseBlueprintId, RelationalDatabaseBundleId]
Lightsail::Disk: {is: [stateful]}
Logs::LogGroup: {fixed: [LogGroupClass]}
Logs::LogStream: {is: [stateful]}
Logs::MetricFilter: {ref: [FilterName]}
MPA::ApprovalTeam: {permissions: {}}
MSK::Cluster: {is: [stateful]}
MSK::ServerlessCluster: {is: [stateful]}
MWAA::Environment:
  is: [stateful] # its database holds the history of runs, the variables and the connections
  replace: [NetworkConfiguration]
  interrupt: [AirflowConfigurationOptions, AirflowVersion, DagS3Path, EnvironmentClass, ExecutionRoleArn,
    LoggingConfiguration, MaxWebservers, MaxWorkers, MinWebservers, MinWorkers, PluginsS3ObjectVersion, PluginsS3Path,
    RequirementsS3ObjectVersion, RequirementsS3Path, Schedulers, SourceBucketArn, StartupScriptS3ObjectVersion,
    StartupScriptS3Path, Tags, WebserverAccessMode, WeeklyMaintenanceWindowStart, WorkerReplacementStrategy]
MemoryDB::Cluster: {is: [stateful], stable: [ClusterEndpoint.Address, ClusterEndpoint.Port]}
Neptune::DBCluster: {is: [snapshots], moves: {Port: [DBPort]}}
Neptune::DBInstance: {is: [not-stateful], interrupt: [DBInstanceClass]} # its cluster holds the data
NeptuneGraph::Graph: {is: [stateful]}
NetworkManager::CoreNetwork: {permissions: {}}
OpenSearchServerless::Collection: {is: [stateful]}
OpenSearchService::Domain:
  interrupt: [EncryptionAtRestOptions, VPCOptions]
  identity: [DomainArn]
  moves: {DomainEndpointV2: [IPAddressType]}
  permissions: {resource-policy: AccessPolicies}
  rules:
    - {path: Properties/EngineVersion, unless: UpdatePolicy/EnableVersionUpgrade=true, effect: replace, reason: *upgrade}
    - {path: Properties/VPCOptions, when: removed, effect: replace, reason: a domain cannot leave its VPC}
    - {path: Properties/VPCOptions, when: added, effect: may-replace, reason: a public domain cannot move into a VPC}
Organizations::Account: {fixed: [AccountName, Email, RoleName]}
RDS::DBCluster:
  is: [snapshots, snapshot-by-default]
  interrupt: [BackupRetentionPeriod, DBInstanceParameterGroupName, EngineLifecycleSupport, EngineVersion]
  stable: [Endpoint.Address, ReadEndpoint.Address]
  identity: [DBClusterResourceId]
  moves: {Endpoint.Port: [Port], MasterUserSecret.SecretArn: [ManageMasterUserPassword]}
  rules:
    - path: Properties/Engine
      when: edited
      unless: Properties/Engine=aurora-mysql
      effect: replace
      reason: &engine a database cannot be converted to this engine
RDS::DBInstance:
  is: [snapshots, snapshot-by-default]
  snapshotunless: DBClusterIdentifier
  interrupt: [DBInstanceClass, DomainAuthSecretArn, DomainDnsIps, DomainFqdn, DomainOu, EngineLifecycleSupport,
    EngineVersion, Port]
  stable: [Endpoint.Address, Endpoint.HostedZoneId, InstanceCreateTime]
  identity: [DbiResourceId]
  moves: {Endpoint.Port: [Port], MasterUserSecret.SecretArn: [ManageMasterUserPassword]}
  rules:
    # These follow AWS's published handler. It keeps the database when a snapshot identifier is removed, whereas the
    # reference says that it is made anew, so that change stays conditional.
    - {path: Properties/DBSnapshotIdentifier, when: edited, effect: replace, reason: &restore
        restoring from another snapshot makes a new database without the present data}
    - {path: Properties/DBSnapshotIdentifier, when: added, effect: replace, reason: *restore}
    - {path: Properties/DBClusterSnapshotIdentifier, when: edited, effect: replace, reason: *restore}
    - {path: Properties/DBClusterSnapshotIdentifier, when: added, effect: replace, reason: *restore}
    - path: Properties/Engine
      when: edited
      unless: Properties/Engine=aurora-mysql|oracle-ee-cdb|oracle-se2|oracle-se2-cdb
      effect: replace
      reason: *engine
RDS::GlobalCluster: {interrupt: [EngineLifecycleSupport]}
Redshift::Cluster: {is: [snapshots], stable: [Endpoint.Address], moves: {Endpoint.Port: [Port]}}
RedshiftServerless::Namespace: {is: [stateful]}
Route53::HostedZone: {is: [shared-name], stable: [NameServers]}
Route53::RecordSet: {is: [outside-cloud-control], scope: [HostedZoneId, HostedZoneName, SetIdentifier, Type]}
Route53::RecordSetGroup: {is: [outside-cloud-control]}
S3::AccessPoint: {stable: [Alias, NetworkOrigin]}
S3::Bucket:
  interrupt: [VersioningConfiguration]
  identity: [DomainName, DualStackDomainName, RegionalDomainName, WebsiteURL]
S3Express::DirectoryBucket: {is: [stateful]}
S3Outposts::Bucket: {is: [stateful]}
S3Tables::Namespace: {ref: [Namespace]}
S3Tables::Table: {is: [stateful]}
S3Tables::TableBucket: {is: [stateful]}
S3Vectors::Index: {is: [stateful]}
S3Vectors::VectorBucket: {is: [stateful]}
SNS::Topic: {readable: [DisplayName]}
SNS::TopicPolicy: {is: [outside-cloud-control]}
SQS::QueuePolicy: {is: [outside-cloud-control]}
SSM::Document:
  rules:
    - {path: Properties/Attachments, if: Properties/UpdateMethod=NewVersion, effect: none}
    - {path: Properties/Content, if: Properties/UpdateMethod=NewVersion, effect: none}
    - {path: Properties/DocumentFormat, if: Properties/UpdateMethod=NewVersion, effect: none}
    - {path: Properties/TargetType, if: Properties/UpdateMethod=NewVersion, effect: none}
    - {path: Properties/VersionName, if: Properties/UpdateMethod=NewVersion, effect: none}
SageMaker::FeatureGroup: {is: [stateful]}
SageMaker::NotebookInstance: {is: [stateful], interrupt: [VolumeSizeInGB]}
ServiceCatalog::CloudFormationProvisionedProduct: {open: [Outputs.], moves: {RecordId: []}}
ServiceDiscovery::HttpNamespace: {fixed: [Tags]}
ServiceDiscovery::PrivateDnsNamespace: {fixed: [Tags], scope: [Vpc]}
ServiceDiscovery::PublicDnsNamespace: {fixed: [Tags]}
ServiceDiscovery::Service: {fixed: [Tags], scope: [DnsConfig, NamespaceId]}
Timestream::Database: {is: [stateful]}
Timestream::InfluxDBInstance: {is: [stateful]}
Timestream::Table: {is: [stateful]}
WAFv2::WebACL: {stable: [LabelNamespace]}
WorkSpaces::Workspace:
  is: [stateful]
  fixed: [BundleId, RootVolumeEncryptionEnabled, UserVolumeEncryptionEnabled, VolumeEncryptionKey]
