// Package control is the provider that works through the Cloud Control API.
package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/aws/internal/apierr"
	"github.com/cfnset/cfnset/execute/aws/internal/memo"
	"github.com/cfnset/cfnset/execute/internal/props"
	"github.com/cfnset/cfnset/execute/provider"
)

// Provider manages every type that Cloud Control supports.
type Provider struct {
	client   *cloudcontrol.Client
	registry *cloudformation.Client
	table    schema.Source
	kinds    memo.Map[*kind]
}

// New returns a provider for the account and region of cfg.
func New(cfg sdk.Config) *Provider {
	return &Provider{
		client: cloudcontrol.NewFromConfig(cfg), registry: cloudformation.NewFromConfig(cfg), table: schema.AWS(),
	}
}

// Check refuses a type that Cloud Control lacks, and a resource that could never be deleted as its policy asks.
func (p *Provider) Check(ctx context.Context, c provider.Change) error {
	k, err := p.kind(ctx, c.Type)
	switch {
	case err != nil:
		return err
	case k.unsupported:
		return fmt.Errorf("the type %s is not supported: Cloud Control cannot manage it", c.Type)
	case k.Snapshots && c.Action == provider.Add && c.DeletionPolicy == "Snapshot":
		return errors.New("its DeletionPolicy is Snapshot, and Cloud Control cannot take one: choose Retain or Delete")
	}
	return nil
}

// operation is a request that Cloud Control has accepted. It is the callback of the calls that poll it.
type operation struct {
	Request string
	Polls   int
	// Contested is set for a create whose identifier may have been someone else's before it began.
	Contested bool
}

// Create starts a create, or polls it.
func (p *Provider) Create(ctx context.Context, req provider.Request) (provider.Result, error) {
	return p.step(ctx, req, func(k *kind, op *operation) (*types.ProgressEvent, error) {
		if id := k.identifier(req.Inputs); id != "" {
			_, err := p.model(ctx, k, id)
			op.Contested = !errors.Is(err, provider.NotFound)
		}
		desired := k.named(k.desired(req.Inputs, req.StackTags), req)
		out, err := p.client.CreateResource(ctx, &cloudcontrol.CreateResourceInput{
			TypeName: &req.Type, ClientToken: &req.Token, DesiredState: document(desired),
		})
		return cmp.Or(out, &cloudcontrol.CreateResourceOutput{}).ProgressEvent, err
	})
}

// errUnchanged is an update that has nothing to send.
var errUnchanged = errors.New("nothing changes")

// Update starts an update, or polls it.
func (p *Provider) Update(ctx context.Context, req provider.Request) (provider.Result, error) {
	return p.step(ctx, req, func(k *kind, _ *operation) (*types.ProgressEvent, error) {
		if path, fixed := props.Fixed(props.Diff(k.Type, req.PriorInputs, req.Inputs)); fixed {
			return nil, provider.Errorf(provider.NotUpdatable, "%v cannot be changed in place", path)
		}
		current, err := p.model(ctx, k, req.PhysicalID)
		if err != nil {
			return nil, err
		}
		patch, changes := k.patch(req, current)
		if !changes {
			return nil, errUnchanged
		}
		out, err := p.client.UpdateResource(ctx, &cloudcontrol.UpdateResourceInput{
			TypeName: &req.Type, ClientToken: &req.Token, Identifier: &req.PhysicalID, PatchDocument: document(patch),
		})
		return cmp.Or(out, &cloudcontrol.UpdateResourceOutput{}).ProgressEvent, err
	})
}

// Delete starts a delete, or polls it.
func (p *Provider) Delete(ctx context.Context, req provider.Request) (provider.Result, error) {
	return p.step(ctx, req, func(*kind, *operation) (*types.ProgressEvent, error) {
		out, err := p.client.DeleteResource(ctx, &cloudcontrol.DeleteResourceInput{
			TypeName: &req.Type, ClientToken: &req.Token, Identifier: &req.PhysicalID,
		})
		return cmp.Or(out, &cloudcontrol.DeleteResourceOutput{}).ProgressEvent, err
	})
}

