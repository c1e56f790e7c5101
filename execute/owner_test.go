package execute_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
)

// brisk keeps the tries of a clean-up from taking time.
var brisk = execute.WithRetries(0, time.Nanosecond)

func queueNamed(name string, more ...string) string {
	return "Resources:\n  Q: {Type: AWS::SQS::Queue, Properties: {QueueName: " + name + "}, " + strings.Join(more, ", ") + "}\n"
}

// withLeftover returns a world whose stack has the queue b, and has deposed the queue a, which was then deleted outside.
func withLeftover(t *testing.T) *world {
	w := newWorld(t, sim.WithFault(sim.Fault{Op: provider.OpDelete, Times: 3}))
	w.ends(state.CreateComplete, w.plan(queueNamed("a")))
	old := w.cloud.Find("Q")[0]
	w.ends(state.UpdateComplete, w.plan(queueNamed("b")), brisk)
	w.must(w.cloud.Remove(t.Context(), old))
	w.equal(len(w.state().Deposed), 1)
	return w
}

func TestADeposedIDThatIsLiveAgainIsNotDeleted(t *testing.T) {
	t.Run("in its stack", func(t *testing.T) {
		w := withLeftover(t)
		w.ends(state.UpdateComplete, w.plan(queueNamed("a")))
		w.equal(w.cloud.Find("Q")[0].Properties, `{"QueueName": "a"}`)
	})
	t.Run("in a nested stack", func(t *testing.T) {
		w := withLeftover(t)
		w.files["child.yaml"] = &fstest.MapFile{Data: []byte(queueNamed("a"))}
		w.ends(state.UpdateComplete, w.plan(queueNamed("b")+"  C: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml}}"))
		w.equal([]any{w.calls(), w.state().Deposed}, "[create Q []]")
	})
	t.Run("in another stack", func(t *testing.T) {
		w := withLeftover(t)
		w.ends(state.CreateComplete, w.planOf("other", queueNamed("a")))
		w.ends(state.DeleteComplete, w.destruction())
		w.equal(w.existing(), "Q")
	})
	t.Run("and is retained by a destroy", func(t *testing.T) {
		w := withLeftover(t)
		w.cloud.Fail(sim.Fault{LogicalID: "T"})
		w.ends(state.UpdateFailed, w.plan(queueNamed("b")+"  T: {Type: AWS::SNS::Topic}\n"+
			"  Kept: {Type: AWS::SQS::Queue, Properties: {QueueName: a}, DeletionPolicy: Retain}"), execute.WithoutRollback())
		w.ends(state.DeleteComplete, w.destruction())
		w.equal(w.existing(), "Kept")
	})
}

func TestACleanUpTriesThreeTimes(t *testing.T) {
	w := newWorld(t, sim.WithFault(sim.Fault{Op: provider.OpDelete, Times: 2}))
	w.ends(state.CreateComplete, w.plan(pair("a", "a")))
	result := w.ends(state.UpdateComplete, w.plan(pair("b", "a", "UpdateReplacePolicy: Snapshot")), brisk)
	w.equal(w.calls(), "create A, update B, snapshot A, delete A, delete A, delete A")
	w.equal([]any{result.Failures, result.State.Deposed, strings.Count(lines(result.Events), "A DELETE_FAILED")}, "[[] [] 2]")
}

func TestGivingUpOnWhatIsDeposed(t *testing.T) {
	w := newWorld(t, sim.WithFault(sim.Fault{Op: provider.OpDelete, Times: 3}))
	w.ends(state.CreateComplete, w.plan(pair("a", "a")))
	if _, err := w.apply(w.plan(pair("b", "a")), execute.WithSkip("A")); err == nil {
		t.Error("a resource that had not failed was skipped")
	}
	w.ends(state.UpdateComplete, w.plan(pair("b", "a")), brisk)

	w.cloud.Fail(sim.Fault{LogicalID: "A", Op: provider.OpUpdate, After: true, Times: 1})
	w.ends(state.UpdateRollbackComplete, w.plan(pair("b", "b")), execute.WithSkip("A"))
	w.equal(w.calls(), "update A, update A") // its live namesake is still rolled back

	w.ends(state.UpdateComplete, w.plan(pair("c", "a")), execute.WithSkip("A"))
	w.equal([]any{w.calls(), w.existing(), w.state().Deposed}, "[create A, update B, delete A A A B []]")
}

