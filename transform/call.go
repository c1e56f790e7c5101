package transform

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/suggest"
	"github.com/cfnset/cfnset/transform/sam"
)

// call is one transform at one place.
type call struct {
	*expansion
	definition value.Value // a name, or {Name, Parameters}
	key        string      // that the definition stands under
	path       value.Path  // of the map that has that key

	name       string
	params     value.Value
	unfinished bool // the template must go on naming it

	mu   sync.Mutex
	read []value.Value // the parameter values that it asked for
}

func (c *call) global() bool { return c.key != template.TransformKey }

func builtins() map[string]Transform {
	return map[string]Transform{
		template.Include:            include{},
		template.LanguageExtensions: global(extend),
		template.SecretsManager2020: global(hostRotations),
		template.SecretsManager2024: global(hostRotations),
		template.Serverless:         Serverless(sam.Config{}),
	}
}

// run returns what the transform makes of the fragment, or the fragment itself if it cannot be run.
func (c *call) run(fragment value.Value) value.Value {
	if c.err = cmp.Or(c.ctx.Err(), c.define()); c.err != nil {
		return fragment
	}
	answer, err := c.ask(fragment)
	switch {
	case err == nil:
		c.record(answer)
		return answer.Fragment
	case c.ctx.Err() != nil:
		c.err = c.ctx.Err()
	case c.Tolerant && errors.Is(err, ErrUnreachable):
		c.passOver(fragment, c.reason(err))
	case c.Tolerant && c.blind && c.global() && !errors.Is(err, template.ErrLimit):
		c.passOver(fragment, "it fails without a transform that could not be run: "+c.reason(err))
	case errors.Is(err, ErrUnreachable) && c.missingParameters() != nil:
		c.err = c.missingParameters()
	default:
		c.err = c.explain(err)
	}
	return fragment
}

// define reads the name, and evaluates the parameters.
func (c *call) define() error {
	name, params := c.definition, c.definition.Get("Parameters")
	if name.Kind() == value.KindMap {
		name = name.Get("Name")
	}
	switch {
	case name.Kind() != value.KindString:
		return c.fault(ErrDefinition, "Name", "the Name of a transform must be a string")
	case params.Exists() && params.Kind() != value.KindMap:
		return c.fault(ErrDefinition, "Parameters", "the Parameters of a transform must be a map")
	case len(c.path) > 0 && c.path[0] == "Parameters":
		return c.fault(template.ErrStructure, c.key, "Fn::Transform cannot stand in the Parameters section")
	case !params.Exists():
		params = value.Map()
	}
	var failure error
	c.name = name.String()
	c.params = params.Rewrite(func(_ string, expr value.Value) value.Value {
		v, err := c.evaluator().Eval(c.ctx, expr, nil)
		if errors.Is(err, template.ErrLimit) {
			failure = err
		}
		if err != nil || slices.ContainsFunc(v.Waits(), isResource) {
			return expr
		}
		return v
	})
	return failure
}

func isResource(o value.Origin) bool { return o.Kind == value.OriginResource }

func (c *call) fault(kind error, subject, message string) *template.Diagnostic {
	return &template.Diagnostic{
		Kind: kind, Pos: c.definition.Pos(), Path: c.path.Child(c.key), Subject: subject, Message: message,
	}
}

func (c *call) id() string {
	if strings.HasPrefix(c.name, "AWS::") {
		return c.name
	}
	return c.Inputs.Stack.Account + "::" + c.name
}

// ask runs the transform, and checks its answer.
func (c *call) ask(fragment value.Value) (answer Response, err error) {
	t := c.Transforms[c.name]
	if t == nil {
		t = builtins()[c.name]
	}
	req := c.request(fragment)
	switch t.(type) {
	case nil:
		return answer, &Error{Kind: ErrNotRegistered, Message: "no macro of this name is registered"}
	case global:
		return t.Transform(c.ctx, req)
	case include:
		answer, err = t.Transform(c.ctx, req)
	default:
		answer, err = c.askMacro(t, req)
	}
	switch {
	case err != nil:
	case answer.Fragment.Kind() != value.KindMap && !standsForValue(c.path):
		err = &Error{
			Kind:    ErrUnsupportedFragment,
			Message: "it gave a " + answer.Fragment.Kind().String() + " where a map belongs",
		}
	case hasEmbedded(answer.Fragment) && !hasEmbedded(fragment):
		err = &Error{
			Kind:    ErrUnsupportedFragment,
			Message: "it gave an Fn::Transform, but an answer is not searched for more",
		}
	}
	return answer, err
}

