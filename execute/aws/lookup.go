package aws

import (
	"context"
	"errors"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	ssmtypes "github.com/aws/aws-sdk-go-v2/service/ssm/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/aws/internal/apierr"
	"github.com/cfnset/cfnset/execute/aws/internal/memo"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// Lookup answers from the account: SSM parameters, secrets, availability zones, and the exports, importers and
// outputs of CloudFormation's stacks. It only reads. About the rule functions, such as Fn::RefAll, it cannot tell.
//
// It lists the exports when it is first asked for one, and keeps to that list. Take a new one for each plan.
func (a *Account) Lookup() preproc.Lookup { return &lookup{Account: a} }

type lookup struct {
	*Account
	exports memo.Map[map[string]cfntypes.Export] // by region
}

func (l *lookup) Lookup(ctx context.Context, q intrinsic.Query) (value.Value, error) {
	switch q.Kind {
	case intrinsic.QuerySSM, intrinsic.QuerySecureSSM:
		return l.parameter(ctx, q)
	case intrinsic.QuerySecret:
		return l.secret(ctx, q)
	case intrinsic.QueryExport, intrinsic.QueryExporter, intrinsic.QueryImporters:
		return l.export(ctx, q)
	case intrinsic.QueryStackOutput:
		return l.output(ctx, q)
	case intrinsic.QueryZones:
		return zones(ctx, l.in(q.Name))
	}
	return value.Value{}, nil
}

func (l *lookup) parameter(ctx context.Context, q intrinsic.Query) (value.Value, error) {
	name, secure := q.Name, q.Kind == intrinsic.QuerySecureSSM
	if q.Detail != "" {
		name += ":" + q.Detail
	}
	out, err := ssm.NewFromConfig(l.near(name)).GetParameter(ctx,
		&ssm.GetParameterInput{Name: &name, WithDecryption: &secure})
	switch {
	case apierr.Is(err, "ParameterNotFound", "ParameterVersionNotFound"), err == nil && out.Parameter == nil:
		return value.Value{}, preproc.ErrNotFound
	case err != nil:
		return value.Value{}, err
	case secure:
		return value.String(sdk.ToString(out.Parameter.Value)).Secret(), nil
	case out.Parameter.Type == ssmtypes.ParameterTypeSecureString:
		return value.Value{}, errors.New("it is a SecureString, which only an ssm-secure reference may read")
	}
	return value.String(sdk.ToString(out.Parameter.Value)), nil
}

func (l *lookup) secret(ctx context.Context, q intrinsic.Query) (value.Value, error) {
	out, err := secretsmanager.NewFromConfig(l.near(q.Name)).GetSecretValue(ctx, &secretsmanager.GetSecretValueInput{
		SecretId: &q.Name, VersionStage: optional(q.Detail), VersionId: optional(q.Version),
	})
	switch {
	case apierr.Is(err, "ResourceNotFoundException"):
		return value.Value{}, preproc.ErrNotFound
	case err != nil:
		return value.Value{}, err
	case out.SecretString == nil:
		return value.Value{}, errors.New("it is binary, and a reference needs a SecretString")
	}
	return value.String(*out.SecretString).Secret(), nil
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// export leaves it open who exports or imports a name that CloudFormation's stacks do not, as a store's stacks may.
func (l *lookup) export(ctx context.Context, q intrinsic.Query) (value.Value, error) {
	client := cloudformation.NewFromConfig(l.in(q.Region))
	all, err := l.exports.Get(q.Region, func() (map[string]cfntypes.Export, error) { return listExports(ctx, client) })
	switch export, found := all[q.Name]; {
	case err != nil:
		return value.Value{}, err
	case !found && q.Kind == intrinsic.QueryExport:
		return value.Value{}, preproc.ErrNotFound
	case !found:
		return value.Value{}, nil
	case q.Kind == intrinsic.QueryExport:
		return value.String(sdk.ToString(export.Value)), nil
	case q.Kind == intrinsic.QueryExporter:
		_, nameAndID, _ := strings.Cut(sdk.ToString(export.ExportingStackId), ":stack/")
		name, _, _ := strings.Cut(nameAndID, "/")
		return value.String(name), nil
	}
	return importers(ctx, client, q.Name)
}

func listExports(ctx context.Context, client *cloudformation.Client) (map[string]cfntypes.Export, error) {
	all := map[string]cfntypes.Export{}
	for pages := cloudformation.NewListExportsPaginator(client, nil); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, export := range page.Exports {
			all[sdk.ToString(export.Name)] = export
		}
	}
	return all, nil
}

func importers(ctx context.Context, client *cloudformation.Client, export string) (value.Value, error) {
	var stacks []string
	pages := cloudformation.NewListImportsPaginator(client, &cloudformation.ListImportsInput{ExportName: &export})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if apierr.Says(err, "is not imported by any stack") {
			return value.Value{}, nil
		} else if err != nil {
			return value.Value{}, err
		}
		stacks = append(stacks, page.Imports...)
	}
	return value.Strings(stacks...), nil
}

func (l *lookup) output(ctx context.Context, q intrinsic.Query) (value.Value, error) {
	cfg := l.in(q.Region)
	if q.Role != "" {
		cfg.Credentials = sdk.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(l.cfg), q.Role))
	}
	stack, err := describeStack(ctx, cloudformation.NewFromConfig(cfg), q.Name)
	if errors.Is(err, ErrNoStack) {
		return value.Value{}, preproc.ErrNotFound
	} else if err != nil {
		return value.Value{}, err
	}
	for _, o := range stack.Outputs {
		if sdk.ToString(o.OutputKey) == q.Detail {
			return value.String(sdk.ToString(o.OutputValue)), nil
		}
	}
	return value.Value{}, preproc.ErrNotFound
}
