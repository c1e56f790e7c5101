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
