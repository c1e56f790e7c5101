package planfile_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/awsview"
	"github.com/cfnset/cfnset/describe/planfile"
	"github.com/cfnset/cfnset/describe/render"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/internal/testgen"
	"github.com/cfnset/cfnset/preproc"
)

var seeds = flag.Int("seeds", 12, "how many random histories to run")

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

var sealer = must(state.NewSealer(bytes.Repeat([]byte{7}, state.KeySize)))

func parse(name, text string) *template.Template { return must(template.Parse(name, []byte(text))) }

func noon() time.Time { return time.Date(2025, 3, 1, 12, 0, 0, 0, time.UTC) }

// shown returns the plan in every form.
func shown(ctx context.Context, plan *describe.Plan) string {
	var b strings.Builder
	for _, write := range []func(io.Writer, *describe.Plan, ...render.Option) error{render.Text, render.Markdown, render.Mermaid, render.JSON} {
		fmt.Fprintln(&b, write(&b, plan, render.WithDetail(render.Full)))
	}
	for _, values := range []bool{false, true} {
		set, err := awsview.Describe(ctx, plan, nil, awsview.Options{PropertyValues: values, NestedStacks: true})
		fmt.Fprintf(&b, "%s %v\n", must(json.MarshalIndent(set, "", " ")), err)
	}
	return b.String()
}

// reload saves and reads a plan, and checks that nothing of it is lost and no secret shows.
func reload(t *testing.T, plan *describe.Plan, secrets ...string) *describe.Plan {
	t.Helper()
	data := must(planfile.Marshal(t.Context(), plan, sealer))
	for _, secret := range secrets {
		if at := bytes.Index(data, []byte(secret)); at >= 0 {
			t.Errorf("the file shows a secret: %s", data[max(0, at-200):at+20])
		}
	}
	loaded := must(planfile.Unmarshal(t.Context(), data, sealer))
	if diff := cmp.Diff(shown(t.Context(), plan), shown(t.Context(), loaded)); diff != "" {
		t.Errorf("the saved plan reads differently:\n%s", diff)
	}
	if diff := cmp.Diff(plan, loaded, cmpopts.EquateEmpty(), cmpopts.IgnoreTypes(preproc.Findings{}),
		cmp.Comparer(func(a, b *preproc.Evaluator) bool { return a.Template().Root().Equal(b.Template().Root()) }),
		cmp.Comparer(func(a, b *template.Template) bool { return a.Name() == b.Name() && a.Root().Equal(b.Root()) }),
		cmp.Comparer(func(a, b *schema.Type) bool { return a.Fingerprint() == b.Fingerprint() }),
		cmp.Exporter(func(of reflect.Type) bool { return of == reflect.TypeFor[state.Resource]() }),
	); diff != "" {
		t.Errorf("the saved plan differs:\n%s", diff)
	}
	return loaded
}

// twin is one of two worlds that start alike.
type twin struct {
	cloud *sim.Cloud
	store *store.Store
}

func newTwin() twin { return twin{sim.New(sim.WithSchemas(testgen.Schemas())), store.Memory()} }

// apply returns all that can be seen of applying a plan.
func (w twin) apply(ctx context.Context, plan *describe.Plan) string {
	w.cloud.ClearCalls()
	result, err := execute.Apply(ctx, plan, execute.WithProviders(w.cloud.Registry()), execute.WithStore(w.store),
		execute.WithParallelism(1), execute.WithClock(noon))
	var b strings.Builder
	for _, call := range w.cloud.Calls() {
		fmt.Fprintln(&b, call.Op, call.URN, call.PhysicalID, call.Inputs.Reveal())
	}
	fmt.Fprintf(&b, "%v\n%s\n%s\n", err, must(json.MarshalIndent(result.Events, "", " ")), must(json.MarshalIndent(result.State, "", " ")))
	for s := range result.State.Stacks() {
		fmt.Fprintln(&b, s.Template.Reveal().Root())
	}
	return b.String()
}

