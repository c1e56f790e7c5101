package aws

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/aws/internal/apierr"
	"github.com/cfnset/cfnset/internal/limits"
	"github.com/cfnset/cfnset/preproc"
)

// ErrNoStack means that CloudFormation has no stack of that name.
var ErrNoStack = errors.New("CloudFormation has no such stack")

// managedByCloudFormation is no provider's name, so that no registry takes a live stack's resources for its own.
const managedByCloudFormation = "cloudformation"

// LiveStack reads a stack that CloudFormation manages, by name or id, with its nested stacks. It changes nothing.
// Give the result to describe.Preview, along with [Account.Lookup], which knows who imports its exports.
//
// The values of NoEcho parameters, which AWS masks, are unknown.
func (a *Account) LiveStack(ctx context.Context, name string) (*state.Stack, error) {
	r := liveReader{a, cloudformation.NewFromConfig(a.near(name)), schema.AWS()}
	return r.stack(ctx, name, "", value.Value{})
}

type liveReader struct {
	account *Account
	client  *cloudformation.Client
	types   schema.Source
}

func describeStack(ctx context.Context, client *cloudformation.Client, name string) (*types.Stack, error) {
	if name == "" { // which would list every stack
		return nil, ErrNoStack
	}
	out, err := client.DescribeStacks(ctx, &cloudformation.DescribeStacksInput{StackName: &name})
	if err != nil && !apierr.Says(err, "does not exist") {
		return nil, err
	}
	// A stack under review is only the holder of a change set.
	hollow := []types.StackStatus{types.StackStatusReviewInProgress, types.StackStatusDeleteComplete}
	if err != nil || len(out.Stacks) == 0 || slices.Contains(hollow, out.Stacks[0].StackStatus) {
		return nil, ErrNoStack
	}
	return &out.Stacks[0], nil
}

// stack reads one stack and those below it. passed holds the parameters that its parent gives it.
func (r liveReader) stack(ctx context.Context, name, prefix string, passed value.Value) (_ *state.Stack, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("stack %s: %w", name, err)
		}
	}()
	if strings.Count(prefix, "/") > limits.StackDepth {
		return nil, limits.ErrStackDepth
	}
	found, err := describeStack(ctx, r.client, name)
	if err != nil {
		return nil, err
	}
	s := r.header(found)
	if err := r.documents(ctx, s); err != nil {
		return nil, err
	}
	s.Parameters = parameters(s.Template, found.Parameters, prefix, passed)
	records, err := r.resources(ctx, s.ID)
	if err != nil {
		return nil, err
	}
	eval := evaluator(ctx, s, prefix, records)
	if err := r.arrange(ctx, s, prefix, eval, records); err != nil {
		return nil, err
	}
	s.Outputs = outputs(found.Outputs, eval.Outputs(ctx))
	return s, nil
}

func (r liveReader) header(found *types.Stack) *state.Stack {
	s := &state.Stack{
		Identity: r.account.Identity(sdk.ToString(found.StackName)), Providers: managedByCloudFormation,
		Status: state.Status(found.StackStatus), StatusReason: sdk.ToString(found.StackStatusReason),
	}
	s.ID = sdk.ToString(found.StackId)
	if id, err := arn.Parse(s.ID); err == nil {
		s.Region = id.Region
	}
	s.NotificationARNs, s.TerminationProtection = found.NotificationARNs, sdk.ToBool(found.EnableTerminationProtection)
	s.Tags = map[string]string{}
	for _, tag := range found.Tags {
		s.Tags[sdk.ToString(tag.Key)] = sdk.ToString(tag.Value)
	}
	return s
}

// documents reads the stack's template and its policy.
func (r liveReader) documents(ctx context.Context, s *state.Stack) error {
	body, err := r.client.GetTemplate(ctx,
		&cloudformation.GetTemplateInput{StackName: &s.ID, TemplateStage: types.TemplateStageProcessed})
	if err != nil {
		return err
	}
	if s.Template, err = template.Parse(s.Name+" (deployed)", []byte(sdk.ToString(body.TemplateBody))); err != nil {
		return err
	}
	policy, err := r.client.GetStackPolicy(ctx, &cloudformation.GetStackPolicyInput{StackName: &s.ID})
	if err == nil && sdk.ToString(policy.StackPolicyBody) != "" {
		s.Policy, err = template.ParseValue(s.Name+" (stack policy)", []byte(*policy.StackPolicyBody))
	}
	return err
}

func parameters(t *template.Template, found []types.Parameter, prefix string, passed value.Value) []state.Parameter {
	secret := preproc.NoEcho(t)
	var all []state.Parameter
	for _, f := range found {
		p := state.Parameter{Name: sdk.ToString(f.ParameterKey), Value: value.String(sdk.ToString(f.ParameterValue))}
		if f.ResolvedValue != nil {
			p.Resolved = value.String(*f.ResolvedValue)
		}
		if slices.Contains(secret, p.Name) {
			p = masked(p, prefix, passed, t.Section("Parameters").Find(p.Name, "Default"))
		}
		all = append(all, p)
	}
	return all
}

