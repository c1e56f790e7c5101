package sam

import (
	"path"
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

type functionProps struct {
	FunctionName                 node `sam:"string|map,pass,given"`
	Description                  node `sam:"global,pass"`
	Handler                      node `sam:"global,pass"`
	Runtime                      node `sam:"global,pass"`
	MemorySize                   node `sam:"global,pass"`
	Timeout                      node `sam:"global,pass"`
	Role                         node `sam:"string,pass"`
	VpcConfig                    node `sam:"global,pass"`
	Environment                  node `sam:"map:map,global,pass"`
	KmsKeyArn                    node `sam:"global,pass"`
	Layers                       node `sam:"list:string/map,global,pass"`
	ReservedConcurrentExecutions node `sam:"global,pass"`
	FileSystemConfigs            node `sam:"global,pass"`
	CodeSigningConfigArn         node `sam:"global,pass"`
	PackageType                  node `sam:"pass"`
	ImageConfig                  node `sam:"pass"`
	Architectures                node `sam:"global,pass"`
	SnapStart                    node `sam:"map,global,pass"`
	EphemeralStorage             node `sam:"global,pass"`
	RuntimeManagementConfig      node `sam:"global,pass"`
	LoggingConfig                node `sam:"global,pass"`
	RecursiveLoop                node `sam:"global,pass"`
	FunctionScalingConfig        node `sam:"map,global,pass,given"`
	PublishToLatestPublished     node `sam:"global,pass"`
	TenancyConfig                node `sam:"global,pass"`
	DurableConfig                node `sam:"map,global,pass"`

	CodeUri, SourceKMSKeyArn node `sam:"global"`
	InlineCode, ImageUri     node

	AssumeRolePolicyDocument node `sam:"map,global"`
	Policies                 node `sam:"string|map|list:string/map"`
	RolePath                 node `sam:"global"`
	PermissionsBoundary      node `sam:"string,global"`

	AutoPublishAlias              node `sam:"string,global"`
	AutoPublishCodeSha256         node `sam:"string"`
	AutoPublishAliasAllProperties node `sam:"bool,literal,global"`
	VersionDescription            node
	VersionDeletionPolicy         node `sam:"global"`
	ProvisionedConcurrencyConfig  node `sam:"global"`
	DeploymentPreference          node `sam:"map,global"`

	CapacityProviderConfig node `sam:"map,global"`
	DeadLetterQueue        node `sam:"map,global"`
	EventInvokeConfig      node `sam:"map,global"`
	Events                 node `sam:"map"`
	FunctionUrlConfig      node `sam:"map,global"`
	Tags                   node `sam:"map,global"`
	PropagateTags          node `sam:"bool,global"`
	Tracing                node `sam:"string|map,global"`
}

var functionReferable = map[string]string{
	typeAlias: "Alias", typeVersion: "Version", typeTopic: "DestinationTopic", typeQueue: "DestinationQueue",
}

// function is the expansion of an AWS::Serverless::Function.
type function struct {
	*scope
	*functionProps
	lambda, alias *resource
	role          role
	traced        bool
}

func expandFunction(s *scope) {
	p, ok := decode[functionProps](s, "", s.src.props())
	if !ok {
		return
	}
	f := &function{scope: s, functionProps: p, role: s.draftRole(s.id+"Role", "lambda")}
	f.checkCombinations()
	f.addLambda()
	f.fillRole()
	if p.AutoPublishAlias.Given() {
		f.addAlias()
	}
	f.addURL()
	f.addDeploymentPreference()
	f.addInvokeConfig()
	f.grant(f.role, p.Policies)
	f.chooseRole()
	f.addEvents(p.Events, f.target())
	f.propagateTags(p.Tags, p.PropagateTags)
}

func (f *function) checkCombinations() {
	props := f.src.props()
	for _, name := range []string{"ProvisionedConcurrencyConfig", "VpcConfig"} {
		if f.CapacityProviderConfig != nil && props.Get(name) != nil {
			f.fail(props.Get(name), "%s cannot be used with CapacityProviderConfig", name)
		}
	}
	if f.FunctionScalingConfig != nil && f.CapacityProviderConfig == nil {
		f.fail(f.FunctionScalingConfig, "FunctionScalingConfig needs CapacityProviderConfig")
	}
	if f.VersionDeletionPolicy != nil && f.AutoPublishAlias == nil {
		f.fail(f.VersionDeletionPolicy, "VersionDeletionPolicy needs AutoPublishAlias")
	}
	if f.ProvisionedConcurrencyConfig.Given() && !f.AutoPublishAlias.Given() {
		f.fail(f.ProvisionedConcurrencyConfig, "ProvisionedConcurrencyConfig needs AutoPublishAlias")
	}
	if f.VersionDeletionPolicy != nil && !f.VersionDeletionPolicy.IsDynamic() {
		f.oneOf(f.VersionDeletionPolicy, "VersionDeletionPolicy", "Delete", "Retain")
	}
	if f.TenancyConfig.Given() {
		f.checkTenancy()
	}
}

func (f *function) checkTenancy() {
	props := f.src.props()
	for _, name := range []string{"ProvisionedConcurrencyConfig", "FunctionUrlConfig", "SnapStart"} {
		if props.Get(name).Given() {
			f.fail(props.Get(name), "%s cannot be used with TenancyConfig", name)
		}
	}
	for name, event := range f.Events.Fields() {
		if !event.Get("Type").Is("Api", "HttpApi") {
			f.fail(event, "event %s: with TenancyConfig, only Api and HttpApi events work", name)
		}
	}
}

func (f *function) addLambda() {
	f.lambda = f.main(typeLambda)
	f.checkReservedTags(f.Tags)
	props := pass(f.functionProps, f.lambda.props.Set("Code", f.artifact()))
	props.Set("Tags", tagList(createdBy(creatorTag), f.Tags))
	f.traced = f.Tracing.Given() && !f.resolve(f.Tracing).Is("Disabled")
	if f.traced {
		props.Set("TracingConfig", obj().At(f.Tracing).Set("Mode", f.Tracing))
	}
	if f.DeadLetterQueue.Given() {
		props.Set("DeadLetterConfig", obj().At(f.DeadLetterQueue).Set("TargetArn", f.DeadLetterQueue.Get("TargetArn")))
	}
	if f.CapacityProviderConfig.Given() {
		props.Set("CapacityProviderConfig", f.capacityConfig(f.CapacityProviderConfig))
	}
}

// artifact returns the function's Code.
func (f *function) artifact() node {
	unsure := f.PackageType.Given() && !f.oneOf(f.PackageType, "PackageType", "Zip", "Image")
	if f.PackageType.Is("Image") || unsure && f.ImageUri != nil {
		return obj().At(f.ImageUri).Set("ImageUri", f.image())
	}
	if (!f.Runtime.Given() || !f.Handler.Given()) && !f.hasMacro(f.src.props()) {
		f.fail(nil, "Runtime and Handler are required, unless PackageType is Image")
	}
	if f.ImageConfig.Given() {
		f.fail(f.ImageConfig, "ImageConfig needs the PackageType Image")
	}
	code := obj().At(f.InlineCode).Set("ZipFile", f.InlineCode)
	if f.InlineCode == nil {
		code = f.code(f.CodeUri, "CodeUri")
	}
	return code.SetGiven("SourceKMSKeyArn", f.SourceKMSKeyArn)
}

// image returns the function's ImageUri. One that has yet to be built goes by the path of its Dockerfile.
func (f *function) image() node {
	if f.Handler.Given() || f.Runtime.Given() || f.Layers.Given() {
		f.fail(f.PackageType, "an image takes no Runtime, Handler or Layers")
	}
	build := f.src.body.Get("Metadata")
	folder, file := build.Get("DockerContext"), build.Get("Dockerfile")
	if !f.ImageUri.Given() {
		unbuilt := f.localArtifact(nil, "ImageUri")
		return folder.Derive(path.Join(unbuilt.Text(), folder.Text(), file.Text())).Holding(file)
	}
	// Packaging keeps the Metadata, and leaves a URI that starts with the registry.
	if folder != nil && f.ImageUri.IsString() && !strings.Contains(f.ImageUri.Text(), ".dkr.ecr.") {
		f.note(f.ImageUri, "ImageUri names a local image, so changes to the code in it are not seen")
	}
	return f.ImageUri
}

func (f *function) fillRole() {
	f.role.props.Set("AssumeRolePolicyDocument", f.AssumeRolePolicyDocument).Set("Path", f.RolePath).
		Set("PermissionsBoundary", f.PermissionsBoundary).Set("Tags", tagList(createdBy(creatorTag), f.Tags))
	if f.DurableConfig.Given() {
		f.role.attach(f.awsPolicy("service-role/AWSLambdaBasicDurableExecutionRolePolicy"))
	} else {
		f.role.attach(f.awsPolicy("service-role/AWSLambdaBasicExecutionRole"))
	}
	if f.traced {
		f.role.attach(f.awsPolicy(f.tracingPolicy()))
	}
	if f.VpcConfig.Given() {
		f.role.attach(f.awsPolicy("service-role/AWSLambdaVPCAccessExecutionRole"))
	}
	if !f.DeadLetterQueue.Given() {
		return
	}
	kind, arn, action := f.DeadLetterQueue.Get("Type"), f.DeadLetterQueue.Get("TargetArn"), "sqs:SendMessage"
	if !kind.Given() || !arn.Given() {
		f.fail(f.DeadLetterQueue, "DeadLetterQueue needs a Type and a TargetArn")
	} else if f.oneOf(kind, "DeadLetterQueue.Type", "SQS", "SNS") && kind.Is("SNS") {
		action = "sns:Publish"
	}
	f.role.embed(inlinePolicy("DeadLetterQueuePolicy", versioned(document(allow(str(action), arn)))))
}

// chooseRole adds the generated role if the function has none, or has none in a branch of an Fn::If.
func (f *function) chooseRole() {
	arn := f.role.arn()
	if f.Role != nil {
		args := f.ifArguments(f.Role)
		f.resolve(args)
		condition, then, otherwise := args.Index(0), args.Index(1), args.Index(2)
		switch {
		case then.IsNoValue() && otherwise.IsNoValue():
		case then.IsNoValue():
			arn = tree.If(condition, arn, otherwise)
			f.role.body.Set("Condition", condition)
		case otherwise.IsNoValue():
			arn = tree.If(condition, then, arn)
			f.define("NOT"+condition.Text(), not(condition).At(f.Role))
			f.role.body.SetText("Condition", "NOT"+condition.Text())
		default:
			return
		}
	}
	f.lambda.props.Set("Role", arn.At(f.Role))
	f.add(f.role.resource)
}

// invoked returns what events and URLs invoke: the alias if there is one.
func (f *function) invoked() *resource {
	if f.alias != nil {
		return f.alias
	}
	return f.lambda
}

func (f *function) target() target {
	return target{resource: f.invoked(), role: f.role, name: f.FunctionName}
}
