package sam

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/openapi"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

type apiProps struct {
	Name                   node `sam:"string|map,global,pass,given"`
	Description            node `sam:"string,pass,given"`
	Mode                   node `sam:"string,pass,given"`
	ApiKeySourceType       node `sam:"string,pass,given"`
	Policy                 node `sam:"string|map,pass,given"`
	SecurityPolicy         node `sam:"string,global,pass,given"`
	EndpointAccessMode     node `sam:"string,global,pass,given"`
	FailOnWarnings         node `sam:"bool,pass,given"`
	BinaryMediaTypes       node `sam:"list,global,pass"`
	MinimumCompressionSize node `sam:"int,global,pass"`
	EndpointConfiguration  node `sam:"string|map,global"`

	DefinitionBody            node `sam:"map"`
	DefinitionUri             node `sam:"string|map,global"`
	MergeDefinitions          node `sam:"bool,literal,global"`
	OpenApiVersion            node `sam:"string,global"`
	Cors                      node `sam:"string|map,global"`
	Auth, GatewayResponses    node `sam:"map,global"`
	Models                    node `sam:"map"`
	DisableExecuteApiEndpoint node `sam:"bool"`

	StageName                                  node `sam:"string|map,required"`
	CacheClusterEnabled, TracingEnabled        node `sam:"bool,global"`
	CacheClusterSize                           node `sam:"string,global"`
	Variables, AccessLogSetting, CanarySetting node `sam:"map,global"`
	MethodSettings                             node `sam:"list,global"`
	AlwaysDeploy                               node `sam:"bool,literal,global"`

	Domain        node `sam:"map,global"`
	Tags          node `sam:"map"`
	PropagateTags node `sam:"bool,global"`
}

var apiReferable = map[string]string{
	typeStage: "Stage", typeDeployment: "Deployment", typeDomain: "DomainName", typePrivateDomain: "DomainNameV2",
	typeUsagePlan: "UsagePlan", typeUsagePlanKey: "UsagePlanKey", typeAPIKey: "ApiKey",
}

var openAPIVersion = regexp.MustCompile(`^[23]\.\d(\.\d)?$`)

// restAPI is the expansion of an AWS::Serverless::Api.
type restAPI struct {
	*scope
	*apiProps
	doc *openapi.REST
}

func expandAPI(s *scope) {
	p, ok := decode[apiProps](s, "", s.src.props())
	if !ok {
		return
	}
	p.BinaryMediaTypes, p.Domain, p.Auth = s.resolve(p.BinaryMediaTypes), s.resolve(p.Domain), s.resolve(p.Auth)
	a := restAPI{s, p, s.restDocument(s.src)}
	if p.DefinitionUri.Given() && p.MergeDefinitions.Given() {
		s.fail(p.MergeDefinitions, "MergeDefinitions cannot be used with DefinitionUri")
	}
	if v := p.OpenApiVersion; v.Given() && !v.IsUnknown() && !openAPIVersion.MatchString(v.Text()) {
		s.fail(v, "OpenApiVersion must be a version such as 2.0 or 3.0.1")
	}
	props := pass(p, s.main(typeRestAPI).props)
	a.setEndpoint(props)
	a.editDefinition()
	definition := s.setDefinition(props, p.DefinitionBody, p.DefinitionUri)
	a.addDomain()
	stage := a.addStage(a.addDeployment(definition))
	a.addUsagePlan(stage)
	s.propagateTags(p.Tags, p.PropagateTags)
}

// setDefinition gives an API its Body or its BodyS3Location, and returns that.
func (s *scope) setDefinition(props, body, uri node) node {
	if !uri.Given() {
		props.Set("Body", body)
		return body
	}
	if body.Given() {
		s.fail(uri, "DefinitionUri and DefinitionBody cannot both be set")
	}
	location := s.definitionLocation(uri, tree.LegacyMap())
	props.Set("BodyS3Location", location)
	return location
}

// disableEndpoint is the one property that goes into a definition even when it is false.
const disableEndpoint = "DisableExecuteApiEndpoint"

