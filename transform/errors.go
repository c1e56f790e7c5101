package transform

import (
	"errors"
	"fmt"

	"github.com/cfnset/cfnset/changeset/template"
)

// The kinds of fault, for errors.Is.
var (
	// ErrUnreachable is wrapped by the error for a file or a macro that nothing was given to reach, and for a
	// transform that needs a value that is unknown.
	ErrUnreachable = errors.New("cannot be reached")
	// ErrNotRegistered is a macro that Config.Transforms lacks.
	ErrNotRegistered = fmt.Errorf("%w: no such macro is registered", ErrUnreachable)
	// ErrDefinition is a Transform section or an Fn::Transform that does not name a transform properly.
	// The diagnostic's Subject is the key at fault: Name or Parameters.
	ErrDefinition = fmt.Errorf("%w: invalid transform definition", template.ErrStructure)
	// ErrFailed is a transform that answered with an error.
	ErrFailed = errors.New("transform failed")
	// ErrMalformedResponse is a macro that panicked or gave no fragment.
	ErrMalformedResponse = errors.New("malformed response")
	// ErrUnsupportedFragment is an answer that cannot stand in its place, such as a string for a whole template.
	ErrUnsupportedFragment = errors.New("unsupported fragment")
)

// Error is the failure of one transform. Find it with errors.As.
type Error struct {
	TransformID string // as in Request
	Kind        error  // ErrFailed, ErrMalformedResponse, ErrUnsupportedFragment or ErrNotRegistered
	Message     string // what the transform said, with secrets masked
	cause       error
}

// Error words the failure as AWS does.
func (e *Error) Error() string {
	switch {
	case errors.Is(e.Kind, ErrNotRegistered):
		return "No transform named " + e.TransformID + " found."
	case errors.Is(e.Kind, ErrMalformedResponse):
		return "Received malformed response from transform " + e.TransformID
	case errors.Is(e.Kind, ErrUnsupportedFragment):
		return "Template format error: unsupported structure."
	case e.Message == "":
		return "Transform " + e.TransformID + " failed without an error message."
	}
	return "Transform " + e.TransformID + " failed with: " + e.Message
}

// Unwrap returns the kind, and the transform's own error unless that shows a secret.
func (e *Error) Unwrap() []error {
	if e.cause == nil {
		return []error{e.Kind}
	}
	return []error{e.Kind, e.cause}
}

// unreachable is an error of the kind ErrUnreachable that reads as its cause does.
type unreachable struct{ error }

func (u unreachable) Unwrap() []error { return []error{ErrUnreachable, u.error} }

func unreachablef(format string, args ...any) error { return unreachable{fmt.Errorf(format, args...)} }