// Read returns the resource as it is now.
func (p *Provider) Read(ctx context.Context, req provider.Request) (provider.Result, error) {
	k, err := p.kind(ctx, req.Type)
	if err != nil {
		return provider.Result{}, err
	}
	m, err := p.model(ctx, k, req.PhysicalID)
	if err != nil {
		return provider.Result{}, err
	}
	result := k.result(req, req.PhysicalID, m, m)
	result.Properties = k.properties(req, m)
	return result, nil
}

func document(v value.Value) *string { return new(string(v.Reveal().AppendJSON(nil))) }

// model reads a resource's properties.
func (p *Provider) model(ctx context.Context, k *kind, id string) (value.Value, error) {
	out, err := p.client.GetResource(ctx, &cloudcontrol.GetResourceInput{TypeName: &k.Name, Identifier: &id})
	if err != nil {
		return value.Value{}, refusal(err)
	}
	text := sdk.ToString(cmp.Or(out.ResourceDescription, &types.ResourceDescription{}).Properties)
	m, err := value.ParseJSON([]byte(text))
	if err != nil {
		return m, provider.Errorf(provider.HandlerInternalFailure, "Cloud Control's model of the resource is not JSON")
	}
	return convert(m, nil), nil
}

// refusal returns the error of a call that Cloud Control did not accept.
func refusal(err error) *provider.Error {
	if e, ok := errors.AsType[*provider.Error](err); ok {
		return e
	}
	e := apierr.Provider(err)
	switch code := provider.Code(strings.TrimSuffix(apierr.Code(err), "Exception")); code {
	case "ResourceNotFound":
		e.Code = provider.NotFound
	case provider.AlreadyExists, provider.NotUpdatable, provider.NotStabilized, provider.GeneralServiceException,
		provider.ServiceLimitExceeded, provider.InvalidCredentials:
		e.Code, e.Outcome = code, provider.OutcomeUnstated
	}
	return e
}

var uuid = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// step makes the first call of an operation with start, and any later one by polling.
func (p *Provider) step(ctx context.Context, req provider.Request,
	start func(*kind, *operation) (*types.ProgressEvent, error),
) (provider.Result, error) {
	k, err := p.kind(ctx, req.Type)
	if err != nil {
		return provider.Result{}, err
	}
	var op operation
	if err := value.Decode(req.Callback, &op); err != nil {
		return provider.Result{}, err
	} else if op.Request != "" {
		return p.poll(ctx, k, req, op)
	}
	event, err := start(k, &op)
	switch {
	case errors.Is(err, errUnchanged):
		return p.finish(ctx, k, req, req.PhysicalID)
	case apierr.Is(err, "ClientTokenConflictException"):
		// Tokens are random, so this is our own request from before a crash, whose patch came from an earlier read.
		e := refusal(err)
		if op.Request = uuid.FindString(strings.ReplaceAll(e.Message, req.Token, "")); op.Request == "" {
			return provider.Result{}, unsettled(e)
		}
		return waiting(op, &types.ProgressEvent{})
	case err != nil:
		return provider.Result{}, refusal(err)
	case event == nil || event.RequestToken == nil:
		return provider.Result{}, errNoEvent()
	}
	op.Request = *event.RequestToken
	return waiting(op, event) // even if it is over, so that the request is written down before anything else can fail
}

func unsettled(e *provider.Error) *provider.Error {
	e.Outcome = provider.OutcomeUnknown
	return e
}

func errNoEvent() error {
	return unsettled(&provider.Error{Code: provider.ServiceInternalError, Message: "Cloud Control's answer is empty"})
}

const (
	firstDelay   = 100 * time.Millisecond
	longestDelay = 10 * time.Second
)

