// Package state describes what is deployed: the before side of the next plan.
//
// A [Stack] is a snapshot. Nothing changes one after it is handed out, and callers should not either.
package state

import (
	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// Identity says which stack something is, and where.
type Identity struct {
	Name, ID        string
	Region, Account string
}

// Settings are what a stack has besides its template and parameters.
type Settings struct {
	Tags                  map[string]string
	NotificationARNs      []string
	Policy                value.Value // the stack policy; absent allows everything
	TerminationProtection bool
}

// Stack is one deployed stack.
type Stack struct {
	Identity
	Settings
	Status       Status
	StatusReason string
	// Revision counts the writes to a root stack, so that a plan made from an older state can be refused.
	Revision uint64
	// Providers names the providers that made the resources, so that simulated ids never reach a real cloud.
	Providers string

	Template   *template.Template // after transforms
	Parameters []Parameter
	Resources  []*Resource // those that a resource depends on come before it
	Deposed    []*Resource // replaced or removed, but not yet deleted
	Outputs    []Output
	Imports    []string // the names of the exports that it reads
}

// Parameter is the value of one parameter.
type Parameter struct {
	Name     string
	Value    value.Value // as given: a string, secret if the parameter is NoEcho
	Resolved value.Value // for an SSM type, what the key stood for
}

// Output is the value of one output.
type Output struct {
	Name        string
	Value       value.Value
	Export      value.Value // the export's name, or absent
	Description string
}

// Resource is one deployed resource.
type Resource struct {
	LogicalID, Type string
	URN             string
	PhysicalID      string
	// SecretID is set when PhysicalID holds a secret input, and so must be masked and sealed.
	SecretID bool
	Ref      value.Value
	Status   Status

	Inputs                              schema.Definition // as evaluated; secure dynamic references stay text
	Outputs                             value.Value       // a map from attribute name, dots and all, to value
	DeletionPolicy, UpdateReplacePolicy string            // as evaluated; "" if the template gives none
	Dependencies                        []string          // logical ids

	Child *Stack // of a nested stack
}

// Status is the status of a stack or a resource, in AWS's words: UPDATE_COMPLETE.
type Status string
