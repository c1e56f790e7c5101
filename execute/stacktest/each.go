package stacktest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

const maxCombinations = 4096

// Each deploys the template with every combination of its parameters' AllowedValues, and runs test on each in a subtest.
// [WithParameter] fixes a parameter, and [WithChoices] gives one values to try. A combination that the template's own
// Rules refuse is left out. The test may be nil, to check only that each deploys.
//
// It logs and returns what no combination reached, as "file:line:column: ...": a condition that was never true or
// never false, and a branch of an Fn::If that was never taken. Nested templates count. An Fn::If is reached only in a
// resource or an output that is enabled, and in a branch that is taken.
func Each(t *testing.T, path string, test func(t *testing.T, s *Stack), opts ...Option) (unreached []string) {
	t.Helper()
	return each(t, path, opts, func(name string, p *Plan, err error) {
		t.Helper()
		t.Run(name, func(t *testing.T) {
			t.Helper()
			if err != nil {
				t.Fatalf("cannot plan %s:\n%s", path, explain(err))
			}
			p.stack.t = t
			if p.Apply(); test != nil {
				test(t, p.stack)
			}
		})
	})
}

// each plans every combination outside its subtest, so that the coverage does not depend on which of those are run.
func each(t testing.TB, path string, opts []Option, run func(name string, p *Plan, err error)) []string {
	t.Helper()
	c := config{}.with(opts)
	_, source, err := open(path, nil)
	var all [][]value.Field
	if err == nil {
		all, err = c.combinations(source)
	}
	if err != nil {
		t.Fatalf("cannot plan %s:\n%s", path, explain(err))
	}
	var (
		cover   coverage
		refusal error
		ran     bool
	)
	for _, combination := range all {
		s := New(t, opts...)
		var name []string
		for _, f := range combination {
			s.parameters[f.Key], name = f.Value, append(name, f.Key+"="+f.Value.String())
		}
		p, err := s.plan(path, nil)
		if refusedByOwnRule(err, source) {
			refusal = err
			continue
		} else if err == nil {
			cover.add(p)
		}
		ran = true
		run(strings.Join(name, ","), p, err)
	}
	if !ran {
		t.Fatalf("the rules refuse every combination:\n%s", explain(refusal))
	}
	unreached := cover.unreached()
	if len(unreached) > 0 {
		t.Logf("never reached:\n%s", strings.Join(unreached, "\n"))
	}
	return unreached
}

// refusedByOwnRule leaves out the rules of a nested stack, since it is the parent's mistake to break one.
func refusedByOwnRule(err error, source *template.Template) bool {
	return slices.ContainsFunc(template.Diagnostics(err), func(d *template.Diagnostic) bool {
		return errors.Is(d, preproc.ErrRuleFailed) && d.Pos.File() == source.Name()
	})
}

func (c config) combinations(source *template.Template) ([][]value.Field, error) {
	declared, all := source.Section("Parameters"), [][]value.Field{nil}
	for name := range c.choices {
		if !declared.Get(name).Exists() {
			return nil, fmt.Errorf("WithChoices: there is no parameter %s, only %v", name, slices.Collect(declared.Keys()))
		}
	}
	for name, declaration := range declared.Fields() {
		values := declaration.Get("AllowedValues")
		if choices := c.choices[name]; len(choices) > 0 {
			values = value.Strings(choices...)
		} else if values.Len() == 0 || c.parameters[name].Exists() {
			continue
		}
		if slices.Contains(preproc.NoEcho(source), name) {
			values = values.Secret()
		}
		if len(all)*values.Len() > maxCombinations {
			return nil, fmt.Errorf("it has more than %d combinations; fix or narrow some parameters, such as %s, "+
				"with stacktest.WithParameter or stacktest.WithChoices", maxCombinations, name)
		}
		var longer [][]value.Field
		for _, start := range all {
			for v := range values.Values() {
				longer = append(longer, append(slices.Clip(start), value.Field{Key: name, Value: v}))
			}
		}
		all = longer
	}
	return all, nil
}
