package render_test

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
	"github.com/cfnset/cfnset/preproc"
)

var text, markdown, mermaid, asJSON renderer = render.Text, render.Markdown, render.Mermaid, render.JSON

func TestGolden(t *testing.T) {
	plan := shop()
	for extension, r := range renderers {
		golden(t, "shop."+extension, r.of(t, plan))
	}
	golden(t, "brief.txt", text.of(t, plan, render.WithDetail(render.Brief)))
}

// revised is a plan from state that moves a resource, puts an outside change right and changes the stack's tags.
func revised(t *testing.T) *describe.Plan {
	source := func(id string) *template.Template {
		return must(template.Parse("t.yaml", []byte("Resources:\n  "+id+": {Type: AWS::SNS::Subscription}\n"+
			"  Jobs: {Type: AWS::SQS::Queue, Properties: {DelaySeconds: 5}}\n  Alerts: {Type: AWS::SNS::Topic}")))
	}
	record := func(id, kind string) *state.Resource {
		return &state.Resource{LogicalID: id, Type: kind, PhysicalID: id, Ref: value.String(id),
			Status: state.CreateComplete}
	}
	delay := func(n int) value.Value { return value.Map(value.Field{Key: "DelaySeconds", Value: value.Int(n)}) }
	feed, jobs, alerts := record("Old", "AWS::SNS::Subscription"), record("Jobs", "AWS::SQS::Queue"), record("Alerts",
		"AWS::SNS::Topic")
	jobs.Inputs.Properties = delay(5)
	deployed := &state.Stack{
		Identity: preproc.Identify(state.Identity{}), Status: state.CreateComplete, Template: source("Old"),
		Resources: []*state.Resource{feed, jobs, alerts},
	}
	return must(describe.Deploy(t.Context(), deployed, source("New"), describe.WithMove("Old", "New"),
		describe.WithTerminationProtection(true),
		describe.WithReadings(describe.Readings{feed: {Unread: "access denied"}, jobs: {Properties: delay(9)},
			alerts: {Gone: true}})))
}

func TestRevisions(t *testing.T) {
	plan := revised(t)
	golden(t, "revised.txt", text.of(t, plan))
	wantAll(t, markdown.of(t, plan), "<summary>Moved</summary>", "<summary>Changed outside the stack</summary>")
	wantAll(t, validJSON(t, asJSON.of(t, plan)), `"from": "Old"`, `"status": "deleted"`)
}

func TestSummary(t *testing.T) {
	const topic = "Resources: {T: {Type: AWS::SNS::Topic}}\n"
	source := must(template.Parse("t.yaml", []byte(topic)))
	named := describe.WithStack(preproc.Identify(state.Identity{}))
	for want, plan := range map[string]*describe.Plan{
		"No changes.": must(describe.Diff(t.Context(), source, source, named)),
		"No changes, if the plan's assumptions hold.": planEdit(topic),
		"Plan: 1 output to change, and no resources.": planEdit(topic + "Outputs: {O: {Value: «a|b»}}"),
		"Plan: 1 to add.": must(describe.Diff(t.Context(), nil, source)),
	} {
		if got, _, _ := strings.Cut(text.of(t, plan), "\n"); got != want {
			t.Errorf("summary = %q, want %q", got, want)
		}
		wantAll(t, mermaid.of(t, plan), `["`)
		validJSON(t, asJSON.of(t, plan))
	}
}

func TestValues(t *testing.T) {
	long := strings.Repeat("same ", 100)
	for name, tc := range map[string]struct {
		value string
		want  []string
	}{
		"JSON text": {`'{"states": {"first": {"next": "«a|b»", "comment": "a rather long remark"}}}'`,
			[]string{`-     next: "a"`, `+     next: "b"`}},
		"only white space": {`'{"states":«| » {"first": {"next": "a", "comment": "a rather long remark"}}}'`,
			[]string{`+ '{"states":  {`}},
		"the last line break": {`"a\nb«|\n»"`, []string{`+ "a\nb\n"`}},
		"late in a long line": {long + "«old|new» " + long, []string{"same old same", "same new same"}},
		"a new choice":        {"«a|!If [C, " + long[:60] + ", b]»", []string{`+ if Equals(${P}, "x"):`, `+ else: "b"`}},
	} {
		t.Run(name, func(t *testing.T) {
			plan := planEdit("Parameters: {P: {Type: String}}\nConditions: {C: !Equals [!Ref P, x]}\n" +
				"Resources: {S: {Type: AWS::SSM::Parameter, Properties: {Type: String, Value: " + tc.value + "}}}")
			wantAll(t, text.of(t, plan), tc.want...)
		})
	}
}

func TestDetail(t *testing.T) {
	plan := planEdit("Resources:\n  T: {Type: AWS::SNS::Topic}\n  «|S: {Type: AWS::SNS::Topic, Properties: {DisplayName: fresh}}»\n" +
		"  P: {Type: AWS::SSM::Parameter, Properties: {Value: \"«|" + strings.Repeat(`line\n`, 100) + "last»\"}}")
	if got := text.of(t, plan); !strings.Contains(got, "more lines") || strings.Contains(got, "last") ||
		strings.Contains(got, "fresh") {
		t.Errorf("normal detail is not cut short:\n%s", got)
	}
	wantAll(t, text.of(t, plan, render.WithDetail(render.Full)), "+ last", `+ DisplayName  "fresh"`)
}

func TestWidthAndColor(t *testing.T) {
	plan := shop()
	for _, width := range []int{60, 80, 120} {
		got := text.of(t, plan, render.WithWidth(width))
		for _, row := range strings.Split(got, "\n")[1:] {
			if utf8.RuneCountInString(row) > width {
				t.Errorf("wider than %d: %s", width, row)
			}
		}
		colored := text.of(t, plan, render.WithWidth(width), render.WithColor(true))
		if colored == got || regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(colored, "") != got {
			t.Errorf("colour does other than colour at %d columns:\n%s", width, colored)
		}
	}
}

func TestSecrets(t *testing.T) {
	plan := shop()
	for name, r := range renderers {
		for _, detail := range []render.Detail{render.Brief, render.Normal, render.Full} {
			if got := r.of(t, plan, render.WithDetail(detail)); strings.Contains(got, "hunter2") {
				t.Errorf("%s shows a secret:\n%s", name, got)
			}
		}
		if name != "mmd" {
			wantAll(t, r.of(t, plan, render.WithReveal(true)), "hunter2-new", "hunter2-other")
		}
	}
}

type brokenWriter struct{}

func (brokenWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

func TestWriteError(t *testing.T) {
	for name, r := range renderers {
		if err := r(brokenWriter{}, shop()); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("%s: error = %v", name, err)
		}
	}
}

func TestTreeSecrets(t *testing.T) {
	plan := planEdit(`
Parameters: {Key: {Type: String, Default: «hunter2-a|hunter2-b, NoEcho: true»}}
Conditions: {C: !Equals [a, a]}
Resources:
  User:
    Type: AWS::IAM::User
    Properties: {LoginProfile: !If [C, {Password: «hunter2-c|hunter2-d»}, !Ref AWS::NoValue]}`)
	got := renderers["tree"].of(t, plan, render.WithDetail(render.Full))
	if wantAll(t, got, "Default", "LoginProfile"); strings.Contains(got, "hunter2") {
		t.Errorf("a secret shows:\n%s", got)
	}
}
