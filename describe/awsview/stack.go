package awsview

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

// Stack is one stack of DescribeStacks.
type Stack struct {
	StackID                     string       `json:"StackId"`
	StackName                   string       `json:"StackName"`
	Description                 string       `json:"Description,omitempty"`
	Parameters                  []Parameter  `json:"Parameters,omitempty"`
	StackStatus                 state.Status `json:"StackStatus"`
	StackStatusReason           string       `json:"StackStatusReason,omitempty"`
	NotificationARNs            []string     `json:"NotificationARNs"`
	Outputs                     []Output     `json:"Outputs,omitempty"`
	Tags                        []Tag        `json:"Tags"`
	EnableTerminationProtection bool         `json:"EnableTerminationProtection"`
}

// Output is one of a stack's outputs.
type Output struct {
	OutputKey   string `json:"OutputKey"`
	OutputValue string `json:"OutputValue"`
	Description string `json:"Description,omitempty"`
	ExportName  string `json:"ExportName,omitempty"`
}

// DescribeStack gives a stack as DescribeStacks does, or nil for nil. Of the options it reads only Reveal.
func DescribeStack(s *state.Stack, o Options) *Stack {
	if s == nil {
		return nil
	}
	bound := make([]preproc.Parameter, len(s.Parameters))
	for i, p := range s.Parameters {
		bound[i] = preproc.Parameter{Name: p.Name, Input: p.Value, Resolved: p.Resolved}
	}
	stack := &Stack{
		StackID: s.ID, StackName: s.Name, Description: o.optional(s.Template.Section("Description")),
		Parameters: o.parameters(s.Template, bound), StackStatus: s.Status, StackStatusReason: s.StatusReason,
		NotificationARNs: append([]string{}, s.NotificationARNs...), Tags: tags(s.Tags),
		EnableTerminationProtection: s.TerminationProtection,
	}
	for _, out := range s.Outputs {
		stack.Outputs = append(stack.Outputs, Output{out.Name, o.text(out.Value), out.Description, o.optional(out.Export)})
	}
	return stack
}

func (o Options) optional(v value.Value) string {
	if !v.Exists() {
		return ""
	}
	return o.text(v)
}

// StackResource is one resource of DescribeStackResources.
type StackResource struct {
	StackName          string       `json:"StackName"`
	StackID            string       `json:"StackId"`
	LogicalResourceID  string       `json:"LogicalResourceId"`
	PhysicalResourceID string       `json:"PhysicalResourceId"`
	ResourceType       string       `json:"ResourceType"`
	ResourceStatus     state.Status `json:"ResourceStatus"`
}

// DescribeResources gives a stack's resources as DescribeStackResources does. Of the options it reads only Reveal.
func DescribeResources(s *state.Stack, o Options) []StackResource {
	all := []StackResource{}
	if s != nil {
		for _, r := range s.Resources {
			all = append(all, StackResource{s.Name, s.ID, r.LogicalID, o.physicalID(r), r.Type, r.Status})
		}
	}
	return all
}

// physicalID is what Ref gives. A provider's own id can be longer, as that of an API's stage is.
func (o Options) physicalID(r *state.Resource) string { return o.text(cmp.Or(r.Ref, r.ID())) }

// StackEvent is one event of DescribeStackEvents.
type StackEvent struct {
	StackID              string       `json:"StackId"`
	EventID              string       `json:"EventId"`
	StackName            string       `json:"StackName"`
	LogicalResourceID    string       `json:"LogicalResourceId"`
	PhysicalResourceID   string       `json:"PhysicalResourceId"`
	ResourceType         string       `json:"ResourceType"`
	Timestamp            time.Time    `json:"Timestamp,omitzero"`
	ResourceStatus       state.Status `json:"ResourceStatus"`
	ResourceStatusReason string       `json:"ResourceStatusReason,omitempty"`
	ResourceProperties   string       `json:"ResourceProperties,omitempty"` // JSON text
}

// DescribeEvents takes a root stack's history, oldest first, and gives it as DescribeStackEvents does: newest first,
// and without the events within nested stacks. Of the options it reads only Reveal.
func DescribeEvents(stack state.Identity, history []state.Event, o Options) []StackEvent {
	all := make([]StackEvent, 0, len(history))
	for i, e := range history {
		if e.Stack != "" {
			continue
		}
		event := StackEvent{
			StackID: stack.ID, EventID: uuid(stack.ID, strconv.Itoa(i), e.Time.UTC().String()), StackName: stack.Name,
			LogicalResourceID: e.LogicalID, PhysicalResourceID: o.optional(e.PhysicalID), ResourceType: e.Type,
			Timestamp: e.Time, ResourceStatus: e.Status, ResourceStatusReason: e.Reason,
		}
		if e.Address != "" && !slices.Contains(deletions, e.Status) {
			event.ResourceProperties = o.text(orEmpty(e.Properties))
		}
		all = append(all, event)
	}
	slices.Reverse(all)
	return all
}

var deletions = []state.Status{state.DeleteInProgress, state.DeleteComplete, state.DeleteFailed, state.DeleteSkipped}

const userInitiated = "User Initiated"

// Review returns the event with which a stack's history starts when a change set creates it.
func Review(stack state.Identity) state.Event {
	return stackEvent(stack, "REVIEW_IN_PROGRESS", userInitiated)
}

func stackEvent(id state.Identity, status state.Status, reason string) state.Event {
	return state.Event{
		LogicalID: id.Name, Type: state.StackType, PhysicalID: value.String(id.ID), Status: status, Reason: reason,
	}
}
