package describe

import (
	"context"
	"slices"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

// site is where a stack stands in the hierarchy, and what it inherits there.
type site struct {
	state.Identity
	prefix        string      // of its resources' addresses: "" or "Child/"
	ancestors     []string    // the names of the templates that hold it
	exists        value.Value // unknown if it hangs on an unknown condition of a parent
	tags          value.Value
	notifications []string
	made          *allowance
}

// side is one stack as it is before or after the update. Its methods also work on nil, a stack that does not exist.
//
// The after side is walked once, in dependency order. The before side is evaluated on demand, since most resources
// do not change and need not be evaluated twice.
type side struct {
	*planner
	site
	source  *template.Template // as written, or as stored
	given   map[string]value.Value
	secret  []string // parameters that are NoEcho on the other side
	fetcher transform.Fetcher

	stored   *state.Stack
	recorded map[string]*state.Resource

	expansion    *transform.Result
	expandFaults []*template.Diagnostic
	eval         *preproc.Evaluator

	resources map[string]*preproc.Resource
	nested    map[string]child
	outputs   map[string]preproc.Output
}

func (p *planner) newSide(at site, t *template.Template, given map[string]value.Value, f transform.Fetcher) *side {
	return &side{
		planner: p, site: at, source: t, given: given, fetcher: f,
		resources: map[string]*preproc.Resource{}, nested: map[string]child{},
	}
}

// storedSide returns the side that an earlier apply left. Its transforms have already run.
func (p *planner) storedSide(stored *state.Stack, at site) *side {
	at.Identity, at.notifications = stored.Identity, stored.NotificationARNs
	if at.prefix == "" {
		at.tags = tagMap(stored.Tags)
	}
	s := p.newSide(at, stored.Template, map[string]value.Value{}, nil)
	s.stored, s.recorded = stored, make(map[string]*state.Resource, len(stored.Resources))
	s.expansion = &transform.Result{Template: stored.Template}
	for _, parameter := range stored.Parameters {
		s.given[parameter.Name] = parameter.Value
	}
	for _, r := range stored.Resources {
		s.recorded[r.LogicalID] = r
	}
	return s
}

// input returns the value that a parameter is given, or else its default, or else the unknown that it is.
func (s *side) input(name string) value.Value {
	for _, p := range preproc.New(s.ctx, s.source, s.config()).Parameters() {
		if p.Name == name {
			return p.Input
		}
	}
	return value.Value{}
}

func (s *side) config() preproc.Config {
	cfg := preproc.Config{
		Stack: s.Identity, NotificationARNs: s.notifications, Prefix: s.prefix,
		Parameters: s.given, Secret: s.secret, Lookup: s.world, Functions: s.functions, Strict: s.strict,
		Spend: s.made.spend,
	}
	if s.made == &s.madeAfter {
		cfg.Rewritten = s.rewrites.read
	}
	if s.stored == nil {
		return cfg
	}
	cfg.Resolved = map[string]value.Value{}
	for _, p := range s.stored.Parameters {
		cfg.Resolved[p.Name] = p.Resolved
	}
	if s.strict { // what it once looked up is in the state
		cfg.Lookup, cfg.Strict = nil, false
	} else {
		cfg.Lookup = preproc.LookupFunc(s.asDeployed)
	}
	return cfg
}

// asDeployed answers for a stack that did not record its look-ups. Today's answer counts only for what cannot have
// changed since, such as an export that is in use.
func (s *side) asDeployed(ctx context.Context, q intrinsic.Query) (value.Value, error) {
	if q.Kind == intrinsic.QueryStackOutput || q.Kind == intrinsic.QuerySSM && q.Detail == "" {
		return value.Value{}, nil
	}
	return s.world.Lookup(ctx, q)
}

// expand runs the side's transforms. If they fail, the side stays as written.
func (s *side) expand(previous *preproc.Evaluator) {
	if s == nil || s.expansion != nil {
		return
	}
	inputs := s.config()
	inputs.Previous = previous // so that a value which a transform writes in keeps its cause
	cfg := transform.Config{Inputs: inputs, Fetcher: s.fetcher, Transforms: s.transforms, Tolerant: !s.strict}
	result, err := transform.Expand(s.ctx, s.source, cfg)
	if err != nil && s.strict && s.awaitsInput() { // what hangs on another stack is deferred
		cfg.Tolerant = true
		result, err = transform.Expand(s.ctx, s.source, cfg)
	}
	if s.expansion, s.expandFaults = result, template.Diagnostics(err); err != nil {
		s.leaveUnexpanded()
	} else if s.prefix != "" && result.Template != s.source {
		_ = s.made.spend(result.Template.Root().Size()) // evaluating it then finds the limit passed
	}
}

// leaveUnexpanded makes the whole template the input of a transform that cannot be run.
func (s *side) leaveUnexpanded() {
	input := []value.Value{s.source.Root()}
	for name := range s.source.Section("Parameters").Keys() {
		input = append(input, s.given[name])
	}
	s.expansion = &transform.Result{Template: s.source, Opaque: []transform.Opaque{{
		Name: "Transform", Input: value.List(input...), Reason: "the transforms fail on the before side",
		Pos: s.source.Section("Transform").Pos(),
	}}}
}

// lenient reports whether a macro that could not be run may define names that the template uses.
func (s *side) lenient() bool {
	return slices.ContainsFunc(s.expansion.Opaque, func(o transform.Opaque) bool { return len(o.Path) < 2 })
}

// evaluate binds the side's parameters and conditions, once.
func (s *side) evaluate(resolver preproc.ResolverFunc, guess preproc.Guess, previous *preproc.Evaluator) *preproc.Evaluator {
	if s == nil {
		return nil
	}
	if s.eval == nil {
		s.expand(previous)
		cfg := s.config()
		cfg.Resolver, cfg.Guess, cfg.Previous, cfg.Lenient = resolver, guess, previous, s.lenient()
		s.eval = preproc.New(s.ctx, s.expansion.Template, cfg)
	}
	return s.eval
}

// old returns the evaluator of a before side.
func (s *side) old() *preproc.Evaluator {
	if s != nil && s.eval != nil {
		return s.eval // without making the resolver again
	}
	return s.evaluate(s.attribute, nil, nil)
}

// ids returns the logical ids that a before side may have.
func (s *side) ids() []string {
	switch {
	case s == nil:
		return nil
	case s.stored == nil:
		return slices.Collect(s.old().Template().Section("Resources").Keys())
	}
	ids := make([]string, len(s.stored.Resources))
	for i, r := range s.stored.Resources {
		ids[i] = r.LogicalID
	}
	return ids
}

// written returns a resource of a before side as its template has it.
func (s *side) written(id string) value.Value {
	return s.old().Template().Section("Resources").Get(id)
}

// prior returns the stored record of a resource, or nil.
func (s *side) prior(id string) *state.Resource {
	if s == nil {
		return nil
	}
	return s.recorded[id]
}

// resource returns a resource of a before side, or nil if it does not exist there.
func (s *side) resource(id string) *preproc.Resource {
	if s == nil {
		return nil
	}
	r, done := s.resources[id]
	if done {
		return r
	}
	s.resources[id] = nil // a cycle through nested stacks ends here
	switch record := s.recorded[id]; {
	case s.stored != nil && record == nil:
	case s.strict:
		r = fromRecord(record, s.written(id))
		r.Properties, r.Metadata = s.newlySecret.mark(r.Properties), s.newlySecret.mark(r.Metadata)
	default:
		r = s.old().Resource(s.ctx, id)
		if record != nil && r.Disabled() {
			r = fromRecord(record, s.written(id))
		} else if record != nil {
			r.Enabled = always
		}
	}
	if r.Disabled() {
		r = nil
	}
	s.resources[id] = r
	return r
}

// fromRecord returns a stored resource in the form of an evaluated one.
func fromRecord(record *state.Resource, written value.Value) *preproc.Resource {
	policy := func(name string) value.Value {
		if name == "" {
			return value.Value{}
		}
		return value.String(name)
	}
	return &preproc.Resource{
		LogicalID: record.LogicalID, Type: record.Type, Source: written, Enabled: always, Definition: record.Inputs,
		DeletionPolicy: policy(record.DeletionPolicy), UpdateReplacePolicy: policy(record.UpdateReplacePolicy),
		Dependencies: record.Dependencies,
	}
}

// output returns an output of a before side. Its Value is absent if it does not exist there.
func (s *side) output(name string) preproc.Output {
	if s == nil {
		return preproc.Output{}
	}
	if s.outputs == nil {
		s.outputs = map[string]preproc.Output{}
		for _, o := range s.allOutputs() {
			s.outputs[o.Name] = o
		}
	}
	return s.outputs[name]
}

func (s *side) allOutputs() []preproc.Output {
	if !s.strict {
		return s.old().Outputs(s.ctx)
	}
	outputs := make([]preproc.Output, len(s.stored.Outputs))
	for i, o := range s.stored.Outputs {
		outputs[i] = preproc.Output{
			Name: o.Name, Description: o.Description, Enabled: always, Source: s.source.Section("Outputs").Get(o.Name),
			Value: s.newlySecret.mark(o.Value), Export: s.newlySecret.mark(o.Export),
		}
	}
	return outputs
}

// outputNames returns the names of the outputs that a before side may have.
func (s *side) outputNames() []string {
	switch {
	case s == nil:
		return nil
	case !s.strict:
		return slices.Collect(s.old().Template().Section("Outputs").Keys())
	}
	names := make([]string, len(s.stored.Outputs))
	for i, o := range s.stored.Outputs {
		names[i] = o.Name
	}
	return names
}
