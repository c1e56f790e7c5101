package sam

import (
	"maps"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/openapi"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

// managedKey is the property that marks an API whose definition the transform writes.
const managedKey = "__MANAGE_SWAGGER"

func isManaged(api *source) bool { return api.props().Get(managedKey).Given() }

// definitionOf returns the DefinitionBody that events edit. An event may name any resource, but changes only SAM's.
func definitionOf(api *source) node {
	if !strings.HasPrefix(api.typ, typePrefix) {
		return nil
	}
	return api.props().Get("DefinitionBody")
}

// flavor is what tells the events of REST APIs from those of HTTP APIs.
type flavor struct {
	apiType, eventType, idKey, implicitID string
	skeleton                              func() node
	canEdit                               func(node) bool
}

var (
	restFlavor = flavor{typeAPI, "Api", "RestApiId", "ServerlessRestApi", openapi.RESTSkeleton, openapi.IsREST}
	httpFlavor = flavor{typeHTTPAPI, "HttpApi", "ApiId", "ServerlessHttpApi", openapi.HTTPSkeleton, openapi.IsHTTP}
)

func (f flavor) manage(props node) node {
	return props.Set("DefinitionBody", f.skeleton()).Set(managedKey, tree.Bool(true))
}

func (x *expander) addDefaultDefinitions() {
	for _, f := range []flavor{restFlavor, httpFlavor} {
		for api := range x.each(f.apiType) {
			if !definitionOf(api).Given() && !api.props().Get("DefinitionUri").Given() {
				f.manage(api.props())
			}
		}
	}
}

// chooseVersion has a definition that the transform writes follow the API's OpenApiVersion.
func chooseVersion(props node) {
	version := props.Get("OpenApiVersion")
	if !props.Has(managedKey) || !openapi.IsVersion3(version) {
		return
	}
	if !version.IsString() {
		version = str(version.Printed()).At(version)
	}
	props.Set("OpenApiVersion", version).Get("DefinitionBody").Set("openapi", version).Delete("swagger")
}

func (x *expander) definitionReporter(api *source) openapi.Reporter {
	return x.scope(api).part(api.id, "DefinitionBody", definitionOf(api)).fail
}

func (x *expander) restDocument(api *source) *openapi.REST {
	if api.rest == nil {
		api.rest = openapi.NewREST(definitionOf(api), x.definitionReporter(api))
	}
	return api.rest
}

func (x *expander) httpDocument(api *source) *openapi.HTTP {
	return openapi.NewHTTP(definitionOf(api), x.definitionReporter(api))
}

// router lays out the routes that events ask for, before anything is expanded.
type router struct {
	*expander
	flavor
	implicit *source
	// conditions holds the condition of each event's resource, by API, path and method.
	conditions map[string]map[string]map[string]node
	users      []*source // the resources with events on the implicit API
}

// addImplicitAPI gives events that name no API one to share, and gives each event its place in a managed definition.
func (x *expander) addImplicitAPI(f flavor) {
	own := x.sources[f.implicitID]
	props := f.manage(obj())
	if f.apiType == typeAPI {
		props.SetText("StageName", "Prod")
	}
	r := router{expander: x, flavor: f, conditions: map[string]map[string]map[string]node{}}
	r.implicit = x.addSource(f.implicitID, obj().SetText("Type", f.apiType).Set("Properties", props))
	for src := range x.each(typeFunction, typeStateMachine) {
		r.routeEvents(src)
	}
	r.inheritAttributes()
	for api := range x.each(f.apiType) {
		if isManaged(api) {
			r.guardPaths(api)
		}
	}
	switch {
	case props.Get("DefinitionBody").Get("paths").Given():
	case own != nil:
		x.sources[own.id] = own
		x.order.Set(own.id, own.body.DeepCopied())
	default:
		delete(x.sources, f.implicitID)
		x.order.Delete(f.implicitID)
	}
}

func (r *router) routeEvents(src *source) {
	all, events := src.props().Get("Events"), tree.LegacyMap()
	for name, event := range all.Fields() {
		if event.Get("Type").Is(r.eventType) {
			events.Set(name, event)
		}
	}
	for name, event := range events.Fields() {
		if r.ctx.Err() == nil {
			r.route(r.scope(src).event(name, event), event)
		}
	}
	all.Update(events)
}

func (r *router) route(s *scope, event node) {
	if r.apiType == typeHTTPAPI && !event.Has("Properties") {
		event.Set("Properties", obj())
	}
	props := event.Get("Properties")
	if r.apiType == typeAPI && !props.Given() || !s.expect(props, "Properties", "map") {
		return
	}
	if !props.Has(r.idKey) {
		r.shareTags(s.src)
		props.Set(r.idKey, tree.Ref(r.implicitID))
	}
	if r.apiType == typeHTTPAPI && !props.Get("Path").Given() && !props.Get("Method").Given() {
		props.SetText("Path", openapi.DefaultPath).SetText("Method", openapi.AnyMethod)
	}
	route := openapi.Route{Path: s.routeKey(props, "Path", "/"), Method: s.routeKey(props, "Method", "")}
	api := r.apiNamed(props.Get(r.idKey))
	switch {
	case !route.Path.IsString() || !route.Method.IsString():
		s.fail(props, "Path and Method are both required, and must be plain strings")
		return
	case api == nil || api.typ == typeHTTPAPI && r.apiType != typeHTTPAPI:
		s.fail(props.Get(r.idKey), "%s must be a Ref to an %s in this template", r.idKey, r.apiType)
		return
	}
	r.record(api, route, s)
	if isManaged(api) && r.canEdit(definitionOf(api)) {
		r.edit(api, func(d routeEditor) { d.AddRoute(route) })
	}
	if r.apiType == typeHTTPAPI && props.Has("RouteSettings") {
		s.addRouteSettings(api, route, props.Raw("RouteSettings"))
	}
}

// routeKey returns an event's Path or Method, which will be a key in the API's definition.
func (s *scope) routeKey(props node, name, prefix string) node {
	v := props.Get(name)
	s.refuseSecret(v, name)
	if s.putOff(v, name) {
		v = standIn(v, prefix)
		props.Set(name, v)
	}
	return v
}

// apiNamed returns the resource that an event names, by its id or with a Ref.
func (x *expander) apiNamed(v node) *source {
	if v.Has("Ref") {
		v = v.Get("Ref")
	}
	return x.sources[v.Text()]
}

type routeEditor interface {
	AddRoute(openapi.Route)
	Paths() []node
	MakeConditional(path, condition node)
}

func (r *router) edit(api *source, change func(routeEditor)) {
	if r.apiType == typeHTTPAPI {
		change(r.httpDocument(api))
		return
	}
	d := r.restDocument(api)
	d.Edit(func() { change(d) })
}

func (r *router) record(api *source, route openapi.Route, s *scope) {
	if api == r.implicit {
		if r.users == nil {
			api.body.At(s.at)
		}
		r.users = append(r.users, s.src)
	}
	if r.conditions[api.id] == nil {
		r.conditions[api.id] = map[string]map[string]node{}
	}
	paths, path := r.conditions[api.id], route.Path.Text()
	if paths[path] == nil {
		paths[path] = map[string]node{}
	}
	paths[path][route.Method.Text()] = s.condition()
}

func (r *router) shareTags(src *source) {
	setting := func(key string) node { return src.props().Get(key).Or(r.globalsOf(src).Get(key)) }
	if tags := setting("Tags"); tags.Given() && setting("PropagateTags").Given() {
		r.implicit.props().Set("PropagateTags", tree.Bool(true)).Ensure("Tags", obj()).Update(tags)
	}
}

func (s *scope) addRouteSettings(api *source, route openapi.Route, settings node) {
	key := route.Path.Text()
	if !route.Method.Is(openapi.AnyMethod) {
		key = strings.ToUpper(route.Method.Text()) + " " + key
	}
	settings = tree.When(s.condition(), settings)
	if s.expect(settings, "RouteSettings", "map") {
		all := api.props().Ensure("RouteSettings", obj())
		if ofAPI := s.scope(api); ofAPI.expect(all, "RouteSettings", "map") {
			ofAPI.expect(all.Ensure(key, obj()).Update(settings), "each of RouteSettings", "map")
		}
	}
}

// inheritAttributes gives the implicit API the most lasting policies of its users, and a condition if all have one.
func (r *router) inheritAttributes() {
	var conditions []node
	for _, methods := range r.conditions[r.implicitID] {
		conditions = slices.AppendSeq(conditions, maps.Values(methods))
	}
	r.implicit.body.Set("Condition", r.either(r.implicitID+"Condition", conditions))
	strongest := func(attribute string, policies ...string) {
		for _, policy := range policies {
			if slices.ContainsFunc(r.users, func(src *source) bool { return src.body.Get(attribute).Is(policy) }) {
				r.implicit.body.SetText(attribute, policy)
				return
			}
		}
	}
	strongest("DeletionPolicy", "Retain", "Delete")
	strongest("UpdateReplacePolicy", "Retain", "Snapshot", "Delete")
}

var pathNames = strings.NewReplacer("/", "SLASH", "{", "OB", "}", "CB")

// guardPaths puts each path whose methods all have conditions under one.
func (r *router) guardPaths(api *source) {
	r.edit(api, func(d routeEditor) {
		for _, path := range d.Paths() {
			conditions := slices.Collect(maps.Values(r.conditions[api.id][path.Text()]))
			if len(conditions) > 0 && conditions[0] != nil {
				d.MakeConditional(path, r.either(api.id+pathNames.Replace(path.Text())+"PathCondition", conditions))
			}
		}
	})
}