func TestAPlanForANamesakeIsStale(t *testing.T) {
	for name, text := range map[string]string{
		"other resources":  other,
		"more resources":   pair("a", "a") + "  C: {Type: AWS::SQS::Queue}",
		"other properties": pair("a", "b"),
		"another policy":   pair("a", "a", "DeletionPolicy: Retain"),
	} {
		staging, production := newWorld(t), newWorld(t)
		staging.ends(state.CreateComplete, staging.plan(pair("a", "a")))
		production.ends(state.CreateComplete, production.plan(text))
		if _, err := production.apply(staging.destruction()); !errors.Is(err, execute.ErrStale) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// slowDisk takes time over each append, so that operations overlap.
type slowDisk struct{ store.Backend }

type slowLock struct{ store.Lock }

func (d slowDisk) Lock(ctx context.Context, stack string) (store.Lock, error) {
	l, err := d.Backend.Lock(ctx, stack)
	return slowLock{l}, err
}

func (l slowLock) Append(ctx context.Context, file string, data []byte) error {
	time.Sleep(time.Second)
	return l.Lock.Append(ctx, file, data)
}

func (l slowLock) Write(ctx context.Context, file string, data []byte) error {
	time.Sleep(time.Second)
	return l.Lock.Write(ctx, file, data)
}

func TestOfStacksThatRaceForAnExportOneGetsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w, backend := newWorld(t), slowDisk{store.Memory().Backend()}
		shared := store.New(backend, nil)
		var racing sync.WaitGroup
		errs := make([]error, 4)
		for i, s := range []*store.Store{shared, shared, store.New(backend, nil), store.New(backend, nil)} {
			plan := w.planOf(string(rune('a'+i)), other+"\nOutputs: {O: {Value: v, Export: {Name: x}}}")
			racing.Go(func() { _, errs[i] = execute.Apply(t.Context(), plan, w.options(execute.WithStore(s))...) })
		}
		racing.Wait()
		w.equal([]any{strings.Count(errors.Join(errs...).Error(), "already exported"), w.existing()}, "[3 Other]")
	})
}

func TestOfAnImporterAndTheDeletionOfItsExporterOneIsRefused(t *testing.T) {
	for _, lag := range []time.Duration{-time.Minute, -time.Millisecond, time.Millisecond, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t, sim.WithLatency(10*time.Second))
			w.store = store.New(slowDisk{w.store.Backend()}, nil)
			w.ends(state.CreateComplete, w.plan(other+"\nOutputs: {O: {Value: v, Export: {Name: x}}}"))
			user := w.planOf("user", "Resources: {T: {Type: AWS::SNS::Topic, Properties: {DisplayName: !ImportValue x}}}")
			destruction := w.destruction()
			var racing sync.WaitGroup
			var importing, deleting error
			racing.Go(func() {
				time.Sleep(lag)
				_, importing = execute.Apply(t.Context(), user, w.options()...)
			})
			time.Sleep(-lag)
			_, deleting = execute.Apply(t.Context(), destruction, w.options()...)
			racing.Wait()
			if lag < 0 && (importing != nil || !errors.Is(deleting, execute.ErrExportInUse)) ||
				lag > 0 && (deleting != nil || !errors.Is(importing, execute.ErrStale)) {
				t.Errorf("with the importer %v later: importing gave %v, and deleting %v", lag, importing, deleting)
			}
		})
	}
}