// standsForValue reports whether something other than a map may stand at the path.
func standsForValue(path value.Path) bool {
	if len(path) > 2 {
		return path[0] != "Resources" || len(path) > 3 || path[2] != "Properties"
	}
	return len(path) > 0 && path[0] == "Description" || len(path) == 2 && path[0] == "Metadata"
}

func (c *call) request(fragment value.Value) Request {
	c.calls++
	h := sha256.Sum256(fmt.Append(nil, c.Inputs.Stack.ID, c.calls))
	values := sync.OnceValue(c.parameterValues)
	return Request{
		Region: c.Inputs.Stack.Region, AccountID: c.Inputs.Stack.Account, TransformID: c.id(),
		RequestID: fmt.Sprintf("%x-%x-%x-%x-%x", h[:4], h[4:6], h[6:8], h[8:10], h[10:16]),
		Fragment:  fragment, Params: c.params, call: c,

		ParameterNames: slices.Collect(c.Template.Section("Parameters").Keys()),
		ParameterValue: func(name string) value.Value {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.read = append(c.read, values().Get(name))
			return values().Get(name)
		},
	}
}

func (c *call) parameterValues() value.Value {
	var fields []value.Field
	for _, p := range c.evaluator().Parameters() {
		fields = append(fields, value.Field{Key: p.Name, Value: p.Value})
	}
	return value.Map(fields...)
}

func (c *call) record(answer Response) {
	c.Notes = append(c.Notes, answer.Notes...)
	for id, origin := range answer.Origins {
		put(&c.Origins, id, origin)
		if reason, ok := c.Deferred[origin]; ok {
			put(&c.Deferred, id, reason)
		}
	}
}

func (c *call) passOver(fragment value.Value, reason string) {
	if c.name == template.Include {
		fragment = value.Value{} // a snippet does not read its siblings, though it may read any parameter
	}
	c.unfinished, c.blind = true, true
	c.cannotRun(Opaque{
		Name: c.name, Path: c.path, Reason: reason, Pos: c.definition.Pos(),
		Input: value.Map(
			value.Field{Key: "Fragment", Value: fragment}, value.Field{Key: "Params", Value: c.params},
			value.Field{Key: "ParameterValues", Value: c.parameterValues()},
		),
	})
}

// reason returns what went wrong, without the transform's name.
func (c *call) reason(err error) string {
	if e, ok := err.(*Error); ok { //nolint:errorlint // one further in belongs to another call
		return e.Message
	}
	return template.Diagnostics(err)[0].Message
}

// explain places each mistake in err, and gives it the failure as AWS would word it.
func (c *call) explain(err error) error {
	failure, ok := err.(*Error) //nolint:errorlint // as in reason
	if !ok {
		failure = &Error{Kind: ErrFailed, Message: c.reason(err)}
	}
	failure.TransformID = c.id()
	if _, placed := errors.AsType[*template.Diagnostic](err); placed && !ok {
		found := template.Diagnostics(err)
		for i, d := range found {
			own := *d
			own.Err = errors.Join(d.Err, failure)
			found[i] = &own
		}
		return template.Join(found)
	}
	d := c.fault(failure.Kind, c.name, strings.TrimSuffix("transform "+c.name+" failed: "+failure.Message, ": "))
	if d.Err = failure; !ok {
		failure.cause = err
	} else if errors.Is(failure.Kind, ErrNotRegistered) {
		known := builtins()
		maps.Copy(known, c.Transforms)
		d.Hint = suggest.Hint(c.name, maps.Keys(known))
	}
	return d
}
