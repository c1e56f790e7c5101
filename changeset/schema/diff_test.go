package schema_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
)

// read parses JSON with ' for ". The string "?X" is the unknown parameter X, and {'?X': [a, b]} is a choice on X in
// which "-" is absent.
func read(t testing.TB, text string) value.Value {
	t.Helper()
	if text == "" {
		return value.Value{}
	}
	v, err := value.ParseJSON([]byte(strings.ReplaceAll(text, "'", `"`)))
	if err != nil {
		t.Fatal(err)
	}
	return withUnknowns(v)
}

func withUnknowns(v value.Value) value.Value {
	if name, ok := strings.CutPrefix(v.Text(), "?"); ok {
		return value.Unknown(value.Origin{Kind: value.OriginParameter, Name: name})
	}
	if v.Text() == "-" {
		return value.Value{}
	}
	if f := v.Field(0); strings.HasPrefix(f.Key, "?") {
		return value.Choose(value.Choice{On: withUnknowns(value.String(f.Key)), Cases: []value.Field{
			{Key: "true", Value: withUnknowns(f.Value.Index(0))}, {Key: "false", Value: withUnknowns(f.Value.Index(1))},
		}})
	}
	return v.Rewrite(func(_ string, member value.Value) value.Value { return withUnknowns(member) })
}

func props(t testing.TB, text string) schema.Definition {
	t.Helper()
	return schema.Definition{Properties: read(t, text)}
}

