package changeset_test

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/cfnset/cfnset/changeset"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/valuegen"
)

func parse(text string) *template.Template {
	t, err := template.Parse("t", []byte(text))
	if err != nil {
		panic(err)
	}
	return t
}

func list[T changeset.Node](nodes iter.Seq[T]) string {
	var lines []string
	for n := range nodes {
		lines = append(lines, fmt.Sprint(n.Change(), " ", n.Kind(), " ", n.Scope()))
	}
	return strings.Join(lines, "\n")
}

func TestChanged(t *testing.T) {
	for _, tc := range []struct{ name, before, after, want string }{
		{"a respelling is no change", "{a: 80, b: 1}", "{b: 1, a: '80'}", ""},
		{"an insertion changes one item", "[a, b, c]", "[a, x, b, c]", "modified array /V\ncreated terminal /V/1"},
		{"a dropped item has a scope of its own", "[a, b, c, d]", "[b, c, e]",
			"modified array /V\nremoved terminal /V/removed-0\nmodified terminal /V/2"},
		{"arguments have their own scope", "!Join [a, b]", "!Join [a, c]",
			"modified intrinsic /V\nmodified terminal /V/Fn::Join/args/1"},
		{"kinds diverge", "a", "[]", "modified divergence /V\nremoved terminal /V/before\ncreated array /V/after"},
		{"functions diverge", "!And []", "!Or []",
			"modified divergence /V\nremoved intrinsic /V/before\ncreated intrinsic /V/after"},
		{"null is not absent", "{}", "{a/b: ~}", "modified object /V\ncreated terminal /V/a~1b"},
		{"a macro is added", "{a: 1}", "{a: 1, Fn::Transform: M}", "modified fragment /V\ncreated transform /V/Fn::Transform"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			tree := changeset.Diff(parse("V: "+tc.before), parse("V: "+tc.after))
			if got := list(changeset.Changed(tree.Child("V"))); got != tc.want {
				t.Errorf("got\n%s\nwant\n%s", got, tc.want)
			}
		})
	}
}

const everything = `
Transform: [A, {Name: B}]
Parameters: {P: {Type: String}}
Mappings: {M: {}}
Conditions: {C: !Not [!Condition D]}
Rules: {U: {}}
Resources:
  Ref:
    Type: T
    DependsOn: X
    Properties: {Condition: c, Fn::Transform: {Name: M}}
  Fn::ForEach::L: [Id, [a], {"Q${Id}": {Type: T, Properties: {Name: !Ref Id}}}]
Outputs: {O: {Value: 1}}
`

func TestPlacesGiveNodesTheirTypes(t *testing.T) {
	tree := changeset.Diff(parse("Transform: Z"), parse(everything))
	r := tree.Resource("Ref")
	fragment, _ := r.Child("Properties").(*changeset.Fragment)
	for _, tc := range []struct{ got, want string }{
		{list(tree.Transforms()), "removed transform /Transform/before\ncreated transform /Transform/after/0\n" +
			"created transform /Transform/after/1"},
		{list(tree.Parameters()), "created parameter /Parameters/P"},
		{list(tree.Mappings()), "created mapping /Mappings/M"},
		{list(tree.Rules()), "created rule /Rules/U"},
		{list(tree.Outputs()), "created output /Outputs/O"},
		{list(changeset.Of[*changeset.Resource](tree)),
			"created resource /Resources/Ref\ncreated resource /Resources/Fn::ForEach::L/2/Q${Id}"},
		{list(changeset.Of[*changeset.Intrinsic](tree.Condition("C"))),
			"created intrinsic /Conditions/C\ncreated intrinsic /Conditions/C/Fn::Not/args/0"},
		{list(r.Properties()), "created property /Resources/Ref/Properties/Condition"},
		{list(fragment.Siblings()), "created property /Resources/Ref/Properties/Condition"},
		{list(fragment.Transforms()), "created transform /Resources/Ref/Properties/Fn::Transform"},
		{r.DependsOn().After().Pos().String(), "t:10:5"},
	} {
		if tc.got != tc.want {
			t.Errorf("got\n%s\nwant\n%s", tc.got, tc.want)
		}
	}
	if tree.Resource("Gone") != nil || r.Metadata() != nil || changeset.Diff(nil, nil).Output("O") != nil {
		t.Error("found what is not there")
	}
}

// rebuild makes one side again from the leaves.
func rebuild(n changeset.Node, side func(changeset.Node) value.Value) value.Value {
	var (
		fields []value.Field
		items  []value.Value
	)
	for child := range n.Children() {
		v := rebuild(child, side)
		fields, items = append(fields, value.Field{Key: child.Name(), Value: v}), append(items, v)
	}
	if d, ok := n.(interface{ Content() changeset.Node }); ok {
		n = d.Content()
	}
	switch own := side(n); {
	case !own.Exists(), n.Kind() == changeset.KindTerminal:
		return own
	case n.Kind() == changeset.KindDivergence:
		return value.List(items...).Index(0)
	case n.Kind() == changeset.KindIntrinsic:
		args := value.List(items...)
		if own.Field(0).Value.Kind() != value.KindList {
			args = args.Index(0)
		}
		return value.Map(value.Field{Key: n.(*changeset.Intrinsic).Func(), Value: args})
	case own.Kind() == value.KindList:
		return value.List(items...)
	}
	return value.Map(fields...)
}

func TestTheTreeGivesBackBothTemplatesUnderUniqueScopes(t *testing.T) {
	values := valuegen.Value(4)
	for seed := range 1000 {
		draw := func(offset int) *template.Template {
			v := func(i int) value.Value { return values.Example(seed + i*offset) }
			return template.New("t", value.Map(
				value.Field{Key: "Resources", Value: v(1)}, value.Field{Key: "Transform", Value: v(2)},
				value.Field{Key: "Metadata", Value: value.List(v(0), v(1), v(2), v(4))}))
		}
		before, after := draw(1), draw(2)
		tree := changeset.Diff(before, after)
		if !value.Equal(rebuild(tree, changeset.Node.Before), before.Root()) ||
			!value.Equal(rebuild(tree, changeset.Node.After), after.Root()) {
			t.Fatalf("lost some of %v or %v", before.Root(), after.Root())
		}
		for n := range changeset.All(tree) {
			// Finding each node by its own pointer shows that no two share one.
			if scope, err := changeset.ParseScope(n.Scope().Pointer()); err != nil || tree.Lookup(scope) != n {
				t.Fatalf("%v does not lead to its node: %v", n.Scope(), err)
			}
		}
	}
}

func TestScope(t *testing.T) {
	s := changeset.Scope{"a", "b"}
	if got := s.Parent().Child("~", "c").Pointer(); got != "/a/~0/c" || s[1] != "b" {
		t.Errorf("got %s, and left %v", got, s)
	}
	if !s.Parent().Contains(s) || s.Contains(s.Parent()) || len(changeset.Scope{}.Parent()) != 0 {
		t.Error("wrong containment")
	}
	for _, bad := range []string{"a", "/~2"} {
		if _, err := changeset.ParseScope(bad); err == nil {
			t.Errorf("read %q", bad)
		}
	}
}

func TestGoroutinesSeeTheSameNodes(t *testing.T) {
	tree := changeset.Diff(nil, parse(everything))
	var (
		seen [2][]changeset.Node
		wg   sync.WaitGroup
	)
	for i := range seen {
		wg.Go(func() { seen[i] = slices.Collect(changeset.All(tree)) })
	}
	if wg.Wait(); !slices.Equal(seen[0], seen[1]) {
		t.Error("the nodes differ")
	}
}
