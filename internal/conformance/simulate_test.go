package conformance_test

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

// TestSimulate creates and destroys each valid template in the simulated cloud, with invented inputs. With -v it lists
// those that cannot be, and why.
func TestSimulate(t *testing.T) {
	c := &templateCorpus{dir: corpus(t, "templates")}
	readJSON(t, filepath.Join(c.dir, "index.json"), c)
	obstacles := map[string][]string{}
	for _, tc := range c.Valid {
		t.Run(tc.Name, func(t *testing.T) {
			if err := c.simulate(t, c.load(t, tc.File), chosenParameters[tc.Name]); err != nil {
				why := obstacle(tc.Name, err)
				if obstacles[why] = append(obstacles[why], tc.Name); why == "" {
					t.Fatal(err)
				}
				t.Skipf("%s: %v", why, err)
			}
		})
	}
	left := len(c.Valid)
	for why, names := range obstacles {
		left -= len(names)
		t.Logf("%d cannot be deployed, as %s: %s", len(names), why, strings.Join(names, " "))
	}
	t.Logf("%d of %d were created and destroyed", left, len(c.Valid))
}

// obstacle says what keeps a template from being deployed, or "" if the fault may be ours.
func obstacle(name string, err error) string {
	if errors.Is(err, transform.ErrUnreachable) {
		return "it needs a macro, a snippet or a nested template that the corpus lacks or that only an input names"
	}
	for _, known := range undeployable {
		if strings.HasPrefix(name, known.name) && strings.Contains(err.Error(), known.evidence) {
			return known.why
		}
	}
	return ""
}

// undeployable lists the other templates that cannot be deployed, each with a part of the error that shows why.
var undeployable = []struct{ name, evidence, why string }{
	{"samples-sapprivatelink", "rule SubnetsInVPC", "its rule compares the words Subnets and VpcId with the VPC's id"},
	{"samples-vpcpeering-accepter-main", "has no parameter LambdaRoleName", "it passes a parameter that its child lacks"},
	{"sra-", "Fn::Join takes", "it needs a custom resource's handler, to return a list"},
	{"sra-", "pCommonPrerequisitesInstalled", "it needs a custom resource's handler, to return true or false"},
	{"cfnlint-functions-findinmap", "already exists", "it gives two meshes one name"},
	{"cfnlint-resources-updatereplacepolicy", "StackIdMap01", "it looks the stack's id up in a mapping"},
	{"cfnlint-language-extension", "StackIdMap01", "it looks the stack's id up in a mapping"},
}

// chosenParameters are for templates whose parameters must agree in ways that no search finds.
var chosenParameters = map[string]map[string]string{
	"localstack-intrinsic-functions-in-conditions-034570": {
		"TopicPrefix": "a", "TopicName": "a-us-east-1", "TopicNameSuffix": "b", "TopicNameWithSuffix": "a-us-east-1-b",
	},
}

