// Package preproc evaluates templates: parameters, rules, conditions, functions and references between resources.
//
// An [Evaluator] is one side of one stack. Transforms, planning and applying all use it, and differ only in the
// [Resolver] that answers for resources and the [Lookup] that answers for the world outside. What neither can answer
// is an unknown value, and a fault gives a diagnostic and an unknown value, so evaluation always runs to the end.
package preproc

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
	"github.com/cfnset/cfnset/intrinsic"
)

// The kinds of fault that evaluation adds to those of package template.
var (
	ErrMissingParameter = errors.New("parameter has no value")
	ErrUnknownParameter = errors.New("no such parameter")
	ErrParameterValue   = errors.New("invalid parameter value")
	ErrRuleFailed       = errors.New("rule failed")
	ErrUnknownAttribute = errors.New("unknown attribute")
	// ErrDisabled is a reference to a resource whose condition is false.
	ErrDisabled = fmt.Errorf("%w: the resource's condition is false", template.ErrUnresolvedReference)
)

// Resolver answers for the resources of the stack.
type Resolver interface {
	// Attribute returns an attribute of a resource, or its Ref value if attribute is "". An error of the kind
	// [ErrUnknownAttribute] may come with a value to go on with.
	Attribute(logicalID, attribute string) (value.Value, error)
}

// ResolverFunc is a function that is a [Resolver].
type ResolverFunc func(logicalID, attribute string) (value.Value, error)

// Attribute calls f.
func (f ResolverFunc) Attribute(logicalID, attribute string) (value.Value, error) {
	return f(logicalID, attribute)
}

// Config is everything that evaluation needs besides the template. The zero Config works.
type Config struct {
	Stack            state.Identity // see [Identify] for the defaults
	NotificationARNs []string
	// Prefix is put before the names of this stack's unknowns, to keep those of nested stacks apart: "Child/".
	Prefix string

	// Parameters holds the values given, as strings or unknowns. Keys that the template lacks are ignored.
	Parameters map[string]value.Value
	// Resolved holds what the keys of SSM-typed parameters stand for, where that is already settled.
	Resolved map[string]value.Value
	// Secret names parameters to treat as NoEcho although this template does not say so.
	Secret []string

	Resolver  Resolver // nil leaves every resource's values unknown
	Lookup    Lookup   // nil leaves everything outside the stack unknown
	Functions *intrinsic.Registry
	Guess     Guess // changes only the time that Walk takes; may be nil
	// Rewritten, if set, is asked before the latest value of an SSM parameter is looked up, even by a name that is
	// unknown. It gives what stands for the value of one that this very update changes, and otherwise absent.
	Rewritten func(name value.Value) value.Value

	// Previous is the side that this one replaces. Parameters, mapping entries and conditions that differ from it
	// give their values a cause.
	Previous *Evaluator
	// Strict makes a fault of a parameter with no value, and of a look-up that has no answer.
	Strict bool
	// Lenient passes over names and functions that the template does not define, since a macro that could not be
	// run may yet define them.
	Lenient bool
	// Spend, if set, is told of the values and the bytes of text that are about to be made, and may refuse. Each call
	// of a method has limits of its own; this lets one limit span many calls, or many evaluators.
	Spend func(values, text int) error
}

// Identify fills in what id leaves empty: the stack demo in us-east-1, in the account 123456789012, with an id that
// follows from those three.
func Identify(id state.Identity) state.Identity {
	id.Name, id.Region = cmp.Or(id.Name, "demo"), cmp.Or(id.Region, "us-east-1")
	id.Account = cmp.Or(id.Account, "123456789012")
	if id.ID == "" {
		partition, _ := intrinsic.Partition(id.Region)
		arn := fmt.Sprintf("arn:%s:cloudformation:%s:%s:stack/%s", partition, id.Region, id.Account, id.Name)
		h := sha256.Sum256([]byte(arn))
		id.ID = fmt.Sprintf("%s/%x-%x-%x-%x-%x", arn, h[:4], h[4:6], h[6:8], h[8:10], h[10:16])
	}
	return id
}

