package render_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/cfnset/cfnset/changeset"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
)

func alerts(name string) *template.Template {
	t, err := template.Parse("app.yaml", []byte(`Resources:
  Alerts:
    Type: AWS::SNS::Topic
    Properties: {TopicName: `+name+`}`))
	if err != nil {
		log.Fatal(err)
	}
	return t
}

func renaming() *describe.Plan {
	plan, err := describe.Diff(context.Background(), alerts("ops"), alerts("team"))
	if err != nil {
		log.Fatal(err)
	}
	return plan
}

func ExampleText() {
	if err := render.Text(os.Stdout, renaming(), render.WithWidth(100)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Plan: 1 to replace.
	//
	// Replaced
	//   ± Alerts  AWS::SNS::Topic
	//       ~ TopicName  "ops" → "team"  forces replacement  app.yaml:4
	//
	// Assumptions
	//   · the stack is demo in us-east-1, account 123456789012
}

func ExampleMarkdown() {
	var comment strings.Builder
	if err := render.Markdown(&comment, renaming()); err != nil {
		log.Fatal(err)
	}
	unfolded, _, _ := strings.Cut(comment.String(), "<details>")
	fmt.Print(unfolded)
	// Output:
	// ### Plan: 1 to replace.
	//
	// | Change | Resource | Type | Why |
	// | --- | --- | --- | --- |
	// | Replaced | `Alerts` | `AWS::SNS::Topic` | `TopicName` |
}

func ExampleMermaid() {
	if err := render.Mermaid(os.Stdout, renaming()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// flowchart LR
	//   r0["Alerts<br>AWS::SNS::Topic<br>replaced: TopicName"]:::s2
	//   classDef s2 fill:#ffd8d3,stroke:#cf222e,color:#1f2328
}

func ExampleJSON() {
	var data bytes.Buffer
	var doc struct {
		Changes []struct{ Address, Action string }
	}
	if err := errors.Join(render.JSON(&data, renaming()), json.Unmarshal(data.Bytes(), &doc)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(doc.Changes)
	// Output: [{Alerts replace}]
}

func ExampleJSONError() {
	_, failure := describe.Diff(context.Background(), nil, nil)
	if err := render.JSONError(os.Stdout, failure); err != nil {
		log.Fatal(err)
	}
	// Output:
	// {
	//   "errors": [
	//     {
	//       "message": "there is no template to plan"
	//     }
	//   ]
	// }
}

func ExampleTree() {
	if err := render.Tree(os.Stdout, changeset.Diff(alerts("ops"), alerts("!Ref AWS::StackName"))); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Differences: 0 added, 1 changed, 0 removed.
	//
	// Resources
	//   ~ Alerts  AWS::SNS::Topic  app.yaml:2
	//       ~ TopicName  "ops" → !Ref AWS::StackName  app.yaml:4
}

func ExampleEscape() {
	fmt.Println(render.Escape("Jobs\x1b[2J"))
	fmt.Println(string(render.EscapeJSON([]byte("\"Jobs\u202e\""))))
	// Output:
	// Jobs\x1b[2J
	// "Jobs\u202e"
}
