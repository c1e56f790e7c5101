package aws_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/aws"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/provider/providertest"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

func TestMacro(t *testing.T) {
	const text = `
Transform: {Name: Count, Parameters: {N: 2}}
Parameters: {Stage: {Type: String}}
Resources: {A: {Type: AWS::SNS::Topic}}`
	f := newFake(t)
	var event, answer object
	f.handle("POST /2015-03-31/functions/count/invocations", func(w http.ResponseWriter, r *http.Request) {
		if event = decode[object](r); answer["errorType"] != nil {
			w.Header().Set("X-Amz-Function-Error", "Unhandled")
		}
		fmt.Fprint(w, strings.Replace(jsonText(answer), "ECHO", event["requestId"].(string), 1))
	})
	expand := func(stage value.Value) (*transform.Result, error) {
		return transform.Expand(t.Context(), parse(text), transform.Config{
			Inputs:     preproc.Config{Stack: f.Identity("shop"), Parameters: map[string]value.Value{"Stage": stage}},
			Transforms: map[string]transform.Transform{"Count": f.Macro("count")},
		})
	}
	if _, err := expand(value.Value{}); !errors.Is(err, transform.ErrUnreachable) || event != nil {
		t.Errorf("with an unknown parameter: %v, and the function got %v", err, event)
	}

	const expanded = "{Resources: {B: {Type: AWS::SNS::Topic}}}"
	answer = object{"requestId": "ECHO", "status": "SUCCESS", "fragment": yaml(expanded)}
	wantValue(t, "the template", must(expand(value.String("prod"))).Template.Root(), yaml(expanded))
	wantValue(t, "the event", must(value.Encode(event)).With("requestId", value.Value{}), yaml(`{
		region: us-east-1, accountId: "111122223333", transformId: "111122223333::Count", params: {N: 2},
		templateParameterValues: {Stage: prod},
		fragment: {Parameters: {Stage: {Type: String}}, Resources: {A: {Type: AWS::SNS::Topic}}}}`))

	for says, bad := range map[string]object{
		"failed: too many":   {"requestId": "ECHO", "status": "failure", "errorMessage": "too many"},
		"Count failed":       {"requestId": "ECHO", "status": "failure"},
		"count failed: boom": {"errorType": "KeyError", "errorMessage": "boom"},
		"requestId":          {"requestId": "another", "status": "success", "fragment": object{}},
		"no fragment":        {"requestId": "ECHO", "status": "success"},
	} {
		answer = bad
		_, err := expand(value.String("prod"))
		wantError(t, err, says)
	}
}

const function = "arn:aws:lambda:us-east-1:123456789012:function:thing"

// withFunction returns an account in moto in which Lambda, which moto runs in Docker, is a Go function. Its response,
// unless it has no status, is put to the presigned URL as the cfn-response module puts it.
func withFunction(t *testing.T, handle func(provider.CustomRequest) provider.CustomResponse) (*aws.Account, aws.ProviderConfig) {
	_, cfg := moto(t)
	bucket := newBucket(t, cfg)
	t.Cleanup(func() {
		if left := contents(t, cfg, bucket); len(left) > 0 {
			t.Errorf("responses were left in the bucket: %v", left)
		}
	})
	return through(t, cfg, func(r *http.Request, send clientFunc) (*http.Response, error) {
		if !strings.HasSuffix(r.URL.Path, "/invocations") {
			return send(r)
		}
		req := decode[provider.CustomRequest](r)
		signed := must(url.Parse(req.ResponseURL)).Query()
		if r.Header.Get("X-Amz-Invocation-Type") != "Event" || signed.Get("X-Amz-SignedHeaders") != "host" ||
			strings.Contains(strings.ToLower(req.ResponseURL), "checksum") {
			t.Errorf("the function was invoked with %v and the URL %s", r.Header, req.ResponseURL)
		}
		if resp := handle(req); resp.Status != "" {
			resp.RequestID = req.RequestID
			put := must(http.NewRequest(http.MethodPut, req.ResponseURL, strings.NewReader(jsonText(resp))))
			put.Header.Set("Content-Type", "")
			if done, err := send(put); err != nil || done.Body.Close() != nil || done.StatusCode != http.StatusOK {
				t.Errorf("putting the response: %v, %v", done, err)
			}
		}
		return &http.Response{StatusCode: http.StatusAccepted, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(""))}, nil
	}), aws.ProviderConfig{Responses: "s3://" + bucket + "/responses"}
}

