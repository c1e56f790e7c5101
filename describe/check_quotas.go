package describe

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// excess is something that is past one of AWS's quotas.
type excess struct {
	subject, unit string
	amount, most  int
	pos           value.Pos
	fix           string
}

// meter collects excesses.
type meter []excess

func (m *meter) measure(e excess) {
	if e.amount > e.most {
		*m = append(*m, e)
	}
}

const (
	fixSplit   = "move some to a nested stack, or to a stack of their own"
	fixShorten = "shorten it"
)

// checkQuotas finds the quotas that the edit passes. A stack that was past one before is evidently not bound by it.
func checkQuotas(plan *Plan) (warnings []Warning) {
	for stack := range plan.Stacks() {
		if stack.Action == Unchanged || stack.Template == nil {
			continue
		}
		var now, before meter
		if now.template(stack.Template); len(now) > 0 {
			before.template(stack.Before.Template())
		}
		now.inputs(stack)
		if stack == plan.Root {
			now.operation(plan)
		}
		had := make(map[[2]string]bool, len(before))
		for _, e := range before {
			had[[2]string{e.subject, e.unit}] = true
		}
		for _, e := range now {
			if !had[[2]string{e.subject, e.unit}] {
				warnings = append(warnings, Warning{
					Code: CodeQuota, Address: stack.Address, Pos: e.pos, Fix: e.fix,
					Message: fmt.Sprintf("AWS will refuse this: %s has %d %s, and the quota is %d", e.subject,
						e.amount, e.unit, e.most),
				})
			}
		}
	}
	return warnings
}

var sectionQuotas = [...]struct {
	name string
	most int
}{{"Resources", 500}, {"Parameters", 200}, {"Outputs", 200}, {"Mappings", 200}}

func (m *meter) template(t *template.Template) {
	for _, quota := range sectionQuotas {
		section := t.Section(quota.name)
		m.measure(excess{"the template", strings.ToLower(quota.name), section.Len(), quota.most, section.Pos(), fixSplit})
		m.names(section)
	}
	m.text("the template's description", t.Section("Description"), 1024)
	for name, output := range t.Section("Outputs").Fields() {
		m.text("the description of "+name, output.Get("Description"), 1024)
	}
	for name, parameter := range t.Section("Parameters").Fields() {
		d := parameter.Get("Description")
		m.measure(excess{"the description of " + name, "characters", utf8.RuneCountInString(d.Text()), 4000, d.Pos(),
			fixShorten})
	}
	for name, mapping := range t.Section("Mappings").Fields() {
		m.measure(excess{"the mapping " + name, "attributes", mapping.Len(), 200, mapping.Pos(), "split the mapping"})
		m.names(mapping)
	}
	references := map[string]bool{}
	collectReferences(t.Root(), references)
	size, top := weigh(t.Root()), value.Pos{Source: t.Root().Pos().Source}
	m.measure(excess{"the template", "bytes or more", size, 1 << 20, top, "move some resources to a nested stack"})
	m.measure(excess{"the template", "dynamic references", len(references), 60, top, fixSplit})
}

func (m *meter) names(entries value.Value) {
	const longest = 255
	for name, entry := range entries.Fields() {
		if len(name) > longest {
			m.measure(excess{fmt.Sprintf("the name %.20s...", name), "characters", utf8.RuneCountInString(name),
				longest, entry.Pos(), fixShorten})
		}
	}
}

func (m *meter) text(subject string, v value.Value, most int) {
	m.measure(excess{subject, "bytes", len(v.Text()), most, v.Pos(), fixShorten})
}

// weigh returns the fewest bytes that v can be written in.
func weigh(v value.Value) int {
	values, text := v.Size()
	return values + text
}

func collectReferences(v value.Value, references map[string]bool) {
	if !v.Holds(value.References) {
		return
	}
	for _, rest := range strings.Split(v.Text(), value.ReferenceStart)[1:] {
		reference, _, _ := strings.Cut(rest, "}}")
		references[reference] = true
	}
	for member := range v.Values() {
		collectReferences(member, references)
	}
}

// inputs measures what is given to a stack besides its template.
func (m *meter) inputs(stack *Stack) {
	const longestValue = 4096
	for _, p := range stack.Parameters {
		if n := len(p.Input.Text()); n > longestValue && p.Input.IsSecret() { // its length is part of the secret
			m.measure(excess{"the value of " + p.Name, "bytes or more", longestValue + 1, longestValue, p.Pos, fixShorten})
		} else if n > longestValue {
			m.measure(excess{"the value of " + p.Name, "bytes", n, longestValue, p.Pos, fixShorten})
		}
	}
	m.measure(excess{"the stack's name", "characters", len(stack.Name), 128, value.Pos{}, fixShorten})
	m.measure(excess{"the stack", "tags", len(stack.Tags), 50, value.Pos{}, "drop some"})
	m.measure(excess{"the stack", "notification ARNs", len(stack.NotificationARNs), 5, value.Pos{}, "drop some"})
	m.measure(excess{"the stack policy", "bytes or more", weigh(stack.Policy), 16384,
		stack.Policy.Pos(), fixShorten})
	for key, v := range tagMap(stack.Tags).Fields() {
		m.measure(excess{"a tag's key", "characters", utf8.RuneCountInString(key), 128, value.Pos{}, fixShorten})
		m.measure(excess{"the tag " + key, "characters", utf8.RuneCountInString(v.Text()), 256, value.Pos{}, fixShorten})
	}
}

func (m *meter) operation(plan *Plan) {
	if !slices.ContainsFunc(plan.Root.Resources, func(r *Resource) bool { return r.Child != nil }) {
		return // the quota on one template is lower
	}
	touched := 0
	for range plan.Changes() {
		touched++
	}
	m.measure(excess{"the operation", "resources to change", touched, 2500, value.Pos{}, "deploy the change in parts"})
}
