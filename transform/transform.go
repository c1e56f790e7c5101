// Package transform turns a template into the one that CloudFormation deploys, by running its transforms and macros.
//
// [Expand] has AWS::Include, AWS::LanguageExtensions, AWS::SecretsManager and AWS::Serverless built in. A macro is a
// Go function: see [Macro]. Positions and secret marks survive, so a fault in generated text points at the loop, the
// snippet or the macro's call.
package transform

import (
	"context"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

// Transform is a built-in transform or a macro.
type Transform interface {
	// Transform returns what replaces the request's fragment. An error that wraps [ErrUnreachable] says that it
	// cannot tell; any other fails the template.
	Transform(ctx context.Context, req Request) (Response, error)
}

// Macro is a function that is a [Transform]. It returns the new fragment.
type Macro func(ctx context.Context, req Request) (value.Value, error)

// Transform calls m.
func (m Macro) Transform(ctx context.Context, req Request) (Response, error) {
	fragment, err := m(ctx, req)
	return Response{Fragment: fragment}, err
}

// Request is what AWS sends to a macro.
type Request struct {
	Region, AccountID string
	TransformID       string // "123456789012::Name", or the name alone for AWS's own
	RequestID         string // follows from the stack and the order of the calls
	// Fragment is the map that holds Fn::Transform, or the whole template, without the key that names the transform.
	Fragment value.Value
	// Params is the map of the call's Parameters, with functions evaluated. One that reads a resource stays as written.
	Params value.Value

	// ParameterNames and ParameterValue are AWS's templateParameterValues: what Ref gives for each parameter.
	// If a macro asks for one that is unknown, its answer is set aside as though it could not be reached.
	ParameterNames []string
	ParameterValue func(name string) value.Value

	call *call // what the built-in transforms need besides
}

// Response is a transform's answer.
type Response struct {
	// Fragment must be a map, unless it stands for a value within a resource's Properties or the like.
	Fragment value.Value
	Origins  map[string]string // as in Result
	Notes    []Note
}

// Config is what expanding needs besides the template. The zero Config works.
type Config struct {
	// Inputs are the stack, the parameters and the look-ups that functions are evaluated with. Its Resolver is not
	// asked. Set its Previous, and the values that AWS::LanguageExtensions writes in carry their causes.
	Inputs  preproc.Config
	Fetcher Fetcher
	// Transforms holds macros by name. They come before the built-in transforms.
	Transforms map[string]Transform
	// Tolerant goes on past a macro or a snippet that cannot be reached, or a loop whose collection is unknown,
	// and lists it in Result.Opaque.
	Tolerant bool
}

// Opaque is a transform that could not be run, so that nothing is known of its result but that equal input gives
// equal output. No two have the same Name and Path.
type Opaque struct {
	Name   string      // of the transform, or the key of the loop
	Path   value.Path  // of the map that it would rewrite; empty for the whole template
	Input  value.Value // all that its result depends on: fragment, parameters, the template's parameter values
	Reason string      // why it could not be run
	Pos    value.Pos
}

// Note is something that a transform cannot see, such as the code behind a local path.
type Note struct {
	LogicalID, Message string
	Pos                value.Pos
}

// Result is an expanded template.
type Result struct {
	// Template has no transform left, but for the opaque ones. It also still declares AWS::LanguageExtensions if
	// some of that transform's work waits for values, which package preproc then does as it evaluates.
	Template *template.Template
	Opaque   []Opaque
	// Deferred holds, by logical id, why it is not known whether a generated resource exists, or how often.
	Deferred map[string]string
	// Origins holds, by logical id, the resource or loop that generated a resource.
	Origins map[string]string
	Notes   []Note
}

// Expand runs the template's transforms, in AWS's order: each Fn::Transform, deepest first, and then the Transform
// section. A template that has none comes back as it is.
//
// The error joins one [*template.Diagnostic] for each mistake. Where a transform failed, it holds an [*Error].
func Expand(ctx context.Context, t *template.Template, cfg Config) (*Result, error) {
	embedded := hasEmbedded(t.Root())
	if !embedded && !t.Section("Transform").Exists() {
		return &Result{Template: t}, nil
	}
	cfg.Inputs.Stack, cfg.Inputs.Resolver = preproc.Identify(cfg.Inputs.Stack), nil
	x := &expansion{Config: cfg, Result: &Result{Template: t}, ctx: ctx}
	if embedded {
		x.advance(x.embedded(t.Root(), nil))
	}
	if x.err == nil {
		x.section()
	}
	if x.err != nil {
		return nil, x.err
	}
	return x.result(), nil
}

// hasEmbedded reports whether there is an Fn::Transform within v.
func hasEmbedded(v value.Value) bool {
	for i := range v.Len() {
		member := v.Field(i)
		if member.Key == template.TransformKey {
			return !v.IsSecret()
		} else if v.Kind() == value.KindList {
			member.Value = v.Index(i)
		}
		if member.Value.Holds(value.Transforms) && hasEmbedded(member.Value) {
			return true
		}
	}
	return false
}
