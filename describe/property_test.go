package describe_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
)

// editor writes a random template with «old|new» edits in it, rich in functions of parameters that have no value.
type editor struct {
	*rand.Rand
	resources, conditions int // how many may be referred to
	editing               bool
}

var choices = []string{"a", "b", "c"}

func (e *editor) one(options ...string) string { return options[e.IntN(len(options))] }

// edited returns write's text, and now and then an edit from it to another.
func (e *editor) edited(write func() string) string {
	if e.editing || e.IntN(14) > 0 {
		return write()
	}
	e.editing = true
	defer func() { e.editing = false }()
	return "«" + write() + "|" + write() + "»"
}

func (e *editor) condition() string { return fmt.Sprint("C", e.IntN(e.conditions)) }

func (e *editor) test() string {
	return e.edited(func() string {
		switch n := e.IntN(5); {
		case e.conditions == 0 || n < 2:
			return fmt.Sprintf("{Fn::Equals: [{Ref: %s}, %s]}", e.one("P", "Q"), e.one(choices...))
		case n == 2:
			return fmt.Sprintf("{Fn::Not: [{Condition: %s}]}", e.condition())
		}
		return fmt.Sprintf("{Fn::%s: [{Condition: %s}, %s]}", e.one("And", "Or"), e.condition(), e.test())
	})
}

func (e *editor) text(depth int) string {
	return e.edited(func() string {
		switch n := e.IntN(4 + 6*min(depth, 1)); n {
		case 0:
			return e.one(choices...)
		case 1:
			return "{Ref: " + e.one("P", "Q", "Secret") + "}"
		case 2:
			return "{Fn::FindInMap: [M, {Ref: " + e.one("P", "Q") + "}, " + e.one("x", "z") + "]}"
		case 3:
			if e.resources == 0 {
				return "{Ref: AWS::Region}"
			}
			return fmt.Sprintf(e.one("{Ref: R%d}", "{Fn::GetAtt: [R%d, Arn]}", "{Fn::GetAtt: [R%d, QueueName]}"), e.IntN(e.resources))
		case 4, 5:
			return fmt.Sprintf("{Fn::If: [%s, %s, %s]}", e.condition(), e.text(depth-1), e.text(depth-1))
		case 6:
			return fmt.Sprintf(`{Fn::Sub: ["${X}-${Y}", {X: %s, Y: %s}]}`, e.text(depth-1), e.text(depth-1))
		case 7:
			return fmt.Sprintf(`{Fn::Join: [%q, [%s, %s]]}`, e.one("", "-"), e.optional(depth-1), e.text(depth-1))
		case 8:
			return fmt.Sprintf(`{Fn::Select: [0, [%s, %s]]}`, e.optional(depth-1), e.text(depth-1))
		}
		return fmt.Sprintf(e.one(`{Fn::Base64: %s}`, `{Fn::Select: [0, {Fn::Split: ["-", %s]}]}`), e.text(depth-1))
	})
}

func (e *editor) optional(depth int) string {
	if e.IntN(3) > 0 {
		return e.text(depth)
	}
	return fmt.Sprintf("{Fn::If: [%s, %s, {Ref: AWS::NoValue}]}", e.condition(), e.text(depth))
}

const planted = "pl4nted"

func randomEdit(seed uint64) string {
	e := &editor{Rand: rand.New(rand.NewPCG(seed, 1))}
	var b strings.Builder
	fmt.Fprintf(&b, "Parameters: {P: {Type: String}, Q: {Type: String}, Secret: {Type: String, NoEcho: true, Default: %s%s}}\n",
		planted, e.edited(func() string { return e.one(choices...) }))
	b.WriteString("Mappings:\n  M:\n")
	for _, key := range choices {
		entry := func() string { return e.one(choices...) }
		fmt.Fprintf(&b, "    %s: {x: %s, z: %s}\n", key, e.edited(entry), e.edited(entry))
	}
	b.WriteString("Conditions:\n")
	for ; e.conditions < 3; e.conditions++ {
		fmt.Fprintf(&b, "  C%d: %s\n", e.conditions, e.test())
	}
	b.WriteString("Resources:\n")
	for i := range 5 {
		guard := ""
		if e.resources = min(i, 3); i >= 3 { // nothing reads the conditional ones
			guard = e.edited(func() string { return e.one("", "Condition: "+e.condition()+", ") })
		}
		fmt.Fprintf(&b, "  R%d: {%sType: 'AWS::SQS::Queue', Properties: {QueueName: %s, KmsMasterKeyId: %s, Tags: [{Key: k, Value: %s}]}}\n",
			i, guard, e.optional(2), e.optional(1), e.text(1))
	}
	return b.String() + "Outputs: {Out: {Value: " + e.text(2) + "}}"
}

func eachRandomPlan(t *testing.T, check func(edit string, plan *describe.Plan)) {
	t.Helper()
	for seed := range uint64(300) {
		edit := randomEdit(seed)
		plan, err := diffEdit(t, edit)
		if err != nil {
			t.Fatal(err)
		}
		if check(edit, plan); t.Failed() {
			t.Fatalf("seed %d:\n%s", seed, edit)
		}
	}
}

