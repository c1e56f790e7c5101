package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// backend is where a stack's state is kept, and what makes its resources.
type backend struct {
	store     *store.Store
	providers *provider.Registry
	lookup    preproc.Lookup // of the account, real or simulated
	notice    string         // says which cloud this is
	cloud     *sim.Cloud     // if it is simulated
}

// access tells whether a command calls providers, or only reads state.
type access bool

const (
	stateOnly     access = false
	callProviders access = true
)

// openBackend opens what the flags name. The caller closes it.
func (a *app) openBackend(ctx context.Context, need access) (*backend, error) {
	if a.stateAt == "" {
		return nil, errors.New("say where the state is kept, with --state DIR")
	}
	if need == callProviders {
		signal.Ignore(syscall.SIGPIPE) // a reader that leaves, as head does, must not end an operation halfway
	}
	if a.provider == "aws" {
		return a.openAWS(ctx)
	}
	if strings.Contains(a.stateAt, "://") || a.kmsKey != "" {
		return nil, errors.New("S3 and KMS are used only with --provider aws")
	}
	b := &backend{
		store:  store.Dir(a.stateAt, a.sealer()),
		lookup: preproc.LookupFunc(simulatedZones),
		notice: "Providers are simulated: nothing real is created, changed or deleted.",
		cloud:  sim.New(),
	}
	if need == callProviders {
		inventory := filepath.Join(a.stateAt, ".sim")
		if !within(volumePath(a.stateAt), volumePath(inventory)) {
			return nil, fmt.Errorf("%s is a link that leads out of %s", inventory, a.stateAt)
		}
		var err error
		if b.cloud, err = sim.Open(ctx, inventory, a.sealer(), sim.WithLatency(a.simLatency)); errors.Is(err, sim.ErrInUse) {
			return nil, fmt.Errorf("%s: %w", a.stateAt, store.ErrLocked)
		} else if err != nil {
			return nil, err
		}
	}
	b.providers = b.cloud.Registry()
	return b, nil
}

func (b *backend) close() error {
	if b.cloud == nil {
		return nil
	}
	return b.cloud.Close()
}

// withBackend runs do between opening and closing the backend.
func (a *app) withBackend(ctx context.Context, need access, do func(*backend) error) error {
	b, err := a.openBackend(ctx, need)
	if err != nil {
		return err
	}
	err = do(b)
	if closeErr := b.close(); closeErr != nil {
		return errors.Join(err, closeErr)
	}
	return err
}

func (a *app) sealer() state.Sealer {
	if a.key == nil {
		a.key = &keyFile{path: a.keyFile}
	}
	return a.key
}

// simulatedZones gives every simulated region six zones, as many as any real one has.
func simulatedZones(_ context.Context, q intrinsic.Query) (value.Value, error) {
	if q.Kind != intrinsic.QueryZones {
		return value.Value{}, nil
	}
	var zones []string
	for _, letter := range "abcdef" {
		zones = append(zones, q.Name+string(letter))
	}
	return value.Strings(zones...), nil
}

func (f *flags) stackName() string { return preproc.Identify(f.identity()).Name }

// deployed returns the stored stack, which must exist.
func (a *app) deployed(ctx context.Context, b *backend) (*state.Stack, error) {
	stack, err := b.store.Load(ctx, a.stackName())
	if err == nil && stack == nil {
		err = fmt.Errorf("%s holds no stack %s", a.stateAt, a.stackName())
	}
	return stack, err
}

// options returns what planning against the backend's stack adds to the options from the flags.
func (b *backend) options(where state.Identity, deployed *state.Stack) []describe.Option {
	if deployed != nil {
		where.Region, where.Account = cmp.Or(where.Region, deployed.Region), cmp.Or(where.Account, deployed.Account)
	}
	return []describe.Option{
		describe.WithStack(where), describe.WithSchemas(b.providers), describe.WithClock(time.Now),
		describe.WithLookup(b.store.Lookup(where)), describe.WithLookup(b.lookup),
	}
}

// executeOptions returns what every call of package execute needs.
func (b *backend) executeOptions() []execute.Option {
	return []execute.Option{execute.WithProviders(b.providers), execute.WithStore(b.store)}
}
