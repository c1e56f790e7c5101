package sam

import "github.com/cfnset/cfnset/transform/sam/internal/openapi"

type httpEventProps struct {
	routeProps
	ApiId, PayloadFormatVersion node `sam:"string"`
	TimeoutInMillis             node `sam:"int"`
	RouteSettings               node `sam:"map"`
}

func (e event) httpAPI(p *httpEventProps) {
	api := e.apiNamed(p.ApiId)
	if api == nil {
		return // the router has said so
	}
	if !definitionOf(api).Given() {
		e.permitHTTP(p)
		return
	}
	d, route := e.httpDocument(api), p.route()
	if p.trimmedPath() == openapi.DefaultPath || !d.AnswersByDefault(e.target.id) {
		e.permitHTTP(p)
	}
	if isManaged(api) && !e.isFree(d, route) {
		return
	}
	// An event may name a REST API too, whose hash shows the copies that AWS's transform makes around these edits.
	defer definitionOf(api).DeepCopied().DeepCopied()
	d.AddLambda(route, e.integration(anyPartition, false))
	if p.Auth.Given() {
		e.authorizeHTTP(d, api, route, p.Auth)
	}
	d.SetIntegration(route, "timeoutInMillis", p.TimeoutInMillis)
	d.AddPathParameters(route)
	d.SetIntegration(route, "payloadFormatVersion", p.PayloadFormatVersion)
}

func (e event) permitHTTP(p *httpEventProps) {
	path := openapi.HTTPWildcard(p.trimmedPath())
	route := "/" + openapi.Verb(p.Method.Text())
	switch {
	case path == openapi.DefaultPath:
	case path == "/"+openapi.DefaultPath && p.route().Method.Is("any"):
		route = path
	default:
		route += path
	}
	e.permitRoute(e.id+"Permission", anyPartition, p.ApiId, p.Path.Derive(route))
}

func (e event) authorizeHTTP(d *openapi.HTTP, api *source, route openapi.Route, auth node) {
	apiAuth := api.props().Raw("Auth")
	if apiAuth != nil && !e.expander.scope(api).expect(apiAuth, "Auth", "map") {
		return
	}
	name, scopes := auth.Get("Authorizer").Or(apiAuth.Get("DefaultAuthorizer")), auth.Get("AuthorizationScopes")
	if !name.Given() {
		e.fail(auth, "Auth needs an Authorizer, unless the API has a DefaultAuthorizer")
		return
	}
	e.expectGiven(scopes, "Auth.AuthorizationScopes", "list")
	scopes = scopes.Or(e.authorizerOf(api, name, apiAuth.Get("EnableIamAuthorizer").IsTrue()).Get("AuthorizationScopes"))
	if !scopes.Given() || name.Is(openapi.None, openapi.IAM) {
		scopes = list()
	}
	d.Authorize(route, standIn(name, ""), scopes)
}
