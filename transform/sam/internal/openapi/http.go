package openapi

import (
	"regexp"
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

// DefaultPath is the path of an HTTP API's route of last resort.
const DefaultPath = "$default"

const corsKey = "x-amazon-apigateway-cors"

var (
	anyParameter = regexp.MustCompile(`\{(.*?)\}`)
	functionArn  = regexp.MustCompile(`([A-Za-z0-9]+)\.Arn`)
)

// HTTP is the document of an HTTP API.
type HTTP struct{ document }

// HTTPSkeleton returns the document of an HTTP API with no paths.
func HTTPSkeleton() *tree.Node { return skeleton("openapi", "3.0.1") }

// IsHTTP reports whether root is a document that SAM can edit for an HTTP API.
func IsHTTP(root *tree.Node) bool {
	return root.Get("paths").IsMap() && IsVersion3(root.Get("openapi"))
}

// NewHTTP returns an editor that changes root in place. If root cannot be edited, it says so and changes nothing.
func NewHTTP(root *tree.Node, report Reporter) *HTTP {
	if !IsHTTP(root) {
		report(root, "it needs paths, and an openapi version of the form 3.0.1")
		root = HTTPSkeleton()
	}
	if components := root.Get("components"); components != nil && !components.IsMap() {
		report(components, "components must be a map")
	}
	return &HTTP{document{root, report}}
}

// AnswersByDefault reports whether the function with that logical id answers the default route.
func (d *HTTP) AnswersByDefault(id string) bool {
	r := Route{tree.String(DefaultPath), tree.String(AnyMethod)}
	if !d.HasIntegration(r) {
		return false
	}
	for operation := range d.operations(r) {
		d.expectMap(operation.Get(integrationKey), integrationKey)
		for _, uri := range d.branches(operation.Get(integrationKey).Get("uri")) {
			if match := functionArn.FindStringSubmatch(uri.Get("Fn::Sub").Text()); match == nil || match[1] != id {
				return false
			}
		}
	}
	return true
}

// AddLambda has a function answer the route, unless something already does.
func (d *HTTP) AddLambda(r Route, l Lambda) {
	if !d.HasIntegration(r) {
		d.integrate(r, "aws_proxy", l.Condition, func(operation, integration node) {
			integration.SetText("payloadFormatVersion", "2.0").Set("uri", tree.When(l.Condition, l.URI.Clone()))
			if r.Path.Is(DefaultPath) && r.key().Is(AnyMethod) {
				operation.Set("isDefaultRoute", tree.Bool(true))
			}
		})
	}
}

// AddPathParameters declares the parameters in the route's path.
func (d *HTTP) AddPathParameters(r Route) {
	for _, match := range anyParameter.FindAllStringSubmatch(r.Path.Text(), -1) {
		for operation := range d.operations(r) {
			d.named(operation, "parameters", r.Path.Derive(match[1]).Legacy(true)).
				SetText("in", "path").Set("required", tree.Bool(true))
		}
	}
}

// named returns the item with that name in holder's list, after adding one if there is none.
func (d *HTTP) named(holder node, key string, name node) node {
	list := holder.Get(key).Or(tree.List())
	if !list.IsList() {
		d.report(list, "%s must be a list", key)
	}
	for _, item := range list.Items() {
		if !item.IsMap() {
			d.report(item, "each item of %s must be a map", key)
		}
		if item.Get("name").Is(name.Text()) {
			return item
		}
	}
	item := tree.LegacyMap().Set("name", name)
	holder.Set(key, list.Append(item))
	return item
}

// Authorize puts the route behind an authorizer.
func (d *HTTP) Authorize(r Route, authorizer, scopes *tree.Node) { d.require(r, authorizer, scopes) }

// AddScheme defines an authorizer.
func (d *HTTP) AddScheme(name string, scheme *tree.Node) {
	components := d.root.Ensure("components", tree.Map())
	schemes := components.Get("securitySchemes").Or(tree.Map())
	d.expectMap(schemes, "securitySchemes")
	components.Set("securitySchemes", schemes.Set(name, scheme.Clone()))
}

// DefaultAuthorizer puts every route that has no security behind an authorizer, preflight requests apart.
func (d *HTTP) DefaultAuthorizer(name, scopes *tree.Node) {
	for _, path := range d.Paths() {
		for _, item := range d.pathItems(path) {
			for _, method := range item.SortedKeys() {
				key := Route{Method: tree.String(method)}.key()
				if !key.Is("parameters", "options") && !item.Has(key.Text()) {
					d.report(item.Raw(method), "method %s of path %s must be spelled %s", method, path, key)
				}
			}
		}
	}
	for method, operation := range d.everyOperation("parameters", "options") {
		if method != "options" && !operation.Get("security").Given() {
			operation.Set("security", tree.List(tree.Map().Put(name, scopes.Clone())))
		}
	}
}

// AddTag sets one of the API's tags.
func (d *HTTP) AddTag(name string, v *tree.Node) {
	d.named(d.root, "tags", tree.String(name)).Set("x-amazon-apigateway-tag-value", v.Clone())
}

// DisableEndpoint says whether the API's default endpoint is off.
func (d *HTTP) DisableEndpoint(disabled *tree.Node) { d.disableServers(disabled) }

// AddCORS merges settings, under SAM's names for them or within a function, into the document's.
func (d *HTTP) AddCORS(settings *tree.Node) {
	if d.root.Has(corsKey) && !d.root.Get(corsKey).IsMap() {
		d.report(d.root.Raw(corsKey), "%s must be a map", corsKey)
	}
	if settings.IsUnknown() {
		d.root.Set(corsKey, settings)
		return
	}
	d.root.Ensure(corsKey, tree.Map()).Update(lowerCORS(settings))
}

var corsNames = strings.NewReplacer("AllowOrigins", "allowOrigins", "AllowHeaders", "allowHeaders", "AllowMethods",
	"allowMethods", "ExposeHeaders", "exposeHeaders", "MaxAge", "maxAge", "AllowCredentials", "allowCredentials")

func lowerCORS(v node) node {
	if !v.IsMap() {
		v = v.Clone()
		v.Rewrite(lowerCORS)
		return v
	}
	lowered := tree.Map().At(v)
	for key, member := range v.Fields() {
		lowered.Set(corsNames.Replace(key), lowerCORS(member))
	}
	return lowered
}
