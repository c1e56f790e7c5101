package describe

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
	"github.com/cfnset/cfnset/internal/suggest"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

// planner makes one plan.
type planner struct {
	options
	ctx      context.Context
	deployed *state.Stack
	strict   bool // the plan is to be applied, so nothing may be assumed

	types    schema.Source
	world    *preproc.Recorder
	children map[fetched]*template.Template
	budget   limits.Budget // of the nested stacks, which can double at each level
	// What functions make on each side, in all its stacks together.
	madeBefore, madeAfter allowance
	newlySecret           newlySecret
	rewrites              rewrites

	result *Plan
	faults []*template.Diagnostic
}

func newPlanner(ctx context.Context, deployed *state.Stack, opts []Option) *planner {
	p := &planner{ctx: ctx, deployed: deployed, children: map[fetched]*template.Template{}, rewrites: rewrites{}}
	p.parameters, p.beforeParameters = map[string]value.Value{}, map[string]value.Value{}
	p.transforms = map[string]transform.Transform{}
	for _, opt := range opts {
		opt(&p.options)
	}
	p.types = schema.Overlay(append(p.schemas, schema.AWS())...)
	p.world = preproc.Record(p.lookups)
	return p
}

// plan compares after with the deployed stack or, if there is none, with before.
func (p *planner) plan(before, after *template.Template) (*Plan, error) {
	p.result = &Plan{Mode: ModeNormal, Applicable: p.strict, Complete: true, Prior: p.deployed, Functions: p.functions}
	if after == nil {
		p.result.Mode = ModeDestroy
	}
	if err := p.revise(); err != nil {
		return nil, err
	}
	id, settings, err := p.identify()
	if err != nil {
		return nil, err
	}
	if after != nil {
		if err := opened(p.deployed); err != nil {
			return nil, err
		}
	}
	root := site{Identity: id, notifications: settings.NotificationARNs, tags: tagMap(settings.Tags), exists: always}
	old, next := p.rootSides(root, before, after)
	if len(p.faults) == 0 {
		p.result.Root = p.planStack(old, next)
		p.result.Root.Settings = settings
	}
	if err := cmp.Or(p.ctx.Err(), template.Join(p.faults), p.closeAllowances()); err != nil {
		return nil, err
	}
	if err := p.conclude(); err != nil {
		return nil, err
	}
	p.assumeLookups()
	for _, check := range append(builtinChecks(), p.checks...) {
		warnings, err := check.Check(p.ctx, p.result, p.world)
		if err != nil {
			return nil, err
		}
		p.result.Warnings = append(p.result.Warnings, warnings...)
	}
	p.result.Answers = p.world.Answers()
	return p.result, nil
}

// opened refuses a state with inputs that are still sealed, since nothing could be compared with them.
func opened(deployed *state.Stack) error {
	var inputs []value.Value
	for s := range deployed.Stacks() {
		for _, p := range s.Parameters {
			inputs = append(inputs, p.Value)
		}
		for _, r := range s.Resources {
			inputs = append(inputs, r.Ref, r.Inputs.Properties, r.Inputs.Metadata)
		}
	}
	return state.Opened(inputs...)
}

// identify returns the identity and the settings that the root stack will have.
func (p *planner) identify() (id state.Identity, settings state.Settings, err error) {
	id = p.stack
	switch d := p.deployed; {
	case d.Exists() || d != nil && p.result.Mode == ModeDestroy:
		if id, settings = overlay(id, d.Identity), d.Settings; id != d.Identity {
			return id, settings, fmt.Errorf("the state is of the stack %s in %s, account %s, not of %s in %s, account %s",
				d.Name, d.Region, d.Account, id.Name, id.Region, id.Account)
		}
	case d != nil:
		id = overlay(id, state.Identity{Name: d.Name, Region: d.Region, Account: d.Account})
	}
	for _, set := range p.settings {
		set(&settings)
	}
	full := preproc.Identify(id)
	if !p.strict && (id.Name == "" || id.Region == "" || id.Account == "") {
		p.assume(AssumedStack, full.Name, value.Pos{},
			"the stack is %s in %s, account %s", full.Name, full.Region, full.Account)
	}
	return full, settings, nil
}

// rootSides gives each side its parameters. Either side is nil if the stack does not exist there.
func (p *planner) rootSides(root site, before, after *template.Template) (old, next *side) {
	declared := before
	root.made = &p.madeBefore
	if p.deployed.Exists() || p.deployed != nil && after == nil {
		old, declared = p.storedSide(p.deployed, root), p.deployed.Template
	} else if before != nil {
		given := map[string]value.Value{}
		if !p.beforeDefaults {
			maps.Copy(given, p.parameters)
		}
		maps.Copy(given, p.beforeParameters)
		old = p.newSide(root, before, given, cmp.Or(p.beforeFetcher, p.fetcher))
	}
	if after == nil {
		return old, nil
	}
	p.checkDeclared(declared, after)
	root.made = &p.madeAfter
	next = p.newSide(root, after, maps.Clone(p.parameters), p.fetcher)
	p.keepPrevious(old, next)
	return old, next
}

// checkDeclared refuses a value for a parameter that no side has.
func (p *planner) checkDeclared(before, after *template.Template) {
	names := slices.Collect(after.Section("Parameters").Keys())
	if !p.strict {
		names = slices.AppendSeq(names, before.Section("Parameters").Keys())
	}
	given := slices.AppendSeq(slices.Clone(p.usePrevious), maps.Keys(p.parameters))
	given = slices.AppendSeq(given, maps.Keys(p.beforeParameters))
	slices.Sort(given)
	for _, name := range slices.Compact(given) {
		if !slices.Contains(names, name) {
			p.faults = append(p.faults, undeclared(name, after, slices.Values(names)))
		}
	}
}

func undeclared(name string, t *template.Template, names func(func(string) bool)) *template.Diagnostic {
	return &template.Diagnostic{
		Kind: preproc.ErrUnknownParameter, Pos: value.Pos{Source: &value.Source{Name: t.Name()}}, Subject: name,
		Message: "there is no parameter " + name, Hint: suggest.Hint(name, names),
	}
}

// keepPrevious gives the after side the before side's values, where the caller asked for that.
func (p *planner) keepPrevious(old, next *side) {
	for name, declaration := range next.source.Section("Parameters").Fields() {
		asked := slices.Contains(p.usePrevious, name)
		had := old != nil && old.source.Section("Parameters").Get(name).Exists()
		switch given := next.given[name].Exists(); {
		case had && !given && (asked || p.keepParameters):
			next.given[name] = old.input(name)
		case asked:
			problem := ErrNoPreviousValue
			if given {
				problem = ErrPreviousAndGiven
			}
			p.faults = append(p.faults, &template.Diagnostic{
				Kind: preproc.ErrParameterValue, Err: problem, Pos: declaration.Pos(), Subject: name,
				Message: "parameter " + name + " is to keep its previous value, but " + problem.Error(),
			})
		}
	}
}

var always = value.Bool(true)

// tagMap returns tags as a map value, in order of key.
func tagMap(tags map[string]string) value.Value {
	fields := make([]value.Field, 0, len(tags))
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		fields = append(fields, value.Field{Key: key, Value: value.String(tags[key])})
	}
	return value.Map(fields...)
}
