package describe

import (
	"context"
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/internal/stackpolicy"
	"github.com/cfnset/cfnset/preproc"
)

// checkNotAllowed finds changes that a type takes neither in place nor by replacement.
func checkNotAllowed(plan *Plan) (warnings []Warning) {
	for r := range plan.Changes() {
		// Planning itself reports a change of type.
		refused := func(c Change) bool { return c.Effect == schema.EffectNotAllowed && c.Path[0] != "Type" }
		i := slices.IndexFunc(r.Changes, func(c Change) bool { return refused(c) && c.Certain })
		code, outcome := CodeNotAllowed, "changes, and the update fails"
		if i < 0 || r.Deferred != "" {
			i, code, outcome = slices.IndexFunc(r.Changes, refused), CodeMayFail, "may change, and then the update fails"
		}
		if i < 0 {
			continue
		}
		c, reason := r.Changes[i], r.Changes[i].Reason
		if reason == "" {
			reason = r.Type + " does not allow that"
		}
		w := warning(code, r, changePos(r, c), "the %s of %s %s: %s", pathName(c.Path), r.Address, outcome, reason)
		w.Fix = "leave " + pathName(c.Path) + " as it was, or make a new resource under another logical id"
		warnings = append(warnings, w)
	}
	return warnings
}

// checkUpdateLimits finds updates that ask more of a service than it does at once.
func checkUpdateLimits(plan *Plan) (warnings []Warning) {
	for r := range plan.Changes() {
		if !r.May(Update) || r.Before == nil || r.After == nil {
			continue
		}
		for _, refusal := range r.Schema.Refusals(r.Before.Definition, r.After.Definition) {
			w := warning(CodeUpdateLimit, r, propertyPos(r, refusal.Path), "%s cannot be updated: %s", r.Address,
				refusal.Message)
			w.Fix = refusal.Fix
			warnings = append(warnings, w)
		}
	}
	return warnings
}

// governed lists what a stack policy has a say in, the most drastic first.
var governed = [...]struct {
	action Action
	as     stackpolicy.Action
}{{Remove, stackpolicy.Delete}, {Replace, stackpolicy.Replace}, {Update, stackpolicy.Modify}}

func checkStackPolicy(_ context.Context, plan *Plan, _ preproc.Lookup) (warnings []Warning, _ error) {
	for stack := range plan.Stacks() {
		if stack.Action == Remove {
			continue // a policy governs updates only
		}
		policy, err := stackpolicy.Parse(stack.Policy)
		if err == nil && stack.Prior != nil { // one that comes with the update governs only the next
			policy, err = stackpolicy.Parse(stack.Prior.Policy)
		}
		if err != nil {
			return nil, err
		}
		for _, r := range stack.Resources {
			if policy != nil && !r.Deposed && !r.Opaque {
				warnings = appendDenial(warnings, policy, r)
			}
		}
	}
	return warnings, nil
}

func appendDenial(warnings []Warning, policy *stackpolicy.Policy, r *Resource) []Warning {
	for _, g := range governed {
		if !r.May(g.action) {
			continue
		}
		if denial := policy.Denial(g.as, r.LogicalID, r.Type); denial != "" {
			verb := "may fail"
			if surely(r, g.action) {
				verb = "fails"
			}
			w := warning(CodeStackPolicy, r, r.Pos, "the update %s at %s: %s", verb, r.Address, denial)
			w.Fix = "leave " + r.LogicalID + " as it was, or allow " + string(g.as) + " for it in the stack policy"
			return append(warnings, w)
		}
	}
	return warnings
}
