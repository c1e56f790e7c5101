package openapi

import (
	"iter"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

// Names with a meaning of their own among authorizers.
const (
	IAM  = "AWS_IAM"
	None = "NONE"
)

// A route that opts out of the API's default has one of these as a requirement, until the default is applied.
const (
	apiKey   = "api_key"
	noAPIKey = "api_key_false"
)

// AddScheme defines an authorizer.
func (d *REST) AddScheme(name, scheme *tree.Node) {
	d.expectMap(d.schemes, "securityDefinitions")
	d.schemes.Put(name, scheme.Clone())
}

func (d *REST) addBuiltinScheme(name, header string, scheme node) {
	if d.expectMap(d.schemes, "securityDefinitions") && !d.schemes.Has(name) {
		scheme.SetText("type", "apiKey").SetText("name", header).SetText("in", "header")
		d.schemes.Update(tree.Map().Set(name, scheme))
	}
}

// defineIAM defines the IAM authorizer if it is the operation's first requirement.
func (d *REST) defineIAM(operation node) {
	if operation.Get("security").Index(0).Has(IAM) {
		d.addBuiltinScheme(IAM, "Authorization", tree.LegacyMap().SetText("x-amazon-apigateway-authtype", "awsSigv4"))
	}
}

func (d *REST) defineAPIKey() { d.addBuiltinScheme(apiKey, "x-api-key", tree.LegacyMap()) }

// Authorize puts the route behind an authorizer.
func (d *REST) Authorize(r Route, authorizer, scopes *tree.Node) {
	d.require(r, authorizer, scopes)
	for operation := range d.operations(r) {
		d.defineIAM(operation)
	}
}

// RequireAPIKey says whether the route takes an API key, whatever the API's default.
func (d *REST) RequireAPIKey(r Route, required bool) {
	if !required {
		d.require(r, tree.String(noAPIKey), tree.List())
		return
	}
	d.require(r, tree.String(apiKey), tree.List())
	for range d.operations(r) {
		d.defineAPIKey()
	}
}

// everyOperation ranges over the operations that have an integration, with their methods in lower case.
func (d *document) everyOperation(skipped ...string) iter.Seq2[string, node] {
	return func(yield func(string, node) bool) {
		for _, path := range d.Paths() {
			for _, item := range d.pathItems(path) {
				for method, entry := range item.Fields() {
					if slices.Contains(skipped, method) {
						continue
					}
					for _, operation := range d.maps(entry, "method", tree.String(method)) {
						if hasIntegration(operation) && !yield(strings.ToLower(method), operation) {
							return
						}
					}
				}
			}
		}
	}
}

func (d *REST) methods() iter.Seq2[string, node] {
	return d.everyOperation("summary", "description", "parameters")
}

// split sorts an operation's requirements by whether they name a scheme that matches.
func (d *REST) split(operation node, matches func(string) bool) (matching, others []node) {
	for _, requirement := range d.security(operation).Items() {
		if !requirement.IsMap() {
			d.report(requirement, "each item of security must be a map")
		}
		if slices.ContainsFunc(requirement.SortedKeys(), matches) {
			matching = append(matching, requirement)
		} else {
			others = append(others, requirement)
		}
	}
	return matching, others
}

func indexOf(requirements []node, name string) int {
	return slices.IndexFunc(requirements, func(r node) bool { return r.Has(name) })
}

// DefaultAuthorizer puts every route that names none of the authorizers behind one of them.
func (d *REST) DefaultAuthorizer(name, scopes, authorizers *tree.Node, preflight bool) {
	for method, operation := range d.methods() {
		if method == "options" && !preflight {
			continue
		}
		own, security := d.split(operation, func(key string) bool { return key == IAM || authorizers.Has(key) })
		switch i := indexOf(security, None); {
		case i >= 0:
			security = slices.Delete(security, i, i+1) // if that leaves nothing, the mark stays
		case own != nil:
			security = append(security, own...)
		default:
			security = append(security, tree.LegacyMap().Put(name, scopes.Clone()))
		}
		d.defineIAM(operation.SetGiven("security", tree.List(security...)))
	}
}

// DefaultAPIKey has every route that does not opt out take an API key.
func (d *REST) DefaultAPIKey(preflight bool) {
	d.defineAPIKey()
	for method, operation := range d.methods() {
		own, security := d.split(operation, func(key string) bool { return key == apiKey || key == noAPIKey })
		if indexOf(own, noAPIKey) < 0 && (preflight || method != "options") {
			security = append(security, tree.LegacyMap().Set(apiKey, tree.List()))
		}
		if security != nil || own != nil {
			operation.Set("security", tree.List(security...))
		}
	}
}
