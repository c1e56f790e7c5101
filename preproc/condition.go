package preproc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/suggest"
	"github.com/cfnset/cfnset/intrinsic"
)

// Condition returns the value of a condition: a boolean, an unknown, or absent if there is no such condition.
func (e *Evaluator) Condition(name string) value.Value { return e.conditions[name] }

// settleConditions evaluates every condition once, so that later frames only read them.
func (f *frame) settleConditions() {
	section := f.template.Section("Conditions")
	f.conditions = make(map[string]value.Value, section.Len())
	for name := range section.Keys() {
		if !strings.HasPrefix(name, "Fn::") { // a loop or a macro that is not yet expanded
			_, _ = f.Condition(name) // it is defined and nothing waits for it, so its faults are its own
		}
	}
}

func (f *frame) Condition(name string) (value.Value, error) {
	if v, settled := f.conditions[name]; settled {
		if !v.Exists() {
			return v, cycle("conditions", f.settling, name)
		}
		return v, nil
	}
	section := f.template.Section("Conditions")
	body := section.Get(name)
	if !body.Exists() || strings.HasPrefix(name, "Fn::") {
		return value.Value{}, &template.Diagnostic{
			Kind: template.ErrUnresolvedCondition, Subject: name, Message: "there is no condition " + name,
			Hint: suggest.Hint(name, section.Keys()),
		}
	}
	inner := f.newFrame(f.ctx, f.budget)
	inner.enter("Conditions", name, body)
	inner.logical, inner.settling = true, append(f.settling, name)
	f.conditions[name] = value.Value{}
	f.conditions[name] = f.explainCondition(name, body, inner.truth(body))
	f.Faults, f.Risks = append(f.Faults, inner.Faults...), append(f.Risks, inner.Risks...)
	return f.conditions[name], nil
}

// truth evaluates an expression that must be a boolean.
func (f *frame) truth(expr value.Value) value.Value {
	v := f.Eval(expr)
	if intrinsic.IsBool(v) {
		return v
	}
	f.report(&template.Diagnostic{
		Kind:    template.ErrMalformedIntrinsic,
		Message: "this must be true or false, as Fn::Equals, Fn::And, Fn::Or and Fn::Not are, but is a " + v.Type().String(),
	}, expr, "")
	return value.Apply(value.Call{Func: "Condition", Args: []value.Value{v}, Type: value.KindBool})
}

// explainCondition leaves v with one cause if it differs from the previous side's, and otherwise with none.
func (f *frame) explainCondition(name string, body, v value.Value) value.Value {
	previous := f.cfg.Previous
	if previous == nil || value.Compare(previous.conditions[name], v) == value.Same {
		return v.WithoutCauses()
	}
	return v.WithoutCauses().Because(value.Cause{
		Kind: value.CauseCondition, Name: name, Pos: body.Pos(), Because: v.AllCauses(),
	})
}

// enabled returns the value of the Condition of a resource or an output: true if it has none.
func (f *frame) enabled(entry value.Value) value.Value {
	name := entry.Get("Condition")
	if !name.Exists() {
		return always
	}
	v, err := f.Condition(name.Text())
	if f.report(err, name, ""); err != nil {
		return value.Apply(value.Call{Func: "Condition", Args: []value.Value{name}, Type: value.KindBool})
	}
	return v
}

var always = value.Bool(true)

// cycle names each link from name, which is on the stack, back to itself.
func cycle(what string, stack []string, name string) error {
	links := stack[max(slices.Index(stack, name), 0):]
	if end := 25; len(links) > 2*end { // every link may close a cycle of its own
		links = slices.Concat(links[:end], []string{"..."}, links[len(links)-end:])
	}
	return &template.Diagnostic{
		Kind: template.ErrCircularDependency, Subject: strings.Join(links, ", "),
		Message: "circular dependency between " + what + ": " + strings.Join(links, " -> ") + " -> " + name,
	}
}

// Rule is the result of one assertion in the Rules section.
type Rule struct {
	Name, Description string
	// Holds is true if the assertion holds or its rule does not apply, and unknown if it cannot be told.
	Holds value.Value
	Pos   value.Pos
}

// Rules returns the result of each assertion, in the template's order.
func (e *Evaluator) Rules() []Rule { return slices.Clone(e.rules) }

func (f *frame) checkRules() {
	f.logical = true
	for name, rule := range f.template.Section("Rules").Fields() {
		f.enter("Rules", name, rule)
		f.liveness = live
		applies := always
		if when := rule.Get("RuleCondition"); when.Exists() {
			applies = f.truth(when)
		}
		f.liveness = livenessOf(applies)
		for assertion := range rule.Get("Assertions").Values() {
			if assertion.Get("Assert").Exists() {
				f.checkAssertion(name, assertion, applies)
			}
		}
	}
}

func (f *frame) checkAssertion(rule string, assertion, applies value.Value) {
	f.reads = nil
	holds, description := f.truth(assertion.Get("Assert")), assertion.Get("AssertDescription").Text()
	broken := intrinsic.And(applies, intrinsic.Not(holds))
	f.rules = append(f.rules, Rule{rule, description, intrinsic.Not(broken).Reveal().WithoutCauses(), assertion.Pos()})
	if livenessOf(broken) != live {
		return
	}
	message := "rule " + rule + " fails"
	if len(f.reads) > 0 {
		message += " for " + strings.Join(f.namesRead(), ", ")
	}
	message += ": " + cmp.Or(description, "its assertion is false")
	f.report(&template.Diagnostic{Kind: ErrRuleFailed, Subject: rule, Message: message}, assertion, "")
}