// canEdit reports whether the property v is given, and the API has a definition that it can go into.
func (s *scope) canEdit(v node, name string, f flavor) bool {
	if !v.Given() && (v == nil || name != disableEndpoint) {
		return false
	}
	switch body := definitionOf(s.src); {
	case f.canEdit(body):
		return true
	case body.IsUnknown() || s.hasMacro(body):
		s.note(v, "the DefinitionBody is not known, so what %s adds to it is not seen", name)
	case body.Given():
		s.fail(v, "%s needs a DefinitionBody that is an OpenAPI document, with its version and paths", name)
	default:
		s.fail(v, "%s needs a DefinitionBody; it cannot go into a DefinitionUri", name)
	}
	return false
}

func (a restAPI) setEndpoint(props node) {
	kind, config := a.EndpointConfiguration, obj().At(a.EndpointConfiguration)
	switch partition := a.cfg.Partition; {
	case kind.Get("Type").Given():
		if kind.Has("VPCEndpointIds") && kind.Has("VpcEndpointIds") {
			a.fail(kind, "EndpointConfiguration cannot have both VPCEndpointIds and VpcEndpointIds")
		}
		if kind.Has("VPCEndpointIds") || kind.Has("VpcEndpointIds") {
			config.Set("VpcEndpointIds", kind.Get("VPCEndpointIds").Or(kind.Get("VpcEndpointIds")).OrNull())
		}
		config.Set("IpAddressType", kind.Raw("IpAddressType"))
		kind = kind.Get("Type")
	case kind.Given():
	case partition == "aws":
		return
	default:
		kind = str("REGIONAL") // the default, EDGE, is in no other partition
	}
	props.Set("EndpointConfiguration", config.Set("Types", list(kind))).
		Set("Parameters", obj().At(kind).Set("endpointConfigurationTypes", kind))
}

func (a restAPI) editDefinition() {
	edit := func(v node, name string, change func()) bool {
		ok := a.canEdit(v, name, restFlavor)
		if ok {
			a.doc.Edit(change)
		}
		return ok
	}
	// These may go into every path.
	authorizer := a.Auth.Get("Authorizers").Get(a.Auth.Get("DefaultAuthorizer").Text())
	spread := list(a.Cors, a.Auth.Get("ResourcePolicy"), authorizer)
	if !a.afford(a.DefinitionBody.Get("paths").Len(), spread.At(a.at)) {
		return
	}
	edit(a.Cors, "Cors", a.addCORS)
	if edit(a.Auth, "Auth", a.addAuth) {
		a.upgrade()
	}
	edit(a.GatewayResponses, "GatewayResponses", a.addGatewayResponses)
	if a.DefinitionBody.Given() {
		edit(a.BinaryMediaTypes, "BinaryMediaTypes", func() { a.doc.SetBinaryMediaTypes(a.BinaryMediaTypes) })
	}
	if edit(a.Models, "Models", a.addModels) {
		a.upgrade()
	}
	edit(a.DisableExecuteApiEndpoint, disableEndpoint, func() { a.doc.DisableEndpoint(a.DisableExecuteApiEndpoint) })
	a.upgrade()
}

// upgrade is not idempotent: each call wraps the headers of a preflight response once more, as in AWS.
func (a restAPI) upgrade() {
	if written := a.DefinitionBody.Get("openapi"); a.cfg.Toggles[ToggleOpenAPIVersion] {
		a.doc.Upgrade(cmp.Or(written, a.OpenApiVersion))
	} else {
		a.doc.Upgrade(cmp.Or(a.OpenApiVersion, written))
	}
}

type corsProps struct{ AllowMethods, AllowHeaders, AllowOrigin, MaxAge, AllowCredentials node }

func (a restAPI) addCORS() {
	const anyOrigin = "'*'"
	p := &corsProps{AllowOrigin: a.Cors}
	if a.Cors.IsMap() && !a.Cors.IsDynamic() {
		if p, _ = decode[corsProps](a.scope, "Cors", a.Cors); !a.Cors.Has("AllowOrigin") {
			p.AllowOrigin = str(anyOrigin)
		}
	}
	if p.AllowCredentials.IsTrue() && p.AllowOrigin.Is(anyOrigin) {
		a.fail(a.Cors, "Cors cannot allow credentials from every origin; set AllowOrigin")
	}
	a.doc.AddCORS(openapi.CORS{
		Origin: p.AllowOrigin, Headers: p.AllowHeaders, Methods: p.AllowMethods, MaxAge: p.MaxAge,
		Credentials: p.AllowCredentials.IsTrue(),
	})
}

