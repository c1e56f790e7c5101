package sam

import (
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/openapi"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

// webSocketAPIProps are what the API itself takes as they are.
type webSocketAPIProps struct {
	Name, Description                                  node `sam:"string,pass"`
	RouteSelectionExpression                           node `sam:"string,required,global,pass"`
	ApiKeySelectionExpression, IpAddressType           node `sam:"string,global,pass"`
	DisableExecuteApiEndpoint, DisableSchemaValidation node `sam:"bool,global,pass"`
}

type webSocketProps struct {
	webSocketAPIProps
	v2StageProps
	Routes         node `sam:"map,required"`
	StageName      node `sam:"string|map"`
	Auth           node `sam:"map"`
	Domain, Tags   node `sam:"map,global"`
	PropagateTags  node `sam:"bool,global"`
	FailOnWarnings node `sam:"bool,global"` // accepted, and not used
}

type webSocketRouteProps struct {
	FunctionArn        node `sam:"required"`
	IntegrationTimeout node
	RequestParameters  node `sam:"pass,given"`

	ApiKeyRequired, ModelSelectionExpression, OperationName node `sam:"pass"`
	RequestModels, RouteResponseSelectionExpression         node `sam:"pass"`
}

type webSocketAuthProps struct {
	AuthType       node `sam:"required"`
	AuthArn, Name  node
	IdentitySource node `sam:"pass"`
	InvokeRole     node `sam:"pass=AuthorizerCredentialsArn"`
}

const (
	connectRoute     = "$connect"
	customAuth       = "CUSTOM"
	webSocketStage   = "default"
	webSocketCreator = "websocketapi:createdBy"
)

// webSocketAPI is the expansion of an AWS::Serverless::WebSocketApi.
type webSocketAPI struct {
	*scope
	*webSocketProps
}

func expandWebSocketAPI(s *scope) {
	p, ok := decode[webSocketProps](s, "", s.src.props())
	if !ok {
		return
	}
	p.Auth, p.Domain, p.Routes = s.resolve(p.Auth), s.resolve(p.Domain), s.resolve(p.Routes)
	if p.StageName == nil {
		p.StageName = str(webSocketStage)
	}
	a := webSocketAPI{s, p}
	a.check()
	a.dropAttributes()

	tags, memberTags := obj().At(p.Tags).Update(p.Tags).Update(createdBy(webSocketCreator)), createdBy(webSocketCreator)
	if p.PropagateTags.Given() {
		memberTags = tags
	}
	pass(&p.webSocketAPIProps, s.main(typeV2API).props.SetText("Name", s.id)).
		SetText("ProtocolType", "WEBSOCKET").Set("Tags", tags)
	routes := a.addRoutes()
	stage := s.addV2Stage(a.stageID(), p.StageName, memberTags, &p.v2StageProps)
	if p.RouteSettings.Given() && routes != nil {
		stage.dependsOn(routes...)
	}
	// As in AWS, each WebSocket API writes its hosted zone's group anew.
	s.addV2Domain(p.Domain, memberTags, stage, map[string]*resource{})
}

func (a webSocketAPI) check() {
	if a.IpAddressType != nil && !a.IpAddressType.IsDynamic() {
		a.oneOf(a.IpAddressType, "IpAddressType", "ipv4", "dualstack")
	}
	if !a.Routes.Given() {
		a.fail(a.Routes, "Routes needs at least one route")
	}
	if a.Auth.Given() && !a.Routes.Has(connectRoute) && !a.mayWait(a.Routes) {
		a.fail(a.Auth, "Auth guards the route %s, which Routes lacks", connectRoute)
	}
	if tls := a.Domain.Get("MutualTlsAuthentication"); tls.Given() {
		a.fail(tls, "the domain of a WebSocket API cannot have MutualTlsAuthentication")
	}
	if a.StageName.Is(openapi.DefaultPath) {
		a.fail(a.StageName, "the stage of a WebSocket API cannot be named $default")
	}
}

// dropAttributes keeps the source's attributes, DependsOn apart, from all that it makes, as AWS's transform does.
func (a webSocketAPI) dropAttributes() {
	for _, name := range inherited {
		if v := a.src.body.Get(name); v != nil {
			a.note(v, "%s has no effect: AWS's transform leaves it off a WebSocket API", name)
		}
	}
	for _, name := range attributes {
		a.src.body.Delete(name)
	}
}

func (a webSocketAPI) stageID() string {
	switch {
	case a.StageName.Is(webSocketStage):
		return a.id + "DefaultStage"
	case a.StageName.IsString():
		return a.id + idText(a.StageName) + "Stage"
	}
	return a.id + "Stage"
}

// addRoutes returns the logical ids of the routes.
func (a webSocketAPI) addRoutes() (ids []string) {
	if a.putOff(a.Routes, "Routes") {
		return nil
	}
	for key, config := range a.Routes.Fields() {
		word := key
		if key == connectRoute || key == "$disconnect" || key == openapi.DefaultPath {
			word = key[1:]
		}
		switch {
		case a.isMacro(key):
			a.note(config, "%s has not run, so the routes that it adds are not seen", key)
		case !isAlphanumeric(word):
			a.fail(config, "the route key %s must be letters and digits, or $connect, $disconnect or $default", key)
		default:
			id := a.id + strings.ToUpper(word[:1]) + strings.ToLower(word[1:])
			ids = append(ids, a.addRoute(a.part(id, "route "+key, config), key, config).id)
		}
	}
	return ids
}

func (a webSocketAPI) addRoute(s *scope, key string, config node) *resource {
	p, _ := pick[webSocketRouteProps](s, "", config)
	if p.RequestParameters.Given() && key != connectRoute {
		s.fail(p.RequestParameters, "only %s takes RequestParameters", connectRoute)
	}
	route := s.child(s.id+"Route", "AWS::ApiGatewayV2::Route")
	integration := s.child(s.id+"Integration", "AWS::ApiGatewayV2::Integration")
	pass(p, route.props.Set("ApiId", tree.Ref(a.id)).SetText("RouteKey", key)).
		Set("Target", join("/", str("integrations"), integration.ref()))
	integration.props.Set("ApiId", tree.Ref(a.id)).SetText("IntegrationType", "AWS_PROXY").
		Set("IntegrationUri", functionURI(anyPartition, "FunctionArn", p.FunctionArn)).
		Set("TimeoutInMillis", p.IntegrationTimeout)
	s.permit(s.id+"Permission", p.FunctionArn, "apigateway.amazonaws.com").props.Set("SourceArn", a.routeARN(key))
	if key == connectRoute && a.Auth.Given() {
		a.part(a.id, "Auth", a.Auth).guardConnect(route, a.Auth)
	}
	return route
}

func (a webSocketAPI) routeARN(key string) node {
	stage, variables := a.StageName, obj()
	if !stage.IsString() {
		stage = str("${__StageName__}")
		variables.Set("__StageName__", a.StageName)
	}
	arn := localARN(anyPartition, "execute-api", "${"+a.id+".ApiId}/"+stage.Text()+"/"+key)
	return tree.Sub(stage.Derive(arn), variables)
}

func (s *scope) guardConnect(route *resource, auth node) {
	p, ok := pick[webSocketAuthProps](s, "", auth)
	kind := p.AuthType
	if kind.IsString() {
		kind = kind.Derive(strings.ToUpper(kind.Text()))
	}
	route.props.Set("AuthorizationType", kind)
	if !ok || !s.oneOf(kind, "AuthType", openapi.None, openapi.IAM, customAuth) {
		return
	}
	switch {
	case kind.Is(customAuth) && !p.AuthArn.Given():
		s.fail(nil, "the AuthType CUSTOM needs an AuthArn")
	case !kind.Is(customAuth) && auth.Len() > 1:
		s.fail(nil, "only the AuthType CUSTOM takes other settings")
	case !kind.Equal(p.AuthType):
		s.note(kind, "AuthType is not in capitals, so AWS's transform leaves %s open to all", connectRoute)
		route.props.SetText("AuthorizationType", openapi.None)
	case kind.Is(customAuth):
		route.props.Set("AuthorizerId", s.addConnectAuthorizer(p).ref())
	}
}

func (s *scope) addConnectAuthorizer(p *webSocketAuthProps) *resource {
	r := s.child(s.id+"ConnectAuthorizer", "AWS::ApiGatewayV2::Authorizer")
	pass(p, r.props.Set("ApiId", tree.Ref(s.id)).Set("Name", p.Name.Or(str(r.id)))).
		SetText("AuthorizerType", "REQUEST").Set("AuthorizerUri", functionURI(anyPartition, "AuthArn", p.AuthArn))
	if !p.InvokeRole.Given() {
		s.permitAuthorizer("", p.AuthArn, anyPartition)
	}
	return r
}
