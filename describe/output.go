package describe

import (
	"slices"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

func (s *stackPlanner) planOutputs() {
	planned := map[string]bool{}
	if s.next != nil && s.ctx.Err() == nil {
		for _, after := range s.stack.After.Outputs(s.ctx) {
			s.faults = append(s.faults, after.Faults...)
			if before := s.old.output(after.Name); after.Value.Exists() {
				planned[after.Name] = true
				s.stack.Outputs = append(s.stack.Outputs, s.planOutput(before, after))
				s.warnOfRisks(s.prefix+after.Name, after.Risks, before.Risks)
			}
		}
	}
	for _, name := range s.old.outputNames() {
		if before := s.old.output(name); !planned[name] && before.Value.Exists() {
			s.stack.Outputs = append(s.stack.Outputs, s.planOutput(before, preproc.Output{}))
		}
	}
}

// planOutput compares an output's two sides. Value is absent on a side where it does not exist.
func (s *stackPlanner) planOutput(before, after preproc.Output) *Output {
	present, had, has := before, never, never
	if before.Value.Exists() {
		had = intrinsic.And(s.old.exists, before.Enabled)
	}
	if after.Value.Exists() {
		present, has = after, intrinsic.And(s.next.exists, after.Enabled)
	}
	o := &Output{
		Name: present.Name, Description: present.Description, Pos: present.Source.Pos(), Certain: true,
		Before: before.Value, After: after.Value, BeforeExport: before.Export, AfterExport: after.Export,
	}
	if o.Before.IsSecret() || o.After.IsSecret() {
		o.Before, o.After = o.Before.Secret(), o.After.Secret()
	}
	change := Unchanged
	if before.Value.Exists() && after.Value.Exists() {
		worst := value.Same
		for _, part := range []struct {
			key           string
			before, after value.Value
		}{{"Value", before.Value, after.Value}, {"Export", before.Export, after.Export}} {
			if likeness := value.Compare(part.before, part.after); likeness != value.Same {
				worst, change = max(worst, likeness), Update
				written := entry{before: before.Source, after: after.Source}
				o.Causes = append(o.Causes, written.explain(value.Path{part.key}, part.after.AllCauses())...)
			}
		}
		o.Certain = worst != value.Maybe
	}
	presence := s.presence(had, has)
	if actions := presence.actions(change); len(actions) > 0 {
		o.Action, o.Deferred = actions[0], presence.deferred
		if o.Action != Update {
			o.Causes = slices.Concat(s.explainExistence("Outputs", o.Name), o.Causes)
		}
	}
	return o
}
