package openapi

import (
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

const (
	gatewayResponsesKey = "x-amazon-apigateway-gateway-responses"
	validatorsKey       = "x-amazon-apigateway-request-validators"
)

// REST is the document of a REST API. Every change is made within [REST.Edit].
type REST struct {
	document
	checked bool

	// These join the document at the end of an edit, if they hold anything.
	schemes, responses, models node

	policy     node
	statements map[string]bool // the policy's, in canonical form
}

// RESTSkeleton returns the document of a REST API with no paths.
func RESTSkeleton() *tree.Node { return skeleton("swagger", "2.0") }

// IsREST reports whether root is a document that SAM can edit for a REST API.
func IsREST(root *tree.Node) bool {
	return root.Get("paths").IsMap() && (root.Get("swagger").Given() || IsVersion3(root.Get("openapi")))
}

// NewREST returns an editor that changes root in place.
func NewREST(root *tree.Node, report Reporter) *REST { return &REST{document: document{root, report}} }

// Edit runs a group of changes. AWS's transform copies the document before and after each, which shows in its order.
func (d *REST) Edit(change func()) {
	if !IsREST(d.root) {
		d.report(d.root, "it needs paths, and either swagger or an openapi version of the form 3.0.1")
		return
	}
	if !d.checked {
		d.checked = true
		for _, path := range d.Paths() {
			d.pathItems(path)
		}
	}
	d.root.DeepCopied()
	d.schemes = d.root.Get("securityDefinitions").Or(tree.LegacyMap())
	d.responses = d.root.Get(gatewayResponsesKey).Or(tree.LegacyMap())
	d.models = d.root.Get("definitions").Or(tree.LegacyMap())
	d.policy = d.root.Get(policyKey).Or(tree.LegacyMap())
	change()
	d.root.SetGiven("securityDefinitions", d.schemes).SetGiven(gatewayResponsesKey, d.responses).
		SetGiven("definitions", d.models).DeepCopied()
}

// Lambda is the integration of a function.
type Lambda struct {
	URI, Credentials, Condition *tree.Node
	Streams                     bool
}

// AddLambda has a function answer the route.
func (d *REST) AddLambda(r Route, l Lambda) {
	d.integrate(r, "aws_proxy", l.Condition, func(_, integration node) {
		integration.Set("uri", tree.When(l.Condition, l.URI.Clone()))
		if l.Streams {
			integration.SetText("responseTransferMode", "STREAM")
		}
		integration.Set("credentials", l.Credentials.Clone())
	})
}

// AddStateMachine has the route start an execution.
func (d *REST) AddStateMachine(r Route, role, requestTemplate, condition *tree.Node) {
	statuses := func(key, success, failure string) node {
		return tree.LegacyMap().Set("200", tree.Map().SetText(key, success)).Set("400", tree.Map().SetText(key, failure))
	}
	d.integrate(r, "aws", condition, func(operation, integration node) {
		uri := tree.Sub(tree.String("arn:${AWS::Partition}:apigateway:${AWS::Region}:states:action/StartExecution"), nil)
		integration.Set("uri", tree.When(condition, uri)).Set("responses", statuses("statusCode", "200", "400")).
			Set("credentials", role.Clone()).
			Update(tree.Map().Set("requestTemplates", tree.Map().Set("application/json", requestTemplate.Clone())))
		operation.Ensure("responses", statuses("description", "OK", "Bad Request"))
	})
}

// Merge lays the route's operation in another document over the one in this. It takes no Edit.
func (d *REST) Merge(r Route, from *REST) {
	d.root.Copied()
	paths, method := d.paths().Or(tree.Map()), r.Method.Text()
	item := paths.Get(r.Path.Text())
	operation := item.Get(method)
	if !paths.IsMap() || item != nil && !item.IsMap() || operation.Given() && !operation.IsMap() {
		d.report(paths, "paths, path %s and its method %s must each be a map", r.Path, r.Method)
		return
	}
	if item == nil {
		item = tree.Map()
		paths.Put(r.Path, item)
	}
	item.Put(r.Method, tree.Map().Update(operation).Update(from.paths().Get(r.Path.Text()).Get(r.key().Text())))
}

// AddRequestModel says which model the route's requests have.
func (d *REST) AddRequestModel(r Route, model, required *tree.Node) {
	name := model.Derive(strings.ToLower(model.Text()))
	schema := func(section string) node {
		return tree.Map().Set("$ref", tree.String(section+name.Text()).Holding(name))
	}
	for operation := range d.operations(r) {
		if d.root.Get("swagger") != nil {
			operation.Ensure("parameters", tree.List()).Append(tree.LegacyMap().SetText("in", "body").Set("name", name).
				Set("schema", schema("#/definitions/")).Set("required", required.Clone()))
			continue
		}
		content := tree.Map().Set("application/json", tree.Map().Set("schema", schema("#/components/schemas/")))
		operation.Set("requestBody", tree.Map().Set("content", content).Set("required", required.Clone()))
	}
}

// AddValidator says what API Gateway checks in the route's requests.
func (d *REST) AddValidator(r Route, body, parameters bool) {
	name := "no-validation"
	switch {
	case body && parameters:
		name = "body-and-params"
	case body:
		name = "body-only"
	case parameters:
		name = "params-only"
	}
	validators := d.root.Get(validatorsKey).Or(tree.LegacyMap())
	if !validators.Get(name).Given() {
		validators.Update(tree.Map().Set(name, tree.LegacyMap().
			Set("validateRequestBody", tree.Bool(body)).Set("validateRequestParameters", tree.Bool(parameters))))
	}
	d.root.Set(validatorsKey, validators)
	for operation := range d.operations(r) {
		operation.Update(tree.Map().SetText("x-amazon-apigateway-request-validator", name))
	}
}

// AddParameter declares a request parameter, named as in method.request.header.Accept.
func (d *REST) AddParameter(r Route, name, required *tree.Node, cached bool) {
	place, short, _ := strings.Cut(strings.ReplaceAll(name.Text(), "method.request.", ""), ".")
	in := name.Derive(place)
	if place == "querystring" {
		in = tree.String("query")
	}
	for operation := range d.operations(r) {
		operation.Ensure("parameters", tree.List()).Append(tree.LegacyMap().Set("in", in).Set("name", name.Derive(short)).
			Set("required", required.Clone()).SetText("type", "string"))
		if cached {
			operation.Get(integrationKey).Ensure("cacheKeyParameters", tree.List()).Append(name)
		}
	}
}

// AddModel defines a model.
func (d *REST) AddModel(name, schema *tree.Node) {
	d.models.Put(name.Derive(strings.ToLower(name.Text())), schema.Clone())
}

// AddGatewayResponse defines one of API Gateway's own responses.
func (d *REST) AddGatewayResponse(kind, response *tree.Node) { d.responses.Put(kind, response.Clone()) }

// SetBinaryMediaTypes lists the types, in which ~1 stands for a slash.
func (d *REST) SetBinaryMediaTypes(types *tree.Node) {
	d.root.Set("x-amazon-apigateway-binary-media-types", unescape(types))
}

func unescape(v node) node {
	switch {
	case v.IsString():
		return v.Derive(strings.ReplaceAll(v.Text(), "~1", "/")).Legacy(true)
	case v.IsMap():
		fields := tree.LegacyMap()
		for key, member := range v.Fields() {
			fields.Put(unescape(tree.String(key)), unescape(member))
		}
		return fields
	}
	v = v.Clone()
	v.Rewrite(unescape)
	return v
}

// DisableEndpoint says whether the API's default endpoint is off.
func (d *REST) DisableEndpoint(disabled *tree.Node) {
	if IsVersion3(d.root.Get("openapi")) {
		d.disableServers(disabled)
	} else {
		d.disableEndpoint(d.root, disabled)
	}
}

// Upgrade moves what SAM wrote in Swagger's terms to where OpenAPI 3 has it, if the document is of that version.
// It takes no Edit.
func (d *REST) Upgrade(version *tree.Node) {
	if d.root.Get("swagger") != nil || !IsVersion3(version) {
		return
	}
	for _, move := range [][2]string{{"securityDefinitions", "securitySchemes"}, {"definitions", "schemas"}} {
		if section := d.root.Get(move[0]); section.Given() {
			d.root.Set("components", d.root.Get("components").Or(tree.LegacyMap()).Set(move[1], section)).Delete(move[0])
		}
	}
	d.expectMap(d.paths(), "paths")
	for path, item := range d.paths().Fields() {
		if !item.IsMap() && !item.IsUnknown() {
			d.report(item, "path %s must be a map", path)
		}
		d.upgradePreflight(item.Get("options"))
	}
}

func (d *REST) upgradePreflight(options node) {
	d.expectMap(options, "an options method")
	options.Delete("produces")
	options.Delete("consumes")
	responses := options.Get("responses")
	headers := responses.Get("200").Get("headers")
	for _, holder := range []node{responses, responses.Get("200")} {
		if holder != nil && !holder.IsMap() {
			d.report(holder, "an options method's responses must be a map of maps")
		}
	}
	if d.expectMap(headers, "a response's headers") {
		headers.Rewrite(func(header node) node { return tree.LegacyMap().Set("schema", header) })
	}
}

// expectMap reports whether v is a map. It is a mistake if v is given and is something else.
func (d *document) expectMap(v node, what string) bool {
	if v.Given() && !v.IsMap() && !v.IsUnknown() {
		d.report(v, "%s must be a map", what)
	}
	return v.IsMap()
}
