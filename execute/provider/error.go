package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/props"
)

// Code is one of AWS's handler error codes. It is an error itself, so that errors.Is(err, provider.NotFound) works,
// and a provider may return or wrap one.
type Code string

// The codes that are retried.
const (
	Throttling           Code = "Throttling"
	NetworkFailure       Code = "NetworkFailure"
	ServiceInternalError Code = "ServiceInternalError"
	ResourceConflict     Code = "ResourceConflict"
)

// The codes that end an operation.
const (
	AccessDenied                 Code = "AccessDenied"
	AlreadyExists                Code = "AlreadyExists"
	GeneralServiceException      Code = "GeneralServiceException" // also any error that has no code
	HandlerInternalFailure       Code = "HandlerInternalFailure"
	InternalFailure              Code = "InternalFailure"
	InvalidCredentials           Code = "InvalidCredentials"
	InvalidRequest               Code = "InvalidRequest"
	InvalidTypeConfiguration     Code = "InvalidTypeConfiguration"
	NotFound                     Code = "NotFound"
	NotStabilized                Code = "NotStabilized"
	NotUpdatable                 Code = "NotUpdatable"
	ServiceLimitExceeded         Code = "ServiceLimitExceeded"
	ServiceTimeout               Code = "ServiceTimeout"
	UnauthorizedTaggingOperation Code = "UnauthorizedTaggingOperation"
)

func (c Code) Error() string { return string(c) }

// Retriable reports whether a call that failed with c is tried again.
func (c Code) Retriable() bool {
	return c == Throttling || c == NetworkFailure || c == ServiceInternalError || c == ResourceConflict
}

// Outcome says whether an operation that gave an error may yet take effect.
type Outcome uint8

// The outcomes.
const (
	// OutcomeUnstated leaves it to [Drive], which takes the outcome to be unknown after a [NetworkFailure], a
	// cancellation, or a retriable error in an operation that was under way.
	OutcomeUnstated Outcome = iota
	OutcomeUnknown          // only another call with the same token can tell
	OutcomeFailed           // the operation is over, and another try needs a new token
)

// Error is a provider's failure.
type Error struct {
	Code    Code
	Message string // as an event's reason gives it
	// ExistingID is, with [AlreadyExists], the id of the resource that is in the way. It belongs to someone else, and
	// must never be deleted.
	ExistingID string
	Outcome    Outcome
	// Untouched says that a failed update changed nothing, so that a rollback must not try to undo it.
	Untouched bool
	Err       error // the cause, for errors.Is and errors.As
}

// Errorf returns an [*Error] with a formatted message. It wraps as fmt.Errorf does.
func Errorf(code Code, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: err.Error(), Err: err}
}

func (e *Error) Error() string { return cmp.Or(e.Message, string(e.Code)) }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Is reports whether target is e's code.
func (e *Error) Is(target error) bool { return target == e.Code }

// CodeOf returns the outermost code in err: [GeneralServiceException] if it has none, and "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if e, ok := errors.AsType[*Error](err); ok && e != nil && e.Code != "" {
		return e.Code
	}
	code, _ := errors.AsType[Code](err)
	return cmp.Or(code, GeneralServiceException)
}

// Unsettled reports whether an error from [Drive] leaves the operation's outcome unknown. The token must then be
// kept, and the operation driven again with it, before anything is concluded or undone.
func Unsettled(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Outcome == OutcomeUnknown
}

// asError returns err as a new Error whose message shows none of the secrets in the values.
func asError(err error, values ...value.Value) *Error {
	e := &Error{Code: CodeOf(err), Message: props.Redact(fmt.Sprint(err), values...), Err: err}
	if inner, ok := errors.AsType[*Error](err); ok && inner != nil {
		e.ExistingID, e.Outcome, e.Untouched = inner.ExistingID, inner.Outcome, inner.Untouched
	}
	return e
}

func interrupted(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// recovered is deferred around a provider's code, so that a panic fails one resource and not the process.
func recovered(err *error) {
	if p := recover(); p != nil {
		*err = Errorf(InternalFailure, "the provider panicked: %v", p)
	}
}
