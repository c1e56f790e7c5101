package execute

import (
	"errors"
	"fmt"
	"strings"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/execute/store"
)

// The refusals, which come before any provider is called and leave the store as it was. Others are
// provider.ErrNoProvider, provider.ErrOtherProvider, [store.ErrLocked] and [state.ErrNoKey].
var (
	ErrNotApplicable = errors.New("the plan cannot be applied")
	ErrOtherSchema   = errors.New("the plan was made with other facts about a type than the providers have")
	ErrProtected     = errors.New("termination protection is enabled")
	ErrStale         = store.ErrStale
	// ErrUnfinished asks for [Resume].
	ErrUnfinished = store.ErrUnfinished
)

// The causes of failure that are not a provider's, for errors.Is. ErrVetoed and ErrExportInUse can also be refusals.
var (
	ErrVetoed      = errors.New("vetoed by a hook")
	ErrDenied      = errors.New("denied by the stack policy")
	ErrExportInUse = errors.New("the export is in use")
	ErrExportTaken = errors.New("another stack has the export")
	// ErrUnplanned means that going on would have taken more than the plan announced.
	ErrUnplanned = errors.New("not in the plan")
)

// ErrInterrupted means that the operation stopped part of the way: a write to the store failed, a provider could not
// tell what became of a call, or the grace period ran out. With a store, [Resume] finishes it.
var ErrInterrupted = errors.New("the operation was interrupted")

// StatusError refuses an operation that the stack's status does not allow.
type StatusError struct {
	Stack     state.Identity
	Status    state.Status
	Operation string // "updated", "deleted" or "rolled back"
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("stack %s is in the status %s, and cannot be %s", e.Stack.Name, e.Status, e.Operation)
}

// CapabilityError refuses a plan that needs capabilities which were not granted.
type CapabilityError struct{ Missing []string }

func (e *CapabilityError) Error() string {
	return "the plan needs the capabilities " + strings.Join(e.Missing, ", ")
}

// Error is an operation that ran to its end without doing what was asked.
type Error struct {
	Stack    string       // its name
	Status   state.Status // the one that it ended in
	Failures []*Failure   // in the order in which they happened
}

func (e *Error) Error() string {
	text := fmt.Sprintf("stack %s ended in %s", e.Stack, e.Status)
	for _, f := range e.Failures {
		text += "\n" + f.Error()
	}
	return text
}

// Unwrap returns the failures.
func (e *Error) Unwrap() []error {
	errs := make([]error, len(e.Failures))
	for i, f := range e.Failures {
		errs[i] = f
	}
	return errs
}

// Failure is one thing that went wrong.
type Failure struct {
	Address string // of the resource; "" for the stack as a whole
	Reason  string // as its event gives it
	Err     error  // the cause; nil if it happened before a [Resume]
}

func (f *Failure) Error() string { return strings.TrimPrefix(f.Address+": ", ": ") + f.Reason }

// Unwrap returns the cause.
func (f *Failure) Unwrap() error { return f.Err }

// because returns an error of the kind that reads as the reason alone, as events have AWS's wording.
func because(kind error, format string, args ...any) error {
	return &Failure{Reason: fmt.Sprintf(format, args...), Err: kind}
}

// errSkipped ends work that was not started because the operation is stopping.
var errSkipped = errors.New("skipped")
