// Package apierr reads the SDK's errors.
package apierr

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/cfnset/cfnset/execute/provider"
)

// Code returns the code that the service answered with, or "" if it did not answer.
func Code(err error) string {
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorCode()
	}
	return ""
}

// Is reports whether the service answered with one of the codes.
func Is(err error, codes ...string) bool { return slices.Contains(codes, Code(err)) }

// Says reports whether the service's message has the text, for services that give one code to every refusal.
func Says(err error, text string) bool {
	api, ok := errors.AsType[smithy.APIError](err)
	return ok && strings.Contains(api.ErrorMessage(), text)
}

// Status returns the HTTP status behind an error, or 0 if there was no response.
func Status(err error) int {
	if r := response(err); r != nil {
		return r.StatusCode
	}
	return 0
}

// Header returns a header of the response behind an error, or "".
func Header(err error, name string) string {
	if r := response(err); r != nil {
		return r.Header.Get(name)
	}
	return ""
}

func response(err error) *smithyhttp.Response {
	if e, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && e.Response != nil && e.Response.Response != nil {
		return e.Response
	}
	return nil
}

// Provider turns the failure of a call into a provider's error. It never gives NotFound or AlreadyExists, since only
// the caller knows whether the service was speaking of the resource itself.
func Provider(err error) *provider.Error {
	e := &provider.Error{Code: provider.InvalidRequest, Message: err.Error(), Err: err}
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		e.Message = api.ErrorCode() + ": " + api.ErrorMessage()
	}
	code, status := Code(err), Status(err)
	_, throttled := retry.DefaultThrottleErrorCodes[code]
	switch {
	case errors.As(err, new(smithy.InvalidParamsError)):
	case errors.Is(err, context.Canceled), code == "":
		e.Code, e.Outcome = provider.NetworkFailure, provider.OutcomeUnknown
	case throttled, status == http.StatusTooManyRequests:
		e.Code = provider.Throttling
	case status >= http.StatusInternalServerError:
		e.Code, e.Outcome = provider.ServiceInternalError, provider.OutcomeUnknown
	case strings.HasPrefix(code, "Concurrent"), code == "ResourceConflictException":
		e.Code = provider.ResourceConflict
	case strings.HasPrefix(code, "ExpiredToken"), code == "UnrecognizedClientException", code == "InvalidClientTokenId":
		e.Code = provider.InvalidCredentials
	case strings.HasPrefix(code, "AccessDenied"), status == http.StatusForbidden:
		e.Code = provider.AccessDenied
	}
	return e
}
