// Package sam expands the AWS::Serverless transform in-process: it turns a SAM template into the plain
// CloudFormation template that AWS would make of it, with the same resources and the same logical ids.
package sam

import (
	"context"
	"errors"
	"time"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// Name is how a template's Transform section names this transform.
const Name = "AWS::Serverless-2016-10-31"

// ErrInvalid is the kind of every mistake that [Expand] finds in a template.
var ErrInvalid = errors.New("invalid serverless template")

// Config is what the transform knows of the stack. The zero Config works.
type Config struct {
	// Region defaults to us-east-1, and Partition to the region's.
	Region, Partition string
	// Account and StackName are only handed to the Applications look-up: AWS gives the transform neither.
	Account, StackName string
	// Parameters are the values as Ref would give them. A parameter that is missing here takes its Default;
	// one that is unknown, or has no Default, has no value.
	Parameters map[string]value.Value
	// Applications returns the template URL of an application in the Serverless Application Repository.
	// Without it, such an application gets a stand-in URL and a note.
	Applications func(ctx context.Context, app Application) (templateURL string, err error)
	// ManagedPolicies maps policy names to ARNs, for names that the built-in table lacks.
	ManagedPolicies map[string]string
	// RefuseLocalArtifacts makes a local or missing CodeUri, ContentUri or DefinitionUri an error, as it is in AWS.
	// By default it stands for the artifact that packaging would upload.
	RefuseLocalArtifacts bool
	// Strict refuses the rest of what AWS would refuse and a plan can do without: a parameter with no value where
	// the transform needs one, a macro that has yet to run, and a property of an event's bucket or user pool that
	// the transform does not know.
	Strict bool
	// Now is the time of the deployment, from which an API with AlwaysDeploy takes its deployment's logical id.
	// Without it, such an API gets the usual id and a note.
	Now time.Time
	// Toggles turn on behaviour that AWS has in some accounts only: [ToggleOpenAPIVersion], [ToggleDeploymentCondition].
	Toggles map[string]bool
}

// The names of [Config.Toggles].
const (
	// ToggleOpenAPIVersion has the version in an API's DefinitionBody win over its OpenApiVersion.
	ToggleOpenAPIVersion = "normalized_open_api_version"
	// ToggleDeploymentCondition makes a DeploymentPreference's PassthroughCondition default to true.
	ToggleDeploymentCondition = "deployment_preference_condition_fix"
)

// Application names a version of an application in the Serverless Application Repository, and who asks for it.
type Application struct {
	ID, Version                string
	Region, Account, StackName string
}

// Result is an expanded template.
type Result struct {
	// Template has no serverless resources, no Globals, and no mention of [Name] in its Transform section.
	Template *template.Template
	// Origins maps each generated logical id to the SAM resource that it came from.
	Origins map[string]string
	// Notes say what a plan of the template cannot see.
	Notes []Note
}

// Note is something about a SAM resource that the expanded template cannot show.
type Note struct {
	LogicalID string
	Pos       value.Pos
	Message   string
}

// Expand applies the transform to t, whether or not t's Transform section names it.
// Its error joins one [*template.Diagnostic] for each mistake, whose Subject is the logical id at fault.
func Expand(ctx context.Context, t *template.Template, cfg Config) (*Result, error) {
	x := newExpander(ctx, t.Root(), cfg)
	root := x.run()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(x.mistakes) > 0 {
		return nil, x.err()
	}
	return &Result{Template: t.With(root), Origins: x.origins, Notes: x.notes}, nil
}
