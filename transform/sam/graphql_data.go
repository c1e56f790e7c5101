package sam

import (
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

type dataSourcesProps struct {
	DynamoDb, Lambda node `sam:"map,literal"`
}

type dataSourceProps struct {
	Name, ServiceRoleArn node `sam:"pass,given"`
	Description          node `sam:"pass"`
}

type tableSourceProps struct {
	dataSourceProps
	TableName   node `sam:"required"`
	Permissions node `sam:"list:string,literal"`

	TableArn, Region, DeltaSync, UseCallerCredentials, Versioned node
}

type deltaSync struct {
	BaseTableTTL, DeltaSyncTableName, DeltaSyncTableTTL node `sam:"required,pass"`
}

type lambdaSourceProps struct {
	dataSourceProps
	FunctionArn node `sam:"required"`
}

func (g *graphQL) addDataSources(config node) {
	all, _ := decode[dataSourcesProps](g.scope, "DataSources", config)
	for name, config := range all.DynamoDb.Fields() {
		path := "DataSources.DynamoDb." + name
		p, ok := decode[tableSourceProps](g.scope, path, config)
		region := p.Region.Or(tree.Ref("AWS::Region"))
		r := g.addDataSource(name, "DynamoDB", &p.dataSourceProps, config)
		r.props.SetText("Type", "AMAZON_DYNAMODB").Set("DynamoDBConfig", obj().Set("AwsRegion", region).
			Set("TableName", p.TableName).SetGiven("UseCallerCredentials", p.UseCallerCredentials).
			SetGiven("Versioned", p.Versioned).
			Set("DeltaSyncConfig", reshape[deltaSync](g.scope, path+".DeltaSync", p.DeltaSync, obj())))
		arn := tree.Sub(str("arn:"+anyPartition+":dynamodb:${__Region__}:${AWS::AccountId}:table/${__TableName__}"),
			obj().Set("__TableName__", p.TableName).Set("__Region__", region))
		if ok {
			g.letReach(r, "Table", typeTable, p.TableArn.Or(arn), p.Permissions.Or(tree.Strings("Read", "Write")))
		}
	}
	for name, config := range all.Lambda.Fields() {
		p, ok := decode[lambdaSourceProps](g.scope, "DataSources.Lambda."+name, config)
		r := g.addDataSource(name, "Lambda", &p.dataSourceProps, config)
		r.props.SetText("Type", "AWS_LAMBDA").Set("LambdaConfig", obj().Set("LambdaFunctionArn", p.FunctionArn))
		if ok {
			g.letReach(r, "Lambda", typeLambda, p.FunctionArn, tree.Strings("Write"))
		}
	}
}

func (g *graphQL) addDataSource(name, kind string, p *dataSourceProps, at node) *resource {
	r := g.member(g.id+name+kind+"DataSource", "DataSource", at)
	pass(p, r.props.SetText("Name", name))
	g.dataSources[name] = tree.GetAtt(r.id, "Name")
	return r
}

// letReach gives a data source that has no role one that can reach its data.
func (g *graphQL) letReach(r *resource, what, typ string, arn, permissions node) {
	if r.props.Has("ServiceRoleArn") {
		return
	}
	role := g.addRole(r.id + "Role")
	r.props.Set("ServiceRoleArn", role.arn())
	source := obj().SetText("Type", typeDataSource).Set("Arn", tree.GetAtt(r.id, "DataSourceArn")).
		Set("RoleName", role.ref())
	g.connect(r.id+"To"+what+"Connector", source, typ, arn, permissions)
}

// codeProps are what functions and resolvers have in common.
type codeProps struct{ InlineCode, CodeUri, Runtime, Sync node }

type runtimeProps struct {
	Name    node `sam:"required,pass"`
	Version node `sam:"required,pass=RuntimeVersion"`
}

type syncProps struct {
	ConflictDetection                            node `sam:"required,pass"`
	ConflictHandler, LambdaConflictHandlerConfig node `sam:"pass"`
}

type conflictHandler struct {
	LambdaConflictHandlerArn node `sam:"required"`
}

func (s *scope) setCode(props node, p *codeProps) {
	if p.InlineCode.Given() == p.CodeUri.Given() {
		s.fail(p.CodeUri, "exactly one of InlineCode and CodeUri must be set")
	}
	if p.Runtime == nil {
		s.fail(nil, "Runtime is required")
	}
	s.noteLocal(p.CodeUri, "CodeUri")
	props.SetGiven("Code", p.InlineCode).SetGiven("CodeS3Location", p.CodeUri).
		Set("Runtime", reshape[runtimeProps](s, "Runtime", p.Runtime, obj()))
}

func (s *scope) syncConfig(v node) node {
	reshape[conflictHandler](s, "Sync.LambdaConflictHandlerConfig", v.Get("LambdaConflictHandlerConfig"), nil)
	return reshape[syncProps](s, "Sync", v, obj())
}

type graphQLFunction struct {
	codeProps
	Id                        node
	DataSource                node `sam:"string|map"`
	Name                      node `sam:"string,literal,pass,given"`
	Description, MaxBatchSize node `sam:"pass"`
}

func (g *graphQL) addFunction(name string, config node) {
	s := g.part(g.id+name, "function "+name, config)
	p, _ := decode[graphQLFunction](s, "", config)
	if p.Id.Given() {
		g.functions[name] = p.Id
		if config.Len() > 1 {
			s.fail(p.Id, "one with an Id takes nothing else")
		}
		return
	}
	r := g.member(s.id, "FunctionConfiguration", config)
	s.setCode(pass(p, r.props.SetText("Name", name)), &p.codeProps)
	r.props.Set("DataSourceName", g.dataSource(s, p.DataSource)).Set("SyncConfig", s.syncConfig(p.Sync))
	g.functions[name] = tree.GetAtt(r.id, "FunctionId")
}

// dataSource returns the name in AppSync of a function's data source.
func (g *graphQL) dataSource(s *scope, v node) node {
	switch {
	case strings.EqualFold(v.Text(), "none"):
		if g.none == nil {
			g.none = g.member(g.id+"NoneDataSource", "DataSource", v)
			g.none.props.SetText("Name", g.none.id).SetText("Type", "NONE")
		}
		return tree.GetAtt(g.none.id, "Name")
	case v.Given() && !v.IsString():
		return v
	case g.dataSources[v.Text()] == nil:
		s.fail(v, "DataSource must be NONE, one of DataSources, or a function that gives a name")
	}
	return g.dataSources[v.Text()]
}

type graphQLResolver struct {
	codeProps
	FieldName    node `sam:"string,literal,pass,given"`
	MaxBatchSize node `sam:"pass,given"`
	Pipeline     node `sam:"list:string,literal"`
	Caching      node
}

type cachingProps struct {
	Ttl         node `sam:"required,pass"`
	CachingKeys node `sam:"list,literal,pass"`
}

// passThroughResolver is the code that AWS gives a resolver that has none: it returns what its pipeline did.
const passThroughResolver = "\nexport function request(ctx) {\n    return {};\n}\n" +
	"\nexport function response(ctx) {\n    return ctx.prev.result;\n}\n"

func (g *graphQL) addResolver(typeName, name string, config node) {
	s := g.part(g.id+typeName+name, "resolver "+typeName+"."+name, config)
	p, _ := decode[graphQLResolver](s, "", config)
	props := pass(p, g.member(s.id, "Resolver", config).dependsOn(g.id+"Schema").props.SetText("FieldName", name))
	if !p.InlineCode.Given() && !p.CodeUri.Given() {
		p.InlineCode, p.Runtime = str(passThroughResolver), obj().SetText("Name", "APPSYNC_JS").SetText("Version", "1.0.0")
	}
	s.setCode(props, &p.codeProps)
	s.syncConfig(p.Sync) // checked, and not used
	if !p.Pipeline.Given() {
		s.fail(p.Pipeline, "Pipeline needs at least one function")
	}
	functions := list()
	for _, function := range p.Pipeline.Items() {
		if g.functions[function.Text()] == nil {
			s.fail(function, "%s is not one of Functions", function)
		}
		functions.Append(g.functions[function.Text()])
	}
	props.SetText("TypeName", typeName).SetText("Kind", "PIPELINE").
		Set("PipelineConfig", obj().Set("Functions", functions)).
		Set("CachingConfig", reshape[cachingProps](s, "Caching", p.Caching, obj()))
}