// simulate returns why the stack cannot be created. All that goes wrong after that fails the test.
func (c *templateCorpus) simulate(t *testing.T, loaded *template.Template, chosen map[string]string) error {
	ctx, cloud, stacks := t.Context(), sim.New(), store.Memory()
	planning := []describe.Option{
		describe.WithFetcher(c), describe.WithSchemas(cloud.Registry()), describe.WithLookup(preproc.LookupFunc(invent)),
	}
	planning = append(planning, describe.WithParameters(inventParameters(loaded, func(given map[string]string) error {
		_, err := describe.Deploy(ctx, nil, loaded, append(planning, describe.WithParameters(given))...)
		return err
	})), describe.WithParameters(chosen))
	applying := []execute.Option{
		execute.WithProviders(cloud.Registry()), execute.WithStore(stacks), execute.WithLookup(preproc.LookupFunc(invent)),
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	plan, err := describe.Deploy(ctx, nil, loaded, planning...)
	if err != nil {
		return err
	}
	if _, err = execute.Apply(ctx, plan, applying...); err != nil {
		return err
	}
	stored, err := stacks.Load(ctx, plan.Root.Name)
	must(err)
	plan, err = describe.Deploy(ctx, stored, loaded, planning...)
	must(err)
	if changes := slices.Collect(plan.Changes()); len(changes) > 0 {
		t.Errorf("the next plan is to %s %s: %v", changes[0].Action, changes[0].Address, changes[0].Changes)
	} else if plan.HasChanges() {
		t.Error("the next plan changes the outputs")
	}
	plan, err = describe.Destroy(ctx, stored, describe.WithSchemas(cloud.Registry()))
	must(err)
	result, err := execute.Apply(ctx, plan, applying...)
	must(err)
	for _, r := range cloud.Inventory() {
		if !slices.ContainsFunc(result.Events, func(e state.Event) bool {
			return e.Status == state.DeleteSkipped && (e.LogicalID == r.LogicalID || e.Type == state.StackType)
		}) {
			t.Errorf("%s is left, and was not retained", r.LogicalID)
		}
	}
	return nil
}

// invent answers for an account that has whatever is asked for.
func invent(_ context.Context, q intrinsic.Query) (value.Value, error) {
	switch q.Kind {
	case intrinsic.QueryZones:
		return value.Strings("us-east-1a", "us-east-1b", "us-east-1c", "us-east-1d", "us-east-1e", "us-east-1f"), nil
	case intrinsic.QuerySSM:
		for word, form := range map[string]string{"organization-id": "o-abcdefghij", "unit-id": "r-abcd", "region": "us-east-1"} {
			if strings.Contains(q.Name, word) {
				return value.String(form), nil
			}
		}
		return value.String("123456789012"), nil
	case intrinsic.QueryExport, intrinsic.QueryStackOutput:
		return value.String("a,b,c,d"), nil // some are split
	}
	return value.Value{}, nil
}

// inventParameters searches for values under which the template plans, starting from its defaults. Failing that, it
// returns those that gave the fewest errors.
func inventParameters(t *template.Template, plan func(map[string]string) error) map[string]string {
	var names []string
	choices, best := map[string][]string{}, map[string]string{}
	for name, declaration := range t.Section("Parameters").Fields() {
		alone := template.New("", value.Map().With("Parameters", value.Map().With(name, declaration)))
		choices[name] = slices.DeleteFunc(candidates(t, name, declaration), func(text string) bool {
			cfg := preproc.Config{Parameters: map[string]value.Value{name: value.String(text)}}
			return preproc.New(context.Background(), alone, cfg).Findings().Err() != nil
		})
		if len(choices[name]) > 0 {
			names, best[name] = append(names, name), choices[name][0]
		}
	}
	dice, err := rand.New(rand.NewPCG(1, 1)), plan(best)
	for try := 0; try < 300 && err != nil && len(names) > 0 && !errors.Is(err, transform.ErrUnreachable); try++ {
		given := maps.Clone(best)
		for _, name := range names {
			if strings.Contains(err.Error(), name) && dice.IntN(2) == 0 || dice.IntN(len(names)) == 0 {
				given[name] = choices[name][dice.IntN(len(choices[name]))]
			}
		}
		if next := plan(given); len(template.Diagnostics(next)) <= len(template.Diagnostics(err)) {
			best, err = given, next
		}
	}
	return best
}

func candidates(t *template.Template, name string, declaration value.Value) []string {
	word, kind := strings.ToLower(name), declaration.Get("Type").Text()
	all := []string{word, "1", declaration.Get("MinValue").Text(), "Passw0rd-long-enough", "Passw0rd", "Delete", "https://example.com/a"}
	compared := texts(value.List(t.Section("Rules"), t.Section("Conditions")))
	if all = append(all, compared[:min(len(compared), 20)]...); strings.Contains(kind, "List") {
		all = append(all, strings.Join(compared, ","))
	}
	for mapping := range t.Section("Mappings").Values() {
		all = append(all, mapping.Field(0).Key)
	}
	if strings.Contains(word, "cidr") {
		all = slices.Insert(all, 0, "10.0.0.0/16", "10.0.0.0/8")
	}
	for allowed := range declaration.Get("AllowedValues").Values() {
		all = append(all, allowed.Text())
	}
	if pattern, err := syntax.Parse(declaration.Get("AllowedPattern").Text(), syntax.Perl); err == nil {
		all = append(all, matching(pattern, 1), matching(pattern, 8), matching(pattern, 20))
	}
	if strings.Contains(kind, "List") {
		all = slices.Insert(all, 0, all[0]+"1,"+all[0]+"2,"+all[0]+"3,"+all[0]+"4")
	}
	if given := declaration.Get("Default"); given.IsScalar() {
		all = slices.Insert(all, 0, given.Text())
	}
	return all
}

// texts returns the strings within v.
func texts(v value.Value) (all []string) {
	if v.IsScalar() {
		return []string{v.Text()}
	}
	for member := range v.Values() {
		all = append(all, texts(member)...)
	}
	return all
}

// matching returns a text that the pattern matches, with each repetition made n times if it can be.
func matching(re *syntax.Regexp, n int) (text string) {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "a"
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			if re.Rune[i] <= 'a' && 'a' <= re.Rune[i+1] {
				return "a"
			}
		}
		return string(re.Rune[len(re.Rune)-1])
	case syntax.OpAlternate:
		return slices.MaxFunc([]string{matching(re.Sub[0], n), matching(re.Sub[len(re.Sub)-1], n)},
			func(a, b string) int { return len(a) - len(b) })
	case syntax.OpStar, syntax.OpPlus:
		return strings.Repeat(matching(re.Sub[0], 1), n)
	case syntax.OpRepeat:
		if n = max(n, re.Min); re.Max >= 0 {
			n = min(n, re.Max)
		}
		return strings.Repeat(matching(re.Sub[0], 1), n)
	}
	for _, sub := range re.Sub {
		text += matching(sub, n)
	}
	return text
}
