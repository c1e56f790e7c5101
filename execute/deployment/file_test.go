package deployment_test

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cfnset/cfnset/execute/deployment"
	"github.com/cfnset/cfnset/execute/store"
)

const queue = "Parameters: {Names: {Type: String, Default: x}, In: {Type: String, Default: x}}\n" +
	"Resources: {Q: {Type: AWS::SQS::Queue}}\nOutputs: {Url: {Value: !Ref Q}}"

func folder(text string) fs.FS {
	return fstest.MapFS{
		"infra/all.yaml":   {Data: []byte(text)},
		"infra/queue.yaml": {Data: []byte(queue)},
		"infra/link.yaml":  {Data: []byte("../outside.yaml"), Mode: fs.ModeSymlink},
		"infra/nest.yaml":  {Data: []byte("Resources: {C: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: ../outside.yaml}}}")},
		"outside.yaml":     {Data: []byte(queue)},
	}
}

func TestLoad(t *testing.T) {
	stacks := must(deployment.Load(t.Context(), folder("\ufeff"+strings.ReplaceAll(`
Account: 012345678901
Tags: {Team: shop, Tier: any}
Stacks:
  b:
    Template: .\queue.yaml
    Region: eu-west-1
    Tags: {Tier: web}
    Parameters: {Names: [one, 1.10]}
    Inputs: {In: a.v2.Url}
  a.v2:
    Template: queue.yaml
    Parameters:
`, "\n", "\r\n")), "infra/all.yaml"))
	b := must(must(deployment.New(store.Memory(), stacks)).Plan(t.Context())).Stacks[1]
	root := b.Plan.Root
	const want = "b [a.v2] eu-west-1 012345678901 map[Team:shop Tier:web] one,1.10 ${stack:a.v2.Url}"
	if got := strings.TrimSpace(fmt.Sprintln(b.Name, b.After, root.Region, root.Account, root.Tags, root.Parameters[0].Value, root.Parameters[1].Value)); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestMistakesInTheFile(t *testing.T) {
	const head = "Stacks:\n  network:\n    Template: queue.yaml\n  app:\n"
	for text, want := range map[string]string{
		"":                                     "infra/all.yaml: a deployment file needs Stacks",
		"- a":                                  "needs Stacks",
		"stacks: {}":                           `infra/all.yaml:1:1: there is no setting stacks; did you mean "Stacks"`,
		head:                                   "all.yaml:4:3: stack app needs a Template",
		head + "    Templat: queue.yaml":       `all.yaml:5:5: there is no setting Templat; did you mean "Template"`,
		head + "    Template: gone.yaml":       "all.yaml:5:5: gone.yaml: ",
		head + "    Template: ../outside.yaml": "outside the folder",
		head + "    Template: /outside.yaml":   "outside the folder",
		head + "    Template: link.yaml":       "outside the folder",
		head + "    Template: nest.yaml":       "outside the folder",
		head + "    Template: queue.yaml\n  app: {Template: queue.yaml}":      "all.yaml:6:3: app is given twice",
		head + "    Template: queue.yaml\n    DependsOn: netwerk":             `all.yaml:6:5: the deployment has no stack netwerk; did you mean "network"`,
		head + "    Template: queue.yaml\n    Inputs: {In: network}":          "write it as stack.Output",
		head + "    Template: queue.yaml\n    Inputs: {In: network.URL}":      `all.yaml:6:14: stack network has no output URL for the parameter In (in stack app); did you mean "Url"`,
		head + "    Template: queue.yaml\n    Parameters: {Name: hunter2}":    `queue.yaml has no parameter Name; did you mean "Names"`,
		head + "    Template: queue.yaml\n    Parameters: {In: {a: hunter2}}": "In must be a string, not a map",
		head + "    Template: queue.yaml\n    Account: 42":                    "12 digits",
		head + "    Template: queue.yaml\n    DependsOn: app":                 "app needs app",
		"Stacks: {../up: {Template: queue.yaml}}":                             "invalid stack name",
	} {
		stacks, err := deployment.Load(t.Context(), folder(text), "infra/all.yaml")
		if err == nil {
			_, err = must(deployment.New(store.Memory(), stacks)).Plan(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q:\n%v, want %q", text, err, want)
		}
	}
}

func ExampleLoad() {
	stacks, err := deployment.Load(context.Background(), fstest.MapFS{
		"deployment.yaml": {Data: []byte("Stacks:\n  jobs:\n    Template: queue.yaml")},
		"queue.yaml":      {Data: []byte("Resources: {Jobs: {Type: AWS::SQS::Queue}}")},
	}, "deployment.yaml")
	fmt.Println(stacks[0].Name, stacks[0].Template.Name(), err)
	// Output: jobs queue.yaml <nil>
}
