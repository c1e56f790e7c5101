package transform

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam"
)

var errOutsideExpand = errors.New("a built-in transform needs a request that Expand made")

// global is a built-in transform of whole templates.
type global func(c *call, root value.Value) (Response, error)

func (g global) Transform(_ context.Context, req Request) (Response, error) {
	switch {
	case req.call == nil:
		return Response{}, errOutsideExpand
	case !req.call.global():
		return Response{}, errors.New("it belongs in the Transform section, not in Fn::Transform")
	}
	return g(req.call, req.Fragment)
}

// Serverless returns the AWS::Serverless transform with other settings than the built-in one has. Put it in
// Config.Transforms under [sam.Name]. The stack and the parameters come from Config.Inputs.
func Serverless(settings sam.Config) Transform {
	return global(func(c *call, root value.Value) (Response, error) {
		cfg, stack := settings, c.Inputs.Stack
		cfg.Region, cfg.Account, cfg.StackName = stack.Region, stack.Account, stack.Name
		cfg.Parameters = maps.Collect(c.parameterValues().Fields())
		root, renamed := spellOut(root, c.Deferred)
		expanded, err := sam.Expand(c.ctx, c.Template.With(root), cfg)
		if err != nil {
			return Response{}, err
		}
		for id, name := range renamed {
			c.Deferred[name], c.Origins[name] = c.Deferred[id], c.Origins[id]
			delete(c.Deferred, id)
			delete(c.Origins, id)
		}
		answer := Response{Fragment: expanded.Template.Root(), Origins: expanded.Origins}
		for _, n := range expanded.Notes {
			answer.Notes = append(answer.Notes, Note{LogicalID: n.LogicalID, Message: n.Message, Pos: n.Pos})
		}
		return answer, nil
	})
}

// include is AWS::Include.
type include struct{}

func (include) Transform(ctx context.Context, req Request) (Response, error) {
	c, location := req.call, req.Params.Get("Location")
	switch {
	case c == nil:
		return Response{}, errOutsideExpand
	case location.Kind() == value.KindMap:
		if _, err := c.evaluator().Eval(ctx, location, nil); err != nil && c.blind {
			return Response{}, unreachablef("its Location may need a transform that could not be run")
		} else if err != nil {
			return Response{}, err
		}
		return Response{}, errors.New("its Location must be a string that depends on no resource")
	case location.Type() != value.KindString && location.Kind() != value.KindUnknown:
		return Response{}, errors.New("it needs a Location in its Parameters")
	case c.Fetcher == nil:
		return Response{}, unreachablef("nothing was given to read %v with", location)
	}
	name, data, err := c.Fetcher.Fetch(ctx, c.Template.Name(), location)
	if err != nil {
		return Response{}, err
	}
	snippet, err := parseSnippet(name, data)
	if err == nil {
		err = c.spend(snippet, len(c.path))
	}
	switch {
	case err != nil:
		return Response{}, err
	case snippet.Kind() == value.KindMap:
		return Response{Fragment: merge(req.Fragment, snippet)}, nil
	case req.Fragment.Len() > 0 || snippet.Kind() == value.KindNull:
		return Response{}, fmt.Errorf("%v must hold a map", location)
	}
	return Response{Fragment: snippet}, nil
}

// parseSnippet prefers template.Parse, whose values can show their lines in an error.
func parseSnippet(name string, data []byte) (value.Value, error) {
	t, err := template.Parse(name, data)
	if errors.Is(err, template.ErrStructure) {
		return template.ParseValue(name, data)
	}
	return t.Root(), err
}

// merge returns the map base with the fields of over, which win.
func merge(base, over value.Value) value.Value {
	return value.Map(append(fieldsOf(base), fieldsOf(over)...)...).At(base.Pos())
}

func fieldsOf(v value.Value) []value.Field {
	fields := make([]value.Field, 0, v.Len())
	for key, member := range v.Fields() {
		fields = append(fields, value.Field{Key: key, Value: member})
	}
	return fields
}

// single returns the map {key: v}, standing at pos.
func single(key string, v value.Value, pos value.Pos) value.Value {
	return value.Map(value.Field{Key: key, Value: v.At(pos)}).At(pos)
}
