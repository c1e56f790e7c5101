package execute_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/planfile"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/transform"
)

const importStack = `
Resources:
  Logs: {Type: AWS::S3::Bucket, Properties: {BucketName: old-logs, VersioningConfiguration: {Status: Enabled}}}
  Address: {Type: AWS::SSM::Parameter, Properties: {Type: String, Value: !GetAtt Logs.Arn}}
`

func (e estate) plantBucket(versioning string) describe.Option {
	_, err := e.cloud.Plant(e.Context(), sim.Resource{Type: "AWS::S3::Bucket", Properties: e.parse(
		"{BucketName: old-logs, ObjectLockEnabled: false, VersioningConfiguration: {Status: " + versioning + "}}").Root()})
	e.check(err)
	return execute.Import("Logs", "old-logs", e.options()...)
}

func TestImport(t *testing.T) {
	t.Run("into a new stack, with an update", func(t *testing.T) {
		e := newEstate(t)
		adopt := e.plantBucket("Suspended")
		plan := e.plan(importStack, adopt)
		e.expect("plan", fmt.Sprint(plan.Root.Action, " ", plan.Resource("Address").After.Properties.Get("Value")), "add arn:aws:s3:::old-logs")
		e.expect("calls", e.apply(plan), "[create Address update Logs]")
		e.expect("changes when it is given again", e.plan(importStack, adopt).HasChanges(), "false")
	})
	t.Run("and nothing else", func(t *testing.T) {
		e := newEstate(t)
		e.apply(e.plan(driftStack))
		text := driftStack + strings.Split(importStack, "\n")[2]
		plan := e.plan(text, e.plantBucket("Enabled"))
		e.expect("plan", fmt.Sprint(plan.HasChanges(), plan.Resource("Logs").Imported, e.apply(plan)), "true true []")
		e.expect("changes afterwards", e.plan(text).HasChanges(), "false")
	})
	t.Run("survives a rollback, and the old template", func(t *testing.T) {
		e := newEstate(t)
		e.cloud.Fail(sim.Fault{LogicalID: "Address", Times: 1})
		_, err := execute.Apply(t.Context(), e.plan(importStack, e.plantBucket("Suspended")), e.options()...)
		e.expect("failed", errors.As(err, new(*execute.Error)), "true")
		e.apply(e.plan("Resources: {Other: {Type: AWS::SNS::Topic}}"))
		for _, r := range e.cloud.Inventory() {
			if r.PhysicalID == "old-logs" {
				e.expect("versioning", r.Properties.Find("VersioningConfiguration", "Status"), "Suspended")
				return
			}
		}
		t.Error("the bucket was deleted")
	})
	t.Run("that is gone by the time of applying", func(t *testing.T) {
		e := newEstate(t)
		plan := e.plan(importStack, e.plantBucket("Enabled"))
		e.check(e.cloud.Remove(t.Context(), e.cloud.Inventory()[0]))
		_, err := execute.Apply(t.Context(), plan, e.options()...)
		e.expect("refused", fmt.Sprint(errors.Is(err, describe.ErrImport), e.deployed() == nil), "true true")
	})
}

func TestImportRefusals(t *testing.T) {
	e := newEstate(t)
	adopt := e.plantBucket("Enabled")
	refused := func(want, text string, opts ...describe.Option) {
		t.Helper()
		if _, err := e.try(text, opts...); !errors.Is(err, describe.ErrImport) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
	refused("was not found", importStack, execute.Import("Logs", "nothing", e.options()...))
	refused(`did you mean "Logs"`, importStack, execute.Import("Log", "old-logs", e.options()...))
	refused("might be replaced", strings.Replace(importStack, "old-logs", "new-logs", 1), adopt)
	refused("already has old-logs, as Logs", importStack+"  Twin: {Type: AWS::S3::Bucket}", adopt, execute.Import("Twin", "old-logs", e.options()...))
	other, err := describe.Deploy(t.Context(), nil, e.parse(importStack), adopt, describe.WithStack(state.Identity{Name: "other"}))
	e.check(err)
	e.apply(other)
	refused("belongs to the stack other", importStack, adopt)
}

const moveStack = `
Resources:
  Old: {Type: AWS::SQS::Queue}
  Spare: {Type: AWS::SQS::Queue}
  Reader:
    Type: AWS::SSM::Parameter
    DependsOn: [Old]
    Properties:
      Type: String
      Value: !Join [" ", [!Ref Old, !GetAtt Old.Arn, {Fn::GetAtt: [Old, QueueName]}, !Sub "${Old} ${Old.Arn}"]]
      Description: !Sub ["${Kept} ${!Kept}", {Kept: x}]
Outputs:
  Queue: {Value: !Ref Old}
`

func TestMove(t *testing.T) {
	for _, tc := range []struct {
		name, after string
		moves       []describe.Option
	}{
		{"one", strings.ReplaceAll(moveStack, "Old", "New"), []describe.Option{describe.WithMove("Old", "New")}},
		{"a swap", strings.NewReplacer("Old", "Spare", "Spare", "Old").Replace(moveStack),
			[]describe.Option{describe.WithMove("Old", "Spare"), describe.WithMove("Spare", "Old")}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			e := newEstate(t)
			e.apply(e.plan(moveStack))
			preview, err := describe.Diff(t.Context(), e.parse(moveStack), e.parse(tc.after), tc.moves...)
			e.check(err)
			plan := e.plan(tc.after, tc.moves...)
			for _, p := range []*describe.Plan{preview, plan} {
				e.expect("plan", fmt.Sprint(p.HasChanges(), len(slices.Collect(p.Changes())), p.Root.Resources[0].MovedFrom, p.Warnings), "true 0Old[]")
				e.expect("the before side's template", value.Equal(p.Root.Before.Template().Root(), p.Root.Template.Root()), "true")
			}
			e.expect("calls", fmt.Sprint(e.apply(plan), len(e.cloud.Calls())), "[] 0")
			e.expect("changes afterwards", e.plan(tc.after).HasChanges(), "false")
		})
	}
}

