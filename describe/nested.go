package describe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/conceal"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

// planChild plans through a nested stack. If a side cannot be reached, the effect of changing it is unknown.
func (s *stackPlanner) planChild(r *Resource) {
	var old, next child
	if r.Before != nil {
		old = s.old.oldChild(r.LogicalID)
	}
	if r.After != nil {
		next = s.next.openChild(r.After, old.side)
	} else if r.OnRemove == Retain {
		return
	}
	old.side.hidePassed(r)
	next.side.hidePassed(r)
	if old.err == nil && next.err == nil {
		if old.side != nil && next.side != nil {
			next.side.Identity = old.side.Identity
			next.side.blame(r.Changes)
		}
		if old.side != nil || next.side != nil {
			s.checkPassed(r, next.side)
			r.Child = s.planStack(old.side, next.side)
			r.Child.Settings = next.side.settings()
		}
		return
	}
	s.refuseChild(r, old.err, next.err)
	reason := fmt.Sprint(cmp.Or(next.err, old.err))
	s.assume(AssumedTemplate, r.Address, r.Pos,
		"%s is taken to be unchanged while its URL and parameters are: %s", r.Address, reason)
	if r.Before == nil || r.After == nil {
		r.Effect = schema.EffectUnknown
		return
	}
	for i, c := range r.Changes {
		if c.Path[0] == "Properties" && (len(c.Path) == 1 || c.Path[1] == "TemplateURL" || c.Path[1] == "Parameters") {
			r.Changes[i].Effect, r.Changes[i].Reason = schema.EffectUnknown, reason
		}
	}
	if len(r.Changes) == 0 && (old.err == nil) != (next.err == nil) { // nothing says that the other side is the same
		url := member(r.After.Properties, "TemplateURL")
		r.Changes = []Change{{
			Path: value.Path{"Properties", "TemplateURL"}, Before: url, After: url,
			Effect: schema.EffectUnknown, Reason: reason,
			Causes: []value.Cause{{Kind: value.CauseLookup, Name: "the nested template", Pos: r.Pos}},
		}}
	}
}

// hidePassed marks what the stack's resource passes to the side's NoEcho parameters.
func (s *side) hidePassed(r *Resource) {
	if s == nil || len(preproc.NoEcho(s.source)) == 0 {
		return
	}
	for _, at := range []**preproc.Resource{&r.Before, &r.After} {
		if *at != nil {
			marked := **at
			marked.Properties = conceal.Passed(marked.Properties, s.source)
			*at = &marked
		}
	}
	hide := func(path value.Path, v value.Value) value.Value {
		for _, key := range slices.Backward(path) {
			v = value.Map(value.Field{Key: key, Value: v})
		}
		return conceal.Passed(v, s.source).Find(path...)
	}
	for i, c := range r.Changes {
		if c.Path[0] == "Properties" && c.Before.Exists() {
			r.Changes[i].Before = hide(c.Path[1:], c.Before)
		}
		if c.Path[0] == "Properties" && c.After.Exists() {
			r.Changes[i].After = hide(c.Path[1:], c.After)
		}
	}
}

// blame gives the parameters that a parent passes down the causes of its changes to them, edits included.
func (s *side) blame(changes []Change) {
	for _, c := range changes {
		switch {
		case len(c.Path) < 2 || c.Path[0] != "Properties" || c.Path[1] != "Parameters":
		case len(c.Path) > 2:
			s.given[c.Path[2]] = s.given[c.Path[2]].Because(c.Causes...)
		default:
			for name, v := range s.given {
				s.given[name] = v.Because(c.Causes...)
			}
		}
	}
}

// settings returns what is known of the settings that a nested stack inherits.
func (s *side) settings() (settings state.Settings) {
	if s == nil {
		return settings
	}
	settings.NotificationARNs = s.notifications
	for key, v := range s.tags.Fields() {
		if settings.Tags == nil {
			settings.Tags = map[string]string{}
		}
		if v.IsScalar() && !v.IsSecret() {
			settings.Tags[key] = v.Text()
		}
	}
	return settings
}

// refuseChild reports why a nested stack could not be opened, unless that is only for want of a way to reach it.
func (s *stackPlanner) refuseChild(r *Resource, oldErr, nextErr error) {
	// A template that is AWS's own is out of everyone's reach, so its stack goes to a provider as a whole.
	hosted := r.After != nil && strings.HasPrefix(member(r.After.Properties, "TemplateURL").Text(), transform.HostedPrefix)
	place := func(err error) []*template.Diagnostic {
		if (!s.strict || hosted) && errors.Is(err, transform.ErrUnreachable) {
			return nil
		}
		diagnostics := template.Diagnostics(err)
		for i, d := range diagnostics {
			if d.Pos.Source == nil {
				diagnostics[i] = &template.Diagnostic{
					Kind: d.Kind, Err: d.Err, Pos: r.Pos, Path: value.Path{"Resources", r.LogicalID}, Subject: r.LogicalID,
					Message: "nested stack " + r.Address + ": " + d.Message, Hint: d.Hint,
				}
			}
		}
		return diagnostics
	}
	if errors.Is(nextErr, ErrRecursiveStack) || errors.Is(oldErr, template.ErrLimit) {
		s.sortFaults(place(cmp.Or(nextErr, oldErr)), nil)
	} else {
		s.sortFaults(place(nextErr), place(oldErr))
	}
}

// checkPassed warns of parameters that the parent passes and the child lacks, or the other way round.
func (s *stackPlanner) checkPassed(r *Resource, next *side) {
	if next == nil {
		return
	}
	var problems []*template.Diagnostic
	declared := next.source.Section("Parameters")
	for name, passed := range member(r.After.Properties, "Parameters").Fields() {
		if kind := passed.Type(); kind == value.KindList || kind == value.KindMap {
			problems = append(problems, &template.Diagnostic{
				Kind: preproc.ErrParameterValue, Subject: name,
				Pos:     propertyPos(r, value.Path{"Properties", "Parameters", name}),
				Message: fmt.Sprintf("nested stack %s is passed a %v as %s, but takes only strings", r.Address, kind, name),
				Hint:    `join a list with Fn::Join and ","`,
			})
		}
		if !declared.Get(name).Exists() {
			d := undeclared(name, next.source, declared.Keys())
			d.Message, d.Pos = "nested stack "+r.Address+" has no parameter "+name, r.Pos
			problems = append(problems, d)
		}
	}
	if s.strict { // the child's own evaluation refuses those that are missing
		s.faults = append(s.faults, problems...)
		return
	}
	for name, declaration := range declared.Fields() {
		if !next.given[name].Exists() && !declaration.Get("Default").Exists() {
			problems = append(problems, &template.Diagnostic{
				Kind: preproc.ErrMissingParameter, Pos: r.Pos, Subject: name,
				Message: "nested stack " + r.Address + " is not passed its parameter " + name,
			})
		}
	}
	s.warnOfRisks(r.Address, problems, nil)
}