func (a restAPI) addModels() {
	for name, schema := range a.Models.Fields() {
		if !schema.Get("type").Given() {
			a.fail(schema, "Models.%s must be a schema with a type", name)
		}
		a.doc.AddModel(a.Models.Key(name), schema)
	}
}

type responseProps struct{ ResponseParameters, ResponseTemplates, StatusCode node }

type responseParameters struct {
	Headers, Paths, QueryStrings node `sam:"map,notnull"`
}

var statusCode = regexp.MustCompile(`^\d{1,3}$`)

func (a restAPI) addGatewayResponses() {
	responses := tree.LegacyMap()
	for kind, config := range a.GatewayResponses.Fields() {
		path := "GatewayResponses." + kind
		p, _ := decode[responseProps](a.scope, path, config)
		given, _ := decode[responseParameters](a.scope, path+".ResponseParameters", p.ResponseParameters.Or(nil))
		parameters := tree.LegacyMap()
		add := func(place string, group node) {
			for key, v := range group.Fields() {
				parameters.Put(group.Key(key).Derive("gatewayresponse."+place+"."+key), v)
			}
		}
		add("header", given.Headers)
		add("path", given.Paths)
		add("querystring", given.QueryStrings)
		response := tree.LegacyMap().At(config).Set("responseParameters", parameters).
			Set("responseTemplates", p.ResponseTemplates.Or(obj()))
		if p.StatusCode != nil {
			code := str(p.StatusCode.Printed()).At(p.StatusCode).Holding(p.StatusCode)
			if p.StatusCode.Given() && !statusCode.MatchString(code.Text()) {
				a.fail(code, "%s.StatusCode must be a number of up to three digits", path)
			}
			response.SetGiven("statusCode", code)
		}
		responses.Put(a.GatewayResponses.Key(kind), response)
	}
	for kind, response := range responses.Fields() {
		a.doc.AddGatewayResponse(responses.Key(kind), response)
	}
}

// addDeployment adds a deployment whose logical id changes with whatever calls for a new one.
func (a restAPI) addDeployment(definition node) *resource {
	inputs := []string{definition.Printed()}
	if a.OpenApiVersion.Given() {
		inputs = append(inputs, a.OpenApiVersion.Printed())
	}
	if a.Domain.Given() {
		inputs = append(inputs, a.Domain.JSON())
	}
	var names strings.Builder
	for _, name := range a.src.functionNames {
		names.WriteString(name.Printed())
	}
	if names.Len() > 0 {
		inputs = append(inputs, names.String())
	}
	switch {
	case !a.AlwaysDeploy.Given():
		a.noteGuess(list(a.Domain, a.Auth, a.BinaryMediaTypes).Append(a.src.functionNames...), "the deployment")
	case a.cfg.Now.IsZero():
		a.note(a.AlwaysDeploy, "with AlwaysDeploy, every update also replaces the deployment, which is not shown")
	default:
		inputs = []string{strconv.FormatInt(a.cfg.Now.Unix(), 10)}
	}
	hash := sha(strings.Join(inputs, "||"))
	r := a.child(a.id+"Deployment"+hash[:shortDigest], typeDeployment)
	r.props.SetText("Description", "RestApi deployment id: "+hash).Set("RestApiId", tree.Ref(a.id))
	if !a.OpenApiVersion.Given() {
		r.props.SetText("StageName", "Stage")
	}
	return r
}

// stageID returns the logical id of an API's stage.
func (s *scope) stageID(name node) string {
	switch text := idText(name); {
	case !name.IsString():
		return s.id + "Stage"
	case isAlphanumeric(text):
		return s.id + text + "Stage"
	}
	return s.id + "Stage" + digest(name)
}

func (a restAPI) addStage(deployment *resource) *resource {
	r := a.child(a.stageID(a.StageName), typeStage)
	r.props.Set("DeploymentId", deployment.ref()).Set("RestApiId", tree.Ref(a.id)).Set("StageName", a.StageName).
		Set("CacheClusterEnabled", a.CacheClusterEnabled).Set("CacheClusterSize", a.CacheClusterSize).
		Set("Variables", a.Variables).Set("MethodSettings", a.MethodSettings).Set("AccessLogSetting", a.AccessLogSetting).
		Set("CanarySetting", a.CanarySetting).Set("TracingEnabled", a.TracingEnabled)
	if a.Tags != nil {
		r.props.Set("Tags", tagList(a.Tags))
	}
	return r
}
