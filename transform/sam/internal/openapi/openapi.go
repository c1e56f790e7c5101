// Package openapi edits the OpenAPI document of a REST API or an HTTP API, as SAM's properties and events ask.
//
// The logical id of a REST API's deployment is a hash of how its document prints. So the order in which keys are set,
// and which maps and strings are legacy, is part of the result. Whatever a caller hands in is cloned.
package openapi

import (
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

type node = *tree.Node

// AnyMethod is the key of the operation that takes every method.
const AnyMethod = "x-amazon-apigateway-any-method"

const (
	integrationKey = "x-amazon-apigateway-integration"
	endpointKey    = "x-amazon-apigateway-endpoint-configuration"
)

var (
	version3      = regexp.MustCompile(`^3\.\d(\.\d)?$`)
	pathParameter = regexp.MustCompile(`\{[a-zA-Z0-9._-]+\+?\}`)
	httpParameter = regexp.MustCompile(`\{([a-zA-Z0-9._-]+|proxy\+)\}`)
)

// Reporter is told of each mistake in a document.
type Reporter func(at *tree.Node, format string, args ...any)

// Route is a method on a path. Both are strings.
type Route struct{ Path, Method *tree.Node }

// key returns the key of the route's operation.
func (r Route) key() node {
	if method := strings.ToLower(r.Method.Text()); method != "any" {
		return r.Method.Derive(method)
	}
	return tree.String(AnyMethod)
}

// document is what the two kinds of API have in common.
type document struct {
	root   node
	report Reporter
}

// IsVersion3 reports whether v is a version of OpenAPI 3.
func IsVersion3(v *tree.Node) bool { return v != nil && version3.MatchString(v.Printed()) }

func skeleton(versionKey, version string) node {
	info := tree.LegacyMap().SetText("version", "1.0").Set("title", tree.Ref("AWS::StackName"))
	return tree.LegacyMap().SetText(versionKey, version).Set("info", info).Set("paths", tree.LegacyMap())
}

func (d *document) paths() node { return d.root.Get("paths") }

// branches returns what v may come to: itself, or each branch of an Fn::If that has a value.
func (d *document) branches(v node) []node {
	if !v.Has("Fn::If") {
		return []node{v}
	}
	args := v.Raw("Fn::If")
	if !args.IsList() {
		d.report(v, "Fn::If takes a list")
	}
	var all []node
	for i, branch := range args.Items() {
		if i > 0 && !branch.IsNoValue() {
			all = append(all, branch)
		}
	}
	return all
}

// maps is branches for something that has to be a map.
func (d *document) maps(v node, what string, name node) []node {
	var all []node
	for _, branch := range d.branches(v) {
		if branch.IsMap() {
			all = append(all, branch)
		} else if !branch.IsUnknown() {
			d.report(branch, "%s %s must be a map", what, name)
		}
	}
	return all
}

func (d *document) pathItems(path node) []node {
	return d.maps(d.paths().Raw(path.Text()), "path", path)
}

func hasIntegration(operation node) bool { return operation.Get(integrationKey).Given() }

// operations ranges over the route's operations that have an integration, one for each branch that it is in.
func (d *document) operations(r Route) iter.Seq[node] {
	return func(yield func(node) bool) {
		for _, item := range d.pathItems(r.Path) {
			for _, operation := range d.maps(item.Raw(r.key().Text()), "method", r.Method) {
				if hasIntegration(operation) && !yield(operation) {
					return
				}
			}
		}
	}
}

// Paths returns the document's paths.
func (d *document) Paths() []*tree.Node {
	all := make([]node, 0, d.paths().Len())
	for path := range d.paths().Fields() {
		all = append(all, d.paths().Key(path))
	}
	return all
}

// HasIntegration reports whether the route has an integration in every branch of its path.
func (d *document) HasIntegration(r Route) bool {
	if !d.paths().Has(r.Path.Text()) {
		return false
	}
	for _, item := range d.branches(d.paths().Raw(r.Path.Text())) {
		operation := item.Get(r.key().Text())
		if !operation.IsMap() || !slices.ContainsFunc(d.maps(operation, "method", r.Method), hasIntegration) {
			return false
		}
	}
	return true
}

// AddRoute gives the route an empty operation, unless it has one.
func (d *document) AddRoute(r Route) {
	if !d.paths().Has(r.Path.Text()) {
		d.paths().Put(r.Path, tree.LegacyMap())
	}
	for _, item := range d.pathItems(r.Path) {
		if key := r.key(); item.Get(key.Text()) == nil {
			item.Put(key, tree.LegacyMap())
		}
	}
}

// MakeConditional puts a whole path under a condition.
func (d *document) MakeConditional(path, condition *tree.Node) {
	d.paths().Set(path.Text(), tree.When(condition, d.paths().Raw(path.Text())))
}

// integrate has fill complete the route's operation and its new integration, then puts it under the condition.
func (d *document) integrate(r Route, kind string, condition node, fill func(operation, integration node)) {
	d.AddRoute(r)
	key := r.key().Text()
	for _, item := range d.pathItems(r.Path) {
		operation := item.Get(key)
		if !operation.IsMap() {
			d.report(operation, "method %s must be a map", r.Method)
		}
		integration := tree.LegacyMap().SetText("type", kind).SetText("httpMethod", "POST").At(r.Path)
		fill(operation.Set(integrationKey, integration), integration)
		if !operation.Has("responses") {
			operation.Set("responses", tree.LegacyMap())
		}
		item.Set(key, tree.When(condition, operation))
	}
}

// SetIntegration sets a field of the route's integration, if the value is given.
func (d *document) SetIntegration(r Route, key string, v *tree.Node) {
	if v.Given() {
		for operation := range d.operations(r) {
			operation.Get(integrationKey).Set(key, v.Clone())
		}
	}
}

// security returns an operation's security requirements, as a new list if it has none.
func (d *document) security(operation node) node {
	security := operation.Raw("security")
	if security != nil && !security.IsList() {
		d.report(security, "security must be a list")
	}
	if !security.IsList() {
		return tree.List()
	}
	return security
}

// require adds a security requirement to the route.
func (d *document) require(r Route, name, scopes node) {
	for operation := range d.operations(r) {
		operation.Set("security", d.security(operation).Append(tree.LegacyMap().Put(name, scopes.Clone())))
	}
}

// disableEndpoint says in holder whether the API's default endpoint is off.
func (d *document) disableEndpoint(holder, disabled node) {
	if !holder.IsMap() || holder.Has(endpointKey) && !holder.Get(endpointKey).IsMap() {
		d.report(holder, "%s must be a map, and so must what holds it", endpointKey)
	}
	holder.Ensure(endpointKey, tree.Map()).Set("disableExecuteApiEndpoint", disabled.Clone())
}

func (d *document) disableServers(disabled node) {
	if d.root.Has("servers") && !d.root.Get("servers").IsList() {
		d.report(d.root.Raw("servers"), "servers must be a list")
	}
	for _, server := range d.root.Ensure("servers", tree.List(tree.LegacyMap())).Items() {
		d.disableEndpoint(server, disabled)
	}
}

// Wildcard returns a REST API's path as an ARN has it, with * for each parameter.
func Wildcard(path string) string { return pathParameter.ReplaceAllString(path, "*") }

// HTTPWildcard is Wildcard for an HTTP API, where the only greedy parameter is proxy.
func HTTPWildcard(path string) string { return httpParameter.ReplaceAllString(path, "*") }

// Verb returns a method as an ARN has it.
func Verb(method string) string {
	if strings.EqualFold(method, "any") || strings.EqualFold(method, AnyMethod) {
		return "*"
	}
	return strings.ToUpper(method)
}
