package execute_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

var serial = execute.WithParallelism(1)

// pair is a template in which B reads A. The arguments are A's create-only and updatable values, and more of its keys.
func pair(fixed, free string, more ...string) string {
	return fmt.Sprintf(`Resources:
	  A: {Type: Test::Gen::Disk, Properties: {Fixed: %s, Free: %s}, %s}
	  B: {Type: AWS::SNS::Topic, Properties: {DisplayName: !Ref A}}
	`, fixed, free, strings.Join(more, ", "))
}

const other = "Resources: {Other: {Type: AWS::SQS::Queue}}"

func TestUpdates(t *testing.T) {
	solo := func(text string) string { return strings.Replace(text, "Disk", "Solo", 1) }
	for _, tc := range []struct{ name, before, after, calls, left string }{
		{"no change", pair("a", "a"), pair("a", "a"), "", "A B"},
		{"in place", pair("a", "a"), pair("a", "b"), "update A", "A B"},
		{"metadata needs no call", pair("a", "a"), pair("a", "a", "Metadata: {K: v}"), "", "A B"},
		{"replacement", pair("a", "a"), pair("b", "a"), "create A, update B, delete A", "A B"},
		{"delete first", solo(pair("a", "a")), solo(pair("b", "a")), "delete A, create A, update B", "A B"},
		{"retained on replacement", pair("a", "a"), pair("b", "a", "UpdateReplacePolicy: Retain"), "create A, update B", "A A B"},
		{"retained even if the type deletes first", solo(pair("a", "a")), solo(pair("b", "a", "UpdateReplacePolicy: Retain")),
			"create A, update B", "A A B"},
		{"snapshot on replacement", pair("a", "a"), pair("b", "a", "UpdateReplacePolicy: Snapshot"),
			"create A, update B, snapshot A, delete A", "A B"},
		{"one policy does not stand in for the other", pair("a", "a", "DeletionPolicy: Retain"), pair("b", "a", "DeletionPolicy: Retain"),
			"create A, update B, delete A", "A B"},
		{"removal, dependents first", pair("a", "a"), other, "create Other, delete B, delete A", "Other"},
		{"retained on removal", pair("a", "a", "DeletionPolicy: RetainExceptOnCreate"), other, "create Other, delete B", "A Other"},
		{"snapshot on removal", pair("a", "a", "DeletionPolicy: Snapshot"), other, "create Other, delete B, snapshot A, delete A", "Other"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			w := newWorld(t)
			w.ends(state.CreateComplete, w.plan(tc.before))
			w.ends(state.UpdateComplete, w.plan(tc.after), serial)
			w.equal(w.calls(), tc.calls)
			w.equal(w.existing(), tc.left)
			w.equal(w.plan(tc.after).HasChanges(), false)
		})
	}
}

func TestEventsOfAReplacement(t *testing.T) {
	w, noon := newWorld(t), time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	const topic = "Resources: {T: {Type: AWS::SNS::Topic, Properties: {TopicName: %s}}}"
	var got []string
	opts := []execute.Option{execute.WithClock(func() time.Time { return noon }), execute.WithEvents(func(e state.Event) {
		if id := e.PhysicalID.String(); e.Address != "" && e.Time.Equal(noon) {
			got = append(got, fmt.Sprintf("%s %s %v", e.Status, id[strings.LastIndex(id, ":")+1:], e.Properties.Get("TopicName")))
		}
	})}
	w.ends(state.CreateComplete, w.plan(fmt.Sprintf(topic, "one")), opts...)
	w.ends(state.UpdateComplete, w.plan(fmt.Sprintf(topic, "two")), opts...)
	w.equal(got, []string{
		"CREATE_IN_PROGRESS (none) one", "CREATE_IN_PROGRESS one one", "CREATE_COMPLETE one one",
		"UPDATE_IN_PROGRESS one two", "UPDATE_IN_PROGRESS two two", "UPDATE_COMPLETE two two",
		"DELETE_IN_PROGRESS one (none)", "DELETE_COMPLETE one (none)",
	})
	w.ends(state.DeleteComplete, w.destruction())
	history, err := w.store.Events(t.Context(), "demo")
	w.equal([]any{len(history), history[0], err}, "[17 demo CREATE_IN_PROGRESS: User Initiated <nil>]")
}

