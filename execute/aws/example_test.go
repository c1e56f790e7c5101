package aws_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/aws"
	"github.com/cfnset/cfnset/transform"
)

// These examples state no output, so that go test compiles them and does not run them against your account.

// Preview an update of a stack that CloudFormation manages.
func ExampleAccount_LiveStack() {
	ctx, files := context.Background(), os.DirFS(".")
	cfg, err := config.LoadDefaultConfig(ctx)
	check(err)
	account, err := aws.Connect(ctx, cfg)
	check(err)
	after, err := template.Load(files, "shop.yaml")
	check(err)

	live, err := account.LiveStack(ctx, "shop")
	check(err)
	plan, err := describe.Preview(ctx, live, after, describe.WithPreviousValues(),
		describe.WithLookup(account.Lookup()),
		describe.WithFetcher(account.Fetcher(transform.Files{FS: files})),
		describe.WithTransform("Count", account.Macro("count-macro")))
	check(err)
	for r := range plan.Changes() {
		fmt.Println(r.Action, r.Address)
	}
}

// Deploy real resources, with the state in S3.
func ExampleAccount_Providers() {
	ctx := context.Background()
	cfg, err := config.LoadDefaultConfig(ctx)
	check(err)
	account, err := aws.Connect(ctx, cfg)
	check(err)
	after, err := template.Load(os.DirFS("."), "shop.yaml")
	check(err)

	providers, err := account.Providers(aws.ProviderConfig{Responses: "s3://team-state/responses"})
	check(err)
	stacks, err := account.Store(ctx, "s3://team-state/stacks", aws.StoreConfig{Sealer: account.Sealer("alias/cfnset")})
	check(err)
	deployed, err := stacks.Load(ctx, "shop")
	check(err)
	shop, lookup := account.Identity("shop"), account.Lookup()
	plan, err := describe.Deploy(ctx, deployed, after, describe.WithStack(shop), describe.WithSchemas(providers),
		describe.WithLookup(lookup), describe.WithLookup(stacks.Lookup(shop)))
	check(err)
	result, err := execute.Apply(ctx, plan,
		execute.WithProviders(providers), execute.WithStore(stacks), execute.WithLookup(lookup))
	check(err)
	fmt.Println(result.State.Status)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
