package execute_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/internal/testgen"
)

// estate is a cloud that can be tampered with, and a store.
type estate struct {
	testing.TB
	cloud *sim.Cloud
	store *store.Store
}

func newEstate(t testing.TB, opts ...sim.Option) estate {
	return estate{t, sim.New(append(opts, sim.WithSchemas(testgen.Schemas()))...), store.Memory()}
}

func (e estate) check(err error) {
	if e.Helper(); err != nil {
		e.Fatal(err)
	}
}

func (e estate) options() []execute.Option {
	return []execute.Option{execute.WithProviders(e.cloud.Registry()), execute.WithStore(e.store)}
}

func (e estate) deployed() *state.Stack {
	s, err := e.store.Load(e.Context(), "demo")
	e.check(err)
	return s
}

func (e estate) parse(text string) *template.Template {
	t, err := template.Parse("stack.yaml", []byte(text))
	e.check(err)
	return t
}

func (e estate) try(text string, opts ...describe.Option) (*describe.Plan, error) {
	return describe.Deploy(e.Context(), e.deployed(), e.parse(text), opts...)
}

func (e estate) plan(text string, opts ...describe.Option) *describe.Plan {
	e.Helper()
	plan, err := e.try(text, opts...)
	e.check(err)
	return plan
}

// apply returns the calls that change something.
func (e estate) apply(plan *describe.Plan) (calls []string) {
	e.Helper()
	e.cloud.ClearCalls()
	_, err := execute.Apply(e.Context(), plan, e.options()...)
	e.check(err)
	for _, c := range e.cloud.Calls() {
		if c.Op != provider.OpRead {
			calls = append(calls, string(c.Op)+" "+c.LogicalID)
		}
	}
	slices.Sort(calls)
	return calls
}

// refreshed plans from what is really there; with no template, it only refreshes.
func (e estate) refreshed(t *template.Template, opts ...describe.Option) (plan *describe.Plan) {
	e.Helper()
	deployed := e.deployed()
	readings, err := execute.Refresh(e.Context(), deployed, e.options()...)
	if e.check(err); t == nil {
		plan, err = describe.Refresh(e.Context(), deployed, readings, describe.WithSchemas(testgen.Schemas()))
	} else {
		plan, err = describe.Deploy(e.Context(), deployed, t, append(opts, describe.WithReadings(readings))...)
	}
	e.check(err)
	return plan
}

func (e estate) tamper(logicalID, property, text string) {
	r := e.cloud.Find(logicalID)[0]
	r.Properties = r.Properties.With(property, e.parse("v: "+text).Section("v"))
	e.check(e.cloud.Change(e.Context(), r))
}

func (e estate) expect(what string, got any, want string) {
	if e.Helper(); fmt.Sprint(got) != want {
		e.Errorf("%s: %v, want %s", what, got, want)
	}
}

func driftOf(plan *describe.Plan) (found []string) {
	for _, d := range plan.Drift {
		if d.Status == describe.InSync {
			continue
		}
		text := d.Address + " " + string(d.Status)
		for _, c := range d.Changes {
			text += " " + c.Path[1:].String()
		}
		found = append(found, text)
	}
	return found
}

func warningCodes(plan *describe.Plan) (all []string) {
	for _, w := range plan.Warnings {
		all = append(all, w.Code)
	}
	slices.Sort(all)
	return all
}

