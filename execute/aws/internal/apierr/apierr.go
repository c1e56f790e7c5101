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

// Response returns the HTTP response behind an error. If there was none, it is empty.
func Response(err error) *http.Response {
	if e, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && e.Response != nil && e.Response.Response != nil {
		return e.Response.Response
	}
	return new(http.Response)
}

// Provider turns the failure of a call into a provider's error. It never gives NotFound or AlreadyExists, since only
// the caller knows whether the service was speaking of the resource itself.
func Provider(err error) *provider.Error {
	e := &provider.Error{Code: provider.InvalidRequest, Message: err.Error(), Err: err}
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		e.Message = api.ErrorCode() + ": " + api.ErrorMessage()
	}
	code, status := Code(err), Response(err).StatusCode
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
