package template

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

// The kinds of mistake in a template, for errors.Is.
var (
	ErrSyntax              = errors.New("syntax error")
	ErrStructure           = errors.New("invalid template structure")
	ErrNoResources         = fmt.Errorf("%w: the Resources section is empty", ErrStructure)
	ErrNullValue           = errors.New("null value")
	ErrInvalidName         = errors.New("invalid name")
	ErrInvalidParameter    = errors.New("invalid parameter")
	ErrInvalidMapping      = errors.New("invalid mapping")
	ErrInvalidResource     = errors.New("invalid resource")
	ErrInvalidOutput       = errors.New("invalid output")
	ErrMalformedIntrinsic  = errors.New("malformed function")
	ErrMissingTransform    = errors.New("missing transform")
	ErrUnresolvedReference = errors.New("unresolved reference")
	ErrUnresolvedCondition = errors.New("unresolved condition")
	ErrUnresolvedMapping   = errors.New("unresolved mapping")
	ErrCircularDependency  = errors.New("circular dependency")
	ErrLimit               = limits.ErrExceeded
)

// Diagnostic is one mistake and its place. Several are returned together with errors.Join.
type Diagnostic struct {
	Kind    error // for errors.Is: one of the Err variables here, or another package's
	Pos     value.Pos
	Path    value.Path // from the template's root
	Func    string     // the function at fault, if any, such as "Fn::Select"
	Subject string     // the name at fault, if any
	Message string     // never holds a secret
	Hint    string     // what to do about it, such as `did you mean "Bucket"?`
	Err     error      // what it was caused by, if anything
}

// Error returns the position, the message and the hint on one line.
func (d *Diagnostic) Error() string {
	text := d.Message
	if len(d.Path) > 0 {
		text = fmt.Sprintf("%v: %s", d.Path, text)
	}
	if pos := d.Pos.String(); pos != "" {
		text = pos + ": " + text
	}
	return strings.TrimSuffix(text+"; "+d.Hint, "; ")
}

// Unwrap returns the kind and the underlying error.
func (d *Diagnostic) Unwrap() []error {
	var errs []error
	for _, err := range []error{d.Kind, d.Err} {
		if err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

// Join returns the diagnostics as one error, or nil if there are none.
func Join(diagnostics []*Diagnostic) error {
	errs := make([]error, len(diagnostics))
	for i, d := range diagnostics {
		errs[i] = d
	}
	return errors.Join(errs...)
}

// Diagnostics returns every mistake in err, in order. An error of another type becomes a Diagnostic with no place.
func Diagnostics(err error) []*Diagnostic {
	switch e := err.(type) { //nolint:errorlint // this walks the tree that errors.As would stop in
	case nil:
		return nil
	case *Diagnostic:
		return []*Diagnostic{e}
	case interface{ Unwrap() []error }:
		if _, ok := errors.AsType[*Diagnostic](err); ok {
			var all []*Diagnostic
			for _, inner := range e.Unwrap() {
				all = append(all, Diagnostics(inner)...)
			}
			return all
		}
	}
	if _, ok := errors.AsType[*Diagnostic](err); ok {
		return Diagnostics(errors.Unwrap(err))
	}
	return []*Diagnostic{{Message: err.Error(), Err: err}}
}
