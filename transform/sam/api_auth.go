package sam

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/openapi"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

const (
	authorizerKey = "x-amazon-apigateway-authorizer"
	authTypeKey   = "x-amazon-apigateway-authtype"
)

type authProps struct {
	Authorizers, DefaultAuthorizer, InvokeRole, ApiKeyRequired, ResourcePolicy, UsagePlan node
	AddDefaultAuthorizerToCorsPreflight, AddApiKeyRequiredToCorsPreflight                 node
}

type authorizerProps struct {
	UserPoolArn, FunctionArn, FunctionPayloadType, FunctionInvokeRole, Identity node

	AuthorizationScopes               node `sam:"list,literal"`
	DisableFunctionDefaultPermissions node `sam:"bool,literal"`
}

func (a restAPI) addAuth() {
	p, _ := decode[authProps](a.scope, "Auth", a.Auth)
	schemes := tree.LegacyMap()
	if p.DefaultAuthorizer.Is(openapi.IAM) {
		schemes.Put(p.DefaultAuthorizer, keyScheme(str("Authorization")).SetText(authTypeKey, "awsSigv4"))
	}
	a.expectGiven(p.Authorizers, "Auth.Authorizers", "map")
	for name, config := range p.Authorizers.Fields() {
		schemes.Put(p.Authorizers.Key(name), a.authorizer(name, config).At(config))
	}
	for name, scheme := range schemes.Fields() {
		a.doc.AddScheme(schemes.Key(name), scheme)
	}
	if name := p.DefaultAuthorizer; schemes.Given() && a.isDefaultAuthorizer(name, schemes) {
		scopes := cmp.Or(p.Authorizers.Get(name.Text()).Get("AuthorizationScopes"), list())
		a.doc.DefaultAuthorizer(name, scopes, schemes, trueUnlessSet(a.Auth, "AddDefaultAuthorizerToCorsPreflight"))
	}
	if p.ApiKeyRequired.Given() {
		a.doc.DefaultAPIKey(trueUnlessSet(a.Auth, "AddApiKeyRequiredToCorsPreflight"))
	}
	if a.expectGiven(p.ResourcePolicy, "Auth.ResourcePolicy", "map") {
		for _, path := range a.doc.Paths() {
			a.doc.AddPolicy(p.ResourcePolicy, path, a.StageName)
		}
		a.doc.AddCustomStatements(p.ResourcePolicy)
	}
}

// isDefaultAuthorizer reports whether a DefaultAuthorizer is given and can be applied.
func (s *scope) isDefaultAuthorizer(name, schemes node) bool {
	switch {
	case !name.Given():
	case name.IsString() && schemes.Has(name.Text()):
		return true
	case !s.putOff(name, "Auth.DefaultAuthorizer"):
		s.fail(name, "Auth.DefaultAuthorizer must be the name of one of Auth.Authorizers")
	}
	return false
}

func keyScheme(header node) node {
	return tree.LegacyMap().SetText("type", "apiKey").Set("name", header).SetText("in", "header")
}

// authorizer returns an authorizer's security scheme, and lets API Gateway invoke its function.
func (a restAPI) authorizer(name string, config node) node {
	s := a.part(a.id, "authorizer "+name, config)
	p, _ := pick[authorizerProps](s, "", config)
	s.expectGiven(p.Identity, "Identity", "map")
	if p.FunctionPayloadType != nil {
		s.oneOf(p.FunctionPayloadType, "FunctionPayloadType", "TOKEN", "REQUEST")
	}
	if p.FunctionArn.Given() && !p.DisableFunctionDefaultPermissions.Given() {
		s.permitAuthorizer(name, p.FunctionArn, s.cfg.Partition)
	}
	byRequest, ttl := p.FunctionPayloadType.Is("REQUEST"), p.Identity.Get("ReauthorizeEvery")
	var sources node
	if byRequest {
		sources = s.identitySources(p.Identity, "method.request.", "")
		if seconds, err := strconv.Atoi(ttl.Text()); !sources.Given() && (err != nil || seconds > 0) {
			s.fail(p.Identity, "Identity needs Headers, QueryStrings, StageVariables or Context, unless ReauthorizeEvery is 0")
		}
	}
	scheme, details := keyScheme(p.Identity.Get("Header").Or(str("Authorization"))), tree.LegacyMap()
	if p.UserPoolArn.Given() {
		scheme.SetText(authTypeKey, "cognito_user_pools")
		details.SetText("type", "cognito_user_pools").Set("providerARNs", p.UserPoolArn.AsList())
	} else {
		scheme.SetText(authTypeKey, "custom")
		details.SetText("type", "token").Set("authorizerUri", s.authorizerURI(p.FunctionArn)).
			Set("authorizerResultTtlInSeconds", ttl).Set("authorizerCredentials", invokeRole(p.FunctionInvokeRole))
	}
	if byRequest && !p.UserPoolArn.Given() {
		scheme.SetText("name", "Unused")
		details.SetText("type", "request").SetGiven("identitySource", joinSources(sources))
	} else {
		details.SetGiven("identityValidationExpression", p.Identity.Get("ValidationExpression"))
	}
	return scheme.Set(authorizerKey, details)
}

func invokeRole(v node) node {
	if v.Is(openapi.None) {
		return nil
	}
	return v.Or(nil)
}

func (s *scope) authorizerURI(function node) node {
	return functionURI(s.cfg.Partition, "__FunctionArn__", function.OrNull())
}

func (s *scope) permitAuthorizer(name string, function node, partition string) {
	arn := str(localARN(partition, "execute-api", "${__ApiId__}/authorizers/*"))
	s.permit(s.id+name+"AuthorizerPermission", function, "apigateway.amazonaws.com").props.
		Set("SourceArn", tree.Sub(arn, obj().Set("__ApiId__", tree.Ref(s.id))))
}

// identitySources lists what an Identity names. The prefixes are for what is in the request, and for the rest.
func (s *scope) identitySources(identity node, request, other string) node {
	sources := list()
	for _, group := range [][2]string{
		{"Headers", request + "header."}, {"QueryStrings", request + "querystring."},
		{"StageVariables", other + "stageVariables."}, {"Context", other + "context."},
	} {
		names := identity.Get(group[0])
		s.expectGiven(names, "Identity."+group[0], "list:string")
		for _, name := range names.Items() {
			sources.Append(name.Derive(group[1] + name.Printed()))
		}
	}
	return sources
}

func joinSources(sources node) node {
	var texts []string
	mark := sources.Index(0)
	for _, source := range sources.Items() {
		texts, mark = append(texts, source.Text()), mark.Holding(source)
	}
	return mark.Derive(strings.Join(texts, ", "))
}
