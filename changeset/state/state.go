// Package state describes what is deployed: the before side of the next plan.
//
// A [Stack] is a snapshot. Nothing changes one after it is handed out, and callers should not either.
// [Marshal] and [Unmarshal] turn it into versioned JSON and back, with secrets sealed by a [Sealer].
package state

import (
	"iter"
	"slices"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// Identity says which stack something is, and where.
type Identity struct {
	Name    string `json:"name"`
	ID      string `json:"id"`
	Region  string `json:"region"`
	Account string `json:"account"`
}

// Settings are what a stack has besides its template and parameters.
type Settings struct {
	Tags                  map[string]string `json:"tags,omitzero"`
	NotificationARNs      []string          `json:"notification_arns,omitzero"`
	Policy                value.Value       `json:"policy,omitzero"` // the stack policy; absent allows everything
	TerminationProtection bool              `json:"termination_protection,omitzero"`
}

// Stack is one deployed stack. Its methods also work on a nil *Stack, which is a stack that does not exist.
type Stack struct {
	Identity
	Settings
	Status       Status `json:"status"`
	StatusReason string `json:"status_reason,omitzero"`
	// Revision counts the writes to a root stack, so that a plan made from an older state can be refused.
	Revision uint64 `json:"revision,omitzero"`
	// Providers names the providers that made the resources, so that simulated ids never reach a real cloud.
	Providers string `json:"providers,omitzero"`

	Template   *template.Template `json:"template,omitzero"` // after transforms
	Parameters []Parameter        `json:"parameters,omitzero"`
	Resources  []*Resource        `json:"resources,omitzero"` // those that a resource depends on come before it
	// Deposed holds what was replaced or removed, but not yet deleted. Both policies of each say what is to become
	// of it.
	Deposed []*Resource `json:"deposed,omitzero"`
	Outputs []Output    `json:"outputs,omitzero"`
	Imports []string    `json:"imports,omitzero"` // the names of the exports that it reads
	// Answers holds what look-ups outside the stack gave when it was deployed.
	Answers []Answer `json:"answers,omitzero"`

	// Stable is what a rollback returns to. Only a root stack in UPDATE_FAILED or UPDATE_ROLLBACK_FAILED has it.
	Stable *Stack `json:"stable,omitzero"`
}

// Parameter is the value of one parameter.
type Parameter struct {
	Name     string      `json:"name"`
	Value    value.Value `json:"value,omitzero"`    // as given: a string, secret if the parameter is NoEcho
	Resolved value.Value `json:"resolved,omitzero"` // for an SSM type, what the key stood for
}

// Output is the value of one output.
type Output struct {
	Name        string      `json:"name"`
	Value       value.Value `json:"value,omitzero"`
	Export      value.Value `json:"export,omitzero"` // the export's name, or absent
	Description string      `json:"description,omitzero"`
}

// Answer is the result of one look-up outside the stack.
type Answer struct {
	Query value.Value `json:"query"`
	Value value.Value `json:"value,omitzero"`
}

// Exists reports whether s is a stack that can hold resources. One that was deleted, or whose creation was rolled
// back, is only a record, and the next deployment creates it afresh.
func (s *Stack) Exists() bool {
	return s != nil && s.Status != DeleteComplete && s.Status != RollbackComplete
}

// Resource finds a resource by its logical id, or by several that lead through nested stacks. It gives nil if there
// is none. It searches, so range over Resources to visit them all.
func (s *Stack) Resource(path ...string) (r *Resource) {
	for _, id := range path {
		if s == nil {
			return nil
		}
		if r, _ = find(s.Resources, func(r *Resource) bool { return r.LogicalID == id }); r == nil {
			return nil
		}
		s = r.Child
	}
	return r
}

// Output finds an output by its name.
func (s *Stack) Output(name string) (Output, bool) {
	if s == nil {
		return Output{}, false
	}
	return find(s.Outputs, func(o Output) bool { return o.Name == name })
}

// RevealImports returns Imports with the secret names, which are masked there, in the clear. Without the key, those are
// left out.
func (s *Stack) RevealImports() []string {
	if s == nil {
		return nil
	}
	names := slices.DeleteFunc(slices.Clone(s.Imports), func(name string) bool { return name == value.Mask })
	if len(names) == len(s.Imports) {
		return names
	}
	for _, a := range s.Answers {
		if a.Query.HasSecret() && a.Query.Index(0).Text() == "export" {
			names = append(names, a.Query.Index(1).Text())
		}
	}
	return names
}

// Parameter finds a parameter by its name.
func (s *Stack) Parameter(name string) (Parameter, bool) {
	if s == nil {
		return Parameter{}, false
	}
	return find(s.Parameters, func(p Parameter) bool { return p.Name == name })
}

func find[T any](items []T, match func(T) bool) (item T, ok bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	return item, false
}

// All ranges over the resources of s and of its nested stacks, deposed ones aside, by address: Id, or Child/Id.
func (s *Stack) All() iter.Seq2[string, *Resource] {
	return func(yield func(string, *Resource) bool) { s.walk("", yield) }
}

func (s *Stack) walk(prefix string, yield func(string, *Resource) bool) bool {
	if s == nil {
		return true
	}
	for _, r := range s.Resources {
		if address := prefix + r.LogicalID; !yield(address, r) || r.Child != nil && !r.Child.walk(address+"/", yield) {
			return false
		}
	}
	return true
}

// Holder returns the address of the resource of that type and physical id, deposed ones included, or "".
func (s *Stack) Holder(resourceType, physicalID string) string {
	if s == nil {
		return ""
	}
	for _, r := range slices.Concat(s.Resources, s.Deposed) {
		if r.Type == resourceType && r.PhysicalID == physicalID {
			return r.LogicalID
		} else if within := r.Child.Holder(resourceType, physicalID); within != "" {
			return r.LogicalID + "/" + within
		}
	}
	return ""
}

// Stacks ranges over s and every stack nested in it, deposed ones too, parents first.
func (s *Stack) Stacks() iter.Seq[*Stack] {
	return func(yield func(*Stack) bool) {
		for queue := []*Stack{s}; len(queue) > 0 && queue[0] != nil && yield(queue[0]); queue = queue[1:] {
			for _, r := range slices.Concat(queue[0].Resources, queue[0].Deposed) {
				if r.Child != nil {
					queue = append(queue, r.Child)
				}
			}
		}
	}
}
