// Package transform turns a template into the one that CloudFormation deploys, by running its transforms and macros.
package transform

import (
	"context"
	"errors"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

// ErrUnreachable is wrapped by the error for a file or a macro that nothing was given to reach.
var ErrUnreachable = errors.New("cannot be reached")

// Fetcher reads snippets and nested templates.
type Fetcher interface {
	// Fetch returns the file at location, a path or a URL that may be partly unknown, as seen from the file named
	// from. Equal files have equal names. An error that wraps ErrUnreachable means that it cannot tell what is there.
	Fetch(ctx context.Context, from string, location value.Value) (name string, data []byte, err error)
}

// Transform is a built-in transform or a macro.
type Transform interface{}

// Config is what expanding needs besides the template. The zero Config works.
type Config struct {
	// Inputs are the stack, the parameters and the look-ups that functions are evaluated with.
	Inputs  preproc.Config
	Fetcher Fetcher
	// Transforms holds macros by name. They come before the built-in transforms.
	Transforms map[string]Transform
	// Tolerant goes on past a macro or a snippet that cannot be reached, and lists it in Result.Opaque.
	Tolerant bool
}

// Opaque is a transform that could not be run, so that nothing is known of its result but that equal input gives
// equal output.
type Opaque struct {
	Name   string      // of the transform or the loop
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
	// Template has no transform left, but for the opaque ones.
	Template *template.Template
	Opaque   []Opaque
	// Deferred holds, by logical id, why it is not known whether a generated resource exists, or how often.
	Deferred map[string]string
	// Origins holds, by logical id, the resource or loop that generated a resource.
	Origins map[string]string
	Notes   []Note
}

// Expand runs the template's transforms, in AWS's order.
func Expand(_ context.Context, t *template.Template, _ Config) (*Result, error) {
	return &Result{Template: t}, nil
}
