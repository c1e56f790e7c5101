package state

import (
	"strings"
	"time"

	"github.com/cfnset/cfnset/changeset/value"
)

// Status is the status of a stack or a resource, in AWS's words: UPDATE_COMPLETE.
type Status string

// The statuses of both stacks and resources.
const (
	CreateInProgress Status = "CREATE_IN_PROGRESS"
	CreateComplete   Status = "CREATE_COMPLETE"
	CreateFailed     Status = "CREATE_FAILED"
	UpdateInProgress Status = "UPDATE_IN_PROGRESS"
	UpdateComplete   Status = "UPDATE_COMPLETE"
	UpdateFailed     Status = "UPDATE_FAILED"
	DeleteInProgress Status = "DELETE_IN_PROGRESS"
	DeleteComplete   Status = "DELETE_COMPLETE"
	DeleteFailed     Status = "DELETE_FAILED"
	ImportInProgress Status = "IMPORT_IN_PROGRESS"
	ImportComplete   Status = "IMPORT_COMPLETE"
)

// DeleteSkipped is the last status of a resource that was retained.
const DeleteSkipped Status = "DELETE_SKIPPED"

// The statuses that only stacks have.
const (
	RollbackInProgress              Status = "ROLLBACK_IN_PROGRESS"
	RollbackComplete                Status = "ROLLBACK_COMPLETE"
	RollbackFailed                  Status = "ROLLBACK_FAILED"
	UpdateCleanupInProgress         Status = "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS"
	UpdateRollbackInProgress        Status = "UPDATE_ROLLBACK_IN_PROGRESS"
	UpdateRollbackCleanupInProgress Status = "UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS"
	UpdateRollbackComplete          Status = "UPDATE_ROLLBACK_COMPLETE"
	UpdateRollbackFailed            Status = "UPDATE_ROLLBACK_FAILED"
)

// InProgress reports whether an operation is under way, or was interrupted.
func (s Status) InProgress() bool { return strings.HasSuffix(string(s), "_IN_PROGRESS") }

// Failed reports whether the status ends in _FAILED.
func (s Status) Failed() bool { return strings.HasSuffix(string(s), "_FAILED") }

// The values of DeletionPolicy and UpdateReplacePolicy.
const (
	PolicyDelete               = "Delete"
	PolicyRetain               = "Retain"
	PolicyRetainExceptOnCreate = "RetainExceptOnCreate"
	PolicySnapshot             = "Snapshot"
)

// StackType is the Type of an event that is about a stack itself.
const StackType = "AWS::CloudFormation::Stack"

// Event is one entry in a stack's history, with the fields that DescribeStackEvents gives.
type Event struct {
	Time time.Time `json:"time"`
	// Stack is the address of the nested stack that the event belongs to, and "" in the root stack.
	Stack string `json:"stack,omitzero"`
	// Address is that of the resource: Id, or Child/Id. It is "" in an event about the stack itself, whose
	// LogicalID is then the stack's name, and whose PhysicalID is the stack's id.
	Address    string      `json:"address,omitzero"`
	LogicalID  string      `json:"logical_id"`
	Type       string      `json:"type"`
	PhysicalID value.Value `json:"physical_id,omitzero"` // what Ref gives, as in AWS; absent at first
	Status     Status      `json:"status"`
	Reason     string      `json:"reason,omitzero"`     // secrets are masked in it
	Properties value.Value `json:"properties,omitzero"` // what a create or an update asks for
}

// String gives the address, or the stack's name, then the status and any reason.
func (e Event) String() string {
	name := e.Address
	if name == "" {
		name = e.LogicalID
	}
	return strings.TrimSuffix(name+" "+string(e.Status)+": "+e.Reason, ": ")
}
