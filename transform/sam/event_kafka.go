package sam

import (
	"cmp"
	"regexp"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

func (e event) msk(p *streamProps) {
	statements := e.registryAccess(p.SchemaRegistryConfig)
	for _, config := range p.SourceAccessConfigurations.Items() {
		if config.Get("Type").Is("CLIENT_CERTIFICATE_TLS_AUTH") && config.Get("URI").Given() {
			statements = append(statements, readSecret(config.Get("URI")))
		}
	}
	source := poller{managed: "AWSLambdaMSKExecutionRole", kafkaKey: "AmazonManagedKafkaEventSourceConfig"}
	if statements != nil {
		source.inline = inlinePolicy("MSKExecutionRolePolicy", document(statements...))
	}
	e.stream(p, source)
}

func (e event) kafka(p *pollProps) {
	if !p.KafkaBootstrapServers.Given() {
		e.fail(nil, "KafkaBootstrapServers is required")
	}
	if p.Topics.Len() != 1 && !p.Topics.IsUnknown() {
		e.fail(p.Topics, "Topics must have exactly one topic")
	}
	statements := append(e.clusterAccess(p.SourceAccessConfigurations), e.decrypt(p.SecretsManagerKmsKeyId))
	policy := versioned(document(append(statements, e.registryAccess(p.SchemaRegistryConfig)...)...))
	e.poll(p, poller{
		inline: inlinePolicy("SelfManagedKafkaExecutionRolePolicy", policy), kafkaKey: "SelfManagedKafkaEventSourceConfig",
	})
}

// clusterAccess returns the statements that let Lambda reach a self-managed cluster.
func (e event) clusterAccess(configs node) (statements []node) {
	if !configs.IsList() || !configs.Given() {
		e.fail(configs, "SourceAccessConfigurations must be a list, and not empty")
	}
	var secret node
	var subnet, group, authority bool
	for _, config := range configs.Items() {
		uri := config.Get("URI")
		switch config.Get("Type").Text() {
		case "VPC_SUBNET":
			subnet = true
		case "VPC_SECURITY_GROUP":
			group = true
		case "SERVER_ROOT_CA_CERTIFICATE":
			authority = true
		case "SASL_SCRAM_256_AUTH", "SASL_SCRAM_512_AUTH", "BASIC_AUTH", "CLIENT_CERTIFICATE_TLS_AUTH":
			if secret != nil {
				e.fail(config, "SourceAccessConfigurations has more than one way to authenticate")
			}
			secret = uri
		default:
			e.fail(config, "each of SourceAccessConfigurations needs a Type that self-managed Kafka has")
		}
		if !uri.Given() || !uri.IsString() && !uri.IsDynamic() {
			e.fail(config, "each of SourceAccessConfigurations needs a URI, which is a string")
		}
	}
	if secret != nil {
		statements = append(statements, readSecret(secret))
	}
	if authority {
		statements = append(statements, readSecret(secret)) // AWS's transform names the same secret again
	}
	if subnet != group {
		e.fail(configs, "SourceAccessConfigurations needs both VPC_SUBNET and VPC_SECURITY_GROUP, or neither")
	} else if subnet {
		statements = append(statements, joinVPC())
	}
	return statements
}

type registryProps struct {
	SchemaRegistryURI, EventRecordFormat node `sam:"required"`

	SchemaValidationConfigs node `sam:"list,literal,required"`
	AccessConfigs           node `sam:"list:map,literal"`
}

var glueRegistry = regexp.MustCompile(`^arn(?:[^:]*:){5}registry/([^:]*)`)

// registryAccess returns the statements that let Lambda read a schema registry.
func (e event) registryAccess(config node) (statements []node) {
	if !config.Given() {
		return nil
	}
	p, ok := pick[registryProps](e.scope, "SchemaRegistryConfig", config)
	if !ok || !e.oneOf(p.EventRecordFormat, "SchemaRegistryConfig.EventRecordFormat", "JSON", "SOURCE") {
		return nil
	}
	for _, access := range p.AccessConfigs.Items() {
		if !access.Has("Type") || !access.Has("URI") {
			e.fail(access, "each of SchemaRegistryConfig.AccessConfigs needs a Type and a URI")
		}
		statements = append(statements, readSecret(access.Get("URI")))
	}
	uri := e.resolve(p.SchemaRegistryURI.Clone())
	uri = cmp.Or(uri.Get("Fn::Sub"), uri)
	if match := glueRegistry.FindStringSubmatch(uri.Text()); match != nil {
		schemas := tree.Sub(uri.Derive(localARN(anyPartition, "glue", "schema/"+match[1]+"/*")), nil)
		statements = append(statements,
			allowAll(p.SchemaRegistryURI, "glue:GetRegistry"), allowAll(list(schemas), "glue:GetSchemaVersion"))
	}
	return statements
}
