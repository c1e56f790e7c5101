package describe

import (
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe/internal/access"
)

// checkPermissions finds the policy statements, managed policies and network rules that come and go.
func checkPermissions(plan *Plan) (warnings []Warning) {
	for stack := range plan.Stacks() {
		if stack.Action != Remove && slices.ContainsFunc(stack.Resources, touchesAccess) {
			warnings = appendPermissions(warnings, stack)
		}
	}
	return warnings
}

func touchesAccess(r *Resource) bool {
	if r.Action == Unchanged || r.Deposed || r.Schema == nil || len(r.Schema.Permissions) == 0 {
		return false
	}
	// A policy that only follows a resource to its replacement allows what it did.
	follows := func(c value.Cause) bool { return c.Kind == value.CauseResource && len(c.Because) == 0 }
	return r.May(Add) || r.May(Remove) || slices.ContainsFunc(r.Changes,
		func(c Change) bool { return !all(c.Causes, follows) })
}

func appendPermissions(warnings []Warning, stack *Stack) []Warning {
	// A resource under a new id is compared with what it was, and so is whatever names it.
	was, renamed, newNames := map[*Resource]*Resource{}, map[*Resource]bool{}, map[string]string{}
	for _, m := range likelyRenames(stack) {
		was[m.to], renamed[m.from], newNames[m.from.Address] = m.from, true, m.to.Address
	}
	for _, r := range stack.Resources {
		if !touchesAccess(r) || renamed[r] || r.After == nil && r.OnRemove == Retain {
			continue
		}
		var before, after []access.Rule
		switch {
		case was[r] != nil:
			before = access.Read(r.Schema, was[r].Before.Properties, newNames)
		case r.Before != nil && !r.May(Add):
			before = access.Read(r.Schema, r.Before.Properties, newNames)
		}
		if r.After != nil && (r.May(Add) || !r.May(Remove) || len(r.Changes) > 0) {
			after = access.Read(r.Schema, r.After.Properties, nil)
		}
		if wider, narrower := access.Compare(before, after); len(wider)+len(narrower) > 0 {
			warnings = append(warnings, permissionWarning(r, wider, narrower))
		}
	}
	return warnings
}

func permissionWarning(r *Resource, wider, narrower []string) Warning {
	pos := r.Pos
	for _, c := range r.Changes {
		if len(c.Path) > 1 && slices.ContainsFunc(r.Schema.Permissions, func(p schema.Permission) bool {
			return len(p.Path) == 0 || p.Path[0] == c.Path[1]
		}) {
			pos = changePos(r, c)
			break
		}
	}
	w := warning(CodePermissionsWidened, r, pos, "%s gives more access", r.Address)
	w.Fix = "check that each + is needed"
	if len(wider) == 0 {
		w = warning(CodePermissionsReduced, r, pos, "%s gives less access", r.Address)
		w.Fix = "check that nothing still relies on it"
	}
	if r.Deferred != "" {
		w.Message += " (" + r.Deferred + ")"
	}
	for _, text := range wider {
		w.Details = append(w.Details, "+ "+text)
	}
	for _, text := range narrower {
		w.Details = append(w.Details, "- "+text)
	}
	return w
}