// masked puts in the place of a NoEcho parameter's mask what can be known without it. A nested stack has what its
// parent passes, or else the default. A root stack may have been given anything.
func masked(p state.Parameter, prefix string, passed, byDefault value.Value) state.Parameter {
	unknown := func(detail string) value.Value {
		return value.Unknown(value.Origin{
			Kind: value.OriginParameter, Name: prefix + p.Name, Detail: detail, Type: value.KindString,
		})
	}
	switch {
	case passed.Get(p.Name).Exists():
		p.Value = passed.Get(p.Name)
	case prefix != "" && passed.Kind() != value.KindUnknown && byDefault.IsScalar():
		p.Value = value.String(byDefault.Text())
	default:
		p.Value = unknown("")
	}
	if p.Resolved.Text() == value.Mask {
		p.Resolved = unknown("ResolvedValue")
	}
	if p.Value = p.Value.Secret(); p.Resolved.Exists() {
		p.Resolved = p.Resolved.Secret()
	}
	return p
}

// resources returns, by logical id, the resources that exist.
func (r liveReader) resources(ctx context.Context, stackID string) (map[string]*state.Resource, error) {
	records := map[string]*state.Resource{}
	pages := cloudformation.NewListStackResourcesPaginator(r.client,
		&cloudformation.ListStackResourcesInput{StackName: &stackID})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, f := range page.StackResourceSummaries {
			name, id := sdk.ToString(f.LogicalResourceId), sdk.ToString(f.PhysicalResourceId)
			if id != "" && f.ResourceStatus != types.ResourceStatusDeleteComplete {
				records[name] = &state.Resource{
					LogicalID: name, Type: sdk.ToString(f.ResourceType), URN: state.URN(stackID, name),
					PhysicalID: id, Ref: value.String(id), Status: state.Status(f.ResourceStatus),
				}
			}
		}
	}
	return records, nil
}

// evaluator evaluates the deployed template, to learn what AWS does not say: the order, and what is secret.
func evaluator(ctx context.Context, s *state.Stack, prefix string, records map[string]*state.Resource) *preproc.Evaluator {
	cfg := preproc.Config{
		Stack: s.Identity, NotificationARNs: s.NotificationARNs, Prefix: prefix,
		Parameters: map[string]value.Value{}, Resolved: map[string]value.Value{},
		Resolver: preproc.ResolverFunc(func(id, attribute string) (value.Value, error) {
			if r := records[id]; r != nil && attribute == "" {
				return r.Ref, nil
			}
			return value.Unknown(value.Origin{Kind: value.OriginResource, Name: prefix + id, Detail: attribute}), nil
		}),
	}
	for _, p := range s.Parameters {
		cfg.Parameters[p.Name], cfg.Resolved[p.Name] = p.Value, p.Resolved
	}
	return preproc.New(ctx, s.Template, cfg)
}

// arrange lists the records in dependency order, and reads the nested stacks among them. One that the template no
// longer has is waiting for clean-up, and no update will touch it.
func (r liveReader) arrange(ctx context.Context, s *state.Stack, prefix string, eval *preproc.Evaluator,
	records map[string]*state.Resource,
) error {
	var faults []error
	err := eval.Walk(ctx, func(written *preproc.Resource) {
		record := records[written.LogicalID]
		if record == nil {
			return
		}
		record.Dependencies = written.Dependencies
		s.Resources = append(s.Resources, record)
		switch t, known := r.types.Lookup(record.Type); {
		case !known:
		case t.Nested:
			child, err := r.stack(ctx, record.PhysicalID, prefix+record.LogicalID+"/", written.Properties.Get("Parameters"))
			if record.Child = child; !errors.Is(err, ErrNoStack) {
				faults = append(faults, err)
			}
		case slices.ContainsFunc(slices.Concat(t.Identifier, t.Ref, []string{t.NameProperty}),
			func(part string) bool { return written.Properties.Get(part).HasSecret() }):
			record.SecretID, record.Ref = true, record.Ref.Secret()
		}
	})
	return errors.Join(append(faults, err)...)
}

func outputs(found []types.Output, written []preproc.Output) []state.Output {
	var all []state.Output
	for _, w := range written {
		i := slices.IndexFunc(found, func(f types.Output) bool { return sdk.ToString(f.OutputKey) == w.Name })
		if i < 0 {
			continue
		}
		o := state.Output{Name: w.Name, Description: w.Description, Value: like(w.Value, found[i].OutputValue)}
		if found[i].ExportName != nil {
			o.Export = like(w.Export, found[i].ExportName)
		}
		all = append(all, o)
	}
	return all
}

// like returns the text, which is secret if the expression that gave it is.
func like(expression value.Value, text *string) value.Value {
	if expression.HasSecret() {
		return value.String(sdk.ToString(text)).Secret()
	}
	return value.String(sdk.ToString(text))
}
