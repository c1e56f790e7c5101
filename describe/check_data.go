package describe

import (
	"fmt"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/transform"
)

// HoldsData reports whether the existing resource has data that would be lost with it. A nested stack does not:
// the resources within it do.
func (r *Resource) HoldsData() bool {
	t := r.Schema
	if r.Before == nil || t == nil || !t.Stateful || t.Nested {
		return false
	}
	// The property that does away with the default snapshot is the one that puts the data elsewhere, in a cluster.
	cluster := member(r.Before.Properties, t.SnapshotUnless)
	return t.SnapshotUnless == "" || cluster.MayBeAbsent() || cluster.Known() && cluster.Text() == ""
}

func checkDataLoss(plan *Plan) []Warning { return appendLosses(nil, plan.Mode, plan.Root, false) }

// appendLosses looks through a stack, which is kept if its parent's policy retains it on removal.
func appendLosses(warnings []Warning, mode Mode, stack *Stack, kept bool) []Warning {
	lost := func(d Disposal) bool { return d == Delete || d == DisposalUnknown }
	for _, r := range stack.Resources {
		if r.Action == Unchanged || r.Before == nil {
			continue
		}
		// Within a stack that is kept, a removal counts only if the resource would go even if the stack stayed.
		goes := !kept || r.After == nil || !implies(r.Before.Enabled, r.After.Enabled, implicationDepth)
		removed := goes && r.May(Remove) && lost(r.OnRemove)
		if r.Child != nil {
			warnings = appendLosses(warnings, mode, r.Child, r.May(Remove) && !removed)
		}
		if removed && (r.HoldsData() || hidesResources(r)) {
			warnings = append(warnings, removalLoss(mode, r))
		}
		if r.May(Replace) && lost(r.OnReplace) && r.HoldsData() {
			warnings = append(warnings, replacementLoss(r))
		}
	}
	return warnings
}

// hidesResources reports whether r is a module, or a nested stack of the user's that could not be looked into.
func hidesResources(r *Resource) bool {
	return schema.IsModule(r.Type) || r.Schema != nil && r.Schema.Nested && r.Child == nil &&
		!strings.HasPrefix(member(r.Before.Properties, "TemplateURL").Text(), transform.HostedPrefix)
}

func removalLoss(mode Mode, r *Resource) Warning {
	verb, loss := "is", "its data is deleted with it"
	if r.Deferred != "" {
		verb, loss = "may be", "its data would be deleted with it"
	}
	switch {
	case hidesResources(r):
		loss = "any data within it may be deleted: its template could not be read"
	case r.OnRemove == DisposalUnknown:
		loss = "its data may be deleted with it: its DeletionPolicy is not known"
	}
	w := warning(CodeDataLoss, r, r.Pos, "%s %s removed, and %s", r.Address, verb, loss)
	switch {
	case r.Deposed:
		w.Message = fmt.Sprintf("an old %s is left over from an earlier update, and %s", r.Address, loss)
		w.Fix = "copy out the data that you need first"
		if r.Prior != nil && !r.Prior.Status.Failed() && r.Prior.Status != "" { // no clean-up has tried it yet
			w.Fix = "to keep it, roll the failed stack back; or " + w.Fix
		}
	case mode == ModeDestroy:
		w.Fix = "deploy " + keepingPolicy(r, "DeletionPolicy") + " before destroying the stack"
	default:
		w.Fix = "first deploy " + keepingPolicy(r, "DeletionPolicy") + " on its own: a removal follows the deployed policy"
	}
	return w
}

func replacementLoss(r *Resource) Warning {
	cause := replacingChange(r)
	verb, loss := "may replace", "the old one would be deleted with its data"
	if surely(r, Replace) {
		verb, loss = "replaces", "the old one is deleted with its data"
	}
	if r.OnReplace == DisposalUnknown {
		loss = "the old one may be deleted with its data: its UpdateReplacePolicy is not known"
	}
	w := warning(CodeDataLoss, r, changePos(r, cause), "the change to %s %s %s, and %s", pathName(cause.Path), verb,
		r.Address, loss)
	w.Fix = "undo that change, or set " + keepingPolicy(r, "UpdateReplacePolicy") +
		" and move the data to the new one"
	return w
}

func keepingPolicy(r *Resource, attribute string) string {
	if r.Schema != nil && r.Schema.Snapshots {
		return attribute + ": Retain or Snapshot"
	}
	return attribute + ": Retain"
}
