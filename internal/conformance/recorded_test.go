package conformance_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/awsview"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/sim"
)

type recordedCase struct {
	Source  struct{ Recorded string }
	Context struct {
		Account, Region string
		StackName       string `json:"stack_name"`
		StackID         string `json:"stack_id"`
	}
	Create, Update, Delete *recordedStep
	Events                 *recordedEvents
	EventOrder             [][2]string `json:"event_order"`
}

type recordedStep struct {
	API, Template string
	Parameters    map[string]string
	Capabilities  []string
	Execute       bool
	Environment   recordedAccount
	Expect        map[string]any
}

// disputedCases are those whose answer cannot have come from their templates. They still run, and must differ in the
// one way that the evidence explains.
var disputedCases = map[string]struct{ evidence, difference string }{
	"template-engine--to-json-functions": {
		"it expects an output Result2, which its template does not declare",
		`create: outputs: differs at "/Result2"`,
	},
	"api-changesets--create-change-set-update-without-parameters": {
		"its templates change a parameter's default, yet its answer of 2022 lists no parameter; " +
			"parameters--update-parameter-default-value makes the same edit, and records Parameters and a ParameterReference",
		`update: change_set: differs at ""`,
	},
}

// TestAWSRecorded replays what was recorded against AWS, and compares every answer.
func TestAWSRecorded(t *testing.T) {
	eachFolder(t, "aws-recorded", func(t *testing.T, dir string) {
		err := replayCase(t.Context(), os.DirFS(dir))
		switch dispute, disputed := disputedCases[filepath.Base(dir)]; {
		case disputed && strings.HasPrefix(fmt.Sprint(err), dispute.difference) && strings.Count(err.Error(), "differs at") == 1:
			t.Skipf("this case does not pass, and is disputed: %s\n%v", dispute.evidence, err)
		case disputed:
			t.Errorf("want only %s, got %v", dispute.difference, err)
		case err != nil:
			t.Error(err)
		}
	})
}

// replay is one case being run.
type replay struct {
	recordedCase
	ctx     context.Context
	files   fs.FS
	id      state.Identity
	cloud   *sim.Cloud
	account recordedAccount
	labels  labels

	deployed *state.Stack
	history  []state.Event
}

// answers holds what one step gave.
type answers struct {
	refusal, executeRefusal error
	failure                 error // of the execution
	plain, withValues       *awsview.ChangeSet
	processed               *template.Template
	events                  []state.Event
}

// replayCase returns every way in which the answers differ from those recorded.
func replayCase(ctx context.Context, files fs.FS) error {
	r := &replay{ctx: ctx, files: files, cloud: sim.New(), labels: labels{}}
	data, err := fs.ReadFile(files, "case.json")
	if err == nil {
		err = json.Unmarshal(data, &r.recordedCase)
	}
	if err != nil {
		return err
	}
	r.id = state.Identity{Name: r.Context.StackName, ID: r.Context.StackID, Region: r.Context.Region, Account: r.Context.Account}
	var errs []error
	eventsChecked := r.Events == nil
	for _, s := range []struct {
		name string
		*recordedStep
		run func(*recordedStep) (*answers, error)
	}{{"create", r.Create, r.deploy}, {"update", r.Update, r.deploy}, {"delete", r.Delete, r.destroy}} {
		if s.recordedStep == nil {
			continue
		}
		got, err := s.run(s.recordedStep)
		if err != nil {
			return errors.Join(append(errs, within(s.name, err))...)
		}
		r.history = append(r.history, got.events...)
		errs = append(errs, within(s.name, r.check(s.recordedStep, got)))
		if r.Events != nil && r.Events.Through == s.name {
			errs, eventsChecked = append(errs, within("events", r.checkEvents())), true
		}
	}
	if !eventsChecked {
		errs = append(errs, fmt.Errorf("the events end with %q, which is no step", r.Events.Through))
	}
	return errors.Join(append(errs, within("event_order", r.checkOrder()))...)
}

func within(place string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", place, err)
}

