// Package cfnset is an embeddable library for CloudFormation change sets. It diffs two templates into a typed tree,
// evaluates it, says what the update will do and why, with no AWS account, and executes it through pluggable providers.
//
// This package holds only the overview. Data goes one way through the others:
//
//	bytes → template → transform → preproc → describe.Plan → execute → state
//
// The front door is three calls:
//
//	t, err := template.Parse("stack.yaml", data)
//	plan, err := describe.Deploy(ctx, deployed, t)
//	result, err := execute.Apply(ctx, plan)
//
// To review an edit with nothing deployed, describe.Diff plans from one template to another.
//
// With no options, each does the useful, safe thing. The library prints nothing, reads no environment variable, and
// touches the network or the disk only through what the caller hands it. Equal input gives an equal plan.
//
// To unit-test a template, see [github.com/cfnset/cfnset/execute/stacktest]. To write a provider, see
// [github.com/cfnset/cfnset/execute/provider]. To show a plan, see [github.com/cfnset/cfnset/describe/render].
package cfnset
