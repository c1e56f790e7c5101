package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
	"github.com/cfnset/cfnset/execute/aws"
	"github.com/cfnset/cfnset/execute/store"
)

// connect reaches the account that the SDK's own settings name. Nothing else in the command touches the network.
func (a *app) connect(ctx context.Context) (*aws.Account, error) {
	if a.aws != nil {
		return a.aws, nil
	}
	cfg, err := config.LoadDefaultConfig(ctx, config.WithRegion(a.region))
	if err != nil {
		return nil, err
	}
	account, err := aws.Connect(ctx, cfg)
	if err != nil {
		return nil, err
	}
	if cmp.Or(a.account, account.ID()) != account.ID() {
		return nil, fmt.Errorf("--account is %s, but the credentials are of %s", a.account, account)
	}
	// From here on, the simulated defaults are out of the question.
	a.aws, a.account, a.region = account, account.ID(), account.Region()
	if a.kmsKey != "" {
		a.key = account.Sealer(a.kmsKey)
	}
	return account, nil
}

func (a *app) openAWS(ctx context.Context) (*backend, error) {
	account, err := a.connect(ctx)
	if err != nil {
		return nil, err
	}
	b := &backend{lookup: account.Lookup(), notice: "This is real: " + render.Escape(account.String()) + "."}
	if b.providers, err = account.Providers(aws.ProviderConfig{Responses: a.responses}); err != nil {
		return nil, err
	}
	if !strings.Contains(a.stateAt, "://") {
		b.store = store.Dir(a.stateAt, a.sealer())
		return b, nil
	}
	// A shared state must not be sealed with a key that only one machine has.
	var cfg aws.StoreConfig
	if a.keyFile != "" || a.kmsKey != "" {
		cfg.Sealer = a.sealer()
	}
	b.store, err = account.Store(ctx, a.stateAt, cfg)
	return b, err
}

// accountOptions returns what a real account adds to planning: S3 for files, and Lambda for the macros that are named.
func (a *app) accountOptions(files *source) ([]describe.Option, error) {
	macros, err := pairs("macro", a.macros)
	if a.aws == nil && len(macros) > 0 {
		return nil, errors.New("--macro runs a Lambda function, and so needs --provider aws or --live")
	} else if a.aws == nil {
		return nil, err
	}
	var opts []describe.Option
	if files != nil {
		opts = append(opts, describe.WithFetcher(a.aws.Fetcher(files)))
	}
	for name, function := range macros {
		opts = append(opts, describe.WithTransform(name, a.aws.Macro(function)))
	}
	return opts, err
}

// preview plans the template at path against a stack that CloudFormation manages.
func (a *app) preview(ctx context.Context, path string) (*describe.Plan, error) {
	if a.stack == "" {
		return nil, errors.New("--live needs the stack's name, in --stack")
	}
	t, err := readTemplate(path)
	if err != nil {
		return nil, err
	}
	account, err := a.connect(ctx)
	if err != nil {
		return nil, err
	}
	live, err := account.LiveStack(ctx, a.stack)
	if err != nil {
		return nil, err
	}
	a.stack = live.Name // it may have been given by id
	opts, err := a.planOptions(ctx, t)
	if err != nil {
		return nil, err
	}
	// AWS would refuse the update if a parameter with no default were not given, so the likely intent is to keep it.
	for name, declaration := range t.Section("Parameters").Fields() {
		_, had := live.Parameter(name)
		if _, given := a.request.Parameters[name]; had && !given && !declaration.Get("Default").Exists() {
			opts = append(opts, describe.WithPreviousValues(name))
		}
	}
	a.request.Deployed = live
	return describe.Preview(ctx, live, t, append(opts, describe.WithLookup(account.Lookup()))...)
}