func (r *replay) deploy(step *recordedStep) (*answers, error) {
	r.account = step.Environment
	macros := &recordedMacros{left: r.account.Macros}
	o := awsview.Options{
		Reveal: true, Capabilities: append([]string{}, step.Capabilities...),
		Stack: r.id, Deployed: r.deployed, Parameters: step.Parameters,
	}
	var (
		plan    *describe.Plan
		planErr error
	)
	if o.Template, planErr = template.Load(r.files, step.Template); planErr == nil {
		plan, planErr = describe.Deploy(r.ctx, r.deployed, o.Template, append(macros.options(),
			describe.WithStack(r.id), describe.WithParameters(step.Parameters),
			describe.WithLookup(r.account.lookup(r.id)), describe.WithFetcher(recordedS3(r.account.S3)))...)
	}
	got := &answers{}
	switch step.API {
	case "CreateChangeSet":
		r.createChangeSet(got, plan, planErr, o)
	case "CreateStack", "UpdateStack":
		got.events, got.refusal = awsview.Submit(plan, planErr, o)
		if got.events != nil {
			got.failure = planErr
		}
	default:
		return nil, fmt.Errorf("%q is no api", step.API)
	}
	if got.refusal != nil {
		return got, errors.Join(macros.errs...)
	}
	if plan != nil {
		got.processed = plan.Root.Template
	}
	if r.account.ExportsAtExecute != nil {
		r.account.Exports = r.account.ExportsAtExecute
	}
	if step.Execute && got.executeRefusal == nil && got.failure == nil {
		return got, errors.Join(macros.finished(), r.apply(got, plan))
	}
	return got, macros.finished()
}

func (r *replay) createChangeSet(got *answers, plan *describe.Plan, planErr error, o awsview.Options) {
	if got.plain, got.refusal = awsview.Describe(r.ctx, plan, planErr, o); got.refusal != nil {
		return
	}
	o.PropertyValues = true
	got.withValues, got.refusal = awsview.Describe(r.ctx, plan, planErr, o)
	got.executeRefusal = got.plain.CheckExecutable()
	if r.deployed == nil {
		got.events = []state.Event{awsview.Review(r.id)}
	}
}

func (r *replay) destroy(*recordedStep) (*answers, error) {
	plan, err := describe.Destroy(r.ctx, r.deployed)
	got := &answers{}
	if _, got.refusal = awsview.Submit(plan, err, awsview.Options{}); got.refusal == nil {
		return got, r.apply(got, plan)
	}
	return got, nil
}

// apply returns an error only if the execution did not run to its end.
func (r *replay) apply(got *answers, plan *describe.Plan) error {
	result, err := execute.Apply(r.ctx, plan,
		execute.WithProviders(r.cloud.Registry()), execute.WithLookup(r.account.lookup(r.id)))
	if _, ended := errors.AsType[*execute.Error](err); err != nil && !ended {
		return err
	}
	r.deployed, got.events, got.failure = result.State, append(got.events, result.Events...), err
	return nil
}

// check compares every key of a step's expectation, and minds a failure that none of them foresees.
func (r *replay) check(step *recordedStep, got *answers) error {
	expects := func(key string) bool { return step.Expect[key] != nil }
	stack, _ := step.Expect["stack"].(map[string]any)
	status := fmt.Sprint(stack["StackStatus"])
	mayFail := expects("failure_events") || strings.Contains(status, "ROLLBACK") || strings.Contains(status, "FAILED")
	switch {
	case got.refusal != nil && !expects("error"):
		return fmt.Errorf("refused: %w (%v)", got.refusal, fmt.Sprint(errors.Unwrap(got.refusal)))
	case got.executeRefusal != nil && !expects("execute_error") &&
		(step.Execute || !expects("change_set") && !expects("change_set_with_values")):
		return fmt.Errorf("%w: %s", got.executeRefusal, got.plain.StatusReason)
	case got.failure != nil && !mayFail:
		return got.failure
	}
	var errs []error
	for _, key := range sortedKeys(step.Expect) {
		errs = append(errs, within(key, r.checkKey(key, step.Expect[key], got)))
	}
	return errors.Join(errs...)
}

