// Command extensions adds to the template language, with a macro and with an intrinsic function.
package main

import (
	"context"
	_ "embed" // for the template
	"fmt"
	"log"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/transform"
)

// deadLetters is a macro that gives each queue a dead-letter queue, unless it has one.
func deadLetters(_ context.Context, req transform.Request) (value.Value, error) {
	resources := req.Fragment.Get("Resources")
	for id, r := range resources.Fields() {
		if r.Get("Type").Text() != "AWS::SQS::Queue" || r.Find("Properties", "RedrivePolicy").Exists() {
			continue
		}
		arn := value.Map().With("Fn::GetAtt", value.Strings(id+"DeadLetters", "Arn"))
		policy := value.Map().With("deadLetterTargetArn", arn).With("maxReceiveCount", value.Int(5))
		resources = resources.
			With(id, r.With("Properties", r.Get("Properties").With("RedrivePolicy", policy))).
			With(id+"DeadLetters", value.Map().With("Type", r.Get("Type")))
	}
	return req.Fragment.With("Resources", resources), nil
}

// lower sees only known arguments. Waiting for the others, and keeping secrets marked, is done for it.
var lower = intrinsic.Func{
	Name: "Fn::Lower", Usage: "a string", Result: value.KindString,
	Apply: func(_ intrinsic.Env, args []value.Value) (value.Value, error) {
		if !args[0].IsScalar() {
			return value.Value{}, intrinsic.ErrUsage
		}
		return value.String(strings.ToLower(args[0].Text())), nil
	},
}

//go:embed stack.yaml
var text []byte

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(template.Explain(err))
	}
}

func run(ctx context.Context) error {
	t, err := template.Parse("stack.yaml", text)
	if err != nil {
		return err
	}
	functions, err := intrinsic.NewRegistry(lower)
	if err != nil {
		return err
	}
	plan, err := describe.Deploy(ctx, nil, t,
		describe.WithFunctions(functions), describe.WithTransform("DeadLetters", transform.Macro(deadLetters)))
	if err != nil {
		return err
	}
	for r := range plan.Changes() {
		fmt.Println(r.Action, r.Address, r.After.Properties)
	}
	result, err := execute.Apply(ctx, plan)
	if err != nil {
		return err
	}
	fmt.Println("deployed", result.State.Resource("Alerts").Inputs.Properties)
	return nil
}