func TestSavedPlansApplyLikeThoseInMemory(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			ctx, dice := t.Context(), rand.New(rand.NewPCG(uint64(seed), 9))
			direct, saved, app := newTwin(), newTwin(), testgen.New(dice)
			both := func(plan *describe.Plan, err error) {
				t.Helper()
				if diff := cmp.Diff(direct.apply(ctx, must(plan, err)), saved.apply(ctx, reload(t, plan, testgen.Secret))); diff != "" {
					t.Fatalf("the saved plan applies differently:\n%s", diff)
				}
			}
			for round := range 4 {
				deployed, opts := must(direct.store.Load(ctx, "demo")), append(app.Options(), describe.WithClock(noon))
				if all := direct.cloud.Inventory(); round == 2 && len(all) > 0 {
					lost := all[dice.IntN(len(all))]
					must(0, errors.Join(direct.cloud.Remove(ctx, lost), saved.cloud.Remove(ctx, lost)))
					readings := must(execute.Refresh(ctx, deployed, execute.WithProviders(direct.cloud.Registry())))
					reload(t, must(describe.Refresh(ctx, deployed, readings, describe.WithSchemas(testgen.Schemas()))), testgen.Secret)
					opts = append(opts, describe.WithReadings(readings))
				}
				both(describe.Deploy(ctx, deployed, app.Template(), opts...))
				next := app.Edit(dice)
				reload(t, must(describe.Diff(ctx, app.Template(), next.Template(), append(next.Options(), app.Before()...)...)), testgen.Secret)
				app = next
			}
			both(describe.Destroy(ctx, must(direct.store.Load(ctx, "demo")), describe.WithSchemas(testgen.Schemas())))
		})
	}
}

const shop = `
Parameters:
  Stage: {Type: String, Default: dev}
  Token: {Type: String, NoEcho: true}
Conditions:
  Prod: !Equals [!Ref Stage, prod]
Resources:
  Jobs:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !If [Prod, jobs, !Sub "jobs-${Stage}"]
  Address:
    Type: AWS::SSM::Parameter
    Properties: {Type: String, Value: !Sub "${Jobs.Arn} {{resolve:ssm:/release}}", Description: !ImportValue {Ref: Token}}
Outputs:
  Queue: {Value: !Ref Jobs}
`

// shopPlan returns a world with the shop in it, and a plan to update that.
func shopPlan(ctx context.Context) (twin, *describe.Plan) {
	w := newTwin()
	plan := func(stage string) *describe.Plan {
		return must(describe.Deploy(ctx, must(w.store.Load(ctx, "demo")), parse("shop.yaml", shop), describe.WithClock(noon),
			describe.WithParameters(map[string]string{"Stage": stage, "Token": "opensesame"}),
			describe.WithLookup(preproc.Account{SSM: map[string]string{"/release": stage + "-7"}, Exports: map[string]string{"opensesame": "treasure"}})))
	}
	w.apply(ctx, plan("dev"))
	return w, plan("prod")
}

func TestApplyUsesTheSavedLookups(t *testing.T) {
	w, plan := shopPlan(t.Context())
	result, err := execute.Apply(t.Context(), reload(t, plan, "opensesame"), execute.WithStore(w.store),
		execute.WithLookup(preproc.Account{SSM: map[string]string{"/release": "later"}}))
	if got := must(result, err).State.Resource("Address").Inputs.Properties.Get("Value").Text(); !strings.HasSuffix(got, " prod-7") {
		t.Errorf("the value is %q, not that of the plan", got)
	}
	if _, err := execute.Apply(t.Context(), reload(t, plan), execute.WithStore(w.store)); !errors.Is(err, execute.ErrStale) {
		t.Errorf("applying it again: %v, want ErrStale", err)
	}
}

func TestWithoutTheKey(t *testing.T) {
	w, plan := shopPlan(t.Context())
	if _, err := planfile.Marshal(t.Context(), plan, nil); !errors.Is(err, state.ErrNoKey) {
		t.Errorf("saving: %v, want ErrNoKey", err)
	}
	loaded := must(planfile.Unmarshal(t.Context(), must(planfile.Marshal(t.Context(), plan, sealer)), nil))
	if text := shown(t.Context(), loaded); !strings.Contains(text, "to replace") || strings.Contains(text, "opensesame") {
		t.Errorf("it is shown as:\n%s", text)
	}
	if _, err := execute.Apply(t.Context(), loaded, execute.WithStore(w.store)); !errors.Is(err, state.ErrNoKey) {
		t.Errorf("applying: %v, want ErrNoKey", err)
	}
}

