package preproc

import (
	"context"
	"slices"

	"github.com/cfnset/cfnset/changeset"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

// Sides are the two evaluators of one stack. Either is nil if the stack does not exist on that side.
type Sides struct{ Before, After *Evaluator }

// Compare evaluates two templates, either of which may be nil, with the same inputs.
func Compare(ctx context.Context, before, after *template.Template, cfg Config) Sides {
	var s Sides
	if before != nil {
		s.Before = New(ctx, before, cfg)
	}
	if cfg.Previous = s.Before; after != nil {
		s.After = New(ctx, after, cfg)
	}
	return s
}

// Tree returns the tree of the two templates.
func (s Sides) Tree() *changeset.Template {
	return changeset.Diff(s.Before.Template(), s.After.Template())
}

// Values evaluates a node of the tree on each side. What is at fault comes back unknown.
func (s Sides) Values(ctx context.Context, n changeset.Node) (before, after value.Value) {
	return s.Before.node(ctx, n.Scope(), n.Before()), s.After.node(ctx, n.Scope(), n.After())
}

func (e *Evaluator) node(ctx context.Context, scope changeset.Scope, written value.Value) value.Value {
	if e == nil || !written.Exists() {
		return value.Value{}
	}
	f := e.newFrame(ctx, new(limits.Budget))
	f.path, f.root = value.Path(slices.Clone(scope)), written
	if len(scope) == 0 {
		return written.Rewrite(func(name string, section value.Value) value.Value {
			return e.node(ctx, changeset.Scope{name}, section)
		})
	}
	switch section := scope[0]; {
	case section == "Parameters" && len(scope) == 2:
		return e.names[scope[1]]
	case section == "Conditions" && len(scope) == 2:
		return e.conditions[scope[1]]
	case section == "Conditions" || section == "Rules":
		f.logical = true
	}
	return f.evalFully(written)
}
