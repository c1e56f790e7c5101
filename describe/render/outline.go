package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/describe"
)

// severity is the group that a resource is listed in. The most severe comes first.
type severity int

const (
	notAllowed severity = iota
	mayFail
	replaced
	mayBeReplaced
	interrupted
	unknownEffect
	removed
	updated
	added
	severities
)

// looks holds how each severity is written.
var looks = [severities]struct {
	title, tally, mark string
	style              style
}{
	notAllowed:    {"Not allowed", "not allowed", "!", red},
	mayFail:       {"May fail", "may fail", "!", red},
	replaced:      {"Replaced", "to replace", "±", red},
	mayBeReplaced: {"May be replaced", "may be replaced", "±", magenta},
	interrupted:   {"Interrupted", "to interrupt", "~", yellow},
	unknownEffect: {"Unknown effect", "with unknown effect", "?", magenta},
	removed:       {"Removed", "to remove", "-", red},
	updated:       {"Updated", "to update", "~", yellow},
	added:         {"Added", "to add", "+", green},
}

func severityOf(r *describe.Resource) severity {
	switch {
	case r.Opaque:
		return unknownEffect
	case r.Action == describe.Remove:
		return removed
	case r.Action == describe.Add:
		return added
	case r.Effect == schema.EffectNotAllowed:
		certain := func(c describe.Change) bool { return c.Effect == r.Effect && c.Certain }
		if slices.ContainsFunc(r.Changes, certain) {
			return notAllowed
		}
		return mayFail
	case r.Action == describe.Replace:
		return replaced
	case r.Effect == schema.EffectUnknown:
		return unknownEffect
	case r.Action == describe.MaybeReplace:
		return mayBeReplaced
	case r.Effect == schema.EffectInterruption:
		return interrupted
	}
	return updated
}

// section is the resources of one severity in one stack. Those that were generated from one origin stand together.
type section struct {
	severity  severity
	stack     *describe.Stack
	resources []*describe.Resource
}

// outline is a plan in the order in which people read it.
type outline struct {
	*options
	plan            *describe.Plan
	sections        []section
	counts          [severities]int
	deferred        int
	outputs         int
	warnings        []notice
	moved, imported []*describe.Resource
	byAddress       map[string]*describe.Resource // those that change
	told            map[chainID]bool
	brought         map[declaration]bool // the parameters and conditions that the edit brings in
}

func newOutline(plan *describe.Plan, o *options) *outline {
	out := &outline{options: o, plan: plan, byAddress: map[string]*describe.Resource{}, told: map[chainID]bool{}}
	out.brought = map[declaration]bool{}
	for stack := range plan.Stacks() {
		out.addStack(stack)
		out.addDeclarations(stack)
	}
	slices.SortStableFunc(out.sections, func(a, b section) int { return cmp.Compare(a.severity, b.severity) })
	out.warnings = o.notices(plan.Warnings)
	return out
}

func (o *outline) addStack(stack *describe.Stack) {
	var groups [severities][]*describe.Resource
	for _, r := range stack.Resources {
		if r.MovedFrom != "" {
			o.moved = append(o.moved, r)
		}
		if r.Imported {
			o.imported = append(o.imported, r)
		}
		if r.Action == describe.Unchanged {
			continue
		}
		s := severityOf(r)
		groups[s] = append(groups[s], r)
		if !r.Deposed {
			o.byAddress[r.Address] = r
		}
		if r.Deferred != "" {
			o.deferred++
		}
	}
	for s, resources := range groups {
		if o.counts[s] += len(resources); len(resources) > 0 {
			slices.SortStableFunc(resources, func(a, b *describe.Resource) int { return cmp.Compare(a.Origin, b.Origin) })
			o.sections = append(o.sections, section{severity(s), stack, resources})
		}
	}
	o.outputs += len(changedOutputs(stack))
}

func changedOutputs(stack *describe.Stack) []*describe.Output {
	return slices.DeleteFunc(slices.Clone(stack.Outputs),
		func(o *describe.Output) bool { return o.Action == describe.Unchanged })
}

// notice is a warning, and how many more say just the same of other places.
type notice struct {
	describe.Warning
	repeats int
}

func (n notice) elsewhere() string {
	if n.repeats == 0 {
		return ""
	}
	return "and " + count(n.repeats, "other place")
}

// notices puts the warnings in order of urgency. Below Full detail, one stands for all that read the same.
func (o *options) notices(warnings []describe.Warning) (all []notice) {
	seen := map[[4]string]int{}
	for _, w := range warnings {
		key := [4]string{w.Code, w.Address, w.Message, w.Fix}
		if i, repeated := seen[key]; repeated && o.detail < Full && w.Details == nil {
			all[i].repeats++
			continue
		}
		seen[key], all = len(all), append(all, notice{Warning: w})
	}
	slices.SortStableFunc(all, func(a, b notice) int { return cmp.Compare(urgency(a.Warning), urgency(b.Warning)) })
	return all
}

// The degrees of a warning, most urgent first.
const (
	losesData = iota
	fails
	advises
)

