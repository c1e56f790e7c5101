package sam

import (
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

type graphQLProps struct {
	Name, Visibility, OwnerContact                           node `sam:"pass,given"`
	IntrospectionConfig, QueryDepthLimit, ResolverCountLimit node `sam:"pass,given"`

	XrayEnabled             node
	Auth                    node `sam:"map,literal,required"`
	SchemaInline, SchemaUri node `sam:"string,literal"`
	Logging                 node `sam:"map|bool,literal"`

	Tags, DataSources, Functions, Resolvers, ApiKeys, DomainName, Cache node `sam:"map,literal"`
}

type graphQLKey struct {
	ApiKeyId, Description node `sam:"pass"`
	ExpiresOn             node `sam:"pass=Expires"`
}

type graphQLCache struct {
	ApiCachingBehavior, Ttl, Type                     node `sam:"required,pass"`
	AtRestEncryptionEnabled, TransitEncryptionEnabled node `sam:"pass"`
}

type graphQLDomain struct {
	CertificateArn, DomainName node `sam:"required,pass"`
	Description                node `sam:"pass"`
}

type graphQLLogging struct {
	CloudWatchLogsRoleArn, ExcludeVerboseContent, FieldLogLevel node `sam:"pass,given"`
}

// graphQL is the expansion of an AWS::Serverless::GraphQLApi.
type graphQL struct {
	*scope
	apiID       node
	dataSources map[string]node // their names in AppSync, by their names here
	functions   map[string]node // their ids likewise
	none        *resource       // the data source that has no data, once a function needs it
	connectors  int
}

func expandGraphQLAPI(s *scope) {
	p, ok := pick[graphQLProps](s, "", s.src.props())
	if !ok {
		return
	}
	g := &graphQL{
		scope: s, apiID: tree.GetAtt(s.id, "ApiId"), dataSources: map[string]node{}, functions: map[string]node{},
	}
	api := pass(p, s.main(typeAppSyncAPI).props.SetText("Name", s.id))
	api.Set("XrayEnabled", s.flag(p.XrayEnabled, "XrayEnabled")).Set("LogConfig", g.logConfig(p.Logging)).
		Set("Tags", tagList(obj().Update(p.Tags).Update(createdBy("graphqlapi:createdBy"))))
	g.setAuth(api, p.Auth)

	if p.SchemaInline.Given() == p.SchemaUri.Given() {
		s.fail(p.SchemaUri, "exactly one of SchemaInline and SchemaUri must be set")
	}
	s.noteLocal(p.SchemaUri, "SchemaUri")
	g.member(s.id+"Schema", "GraphQLSchema", p.SchemaInline.Or(p.SchemaUri)).props.
		Set("Definition", p.SchemaInline).Set("DefinitionS3Location", p.SchemaUri)
	for name, config := range p.ApiKeys.Fields() {
		reshape[graphQLKey](s, "ApiKeys."+name, config, g.member(s.id+name, "ApiKey", config).props)
	}
	if p.Cache != nil {
		reshape[graphQLCache](s, "Cache", p.Cache, g.member(s.id+"ApiCache", "ApiCache", p.Cache).props)
	}
	if p.DomainName != nil {
		domain := s.peer(s.id+"DomainName", "AWS::AppSync::DomainName", s.src.body)
		reshape[graphQLDomain](s, "DomainName", p.DomainName, domain.props)
		g.member(s.id+"DomainNameApiAssociation", "DomainNameApiAssociation", p.DomainName).props.
			Set("DomainName", domain.ref())
	}
	g.addDataSources(p.DataSources)
	for name, config := range p.Functions.Fields() {
		g.addFunction(name, config)
	}
	for typeName, fields := range p.Resolvers.Fields() {
		s.expect(fields, "Resolvers."+typeName, "map")
		for name, config := range fields.Fields() {
			g.addResolver(typeName, name, config)
		}
	}
}

// reshape decodes v as a P, passes its properties to the map to, and returns that. If v is absent, so is the result.
func reshape[P any](s *scope, path string, v, to node) node {
	if v == nil {
		return nil
	}
	p, _ := decode[P](s, path, v)
	return pass(p, to)
}

// flag returns a boolean for any of the spellings that AWS's transform takes for one here.
func (s *scope) flag(v node, name string) node {
	if v == nil || v.IsUnknown() {
		return v
	}
	switch strings.ToLower(v.Text()) {
	case "true", "t", "yes", "y", "on", "1":
		return tree.Bool(true).At(v)
	case "false", "f", "no", "n", "off", "0":
		return tree.Bool(false).At(v)
	}
	s.fail(v, "%s must be true or false", name)
	return nil
}

// member adds an AppSync resource that belongs to the API.
func (g *graphQL) member(id, kind string, at node) *resource {
	r := g.peer(id, "AWS::AppSync::"+kind, g.src.body)
	r.props.Set("ApiId", g.apiID)
	r.body.At(at)
	return r
}

func (g *graphQL) addRole(id string) *resource {
	r := g.peer(id, typeRole, g.src.body)
	r.props.Set("AssumeRolePolicyDocument", trustPolicy("appsync"))
	return r
}

// connect adds what a connector with the given id would.
func (g *graphQL) connect(id string, source node, destinationType string, arn, permissions node) {
	c := connection{scope: g.part(id, "connector "+id, g.at), permissions: permissions}
	c.connect(source, obj().SetText("Type", destinationType).Set("Arn", arn))
}

func (g *graphQL) logConfig(v node) node {
	if v.IsBool() && !v.IsTrue() {
		return nil
	}
	config := obj().At(v).SetText("FieldLogLevel", "ALL")
	if v.IsMap() {
		reshape[graphQLLogging](g.scope, "Logging", v, config)
	}
	if !config.Has("CloudWatchLogsRoleArn") {
		r := g.addRole(g.id + "CloudWatchRole")
		policy := sub("arn:" + anyPartition + ":iam::aws:policy/service-role/AWSAppSyncPushToCloudWatchLogs")
		r.props.Set("ManagedPolicyArns", list(policy))
		config.Set("CloudWatchLogsRoleArn", r.arn())
	}
	return config
}

type graphQLAuthorizer struct {
	Type                                      node `sam:"required,pass=AuthenticationType"`
	LambdaAuthorizer, OpenIDConnect, UserPool node
}

type graphQLAuth struct {
	graphQLAuthorizer
	Additional node `sam:"list,literal"`
}

type lambdaAuthorizer struct {
	AuthorizerUri                                              node `sam:"required,pass"`
	AuthorizerResultTtlInSeconds, IdentityValidationExpression node `sam:"pass"`
}

type openIDAuthorizer struct {
	AuthTTL, ClientId, IatTTL, Issuer node `sam:"pass"`
}

type userPoolAuthorizer struct {
	UserPoolId                                 node `sam:"required,pass"`
	AppIdClientRegex, AwsRegion, DefaultAction node `sam:"pass"`
}

func (g *graphQL) setAuth(api, config node) {
	auth, _ := decode[graphQLAuth](g.scope, "Auth", config)
	g.authorize(api, "Auth", &auth.graphQLAuthorizer)
	others := list()
	for i, item := range auth.Additional.Items() {
		path, provider := "Auth.Additional."+strconv.Itoa(i), obj().At(item)
		p, _ := decode[graphQLAuthorizer](g.scope, path, item)
		g.authorize(provider, path, p)
		provider.Get("UserPoolConfig").Delete("DefaultAction")
		others.Append(provider)
	}
	api.SetGiven("AdditionalAuthenticationProviders", others)
}

// authorize sets one way to authenticate in the map to.
func (g *graphQL) authorize(to node, path string, p *graphQLAuthorizer) {
	lambda := reshape[lambdaAuthorizer](g.scope, path+".LambdaAuthorizer", p.LambdaAuthorizer, obj())
	openID := reshape[openIDAuthorizer](g.scope, path+".OpenIDConnect", p.OpenIDConnect, obj())
	pool := reshape[userPoolAuthorizer](g.scope, path+".UserPool", p.UserPool, obj())
	if list(lambda, openID, pool).Len() > 1 {
		g.fail(p.Type, "%s can have only one of LambdaAuthorizer, OpenIDConnect and UserPool", path)
	}
	set := func(name string, config node) {
		to.SetGiven(name+"Config", config)
		if config == nil {
			g.fail(p.Type, "%s needs %s for this Type", path, name)
		}
	}
	pass(p, to)
	switch p.Type.Text() {
	case "AWS_LAMBDA":
		set("LambdaAuthorizer", lambda)
		if arn := lambda.Get("AuthorizerUri"); arn != nil {
			g.connectors++
			api := obj().SetText("Type", typeAppSyncAPI).Set("Arn", tree.Ref(g.id)).Set("ResourceId", g.apiID)
			g.connect(g.id+"ToLambdaAuthConnector"+strconv.Itoa(g.connectors), api, typeLambda, arn, tree.Strings("Write"))
		}
	case "OPENID_CONNECT":
		set("OpenIDConnect", openID)
	case "AMAZON_COGNITO_USER_POOLS":
		set("UserPool", pool)
	default:
		g.oneOf(p.Type, path+".Type", "AWS_IAM", "API_KEY", "AWS_LAMBDA", "OPENID_CONNECT", "AMAZON_COGNITO_USER_POOLS")
	}
}
