package deployment_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/deployment"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// stack declares a stack. Each input is Parameter=stack.Output, and declares its parameter.
func stack(name, text string, inputs ...string) deployment.Stack {
	s := deployment.Stack{Name: name, Inputs: map[string]deployment.Output{}}
	if len(inputs) > 0 {
		text += "\nParameters:"
	}
	for _, input := range inputs {
		parameter, from, _ := strings.Cut(input, "=")
		other, output, _ := strings.Cut(from, ".")
		s.Inputs[parameter] = deployment.Output{Stack: other, Name: output}
		text += "\n  " + parameter + ": {Type: String}"
	}
	s.Template = must(template.Parse(name+".yaml", []byte(text)))
	return s
}

// source has a VPC, whose id is the output Id, and is exported under the stack's name.
func source(name, cidr string) deployment.Stack {
	return stack(name, `
Resources: {Vpc: {Type: AWS::EC2::VPC, Properties: {CidrBlock: `+cidr+`}}}
Outputs: {Id: {Value: !Ref Vpc, Export: {Name: !Ref AWS::StackName}}}`)
}

// reader has a subnet in the VPC that an expression gives.
func reader(name, vpc string, inputs ...string) deployment.Stack {
	return stack(name, `
Resources: {Subnet: {Type: AWS::EC2::Subnet, Properties: {VpcId: `+vpc+`}}}
Outputs: {Id: {Value: !Ref Subnet, Export: {Name: !Ref AWS::StackName}}}`, inputs...)
}

type site struct {
	testing.TB
	cloud *sim.Cloud
	store *store.Store
}

func newSite(t testing.TB, opts ...sim.Option) site { return site{t, sim.New(opts...), store.Memory()} }

func (s site) of(stacks []deployment.Stack, opts ...deployment.Option) *deployment.Deployment {
	return must(deployment.New(s.store, stacks, append(opts, deployment.WithProviders(s.cloud.Registry()))...))
}

func (s site) plan(stacks ...deployment.Stack) *deployment.Plan {
	return must(s.of(stacks).Plan(s.Context()))
}

// deploy applies every round, and returns their plans and each stack's outcome.
func (s site) deploy(stacks ...deployment.Stack) (rounds []string, outcomes string, _ error) {
	plan := s.plan(stacks...)
	rounds = []string{outline(plan)}
	result, err := s.of(stacks).Apply(s.Context(), plan, func(_ context.Context, next *deployment.Plan) error {
		rounds = append(rounds, outline(next))
		return nil
	})
	for _, r := range result.Stacks {
		outcomes += fmt.Sprintf("%s %s; ", r.Name, r.Outcome)
	}
	return rounds, strings.TrimSuffix(outcomes, "; "), err
}

// expect deploys the stacks, and checks the plans of the rounds, and that nothing is left to do.
func (s site) expect(want string, stacks ...deployment.Stack) {
	s.Helper()
	if rounds, _, err := s.deploy(stacks...); err != nil || strings.Join(rounds, " | ") != want && want != "" {
		s.Fatalf("the rounds are\n%s, with %v; want\n%s", strings.Join(rounds, " | "), err, want)
	}
	if again := s.plan(stacks...); again.HasChanges() {
		s.Fatalf("afterwards the plan is %s", outline(again))
	}
}