// Findings are the problems that one part of a template has.
type Findings struct {
	// Faults make AWS refuse the template.
	Faults []*template.Diagnostic
	// Risks can only fail during execution, such as a missing export, or lie in a branch that may not be taken.
	Risks []*template.Diagnostic
}

// Err returns the faults and the risks as one error, or nil. During execution nothing is in doubt, so both fail it.
func (f Findings) Err() error { return errors.Join(template.Join(f.Faults), template.Join(f.Risks)) }

// Evaluator evaluates one template with one set of inputs. It is safe for concurrent use if its Resolver and
// Lookup are.
type Evaluator struct {
	cfg       Config
	template  *template.Template
	resources value.Value
	mappings  value.Value

	names      map[string]value.Value // parameters and pseudo parameters
	parameters []Parameter
	conditions map[string]value.Value
	rules      []Rule
	findings   Findings
}

// New evaluates the template's parameters, conditions and rules; see [Evaluator.Findings] for their problems.
// The template need not be valid, and may be nil.
func New(ctx context.Context, t *template.Template, cfg Config) *Evaluator {
	cfg.Stack = Identify(cfg.Stack)
	e := &Evaluator{cfg: cfg, template: t, resources: t.Section("Resources"), mappings: t.Section("Mappings")}
	partition, suffix := intrinsic.Partition(cfg.Stack.Region)
	e.names = map[string]value.Value{
		"AWS::AccountId":        value.String(cfg.Stack.Account),
		"AWS::Region":           value.String(cfg.Stack.Region),
		"AWS::StackName":        value.String(cfg.Stack.Name),
		"AWS::StackId":          value.String(cfg.Stack.ID),
		"AWS::Partition":        value.String(partition),
		"AWS::URLSuffix":        value.String(suffix),
		"AWS::NotificationARNs": value.Strings(cfg.NotificationARNs...),
		"AWS::NoValue":          {},
	}
	f := e.newFrame(ctx, new(limits.Budget))
	f.bindParameters()
	e.markMappings()
	f.settleConditions()
	f.checkRules()
	e.findings = f.Findings
	e.cfg.Previous = nil // a chain of plans must not keep every earlier side alive
	return e
}

// WithResolver returns an evaluator like e whose resources are answered for by r.
func (e *Evaluator) WithResolver(r Resolver) *Evaluator {
	clone := *e
	clone.cfg.Resolver = r
	return &clone
}

// Template returns the template that e evaluates, or nil if e is.
func (e *Evaluator) Template() *template.Template {
	if e == nil {
		return nil
	}
	return e.template
}

// Stack returns the identity of the stack, defaults filled in.
func (e *Evaluator) Stack() state.Identity { return e.cfg.Stack }

// Findings returns the problems of the parameters, conditions and rules.
func (e *Evaluator) Findings() Findings { return e.findings }

// Eval evaluates an expression, in which Ref and Fn::Sub also see the given variables, as in a loop. A value comes
// back even with an error; the parts at fault are unknown in it. Dynamic references stay text.
func (e *Evaluator) Eval(ctx context.Context, expr value.Value, vars map[string]value.Value) (value.Value, error) {
	f := e.newFrame(ctx, new(limits.Budget))
	f.vars, f.root = vars, expr
	v := f.Eval(expr)
	return v, template.Join(f.Faults)
}

// markMappings gives a cause to each entry that differs from the previous side's, so that look-ups carry it.
func (e *Evaluator) markMappings() {
	if e.cfg.Previous == nil {
		return
	}
	var mark func(before, after value.Value, path value.Path) value.Value
	mark = func(before, after value.Value, path value.Path) value.Value {
		switch {
		case value.Equal(before, after):
			return after
		case len(path) < 3 && after.Kind() == value.KindMap:
			return after.Rewrite(func(key string, v value.Value) value.Value {
				return mark(before.Get(key), v, path.Child(key))
			})
		case len(path) == 0:
			return after
		}
		return after.Because(value.Cause{Kind: value.CauseMapping, Name: path[0], Detail: path[1:].String(), Pos: after.Pos()})
	}
	e.mappings = mark(e.cfg.Previous.mappings, e.mappings, nil)
}
