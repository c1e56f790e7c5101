package aws_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/aws"
	"github.com/cfnset/cfnset/execute/aws/internal/awstest"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/store"
)

func TestMain(m *testing.M) { awstest.Main(m) }

func must[T any](result T, err error) T { return awstest.Must(result, err) }

func parse(text string) *template.Template { return must(template.Parse("test.yaml", []byte(text))) }

func yaml(format string, args ...any) value.Value {
	return must(template.ParseValue("test.yaml", fmt.Appendf(nil, format, args...)))
}

func wantValue(t *testing.T, what string, got, want value.Value) {
	t.Helper()
	if !got.Equal(want) {
		t.Errorf("%s is %v, want %v", what, got.Reveal(), want)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func moto(t *testing.T) (*aws.Account, sdk.Config) {
	t.Helper()
	cfg := awstest.Moto(t)
	return must(aws.Connect(t.Context(), cfg)), cfg
}

func newBucket(t *testing.T, cfg sdk.Config) string {
	name := awstest.Name()
	must(s3.NewFromConfig(cfg).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &name}))
	return name
}

// fake is a server that answers only the calls that a test has given it, each by its action or by its method and path.
type fake struct {
	*aws.Account
	cfg sdk.Config

	mu       sync.Mutex // held during each call
	handlers map[string]http.HandlerFunc
}

func newFake(t *testing.T) *fake {
	f := &fake{handlers: map[string]http.HandlerFunc{}}
	f.query("GetCallerIdentity", func(*http.Request) string {
		return "<Account>111122223333</Account><Arn>arn:aws:iam::111122223333:user/ci</Arn>"
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, action, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
		if r.Header.Get("Content-Type") == "application/x-www-form-urlencoded" {
			action = r.FormValue("Action")
		} else if action == "" {
			action = r.Method + " " + r.URL.Path
		}
		f.mu.Lock()
		defer f.mu.Unlock()
		if handler := f.handlers[action]; handler != nil && r.Header.Get("Authorization") != "" {
			handler(w, r)
			return
		}
		t.Errorf("unexpected or unsigned call: %s", action)
		w.WriteHeader(http.StatusBadRequest)
	}))
	t.Cleanup(server.Close)
	f.cfg = awstest.Config(server.URL)
	f.Account = must(aws.Connect(t.Context(), f.cfg))
	return f
}

func (f *fake) handle(action string, h http.HandlerFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.handlers[action] = h
}

// query answers a call of the Query protocol with the XML inside its result, or with what queryError gave.
func (f *fake) query(action string, answer func(*http.Request) string) {
	f.handle(action, func(w http.ResponseWriter, r *http.Request) {
		body := answer(r)
		if strings.HasPrefix(body, "<ErrorResponse>") {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, body)
			return
		}
		fmt.Fprintf(w, "<%sResponse><%[1]sResult>%s</%[1]sResult></%[1]sResponse>", action, body)
	})
}

func queryError(code, message string) string {
	return fmt.Sprintf("<ErrorResponse><Error><Code>%s</Code><Message>%s</Message></Error></ErrorResponse>", code, message)
}

type object = map[string]any

func decode[T any](r *http.Request) (v T) {
	if err := json.Unmarshal(must(io.ReadAll(r.Body)), &v); err != nil {
		panic(err)
	}
	return v
}

func jsonText(v any) string { return string(must(json.Marshal(v))) }

// deployer plans and applies one stack, as the command does.
type deployer struct {
	t         *testing.T
	account   *aws.Account
	providers *provider.Registry
	store     *store.Store
}

func newDeployer(t *testing.T, a *aws.Account) *deployer {
	return &deployer{t, a, must(a.Providers(aws.ProviderConfig{})), store.Memory()}
}

func (d *deployer) state() *state.Stack { return must(d.store.Load(d.t.Context(), "shop")) }

// deploy destroys the stack if the template is "".
func (d *deployer) deploy(text string, opts ...describe.Option) (*state.Stack, error) {
	opts = append([]describe.Option{
		describe.WithStack(d.account.Identity("shop")), describe.WithSchemas(d.providers), describe.WithLookup(d.account.Lookup()),
	}, opts...)
	var plan *describe.Plan
	if text == "" {
		plan = must(describe.Destroy(d.t.Context(), d.state(), opts...))
	} else {
		plan = must(describe.Deploy(d.t.Context(), d.state(), parse(text), opts...))
	}
	result, err := execute.Apply(d.t.Context(), plan, execute.WithProviders(d.providers), execute.WithStore(d.store),
		execute.WithLookup(d.account.Lookup()), execute.WithRetries(0, time.Millisecond))
	return result.State, err
}
