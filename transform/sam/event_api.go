package sam

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/openapi"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

// routeProps are what every event on an API has.
type routeProps struct {
	Path, Method node `sam:"string,required"`
	Stage        node `sam:"string"`
	Auth         node `sam:"map"`
}

func (p *routeProps) route() openapi.Route {
	return openapi.Route{Path: p.Path, Method: p.Method.Derive(strings.ToLower(p.Method.Text()))}
}

// trimmedPath returns the path without a slash at its end.
func (p *routeProps) trimmedPath() string {
	return cmp.Or(strings.TrimSuffix(p.Path.Text(), "/"), p.Path.Text())
}

type apiEventProps struct {
	routeProps
	RestApiId            node `sam:"string,required"`
	RequestModel         node `sam:"map"`
	RequestParameters    node `sam:"list"`
	TimeoutInMillis      node `sam:"int"`
	ResponseTransferMode node `sam:"string"`
}

type machineAPIProps struct {
	routeProps
	RestApiId               node `sam:"string,required"`
	UnescapeMappingTemplate node `sam:"bool,literal"`
}

// restEvent is an event on a REST API.
type restEvent struct {
	event
	api   *source
	route openapi.Route
	auth  node
	stage node
}

func (e event) onREST(p *routeProps, apiID node) (r restEvent, ok bool) {
	r = restEvent{event: e, api: e.apiNamed(apiID), route: p.route(), auth: p.Auth}
	if r.api == nil {
		e.fail(apiID, "RestApiId must be a Ref to an %s in this template", typeAPI)
		return r, false
	}
	if props := r.api.body.Raw("Properties"); props != nil {
		r.ofAPI().expect(props, "Properties", "map")
	}
	switch r.stage = r.api.props().Get("StageName"); {
	case !r.stage.IsString():
		r.stage = str("Stage")
	case !r.stage.Given():
		r.ofAPI().fail(r.stage, "StageName cannot be empty")
	}
	return r, true
}

func (r restEvent) ofAPI() *scope { return r.expander.scope(r.api) }

// permitRoute lets API Gateway invoke the function for what follows the stage in an ARN.
func (e event) permitRoute(id, partition string, api, route node) {
	arn := route.Derive(localARN(partition, "execute-api", "${__ApiId__}/${__Stage__}"+route.Text()))
	e.permit(id, e.target.ref(), "apigateway.amazonaws.com").props.
		Set("SourceArn", tree.Sub(arn, obj().Set("__ApiId__", api).SetText("__Stage__", "*")))
}

// invocationURI returns the text, for an Fn::Sub, of the URI at which API Gateway invokes a function.
func invocationURI(partition, variable string, streams bool) string {
	version, action := "2015-03-31", "invocations"
	if streams {
		version, action = "2021-11-15", "response-streaming-invocations"
	}
	return "arn:" + partition + ":apigateway:${AWS::Region}:lambda:path/" + version +
		"/functions/${" + variable + "}/" + action
}

// functionURI returns an Fn::Sub of the invocation URI, with the function's ARN as the variable.
func functionURI(partition, variable string, arn node) node {
	return tree.Sub(str(invocationURI(partition, variable, false)), obj().Set(variable, arn))
}

func (e event) integration(partition string, streams bool) openapi.Lambda {
	variable := e.target.id
	if e.target.typ == typeLambda {
		variable += ".Arn"
	}
	uri := str(invocationURI(partition, variable, streams)).Legacy(e.target.typ == typeLambda)
	return openapi.Lambda{URI: tree.Sub(uri, nil), Condition: e.condition(), Streams: streams}
}

