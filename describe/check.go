package describe

import (
	"context"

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
func builtinChecks() []Check { return nil }