func urgency(w describe.Warning) int {
	switch {
	case w.Code == describe.CodeDataLoss:
		return losesData
	case w.Fails():
		return fails
	}
	return advises
}

// summary says on one line what the plan does.
func (o *outline) summary() string {
	drifted, unchecked := 0, 0
	for _, d := range o.plan.Drift {
		if d.Drifted() {
			drifted++
		} else if d.Status == describe.NotChecked {
			unchecked++
		}
	}
	found := strings.Join(appendTally(appendTally(nil, drifted, "changed outside"), unchecked, "not checked"), ", ")
	if o.plan.Mode == describe.ModeRefresh {
		return "Refresh: " + cmp.Or(found, "nothing has changed outside the stack") + o.warningTally()
	}
	if found != "" {
		found = "; " + found
	}
	return o.actions() + found + o.warningTally()
}

func appendTally(parts []string, n int, what string) []string {
	if n == 0 {
		return parts
	}
	return append(parts, fmt.Sprintf("%d %s", n, what))
}

func (o *outline) actions() string {
	var parts []string
	for s, n := range o.counts {
		parts = appendTally(parts, n, looks[s].tally)
	}
	text := strings.Join(appendTally(appendTally(parts, len(o.moved), "to move"), len(o.imported), "to import"), ", ")
	switch {
	case o.deferred > 0:
		text += fmt.Sprintf("; %d deferred", o.deferred)
	case text != "":
	case o.outputs > 0:
		text = count(o.outputs, "output") + " to change, and no resources"
	case o.plan.HasChanges():
		text = "no resources change, only the stack itself"
	case len(o.plan.Assumptions) > 0:
		return "No changes, if the plan's assumptions hold"
	case !o.plan.Complete:
		return "No changes so far, but some inputs are not known yet"
	default:
		return "No changes"
	}
	if o.plan.Mode == describe.ModeDestroy {
		return "Destroy " + o.plan.Root.Name + ": " + text
	}
	return "Plan: " + text
}

func (o *outline) warningTally() string {
	if len(o.warnings) == 0 {
		return "."
	}
	var alarms []string
	for degree, alarm := range []string{losesData: "data loss", fails: "failure"} {
		if slices.ContainsFunc(o.warnings, func(w notice) bool { return urgency(w.Warning) == degree }) {
			alarms = append(alarms, alarm)
		}
	}
	if len(alarms) == 0 {
		return "; " + count(len(o.warnings), "warning") + "."
	}
	return "; " + count(len(o.warnings), "warning") + " (" + strings.Join(alarms, ", ") + ")."
}

// trail writes an address as the way down to it: "Parent > Child".
func trail(address string) string { return strings.ReplaceAll(address, "/", " > ") }

// within returns " in demo > Child" for a nested stack, and "" for the root.
func (o *outline) within(stack *describe.Stack) string {
	if stack.Address == "" {
		return ""
	}
	return " in " + o.plan.Root.Name + " > " + trail(stack.Address)
}

// assumptions tells what the plan assumed, with those of one kind folded into a sentence.
func (o *outline) assumptions() []string {
	const names, messages = 6, 8
	folds := map[describe.AssumptionKind]string{
		describe.AssumedDefault:   "%d parameters have their defaults: %s",
		describe.AssumedParameter: "%d parameters have no value, and are taken to stay as they are: %s",
		describe.AssumedLookup:    "%d things outside the stack are taken to stay as they are: %s",
		describe.AssumedTemplate:  "%d nested templates out of reach are taken to change only with their inputs: %s",
	}
	var kinds []describe.AssumptionKind
	subjects, texts := map[describe.AssumptionKind][]string{}, map[describe.AssumptionKind][]string{}
	for _, a := range o.plan.Assumptions {
		if subjects[a.Kind] == nil {
			kinds = append(kinds, a.Kind)
		}
		subjects[a.Kind], texts[a.Kind] = append(subjects[a.Kind], a.Subject), append(texts[a.Kind], a.Message)
	}
	var told []string
	for _, kind := range kinds {
		all := texts[kind]
		if fold := folds[kind]; fold != "" && len(all) > 1 && o.detail < Full {
			told = append(told, fmt.Sprintf(fold, len(all), o.list(subjects[kind], names)))
			continue
		}
		all = o.distinct(all, subjects[kind])
		n := o.atMost(len(all), messages)
		if told = append(told, all[:n]...); n < len(all) {
			told = append(told, fmt.Sprintf("and %d more of this kind", len(all)-n))
		}
	}
	return told
}

// distinct returns each message once, with the subjects that it does not name itself.
func (o *outline) distinct(messages, subjects []string) (told []string) {
	about := map[string][]string{}
	for i, message := range messages {
		if about[message] == nil {
			told = append(told, message)
		}
		about[message] = append(about[message], subjects[i])
	}
	for i, message := range told {
		if names := about[message]; len(names) > 1 || !strings.Contains(message, names[0]) {
			told[i] += " (" + o.list(names, shownCauses) + ")"
		}
	}
	return told
}