func (e event) api(p *apiEventProps) {
	r, ok := e.onREST(&p.routeProps, p.RestApiId)
	if !ok {
		return
	}
	if name := e.resolve(e.target.name.Clone().DeepCopied()); name.Given() {
		r.api.functionNames = append(r.api.functionNames, name)
	}
	route := p.Path.Derive("/" + openapi.Verb(p.Method.Text()) + openapi.Wildcard(p.trimmedPath()))
	e.permitRoute(e.id+"Permission"+idSuffix(r.stage), e.cfg.Partition, p.RestApiId, route)
	if definitionOf(r.api) == nil {
		return
	}
	d := e.restDocument(r.api)
	if r.api.props().Get("MergeDefinitions").Given() {
		own := openapi.NewREST(openapi.RESTSkeleton(), e.definitionReporter(r.api))
		own.Edit(func() { r.integrate(own, p) })
		d.Merge(r.route, own)
	} else if isManaged(r.api) {
		d.Edit(func() { r.integrate(d, p) })
	}
	has := func(key string) bool { return p.Auth.Get(key).Given() }
	if has("OverrideApiAuth") {
		if !has("Authorizer") && !has("ApiKeyRequired") && !has("ResourcePolicy") {
			e.fail(p.Auth, "OverrideApiAuth needs an Authorizer, ApiKeyRequired or a ResourcePolicy")
		}
		d.Edit(func() { r.authorize(d) })
	}
}

// isFree reports whether no other event has the route. It is a mistake if one does.
func (e event) isFree(d interface{ HasIntegration(openapi.Route) bool }, route openapi.Route) bool {
	taken := d.HasIntegration(route)
	if taken {
		e.fail(route.Path, "another event already has the method %s on the path %s", route.Method, route.Path)
	}
	return !taken
}

func (r restEvent) integrate(d *openapi.REST, p *apiEventProps) {
	if !r.isFree(d, r.route) {
		return
	}
	lambda := r.integration(r.cfg.Partition, p.ResponseTransferMode.Is("RESPONSE_STREAM"))
	lambda.Credentials = r.credentials()
	d.AddLambda(r.route, lambda)
	r.authorize(d)
	d.SetIntegration(r.route, "timeoutInMillis", p.TimeoutInMillis)
	r.addModel(d, p.RequestModel)
	r.addParameters(d, p.RequestParameters)
}

// credentials returns the role with which API Gateway invokes the function on a route that IAM guards, or nil.
func (r restEvent) credentials() node {
	apiAuth := r.api.props().Get("Auth")
	r.ofAPI().expectGiven(apiAuth, "Auth", "map")
	authorizer := apiAuth.Get("DefaultAuthorizer")
	if r.auth.Given() {
		authorizer = r.auth.Get("Authorizer")
	}
	if !authorizer.Is(openapi.IAM) {
		return nil
	}
	switch role := cmp.Or(r.auth.Raw("InvokeRole"), apiAuth.Raw("InvokeRole")); {
	case role == nil || role.Is("CALLER_CREDENTIALS"):
		return str("arn:" + r.cfg.Partition + ":iam::*:user/*")
	case role.Is(openapi.None):
		return nil
	default:
		return role.Or(nil)
	}
}

func (r restEvent) authorize(d *openapi.REST) {
	if !r.auth.Given() {
		return
	}
	apiAuth := r.ofAPI().resolve(r.api.props().Get("Auth"))
	name, scopes, key := r.auth.Get("Authorizer"), r.auth.Get("AuthorizationScopes"), r.auth.Get("ApiKeyRequired")
	if r.expectGiven(scopes, "Auth.AuthorizationScopes", "list") && !name.Given() {
		r.fail(scopes, "Auth.AuthorizationScopes needs Auth.Authorizer")
	}
	if name.Given() {
		r.ofAPI().expectGiven(apiAuth.Get("Authorizers"), "Auth.Authorizers", "map")
		if authorizer := r.authorizerOf(r.api, name, true); authorizer != nil {
			scopes = cmp.Or(scopes, authorizer.Get("AuthorizationScopes"))
		} else {
			scopes = nil
		}
		d.Authorize(r.route, standIn(name, ""), cmp.Or(scopes, list()))
	}
	if key != nil {
		if !key.Given() && !apiAuth.Get("ApiKeyRequired").Given() {
			r.fail(key, "Auth.ApiKeyRequired can be false only if the API requires a key")
		}
		d.RequireAPIKey(r.route, key.Given())
	}
	if rules := r.auth.Get("ResourcePolicy"); r.expectGiven(rules, "Auth.ResourcePolicy", "map") {
		d.AddPolicy(rules, r.route.Path, r.stage)
		d.AddCustomStatements(rules)
	}
}

