package aws

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/lambda"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform"
)

// Macro returns a macro that runs a Lambda function, given by name or ARN. Register it with describe.WithTransform
// under the name that templates use. The account's own macros are never looked up, so a template can run only the
// functions that you name.
func (a *Account) Macro(function string) transform.Macro {
	client := lambda.NewFromConfig(a.near(function))
	return func(ctx context.Context, req transform.Request) (value.Value, error) {
		event := macroEvent(req)
		if !event.Known() {
			return value.Value{}, fmt.Errorf("%s %w with values that are not known", function, transform.ErrUnreachable)
		}
		out, err := client.Invoke(ctx, &lambda.InvokeInput{FunctionName: &function, Payload: event.Reveal().AppendJSON(nil)})
		if err != nil {
			return value.Value{}, err
		}
		answer, err := value.ParseJSON(out.Payload)
		switch message := answer.Get("errorMessage").Text(); {
		case out.FunctionError != nil:
			return value.Value{}, fmt.Errorf("the function %s failed: %s", function, cmp.Or(message, *out.FunctionError))
		case err != nil || answer.Get("requestId").Text() != req.RequestID:
			return value.Value{}, fmt.Errorf("%w: it lacks the request's requestId", transform.ErrMalformedResponse)
		case !strings.EqualFold(answer.Get("status").Text(), "success"):
			return value.Value{}, errors.New(message)
		}
		return answer.Get("fragment"), nil
	}
}

func macroEvent(req transform.Request) value.Value {
	parameters := make([]value.Field, len(req.ParameterNames))
	for i, name := range req.ParameterNames {
		parameters[i] = value.Field{Key: name, Value: req.ParameterValue(name)}
	}
	return value.Map().
		With("region", value.String(req.Region)).
		With("accountId", value.String(req.AccountID)).
		With("transformId", value.String(req.TransformID)).
		With("requestId", value.String(req.RequestID)).
		With("fragment", req.Fragment).
		With("params", cmp.Or(req.Params, value.Map())).
		With("templateParameterValues", value.Map(parameters...))
}
