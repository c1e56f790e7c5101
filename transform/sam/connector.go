package sam

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam/internal/tables"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

type connectorProps struct {
	Source      node `sam:"map,required"`
	Destination node `sam:"map|list:map,required"`
	Permissions node `sam:"list:string,literal,required"`
}

// liftConnectors makes a resource of each connector that is written within another.
func (x *expander) liftConnectors() {
	lifted, hosts := obj(), map[string]string{}
	for host := range x.each() {
		all := host.body.Raw("Connectors")
		if all == nil {
			continue
		}
		host.body.Delete("Connectors")
		s := x.scope(&source{id: host.id, body: host.body}) // a faulty connector does not stop its host
		s.expect(all, "Connectors", "map")
		for name, body := range all.Fields() {
			id := host.id + name
			if s.part(id, "connector "+name+" ("+id+")", body).embedConnector(body) {
				lifted.Set(id, body)
				hosts[id] = host.id
			}
		}
	}
	x.order.Update(lifted)
	for id, body := range lifted.Fields() {
		x.addSource(id, body).host = hosts[id]
	}
}

// embedConnector completes an embedded connector's body, and reports whether it is sound.
func (s *scope) embedConnector(body node) bool {
	props := body.Get("Properties")
	reference := props.Raw("SourceReference")
	switch {
	case !props.IsMap():
		s.fail(nil, "it must be a map with Properties")
	case reference != nil && !s.expect(reference, "SourceReference", "map"):
	case reference.Has("Id"):
		s.fail(reference, "SourceReference cannot have an Id")
	case s.sources[s.id] != nil:
		s.fail(nil, "the template has a resource with that logical id")
	default:
		body.SetText("Type", typeConnector)
		props.Set("Source", obj().SetText("Id", s.src.id).Update(reference)).Delete("SourceReference")
		return true
	}
	return false
}

func expandConnector(s *scope) {
	p, ok := decode[connectorProps](s, "", s.src.props())
	if !ok {
		return
	}
	if p.Destination.IsList() && !p.Destination.Given() {
		s.fail(p.Destination, "Destination cannot be an empty list")
	}
	for i, destination := range p.Destination.AsList().Items() {
		c := connection{scope: s, attributes: s.src.body, permissions: p.Permissions}
		if p.Destination.IsList() {
			c.suffix = "Destination" + strconv.Itoa(i)
		}
		c.connect(p.Source, destination)
	}
	s.redirectDependents()
}

// redirectDependents has whatever depends on the connector depend on what it made instead.
func (s *scope) redirectDependents() {
	for _, r := range s.dependents[s.id] {
		ids := list().At(r.body.Get("DependsOn"))
		for _, id := range r.body.Get("DependsOn").AsList().Items() {
			if !id.Is(s.id) {
				ids.Append(id)
			}
		}
		for _, made := range s.src.made {
			ids.AppendNew(str(made.id))
		}
		r.body.Set("DependsOn", ids)
	}
}

// end is one end of a connection.
type end struct {
	name     string // Source or Destination
	id       string // its logical id, if it was named by one
	typ      string
	declared string // its type as the template has it
	facts    node   // Arn, RoleName, QueueUrl, ResourceId, Name and Qualifier, as far as they are known
}

// connection is the permissions between a connector's source and one of its destinations.
type connection struct {
	*scope
	attributes, permissions node
	suffix                  string
	source, destination     end
}

var plainTypes = map[string]string{
	typeFunction: typeLambda, typeStateMachine: typeMachine, typeAPI: typeRestAPI, typeHTTPAPI: typeV2API,
	typeSimpleTable: typeTable,
}

func (c *connection) readEnd(name string, v, other node) (e end, ok bool) {
	others := slices.DeleteFunc(v.SortedKeys(), func(key string) bool { return key == "Id" || key == "Qualifier" })
	id, typ := v.Get("Id"), v.Get("Type")
	r := c.resources[id.Text()]
	switch {
	case v.Has("Id") == (len(others) > 0):
		c.fail(v, "%s needs either an Id, or a Type and what identifies the resource", name)
	case !id.Given() && typ.IsString() && typ.Given():
		plain := cmp.Or(plainTypes[typ.Text()], typ.String())
		return end{name: name, typ: plain, declared: plain, facts: v}, true
	case !id.Given():
		c.fail(v, "%s.Type must be a resource type", name)
	case r == nil && c.sources[id.Text()] != nil && c.sources[id.Text()].failed:
		c.fail(id, "%s.Id names %s, which has a mistake", name, id)
	case r == nil || r.typ == "" || !id.IsString():
		c.fail(id, "%s.Id must be the logical id of a resource in this template that has a Type", name)
	default:
		e = end{name: name, id: r.id, typ: r.typ, declared: r.typ, facts: factsOf(r, other)}
		e.facts.Set("Qualifier", v.Raw("Qualifier"))
		if src := c.sources[r.id]; src != nil {
			e.declared = src.typ
		}
		return e, true
	}
	return e, false
}

// factsOf returns what a connector can tell of r, when its other end is other.
func factsOf(r *resource, other node) node {
	known := tables.ConnectorEnd(r.typ)
	facts := obj().Update(instantiate(known.Get("Outputs"), func(v value.Value) node {
		if v.Text() == "%{logicalId}" {
			return str(r.id)
		}
		return nil
	}))
	property := known.Find("Inputs", "Role")
	role := r.props.Get(property.Text())
	if property.Kind() == value.KindMap { // a rule has a role for each target
		for _, target := range r.props.Get("Targets").Items() {
			arn := target.Get("Arn")
			if other.Get("Id").Is(arn.Target()) || other.Get("Arn").Given() && other.Get("Arn").Equal(arn) {
				role = target.Get("RoleArn")
				break
			}
		}
	}
	if id := role.Target(); id != "" {
		facts.Set("RoleName", tree.Ref(id))
	}
	return facts.Set("QueueUrl", facts.Get("Url")).Set("ResourceId", facts.Get("Id"))
}