func outline(plan *deployment.Plan) string {
	var parts []string
	for _, s := range plan.Stacks {
		text := s.Name
		if s.Deferred != "" {
			text += "?"
		}
		for r := range s.Plan.Changes() {
			text += " " + string(r.Action)
		}
		for _, w := range s.Plan.Warnings {
			text += " !" + w.Code
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "; ")
}

func TestOrderComesFromTheReferences(t *testing.T) {
	s := newSite(t)
	stacks := []deployment.Stack{
		reader("d", "{Fn::GetStackOutput: {StackName: c, OutputName: Id}}"), reader("c", "!ImportValue b"),
		reader("b", "!Ref In", "In=a.Id"), source("a", "10.0.0.0/16"),
	}
	if requires := s.plan(stacks...).Stack("c").Plan.Requires; !slices.Equal(requires, []string{"b"}) {
		t.Errorf("c requires %v", requires)
	}
	s.expect("a add; b add; c add; d add", stacks...)
	plan := must(s.of(stacks).Destroy(t.Context()))
	if got := outline(plan); got != "d remove; c remove; b remove; a remove" {
		t.Errorf("the destroy is %s", got)
	}
	slices.Reverse(stacks)
	must(s.of(stacks).Apply(t.Context(), must(s.of(stacks).Destroy(t.Context())), nil))
	if left := s.cloud.Inventory(); len(left) > 0 || must(s.of(stacks).Destroy(t.Context())).HasChanges() {
		t.Errorf("%v are left", left)
	}
}

func TestMistakes(t *testing.T) {
	for want, stacks := range map[string][]deployment.Stack{
		"a needs b, which needs a": {reader("a", "!Ref In", "In=b.Id"), reader("b", "!Ref In", "In=a.Id")},
		"a needs c, which needs b, which needs a": {
			reader("a", "!ImportValue c"), reader("b", "!Ref In", "In=a.Id"), reader("c", "!ImportValue b"), reader("d", "!ImportValue c"),
		},
		`no stack netwerk; did you mean "network"`:      {source("network", "x"), reader("b", "!Ref In", "In=netwerk.Id")},
		`no output ID for the parameter In`:             {source("a", "x"), reader("b", "!Ref In", "In=a.ID")},
		"two stacks named a":                            {source("a", "x"), source("a", "x")},
		"both a and b export a":                         {source("a", "x"), stack("b", "{Resources: {Q: {Type: AWS::SQS::Queue}}, Outputs: {O: {Value: x, Export: {Name: a}}}}")},
		"no parameter or resource Nothing (in stack b)": {reader("b", "!Ref Nothing"), reader("c", "!ImportValue b")},
	} {
		d, err := deployment.New(store.Memory(), stacks)
		if err == nil {
			_, err = d.Plan(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), want) || len(template.Diagnostics(err)) != 1 {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestAMissingExportIsNoCycle(t *testing.T) {
	got := outline(newSite(t).plan(reader("b", "!ImportValue a"), reader("a", "!ImportValue nowhere")))
	if got != "a add !not-found; b add" {
		t.Errorf("the plan is %s", got)
	}
}

func TestAReplacementCrossesStacks(t *testing.T) {
	s, b := newSite(t), reader("b", "!Ref In", "In=a.Id")
	c := reader("c", "{Fn::GetStackOutput: {StackName: b, OutputName: Id}}")
	s.expect("a add; b add; c add", source("a", "10.0.0.0/16"), b, c)
	s.expect("a replace; b replace; c replace", source("a", "10.1.0.0/16"), b, c)
}

func TestUnknownsOfTwoStacksStayApart(t *testing.T) {
	both := stack("c", `
Conditions: {Same: !Equals [!Ref A, !Ref B]}
Resources: {Queue: {Type: AWS::SQS::Queue}, Twin: {Type: AWS::SQS::Queue, Condition: Same}}`, "A=a.Id", "B=b.Id")
	newSite(t).expect("a add; b add; c? add add | c add", source("a", "x"), source("b", "x"), both)
}

func TestAnExportInUse(t *testing.T) {
	s := newSite(t)
	s.expect("", source("a", "10.0.0.0/16"), reader("b", "!ImportValue a"))
	rounds, outcomes, err := s.deploy(source("a", "10.1.0.0/16"), reader("b", "!ImportValue a"))
	if rounds[0] != "a replace !export-in-use; b replace" || outcomes != "a failed; b blocked" || !errors.Is(err, execute.ErrExportInUse) {
		t.Errorf("%v gives %s: %v", rounds, outcomes, err)
	}
	// Its importer lets go first, even if that changes none of its resources.
	id, _ := must(s.store.Load(t.Context(), "a")).Output("Id")
	s.expect("b; a replace", source("a", "10.1.0.0/16"), reader("b", id.Value.Text()))
}

func TestSecretsStaySecret(t *testing.T) {
	vault := stack("vault", `
Parameters: {Key: {Type: String, NoEcho: true}}
Resources: {Queue: {Type: AWS::SQS::Queue}}
Outputs: {Known: {Value: !Ref Key}, Later: {Value: !Sub "${Key}${Queue}"}}`)
	vault.Parameters = map[string]string{"Key": "hunter2"}
	user := stack("user", "Resources: {P: {Type: AWS::SSM::Parameter, Properties: {Type: String, Value: !Ref A, Description: !Ref B}}}",
		"A=vault.Known", "B=vault.Later")
	s := newSite(t)
	planned := s.plan(vault, user).Stack("user").Plan
	var text strings.Builder
	must(0, render.Text(&text, planned, render.WithDetail(render.Full)))
	s.expect("", vault, user)
	stored := must(s.store.Load(t.Context(), "user")).Resource("P").Inputs.Properties
	for _, v := range []value.Value{planned.Resource("P").After.Properties, stored} {
		if !v.Get("Value").IsSecret() || !v.Get("Description").IsSecret() || strings.Contains(text.String(), "hunter2") {
			t.Errorf("the properties are %v, shown as\n%s", v, &text)
		}
	}
}

func TestWhatHangsOnAnUnknownTakesAnotherRound(t *testing.T) {
	const loop = `
Transform: AWS::LanguageExtensions
Resources:
  Fn::ForEach::Each: [Id, !Split [",", %s], {"Queue&{Id}": {Type: AWS::SQS::Queue}}]
Outputs: {Id: {Value: done}}`
	for _, b := range []deployment.Stack{stack("b", fmt.Sprintf(loop, "!Ref In"), "In=a.Id"), stack("b", fmt.Sprintf(loop, "!ImportValue a"))} {
		stacks := []deployment.Stack{source("a", "x"), b, reader("c", "!Ref In", "In=b.Id"), reader("d", "!Ref In", "In=a.Id")}
		s := newSite(t)
		plan := s.plan(stacks...)
		result, err := s.of(stacks).Apply(t.Context(), plan, nil)
		if plan.Complete || !errors.Is(err, deployment.ErrIncomplete) || result.Stack("c").Outcome != deployment.Deferred || len(s.cloud.Inventory()) != 2 {
			t.Errorf("with no confirmation: %v, and %d resources", err, len(s.cloud.Inventory()))
		}
		s, declined := newSite(t), errors.New("no")
		_, err = s.of(stacks).Apply(t.Context(), s.plan(stacks...), func(context.Context, *deployment.Plan) error { return declined })
		if !errors.Is(err, declined) || len(s.cloud.Inventory()) != 2 {
			t.Errorf("declined: %v, and %d resources", err, len(s.cloud.Inventory()))
		}
		newSite(t).expect("a add; b? add add; c? add; d add | b add; c add", stacks...)
	}
}

func TestAnExportWhoseNameIsNotKnownYet(t *testing.T) {
	b := stack("b", "Resources: {Q: {Type: AWS::SQS::Queue}}\nOutputs: {O: {Value: v, Export: {Name: !Sub 'of-${In}'}}}", "In=a.Id")
	newSite(t).expect("", source("a", "x"), reader("c", "{Fn::ImportValue: !Sub 'of-${In}'}", "In=a.Id"), b)
}

func TestNoMoreThanWasShown(t *testing.T) {
	runs := 0
	b := stack("b", "Transform: Fickle\nResources: {P: {Type: AWS::SQS::Queue}}", "In=a.Id")
	b.Options = []describe.Option{describe.WithTransform("Fickle", fickle{&runs})}
	s := newSite(t)
	stacks := []deployment.Stack{source("a", "x"), b}
	result, err := s.of(stacks).Apply(t.Context(), s.plan(stacks...), nil)
	if !errors.Is(err, deployment.ErrIncomplete) || result.Stack("b").Outcome != deployment.Deferred || len(s.cloud.Inventory()) != 1 {
		t.Errorf("%v, and %d resources", err, len(s.cloud.Inventory()))
	}
}

// fickle adds another resource on each run.
type fickle struct{ runs *int }

func (f fickle) Transform(_ context.Context, req transform.Request) (transform.Response, error) {
	*f.runs++
	resources := req.Fragment.Get("Resources")
	return transform.Response{Fragment: req.Fragment.With("Resources", resources.With(fmt.Sprint("Extra", *f.runs), resources.Get("P")))}, nil
}

func TestAFailureHoldsBackThoseThatNeedIt(t *testing.T) {
	s := newSite(t, sim.WithFault(sim.Fault{Times: 1, When: func(r provider.Request) bool { return r.Stack.Name == "b" }}))
	stacks := []deployment.Stack{source("a", "x"), reader("b", "!ImportValue a"), reader("c", "!ImportValue b"), reader("d", "!ImportValue a")}
	_, outcomes, err := s.deploy(stacks...)
	if outcomes != "a applied; b failed; c blocked; d applied" || !errors.As(err, new(*execute.Error)) {
		t.Errorf("%s: %v", outcomes, err)
	}
	s.expect("a; b add; c add; d", stacks...)
}

func TestAStalePlanIsRefused(t *testing.T) {
	s, b := newSite(t), reader("b", "!Ref In", "In=a.Id")
	s.expect("", source("a", "x"))
	stacks := []deployment.Stack{source("a", "x"), b}
	plan := s.plan(stacks...)
	s.expect("", source("a", "y"))
	if _, err := s.of(stacks).Apply(t.Context(), plan, nil); !errors.Is(err, execute.ErrStale) {
		t.Errorf("%v, want ErrStale", err)
	}
}

func TestRefreshReachesDownstream(t *testing.T) {
	s, stacks := newSite(t), []deployment.Stack{source("a", "x"), reader("b", "!Ref In", "In=a.Id")}
	s.expect("", stacks...)
	must(0, s.cloud.Remove(t.Context(), s.cloud.Find("Vpc")[0]))
	d := s.of(stacks, deployment.WithRefresh())
	plan := must(d.Plan(t.Context()))
	if must(d.Apply(t.Context(), plan, nil)); outline(plan) != "a add; b replace" || must(d.Plan(t.Context())).HasChanges() {
		t.Errorf("the plan was %s", outline(plan))
	}
}

func TestIndependentStacksRunInParallel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start, events := newSite(t, sim.WithLatency(time.Second)), time.Now(), 0
		d := s.of([]deployment.Stack{source("a", "x"), source("b", "x"), reader("c", "!ImportValue a"), reader("d", "!ImportValue a")},
			deployment.WithEvents(func(string, state.Event) { events++ }))
		if must(d.Apply(t.Context(), must(d.Plan(t.Context())), nil)); time.Since(start) != 2*time.Second || events == 0 {
			t.Errorf("it took %v, with %d events", time.Since(start), events)
		}
	})
}

func TestResume(t *testing.T) {
	lost := sim.Fault{Times: 1, After: true, Err: provider.NetworkFailure}
	s, stacks := newSite(t, sim.WithFault(lost)), []deployment.Stack{source("a", "x"), reader("b", "!ImportValue a")}
	d := s.of(stacks, deployment.WithApplyOptions(execute.WithRetries(1, 0)))
	_, interrupted := d.Apply(t.Context(), must(d.Plan(t.Context())), nil)
	if _, err := d.Plan(t.Context()); !errors.Is(interrupted, execute.ErrInterrupted) || !errors.Is(err, execute.ErrUnfinished) {
		t.Fatalf("%v, and then %v", interrupted, err)
	}
	must(0, d.Resume(t.Context()))
	s.expect("a; b add", stacks...)
}

// TestRandomDeployments joins stacks in every way, in any order, and changes what they start from.
func TestRandomDeployments(t *testing.T) {
	for seed := range 25 {
		dice, s := rand.New(rand.NewPCG(uint64(seed), 5)), newSite(t)
		stacks := []deployment.Stack{source("s0", "x"), source("s1", "x")}
		for i := 2; i < 8; i++ {
			name, from := fmt.Sprint("s", i), fmt.Sprint("s", dice.IntN(i))
			way := dice.IntN(4 - seed%2)
			stacks = append(stacks, []deployment.Stack{
				reader(name, "!Ref In", "In="+from+".Id"),
				reader(name, "{Fn::GetStackOutput: {OutputName: Id, StackName: "+from+"}}"),
				stack(name, `
Conditions: {Odd: !Equals [!Ref In, x]}
Resources: {A: {Type: AWS::SQS::Queue, Condition: Odd}, B: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref In}}}
Outputs: {Id: {Value: !Ref B, Export: {Name: !Ref AWS::StackName}}}`, "In="+from+".Id"),
				reader(name, "!ImportValue "+from),
			}[way])
		}
		dice.Shuffle(len(stacks), func(i, j int) { stacks[i], stacks[j] = stacks[j], stacks[i] })
		if first, second := outline(s.plan(stacks...)), outline(s.plan(stacks...)); first != second {
			t.Errorf("seed %d: two plans differ: %s and %s", seed, first, second)
		}
		if s.expect("", stacks...); seed%2 == 1 { // these import nothing, so every value can change
			stacks[slices.IndexFunc(stacks, func(s deployment.Stack) bool { return s.Name == "s0" })] = source("s0", "y")
			s.expect("", stacks...)
		}
		must(s.of(stacks).Apply(t.Context(), must(s.of(stacks).Destroy(t.Context())), nil))
		if left := s.cloud.Inventory(); len(left) > 0 {
			t.Errorf("seed %d: %v are left", seed, left)
		}
	}
}

// BenchmarkPlan compares 100 stacks of 100 resources, each importing from the one before so that none can be planned
// beside another, with the sum of their separate plans. Both sides load the state and keep the plans.
func BenchmarkPlan(b *testing.B) {
	var stacks []deployment.Stack
	for i := range 100 {
		text, from := "Resources:\n", fmt.Sprint("!ImportValue s", i-1)
		if i == 0 {
			from = "none"
		}
		for j := range 100 {
			text += fmt.Sprintf("  P%d: {Type: AWS::SSM::Parameter, Properties: {Type: String, Value: %s}}\n", j, from)
			from = fmt.Sprintf(`!Sub "${P%d}-${AWS::Region}"`, j)
		}
		stacks = append(stacks, stack(fmt.Sprint("s", i), text+"Outputs: {Id: {Value: !Ref P99, Export: {Name: !Ref AWS::StackName}}}"))
	}
	slices.Reverse(stacks)
	s := newSite(b)
	exports, providers := preproc.Account{Exports: map[string]string{}}, s.cloud.Registry()
	compare := func(b *testing.B) {
		var together, apart time.Duration
		for b.Loop() {
			together += timed(func() { s.plan(stacks...) })
			apart += timed(func() {
				plans := make([]*describe.Plan, len(stacks))
				for i, one := range stacks {
					plans[i] = must(describe.Deploy(b.Context(), must(s.store.Load(b.Context(), one.Name)), one.Template,
						describe.WithLookup(exports), describe.WithSchemas(providers), describe.WithStack(state.Identity{Name: one.Name})))
				}
				runtime.KeepAlive(plans)
			})
		}
		b.ReportMetric(together.Seconds()*1000/float64(b.N), "ms/deployment")
		b.ReportMetric(together.Seconds()/apart.Seconds(), "x-separate")
	}
	for _, one := range stacks {
		exports.Exports[one.Name] = "some-id"
	}
	b.Run("new", compare)
	s.expect("", stacks...)
	for _, one := range stacks {
		id, _ := must(s.store.Load(b.Context(), one.Name)).Output("Id")
		exports.Exports[one.Name] = id.Value.Text()
	}
	b.Run("deployed", compare)
}

// timed runs f on a clean heap, so that neither side of a comparison collects the other's garbage.
func timed(f func()) time.Duration {
	runtime.GC()
	start := time.Now()
	f()
	return time.Since(start)
}

func Example() {
	ctx := context.Background()
	network, _ := template.Parse("network.yaml", []byte(`
Resources: {Vpc: {Type: AWS::EC2::VPC}}
Outputs: {VpcId: {Value: !Ref Vpc}}`))
	app, _ := template.Parse("app.yaml", []byte(`
Parameters: {Vpc: {Type: String}}
Resources: {Subnet: {Type: AWS::EC2::Subnet, Properties: {VpcId: !Ref Vpc}}}`))

	d, _ := deployment.New(store.Memory(), []deployment.Stack{
		{Name: "app", Template: app, Inputs: map[string]deployment.Output{"Vpc": {Stack: "network", Name: "VpcId"}}},
		{Name: "network", Template: network},
	})
	plan, _ := d.Plan(ctx)
	fmt.Println(plan.Stack("app").Plan.Resource("Subnet").After.Properties)

	result, _ := d.Apply(ctx, plan, nil)
	for _, s := range result.Stacks {
		fmt.Println(s.Name, s.Outcome)
	}
	// Output:
	// {"VpcId": ${stack:network.VpcId}}
	// network applied
	// app applied
}