// waiting asks to be called again. It gives no id: until a create has ended, the identifier in its events may be that
// of someone else's resource.
func waiting(op operation, event *types.ProgressEvent) (provider.Result, error) {
	progress := &provider.Progress{Message: sdk.ToString(event.StatusMessage)}
	if event.RetryAfter != nil {
		progress.Delay = max(time.Until(*event.RetryAfter), 0)
	}
	if op.Polls > 0 { // which also keeps a clock that runs ahead from polling without a pause
		progress.Delay = max(progress.Delay, min(firstDelay<<min(op.Polls-1, 10), longestDelay))
	}
	op.Polls = min(op.Polls+1, 10) // past that the callback stays the same, and need not be written down again
	var err error
	progress.Callback, err = value.Encode(op)
	return provider.Result{Progress: progress}, err
}

func (p *Provider) poll(ctx context.Context, k *kind, req provider.Request, op operation) (provider.Result, error) {
	out, err := p.client.GetResourceRequestStatus(ctx, &cloudcontrol.GetResourceRequestStatusInput{RequestToken: &op.Request})
	switch {
	case apierr.Is(err, "RequestTokenNotFoundException"):
		return provider.Result{}, provider.Errorf(provider.GeneralServiceException,
			"Cloud Control has forgotten the request %s, so look in the account for what became of it", op.Request)
	case err != nil:
		return provider.Result{}, unsettled(apierr.Provider(err))
	case out.ProgressEvent == nil:
		return provider.Result{}, errNoEvent()
	}
	switch event := out.ProgressEvent; event.OperationStatus {
	case types.OperationStatusSuccess:
		if event.Operation == types.OperationDelete {
			return provider.Result{}, nil
		}
		return p.finish(ctx, k, req, cmp.Or(req.PhysicalID, sdk.ToString(event.Identifier)))
	case types.OperationStatusFailed, types.OperationStatusCancelComplete:
		return p.failed(ctx, k, req, op, event)
	default:
		return waiting(op, event)
	}
}

// finish reads the attributes, which the last event may lack.
func (p *Provider) finish(ctx context.Context, k *kind, req provider.Request, id string) (provider.Result, error) {
	m, err := p.model(ctx, k, id)
	if err == nil {
		return k.result(req, id, m, req.Inputs), nil
	}
	e := refusal(err)
	if e.Code == provider.NotFound { // a read can lag behind
		e.Code, e.Outcome = provider.ServiceInternalError, provider.OutcomeFailed
	}
	return provider.Result{PhysicalID: id}, e
}

var nameTaken = regexp.MustCompile(`(?i)already ?(exists|owned)`)

// failed gives the id of what a failed create left behind, for the rollback to delete, but only if that is ours.
func (p *Provider) failed(ctx context.Context, k *kind, req provider.Request, op operation, event *types.ProgressEvent,
) (provider.Result, error) {
	id, said := sdk.ToString(event.Identifier), cmp.Or(sdk.ToString(event.StatusMessage), string(event.OperationStatus))
	code := cmp.Or(provider.Code(event.ErrorCode), provider.GeneralServiceException)
	e := &provider.Error{Code: code, Outcome: provider.OutcomeFailed, Message: fmt.Sprintf(
		`Resource handler returned message: "%s" (RequestToken: %s, HandlerErrorCode: %s)`, said, op.Request, code)}
	switch {
	case req.PhysicalID != "":
		id = ""
	case e.Code == provider.AlreadyExists, nameTaken.MatchString(said): // not every handler gives the code
		e.Code, e.ExistingID, id = provider.AlreadyExists, id, ""
	case op.Contested:
		id = ""
	case id != "" && e.Code.Retriable():
		if _, err := p.model(ctx, k, id); errors.Is(err, provider.NotFound) {
			id = ""
		} else { // another try would make a second one
			e.Code = provider.NotStabilized
		}
	}
	return provider.Result{PhysicalID: id}, e
}