func TestUnknownParametersCoverEveryChoice(t *testing.T) {
	eachRandomPlan(t, func(edit string, general *describe.Plan) {
		for i := range len(choices) * len(choices) {
			values := map[string]string{"P": choices[i%3], "Q": choices[i/3]}
			plan, err := diffEdit(t, edit, describe.WithParameters(values))
			if err != nil {
				t.Fatal(err)
			}
			for r := range plan.Changes() {
				g := general.Resource(r.Address)
				// Learning more may also leave a certain replacement in doubt, as when two names prove alike.
				if !g.May(r.Action) && (r.Action != describe.MaybeReplace && r.Action != describe.Update || !g.May(describe.Replace)) {
					t.Errorf("with %v: %s %s, but the general plan is %q", values, r.Address, r.Action, outline(general))
				}
			}
			if plan.Root.Outputs[0].Action != describe.Unchanged && general.Root.Outputs[0].Action == describe.Unchanged {
				t.Errorf("with %v the output changes, but not in the general plan", values)
			}
		}
	})
}

// respell reverses every map and rewrites each Fn::Sub as an Fn::Join.
func respell(v value.Value) value.Value {
	v = v.Rewrite(func(_ string, member value.Value) value.Value { return respell(member) })
	if vars := v.Get("Fn::Sub").Index(1); vars.Exists() {
		return value.Map(value.Field{Key: "Fn::Join", Value: value.List(value.String("-"), value.List(vars.Get("X"), vars.Get("Y")))})
	}
	if v.Kind() != value.KindMap {
		return v
	}
	fields := make([]value.Field, v.Len())
	for i := range fields {
		fields[i] = v.Field(len(fields) - 1 - i)
	}
	return value.Map(fields...)
}

func TestRespellingChangesNoPlan(t *testing.T) {
	eachRandomPlan(t, func(edit string, plan *describe.Plan) {
		before, after := sides(edit)
		text := respell(mustLoad(t, "after.yaml", after).Root()).Reveal().AppendJSON(nil)
		respelt := mustLoad(t, "after.json", string(text))
		if same, err := describe.Diff(t.Context(), mustLoad(t, "after.yaml", after), respelt); err != nil || same.HasChanges() {
			t.Errorf("respelling alone gives %v, %v", same, err)
		}
		again, err := describe.Diff(t.Context(), mustLoad(t, "before.yaml", before), respelt)
		if err != nil {
			t.Fatal(err)
		}
		for r := range plan.Resources() {
			if got := again.Resource(r.Address); got.Action != r.Action || len(got.Changes) != len(r.Changes) {
				t.Errorf("respelt, the plan is %q, not %q", outline(again), outline(plan))
			}
		}
	})
}

func TestNoSecretReachesAnyOutput(t *testing.T) {
	eachRandomPlan(t, func(_ string, plan *describe.Plan) {
		var out bytes.Buffer
		for _, err := range []error{
			render.Text(&out, plan), render.JSON(&out, plan), render.Markdown(&out, plan), render.Mermaid(&out, plan),
		} {
			if err != nil {
				t.Fatal(err)
			}
		}
		fmt.Fprintf(&out, "%+v %#v %+v", plan, plan.Root, plan.Root.Outputs[0])
		for r := range plan.Resources() {
			fmt.Fprintf(&out, "%+v %#v %v", r, r.Before, r.After)
		}
		for _, form := range []string{planted, "cGw0bnRl"} { // as it is, and in Base64
			if strings.Contains(out.String(), form) {
				t.Errorf("the secret shows as %s in:\n%s", form, &out)
			}
		}
	})
}

func FuzzDiff(f *testing.F) {
	for seed := range uint64(3) {
		f.Add(randomEdit(seed))
	}
	f.Add(networks)
	f.Add(open + keep + "A: " + stackOf("a.yaml", "Parameters: {X: «1|2»}"))
	f.Add("Transform: AWS::LanguageExtensions\nResources: {'Fn::ForEach::L': [I, [a, «b|c»], {'Q${I}': {Type: 'AWS::SQS::Queue'}}]}")
	f.Add("Transform: AWS::Serverless-2016-10-31\nResources: {T: {Type: 'AWS::Serverless::SimpleTable', Properties: {TableName: «a|b»}}}")
	f.Fuzz(func(t *testing.T, edit string) {
		old, next := sides(edit)
		before, beforeErr := template.Parse("before.yaml", []byte(old))
		after, afterErr := template.Parse("after.yaml", []byte(next))
		if beforeErr != nil || afterErr != nil {
			return
		}
		if plan, err := describe.Diff(t.Context(), before, after); err == nil {
			var out bytes.Buffer
			if err := render.Text(&out, plan); err != nil {
				t.Error(err)
			}
		}
		if plan, err := describe.Diff(t.Context(), after, after); err == nil && plan.HasChanges() {
			t.Errorf("the template differs from itself: %s", outline(plan))
		}
	})
}