func (r *replay) checkKey(key string, want any, got *answers) error {
	switch key {
	case "error":
		return r.labels.match(asJSON(got.refusal), want)
	case "execute_error":
		return r.labels.match(asJSON(got.executeRefusal), want)
	case "change_set":
		return r.checkChangeSet(got.plain, want)
	case "change_set_with_values":
		return r.checkChangeSet(got.withValues, want)
	case "stack":
		stack := only(asJSON(r.stack()), "StackStatus", "StackStatusReason", "Description", "Parameters", "Outputs")
		return r.labels.match(stack, want)
	case "outputs":
		return r.checkListed(want, r.output)
	case "resources":
		resources := map[string]any{}
		for _, resource := range awsview.DescribeResources(r.deployed, revealed) {
			resources[resource.LogicalResourceID] = only(asJSON(resource), "ResourceType", "ResourceStatus")
		}
		return r.labels.match(resources, want)
	case "processed_template":
		return r.checkProcessed(got.processed, want)
	case "ssm":
		return r.checkListed(want, r.ssmValue)
	case "buckets":
		return r.checkListed(want, func(name string) any { return r.find("AWS::S3::Bucket", name) != nil })
	case "failure_events":
		return r.checkFailure(got, want)
	}
	return errors.New("this key is not known")
}

var revealed = awsview.Options{Reveal: true}

// stack describes the stack, which has only a status if nothing was executed on it.
func (r *replay) stack() *awsview.Stack {
	stack := r.deployed
	if stack == nil && len(r.history) > 0 {
		last := r.history[len(r.history)-1]
		stack = &state.Stack{Identity: r.id, Status: last.Status, StatusReason: last.Reason}
	}
	return awsview.DescribeStack(stack, revealed)
}

func (r *replay) checkChangeSet(set *awsview.ChangeSet, want any) error {
	got := only(asJSON(set), "Status", "StatusReason", "ExecutionStatus", "Parameters", "Changes")
	return r.labels.match(r.allowForAge(got), r.allowForAge(want))
}

// allowForAge drops the two fields in which AWS's answers have changed since an old recording.
func (r *replay) allowForAge(set any) any {
	date := r.Source.Recorded
	fields, _ := set.(map[string]any)
	changes, _ := fields["Changes"].([]any)
	for _, entry := range changes {
		fields, _ := entry.(map[string]any)
		change, _ := fields["ResourceChange"].(map[string]any)
		if date != "" && date < "2025-05-19" && change["Action"] == "Add" {
			delete(change, "Replacement")
		}
		if date != "" && date < "2024" {
			delete(change, "PolicyAction")
		}
	}
	return set
}

func (r *replay) checkProcessed(got *template.Template, want any) error {
	if text, ok := want.(string); ok {
		parsed, err := template.Parse("processed_template", []byte(text))
		if err != nil {
			return err
		}
		want = asJSON(parsed.Root().Reveal())
	}
	return r.labels.match(asJSON(got.Root().Reveal()), want)
}

// checkListed compares only the names that are listed.
func (r *replay) checkListed(want any, read func(name string) any) error {
	listed, _ := want.(map[string]any)
	got := map[string]any{}
	for name := range listed {
		if output, ok := strings.CutPrefix(name, "{{output:"); ok {
			got[name] = read(fmt.Sprint(r.output(strings.TrimSuffix(output, "}}"))))
		} else {
			got[name] = read(name)
		}
	}
	return r.labels.match(got, want)
}

func (r *replay) output(name string) any {
	if stack := r.stack(); stack != nil {
		for _, o := range stack.Outputs {
			if o.OutputKey == name {
				return o.OutputValue
			}
		}
	}
	return nil
}

func (r *replay) find(resourceType, name string) *sim.Resource {
	for _, resource := range r.cloud.Inventory() {
		if resource.Type == resourceType && resource.PhysicalID == name {
			return &resource
		}
	}
	return nil
}

func (r *replay) ssmValue(name string) any {
	if parameter := r.find("AWS::SSM::Parameter", name); parameter != nil {
		return parameter.Properties.Get("Value").Text()
	}
	if versions := r.account.SSM[name].Versions; len(versions) > 0 {
		return versions[len(versions)-1]
	}
	return nil
}