func TestAMoveOutlastsARollback(t *testing.T) {
	e := newEstate(t)
	e.apply(e.plan(moveStack))
	id := e.deployed().Resource("Old").PhysicalID
	after := strings.NewReplacer("Old", "New", "Spare", "Doomed").Replace(moveStack)
	e.cloud.Fail(sim.Fault{LogicalID: "Doomed", Times: 1})
	_, err := execute.Apply(t.Context(), e.plan(after, describe.WithMove("Old", "New")), e.options()...)
	e.expect("failed", err != nil, "true")
	e.expect("calls of the second try", e.apply(e.plan(after, describe.WithMove("Old", "New"))), "[create Doomed delete Spare]")
	e.expect("id", e.deployed().Resource("New").PhysicalID, id)
}

func TestMoveRefusals(t *testing.T) {
	e := newEstate(t)
	e.apply(e.plan(moveStack, describe.WithStackPolicy(e.parse(`Statement:
- {Effect: Allow, Action: "Update:*", Principal: "*", Resource: "*"}
- {Effect: Deny, Action: "Update:Delete", Principal: "*", Resource: LogicalResourceId/Old}`).Root())))
	for move, want := range map[string]string{
		"Olde=New": `did you mean "Old"`, "Old=Newe": `did you mean "New"`, "Old=Spare": "already has Spare",
		"Old=Child/New": "same stack", "Old=New": "stack policy",
	} {
		from, to, _ := strings.Cut(move, "=")
		_, err := e.try(strings.ReplaceAll(moveStack, "Old", "New"), describe.WithMove(from, to))
		if !errors.Is(err, describe.ErrMove) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", move, err, want)
		}
	}
}

func TestImportSaysWhatItCannotCompare(t *testing.T) {
	e := newEstate(t)
	secret, err := e.cloud.Plant(t.Context(), sim.Resource{Type: "AWS::SecretsManager::Secret"})
	e.check(err)
	plan := e.plan("Resources: {Key: {Type: AWS::SecretsManager::Secret, Properties: {SecretString: x}}}",
		execute.Import("Key", secret.PhysicalID, e.options()...))
	e.expect("warnings", warningCodes(plan), "[import-unchecked]")
}

func TestMoveAndImportInANestedStackFromASavedPlan(t *testing.T) {
	const parent = `
Resources:
  Kid: {Type: AWS::CloudFormation::Stack, Properties: {TemplateURL: child.yaml}}
Outputs:
  Queue: {Value: !GetAtt Kid.Outputs.Queue}`
	child := func(text string) describe.Option {
		return describe.WithFetcher(transform.Files{FS: fstest.MapFS{"child.yaml": {Data: []byte(text)}}})
	}
	e := newEstate(t)
	e.apply(e.plan(parent, child(moveStack)))
	after := strings.ReplaceAll(parent, "Kid", "Child")
	next := child(strings.NewReplacer("Old", "New", "Resources:", "Resources:\n"+strings.Split(importStack, "\n")[2]).Replace(moveStack))
	e.plantBucket("Enabled")
	moves := []describe.Option{describe.WithMove("Kid", "Child"), describe.WithMove("Child/Old", "Child/New"), next}

	preview, err := describe.Diff(t.Context(), e.parse(parent), e.parse(after),
		append(moves, describe.WithBeforeFetcher(transform.Files{FS: fstest.MapFS{"child.yaml": {Data: []byte(moveStack)}}}))...)
	e.check(err)
	e.expect("preview", fmt.Sprint(preview.Resource("Child/New").MovedFrom, preview.Resource("Child/Reader").Changes), "Child/Old[]")

	file, err := planfile.Marshal(t.Context(), e.plan(after, append(moves, execute.Import("Child/Logs", "old-logs", e.options()...))...), nil)
	e.check(err)
	plan, err := planfile.Unmarshal(t.Context(), file, nil)
	e.check(err)
	e.expect("calls", e.apply(plan), "[]")
	e.expect("bucket", e.deployed().Resource("Child", "Logs").PhysicalID, "old-logs")
	e.expect("changes afterwards", e.plan(after, next).HasChanges(), "false")
}

func ExampleImport() {
	ctx, cloud := context.Background(), sim.New()
	providers := cloud.Registry()
	named := value.Map().With("BucketName", value.String("old-logs"))
	_, _ = cloud.Plant(ctx, sim.Resource{Type: "AWS::S3::Bucket", Properties: named})
	after, _ := template.Parse("logs.yaml", []byte("Resources: {Logs: {Type: AWS::S3::Bucket}}"))
	var deployed *state.Stack // the stack is new

	adopt := execute.Import("Logs", "old-logs", execute.WithProviders(providers))
	plan, err := describe.Deploy(ctx, deployed, after, adopt)
	if err != nil {
		panic(err)
	}
	result, err := execute.Apply(ctx, plan, execute.WithProviders(providers))
	fmt.Println(result.State.Resource("Logs").Status, len(cloud.Inventory()), err)
	// Output: IMPORT_COMPLETE 1 <nil>
}
