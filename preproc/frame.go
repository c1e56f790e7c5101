package preproc

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
	"github.com/cfnset/cfnset/internal/suggest"
	"github.com/cfnset/cfnset/intrinsic"
)

// liveness says whether what is being evaluated counts.
type liveness uint8

const (
	live     liveness = iota
	doubtful          // it hangs on an unknown condition
	dormant           // it is only checked for the faults that AWS finds in any branch
)

// frame evaluates one entry of a section, and is the intrinsic.Env that functions see.
type frame struct {
	*Evaluator
	Findings
	ctx    context.Context
	budget *limits.Budget
	vars   map[string]value.Value

	path     value.Path  // of the entry
	steps    [2]string   // room for that path
	root     value.Value // the entry as written
	current  value.Value // the call being applied
	liveness liveness
	logical  bool   // within Conditions or Rules
	naming   string // what is being named, within a name that must be known before anything is deployed

	walk     *walk    // evaluates a resource before it is read; nil outside Walk
	settling []string // the conditions being evaluated, outermost first
	reads    []read   // the resources read; within a rule, the parameters
	imports  []string
}

// read is a resource and its attribute, which is "" for Ref and for DependsOn; or a parameter.
type read struct{ name, attribute string }

// namesRead returns the names that f has read, sorted.
func (f *frame) namesRead() []string {
	names := slices.Grow([]string(nil), len(f.reads))
	for _, r := range f.reads {
		names = append(names, r.name)
	}
	return distinct(names)
}

var _ intrinsic.Env = (*frame)(nil)

func (e *Evaluator) newFrame(ctx context.Context, budget *limits.Budget) *frame {
	return &frame{Evaluator: e, ctx: ctx, budget: budget}
}

// enter moves f to an entry of a section.
func (f *frame) enter(section, name string, root value.Value) {
	f.steps = [...]string{section, name}
	f.path, f.root = f.steps[:], root
}

func (f *frame) Eval(expr value.Value) value.Value {
	if !expr.Holds(value.Calls) && !f.logical { // where {Condition: X} is a call too
		return expr
	}
	if call := expr.Field(0); expr.Len() == 1 && f.isFunction(call.Key) {
		return f.call(call.Key, call.Value, expr)
	}
	return expr.Rewrite(func(key string, member value.Value) value.Value {
		if member.Len() == 0 || strings.HasPrefix(key, template.ForEachPrefix) { // a loop means nothing until it is expanded
			return member
		}
		return f.Eval(member)
	})
}

func (f *frame) isFunction(key string) bool {
	return key == "Ref" || strings.HasPrefix(key, "Fn::") || key == "Condition" && f.logical
}

func (f *frame) call(name string, operand, expr value.Value) value.Value {
	fn, ok := f.cfg.Functions.Lookup(name)
	if ok {
		outer, naming := f.current, f.naming
		f.current = expr
		f.checkPlace(name)
		v, err := fn.Call(f, operand)
		f.current, f.naming = outer, naming
		f.report(err, expr, name)
		if expr.IsSecret() {
			return v.Secret()
		}
		return v
	}
	switch {
	case name == template.TransformKey: // one that could not be run
		operand = f.Eval(operand)
	case !strings.HasPrefix(name, template.ForEachPrefix):
		f.report(&template.Diagnostic{
			Kind: template.ErrMalformedIntrinsic, Subject: name, Message: "there is no function " + name,
			Hint: suggest.Hint(name, f.cfg.Functions.Names()),
		}, expr, name)
	}
	return value.Apply(value.Call{Func: name, Args: []value.Value{operand}})
}

// checkPlace refuses a function that reads the account where AWS must know the value beforehand.
func (f *frame) checkPlace(function string) {
	imports := function == "Fn::ImportValue" || function == "Fn::GetStackOutput"
	if imports || function == "Fn::GetAZs" {
		f.checkNaming(function)
	}
	if imports && f.logical && f.path[0] == "Conditions" {
		f.report(&template.Diagnostic{
			Kind: template.ErrMalformedIntrinsic, Subject: function, Message: "Conditions cannot use " + function,
			Hint: "pass the value in as a parameter",
		}, f.current, function)
	}
	if function == "Fn::ImportValue" {
		f.naming = "the name in " + function
	}
}

func (f *frame) checkNaming(reads string) {
	if f.naming != "" && f.liveness == live {
		f.report(&template.Diagnostic{
			Kind: template.ErrMalformedIntrinsic, Subject: reads, Message: f.naming + " cannot depend on " + reads,
		}, f.current, f.current.Field(0).Key)
	}
}

func (f *frame) Branch(expr, taken value.Value) value.Value {
	outer := f.liveness
	f.liveness = max(outer, livenessOf(taken))
	v := f.Eval(expr)
	f.liveness = outer
	return v
}

func livenessOf(enabled value.Value) liveness {
	switch truth, known := enabled.Bool(); {
	case !known:
		return doubtful
	case !truth:
		return dormant
	}
	return live
}

