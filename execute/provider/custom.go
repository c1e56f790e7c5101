package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/props"
)

// CustomRequest is what CloudFormation sends to a custom resource, and has that form as JSON. Its properties hold
// secrets in the clear, and every scalar as a string.
type CustomRequest struct {
	RequestType           string         // Create, Update or Delete
	ServiceToken          string         `json:",omitempty"`
	RequestID             string         `json:"RequestId"` // the same when a request is sent again after a crash
	StackID               string         `json:"StackId"`
	ResponseURL           string         // for a handler that delivers the request to fill in
	ResourceType          string         // as the template has it
	LogicalResourceID     string         `json:"LogicalResourceId"`
	PhysicalResourceID    string         `json:"PhysicalResourceId,omitempty"`
	ResourceProperties    map[string]any // with the ServiceToken
	OldResourceProperties map[string]any `json:",omitzero"`
}

// CustomResponse is a custom resource's answer, and has AWS's form as JSON.
type CustomResponse struct {
	Status             string         // CustomSuccess or CustomFailed
	Reason             string         `json:",omitempty"`
	PhysicalResourceID string         `json:"PhysicalResourceId"`
	StackID            string         `json:"StackId"`
	RequestID          string         `json:"RequestId"`
	LogicalResourceID  string         `json:"LogicalResourceId"`
	NoEcho             bool           `json:",omitempty"` // marks Data secret
	Data               map[string]any `json:",omitempty"`
}

// The statuses of a response.
const (
	CustomSuccess = "SUCCESS"
	CustomFailed  = "FAILED"
)

// AWS's limits on a custom resource.
const (
	customResponseBytes = 4096
	customIDBytes       = 1024
	customSeconds       = 3600
)

// CustomHandler answers the requests of custom resources. Its context ends after the resource's ServiceTimeout. An
// error means that there is no answer; a failure of the resource itself is a response with [CustomFailed].
type CustomHandler func(context.Context, CustomRequest) (CustomResponse, error)

// Lambda adapts a function of the form of aws-lambda-go's cfn.CustomResourceFunction, so that it runs in-process.
// Event is cfn.Event, [CustomRequest] or any other type that the request's JSON fits. As under cfn.LambdaWrap, an
// error or a panic is a failed response, and an empty id stands for the resource's own, or in a create the request's.
func Lambda[Event any](fn func(context.Context, Event) (id string, data map[string]any, err error)) CustomHandler {
	return func(ctx context.Context, req CustomRequest) (CustomResponse, error) {
		var event Event
		payload, err := json.Marshal(req)
		if err == nil {
			err = json.Unmarshal(payload, &event)
		}
		if err != nil {
			return CustomResponse{}, Errorf(InvalidRequest, "the request does not fit %T: %w", event, err)
		}
		resp := CustomResponse{
			Status: CustomSuccess, StackID: req.StackID, RequestID: req.RequestID, LogicalResourceID: req.LogicalResourceID,
		}
		err = func() (err error) {
			defer recovered(&err)
			resp.PhysicalResourceID, resp.Data, err = fn(ctx, event)
			return err
		}()
		if ctx.Err() != nil && interrupted(err) {
			return resp, err
		} else if err != nil {
			resp.Status, resp.Reason = CustomFailed, err.Error()
		}
		resp.PhysicalResourceID = cmp.Or(resp.PhysicalResourceID, req.PhysicalResourceID, req.RequestID)
		return resp, nil
	}
}

// Custom returns a provider of custom resources that asks h. An update that answers with a new physical id is a
// replacement, and a create that fails with an id is followed by a delete.
func Custom(h CustomHandler) Provider { return custom{h} }

// CustomRoutes sends every custom resource to h: Custom::* and AWS::CloudFormation::CustomResource.
func CustomRoutes(h CustomHandler) []Route {
	return []Route{
		{Pattern: "Custom::*", Provider: Custom(h)},
		{Pattern: "AWS::CloudFormation::CustomResource", Provider: Custom(h)},
	}
}

type custom struct{ handler CustomHandler }

func (custom) Name() string { return "custom" }

