package sam

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
	"github.com/cfnset/cfnset/transform/sam/internal/openapi"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

type node = *tree.Node

const (
	typePrefix       = "AWS::Serverless::"
	typeFunction     = typePrefix + "Function"
	typeStateMachine = typePrefix + "StateMachine"
	typeAPI          = typePrefix + "Api"
	typeHTTPAPI      = typePrefix + "HttpApi"
	typeWebSocketAPI = typePrefix + "WebSocketApi"
	typeSimpleTable  = typePrefix + "SimpleTable"
	typeLayer        = typePrefix + "LayerVersion"
	typeApplication  = typePrefix + "Application"
	typeCapacity     = typePrefix + "CapacityProvider"
	typeGraphQLAPI   = typePrefix + "GraphQLApi"
	typeConnector    = typePrefix + "Connector"
)

// phase orders the work: events edit APIs, and connectors look at what everything else became.
type phase int

const (
	phaseFunctions phase = iota
	phaseMachines
	phaseAPIs
	phaseOthers
	phaseConnectors
	phases
)

// kind is what the transform knows of a serverless resource type.
type kind struct {
	phase  phase
	expand func(*scope)
	// shape describes its properties, if Globals may hold some.
	shape func() *shape
	// referable maps the types of what it makes to names, such as Alias in "Ref: Function.Alias".
	referable map[string]string
}

var kinds = map[string]kind{
	typeFunction:     {phaseFunctions, expandFunction, shapeOf[functionProps], functionReferable},
	typeStateMachine: {phaseMachines, expandStateMachine, shapeOf[machineProps], nil},
	typeAPI:          {phaseAPIs, expandAPI, shapeOf[apiProps], apiReferable},
	typeHTTPAPI:      {phaseAPIs, expandHTTPAPI, shapeOf[httpAPIProps], v2Referable},
	typeWebSocketAPI: {phaseAPIs, expandWebSocketAPI, shapeOf[webSocketProps], v2Referable},
	typeSimpleTable:  {phaseOthers, expandSimpleTable, shapeOf[tableProps], nil},
	typeLayer:        {phaseOthers, expandLayer, shapeOf[layerProps], nil},
	typeCapacity:     {phaseOthers, expandCapacityProvider, shapeOf[capacityProps], nil},
	typeApplication:  {phase: phaseOthers, expand: expandApplication},
	typeGraphQLAPI:   {phase: phaseOthers, expand: expandGraphQLAPI},
	typeConnector:    {phase: phaseConnectors, expand: expandConnector},
}

// source is a resource as the template has it, or one that the template implies.
type source struct {
	id, typ string
	body    node
	host    string // the resource that it is written in, if it is an embedded connector
	made    []*resource
	failed  bool

	rest          *openapi.REST
	functionNames []node // the names of the functions behind a REST API, for its deployment's hash
}

func (s *source) props() node { return s.body.Get("Properties") }

// expander is one run of the transform.
type expander struct {
	ctx  context.Context
	cfg  Config
	root value.Value

	// legacy says that the template has an API, and so is read as Python 2.7 would read it.
	legacy     bool
	globals    node
	conditions node
	mappings   node
	parameters map[string]node
	settled    map[node]bool // what references were replaced with

	order   node // a map from each source's id to its body, in the order of work
	sources map[string]*source
	written []string // the ids of the sources, in the order of the result

	resources  map[string]*resource // the result so far
	shared     []*resource          // what belongs to no one source
	dependents map[string][]*resource
	consumers  map[[2]string][]*resource // event source mappings, by source and function
	renamed    map[string]string         // a layer's id, or Function.Alias, to the id that it stands for

	deployments  []*deployment
	usagePlan    sharedUsagePlan
	recordSets   map[string]*resource
	applications map[Application]lookedUp

	budget    limits.Budget
	overspent bool

	origins  map[string]string
	notes    []Note
	mistakes []*template.Diagnostic
}

func newExpander(ctx context.Context, root value.Value, cfg Config) *expander {
	cfg.Region = cmp.Or(cfg.Region, "us-east-1")
	cfg.Partition = cmp.Or(cfg.Partition, partitionOf(cfg.Region))
	size := root.Get("Resources").Len()
	return &expander{
		ctx: ctx, cfg: cfg, root: root,
		conditions: tree.From(root.Get("Conditions")), mappings: tree.From(root.Get("Mappings")),
		parameters: map[string]node{}, settled: map[node]bool{},
		sources: make(map[string]*source, size), resources: make(map[string]*resource, 2*size),
		dependents: map[string][]*resource{}, consumers: map[[2]string][]*resource{}, renamed: map[string]string{},
		recordSets: map[string]*resource{}, applications: map[Application]lookedUp{},
		origins: make(map[string]string, 2*size),
	}
}

func partitionOf(region string) string {
	for _, p := range [][2]string{
		{"cn-", "aws-cn"}, {"us-gov", "aws-us-gov"}, {"us-iso-", "aws-iso"}, {"us-isob", "aws-iso-b"},
		{"eu-isoe", "aws-iso-e"}, {"us-isof", "aws-iso-f"}, {"eusc-", "aws-eusc"},
	} {
		if strings.HasPrefix(strings.ToLower(region), p[0]) {
			return p[1]
		}
	}
	return "aws"
}

func (x *expander) run() value.Value {
	if !x.read() {
		return value.Value{}
	}
	x.addDefaultDefinitions()
	x.addImplicitAPI(restFlavor)
	x.addImplicitAPI(httpFlavor)
	if !x.applyGlobals() {
		return value.Value{}
	}
	x.liftConnectors()
	var queues [phases][]*source
	for src := range x.each() {
		if k, ok := kinds[src.typ]; ok {
			queues[k.phase] = append(queues[k.phase], src)
		} else {
			x.keep(&resource{id: src.id, typ: src.typ, body: src.body, props: src.props()})
		}
	}
	for _, src := range slices.Concat(queues[:]...) {
		if !src.failed && !x.overspent && x.ctx.Err() == nil {
			x.scope(src).expand()
		}
	}
	x.addDeploymentGroups()
	if len(x.mistakes) > 0 {
		return value.Value{}
	}
	return x.write()
}

// failSection reports a mistake that is in no one resource.
func (x *expander) failSection(section string, at node, format string, args ...any) {
	x.mistakes = append(x.mistakes, &template.Diagnostic{
		Kind: ErrInvalid, Pos: cmp.Or(at.Pos(), x.root.Pos()), Path: value.Path{section},
		Message: fmt.Sprintf(format, args...),
	})
}

// afford reports whether the template can grow by that many copies of v and stay within the limits.
func (x *expander) afford(copies int, v node) bool {
	if x.overspent {
		return false
	}
	values, text := v.Size()
	if err := x.budget.Spend(copies*values, copies*text); err != nil {
		x.exceed(v.Pos(), err)
	}
	return !x.overspent
}

func (x *expander) exceed(pos value.Pos, err error) {
	x.overspent = true
	x.mistakes = append(x.mistakes, &template.Diagnostic{Kind: err, Pos: pos, Message: err.Error()})
}

// err returns the mistakes in the order of the file, each once.
func (x *expander) err() error {
	seen := map[string]bool{}
	mistakes := slices.DeleteFunc(x.mistakes, func(d *template.Diagnostic) bool {
		text := d.Error()
		again := seen[text]
		seen[text] = true
		return again
	})
	slices.SortStableFunc(mistakes, func(a, b *template.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Pos.File(), b.Pos.File()), cmp.Compare(a.Pos.Line, b.Pos.Line))
	})
	return template.Join(mistakes)
}
