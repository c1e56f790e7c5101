package schema_test

import (
	"fmt"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
)

func ExampleType_Diff() {
	queue, _ := schema.AWS().Lookup("AWS::SQS::Queue")
	before := value.Map().With("QueueName", value.String("jobs"))
	after := value.Map().With("QueueName", value.String("work")).With("DelaySeconds", value.Int(5))
	for _, d := range queue.Diff(schema.Definition{Properties: before}, schema.Definition{Properties: after}) {
		fmt.Println(d.Path, d.After, d.Effect)
	}
	// Output:
	// Properties.QueueName work replace
	// Properties.DelaySeconds 5 none
}

func ExampleOverlay() {
	source := schema.Overlay(schema.Types(&schema.Type{
		Name:       "Acme::Shop::Shelf",
		CreateOnly: []value.Path{{"Aisle"}},
		Attributes: []schema.Attribute{{Name: "Id", Kind: value.KindString, Behaviour: schema.Identity}},
		Ref:        []string{"Id"},
		Stateful:   true,
	}), schema.AWS())

	for _, name := range []string{"Acme::Shop::Shelf", "AWS::SNS::Topic"} {
		t, _ := source.Lookup(name)
		ref, _ := t.Attribute("")
		fmt.Println(ref.Name, t.Stateful)
	}
	// Output:
	// Id true
	// TopicArn false
}

func ExampleSelect() {
	role, _ := schema.AWS().Lookup("AWS::IAM::Role")
	properties := value.Map().With("ManagedPolicyArns", value.Strings("arn:aws:iam::aws:policy/ReadOnlyAccess"))
	for _, permission := range role.Permissions {
		for path, v := range schema.Select(properties, permission.Path) {
			fmt.Println(permission.Kind, path, v)
		}
	}
	// Output: managed-policy ManagedPolicyArns[0] arn:aws:iam::aws:policy/ReadOnlyAccess
}
