package stackpolicy_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/stackpolicy"
)

func TestDenial(t *testing.T) {
	policy, err := stackpolicy.Parse(value.String(`{"Statement": [
		{"Effect": "Allow", "Principal": "*", "Action": "Update:*", "NotResource": "LogicalResourceId/Locked*"},
		{"Effect": "Deny", "Principal": "*", "NotAction": "Update:Modify", "Resource": "*",
		 "Condition": {"StringLike": {"ResourceType": ["AWS::RDS::*"]}}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct {
		action        stackpolicy.Action
		id, typ, want string
	}{
		{stackpolicy.Delete, "Jobs", "AWS::SQS::Queue", ""},
		{stackpolicy.Modify, "DB", "AWS::RDS::DBInstance", ""},
		{stackpolicy.Replace, "DB", "AWS::RDS::DBInstance",
			"Statement [#2] does not allow [Update:Replace] for resource [LogicalResourceId/DB];"},
		{stackpolicy.Modify, "LockedJobs", "AWS::SQS::Queue",
			"No statement allows [Update:Modify] for resource [LogicalResourceId/LockedJobs];"},
	} {
		got := policy.Denial(tc.action, tc.id, tc.typ)
		if strings.TrimPrefix(got, "Action denied by stack policy: ") != tc.want {
			t.Errorf("%s on %s: %q, want %q", tc.action, tc.id, got, tc.want)
		}
	}
	if none, err := stackpolicy.Parse(value.Value{}); err != nil || none.Denial(stackpolicy.Delete, "A", "B") != "" {
		t.Errorf("no policy must allow everything: %v", err)
	}
}

// A mistyped statement that was ignored would leave a resource unprotected.
func TestMistakesAreRefused(t *testing.T) {
	for _, text := range []string{
		`{`, `{}`,
		`{"Statement": {"Effect": "deny", "Action": "Update:*", "Resource": "*"}}`,
		`{"Statement": {"Effect": "Deny", "Action": "Update:Remove", "Resource": "*"}}`,
		`{"Statement": {"Effect": "Deny", "Action": "Update:*", "Resource": "DB"}}`,
		`{"Statement": {"Effect": "Deny", "Action": "Update:*"}}`,
		`{"Statement": {"Effect": "Deny", "Action": "Update:*", "Resource": "*", "Conditions": {}}}`,
		`{"Statement": {"Effect": "Deny", "Action": "Update:*", "Resource": "*", "Condition": {"Bool": {}}}}`,
	} {
		if _, err := stackpolicy.Parse(value.String(text)); !errors.Is(err, stackpolicy.ErrInvalid) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
