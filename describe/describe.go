// Package describe works out what a CloudFormation update will do, and why, with no AWS account.
//
// [Diff] compares two templates. [Deploy] and [Destroy] start from stored state, and give plans that package execute
// carries out. Package render writes a [Plan] for people and for programs.
//
// When planning fails, the error joins one [*template.Diagnostic] for each independent mistake.
package describe

import (
	"context"
	"errors"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
)

// The kinds of fault that planning adds to those of packages template and preproc.
var (
	ErrTypeChanged    = errors.New("resource type changed")
	ErrRecursiveStack = errors.New("stack contains itself")

	// Why a parameter cannot keep its previous value.
	ErrNoPreviousValue  = errors.New("is not in the previous template")
	ErrPreviousAndGiven = errors.New("is also given a value")
)

// Diff plans the update from one template to another, with nothing deployed. If before is nil, the stack is new.
//
// What cannot be known offline, such as a parameter with no value, is taken to be the same on both sides and listed
// among the plan's assumptions. Only a fault that the edit brings in is an error; one that before has too is a
// warning. The plan cannot be applied.
func Diff(ctx context.Context, before, after *template.Template, opts ...Option) (*Plan, error) {
	if after == nil {
		return nil, errNoTemplate
	}
	return newPlanner(ctx, nil, opts).plan(before, after)
}

// Deploy plans the update of a deployed stack, or the creation of one if deployed is nil. Every parameter needs a
// value or a default, and every look-up, macro and nested template must be within reach.
func Deploy(ctx context.Context, deployed *state.Stack, after *template.Template, opts ...Option) (*Plan, error) {
	if after == nil {
		return nil, errNoTemplate
	}
	p := newPlanner(ctx, deployed, opts)
	p.strict = true
	return p.plan(nil, after)
}

// Destroy plans the deletion of a deployed stack.
func Destroy(ctx context.Context, deployed *state.Stack, opts ...Option) (*Plan, error) {
	if deployed == nil {
		return nil, errors.New("there is no stack to destroy")
	}
	p := newPlanner(ctx, deployed, opts)
	p.strict = true
	return p.plan(nil, nil)
}

// Preview is Diff against a stack that something else manages, of which the template, the parameters and the ids of
// the resources are known, but not their inputs. The plan cannot be applied.
func Preview(ctx context.Context, deployed *state.Stack, after *template.Template, opts ...Option) (*Plan, error) {
	if after == nil {
		return nil, errNoTemplate
	}
	return newPlanner(ctx, deployed, opts).plan(nil, after)
}

var errNoTemplate = errors.New("there is no template to plan")
