package value_test

import (
	"fmt"
	"log"

	"github.com/cfnset/cfnset/changeset/value"
)

func ExampleParseJSON() {
	v, err := value.ParseJSON([]byte(`{"Tags": [{"Key": "team"}], "Version": 1.10}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(v.Get("Tags").Index(0).Get("Key"), v.Get("Version"))
	// Output: team 1.10
}

func ExampleParseJSONAt() {
	start := value.Pos{Source: &value.Source{Name: "t.json"}, Line: 1, Column: 1}
	v, err := value.ParseJSONAt([]byte(`{"Name": "orders", "Version": 1.10}`), start, nil)
	fmt.Println(v.Get("Version").Pos(), err)
	// Output: t.json:1:20 <nil>
}

func ExampleCompare() {
	stage := value.Unknown(value.Origin{Kind: value.OriginParameter, Name: "Stage", Type: value.KindString})
	name := value.Concat(value.String("logs-"), stage)
	fmt.Println(value.Compare(value.Int(80), value.String("80")))
	fmt.Println(value.Compare(name, value.String("logs-prod")))
	fmt.Println(value.Compare(name, value.Concat(value.String("data-"), stage)))
	// Output:
	// same
	// maybe
	// differs
}

func ExampleValue_Secret() {
	login := value.Map().With("User", value.String("admin")).With("Password", value.String("hunter2").Secret())
	fmt.Println(login)
	fmt.Println(login.Reveal().Plain())
	// Output:
	// {"User": "admin", "Password": ****}
	// map[Password:hunter2 User:admin]
}

func ExampleDecode() {
	var listener struct {
		Port   int
		Target value.OrUnknown[string] `cfn:"TargetArn"`
	}
	arn := value.Unknown(value.Origin{Kind: value.OriginResource, Name: "Group", Detail: "Arn"})
	err := value.Decode(value.Map().With("Port", value.String("80")).With("TargetArn", arn), &listener)
	fmt.Println(listener.Port, listener.Target.Unknown, err)
	// Output: 80 ${Group.Arn} <nil>
}

func ExampleEncode() {
	fmt.Println(value.Encode(struct {
		Name  string   `cfn:"QueueName"`
		Zones []string `cfn:",omitempty"`
	}{Name: "jobs"}))
	// Output: {"QueueName": "jobs"} <nil>
}

func ExampleBuilder() {
	var b value.Builder
	at := value.Pos{Source: &value.Source{Name: "stack.toml"}, Line: 3}
	v := b.Map(at, value.Field{Key: "Ports", Value: b.List(at, b.Scalar(at, value.KindNumber, "443"))})
	fmt.Println(v, v.Get("Ports").Pos())
	// Output: {"Ports": [443]} stack.toml:3
}
