package sam

import (
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/openapi"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

type webSocketProps struct {
	v2StageProps
	Name                      node `sam:"string"`
	Description               node `sam:"string"`
	RouteSelectionExpression  node `sam:"string,required,global"`
	ApiKeySelectionExpression node `sam:"string,global"`
	DisableExecuteApiEndpoint node `sam:"bool,global"`
	DisableSchemaValidation   node `sam:"bool,global"`
	IpAddressType             node `sam:"string,global"`
	Routes                    node `sam:"map,required"`
	StageName                 node `sam:"string|map"`
	Auth, Domain, Tags        node `sam:"map,global"`
	PropagateTags             node `sam:"bool,global"`
}

type webSocketRouteProps struct {
	FunctionArn        node `sam:"required"`
	IntegrationTimeout node

	ApiKeyRequired, ModelSelectionExpression, OperationName            node `sam:"pass"`
	RequestModels, RequestParameters, RouteResponseSelectionExpression node `sam:"pass"`
}

type webSocketAuthProps struct {
	AuthType       node `sam:"required"`
	AuthArn, Name  node
	IdentitySource node `sam:"pass"`
	InvokeRole     node `sam:"pass=AuthorizerCredentialsArn"`
}

const connectRoute = "$connect"

func expandWebSocketAPI(s *scope) {
	p, ok := decode[webSocketProps](s, "", s.src.props())
	if !ok {
		return
	}
	if p.IpAddressType != nil && !p.IpAddressType.IsDynamic() {
		s.oneOf(p.IpAddressType, "IpAddressType", "ipv4", "dualstack")
	}
	if !p.Routes.Given() {
		s.fail(p.Routes, "Routes needs at least one route")
	}
	if p.Auth.Given() && !p.Routes.Has(connectRoute) {
		s.fail(p.Auth, "Auth guards the route %s, which Routes lacks", connectRoute)
	}
	tags := obj().At(p.Tags).Update(p.Tags).Update(createdBy("websocketapi:createdBy"))
	s.main(typeV2API).props.Set("Name", p.Name.Or(str(s.id))).SetText("ProtocolType", "WEBSOCKET").
		Set("Description", p.Description).Set("RouteSelectionExpression", p.RouteSelectionExpression).
		Set("ApiKeySelectionExpression", p.ApiKeySelectionExpression).Set("IpAddressType", p.IpAddressType).
		Set("DisableExecuteApiEndpoint", p.DisableExecuteApiEndpoint).
		Set("DisableSchemaValidation", p.DisableSchemaValidation).Set("Tags", tags)

	name := p.StageName.Or(str("default"))
	id := s.stageID(name)
	if name.Is("default") {
		id = s.id + "DefaultStage"
	} else if name.Is(openapi.DefaultPath) {
		s.fail(name, "the stage of a WebSocket API cannot be named $default")
	}
	var routes []string
	for key, config := range p.Routes.Fields() {
		routes = append(routes, s.addWebSocketRoute(key, config, name, p.Auth).id)
	}
	stage := s.addV2Stage(id, name, tags, &p.v2StageProps)
	if p.RouteSettings.Given() {
		stage.dependsOn(routes...)
	}
	// As in AWS, each WebSocket API writes its hosted zone's group anew.
	s.addV2Domain(s.resolve(p.Domain), tags, stage, map[string]*resource{})
}

func (s *scope) addWebSocketRoute(key string, config, stage, auth node) *resource {
	word, api := strings.ToLower(alphanumeric(key)), tree.Ref(s.id)
	initial := min(1, len(word))
	r := s.part(s.id+strings.ToUpper(word[:initial])+word[initial:], "route "+key, config)
	p, _ := pick[webSocketRouteProps](r, "", config)
	if p.RequestParameters.Given() && key != connectRoute {
		r.fail(p.RequestParameters, "only %s takes RequestParameters", connectRoute)
	}
	route := r.child(r.id+"Route", "AWS::ApiGatewayV2::Route")
	integration := r.child(r.id+"Integration", "AWS::ApiGatewayV2::Integration")
	pass(p, route.props.Set("ApiId", api).SetText("RouteKey", key)).
		Set("Target", tree.Call("Fn::Join", list(str("/"), list(str("integrations"), integration.ref()))))
	integration.props.Set("ApiId", api).SetText("IntegrationType", "AWS_PROXY").
		Set("IntegrationUri", webSocketURI("FunctionArn", p.FunctionArn)).Set("TimeoutInMillis", p.IntegrationTimeout)

	var variables node
	if !stage.IsString() {
		stage, variables = str("${__StageName__}"), obj().Set("__StageName__", stage)
	}
	arn := stage.Derive(localARN(anyPartition, "execute-api", "${"+s.id+".ApiId}/"+stage.Text()+"/"+key))
	r.permit(r.id+"Permission", p.FunctionArn, "apigateway.amazonaws.com").props.Set("SourceArn", tree.Sub(arn, variables))
	if key == connectRoute && auth.Given() {
		s.part(s.id, "Auth", auth).guardConnect(route, auth)
	}
	return route
}

func webSocketURI(variable string, function node) node {
	return tree.Sub(str(invocationURI(anyPartition, variable)), obj().Set(variable, function))
}

func (s *scope) guardConnect(route *resource, auth node) {
	p, ok := pick[webSocketAuthProps](s, "", auth)
	if !ok || !s.oneOf(p.AuthType, "AuthType", openapi.None, openapi.IAM, "CUSTOM") {
		return
	}
	route.props.Set("AuthorizationType", p.AuthType)
	if !p.AuthType.Is("CUSTOM") {
		if auth.Len() > 1 {
			s.fail(nil, "only the AuthType CUSTOM takes other settings")
		}
		return
	}
	if !p.AuthArn.Given() {
		s.fail(nil, "the AuthType CUSTOM needs an AuthArn")
	}
	authorizer := s.child(s.id+"ConnectAuthorizer", "AWS::ApiGatewayV2::Authorizer")
	pass(p, authorizer.props.Set("ApiId", tree.Ref(s.id)).Set("Name", p.Name.Or(str(authorizer.id)))).
		SetText("AuthorizerType", "REQUEST").Set("AuthorizerUri", webSocketURI("AuthArn", p.AuthArn))
	route.props.Set("AuthorizerId", authorizer.ref())
	if !p.InvokeRole.Given() {
		s.permitAuthorizer("", p.AuthArn, anyPartition)
	}
}