func TestAnImportWhoseNameIsSecretHoldsItsExport(t *testing.T) {
	w := newWorld(t)
	w.ends(state.CreateComplete, w.plan(other+"\nOutputs: {O: {Value: v, Export: {Name: hush}}}"))
	user := w.ends(state.CreateComplete, w.planOf("user", `Parameters: {Name: {Type: String, NoEcho: true}}
	Resources: {T: {Type: AWS::SNS::Topic, Properties: {DisplayName: {Fn::ImportValue: !Ref Name}}}}`,
		describe.WithParameters(map[string]string{"Name": "hush"}))).State
	w.equal([]any{strings.Contains(user.Imports[0], "hush"), user.RevealImports()}, "[false [hush]]")
	if _, err := w.apply(w.destruction()); !errors.Is(err, execute.ErrExportInUse) {
		t.Errorf("destroying the exporter: %v", err)
	}
}

func TestImportsHaveTheirOwnEvents(t *testing.T) {
	e := newEstate(t)
	result, err := execute.Apply(t.Context(), e.plan(importStack, e.plantBucket("Enabled")), e.options()...)
	e.check(err)
	e.expect("events", result.Events[:5], "[demo IMPORT_IN_PROGRESS: User Initiated Logs IMPORT_IN_PROGRESS "+
		"Logs IMPORT_COMPLETE demo IMPORT_COMPLETE demo UPDATE_IN_PROGRESS: User Initiated]")
}

func TestSettlingAFailedStackIsAChange(t *testing.T) {
	w := newWorld(t, sim.WithFault(sim.Fault{LogicalID: "Q"}))
	const topic = "  T: {Type: AWS::SNS::Topic}"
	w.ends(state.CreateFailed, w.plan(queueNamed("a")+topic), execute.WithoutRollback())
	plan := w.plan("Resources:\n" + topic)
	w.equal(plan.HasChanges(), true)
	w.ends(state.UpdateComplete, plan)
}

func TestAStateFileThatIsGoneIsDamage(t *testing.T) {
	w, dir := newWorld(t), t.TempDir()
	w.store = store.Dir(dir, nil)
	w.ends(state.CreateComplete, w.plan(other))
	w.must(os.Remove(filepath.Join(dir, "demo", "state.json")))
	if _, err := w.store.Load(t.Context(), "demo"); !errors.Is(err, state.ErrDamaged) || !strings.Contains(err.Error(), "state.json") {
		t.Error(err)
	}
}

func TestAHostedRotationGoesToAProviderAsAWhole(t *testing.T) {
	const text = `Transform: AWS::SecretsManager-2020-07-23
	Resources:
	  S: {Type: AWS::SecretsManager::Secret}
	  R:
	    Type: AWS::SecretsManager::RotationSchedule
	    Properties: {SecretId: !Ref S, HostedRotationLambda: {RotationType: MySQLSingleUser}}`
	e, w := newEstate(t), newWorld(t)
	e.store = w.store
	plan := func(text string) *describe.Plan { return e.plan(strings.ReplaceAll(text, "\t", "")) }
	w.ends(state.CreateComplete, plan(text))
	w.equal([]any{w.existing(), plan(text).HasChanges()}, "[R RHostedRotationLambda S false]")
	w.ends(state.UpdateComplete, plan(strings.Replace(text, "Single", "Multi", 1)))
	w.ends(state.DeleteComplete, w.destruction())
	w.equal(w.existing(), "")
}

func TestAStackThatFailedHalfWayHoldsItsImports(t *testing.T) {
	w := newWorld(t, sim.WithFault(sim.Fault{LogicalID: "Q"}))
	w.ends(state.CreateComplete, w.plan(other+"\nOutputs: {O: {Value: v, Export: {Name: x}}}"))
	user := queueNamed("a") + "  T: {Type: AWS::SNS::Topic, Properties: {DisplayName: !ImportValue x}}"
	failed := w.ends(state.CreateFailed, w.planOf("user", user), execute.WithoutRollback()).State
	if _, err := w.apply(w.destruction()); !errors.Is(err, execute.ErrExportInUse) {
		t.Errorf("destroying the exporter: %v", err)
	}
	_, err := execute.Rollback(t.Context(), failed, w.options()...)
	w.must(err)
	w.ends(state.DeleteComplete, w.destruction())
}