func TestRecordsAreBroughtUpToDate(t *testing.T) {
	w := newWorld(t)
	const text = "Resources: {A: {Type: AWS::SQS::Queue%s}, B: {Type: AWS::SQS::Queue}}"
	first := w.ends(state.CreateComplete, w.plan(fmt.Sprintf(text, "")))
	w.ends(state.UpdateComplete, w.plan(fmt.Sprintf(text, ", DependsOn: B")))
	w.equal(w.calls(), "")
	w.equal(first.State.Resource("A").Dependencies, "[]")
	w.ends(state.DeleteComplete, w.destruction(), serial)
	w.equal(w.calls(), "delete A, delete B")
}

func TestStackTagsReachResources(t *testing.T) {
	w, tags := newWorld(t), map[string]string{"team": "a"}
	w.ends(state.CreateComplete, w.plan(pair("a", "a")))
	w.ends(state.UpdateComplete, w.plan(pair("a", "a"), describe.WithTags(tags)))
	w.equal(w.calls(), "update B")
	w.equal(w.cloud.Find("B")[0].StackTags, tags)
}

func TestFailuresFoundWhileExecuting(t *testing.T) {
	const queue = "Resources: {Q: {Type: AWS::SQS::Queue}"
	for text, want := range map[string]string{
		queue + "}\nOutputs: {O: {Value: !GetAtt Q.Nope}}": "demo ROLLBACK_IN_PROGRESS: [Error] /Outputs/O/Value/Fn::GetAtt: " +
			"Resource type AWS::SQS::Queue does not support attribute {Nope}. Rollback requested by user.\n",
		queue + ", T: {Type: AWS::SNS::Topic, Properties: {DisplayName: !ImportValue x}}}": "T CREATE_FAILED: No export named x found",
		queue + ", P: {Type: AWS::SSM::Parameter, Properties: {Value: v}}}": "demo ROLLBACK_IN_PROGRESS: " +
			"The following resource(s) failed to create: [P]. Rollback requested by user.\n",
	} {
		w := newWorld(t)
		w.saw(w.ends(state.RollbackComplete, w.plan(text)), want)
		w.equal(w.existing(), "")
		w.ends(state.CreateComplete, w.plan(other))
	}
}

func TestThePlanIsTheUpperBound(t *testing.T) {
	for _, tc := range []struct {
		name, after string
		forge       func(*describe.Resource)
	}{
		{"no update", pair("a", "b"), func(r *describe.Resource) { r.Action = describe.Unchanged }},
		{"no replacement", pair("b", "a"), func(r *describe.Resource) { r.Action = describe.Update }},
		{"no removal", "Resources: {B: {Type: AWS::SNS::Topic}}", func(r *describe.Resource) { r.Action = describe.Unchanged }},
		{"known values hold", pair("a", "b"), func(r *describe.Resource) {
			r.After.Properties = r.After.Properties.With("Free", value.String("c"))
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			w := newWorld(t)
			w.ends(state.CreateComplete, w.plan(pair("a", "a")))
			plan := w.plan(tc.after)
			tc.forge(plan.Resource("A"))
			if _, err := w.apply(plan); !errors.Is(err, execute.ErrUnplanned) || strings.Contains(w.calls(), " A") {
				t.Errorf("%v, after the calls %q", err, w.calls())
			}
		})
	}
}

func TestStackPolicy(t *testing.T) {
	policy := describe.WithStackPolicy(value.String(`{"Statement": [
		{"Effect": "Allow", "Action": "Update:*", "Principal": "*", "Resource": "*"},
		{"Effect": "Deny", "NotAction": "Update:Modify", "Principal": "*", "Resource": "LogicalResourceId/A"}]}`))
	w := newWorld(t)
	w.ends(state.CreateComplete, w.plan(pair("a", "a"), policy))
	w.saw(w.ends(state.UpdateRollbackComplete, w.plan(pair("b", "a"))), "A UPDATE_FAILED: Action denied by stack policy: "+
		"Statement [#2] does not allow [Update:Replace] for resource [LogicalResourceId/A];")
	w.saw(w.ends(state.UpdateRollbackComplete, w.plan(other)), "does not allow [Update:Delete]")
	w.equal(w.existing(), "A B")
	w.ends(state.UpdateComplete, w.plan(pair("a", "b")))
}

