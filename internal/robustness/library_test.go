package robustness_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/transform"
)

func parse(t *testing.T, text string) *template.Template {
	t.Helper()
	parsed, err := template.Parse("template", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestAMacroIsHeldToTheLimits(t *testing.T) {
	for name, grow := range map[string]func(value.Value) value.Value{
		"values": func(v value.Value) value.Value { return value.List(v, v) },
		"depth":  func(v value.Value) value.Value { return value.List(value.List(value.List(value.List(v)))) },
	} {
		macro := transform.Macro(func(_ context.Context, req transform.Request) (value.Value, error) {
			v := value.String("x")
			for range 70 {
				v = grow(v)
			}
			return req.Fragment.With("Metadata", v), nil
		})
		after := parse(t, "{Transform: Grow, Resources: {Q: {Type: 'AWS::SQS::Queue'}}}")
		if _, err := describe.Diff(t.Context(), nil, after, describe.WithTransform("Grow", macro)); !errors.Is(err, template.ErrLimit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// synctest.Test fails if a goroutine is still blocked when its function returns.
func TestCancellationLeavesNoGoroutine(t *testing.T) {
	text := "Resources:\n  R0: {Type: 'AWS::SQS::Queue'}\n"
	for i := 1; i < 16; i++ {
		text += fmt.Sprintf("  R%d: {Type: 'AWS::SQS::Queue', DependsOn: R%d}\n", i, i/2)
	}
	after := parse(t, text)
	for wait := time.Duration(0); wait < 5*time.Second; wait += 300 * time.Millisecond {
		synctest.Test(t, func(t *testing.T) {
			cloud := sim.New(sim.WithLatency(time.Second), sim.WithPolls(1, time.Second))
			plan, err := describe.Deploy(t.Context(), nil, after)
			if err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithTimeout(t.Context(), wait)
			defer cancel()
			if _, err := execute.Apply(ctx, plan, execute.WithProviders(cloud.Registry())); err == nil {
				t.Errorf("cancelled after %v, and yet it succeeded", wait)
			}
		})
	}
}
