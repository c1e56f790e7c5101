package preproc

import (
	"errors"
	"slices"
	"strconv"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
)

// maxFindings bounds the problems kept for one frame, as placing each one searches the entry.
const maxFindings = 200

// report records what is wrong with expr, as far as it counts where it stands.
func (f *frame) report(err error, expr value.Value, function string) {
	for _, d := range template.Diagnostics(err) {
		switch byValue := dependsOnValues(d); {
		case byValue && f.liveness == dormant, f.cfg.Lenient && undefined(d):
		case byValue && f.liveness == doubtful:
			f.Risks = f.place(f.Risks, d, expr, function)
		default:
			f.Faults = f.place(f.Faults, d, expr, function)
		}
	}
}

// risk records a problem of the current call that only execution would meet.
func (f *frame) risk(err error) {
	for _, d := range template.Diagnostics(err) {
		f.Risks = f.place(f.Risks, d, f.current, f.current.Field(0).Key)
	}
}

// dependsOnValues reports whether other parameter values could avoid the fault.
func dependsOnValues(d *template.Diagnostic) bool {
	return d.Kind == nil && !errors.Is(d, template.ErrLimit) ||
		isAny(d, intrinsic.ErrOutOfRange, intrinsic.ErrMissingKey, ErrDisabled, ErrNotFound, ErrRuleFailed)
}

// undefined reports whether the fault is a name or a form that a macro could give a meaning to.
func undefined(d *template.Diagnostic) bool {
	return isAny(d, template.ErrUnresolvedReference, template.ErrUnresolvedCondition, template.ErrUnresolvedMapping,
		template.ErrMalformedIntrinsic)
}

func isAny(err error, kinds ...error) bool {
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}

// place appends a copy of d that says where expr stands.
func (f *frame) place(
	list []*template.Diagnostic, d *template.Diagnostic, expr value.Value, function string,
) []*template.Diagnostic {
	if len(list) >= maxFindings || errors.Is(d, template.ErrLimit) && errors.Is(template.Join(list), template.ErrLimit) {
		return list
	}
	placed := *d
	within, _ := pathTo(expr, f.root)
	placed.Path, placed.Func = slices.Concat(f.path, within), function
	if placed.Pos = expr.Pos(); placed.Pos.Line == 0 {
		placed.Pos = f.root.Pos()
	}
	return append(list, &placed)
}

// pathTo finds expr within root. Searching when something is wrong spares evaluation from tracking its path.
func pathTo(expr, root value.Value) (value.Path, bool) {
	if expr == root {
		return nil, true
	}
	for i := range root.Len() {
		member := root.Field(i)
		if root.Kind() == value.KindList {
			member = value.Field{Key: strconv.Itoa(i), Value: root.Index(i)}
		}
		if rest, found := pathTo(expr, member.Value); found {
			return append(value.Path{member.Key}, rest...), true
		}
	}
	return nil, false
}