func TestSecretsWrittenInTemplatesAreSealed(t *testing.T) {
	const before = `
Parameters: {Key: {Type: String, Default: hunter2a}}
Conditions: {Never: !Equals [a, b]}
Resources:
  Same: {Type: AWS::RDS::DBInstance, Properties: {MasterUserPassword: hunter2b}}
  Joined: {Type: AWS::RDS::DBInstance, Properties: {MasterUserPassword: !Sub "hunter2c${AWS::Region}"}}
  Dormant: {Type: AWS::RDS::DBInstance, Condition: Never, Properties: {MasterUserPassword: hunter2d}}
  Edited: {Type: AWS::RDS::DBInstance, Properties: {MasterUserPassword: hunter2e}}
`
	after := strings.NewReplacer("hunter2e", "hunter2f", "Default:", "NoEcho: true, Default:").Replace(before)
	plan := must(describe.Diff(t.Context(), parse("a.yaml", before), parse("b.yaml", after)))
	if data := must(planfile.Marshal(t.Context(), plan, sealer)); bytes.Contains(data, []byte("hunter2")) {
		t.Errorf("the file shows a secret: %s", data[bytes.Index(data, []byte("hunter2"))-200:][:220])
	}
}

func TestSharedCausesStaySmall(t *testing.T) {
	text := "Parameters: {P: {Type: String}}\nConditions:\n  A0: !Equals [!Ref P, x]\n  B0: !Equals [x, !Ref P]\n"
	for i := 1; i <= 100; i++ {
		text += fmt.Sprintf("  A%d: !And [!Condition A%d, !Condition B%[2]d]\n  B%[1]d: !Or [!Condition A%[2]d, !Condition B%[2]d]\n", i, i-1)
	}
	deep := parse("deep.yaml", text+"Resources: {Q: {Type: AWS::SQS::Queue, Condition: A100}}")
	plan := must(describe.Diff(t.Context(), deep, deep,
		describe.WithParameters(map[string]string{"P": "x"}), describe.WithBeforeParameters(map[string]string{"P": "y"})))
	data := must(planfile.Marshal(t.Context(), plan, nil))
	if loaded := must(planfile.Unmarshal(t.Context(), data, nil)); len(data) > 200_000 || shown(t.Context(), loaded) != shown(t.Context(), plan) {
		t.Errorf("the file has %d bytes, or reads differently", len(data))
	}
}

// The file of version 1 must never be written anew: it stands for those that users have.
func TestVersion1StillApplies(t *testing.T) {
	w, _ := shopPlan(t.Context())
	plan := must(planfile.Unmarshal(t.Context(), must(os.ReadFile("testdata/version1.json")), sealer))
	cause := plan.Resource("Jobs").Changes[0].Causes[0]
	if got := fmt.Sprint(plan.Time.Year(), " ", cause.Name, " ", cause.Because[0].Name, " ", cause.Pos); got != "2025 Prod Stage shop.yaml:6:3" {
		t.Errorf("the plan's year and cause are %s", got)
	}
	for r := range plan.Resources() { // the table of types may have moved on since
		r.Schema, _ = schema.AWS().Lookup(r.Type)
	}
	result := must(execute.Apply(t.Context(), plan, execute.WithStore(w.store), execute.WithProviders(w.cloud.Registry())))
	if queue, _ := result.State.Output("Queue"); !strings.HasSuffix(queue.Value.Text(), "/jobs") {
		t.Errorf("the queue is %v", queue.Value)
	}
}