// brief writes each difference as its path and effect, then "?" if uncertain and what it hangs on.
func brief(differences []schema.Difference) string {
	var lines []string
	for _, d := range differences {
		line := strings.TrimPrefix(d.Path.String(), "Properties.") + " " + d.Effect.String()
		if !d.Certain {
			line += "?"
		}
		if d.HangsOn.Exists() {
			line += " " + d.HangsOn.String()
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func widget() *schema.Type {
	set := &schema.Shape{Kind: schema.ShapeList, Unordered: true}
	return &schema.Type{
		Name: "Acme::Shop::Widget",
		Properties: map[string]*schema.Shape{
			"Name": nil, "Size": nil, "Note": nil, "Class": nil, "Zone": nil, "Net": nil, "Disks": nil, "Args": nil,
			"Login": nil, "Tags": set, "Subnets": set,
			"Groups": {Kind: schema.ShapeList, Unordered: true, Element: set},
		},
		CreateOnly:   []value.Path{{"Name"}, {"Subnets"}, {"Net", "Vpc"}, {"Disks", "*", "Kind"}},
		Conditional:  []value.Path{{"Size"}},
		Interrupting: []value.Path{{"Class"}},
		NotUpdatable: []value.Path{{"Zone"}},
		Secret:       []value.Path{{"Login", "Password"}},
	}
}

func TestDiff(t *testing.T) {
	for _, tc := range []struct{ name, before, after, want string }{
		{"absent is empty", ``, `{}`, ""},
		{"a quoted number", `{'Name':80}`, `{'Name':'80'}`, ""},
		{"each list of effects", `{}`, `{'Note':1,'Class':1,'Other':1,'Size':1,'Zone':1}`,
			"Note none; Class interruption; Other unknown; Size may-replace; Zone not-allowed"},
		{"a new resource may have what an update may not", `{}`, `{'Name':1,'Zone':1}`, "Name replace; Zone none"},
		{"a removed create-only property", `{'Name':1}`, ``, "Name replace"},
		{"an uncertain name", `{'Name':'a'}`, `{'Name':'?N'}`, "Name may-replace?"},
		{"unknown properties", `{'Note':1}`, `'?P'`, "Properties may-replace?"},
		{"beside a nested path", `{'Net':{'Vpc':1,'Dns':1}}`, `{'Net':{'Vpc':1,'Dns':2}}`, "Net.Dns none"},
		{"an object without the nested path", `{}`, `{'Net':{'Dns':1}}`, "Net none"},
		{"an object with the nested path", `{}`, `{'Net':{'Vpc':1}}`, "Net replace"},
		{"an unknown above the nested path", `{}`, `{'Net':'?N'}`, "Net may-replace"},
		{"a choice without the nested path", `{}`, `{'Net':{'?C':[{'Dns':1},'-']}}`, "Net none?"},
		{"an insertion", `{'Args':[1,2,3,4]}`, `{'Args':[1,2,9,3,4]}`, "Args[2] none"},
		{"an insertion and a removal", `{'Args':[1,2,3,4]}`, `{'Args':[0,1,2,3]}`, "Args[0] none; Args[3] none"},
		{"a move", `{'Args':[1,2,3]}`, `{'Args':[2,3,1]}`, "Args[0] none; Args[2] none"},
		{"a new order of a set", `{'Subnets':[1,2,3]}`, `{'Subnets':[3,1,2]}`, ""},
		{"a new order of nested sets", `{'Groups':[[1,2],[3,4]]}`, `{'Groups':[[4,3],[2,1]]}`, ""},
		{"repeats in a set count", `{'Subnets':[1,1,2]}`, `{'Subnets':[1,2,2]}`, "Subnets[1] replace"},
		{"unknowns may reorder a set", `{'Subnets':[1,'?A']}`, `{'Subnets':[2,'?B']}`,
			"Subnets[0] may-replace?; Subnets[1] may-replace?"},
		{"items pair by key", `{'Tags':[{'Key':'a','Value':1},{'Key':'b','Value':1}]}`,
			`{'Tags':[{'Key':'c','Value':1},{'Key':'b','Value':2},{'Key':'a','Value':1}]}`,
			"Tags[0] none; Tags[1].Value none"},
		{"an item with a create-only member", `{'Disks':[]}`, `{'Disks':[{'Kind':1}]}`, "Disks[0] replace"},
		{"an item without one", `{'Disks':[{'Kind':1}]}`, `{'Disks':[{'Kind':1},{'Size':1}]}`, "Disks[1] none"},
		{"a renamed item keeps its kind", `{'Disks':[{'Name':1,'Kind':1,'Size':1}]}`,
			`{'Disks':[{'Name':2,'Kind':1,'Size':2}]}`, "Disks[0].Name none; Disks[0].Size none"},
		{"one case of a choice", `{'Net':{'?C':[{'Vpc':1},{'Vpc':2}]}}`, `{'Net':{'?C':[{'Vpc':3},{'Vpc':2}]}}`,
			"Net.Vpc may-replace? ${C}"},
		{"every case", `{'Name':{'?C':[1,2]}}`, `{'Name':{'?C':[3,4]}}`, "Name replace"},
		{"every case changes but only one replaces", `{'Net':{'?C':[{'Vpc':1},{'Dns':1}]}}`,
			`{'Net':{'?C':[{'Vpc':2},{'Dns':2}]}}`, "Net.Vpc may-replace; Net.Dns none"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := brief(widget().Diff(props(t, tc.before), props(t, tc.after))); got != tc.want {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}

func TestDiffOfUnknownType(t *testing.T) {
	var unknown *schema.Type
	after := schema.Definition{Properties: read(t, `{'A':1}`), Metadata: read(t, `{'B':1}`)}
	if got, want := brief(unknown.Diff(schema.Definition{}, after)), "A unknown; Metadata none"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDiffKeepsSecrets(t *testing.T) {
	secretNet := func(text string) value.Value { return value.Map().With("Net", read(t, text).Secret()) }
	for _, tc := range []struct {
		name          string
		before, after value.Value
		want          string
	}{
		{"a secret path", read(t, `{'Login':{'Password':'hush1'}}`), read(t, `{'Login':{'Password':'hush2'}}`),
			"Login.Password none"},
		{"within an added object", read(t, `{}`), read(t, `{'Login':{'Password':'hush'}}`), "Login none"},
		{"within a choice", read(t, `{}`), read(t, `{'Login':{'?C':[{'Password':'hush'},'-']}}`), "Login none?"},
		{"a secret object", secretNet(`{'Vpc':1,'hush':1}`), secretNet(`{'Vpc':1,'hush':2}`), "Net none"},
		{"a secret object's effect", secretNet(`{'Vpc':1,'hush':1}`), secretNet(`{'Vpc':2}`), "Net replace"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			got := widget().Diff(schema.Definition{Properties: tc.before}, schema.Definition{Properties: tc.after})
			if shown := fmt.Sprint(got); brief(got) != tc.want || strings.Contains(shown, "hush") {
				t.Errorf("got %s, want %s and no secret in %s", brief(got), tc.want, shown)
			}
		})
	}
}

func TestDiffCauses(t *testing.T) {
	cause := func(name string) value.Cause { return value.Cause{Kind: value.CauseParameter, Name: name} }
	net := value.Map().With("Vpc", value.Int(2).Because(cause("own"))).With("Dns", value.Int(1).Because(cause("beside")))
	after := schema.Definition{Properties: value.Map().With("Net", net.Because(cause("above")))}
	got := widget().Diff(props(t, `{'Net':{'Vpc':1,'Dns':1}}`), after)
	if len(got) != 1 || !cmp.Equal(got[0].Causes, []value.Cause{cause("own"), cause("above")}) {
		t.Errorf("got %v", got)
	}
}

func TestDiffOfEqualDefinitionsAllocatesNothing(t *testing.T) {
	const text = `{'Name':'?N','Tags':[{'Key':'a','Value':1}]}`
	typ, before, after := widget(), props(t, text), props(t, text)
	if n := testing.AllocsPerRun(10, func() { typ.Diff(before, after) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func randomJSON(r *rand.Rand, depth int) string {
	kind := r.IntN(5)
	if depth == 0 || kind == 0 {
		return []string{"1", "2", "3", "'?A'", "'?B'"}[r.IntN(5)]
	}
	var parts []string
	if kind == 1 {
		return fmt.Sprintf("{'?C':[%s,%s]}", randomJSON(r, depth-1), []string{"'-'", randomJSON(r, depth-1)}[r.IntN(2)])
	}
	for _, key := range []string{"Name", "Kind", "Vpc"} {
		if r.IntN(3) > 0 {
			parts = append(parts, map[bool]string{true: "'" + key + "':"}[kind == 2]+randomJSON(r, depth-1))
		}
	}
	if kind == 2 {
		return "{" + strings.Join(parts, ",") + "}"
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func TestDiffAgreesWithCompare(t *testing.T) {
	r, typ := rand.New(rand.NewPCG(1, 2)), widget()
	for i := range 20000 {
		key := []string{"Args", "Disks", "Net", "Name"}[i%4]
		before, after := props(t, "{'"+key+"':"+randomJSON(r, 2)+"}"), props(t, "{'"+key+"':"+randomJSON(r, 2)+"}")
		got, likeness := typ.Diff(before, after), value.Compare(before.Properties, after.Properties)
		certain := slices.ContainsFunc(got, func(d schema.Difference) bool { return d.Certain })
		replaces := slices.ContainsFunc(got, func(d schema.Difference) bool { return d.Effect >= schema.EffectMayReplace })
		fixedChanged := slices.ContainsFunc(typ.CreateOnly, func(p value.Path) bool {
			return before.Properties.Known() && after.Properties.Known() &&
				!value.Equal(selected(before.Properties, p), selected(after.Properties, p))
		})
		if (len(got) == 0) != (likeness == value.Same) || certain && likeness != value.Differs ||
			fixedChanged && !replaces {
			t.Fatalf("%v to %v is %v, but got %s", before.Properties, after.Properties, likeness, brief(got))
		}
	}
}

func selected(v value.Value, pattern value.Path) value.Value {
	var found []value.Value
	for _, item := range schema.Select(v, pattern) {
		found = append(found, item)
	}
	return value.List(found...)
}

func BenchmarkDiffShuffledList(b *testing.B) {
	for _, property := range []string{"Args", "Tags"} {
		for _, n := range []int{1000, 100000} {
			items := make([]value.Value, n)
			for i := range items {
				items[i] = value.Map().With("Key", value.Int(i)).With("Value", value.Int(i))
			}
			before := schema.Definition{Properties: value.Map().With(property, value.List(items...))}
			rand.New(rand.NewPCG(1, 2)).Shuffle(n, func(i, j int) { items[i], items[j] = items[j], items[i] })
			after := schema.Definition{Properties: value.Map().With(property, value.List(items...))}
			b.Run(property+"/"+strconv.Itoa(n), func(b *testing.B) {
				for typ := widget(); b.Loop(); {
					typ.Diff(before, after)
				}
			})
		}
	}
}