func TestCustomResourcesKeepTheContract(t *testing.T) {
	t.Parallel()
	a, cfg := withFunction(t, func(req provider.CustomRequest) provider.CustomResponse {
		return provider.CustomResponse{Status: "SUCCESS", PhysicalResourceID: cmp.Or(req.PhysicalResourceID, req.RequestID)}
	})
	providertest.Run(t, route(a, cfg, "Custom::Thing"), providertest.Case{
		Create: yaml("{ServiceToken: %q, Size: 1}", function), Update: yaml("{ServiceToken: %q, Size: 2}", function),
	})
}

func TestCustomResources(t *testing.T) {
	t.Parallel()
	var got []string
	a, cfg := withFunction(t, func(req provider.CustomRequest) provider.CustomResponse {
		status := req.ResourceProperties["Answer"].(string)
		if got = append(got, req.RequestType); req.RequestType == "Delete" {
			status = "SUCCESS"
		}
		return provider.CustomResponse{Status: status, Reason: "no luck", PhysicalResourceID: "id", NoEcho: true, Data: object{"Key": "k"}}
	})
	deploy := func(token, answer string) (*deployer, error) {
		d := newDeployer(t, a)
		d.providers = must(a.Providers(cfg))
		_, err := d.deploy(`
Parameters: {Token: {Type: String}, Answer: {Type: String}}
Resources: {Thing: {Type: Custom::Thing, Properties: {ServiceToken: !Ref Token, ServiceTimeout: 1, Answer: !Ref Answer}}}`,
			describe.WithParameters(map[string]string{"Token": token, "Answer": answer}))
		return d, err
	}
	if key := must(deploy(function, "SUCCESS")).state().Resource("Thing").Outputs.Get("Key"); key.Text() != "k" || !key.IsSecret() {
		t.Errorf("the attribute is %v", key)
	}
	_, err := deploy(function, "FAILED")
	wantError(t, err, "no luck")
	_, err = deploy(function, "")
	wantError(t, err, "did not answer within 1 seconds")
	_, err = deploy(strings.Replace(function, "us-east-1", "eu-west-1", 1), "SUCCESS")
	wantError(t, err, "SNS topic in us-east-1")
	if fmt.Sprint(got) != "[Create Create Delete Create]" {
		t.Errorf("the function got %v", got)
	}
}

// The first call sends the request and is cut off, as by a crash. The second finds the answer waiting.
func TestACustomResourceBehindATopicIsAskedOnce(t *testing.T) {
	f, sent := newFake(t), 0
	ctx, crash := context.WithCancel(t.Context())
	f.query("Publish", func(r *http.Request) string {
		wantValue(t, "the request's type", yaml("%s", r.FormValue("Message")).Get("RequestType"), value.String("Create"))
		sent++
		crash()
		return ""
	})
	f.handle("HEAD /answers", func(http.ResponseWriter, *http.Request) {})
	f.handle("DELETE /answers/token.response", func(http.ResponseWriter, *http.Request) {})
	f.handle("GET /answers/token.response", func(w http.ResponseWriter, _ *http.Request) {
		if sent == 0 {
			http.Error(w, "<Error><Code>NoSuchKey</Code></Error>", http.StatusNotFound)
			return
		}
		fmt.Fprint(w, `{"Status": "SUCCESS", "PhysicalResourceId": "id", "Data": {"Big": 12345678901234567890}}`)
	})
	p := route(f.Account, aws.ProviderConfig{Responses: "s3://answers"}, "Custom::Thing").Provider
	req := provider.Request{Type: "Custom::Thing", Token: "token", Inputs: yaml("{ServiceToken: 'arn:aws:sns:us-east-1:1:topic'}")}
	if _, err := provider.Drive(ctx, p, provider.OpCreate, req, provider.DriveOptions{}); !provider.Unsettled(err) {
		t.Errorf("the first call: %v", err)
	}
	result := must(provider.Drive(t.Context(), p, provider.OpCreate, req, provider.DriveOptions{}))
	if result.Outputs.Get("Big").Text() != "12345678901234567890" || sent != 1 {
		t.Errorf("after %d requests the attributes are %v", sent, result.Outputs)
	}
}