func TestExports(t *testing.T) {
	exporter := func(v string) string { return other + "\nOutputs: {O: {Value: " + v + ", Export: {Name: x}}}" }
	w := newWorld(t)
	early := w.planOf("user", "Resources: {T: {Type: AWS::SNS::Topic, Properties: {DisplayName: !ImportValue x}}}")
	w.ends(state.CreateComplete, w.plan(exporter("one")))
	user := w.ends(state.CreateComplete, early).State // the import is looked up again
	w.equal([]any{user.Imports, w.cloud.Find("T")[0].Properties}, `[[x] {"DisplayName": "one"}]`)

	w.saw(w.ends(state.UpdateRollbackComplete, w.plan(exporter("two"))), "Export x cannot be updated as it is in use by user")
	w.saw(w.ends(state.UpdateRollbackComplete, w.plan(other)), "Export x cannot be deleted as it is in use by user")
	w.saw(w.ends(state.RollbackComplete, w.planOf("rival", exporter("one"))), "Export with name x is already exported by stack demo")
	if _, err := w.apply(w.destruction()); !errors.Is(err, execute.ErrExportInUse) {
		t.Errorf("destroying the exporter: %v", err)
	}
	w.ends(state.UpdateComplete, w.planOf("user", other))
	w.ends(state.UpdateComplete, w.plan(exporter("two")))
}

func TestNestedStacksCleanUpLast(t *testing.T) {
	const parent = `Resources:
	  Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml}}
	  Reader: {Type: AWS::SNS::Topic, Properties: {DisplayName: !GetAtt Child.Outputs.Id}}`
	w := newWorld(t)
	child := func(fixed string) {
		w.files["child.yaml"] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(pair(fixed, "a"), "\t", "") + "Outputs: {Id: {Value: !Ref A}}")}
	}
	child("a")
	original := w.ends(state.CreateComplete, w.plan(parent)).State.Resource("Child", "A")
	child("b")
	w.cloud.Fail(sim.Fault{LogicalID: "Reader", Times: 1})
	result := w.ends(state.UpdateRollbackComplete, w.plan(parent))
	w.equal(w.calls(), "create A, update B, update Reader, update B, update Reader, delete A")
	w.equal(result.State.Resource("Child", "A"), original)
	w.equal(result.State.Resource("Child").Child.Status, state.UpdateRollbackComplete)

	w.saw(w.ends(state.UpdateComplete, w.plan(parent)), "Child/A DELETE_COMPLETE")
	w.equal(w.calls(), "create A, update B, update Reader, delete A")
	w.ends(state.DeleteComplete, w.destruction())
	w.equal(w.calls(), "delete Reader, delete B, delete A")
}

func TestCustomResourceWithANewID(t *testing.T) {
	w := newWorld(t)
	var requests []string
	var err error
	w.providers, err = w.providers.With(provider.CustomRoutes(provider.Lambda(
		func(_ context.Context, req provider.CustomRequest) (string, map[string]any, error) {
			requests = append(requests, req.RequestType+" "+req.PhysicalResourceID)
			return fmt.Sprint(req.ResourceProperties["Name"]), nil, nil
		}))...)
	w.must(err)
	const text = "Resources: {C: {Type: Custom::Thing, Properties: {ServiceToken: t, Name: %s}}}"
	w.ends(state.CreateComplete, w.plan(fmt.Sprintf(text, "one")))
	w.ends(state.UpdateComplete, w.plan(fmt.Sprintf(text, "two")))
	w.equal(requests, "[Create  Update one Delete one]")
	w.saw(w.ends(state.UpdateRollbackComplete, w.plan(fmt.Sprintf(text, "two")+"\nOutputs: {O: {Value: !GetAtt C.X}}")),
		"Vendor response doesn't contain X attribute")
}

