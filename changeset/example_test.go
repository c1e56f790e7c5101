package changeset_test

import (
	"fmt"

	"github.com/cfnset/cfnset/changeset"
)

func ExampleDiff() {
	before := parse("Resources: {Jobs: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: 5}}}")
	after := parse("Resources: {Jobs: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: 30}}}")

	delay := changeset.Diff(before, after).Resource("Jobs").Property("DelaySeconds")
	fmt.Println(delay.Scope(), delay.Change(), delay.Before(), delay.After())
	// Output: /Resources/Jobs/Properties/DelaySeconds modified 5 30
}

// refPrinter prints each Ref outside the outputs.
type refPrinter struct{ changeset.Defaults }

func (refPrinter) VisitOutput(*changeset.Output) bool { return false }

func (refPrinter) VisitIntrinsic(call *changeset.Intrinsic) bool {
	if call.Func() == "Ref" {
		fmt.Println(call.Scope(), "reads", call.Args()[0].After())
	}
	return true
}

func ExampleWalk() {
	tree := changeset.Diff(nil, parse(`
Resources:
  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      DelaySeconds: !Ref Delay
      QueueName: !Join ["-", [!Ref Stage, jobs]]
Outputs:
  Url: {Value: !Ref Jobs}
`))
	changeset.Walk(refPrinter{}, tree)
	// Output:
	// /Resources/Jobs/Properties/DelaySeconds reads Delay
	// /Resources/Jobs/Properties/QueueName/Fn::Join/args/1/0 reads Stage
}

func ExampleChanged() {
	tree := changeset.Diff(parse("Outputs: {A: {Value: 1}}"), parse("Outputs: {A: {Value: 1}, B: {Value: 2}}"))
	for n := range changeset.Changed(tree.Child("Outputs")) {
		fmt.Println(n.Change(), n.Kind(), n.Scope())
	}
	// Output:
	// modified section /Outputs
	// created output /Outputs/B
	// created terminal /Outputs/B/Value
}
