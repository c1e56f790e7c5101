package conformance_test

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/describe/awsview"
)

type recordedEvents struct {
	Through, Detail string
	Omits           []state.Status
	Stack           []any
	Resources       map[string][]any
}

// oldestFirst returns events in AWS's form and the recordings' order.
func (r *replay) oldestFirst(events []state.Event) []awsview.StackEvent {
	all := awsview.DescribeEvents(r.id, events, revealed)
	slices.Reverse(all)
	return all
}

func (r *replay) isOfStack(e awsview.StackEvent) bool { return e.PhysicalResourceID == r.id.ID }

func (r *replay) checkEvents() error {
	want := r.Events
	var stack []awsview.StackEvent
	resources := map[string][]awsview.StackEvent{}
	for _, e := range r.oldestFirst(r.history) {
		switch id := e.LogicalResourceID; {
		case slices.Contains(want.Omits, e.ResourceStatus):
		case r.isOfStack(e):
			stack = append(stack, e)
		default:
			resources[id] = append(resources[id], e)
		}
	}
	var errs []error
	if want.Stack != nil {
		errs = append(errs, within("stack", r.checkSeries(stack, want.Stack, "ResourceStatus", "ResourceStatusReason")))
		for _, id := range sortedKeys(resources) {
			if _, listed := want.Resources[id]; !listed {
				errs = append(errs, fmt.Errorf("%s has events, want none", id))
			}
		}
	}
	for _, id := range sortedKeys(want.Resources) {
		errs = append(errs, within(id, r.checkSeries(resources[id], want.Resources[id],
			"ResourceStatus", "ResourceStatusReason", "PhysicalResourceId", "ResourceProperties")))
	}
	return errors.Join(errs...)
}

// checkSeries compares the events of one resource, or of the stack. kept names the fields of a full event.
func (r *replay) checkSeries(events []awsview.StackEvent, want []any, kept ...string) error {
	collapsed := r.Events.Detail == "collapsed"
	got := []any{}
	for i, e := range events {
		if collapsed && i+1 < len(events) && events[i+1].ResourceStatus == e.ResourceStatus {
			continue
		}
		if collapsed && len(got) < len(want) {
			kept = fieldsOf(want[len(got)])
		}
		got = append(got, only(asJSON(e), kept...))
	}
	return r.labels.match(got, want)
}

func fieldsOf(object any) []string {
	fields, _ := object.(map[string]any)
	return sortedKeys(fields)
}

func (r *replay) checkOrder() error {
	var got [][2]string
	for _, e := range r.oldestFirst(r.history) {
		status := string(e.ResourceStatus)
		if !r.isOfStack(e) && slices.ContainsFunc(r.EventOrder, func(listed [2]string) bool { return listed[1] == status }) {
			got = append(got, [2]string{e.LogicalResourceID, status})
		}
	}
	if got = slices.Compact(got); !slices.Equal(got, r.EventOrder) {
		return fmt.Errorf("got %v, want %v", got, r.EventOrder)
	}
	return nil
}

// checkFailure looks for the wanted events, in order, among those of a step that failed.
func (r *replay) checkFailure(got *answers, want any) error {
	left, ok := want.([]any)
	if got.failure == nil || !ok {
		return errors.New("the execution did not fail")
	}
	for _, e := range r.oldestFirst(got.events) {
		if len(left) > 0 && r.labels.match(only(asJSON(e), fieldsOf(left[0])...), left[0]) == nil {
			left = left[1:]
		}
	}
	if len(left) > 0 {
		return fmt.Errorf("%s is not among %q", showJSON(left[0]), got.events)
	}
	return nil
}
