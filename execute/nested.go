package execute

import (
	"errors"
	"maps"
	"strings"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/journal"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/internal/conceal"
	"github.com/cfnset/cfnset/internal/stackpolicy"
)

const (
	outputPrefix = "Outputs."
	userAsked    = "User Initiated"
)

var errSecretSettings = errors.New(
	"the tags and notification ARNs of a stack are stored in the clear, and cannot hold a secret")

func hasSecretSettings(properties value.Value) bool {
	return properties.Get("Tags").HasSecret() || properties.Get("NotificationARNs").HasSecret()
}

// nested deploys a nested stack. One that the plan leaves unchanged has its records brought up to date in silence.
func (d *deployment) nested(s *step, want state.Resource, plan planned) error {
	want.Inputs.Properties = conceal.Passed(want.Inputs.Properties, plan.Child.Header.Template)
	s.properties = want.Inputs.Properties
	object, aloud := d.member(d.sc, s.logicalID), plan.Action != ""
	var before *state.Resource
	if object != nil {
		before = object.Resource
	}
	if plan.Action == provider.Add {
		s.verb = creating
	}
	change := d.describe(d.sc.Stack.Identity, plan.Action, before, &want)
	if !s.begun {
		if denial := d.policy.Denial(stackpolicy.Modify, s.logicalID, s.kind); denial != "" && aloud && object != nil {
			return because(ErrDenied, "%s", denial)
		} else if s.halted() {
			return errSkipped
		} else if object == nil && s.verb != creating {
			return unplanned("to be created")
		} else if hasSecretSettings(s.properties) {
			return errSecretSettings
		}
		if aloud {
			if err := s.begin("", change); err != nil {
				return err
			}
		}
		s.open(object, want, childHeader(plan.Child.Header, d.sc.Stack, want.Inputs.Properties), aloud)
		object = d.member(d.sc, s.logicalID)
	}
	child := d.sc.child(object)
	s.concern(object.Resource)
	if status := child.Stack.Status; status == s.verb.inProgress() || !aloud && !status.Failed() {
		if err := d.forward(child, plan.Child); errors.Is(err, errSkipped) {
			return err
		} else if err != nil {
			return &Failure{Reason: childFailed(child, strings.ToLower(string(s.verb))+"d").Error(), Err: err}
		}
	} else if status.Failed() {
		return childFailed(child, strings.ToLower(string(s.verb))+"d")
	}
	if !aloud {
		s.close(object, want, object.Resource.Status)
		return nil
	}
	s.close(object, want, s.verb.complete())
	return s.end(change)
}

// open starts the work on a nested stack, giving it its new header.
func (s *step) open(object *journal.Object, want state.Resource, header *state.Stack, aloud bool) {
	change := journal.Change{Object: newObject, In: s.in.Number, Place: journal.Live, Resource: &want, Stack: header}
	header.Status, header.StatusReason = s.verb.inProgress(), userAsked
	if s.phase == restoring {
		header.Status, header.StatusReason = state.UpdateRollbackInProgress, ""
	}
	if object == nil {
		want.Status, want.Ref = state.CreateInProgress, value.String(header.ID)
		want.SetID(want.Ref)
		s.initiated(want.Ref, want.Ref)
	} else {
		was := object.Stack
		header.Identity, header.Outputs, header.Imports = was.Identity, was.Outputs, was.Imports
		if s.phase == deploying {
			header.Answers = was.Answers // they hold the names of secret imports
		}
		if change = (journal.Change{Object: object.Number, Stack: header}); !aloud {
			header.Status, header.StatusReason = was.Status, was.StatusReason
		}
	}
	if s.change(change); aloud {
		s.record.Events = append(s.record.Events, s.stackEvent(s.address(), header))
	}
	s.flush()
}

// close ends the work on a nested stack, whose outputs become the attributes of its resource.
func (s *step) close(object *journal.Object, want state.Resource, status state.Status) {
	fields := make([]value.Field, len(object.Stack.Outputs))
	for i, out := range object.Stack.Outputs {
		fields[i] = value.Field{Key: outputPrefix + out.Name, Value: out.Value}
	}
	want.Status, want.Ref, want.Outputs, want.Child = status, object.Resource.Ref, value.Map(fields...), nil
	want.SetID(object.Resource.ID())
	s.change(journal.Change{Object: object.Number, Resource: &want})
}

// childHeader completes the header of a nested stack with what its parent passes down.
func childHeader(planned, parent *state.Stack, properties value.Value) *state.Stack {
	header := journal.Header(planned)
	header.Tags = maps.Clone(parent.Tags)
	for name, v := range properties.Get("Parameters").Fields() {
		header.Parameters = append(header.Parameters, state.Parameter{Name: name, Value: v})
	}
	for tag := range properties.Get("Tags").Values() {
		if header.Tags == nil {
			header.Tags = map[string]string{}
		}
		header.Tags[tag.Get("Key").Text()] = tag.Get("Value").Text()
	}
	for arn := range properties.Get("NotificationARNs").Values() {
		header.NotificationARNs = append(header.NotificationARNs, arn.Text())
	}
	return header
}

func childFailed(child scope, done string) error {
	return because(nil, "Embedded stack %s was not successfully %s: %s", child.Stack.ID, done, child.Stack.StatusReason)
}