// checkStream makes sure that each object of the state has one record, and that each declared output is there.
func (e estate) checkStream(plan *describe.Plan, from *state.Stack) {
	e.Helper()
	var want, got []string
	for s := range from.Stacks() {
		for _, r := range slices.Concat(s.Resources, s.Deposed) {
			want = append(want, r.URN+" "+r.PhysicalID)
		}
	}
	records := slices.Collect(plan.Records())
	for _, record := range records[1:] {
		switch r := record.(*describe.ObjectRecord); {
		case r.State != nil:
			got = append(got, r.State.URN+" "+r.State.PhysicalID)
		case !r.Resource.May(describe.Add) || r.Kind == describe.ObjectUnchanged:
			e.Errorf("%s is %s, but has no state and is not added", r.Address, r.Kind)
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	e.expect("objects", got, fmt.Sprint(want))
	var outputs []string
	for _, o := range records[0].(*describe.StackRecord).Outputs {
		outputs = append(outputs, o.Name)
	}
	declared := plan.Root.Template
	if plan.Mode == describe.ModeDestroy {
		declared = from.Template
	}
	e.expect("outputs", outputs, fmt.Sprint(slices.Collect(declared.Section("Outputs").Keys())))
}

func TestRandomDriftIsFoundAndMended(t *testing.T) {
	total := 0
	for seed := range *histories {
		e, dice := newEstate(t), rand.New(rand.NewPCG(uint64(seed), 3))
		app := testgen.New(dice)
		e.apply(e.refreshed(app.Template(), app.Options()...))
		for round := range 3 {
			e.expect(fmt.Sprint("seed ", seed, ": drift from nowhere"), driftOf(e.refreshed(nil)), "[]")
			want := e.vandalise(dice)
			var got []string
			report := e.refreshed(nil)
			for _, d := range report.Drift {
				if d.Drifted() {
					got = append(got, d.Applied.PhysicalID+" "+string(d.Status))
				}
			}
			slices.Sort(got)
			e.expect(fmt.Sprint("seed ", seed, ": found"), got, fmt.Sprint(want))
			if total += len(got); round == 1 {
				app = app.Edit(dice)
			}
			plan := e.refreshed(app.Template(), app.Options()...)
			e.checkStream(report, e.deployed())
			e.checkStream(plan, e.deployed())
			e.apply(plan)
			if again := e.refreshed(app.Template(), app.Options()...); again.HasChanges() {
				t.Fatalf("seed %d: after mending, the plan has changes; drift: %v", seed, driftOf(again))
			}
		}
	}
	if total < 100 {
		t.Errorf("only %d resources drifted", total)
	}
}

// vandalise changes and deletes some of the stack's resources, and lists them.
func (e estate) vandalise(dice *rand.Rand) (done []string) {
	managed := map[string]bool{}
	for _, r := range e.deployed().All() {
		managed[r.PhysicalID] = true
	}
	for _, r := range e.cloud.Inventory() {
		keys := slices.DeleteFunc(slices.Collect(r.Properties.Keys()), func(key string) bool {
			return !slices.Contains([]string{"Free", "Fixed", "Value", "DisplayName", "Data"}, key)
		})
		switch roll := dice.IntN(8); {
		case !managed[r.PhysicalID]:
		case roll == 0:
			e.check(e.cloud.Remove(e.Context(), r))
			done = append(done, r.PhysicalID+" deleted")
		case roll <= 2 && len(keys) > 0:
			r.Properties = r.Properties.With(keys[dice.IntN(len(keys))], []value.Value{value.String("outside"), {}}[roll-1])
			e.check(e.cloud.Change(e.Context(), r))
			done = append(done, r.PhysicalID+" modified")
		case roll == 3:
			r.Properties = r.Properties.With("AddedByTheService", value.Bool(true))
			e.check(e.cloud.Change(e.Context(), r))
		}
	}
	slices.Sort(done)
	return done
}

func TestTheStreamCoversEachObjectOnce(t *testing.T) {
	deposed := 0
	for seed := range 40 {
		e, dice := newEstate(t), rand.New(rand.NewPCG(uint64(seed), 4))
		e.cloud.Fail(sim.Fault{Op: provider.OpDelete}) // so that what is replaced stays deposed
		app := testgen.New(dice)
		for range 4 {
			plan, err := describe.Deploy(t.Context(), e.deployed(), app.Template(), app.Options()...)
			e.check(err)
			e.checkStream(plan, e.deployed())
			_, _ = execute.Apply(t.Context(), plan, append(e.options(), brisk)...) // any state that it leaves will do
			if app = app.Edit(dice); e.deployed().Status.Failed() {
				break
			}
		}
		plan, err := describe.Destroy(t.Context(), e.deployed())
		e.check(err)
		e.checkStream(plan, e.deployed())
		deposed += len(e.deployed().Deposed)
	}
	if deposed == 0 {
		t.Error("nothing was deposed")
	}
}

const driftStack = `
Resources:
  Jobs: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: 5, VisibilityTimeout: 30}}
  Table:
    Type: AWS::DynamoDB::Table
    Properties: {KeySchema: [{AttributeName: id, KeyType: HASH}]}
  Disk: {Type: AWS::EFS::FileSystem, Properties: {Encrypted: true}}
  Address: {Type: AWS::SSM::Parameter, Properties: {Type: String, Value: !Ref Jobs}}
`

func TestThreeWays(t *testing.T) {
	e := newEstate(t)
	e.apply(e.plan(driftStack))
	e.tamper("Jobs", "DelaySeconds", "9")
	plan := e.refreshed(e.parse(strings.Replace(driftStack, "30", "60", 1)))
	e.expect("drift", driftOf(plan), "[Jobs modified DelaySeconds]")
	var changes []string
	for _, c := range plan.Resource("Jobs").Changes {
		changes = append(changes, fmt.Sprint(c.Before, ">", c.After, " ", len(c.Causes), c.Causes[0].Kind))
	}
	e.expect("changes", changes, "[9>5 1drift 30>60 1edit]")
	e.expect("calls", e.apply(plan), "[update Jobs]")

	e.tamper("Jobs", "DelaySeconds", "9")
	agreed := e.refreshed(e.parse(strings.NewReplacer("30", "60", "5", "9").Replace(driftStack)))
	e.expect("a template that follows the change", fmt.Sprint(agreed.HasChanges(), e.apply(agreed), driftOf(e.refreshed(nil))), "true [] []")
}

func TestWhatWasDeletedIsMadeAgain(t *testing.T) {
	e := newEstate(t)
	e.apply(e.plan(driftStack))
	e.check(e.cloud.Remove(t.Context(), e.cloud.Find("Jobs")[0]))
	plan := e.refreshed(e.parse(driftStack))
	e.expect("cause", plan.Resource("Jobs").Causes[0].Kind, "drift")
	e.expect("calls", e.apply(plan), "[create Jobs update Address]")
}

func TestRefreshOnlyStoresWhatItFound(t *testing.T) {
	e := newEstate(t)
	e.apply(e.plan(driftStack))
	e.expect("changes at rest", e.refreshed(nil).HasChanges(), "false")
	e.tamper("Jobs", "DelaySeconds", "9")
	e.check(e.cloud.Remove(t.Context(), e.cloud.Find("Table")[0]))
	e.expect("calls", e.apply(e.refreshed(nil)), "[]")
	e.expect("drift afterwards", driftOf(e.refreshed(nil)), "[]")
	e.expect("the next plan's calls", e.apply(e.plan(driftStack)), "[create Table update Jobs]")
}

func TestDriftNeverReplacesQuietly(t *testing.T) {
	e := newEstate(t)
	e.apply(e.plan(driftStack))
	e.tamper("Disk", "Encrypted", "false")
	plan := e.refreshed(e.parse(driftStack))
	e.expect("plan", fmt.Sprint(plan.Resource("Disk").Action, warningCodes(plan)), "replace[data-loss drift-replaces]")
}

func TestWhatCannotBeReadIsNotChecked(t *testing.T) {
	e := newEstate(t)
	e.apply(e.plan(driftStack))
	e.cloud.Fail(sim.Fault{LogicalID: "Jobs", Op: provider.OpRead, Err: provider.AccessDenied})
	blind, err := e.cloud.Registry().With(provider.Route{
		Pattern: "AWS::EFS::*", Name: sim.Name, Provider: struct{ provider.Provider }{e.cloud},
	})
	e.check(err)
	deployed := e.deployed()
	readings, err := execute.Refresh(t.Context(), deployed, execute.WithProviders(blind))
	e.check(err)
	plan, err := describe.Refresh(t.Context(), deployed, readings)
	e.check(err)
	e.expect("drift", slices.Sorted(slices.Values(driftOf(plan))), "[Disk not-checked Jobs not-checked]")
	if _, err := describe.Refresh(t.Context(), e.deployed(), readings); err == nil {
		t.Error("the readings of another state were taken")
	}
}

func TestReadsRunInParallel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := newEstate(t, sim.WithLatency(time.Second))
		e.apply(e.plan(driftStack))
		start := time.Now()
		e.refreshed(nil)
		e.expect("time", time.Since(start), "1s")
	})
}

