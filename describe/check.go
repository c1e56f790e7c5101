package describe

import (
	"context"
	"fmt"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

// Check looks through a finished plan for things to warn of.
type Check interface {
	// Check may ask world about other stacks, and must not change the plan. An error fails the planning.
	Check(ctx context.Context, plan *Plan, world preproc.Lookup) ([]Warning, error)
}

// CheckFunc is a function that is a [Check].
type CheckFunc func(ctx context.Context, plan *Plan, world preproc.Lookup) ([]Warning, error)

// Check calls f.
func (f CheckFunc) Check(ctx context.Context, plan *Plan, world preproc.Lookup) ([]Warning, error) {
	return f(ctx, plan, world)
}

// The codes of the warnings that the built-in checks give.
const (
	CodeDataLoss           = "data-loss"           // stored data is, or may be, deleted with no snapshot
	CodeNamedReplacement   = "named-replacement"   // a replacement needs the name that the old resource holds
	CodeNameTaken          = "name-taken"          // a resource needs the name that another of the plan holds
	CodeExportInUse        = "export-in-use"       // an export that is imported changes or goes
	CodeExportTaken        = "export-taken"        // another stack has an export of that name
	CodeNotAllowed         = "not-allowed"         // the type does not allow the update
	CodeStackPolicy        = "stack-policy"        // the stack policy does not allow the update
	CodeUpdateLimit        = "update-limit"        // the service does not do that much in one update
	CodeMissingProperty    = "missing-property"    // a required property is not set
	CodeUnknownProperty    = "unknown-property"    // the type has no such property
	CodeUnknownType        = "unknown-type"        // nothing is known of the resource type
	CodeQuota              = "quota"               // the template is past one of AWS's quotas
	CodeLikelyRename       = "likely-rename"       // a removal and an addition match
	CodePermissionsWidened = "permissions-widened" // something is allowed that was not
	CodePermissionsReduced = "permissions-reduced" // something is no longer allowed, and nothing more is
)

// Fails reports whether the warning says that the update will, or may, fail.
func (w Warning) Fails() bool {
	switch w.Code {
	case CodeNamedReplacement, CodeNameTaken, CodeExportInUse, CodeExportTaken, CodeNotAllowed, CodeStackPolicy,
		CodeUpdateLimit, CodeMissingProperty, CodeUnknownProperty, CodeQuota, CodeUnknownAttribute, CodeNotFound, CodeMayFail:
		return true
	}
	return false
}

// builtinChecks returns the checks that every plan gets.
func builtinChecks() []Check {
	return []Check{
		local(checkDataLoss),
		local(checkNamedReplacements),
		local(checkNamesTaken),
		local(checkNamesShared),
		CheckFunc(checkExports),
		local(checkNotAllowed),
		CheckFunc(checkStackPolicy),
		local(checkUpdateLimits),
		local(checkRequired),
		local(checkUnknownProperties),
		local(checkUnknownTypes),
		local(checkQuotas),
		local(checkRenames),
		local(checkPermissions),
	}
}

// local is a check that needs nothing but the plan.
type local func(*Plan) []Warning

func (f local) Check(_ context.Context, plan *Plan, _ preproc.Lookup) ([]Warning, error) {
	return f(plan), nil
}

func warning(code string, r *Resource, pos value.Pos, format string, args ...any) Warning {
	return Warning{Code: code, Address: r.Address, Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// surely reports whether the action is certain to be the one taken.
func surely(r *Resource, a Action) bool { return r.Action == a && r.Deferred == "" }

// replacingChange returns the change that does most to have the resource replaced.
func replacingChange(r *Resource) (strongest Change) {
	for _, c := range r.Changes {
		if c.Effect > strongest.Effect && c.Effect <= schema.EffectReplace {
			strongest = c
		}
	}
	return strongest
}

// pathName writes a path within a resource as people say it.
func pathName(path value.Path) string { return strings.TrimPrefix(path.String(), "Properties.") }

// changePos returns where a change was written or, if it comes from elsewhere, where the resource reads it.
func changePos(r *Resource, c Change) value.Pos {
	if len(c.Causes) > 0 && c.Causes[0].Kind == value.CauseEdit && c.Causes[0].Pos.Line > 0 {
		return c.Causes[0].Pos
	}
	return propertyPos(r, c.Path)
}

// propertyPos returns the place that is nearest to a path in the resource's new text.
func propertyPos(r *Resource, path value.Path) value.Pos {
	for n := len(path); n > 0 && r.After != nil; n-- {
		if pos := r.After.Source.Find(path[:n]...).Pos(); pos.Line > 0 {
			return pos
		}
	}
	return r.Pos
}
