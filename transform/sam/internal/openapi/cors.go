package openapi

import (
	"slices"
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

// CORS is what a REST API answers to a preflight request.
type CORS struct {
	Origin, Headers, Methods, MaxAge *tree.Node
	Credentials                      bool
}

// AddCORS gives each path that has no options method a mock one.
// Of paths that differ only in slashes at their end, which API Gateway takes for one, only the first counts.
func (d *REST) AddCORS(c CORS) {
	seen := map[string]bool{}
	for _, path := range d.Paths() {
		trimmed := strings.TrimRight(path.Text(), "/")
		if path.Is("/") {
			trimmed = "/"
		}
		if seen[trimmed] {
			continue
		}
		seen[trimmed] = true
		methods := c.Methods
		for _, item := range d.pathItems(path) {
			if item.Has("options") {
				continue
			}
			if !c.Origin.Given() {
				d.report(c.Origin, "a preflight method needs the AllowOrigin of Cors")
			}
			methods = methods.Or(methodsOf(item))
			item.Set("options", c.preflight(methods))
		}
	}
}

func methodsOf(item node) node {
	if item.Has(AnyMethod) {
		return tree.String("'DELETE,GET,HEAD,OPTIONS,PATCH,POST,PUT'")
	}
	methods := []string{"OPTIONS"}
	for _, method := range item.SortedKeys() {
		methods = append(methods, strings.ToUpper(method))
	}
	slices.Sort(methods)
	return tree.String("'" + strings.Join(slices.Compact(methods), ",") + "'")
}

func (c CORS) preflight(methods node) node {
	values, headers := tree.LegacyMap(), tree.LegacyMap()
	add := func(name, kind string, v node) {
		if v != nil {
			values.Set("method.response.header.Access-Control-"+name, v.Clone())
			headers.Set("Access-Control-"+name, tree.Map().SetText("type", kind))
		}
	}
	add("Allow-Origin", "string", c.Origin)
	add("Allow-Headers", "string", c.Headers.Or(nil))
	add("Allow-Methods", "string", methods)
	add("Max-Age", "integer", c.MaxAge)
	if c.Credentials {
		add("Allow-Credentials", "string", tree.String("'true'"))
	}
	const json = "application/json"
	answer := tree.LegacyMap().SetText("statusCode", "200").Set("responseParameters", values).
		Set("responseTemplates", tree.Map().SetText(json, "{}\n"))
	mock := tree.LegacyMap().SetText("type", "mock").
		Set("requestTemplates", tree.Map().SetText(json, "{\n  \"statusCode\" : 200\n}\n")).
		Set("responses", tree.LegacyMap().Set("default", answer))
	response := tree.LegacyMap().SetText("description", "Default response for CORS method").Set("headers", headers)
	return tree.LegacyMap().SetText("summary", "CORS support").
		Set("consumes", tree.Strings(json)).Set("produces", tree.Strings(json)).
		Set(integrationKey, mock).Set("responses", tree.LegacyMap().Set("200", response)).At(c.Origin)
}