func (c custom) Create(ctx context.Context, req Request) (Result, error) {
	return c.send(ctx, "Create", req)
}

func (c custom) Delete(ctx context.Context, req Request) (Result, error) {
	return c.send(ctx, "Delete", req)
}

func (c custom) Update(ctx context.Context, req Request) (Result, error) {
	if !value.Equal(req.PriorInputs.Get("ServiceToken"), req.Inputs.Get("ServiceToken")) {
		return Result{}, &Error{Code: NotUpdatable, Message: "Modifying service token is not allowed."}
	}
	return c.send(ctx, "Update", req)
}

func (c custom) send(ctx context.Context, kind string, req Request) (Result, error) {
	if kind != "Delete" && !props.IsSet(req.Inputs.Get("ServiceToken")) {
		return Result{}, Errorf(InvalidRequest, "%s", props.Failure([]string{props.Required(value.Path{"ServiceToken"})}))
	}
	seconds := int64(customSeconds)
	if limit := req.Inputs.Get("ServiceTimeout"); limit.Exists() {
		if seconds, _ = limit.Int(); seconds < 1 || seconds > customSeconds {
			return Result{}, Errorf(InvalidRequest, "ServiceTimeout must be from 1 to %d seconds", customSeconds)
		}
	}
	event := CustomRequest{
		RequestType: kind, ServiceToken: req.Inputs.Get("ServiceToken").Text(), RequestID: req.Token,
		StackID: req.Stack.ID, ResourceType: req.Type, LogicalResourceID: req.LogicalID,
		PhysicalResourceID: req.PhysicalID, ResourceProperties: plainProperties(req.Inputs),
	}
	if kind == "Update" {
		event.OldResourceProperties = plainProperties(req.PriorInputs)
	}
	limited, cancel := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
	defer cancel()
	resp, err := c.handler(limited, event)
	switch {
	case err == nil:
		return resp.result(event)
	case ctx.Err() == nil && limited.Err() != nil:
		err = Errorf(ServiceTimeout, "the custom resource did not answer within %d seconds", seconds)
	}
	return Result{PhysicalID: resp.PhysicalResourceID}, err
}

func plainProperties(properties value.Value) map[string]any {
	plain, _ := asStrings(orEmpty(properties).Reveal()).Plain().(map[string]any)
	return plain
}

func asStrings(v value.Value) value.Value {
	if v.IsScalar() {
		return value.String(v.Text())
	}
	return v.Rewrite(func(_ string, member value.Value) value.Value { return asStrings(member) })
}

func (r CustomResponse) result(to CustomRequest) (Result, error) {
	result := Result{PhysicalID: r.PhysicalResourceID}
	body, err := json.Marshal(r)
	var fault string
	switch {
	case cmp.Or(r.RequestID, to.RequestID) != to.RequestID:
		return Result{}, Errorf(HandlerInternalFailure, "the response answers another request")
	case r.Status == CustomFailed:
		return result, Errorf(GeneralServiceException,
			"Received response status [FAILED] from custom resource. Message returned: %s", r.Reason)
	case r.Status != CustomSuccess:
		fault = fmt.Sprintf("has the status %q, not %s or %s", r.Status, CustomSuccess, CustomFailed)
	case r.PhysicalResourceID == "" || len(r.PhysicalResourceID) > customIDBytes:
		fault = fmt.Sprintf("needs a PhysicalResourceId of 1 to %d bytes", customIDBytes)
	case err != nil:
		fault = "is not JSON: " + err.Error()
	case len(body) > customResponseBytes:
		fault = fmt.Sprintf("has %d bytes, and CloudFormation takes %d", len(body), customResponseBytes)
	default:
		sent, err := value.ParseJSON(body) // so that Data is what AWS would have received
		result.Outputs = orEmpty(sent.Get("Data"))
		if r.NoEcho {
			result.Outputs = result.Outputs.Rewrite(func(_ string, v value.Value) value.Value { return v.Secret() })
		}
		return result, err
	}
	return result, Errorf(HandlerInternalFailure, "the custom resource's response %s", fault)
}