func (c *connection) connect(source, destination node) {
	var okSource, okDestination bool
	c.source, okSource = c.readEnd("Source", source, destination)
	c.destination, okDestination = c.readEnd("Destination", destination, source)
	if !okSource || !okDestination {
		return
	}
	profile := tables.ConnectorProfile(c.source.typ, c.destination.typ)
	if !profile.Exists() {
		c.fail(nil, "no connector goes from %s to %s", c.source.typ, c.destination.typ)
		return
	}
	grants, holder := c.grants(profile), c.destination
	if onSource, _ := profile.Get("SourcePolicy").Bool(); onSource {
		holder = c.source
	}
	statements := list()
	for _, grant := range grants.Fields() {
		statements.Extend(grant.Get("Statement"))
	}
	policy := func(kind, typ, key, fact string) *resource {
		r := c.make(kind, typ)
		r.props.Set("PolicyDocument", versioned(obj()).Set("Statement", statements)).Set(key, list(c.fact(holder, fact)))
		return r
	}
	switch profile.Get("Type").Text() {
	case "AWS_IAM_ROLE_MANAGED_POLICY":
		c.awaitPolicy(policy("Policy", "AWS::IAM::ManagedPolicy", "Roles", "RoleName"), profile.Get("DependedBy").Text())
	case "AWS_SQS_QUEUE_POLICY":
		policy("QueuePolicy", typeQueuePolicy, "Queues", "QueueUrl")
	case "AWS_SNS_TOPIC_POLICY":
		policy("TopicPolicy", "AWS::SNS::TopicPolicy", "Topics", "Arn")
	case "AWS_LAMBDA_PERMISSION":
		for name, grant := range grants.Fields() {
			c.make(name+"LambdaPermission", typePermission).props.Update(grant).Set("FunctionName", c.fact(holder, "Arn"))
		}
	}
}

// grants returns what the profile gives for each of the connector's permissions, in the profile's order.
func (c *connection) grants(profile value.Value) node {
	categories := profile.Get("AccessCategories")
	var wanted []string
	for _, permission := range c.permissions.Items() {
		c.oneOf(permission, "each of Permissions", slices.Collect(categories.Keys())...)
		wanted = append(wanted, permission.Text())
	}
	slices.Sort(wanted)
	var combinations []string
	for combination := range profile.Get("ValidAccessCategories").Values() {
		var names []string
		for name := range combination.Values() {
			names = append(names, name.Text())
		}
		combinations = append(combinations, strings.Join(slices.Sorted(slices.Values(names)), " and "))
	}
	if wanted = slices.Compact(wanted); len(wanted) == 0 {
		c.fail(c.permissions, "Permissions cannot be empty")
	} else if combinations != nil && !slices.Contains(combinations, strings.Join(wanted, " and ")) {
		c.fail(c.permissions, "for these types, Permissions must be %s", strings.Join(combinations, ", or "))
	}
	grants := instantiate(categories, c.fill)
	for name := range categories.Keys() {
		if !slices.Contains(wanted, name) {
			grants.Delete(name)
		}
	}
	return grants
}

var profileVariable = regexp.MustCompile(`%\{(Source|Destination)\.(\w+)\}`)

// fill returns what a profile's string with variables in it comes to, or nil.
func (c *connection) fill(v value.Value) node {
	text := v.Text()
	if !strings.Contains(text, "{") {
		return nil
	}
	variables := obj()
	for _, match := range profileVariable.FindAllStringSubmatch(text, -1) {
		e := c.destination
		if match[1] == c.source.name {
			e = c.source
		}
		fact := c.fact(e, match[2])
		if match[0] == text {
			return fact
		}
		variables.Set(match[1]+match[2], fact)
		text = strings.ReplaceAll(text, match[0], "${"+match[1]+match[2]+"}")
	}
	return tree.Sub(str(text), variables)
}

func (c *connection) fact(e end, name string) node {
	fact := e.facts.Get(name)
	if !fact.Given() {
		c.fail(e.facts, "the %s of the %s is needed; name the %[2]s by its Type and give it", name, e.name)
	}
	return fact.OrNull()
}

// make adds a resource, with metadata that says which connector it is for.
func (c *connection) make(kind, typ string) *resource {
	r := c.peer(c.id+kind+c.suffix, typ, c.attributes)
	c.expectGiven(r.body.Get("Metadata"), "Metadata", "map")
	ends := obj().Set("Source", obj().SetText("Type", c.source.declared)).
		Set("Destination", obj().SetText("Type", c.destination.declared))
	r.body.Set("Metadata", obj().Update(r.body.Get("Metadata")).Set("aws:sam:connectors", obj().Set(c.id, ends)))
	return r
}

// awaitPolicy has what uses the policy as soon as it exists wait for it.
func (c *connection) awaitPolicy(policy *resource, user string) {
	var waiting *resource
	switch consumers := c.consumers[[2]string{c.source.id, c.destination.id}]; {
	case c.source.id == "":
	case user == "SOURCE":
		waiting = c.resources[c.source.id]
	case user == "DESTINATION_EVENT_SOURCE_MAPPING" && c.destination.id != "" && len(consumers) == 1:
		waiting = consumers[0]
	}
	if waiting != nil {
		ids := waiting.body.Get("DependsOn").Clone().AsList()
		ids.AppendNew(str(policy.id))
		waiting.body.Set("DependsOn", ids)
	}
}
