package awsview

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
	"github.com/cfnset/cfnset/transform/sam"
)

// Error is a request that AWS refuses, in AWS's words.
type Error struct {
	Code    string `json:"Code"`
	Message string `json:"Message"`
	cause   error
}

// The codes of refusals.
const (
	CodeValidation               = "ValidationError"
	CodeInsufficientCapabilities = "InsufficientCapabilitiesException"
	CodeInvalidChangeSetStatus   = "InvalidChangeSetStatus"
)

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Unwrap returns the planning error that e words, if there is one. That says where each mistake stands.
func (e *Error) Unwrap() error { return e.cause }

func invalid(format string, args ...any) *Error {
	return &Error{Code: CodeValidation, Message: fmt.Sprintf(format, args...)}
}

func lacking(capability string) *Error {
	return &Error{Code: CodeInsufficientCapabilities, Message: "Requires capabilities : [" + capability + "]"}
}

// refusal returns why AWS would refuse the request that the plan or its error stands for, or nil.
func (o Options) refusal(plan *describe.Plan, planErr error) error {
	switch {
	case planErr != nil:
		message := wordFaults(template.Diagnostics(planErr))
		if message == "" {
			return planErr
		}
		return &Error{Code: CodeValidation, Message: message, cause: planErr}
	case plan == nil:
		return errors.New("there is neither a plan nor an error to describe")
	case plan.Mode == describe.ModeDestroy && plan.Prior.TerminationProtection:
		return invalid("Stack [%s] cannot be deleted while TerminationProtection is enabled", plan.Prior.Name)
	case plan.Mode == describe.ModeDestroy:
		return nil
	case plan.Prior != nil && !updatable(plan.Prior.Status):
		return invalid("Stack:%s is in %s state and can not be updated.", plan.Prior.ID, plan.Prior.Status)
	}
	return o.checkIAM(plan)
}

func updatable(s state.Status) bool {
	return s == state.CreateFailed || s == state.UpdateFailed || !s.Failed() && !s.InProgress() && s != state.RollbackComplete
}

func (o Options) grants(capability string) bool {
	return o.Capabilities == nil || slices.Contains(o.Capabilities, capability)
}

func (o Options) checkIAM(plan *describe.Plan) error {
	const named = "CAPABILITY_NAMED_IAM" // it grants the lesser one too
	if o.grants(named) {
		return nil
	}
	var refusal error
	for r := range plan.Resources() {
		if r.After == nil {
			continue
		}
		switch needed := r.Schema.Capability(r.After.Properties); {
		case needed == named:
			return lacking(needed)
		case needed != "" && !o.grants(needed):
			refusal = lacking(needed)
		}
	}
	return refusal
}

// lateFailure returns AWS's reason if it would accept the request and fail afterwards. It runs transforms only then,
// so of a template that has any, it checks little more than the parameters at once.
func (o Options) lateFailure(err error) (reason string) {
	faults := template.Diagnostics(err)
	if slices.ContainsFunc(faults, isEarly) {
		return ""
	}
	if failure, ok := errors.AsType[*transform.Error](err); ok {
		worded := *failure
		if errors.Is(err, sam.ErrInvalid) {
			worded.Message = serverless(faults)
		}
		return worded.Error()
	}
	if err != nil && namesTransform(o.Template) {
		return wordFaults(faults)
	}
	return ""
}

func isEarly(d *template.Diagnostic) bool {
	_, inTransform := errors.AsType[*transform.Error](d)
	return !inTransform && (section(d) == "Parameters" ||
		fault{Diagnostic: d}.isAny(transform.ErrDefinition, preproc.ErrUnknownParameter, preproc.ErrParameterValue))
}

// Submit takes what planning returned, and says what CreateStack, UpdateStack or DeleteStack would do with it before
// executing. These use no change set. The error is as in [Describe].
//
// Where a change set would be FAILED by a transform, AWS rolls the stack back, and Submit returns the events of that.
// With neither events nor an error, the plan is to be applied.
func Submit(plan *describe.Plan, planErr error, o Options) ([]state.Event, error) {
	const expand = "CAPABILITY_AUTO_EXPAND"
	transformed := namesTransform(o.Template)
	if transformed && !o.grants(expand) && !errors.Is(planErr, transform.ErrDefinition) {
		return nil, lacking(expand)
	}
	if reason := o.lateFailure(planErr); reason != "" {
		return o.rolledBack(reason), nil
	}
	if err := o.refusal(plan, planErr); err != nil {
		return nil, err
	}
	if !plan.HasChanges() && !transformed && !slices.ContainsFunc(plan.Root.Resources, isNested) {
		return nil, invalid("No updates are to be performed.")
	}
	return nil, nil
}

func namesTransform(t *template.Template) bool {
	var within func(v value.Value) bool
	within = func(v value.Value) bool {
		for member := range v.Values() {
			if within(member) {
				return true
			}
		}
		return v.Get(template.TransformKey).Exists()
	}
	return t.Section("Transform").Exists() || within(t.Root())
}

func (o Options) rolledBack(reason string) []state.Event {
	id := o.identity()
	if o.Deployed.Exists() {
		return []state.Event{
			stackEvent(id, state.UpdateInProgress, userInitiated),
			stackEvent(id, state.UpdateRollbackInProgress, reason),
			stackEvent(id, state.UpdateRollbackCleanupInProgress, ""),
			stackEvent(id, state.UpdateRollbackComplete, ""),
		}
	}
	return []state.Event{
		stackEvent(id, state.CreateInProgress, userInitiated),
		// AWS doubles the full stop of a reason that has one.
		stackEvent(id, state.RollbackInProgress, reason+". Rollback requested by user."),
		stackEvent(id, state.RollbackComplete, ""),
	}
}
