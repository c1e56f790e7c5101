package template_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/cfnset/cfnset/changeset/template"
)

func ExampleParse() {
	t, err := template.Parse("app.yaml", []byte("Outputs:\n  Host:\n    Value: !GetAtt Db.Endpoint.Address\n"))
	if err != nil {
		log.Fatal(err)
	}
	host := t.Section("Outputs").Find("Host", "Value")
	fmt.Println(host.Pos(), host)
	// Output: app.yaml:3:5 {"Fn::GetAtt": ["Db", "Endpoint.Address"]}
}

func ExampleTemplate_ParseEdit() {
	before, err := template.Parse("before.yaml", []byte("Resources:\n  Jobs: {Type: 'AWS::SQS::Queue'}\n"))
	if err != nil {
		log.Fatal(err)
	}
	after, err := before.ParseEdit("after.yaml", []byte("# Queues\nResources:\n  Jobs: {Type: 'AWS::SQS::Queue'}\n"))
	fmt.Println(after.Section("Resources").Get("Jobs").Pos(), err)
	// Output: after.yaml:3:3 <nil>
}

func ExampleLoad() {
	files := fstest.MapFS{"app.json": {Data: []byte(`{"Outputs": {"Queue": {"Value": {"Ref": "Jobs"}}}}`)}}
	t, err := template.Load(files, "app.json")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", t.YAML())
	// Output:
	// Outputs:
	//   Queue:
	//     Value: !Ref Jobs
}

func ExampleParseValue() {
	v, err := template.ParseValue("prod.yaml", []byte("Stage: prod\nPublic: no\n"))
	fmt.Println(v, err)
	// Output: {"Stage": "prod", "Public": false} <nil>
}

func ExampleTemplate_Validate() {
	t, err := template.Parse("app.yaml", []byte("Resources:\n  Jobs:\n    Typ: AWS::SQS::Queue\n"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(template.Explain(t.Validate()))
	// Output:
	// app.yaml:2:3: Resources.Jobs: Type is missing
	//   2 |   Jobs:
	//     |   ^
	// app.yaml:3:5: Resources.Jobs.Typ: "Typ" is not a key of a resource; did you mean "Type"?
	//   3 |     Typ: AWS::SQS::Queue
	//     |     ^
}
