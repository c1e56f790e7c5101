package sam_test

import (
	"context"
	"fmt"
	"log"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/transform/sam"
)

func ExampleExpand() {
	source, err := template.Parse("app.yaml", []byte(`
Transform: AWS::Serverless-2016-10-31
Resources:
  Hello:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: src/
      Handler: app.handler
      Runtime: python3.13
      Events:
        Get: {Type: HttpApi, Properties: {Path: /hello, Method: get}}
`))
	if err != nil {
		log.Fatal(err)
	}
	result, err := sam.Expand(context.Background(), source, sam.Config{})
	if err != nil {
		log.Fatal(err)
	}
	for id, resource := range result.Template.Section("Resources").Fields() {
		fmt.Println(resource.Pos(), id, resource.Get("Type").Text(), "from", result.Origins[id])
	}
	for _, note := range result.Notes {
		fmt.Println(note.Pos, note.Message)
	}
	// Output:
	// app.yaml:4:3 Hello AWS::Lambda::Function from Hello
	// app.yaml:4:3 HelloRole AWS::IAM::Role from Hello
	// app.yaml:11:9 HelloGetPermission AWS::Lambda::Permission from Hello
	// app.yaml:11:9 ServerlessHttpApi AWS::ApiGatewayV2::Api from ServerlessHttpApi
	// app.yaml:11:9 ServerlessHttpApiApiGatewayDefaultStage AWS::ApiGatewayV2::Stage from ServerlessHttpApi
	// app.yaml:7:7 CodeUri is a local path, so changes to the code in it are not seen
}
