package describe

import (
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

// stackPlanner plans one stack. Either side is nil if the stack does not exist there.
type stackPlanner struct {
	*planner
	old, next *side
	stack     *Stack
	prefix    string
	planned   map[string]*Resource
	moved     map[string]bool // the resources of which something was read that may change
	presences map[[2]value.Value]presence
	verdicts  map[[3]value.Value]string // see narrowing
	opaque    map[string][]Change       // by logical id, what macros that could not be run may have done

	// calm is set when parameters, mappings and conditions are the same on both sides, so that a resource can
	// differ only by its own text or through another resource.
	calm   bool
	faults []*template.Diagnostic // of the after side
}

func (p *planner) planStack(old, next *side) *Stack {
	present := next
	if next == nil {
		present = old
	}
	s := &stackPlanner{
		planner: p, old: old, next: next, prefix: present.prefix,
		planned: map[string]*Resource{}, moved: map[string]bool{},
		presences: map[[2]value.Value]presence{}, verdicts: map[[3]value.Value]string{},
	}
	s.stack = &Stack{Address: strings.TrimSuffix(s.prefix, "/"), Identity: present.Identity}
	if old != nil {
		s.stack.Prior = old.stored
	}
	if !s.expand() {
		return s.stack
	}
	s.stack.Before = old.old()
	if next != nil {
		s.planAfter()
	}
	s.planRemovals()
	s.planOutputs()
	s.settleFaults()
	s.stack.Action = s.action()
	return s.stack
}

// expand runs the transforms of both sides, and reports whether planning can go on.
func (s *stackPlanner) expand() bool {
	if s.old != nil && s.next != nil {
		// A value that either side hides is hidden on both, as it is likely to be the same.
		s.old.secret, s.next.secret = preproc.NoEcho(s.next.source), preproc.NoEcho(s.old.source)
		s.newlySecret.note(s.old)
	}
	if s.old.expand(nil); s.next == nil {
		return true
	}
	s.old.move()
	s.next.expand(s.old.old())
	var had []*template.Diagnostic
	if s.old != nil {
		had = s.old.expandFaults
	}
	if s.sortFaults(s.next.expandFaults, had) > 0 {
		return false
	}
	if len(had) > 0 {
		s.next.leaveUnexpanded() // only like can be compared with like
	}
	return true
}

func (s *stackPlanner) planAfter() {
	eval := s.next.evaluate(s.attribute, s.guess(), s.stack.Before)
	s.stack.After, s.stack.Template = eval, eval.Template()
	s.stack.Parameters, s.stack.Rules = eval.Parameters(), eval.Rules()
	s.stack.Resources = make([]*Resource, 0, eval.Template().Section("Resources").Len())
	s.calm = s.isCalm()
	s.assumeInputs()
	s.planOpaque()

	s.faults = append(template.Diagnostics(eval.Template().Validate()), eval.Findings().Faults...)
	s.warnOfRisks("", eval.Findings().Risks, nil)
	if eval.Walk(s.ctx, s.visit) != nil {
		s.faults = nil // the context's error is all that the caller gets
	}
}

func (s *stackPlanner) isCalm() bool {
	if s.old == nil || s.old.stored != nil || s.old.lenient() || s.next.lenient() || s.tagsChange() {
		return false
	}
	before, after := s.stack.Before, s.stack.After
	sameSection := func(name string) bool {
		return value.Equal(before.Template().Section(name), after.Template().Section(name))
	}
	return sameSection("Mappings") && sameSection("Conditions") && value.Equal(s.old.exists, s.next.exists) &&
		slices.Equal(s.old.notifications, s.next.notifications) &&
		slices.EqualFunc(before.Parameters(), s.stack.Parameters, func(a, b preproc.Parameter) bool {
			return a.Name == b.Name && value.Equal(a.Value, b.Value)
		})
}

func (s *stackPlanner) tagsChange() bool { return !value.Equal(s.old.tags, s.next.tags) }

// visit plans a resource of the after side. All that it reads has been planned already.
func (s *stackPlanner) visit(after *preproc.Resource) {
	s.faults = append(s.faults, after.Faults...)
	if after.Disabled() {
		return
	}
	s.adopt(after)
	before := after
	if !s.untouched(after) {
		before = s.old.resource(after.LogicalID)
	}
	r := s.planResource(before, after)
	s.planned[r.LogicalID] = r
	s.noteRewrite(r)
	s.stack.Resources = append(s.stack.Resources, r)
	if before == nil {
		s.warnOfRisks(r.Address, after.Risks, nil)
	} else if before != after {
		s.warnOfRisks(r.Address, after.Risks, before.Risks)
	}
}

// untouched reports whether the before side would evaluate to the very same resource.
func (s *stackPlanner) untouched(after *preproc.Resource) bool {
	if !s.calm || !value.Identical(s.old.written(after.LogicalID), after.Source) {
		return false
	}
	for _, v := range [...]value.Value{after.Properties, after.Metadata, after.CreationPolicy, after.UpdatePolicy} {
		if len(s.rewrites) > 0 && v.AllCauses() != nil { // one may reach it by name alone
			return false
		}
	}
	for _, id := range after.Dependencies {
		if r := s.planned[id]; r == nil || s.moved[id] || r.Before == nil || r.Before.Type != r.Type {
			return false
		}
	}
	return true
}

func (s *stackPlanner) planRemovals() {
	for _, id := range s.old.ids() {
		if s.planned[id] != nil {
			continue
		}
		if before := s.old.resource(id); before != nil {
			s.stack.Resources = append(s.stack.Resources, s.planResource(before, nil))
		}
	}
	if s.stack.Prior == nil {
		return
	}
	for _, record := range s.stack.Prior.Deposed {
		r := s.newResource(fromRecord(record, value.Value{}), nil)
		r.Action, r.Prior, r.Deposed = Remove, record, true
		if record.Child != nil && r.OnRemove != Retain {
			r.Child = s.planStack(s.storedSide(record.Child, s.old.childSite(r.Before)), nil)
		}
		s.stack.Resources = append(s.stack.Resources, r)
	}
}

func (s *stackPlanner) action() Action {
	switch {
	case s.old == nil:
		return Add
	case s.next == nil:
		return Remove
	case slices.ContainsFunc(s.stack.Resources, func(r *Resource) bool { return r.Action != Unchanged }),
		slices.ContainsFunc(s.stack.Outputs, func(o *Output) bool { return o.Action != Unchanged }),
		s.tagsChange(), s.prefix == "" && s.settingsChange():
		return Update
	}
	return Unchanged
}

// settingsChange reports whether the options change the deployed root stack's settings.
func (s *stackPlanner) settingsChange() bool {
	if s.stack.Prior == nil {
		return false
	}
	was, next := s.stack.Prior.Settings, s.stack.Prior.Settings
	for _, set := range s.settings {
		set(&next)
	}
	return !slices.Equal(was.NotificationARNs, next.NotificationARNs) || !value.Equal(was.Policy, next.Policy) ||
		was.TerminationProtection != next.TerminationProtection
}