func BenchmarkRefresh(b *testing.B) {
	for _, n := range []int{500, 5000} {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, "  Q%d: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: 1, Tags: [{Key: n, Value: v%[1]d}]}}\n", i)
		}
		e := newEstate(b)
		after := e.parse("Resources:\n" + text.String())
		e.apply(e.refreshed(after))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				e.refreshed(after)
				e.cloud.ClearCalls()
			}
		})
	}
}

func ExampleRefresh() {
	ctx, cloud := context.Background(), sim.New()
	providers := execute.WithProviders(cloud.Registry())
	after, _ := template.Parse("jobs.yaml", []byte("Resources: {Jobs: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: 5}}}"))
	plan, _ := describe.Deploy(ctx, nil, after)
	result, _ := execute.Apply(ctx, plan, providers)

	queue := cloud.Find("Jobs")[0] // someone changes it at the console
	queue.Properties = queue.Properties.With("DelaySeconds", value.Int(60))
	_ = cloud.Change(ctx, queue)

	readings, _ := execute.Refresh(ctx, result.State, providers)
	plan, _ = describe.Deploy(ctx, result.State, after, describe.WithReadings(readings))
	for _, d := range plan.Drift {
		fmt.Println(d.Address, d.Status, d.Changes[0].Path, d.Changes[0].After, "-", plan.Resource(d.Address).Action)
	}
	// Output: Jobs modified Properties.DelaySeconds 60 - update
}
