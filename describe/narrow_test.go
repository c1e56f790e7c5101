package describe_test

import (
	"strings"
	"testing"
)

func TestABranchThatTheResourcesOwnConditionRulesOutDoesNotCount(t *testing.T) {
	for _, tc := range []struct{ name, condition, queueName, want string }{
		{"the other branch is edited", "Prod", "!If [Prod, a, «b|c»]", ""},
		{"the function is dropped", "Prod", "«!If [Prod, a, b]|a»", ""},
		{"the condition implies the test", "Both", "!Join ['-', [q, !If [Big, a, «b|c»]]]", ""},
		{"another test is negated", "Prod", "!If [Small, «a|b», c]", "Q maybe-replace?"},
		{"the condition is negated", "Small", "!If [Big, «a|b», c]", ""},
		{"the branch that is taken is edited", "Prod", "!If [Prod, «a|c», b]", "Q replace?"},
		{"the test implies the condition", "Prod", "!If [Both, a, «b|c»]", "Q maybe-replace?"},
		{"another test", "Prod", "!If [Big, a, «b|c»]", "Q maybe-replace?"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			plan, err := diffEdit(t, strings.Replace(open, "Conditions: {", "Conditions: {Small: !Not [!Condition Big], ", 1)+keep+"Q:\n    Type: AWS::SQS::Queue\n    Condition: "+tc.condition+
				"\n    Properties:\n      QueueName: "+tc.queueName)
			if err != nil {
				t.Fatal(err)
			}
			if got := outline(plan); got != tc.want {
				t.Errorf("plan = %q, want %q", got, tc.want)
			}
		})
	}
}