// authorizerOf returns the API's definition of the authorizer that an event names. A built-in one has none.
func (e event) authorizerOf(api *source, name node, hasIAM bool) node {
	auth := api.props().Get("Auth")
	authorizer := auth.Get("Authorizers").Get(name.Text())
	switch {
	case name.Is(openapi.None):
		if !auth.Get("DefaultAuthorizer").Given() {
			e.fail(name, "Auth.Authorizer can be NONE only if the API has a DefaultAuthorizer")
		}
		return nil
	case e.putOff(name, "Auth.Authorizer"):
	case !name.IsString():
		e.fail(name, "Auth.Authorizer must be a plain string")
	case authorizer.Given():
		e.expander.scope(api).expect(authorizer, "Auth.Authorizers."+name.String(), "map")
	case !hasIAM || !name.Is(openapi.IAM):
		e.fail(name, "the API %s has no authorizer %s", api.id, name)
	}
	return authorizer
}

func (r restEvent) addModel(d *openapi.REST, config node) {
	name, body, parameters := config.Get("Model"), config.Get("ValidateBody"), config.Get("ValidateParameters")
	if !name.Given() {
		return
	}
	if !name.IsString() || !r.api.props().Get("Models").Get(name.Text()).Given() {
		r.fail(name, "RequestModel.Model must name one of the Models of the API %s", r.api.id)
		return
	}
	d.AddRequestModel(r.route, name, config.Get("Required"))
	if body != nil && !body.IsBool() || parameters != nil && !parameters.IsBool() {
		r.fail(config, "RequestModel's ValidateBody and ValidateParameters must be true or false")
	} else if body != nil || parameters != nil {
		d.AddValidator(r.route, body.IsTrue(), parameters.IsTrue())
	}
}

type parameterProps struct{ Required, Caching node }

var requestParameter = regexp.MustCompile(`^method\.request\.(querystring|path|header)\.`)

func (r restEvent) addParameters(d *openapi.REST, parameters node) {
	if parameters.IsMap() {
		r.fail(parameters, "RequestParameters must be a list")
	}
	for _, name := range parameters.Items() {
		p := new(parameterProps)
		if key, settings := name.First(); settings != nil {
			p, _ = decode[parameterProps](r.scope, "RequestParameters."+key, settings)
			name = name.Key(key).At(name)
		}
		if !requestParameter.MatchString(name.Text()) {
			r.fail(name, "each of RequestParameters must be named as method.request.{querystring, path or header}.NAME")
			continue
		}
		d.AddParameter(r.route, name, cmp.Or(p.Required, tree.Bool(false)), p.Caching.Given())
	}
}

func (e event) machineAPI(p *machineAPIProps) {
	role := e.starterRole("apigateway")
	r, ok := e.onREST(&p.routeProps, p.RestApiId)
	if !ok || !isManaged(r.api) {
		return
	}
	r.stage = p.Stage // AWS's transform does not look up the API's for a state machine
	input := `$util.escapeJavaScript($input.json('$'))`
	if p.UnescapeMappingTemplate.Given() {
		input += `.replaceAll("\\'","'")`
	}
	request := sub(`{"input": "` + input + `", "stateMachineArn": "${` + e.target.id + `}"}`)
	d := e.restDocument(r.api)
	d.Edit(func() {
		if e.isFree(d, r.route) {
			d.AddStateMachine(r.route, role, request, e.condition())
			r.authorize(d)
		}
	})
}
