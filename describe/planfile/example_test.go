package planfile_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/planfile"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/intrinsic"
)

// A function of your own is code, which no file can hold, so each step is given it.
func ExampleWithFunctions() {
	ctx := context.Background()
	functions, _ := intrinsic.NewRegistry(intrinsic.Func{
		Name: "Fn::Upper", Usage: "a string", Result: value.KindString,
		Apply: func(_ intrinsic.Env, args []value.Value) (value.Value, error) {
			return value.String(strings.ToUpper(args[0].Text())), nil
		},
	})
	after, _ := template.Parse("logs.yaml", []byte(`
Resources: {Logs: {Type: AWS::S3::Bucket, Properties: {BucketName: logs}}}
Outputs: {Name: {Value: {Fn::Upper: !Ref Logs}}}`))
	plan, err := describe.Deploy(ctx, nil, after, describe.WithFunctions(functions))
	if err != nil {
		log.Fatal(err)
	}
	file, _ := planfile.Marshal(ctx, plan, nil)

	reviewed, err := planfile.Unmarshal(ctx, file, nil, planfile.WithFunctions(functions))
	if err != nil {
		log.Fatal(err)
	}
	result, err := execute.Apply(ctx, reviewed, execute.WithFunctions(functions))
	fmt.Println(result.State.Outputs[0].Value, err)
	// Output: LOGS <nil>
}