func TestSecureReferencesAreOnlyForTheCall(t *testing.T) {
	const text = `Resources:
	  P: {Type: AWS::SSM::Parameter, Properties: {Type: String, Value: "{{resolve:secretsmanager:db}}", Name: "{{resolve:secretsmanager:db}}"}}
	Outputs: {O: {Value: !GetAtt P.Value}}`
	w, account := newWorld(t), execute.WithLookup(preproc.Account{Secrets: map[string]string{"db": "hunter2"}})
	w.cloud.Fail(sim.Fault{Times: 1, After: true, Err: errors.New("hunter2 is too weak")})
	failed := w.ends(state.RollbackComplete, w.plan(text), account)
	w.saw(failed, "P CREATE_FAILED: **** is too weak")
	result := w.ends(state.CreateComplete, w.plan(text), account)
	w.equal(w.cloud.Find("P")[0].Properties.Get("Value").Text(), "hunter2")
	w.equal(result.State.Resource("P").Inputs.Properties.Get("Value"), "{{resolve:secretsmanager:db}}")
	if shown := fmt.Sprintf("%+v %+v %+v %s", failed, result, result.State, w.disk.written); strings.Contains(shown, "hunter2") {
		t.Errorf("the secret shows in %s", shown)
	}
	w.equal(w.plan(text).HasChanges(), false)
	w.ends(state.DeleteComplete, w.destruction())
	w.equal(w.existing(), "")
	w.ends(state.RollbackComplete, w.plan(text), execute.WithLookup(preproc.Account{Complete: true}))
}

func TestSecretsWrittenInTheTemplateAreSealed(t *testing.T) {
	w := newWorld(t)
	w.files["child.yaml"] = &fstest.MapFile{Data: []byte(other + "\nParameters: {P: {Type: String, NoEcho: true}}")}
	const text = `Parameters: {P: {Type: String, NoEcho: true, Default: hunter1}}
	Resources:
	  User: {Type: AWS::IAM::User, Properties: {LoginProfile: {Password: hunter2}}}
	  Child: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml, Parameters: {P: hunter3}}}`
	w.ends(state.CreateComplete, w.plan(text))
	if i := strings.Index(string(w.disk.written), "hunter"); i >= 0 {
		t.Errorf("a secret was written: %s", w.disk.written[max(i-200, 0):i+7])
	}
	w.equal(w.plan(text).HasChanges(), false)
}

func TestHooks(t *testing.T) {
	no := errors.New("not today")
	onB := func(address string) error { return map[string]error{"B": no}[address] }
	for calls, hooks := range map[string]execute.Hooks{
		"": {BeforeOperation: func(_ context.Context, _ state.Identity, changes []provider.Change) error {
			return onB(changes[1].LogicalID)
		}},
		"create A, delete A": {BeforeResource: func(_ context.Context, address string, _ provider.Change) error { return onB(address) }},
		"create A, update B, update B, delete A": {
			AfterResource: func(_ context.Context, _ string, _ provider.Change, r *state.Resource) error { return onB(r.LogicalID) },
		},
		"create A, update B, update B, delete A ": {AfterOperation: func(context.Context, *state.Stack) error { return no }},
	} {
		w := newWorld(t)
		before := w.ends(state.CreateComplete, w.plan(pair("a", "a"))).State
		result, err := w.apply(w.plan(pair("b", "a")), execute.WithHooks(hooks))
		w.equal([]bool{errors.Is(err, execute.ErrVetoed), errors.Is(err, no)}, "[true true]")
		w.equal(w.calls(), strings.TrimSpace(calls))
		w.equal(result.State.Resources, before.Resources)
	}
}

func TestParallelism(t *testing.T) {
	for workers, want := range map[int]time.Duration{1: 40 * time.Second, 2: 20 * time.Second, 100: 10 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			w, start := newWorld(t, sim.WithLatency(time.Second)), time.Now()
			w.ends(state.CreateComplete, w.plan(chains(40, 10)), execute.WithParallelism(workers))
			w.equal(time.Since(start), want)
		})
	}
}

func TestProgressIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reports atomic.Int32
		w := newWorld(t, sim.WithPolls(3, time.Minute))
		result := w.ends(state.CreateComplete, w.plan(other), execute.WithProgress(func(string, string) { reports.Add(1) }))
		w.equal(reports.Load(), 3)
		w.equal(result.Events[3].Time.Sub(result.Events[2].Time), 3*time.Minute) // its id is known from the first answer
	})
}

// A refresh, a move or an import hands over a plan whose prior state is not the stored one.
func TestAnEditedPriorState(t *testing.T) {
	for mode, calls := range map[describe.Mode]string{describe.ModeNormal: "create B", "refresh-only": ""} {
		w := newWorld(t)
		plan := w.plan(pair("a", "a"))
		w.ends(state.CreateComplete, plan)
		w.must(w.cloud.Remove(t.Context(), w.cloud.Find("B")[0]))
		deployed := w.state()
		readings, err := execute.Refresh(t.Context(), deployed, w.options()...)
		w.must(err)
		plan, err = describe.Deploy(t.Context(), deployed, plan.Root.Template, describe.WithSchemas(w.providers),
			describe.WithReadings(readings))
		w.must(err)
		plan.Mode = mode
		_, err = w.apply(plan)
		w.equal([]any{err, w.calls(), w.state().Revision, len(w.state().Resources)}, []any{nil, calls, 2, len(w.cloud.Inventory())})
	}
}

func TestWithNoOptionsEachApplyGoesOnFromTheLast(t *testing.T) {
	var deployed *state.Stack
	w, ids := newWorld(t), map[string]bool{}
	for _, step := range [][2]string{{"a", "a"}, {"b", "a"}, {"b", "b"}, {"c", "b"}} {
		plan, err := describe.Deploy(t.Context(), deployed, w.plan(pair(step[0], step[1])).Root.Template, describe.WithSchemas(w.providers))
		w.must(err)
		result, err := execute.Apply(t.Context(), plan)
		w.must(err)
		deployed = result.State
		ids[deployed.Resource("A").PhysicalID] = true
	}
	w.equal([]any{len(ids), deployed.Deposed}, "[3 []]")
}

func TestAReaderGetsTheNewValueOfAnSSMParameter(t *testing.T) {
	w := newWorld(t)
	ssm := preproc.LookupFunc(func(_ context.Context, q intrinsic.Query) (value.Value, error) {
		if held := w.cloud.Find("P"); q.Kind == intrinsic.QuerySSM && len(held) > 0 {
			return held[0].Properties.Get("Value"), nil
		}
		return value.Value{}, nil
	})
	deploy := func(want state.Status, v string) {
		w.ends(want, w.plan(`Resources:
		  P: {Type: AWS::SSM::Parameter, Properties: {Type: String, Value: `+v+`}}
		  T: {Type: AWS::SNS::Topic, Properties: {DisplayName: !Sub "{{resolve:ssm:${P}}}"}}`,
			describe.WithLookup(ssm)), execute.WithLookup(ssm))
		w.equal(w.cloud.Find("T")[0].Properties.Get("DisplayName"), v)
	}
	deploy(state.CreateComplete, "one")
	deploy(state.UpdateComplete, "two")
}

func TestTheLimitsSpanAllTheResourcesOfAnApply(t *testing.T) {
	text := "Resources:\n  R0: {Type: AWS::SSM::Parameter, Properties: {Type: String, Value: " + strings.Repeat("x", 1<<20) + "}}\n"
	for i := range 300 {
		text += fmt.Sprintf("  R%d: {Type: AWS::SSM::Parameter, Properties: {Type: String, Value: !GetAtt R%d.Value}}\n", i+1, i)
	}
	w := newWorld(t)
	result, err := execute.Apply(t.Context(), w.plan(text))
	if !errors.Is(err, template.ErrLimit) || result.State.Status != state.RollbackComplete {
		t.Errorf("got %.200v", err)
	}
}