func TestRefusals(t *testing.T) {
	good := must(os.ReadFile("testdata/version1.json"))
	edit := func(old, text string) []byte { return bytes.Replace(good, []byte(old), []byte(text), 1) }
	var indented bytes.Buffer
	must(0, json.Indent(&indented, good, "", "\t"))
	for _, tc := range []struct {
		name string
		data []byte
		want error
	}{
		{"empty", nil, planfile.ErrNotAPlan},
		{"a template", []byte(`{"Resources": {}}`), planfile.ErrNotAPlan},
		{"a plan for programs", []byte(`{"format_version": 1, "changes": []}`), planfile.ErrNotAPlan},
		{"cut short", good[:len(good)/2], planfile.ErrDamaged},
		{"edited", edit(`"replace"`, `"update"`), planfile.ErrDamaged},
		{"newer", edit(`"format_version":1`, `"format_version":2,"checksum":[]`), planfile.ErrNewerFormat},
		{"a table is missing", wrap([]byte(`{"mode":"normal","root":{"resources":[{"facts":3}]}}`)), planfile.ErrDamaged},
		{"indented on Windows", slices.Concat([]byte("\xef\xbb\xbf"), bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte("\r\n"))), nil},
	} {
		if _, err := planfile.Unmarshal(t.Context(), tc.data, sealer); !errors.Is(err, tc.want) {
			t.Errorf("%s: %v, want %v", tc.name, err, tc.want)
		}
	}
}

func wrap(body []byte) []byte {
	return fmt.Appendf(nil, `{"format":"cfnset-plan","format_version":1,"checksum":"sha256:%x","plan":%s}`, sha256.Sum256(body), body)
}

// FuzzUnmarshal gives each input its right checksum, to reach what lies behind that.
func FuzzUnmarshal(f *testing.F) {
	tiny := func(name string) *template.Template {
		return parse("t.yaml", "Resources: {A: {Type: Own::Thing::One, Properties: {Name: "+name+"}}, B: {Type: Own::Thing::Two, Properties: {Of: !Ref A}}}")
	}
	small := must(planfile.Marshal(f.Context(), must(describe.Diff(f.Context(), tiny("a"), tiny("b"))), nil))
	for _, data := range [][]byte{small, must(os.ReadFile("testdata/version1.json"))} {
		var file struct{ Plan json.RawMessage }
		must(0, json.Unmarshal(data, &file))
		f.Add([]byte(file.Plan))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		plan, err := planfile.Unmarshal(t.Context(), wrap(body), sealer)
		if err != nil {
			return
		}
		shown(t.Context(), plan)
		if _, err := planfile.Unmarshal(t.Context(), must(planfile.Marshal(t.Context(), plan, sealer)), sealer); err != nil {
			t.Errorf("saved again, it cannot be read: %v", err)
		}
	})
}

func BenchmarkSave(b *testing.B) {
	for _, n := range []int{500, 5000} {
		build := func(delay int) *template.Template {
			resources := make([]value.Field, n)
			for i := range resources {
				resources[i] = value.Field{Key: fmt.Sprint("Q", i), Value: parse("q", fmt.Sprintf(
					`{"Type": "AWS::SQS::Queue", "Properties": {"DelaySeconds": %d, "Tags": [{"Key": "n", "Value": "%d"}]}}`, delay*(i%20/19), i)).Root()}
			}
			return template.New("big.json", value.Map(value.Field{Key: "Resources", Value: value.Map(resources...)}))
		}
		deployed := must(execute.Apply(b.Context(), must(describe.Deploy(b.Context(), nil, build(0))))).State
		plan := must(describe.Deploy(b.Context(), deployed, build(5)))
		data := must(planfile.Marshal(b.Context(), plan, nil))
		b.Run(fmt.Sprint("write/", n), func(b *testing.B) {
			for b.SetBytes(int64(len(data))); b.Loop(); {
				must(planfile.Marshal(b.Context(), plan, nil))
			}
		})
		b.Run(fmt.Sprint("read/", n), func(b *testing.B) {
			for b.SetBytes(int64(len(data))); b.Loop(); {
				must(planfile.Unmarshal(b.Context(), data, nil))
			}
		})
	}
}

func Example() {
	ctx := context.Background()
	after, _ := template.Parse("jobs.yaml", []byte("Resources: {Jobs: {Type: AWS::SQS::Queue}}"))
	plan, _ := describe.Deploy(ctx, nil, after)
	stacks := store.Memory()
	var sealer state.Sealer // only a plan with secrets needs one

	file, err := planfile.Marshal(ctx, plan, sealer)
	if err != nil {
		log.Fatal(err)
	}
	reviewed, err := planfile.Unmarshal(ctx, file, sealer)
	if err != nil {
		log.Fatal(err)
	}
	result, err := execute.Apply(ctx, reviewed, execute.WithStore(stacks))
	fmt.Println(result.State.Status, err)
	// Output: CREATE_COMPLETE <nil>
}
