// Package providertest checks that a provider keeps the contract on which plans, rollbacks and crash recovery rely.
//
// The checks make real resources through the provider, one check at a time, and delete them again.
package providertest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/props"
	"github.com/cfnset/cfnset/execute/provider"
)

// Case gives the properties to try: a struct, a map or a [value.Value], as [value.Encode] takes them.
type Case struct {
	Type    string // "" means the route's pattern
	Create  any    // of a valid resource
	Update  any    // those with a change that is made in place; nil leaves updates unchecked
	Replace any    // those of Create with a change that needs a replacement; nil leaves that unchecked

	Stack   state.Identity // empty fields mean the stack providertest in us-east-1 and the account 123456789012
	Timeout time.Duration  // for each operation; 0 means 10 minutes
	Skip    []string       // names of checks to leave out
}

// Failure is a check that a provider failed.
type Failure struct {
	Check string
	Err   error
}

func (f *Failure) Error() string { return f.Check + ": " + f.Err.Error() }
func (f *Failure) Unwrap() error { return f.Err }

// Run runs each check as a subtest, and skips, saying why, those that do not apply:
//
//	create        the answer has the attributes that the schema promises, with secrets marked
//	required      a create without a required property fails
//	token         a create that is sent again with its token makes nothing more
//	exists        a create never takes over another's resource, and says AlreadyExists if the name is taken
//	read          a read, even by the id alone, shows what was made, less what is write-only
//	update        an update shows in a read, keeps what the schema says stays, can be repeated and can be undone
//	create-only   an update of a create-only property fails with NotUpdatable
//	replace       a replacement has a new identity, and outlives the deletion of the original
//	delete        a delete can be repeated, and frees the name
//	not-found     reading or updating what was deleted fails with NotFound
//	cancel        a cancelled create stops, says so, and can be taken up again with its token
func Run(t *testing.T, route provider.Route, c Case) {
	t.Helper()
	s, err := newSubject(route, c)
	if err != nil {
		t.Fatal(err)
	}
	for _, check := range checks {
		t.Run(check.name, func(t *testing.T) {
			t.Helper()
			err := s.run(t.Context(), check)
			if reason, ok := errors.AsType[skip](err); ok {
				t.Skip(reason)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
}

// Check is [Run] without a test, for use under testing/synctest or in a program. It joins a [*Failure] for each check
// that failed.
func Check(ctx context.Context, route provider.Route, c Case) error {
	s, err := newSubject(route, c)
	if err != nil {
		return err
	}
	var failures []error
	for _, check := range checks {
		if err := s.run(ctx, check); err != nil && !errors.As(err, new(skip)) {
			failures = append(failures, &Failure{check.name, err})
		}
	}
	return errors.Join(failures...)
}

// skip says why a check does not apply.
type skip string

func (s skip) Error() string { return string(s) }

func newSubject(route provider.Route, c Case) (*subject, error) {
	registry, err := provider.NewRegistry(route)
	if err != nil {
		return nil, err
	}
	c.Type, c.Timeout = cmp.Or(c.Type, route.Pattern), cmp.Or(c.Timeout, 10*time.Minute)
	at := &c.Stack
	at.Name, at.Region = cmp.Or(at.Name, "providertest"), cmp.Or(at.Region, "us-east-1")
	at.Account = cmp.Or(at.Account, "123456789012")
	at.ID = cmp.Or(at.ID, fmt.Sprintf("arn:aws:cloudformation:%s:%s:stack/%s/test", at.Region, at.Account, at.Name))
	s := &subject{Case: c}
	if s.provider, err = registry.Provider(c.Type); err != nil {
		return nil, err
	}
	s.facts, _ = registry.Lookup(c.Type)
	var faults [3]error
	s.first, faults[0] = s.encode("Create", c.Create)
	s.changed, faults[1] = s.encode("Update", c.Update)
	s.other, faults[2] = s.encode("Replace", c.Replace)
	s.first = cmp.Or(s.first, value.Map())
	return s, cmp.Or(errors.Join(faults[:]...), s.validate())
}

func (s *subject) encode(field string, properties any) (value.Value, error) {
	if properties == nil {
		return value.Value{}, nil
	}
	v, err := value.Encode(properties)
	if err != nil {
		return v, fmt.Errorf("in Case.%s: %w", field, err)
	}
	return s.facts.MarkSecrets(v), nil
}

// validate finds the mistakes in a case that would make a check pass or fail for the wrong reason.
func (s *subject) validate() error {
	for _, name := range s.Skip {
		if !slices.ContainsFunc(checks[:], func(c check) bool { return c.name == name }) {
			return fmt.Errorf("Case.Skip: there is no check %q", name)
		}
	}
	if s.changed.Exists() {
		differences := props.Diff(s.facts, s.first, s.changed)
		if path, fixed := props.Fixed(differences); fixed {
			return fmt.Errorf("Case.Update changes %v, which by the schema cannot change in place", path)
		} else if len(differences) == 0 {
			return errors.New("Case.Update changes nothing")
		}
	}
	if s.other.Exists() {
		if _, fixed := props.Fixed(props.Diff(s.facts, s.first, s.other)); !fixed {
			return errors.New("Case.Replace changes nothing that the schema holds to be create-only")
		}
	}
	return nil
}
