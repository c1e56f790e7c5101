package sam

import (
	"cmp"
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/openapi"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

// v2StageProps are what the stage of an HTTP or a WebSocket API takes as it is.
type v2StageProps struct {
	StageVariables, AccessLogSettings, DefaultRouteSettings, RouteSettings node `sam:"map,global,pass"`
}

type httpAPIProps struct {
	v2StageProps
	Name                          node
	Description                   node `sam:"string"`
	StageName, DefinitionUri      node `sam:"string|map"`
	DefinitionBody                node `sam:"map"`
	Auth, Domain, Tags            node `sam:"map,global"`
	CorsConfiguration             node `sam:"bool|map,global"`
	FailOnWarnings, PropagateTags node `sam:"bool,global"`
	DisableExecuteApiEndpoint     node `sam:"bool"`
}

const httpCreator = "httpapi:createdBy"

var v2Referable = map[string]string{typeV2Stage: "Stage", typeV2Domain: "DomainName"}

// httpAPI is the expansion of an AWS::Serverless::HttpApi.
type httpAPI struct {
	*scope
	*httpAPIProps
}

func expandHTTPAPI(s *scope) {
	p, ok := decode[httpAPIProps](s, "", s.src.props())
	if !ok {
		return
	}
	p.CorsConfiguration, p.Domain = s.resolve(p.CorsConfiguration), s.resolve(p.Domain)
	props := s.main(typeV2API).props.SetGiven("FailOnWarnings", p.FailOnWarnings)
	httpAPI{s, p}.editDefinition()
	s.setDefinition(props, p.DefinitionBody, p.DefinitionUri)

	name := p.StageName.Or(str(openapi.DefaultPath))
	id := s.stageID(name)
	if name.Is(openapi.DefaultPath) {
		id = s.id + "ApiGatewayDefaultStage"
	}
	stage := s.addV2Stage(id, name, p.Tags, &p.v2StageProps)
	s.addV2Domain(p.Domain, p.Tags.Or(createdBy(httpCreator)), stage, s.recordSets)
}

func (s *scope) addV2Stage(id string, name, tags node, p *v2StageProps) *resource {
	r := s.child(id, typeV2Stage)
	r.props.Set("ApiId", tree.Ref(s.id)).Set("StageName", name)
	pass(p, r.props).Set("Tags", tags).Set("AutoDeploy", tree.Bool(true))
	return r
}

func (a httpAPI) editDefinition() {
	edit := func(v node, name string, change func(*openapi.HTTP)) {
		if a.canEdit(v, name, httpFlavor) {
			change(a.httpDocument(a.src))
		}
	}
	edit(a.CorsConfiguration, "CorsConfiguration", a.addCORS)
	edit(a.Auth, "Auth", a.addAuth)
	if openapi.IsHTTP(a.DefinitionBody) {
		a.Tags = a.Tags.Or(obj()).Update(createdBy(httpCreator))
	}
	edit(a.Tags, "Tags", func(d *openapi.HTTP) {
		for key, v := range a.Tags.Fields() {
			d.AddTag(key, v)
		}
	})
	edit(a.DisableExecuteApiEndpoint, disableEndpoint, func(d *openapi.HTTP) {
		d.DisableEndpoint(a.DisableExecuteApiEndpoint)
	})
	info := a.DefinitionBody.Get("info")
	edit(a.Name, "Name", func(*openapi.HTTP) {
		if !info.Get("title").Equal(tree.Ref("AWS::StackName")) {
			a.fail(a.Name, "Name cannot be set with a DefinitionBody of your own; set its info.title")
		}
		info.Set("title", a.Name)
	})
	edit(a.Description, "Description", func(*openapi.HTTP) {
		if info != nil && !info.IsMap() || info.Get("description").Given() {
			a.fail(a.Description, "Description needs the DefinitionBody's info to be a map with no description")
		}
		a.DefinitionBody.Ensure("info", obj()).Set("description", a.Description)
	})
	// API Gateway warns of a path that does not start with a slash.
	if paths := a.DefinitionBody.Get("paths"); a.FailOnWarnings.Given() {
		paths.Set("/"+openapi.DefaultPath, paths.Raw(openapi.DefaultPath)).Delete(openapi.DefaultPath)
	}
}

type httpCORSProps struct {
	AllowOrigins, AllowHeaders, AllowMethods, ExposeHeaders node `sam:"pass,given"`

	MaxAge           node `sam:"pass"`
	AllowCredentials node
}

func (a httpAPI) addCORS(d *openapi.HTTP) {
	config := a.CorsConfiguration
	if config.IsBool() {
		config = obj().Set("AllowOrigins", tree.Strings("*"))
	}
	if config.IsDynamic() {
		d.AddCORS(config)
		return
	}
	p, _ := decode[httpCORSProps](a.scope, "CorsConfiguration", config)
	settings := pass(p, obj())
	if p.AllowCredentials.IsTrue() {
		settings.Set("AllowCredentials", p.AllowCredentials)
		if p.AllowOrigins.Equal(tree.Strings("*")) {
			a.fail(config, "CorsConfiguration cannot allow credentials from every origin")
		}
	}
	if p.AllowOrigins.IsDynamic() && p.AllowOrigins.IsMap() {
		settings = p.AllowOrigins // AWS's transform takes the function for the whole configuration
	}
	d.AddCORS(settings)
}

type httpAuthProps struct{ Authorizers, DefaultAuthorizer, EnableIamAuthorizer node }

type httpAuthorizerProps struct {
	JwtConfiguration, IdentitySource node
	AuthorizationScopes              node `sam:"list,literal"`

	FunctionArn, FunctionInvokeRole, Identity, AuthorizerPayloadFormatVersion, EnableSimpleResponses node

	EnableFunctionDefaultPermissions node `sam:"bool,literal"`
}

func (a httpAPI) addAuth(d *openapi.HTTP) {
	p, _ := decode[httpAuthProps](a.scope, "Auth", a.Auth)
	schemes := obj()
	if p.EnableIamAuthorizer.IsTrue() {
		schemes.Set(openapi.IAM, keyScheme(str("Authorization")).SetText(authTypeKey, "awsSigv4"))
	}
	a.expectGiven(p.Authorizers, "Auth.Authorizers", "map")
	for name, config := range p.Authorizers.Fields() {
		schemes.Set(name, a.authorizer(name, config).At(config))
	}
	for name, scheme := range schemes.Fields() {
		d.AddScheme(name, scheme)
	}
	if name := p.DefaultAuthorizer; !name.IsNoValue() && a.isDefaultAuthorizer(name, schemes) {
		d.DefaultAuthorizer(name, cmp.Or(p.Authorizers.Get(name.Text()).Get("AuthorizationScopes"), list()))
	}
}

// authorizer returns an authorizer's security scheme.
func (a httpAPI) authorizer(name string, config node) node {
	s := a.part(a.id, "authorizer "+name, config)
	p, _ := pick[httpAuthorizerProps](s, "", config)
	refuse := func(kind string, keys ...string) {
		for _, key := range keys {
			if config.Get(key) != nil {
				s.fail(config.Get(key), "%s is only for a %s authorizer", key, kind)
			}
		}
	}
	if config.Has("OpenIdConnectUrl") {
		s.fail(config.Raw("OpenIdConnectUrl"), "OpenIdConnectUrl is no longer supported; use JwtConfiguration")
	}
	if !s.expectGiven(p.JwtConfiguration, "JwtConfiguration", "map") {
		refuse("JWT", "AuthorizationScopes", "IdentitySource")
		return s.lambdaScheme(name, p)
	}
	refuse("Lambda", "FunctionArn", "FunctionInvokeRole", "Identity", "AuthorizerPayloadFormatVersion",
		"EnableSimpleResponses", "EnableFunctionDefaultPermissions")
	if !p.IdentitySource.Given() {
		s.fail(nil, "IdentitySource is required")
	}
	jwt := obj().At(p.JwtConfiguration)
	for key, v := range p.JwtConfiguration.Fields() {
		jwt.Set(strings.ToLower(key), v)
	}
	return obj().SetText("type", "oauth2").
		Set(authorizerKey, obj().SetText("type", "jwt").Set("jwtConfiguration", jwt).Set("identitySource", p.IdentitySource))
}

func (s *scope) lambdaScheme(name string, p *httpAuthorizerProps) node {
	if !p.FunctionArn.Given() || !p.AuthorizerPayloadFormatVersion.Given() {
		s.fail(nil, "it needs a JwtConfiguration, or a FunctionArn and an AuthorizerPayloadFormatVersion")
	}
	if p.EnableFunctionDefaultPermissions.Given() {
		s.permitAuthorizer(name, p.FunctionArn, anyPartition)
	}
	details := obj().SetText("type", "request").Set("authorizerUri", s.authorizerURI(p.FunctionArn)).
		Set("authorizerCredentials", invokeRole(p.FunctionInvokeRole)).
		Set("authorizerPayloadFormatVersion", p.AuthorizerPayloadFormatVersion).
		SetGiven("enableSimpleResponses", p.EnableSimpleResponses)
	if s.expectGiven(p.Identity, "Identity", "map") {
		details.Set("authorizerResultTtlInSeconds", p.Identity.Get("ReauthorizeEvery")).
			Set("identitySource", s.identitySources(p.Identity, "$request.", "$"))
	}
	return keyScheme(str("Unused")).Set(authorizerKey, details)
}
