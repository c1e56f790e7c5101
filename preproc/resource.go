package preproc

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

// Resource is an evaluated resource.
type Resource struct {
	LogicalID, Type string
	Source          value.Value // as written
	// Enabled is the value of its condition: a boolean or an unknown. If it is false, the fields below are empty.
	Enabled value.Value

	schema.Definition
	DeletionPolicy, UpdateReplacePolicy value.Value // absent if the template gives none
	Dependencies                        []string    // the resources that it reads or names in DependsOn, sorted
	Imports                             []string    // the exports that it reads

	Findings
}

// Disabled reports whether r certainly does not exist: it is nil, or its condition is false.
func (r *Resource) Disabled() bool { return r == nil || livenessOf(r.Enabled) == dormant }

// Resource evaluates one resource, or returns nil if there is none of that id. The resolver must be able to answer
// for its dependencies.
func (e *Evaluator) Resource(ctx context.Context, logicalID string) *Resource {
	if !isEntry(logicalID, e.resources.Get(logicalID)) {
		return nil
	}
	return e.newFrame(ctx, new(limits.Budget)).resource(logicalID)
}

// isEntry tells a section's entries from the loops and macros that are not expanded.
func isEntry(name string, v value.Value) bool { return v.Exists() && !strings.HasPrefix(name, "Fn::") }

func (f *frame) resource(id string) *Resource {
	source := f.resources.Get(id)
	f.enter("Resources", id, source)
	r := &Resource{LogicalID: id, Type: source.Get("Type").Text(), Source: source, Enabled: f.enabled(source)}
	f.liveness = livenessOf(r.Enabled)

	f.dependsOn(source.Get("DependsOn")) // first, since a look-up may see what those resources do

	evaluated := *r
	evaluated.Definition = schema.Definition{
		Properties:     f.evalFully(source.Get("Properties")),
		Metadata:       f.evalFully(source.Get("Metadata")),
		CreationPolicy: f.evalFully(source.Get("CreationPolicy")),
		UpdatePolicy:   f.evalFully(source.Get("UpdatePolicy")),
	}
	evaluated.DeletionPolicy = f.policy(source.Get("DeletionPolicy"), "Delete", "Retain", "RetainExceptOnCreate", "Snapshot")
	evaluated.UpdateReplacePolicy = f.policy(source.Get("UpdateReplacePolicy"), "Delete", "Retain", "Snapshot")
	if !r.Disabled() {
		*r = evaluated
		r.Dependencies, r.Imports = f.namesRead(), distinct(f.imports)
	}
	r.Findings = f.Findings
	return r
}

func distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// policy evaluates a deletion or replacement policy. Validation has checked those that are literal.
func (f *frame) policy(expr value.Value, allowed ...string) value.Value {
	v := f.Eval(expr)
	if v != expr && v.Exists() && v.Known() && f.liveness != dormant && !slices.Contains(allowed, v.Text()) {
		f.report(&template.Diagnostic{
			Kind: template.ErrInvalidResource, Subject: v.String(),
			Message: fmt.Sprintf("the policy %q is not one of %s", v, strings.Join(allowed, ", ")),
		}, expr, "")
	}
	return v
}

func (f *frame) dependsOn(names value.Value) {
	if !names.Exists() {
		return
	}
	if names.Kind() != value.KindList {
		names = value.List(names)
	}
	for name := range names.Values() {
		id := name.Text()
		if module, _ := f.moduleOf(id); module != "" {
			id = module
		}
		switch source := f.resources.Get(id); {
		case !name.IsScalar(): // validation reports it
		case !source.Exists():
			f.report(f.unresolved(id, false), name, "")
		case f.liveness != dormant:
			f.report(f.dependOn(id, "", source), name, "")
		}
	}
}

// moduleOf splits an id that the template lacks into that of a module and that of a resource within it. Templates
// write the two together, or with a dot between them.
func (f *frame) moduleOf(id string) (module, inner string) {
	const longest = 255 // of a logical id
	if f.resources.Get(id).Exists() {
		return "", ""
	}
	for end := min(len(id)-1, longest); end > 0; end-- {
		if schema.IsModule(f.resources.Get(id[:end]).Get("Type").Text()) {
			return id[:end], strings.TrimPrefix(id[end:], ".")
		}
	}
	return "", ""
}
