// Package direct provides the common types that Cloud Control lacks, through each service's own API.
//
// Each of them fills places in something else: a role's inline policy, a queue's policy, a name in a zone. The services
// overwrite what a place holds without a word, and a rollback would then empty it. So a place is only filled if it is
// vacant.
package direct

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/route53"
	"github.com/aws/aws-sdk-go-v2/service/sns"
	"github.com/aws/aws-sdk-go-v2/service/sqs"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/aws/internal/apierr"
	"github.com/cfnset/cfnset/execute/aws/internal/names"
	"github.com/cfnset/cfnset/execute/internal/props"
	"github.com/cfnset/cfnset/execute/provider"
)

// Provider is what each of the providers can do.
type Provider interface {
	provider.Provider
	provider.Updater
}

// Providers returns the providers by type.
func Providers(cfg sdk.Config) map[string]Provider {
	all, table := map[string]Provider{}, schema.AWS()
	add(all, table, "AWS::IAM::Policy", inlinePolicies(iam.NewFromConfig(cfg)))
	add(all, table, "AWS::SQS::QueuePolicy", queuePolicies(sqs.NewFromConfig(cfg)))
	add(all, table, "AWS::SNS::TopicPolicy", topicPolicies(sns.NewFromConfig(cfg)))
	add(all, table, "AWS::Route53::RecordSet", records{route53.NewFromConfig(cfg)})
	return all
}

func add[P place](all map[string]Provider, table schema.Source, name string, s service[P]) {
	facts, _ := table.Lookup(name)
	all[name] = &filler[P]{service: s, facts: facts}
}

// place is somewhere to put something, and what to put there.
type place interface {
	// String names the place alone. Equal names are one place.
	String() string
}

type content int

const (
	vacant content = iota
	same           // as is to be put there
	different
)

type service[P place] interface {
	Places(ctx context.Context, properties value.Value) ([]P, error)
	Look(ctx context.Context, p P) (content, error)
	// Change fills some places and empties others. It returns the id of a change that takes time, or "".
	Change(ctx context.Context, fill, empty []P) (pending string, err error)
	Done(ctx context.Context, pending string) (bool, error)
}

type filler[P place] struct {
	service[P]
	facts *schema.Type

	// The services take no tokens. A create that has found its places vacant says so in its callback, which is written
	// down before they are filled, and here by id, for one that is sent again without the callback.
	claimed sync.Map
}

const (
	idBytes      = 64
	pollInterval = 2 * time.Second
)

func (f *filler[P]) Create(ctx context.Context, req provider.Request) (provider.Result, error) {
	id := names.For(req, "-", idBytes)
	if _, again := f.claimed.Load(id); again || req.Callback.Exists() {
		return f.apply(ctx, req, id, func() (fill, _ []P, err error) {
			fill, err = f.Places(ctx, req.Inputs)
			return fill, nil, err
		})
	}
	wanted, err := f.Places(ctx, req.Inputs)
	if err == nil {
		err = f.checkValid(req, wanted)
	}
	if err == nil {
		err = f.checkFree(ctx, wanted, vacant)
	}
	if err != nil {
		return provider.Result{}, failure(err)
	}
	f.claimed.Store(id, true)
	return provider.Result{Progress: &provider.Progress{Callback: value.Map()}}, nil
}

func (f *filler[P]) Update(ctx context.Context, req provider.Request) (provider.Result, error) {
	return f.apply(ctx, req, req.PhysicalID, func() (fill, empty []P, err error) {
		if path, fixed := props.Fixed(props.Diff(f.facts, req.PriorInputs, req.Inputs)); fixed {
			return nil, nil, provider.Errorf(provider.NotUpdatable, "%v cannot be changed in place", path)
		}
		held, err := f.Places(ctx, req.PriorInputs)
		if err == nil {
			fill, err = f.Places(ctx, req.Inputs)
		}
		if err == nil { // what is the same already was put there by an earlier try, or is being put back
			err = cmp.Or(f.checkFree(ctx, except(fill, held), same), f.checkValid(req, fill))
		}
		if err == nil {
			err = f.checkExists(ctx, slices.Concat(held, fill))
		}
		return fill, except(held, fill), err
	})
}

func (f *filler[P]) Delete(ctx context.Context, req provider.Request) (provider.Result, error) {
	f.claimed.Delete(req.PhysicalID)
	return f.apply(ctx, req, req.PhysicalID, func() (_, empty []P, err error) {
		empty, err = f.Places(ctx, req.PriorInputs)
		return nil, empty, err
	})
}

// apply makes the change that plan works out, or waits for the one that an earlier call made.
func (f *filler[P]) apply(ctx context.Context, req provider.Request, id string, plan func() (fill, empty []P, err error),
) (provider.Result, error) {
	result := provider.Result{PhysicalID: id, Outputs: value.Map().With("Id", value.String(id))}
	if ref, _ := f.facts.Attribute(""); ref.Property != "" {
		result.Ref = req.Inputs.Get(ref.Property)
	}
	pending := req.Callback.Get("Change").Text()
	if pending == "" {
		fill, empty, err := plan()
		if err == nil {
			pending, err = f.Change(ctx, fill, empty)
		}
		if err != nil || pending == "" {
			return result, failure(err)
		}
	}
	done, err := f.Done(ctx, pending)
	if !done {
		result.Progress = &provider.Progress{Callback: value.Map().With("Change", value.String(pending)), Delay: pollInterval}
	}
	return result, failure(err)
}

func (f *filler[P]) checkValid(req provider.Request, places []P) error {
	if faults := props.Misfits(req.Inputs, nil, f.facts.Shape()); faults != nil {
		return provider.Errorf(provider.InvalidRequest, "%s", props.Failure(faults))
	} else if len(places) == 0 {
		return provider.Errorf(provider.InvalidRequest, "the policy is attached to nothing")
	}
	return nil
}

func except[P place](places, others []P) []P {
	return slices.DeleteFunc(slices.Clone(places), func(p P) bool {
		return slices.ContainsFunc(others, func(other P) bool { return other.String() == p.String() })
	})
}

// checkFree fails if any of the places holds more than is allowed. Undoing the call would empty them, so its error says
// that there is nothing to undo.
func (f *filler[P]) checkFree(ctx context.Context, places []P, allowed content) error {
	for _, p := range places {
		found, err := f.Look(ctx, p)
		if err == nil && found > allowed {
			err = &provider.Error{Code: provider.AlreadyExists, Message: p.String() + " already exists"}
		}
		if refusal, failed := errors.AsType[*provider.Error](failure(err)); failed {
			refusal.Untouched = true
			return refusal
		}
	}
	return nil
}

func (f *filler[P]) checkExists(ctx context.Context, places []P) error {
	for _, p := range places {
		if found, err := f.Look(ctx, p); err != nil || found != vacant {
			return err
		}
	}
	return provider.Errorf(provider.NotFound, "%v does not exist", places[0])
}

func failure(err error) error {
	if err == nil || errors.As(err, new(*provider.Error)) {
		return err
	}
	return apierr.Provider(err)
}