// anything stands for whatever a dormant expression reads.
var anything = value.Unknown(value.Origin{Kind: value.OriginFault, Name: "unused"})

func (f *frame) Ref(name string) (value.Value, error) {
	if v, ok := f.vars[name]; ok {
		return v, nil
	}
	v, ok := f.names[name]
	switch {
	case !ok:
		return f.readResource(name, "")
	case f.liveness == dormant:
		return anything, nil
	case f.logical && !strings.HasPrefix(name, "AWS::"):
		f.reads = append(f.reads, read{name: name})
	}
	return v, f.charge(v)
}

// charge counts a value that is read. Reading copies nothing, but whatever compares, prints or stores the reader goes
// through it again.
func (f *frame) charge(v value.Value) error { return f.Spend(v.Size()) }

func (f *frame) GetAtt(resource, attribute string) (value.Value, error) {
	return f.readResource(resource, attribute)
}

func (f *frame) readResource(id, attribute string) (value.Value, error) {
	source := f.resources.Get(id)
	switch {
	case !source.Exists():
		if module, inner := f.moduleOf(id); module != "" {
			return f.readResource(module, strings.TrimSuffix(inner+"."+attribute, "."))
		}
		return value.Value{}, f.unresolved(id, attribute == "")
	case f.logical:
		return value.Value{}, &template.Diagnostic{
			Kind: template.ErrUnresolvedReference, Subject: id, Message: f.path[0] + " cannot refer to the resource " + id,
		}
	case f.liveness == dormant:
		return anything, nil
	}
	if f.naming != "" {
		f.checkNaming("the resource " + id)
	}
	if err := f.dependOn(id, attribute, source); err != nil {
		return value.Value{}, err
	}
	if f.cfg.Resolver == nil {
		return value.Unknown(value.Origin{Kind: value.OriginResource, Name: f.cfg.Prefix + id, Detail: attribute}), nil
	}
	v, err := f.cfg.Resolver.Attribute(id, attribute)
	if err != nil && (!v.Exists() || !errors.Is(err, ErrUnknownAttribute)) {
		return v, err
	}
	f.risk(err)
	return v, f.charge(v)
}

// dependOn notes that the entry needs the resource, and has that evaluated first.
func (f *frame) dependOn(id, attribute string, source value.Value) error {
	if name := source.Get("Condition"); name.Exists() && livenessOf(f.conditions[name.Text()]) == dormant {
		return &template.Diagnostic{
			Kind: ErrDisabled, Subject: id,
			Message: id + " does not exist, because its condition " + name.String() + " is false",
			Hint:    "use the same condition here, or Fn::If",
		}
	}
	if f.walk != nil {
		if err := f.walk.visit(id); err != nil {
			return err
		}
	}
	f.reads = append(f.reads, read{id, attribute})
	return nil
}

func (f *frame) unresolved(name string, orParameter bool) error {
	d := &template.Diagnostic{Kind: template.ErrUnresolvedReference, Subject: name, Message: "there is no resource " + name}
	if orParameter {
		d.Message = "there is no parameter or resource " + name
	}
	// Each hint reads every name, so a template full of mistakes gets only some.
	enough := len(f.Faults) >= 100 || f.walk != nil && f.walk.hints >= 100
	tooLarge := f.walk == nil && f.resources.Len() > 500 // outside a walk, nothing counts the hints
	if f.cfg.Lenient || enough || tooLarge {
		return d
	}
	if f.walk != nil {
		f.walk.hints++
	}
	candidates := slices.Collect(f.resources.Keys())
	if orParameter {
		candidates = slices.AppendSeq(candidates, maps.Keys(f.names))
	}
	d.Hint = suggest.Hint(name, slices.Values(candidates))
	return d
}

func (f *frame) Mappings() value.Value { return f.mappings }

func (f *frame) Spend(values, text int) error {
	if values == 0 && text == 0 {
		return nil
	}
	return f.spend(f.budget, values, text)
}

func (e *Evaluator) spend(budget *limits.Budget, values, text int) error {
	if e.cfg.Spend != nil { // first, so that it hears of every limit that is passed
		if err := e.cfg.Spend(values, text); err != nil {
			return err
		}
	}
	return budget.Spend(values, text)
}

func (f *frame) Lookup(q intrinsic.Query) (value.Value, error) {
	if f.liveness == dormant {
		return q.Unknown(), nil
	}
	if q.Kind == intrinsic.QueryExport {
		f.imports = append(f.imports, q.Name)
	}
	v, err := ask(f.ctx, f.cfg.Lookup, q, f.cfg.Strict)
	// AWS reads other stacks only while it executes, and they may exist by then.
	if (q.Kind == intrinsic.QueryExport || q.Kind == intrinsic.QueryStackOutput) && errors.Is(err, ErrNotFound) {
		f.risk(err)
		return v, nil
	}
	return v, err
}
