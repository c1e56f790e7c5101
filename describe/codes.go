package describe

import "slices"

// The codes of the warnings that say that the update will, or may, fail.
const (
	CodeNamedReplacement = "named-replacement" // a replacement needs the name that the old resource holds
	CodeNameTaken        = "name-taken"        // a resource needs the name that another of the plan holds
	CodeExportInUse      = "export-in-use"     // an export that is imported changes or goes
	CodeExportTaken      = "export-taken"      // another stack has an export of that name
	CodeNotAllowed       = "not-allowed"       // the type does not allow the update
	CodeStackPolicy      = "stack-policy"      // the stack policy does not allow the update
	CodeUpdateLimit      = "update-limit"      // the service does not do that much in one update
	CodeMissingProperty  = "missing-property"  // a required property is not set
	CodeUnknownProperty  = "unknown-property"  // the type has no such property
	CodeQuota            = "quota"             // the template is past one of AWS's quotas
	CodeUnknownAttribute = "unknown-attribute" // Fn::GetAtt names an attribute that the type lacks
	CodeNotFound         = "not-found"         // an export or an output of another stack does not exist
	CodeMayFail          = "may-fail"          // a fault that only execution, or only some inputs, would meet
)

// The codes of the other warnings.
const (
	CodeDataLoss           = "data-loss"           // stored data is, or may be, deleted with no snapshot
	CodeUnknownType        = "unknown-type"        // nothing is known of the resource type
	CodeLikelyRename       = "likely-rename"       // a removal and an addition match
	CodePermissionsWidened = "permissions-widened" // something is allowed that was not
	CodePermissionsReduced = "permissions-reduced" // something is no longer allowed, and nothing more is
	CodeTemplate           = "template"            // AWS may read something in the file otherwise, such as an alias
	CodeExistingFault      = "existing-fault"      // a fault that the before side has too
	CodeDriftReplaces      = "drift-replaces"      // putting an outside change right takes a new resource
	CodeImportUnchecked    = "import-unchecked"    // a read cannot confirm all of an imported resource
)

func failureCodes() []string {
	return []string{
		CodeNamedReplacement, CodeNameTaken, CodeExportInUse, CodeExportTaken, CodeNotAllowed, CodeStackPolicy,
		CodeUpdateLimit, CodeMissingProperty, CodeUnknownProperty, CodeQuota, CodeUnknownAttribute, CodeNotFound,
		CodeMayFail,
	}
}

// Codes returns the code of every warning that planning and the built-in checks can give.
func Codes() []string {
	return append(failureCodes(),
		CodeDataLoss, CodeUnknownType, CodeLikelyRename, CodePermissionsWidened, CodePermissionsReduced,
		CodeTemplate, CodeExistingFault, CodeDriftReplaces, CodeImportUnchecked,
	)
}

// Fails reports whether the warning says that the update will, or may, fail.
func (w Warning) Fails() bool { return slices.Contains(failureCodes(), w.Code) }
