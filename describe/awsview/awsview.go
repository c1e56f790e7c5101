// Package awsview words a plan, a stack and its events as CloudFormation's API does. Its types marshal to the JSON
// that the AWS CLI prints, so tools that read DescribeChangeSet can read them.
//
// Where AWS is more cautious or less exact than the plan, the view follows AWS. In particular, the listing with
// property values leaves out updates that executing then makes. docs/aws-view.md has the rules.
package awsview

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// Options are the parts of a request that a plan does not hold. The zero Options work.
type Options struct {
	Name           string // of the change set; the default is "cfnset"
	PropertyValues bool   // as IncludePropertyValues
	NestedStacks   bool   // as IncludeNestedStacks
	// Reveal shows secrets. The values of NoEcho parameters stay masked in Parameters, as they do in AWS.
	Reveal bool
	// Capabilities are those that the request grants. If nil, they are not checked.
	Capabilities []string

	// The rest is what planning was given. Only Submit needs it, and Describe if there is no plan to read it from.
	Stack      state.Identity
	Deployed   *state.Stack
	Template   *template.Template // before transforms
	Parameters map[string]string
}

const noChanges = "The submitted information didn't contain changes. Submit different information to create a change set."

// Describe takes what planning returned, and gives what CreateChangeSet and then DescribeChangeSet would.
//
// A fault in or after a transform gives a change set that is FAILED, as a plan with no changes does. If AWS would
// refuse the request, the error is an [*Error]. Any other error of planning, such as the context's, comes back as it is.
func Describe(ctx context.Context, plan *describe.Plan, planErr error, o Options) (*ChangeSet, error) {
	if reason := o.lateFailure(planErr); reason != "" {
		set := newChangeSet(o.identity(), o.Name)
		set.Parameters = o.parameters(o.Template, o.submitted(ctx))
		set.fail(reason)
		return set, nil
	}
	if err := o.refusal(plan, planErr); err != nil {
		return nil, err
	}
	set := o.changeSet(ctx, plan.Root, newChangeSet(plan.Root.Identity, o.Name))
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return set, nil
}

func (o Options) identity() state.Identity {
	if o.Deployed.Exists() {
		return o.Deployed.Identity
	}
	return preproc.Identify(o.Stack)
}

// submitted binds the parameters of a template that could not be planned.
func (o Options) submitted(ctx context.Context) []preproc.Parameter {
	given := make(map[string]value.Value, len(o.Parameters))
	for name, text := range o.Parameters {
		given[name] = value.String(text)
	}
	return preproc.New(ctx, o.Template, preproc.Config{Parameters: given}).Parameters()
}

func newChangeSet(stack state.Identity, name string) *ChangeSet {
	name = cmp.Or(name, "cfnset")
	partition, _ := intrinsic.Partition(stack.Region)
	return &ChangeSet{
		ChangeSetName: name, StackID: stack.ID, StackName: stack.Name,
		ChangeSetID: fmt.Sprintf("arn:%s:cloudformation:%s:%s:changeSet/%s/%s",
			partition, stack.Region, stack.Account, name, uuid(stack.ID, name)),
		Status: "CREATE_COMPLETE", ExecutionStatus: "AVAILABLE", Changes: []Change{}, NotificationARNs: []string{},
	}
}

// uuid returns an id that follows from the parts, so that equal input gives equal output.
func uuid(parts ...string) string {
	h := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x-%x-%x-%x-%x", h[:4], h[4:6], h[6:8], h[8:10], h[10:16])
}

// changeSet fills in the change set of one stack, and those of the stacks nested in it.
func (o Options) changeSet(ctx context.Context, s *describe.Stack, set *ChangeSet) *ChangeSet {
	set.Parameters, set.Tags = o.parameters(s.Template, s.Parameters), tags(s.Tags)
	set.NotificationARNs = append(set.NotificationARNs, s.NotificationARNs...)
	set.Capabilities, set.IncludeNestedStacks = append([]string{}, o.Capabilities...), o.NestedStacks

	l := newListing(ctx, s, o)
	for _, r := range s.Resources {
		change := l.change(r)
		if change == nil {
			continue
		}
		if o.NestedStacks && r.Child != nil {
			child := set.nested(r.Child.Identity, r.LogicalID)
			change.ChangeSetID, set.Nested = child.ChangeSetID, append(set.Nested, o.changeSet(ctx, r.Child, child))
		}
		set.Changes = append(set.Changes, Change{Type: "Resource", ResourceChange: *change})
	}
	if len(set.Changes) == 0 && s.Action == describe.Unchanged {
		set.fail(noChanges)
	} else if l.warning != "" {
		set.StatusReason = l.warning
	}
	return set
}

func (c *ChangeSet) nested(stack state.Identity, logicalID string) *ChangeSet {
	child := newChangeSet(stack, fmt.Sprintf("%.128s", c.ChangeSetName+"-"+logicalID))
	child.ParentChangeSetID, child.RootChangeSetID = c.ChangeSetID, cmp.Or(c.RootChangeSetID, c.ChangeSetID)
	child.ExecutionStatus, child.StatusReason = "UNAVAILABLE", "Only executable from the root change set."
	return child
}

func (c *ChangeSet) fail(reason string) {
	c.Status, c.ExecutionStatus, c.StatusReason = "FAILED", "UNAVAILABLE", reason
}

// CheckExecutable returns the [*Error] with which ExecuteChangeSet would refuse c, or nil.
func (c *ChangeSet) CheckExecutable() error {
	status := c.Status
	switch {
	case c.ExecutionStatus == "AVAILABLE":
		return nil
	case status != "FAILED":
		status = c.ExecutionStatus
	}
	return &Error{
		Code:    CodeInvalidChangeSetStatus,
		Message: fmt.Sprintf("ChangeSet [%s] cannot be executed in its current status of [%s]", c.ChangeSetID, status),
	}
}
