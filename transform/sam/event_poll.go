package sam

// pollProps are what every event that Lambda polls for has.
type pollProps struct {
	BatchSize                      node `sam:"int,pass"`
	MaximumBatchingWindowInSeconds node `sam:"int,pass"`
	MaximumRetryAttempts           node `sam:"int,pass"`
	MaximumRecordAgeInSeconds      node `sam:"int,pass"`
	ParallelizationFactor          node `sam:"int,pass"`
	TumblingWindowInSeconds        node `sam:"int,pass"`

	Enabled, BisectBatchOnFunctionError                               node `sam:"bool,pass"`
	StartingPosition, StartingPositionTimestamp, KmsKeyArn            node `sam:"pass"`
	Topics, Queues, SourceAccessConfigurations, FunctionResponseTypes node `sam:"list,pass"`
	FilterCriteria, ScalingConfig, ProvisionedPollerConfig            node `sam:"map,pass"`
	MetricsConfig, LoggingConfig                                      node `sam:"map,pass"`

	DestinationConfig                       node `sam:"map,pass,given"`
	SchemaRegistryConfig                    node `sam:"map"`
	KafkaBootstrapServers                   node `sam:"list"`
	SecretsManagerKmsKeyId, ConsumerGroupId node `sam:"string"`
}

type streamProps struct {
	pollProps
	Stream node `sam:"required"`
}

type sqsProps struct {
	pollProps
	Queue node `sam:"required"`
}

// poller is what one kind of polled source needs.
type poller struct {
	arn      node
	managed  string // the policy that lets Lambda read it, if AWS has one
	inline   node
	kafkaKey string // where the mapping takes Kafka's settings
}

func (e event) sqs(p *sqsProps) {
	e.poll(&p.pollProps, poller{arn: p.Queue, managed: "AWSLambdaSQSQueueExecutionRole"})
}

func (e event) kinesis(p *streamProps) { e.stream(p, poller{managed: "AWSLambdaKinesisExecutionRole"}) }

func (e event) dynamoDB(p *streamProps) {
	e.stream(p, poller{managed: "AWSLambdaDynamoDBExecutionRole"})
}

func (e event) stream(p *streamProps, source poller) {
	if p.StartingPosition == nil {
		e.fail(nil, "StartingPosition is required")
	}
	source.arn = p.Stream
	e.poll(&p.pollProps, source)
}

// poll adds the event source mapping, lets the function's role use the source, and returns the mapping's properties.
func (e event) poll(p *pollProps, source poller) node {
	props := e.child(e.id, typeMapping).props.Set("FunctionName", e.target.ref()).Set("EventSourceArn", source.arn)
	pass(p, props)
	if filter := p.FilterCriteria; filter.Given() && !filter.IsDynamic() && (filter.Len() > 1 || !filter.Has("Filters")) {
		e.fail(filter, "FilterCriteria takes Filters and nothing else")
	}
	if p.KafkaBootstrapServers.Given() {
		endpoints := obj().Set("KafkaBootstrapServers", p.KafkaBootstrapServers)
		props.Set("SelfManagedEventSource", obj().Set("Endpoints", endpoints))
	}
	if source.kafkaKey != "" {
		props.SetGiven(source.kafkaKey,
			obj().SetGiven("ConsumerGroupId", p.ConsumerGroupId).SetGiven("SchemaRegistryConfig", p.SchemaRegistryConfig))
	} else if p.ConsumerGroupId.Given() {
		e.fail(p.ConsumerGroupId, "ConsumerGroupId is only for Kafka")
	}
	if source.managed != "" {
		e.target.role.attach(e.awsPolicy("service-role/" + source.managed))
	}
	e.target.role.embedNew(source.inline)
	e.target.role.embedNew(e.failurePolicy(p.DestinationConfig))
	return props
}

// failurePolicy returns the policy for where failed batches go. It takes out the Type, which only SAM knows.
func (e event) failurePolicy(config node) node {
	if !config.Given() || config.IsUnknown() {
		return nil
	}
	onFailure := config.Get("OnFailure")
	kind := onFailure.Get("Type")
	if !e.expect(onFailure, "DestinationConfig.OnFailure", "map") || !kind.Given() {
		return nil
	}
	e.oneOf(kind, "DestinationConfig.OnFailure.Type", "SQS", "SNS", "S3", "Kafka")
	onFailure.Delete("Type")
	return sendPolicy(kind.Text(), e.id, onFailure.Get("Destination"))
}
