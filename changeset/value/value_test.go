package value_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

func parse(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := value.ParseJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func parameter(name string) value.Value {
	return value.Unknown(value.Origin{Kind: value.OriginParameter, Name: name, Type: value.KindString})
}

func flag(name string) value.Value {
	return value.Unknown(value.Origin{Kind: value.OriginParameter, Name: name, Type: value.KindBool})
}

func branch(on, yes, no value.Value) value.Value {
	return value.Choose(value.Choice{On: on, Cases: []value.Field{{Key: "true", Value: yes}, {Key: "false", Value: no}}})
}

func edit(name string) value.Cause { return value.Cause{Kind: value.CauseEdit, Name: name} }

func names(causes []value.Cause) string {
	var all []string
	for _, c := range causes {
		all = append(all, c.Name)
	}
	slices.Sort(all)
	return strings.Join(all, "")
}

var (
	none = value.Value{}
	str  = value.String
)

func TestScalars(t *testing.T) {
	type celsius float32
	for _, tc := range []struct {
		v    value.Value
		kind value.Kind
		text string
	}{
		{none, value.KindAbsent, ""},
		{value.Null(), value.KindNull, ""},
		{value.Bool(true), value.KindBool, "true"},
		{value.Number("1.10"), value.KindNumber, "1.10"},
		{value.Int(int64(math.MinInt64)), value.KindNumber, "-9223372036854775808"},
		{value.Int(uint64(math.MaxUint64)), value.KindNumber, "18446744073709551615"},
		{value.Float(1e21), value.KindNumber, "1000000000000000000000"},
		{value.Float(float32(0.1)), value.KindNumber, "0.1"},
		{value.Float(celsius(0.1)), value.KindNumber, "0.1"},
		{str("a").Secret(), value.KindString, "a"},
		{parameter("P"), value.KindUnknown, ""},
	} {
		if tc.v.Kind() != tc.kind || tc.v.Text() != tc.text {
			t.Errorf("got the %v %q, want the %v %q", tc.v.Kind(), tc.v.Text(), tc.kind, tc.text)
		}
	}
}

func TestLooseReading(t *testing.T) {
	for text, want := range map[string]string{
		"80": "false true true", "1.5": "false false true", "true": "true false false", "false": "true false false",
		"": "false false false", "NaN": "false false false", "1e999": "false false false",
	} {
		_, isBool := str(text).Bool()
		_, isInt := str(text).Int()
		_, isFloat := str(text).Float()
		if got := fmt.Sprint(isBool, isInt, isFloat); got != want {
			t.Errorf("%q as a boolean, an integer and a number: got %s, want %s", text, got, want)
		}
	}
}

func TestAccessorsGiveZeroForWhatIsNotThere(t *testing.T) {
	for _, v := range []value.Value{none, value.Null(), str("a"), value.List(), value.Map(), parameter("P"), none.Because(edit("e"))} {
		_, isCall := v.Call()
		_, isChoice := v.Choice()
		if v.Get("a").Exists() || v.Index(0).Exists() || v.Index(-1).Exists() || v.Field(0) != (value.Field{}) || v.Len() != 0 ||
			v.Find("a", "0").Exists() || v.Parts() != nil || isCall ||
			isChoice ||
			v.Pos() != (value.Pos{}) {
			t.Errorf("%v has something", v)
		}
	}
}

// Maps switch to an index as they grow, so this goes well past that size and back.
func TestMapsAgreeWithAModel(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var fields []value.Field
		pick := func() value.Field {
			f := value.Field{Key: fmt.Sprint("k", random.IntN(60))}
			if random.IntN(5) > 0 {
				f.Value = value.Int(random.IntN(1000))
			}
			return f
		}
		model := map[string]value.Value{}
		for range random.IntN(70) {
			f := pick()
			fields, model[f.Key] = append(fields, f), f.Value
		}
		v := value.Map(fields...)
		for range 10 {
			f, old, shown := pick(), v, v.String()
			model[f.Key] = f.Value
			if random.IntN(2) == 0 || !v.Get(f.Key).Exists() {
				v = v.With(f.Key, f.Value)
			} else {
				v = v.Rewrite(func(key string, _ value.Value) value.Value { return model[key] })
			}
			present := 0
			for key, want := range model {
				if want.Exists() {
					present++
				}
				if v.Get(key) != want {
					t.Fatalf("%s is %v, not %v, in %v", key, v.Get(key), want, v)
				}
			}
			if v.Len() != present || old.String() != shown {
				t.Fatalf("%d fields for %d, and the original went from %s to %v", v.Len(), present, shown, old)
			}
		}
	}
}

func TestOrder(t *testing.T) {
	v := value.Map(
		value.Field{Key: "b", Value: str("1")},
		value.Field{Key: "a", Value: str("2")},
		value.Field{Key: "b", Value: str("3")},
	)
	got := v.With("c", value.List(none, str("x"))).With("a", str("4")).String()
	if got != `{"b": "3", "a": "4", "c": ["x"]}` {
		t.Errorf("got %s", got)
	}
	if keys := slices.Collect(v.Keys()); !slices.Equal(keys, []string{"b", "a"}) || v.Field(1).Key != "a" {
		t.Errorf("the keys are %v", keys)
	}
}

func TestConstructorsKeepNothingOfTheCallers(t *testing.T) {
	fields, args, fallback := []value.Field{{Key: "a", Value: str("1")}}, []value.Value{str("1")}, str("2")
	v := value.List(value.Map(fields...), value.List(args...), value.Apply(value.Call{Func: "F", Args: args}),
		value.Choose(value.Choice{On: parameter("P"), Cases: fields, Default: &fallback}))
	before := v.String()
	fields[0].Value, args[0], fallback = str("x"), str("x"), str("x")
	if v.String() != before {
		t.Errorf("%s became %v", before, v)
	}
}

func TestCauses(t *testing.T) {
	gone := none.Because(edit("g"))
	m := value.Map(value.Field{Key: "kept", Value: str("a").Because(edit("k"))}, value.Field{Key: "gone", Value: gone})
	for name, tc := range map[string]struct {
		got  []value.Cause
		want string
	}{
		"each once":                       {str("a").Because(edit("a"), edit("b")).Because(edit("a")).Causes(), "ab"},
		"not those of members":            {m.Causes(), ""},
		"all":                             {m.AllCauses(), "gk"},
		"of an absent field":              {m.Get("gone").Causes(), "g"},
		"of an absent field, after With":  {m.With("new", str("b")).Get("gone").Causes(), "g"},
		"of an absent field, in a secret": {m.Secret().Get("gone").Causes(), "g"},
		"not of one that was set since":   {m.With("gone", str("b")).AllCauses(), "k"},
		"of an absent item":               {value.List(gone).Causes(), "g"},
		"of joined text":                  {value.Concat(str("a").Because(edit("a")), parameter("P").Because(edit("p"))).Causes(), "ap"},
		"of arguments":                    {value.Apply(value.Call{Args: []value.Value{m}}).Causes(), "gk"},
		"of a choice that is none":        {branch(flag("C").Because(edit("c")), str("a"), str("a")).Causes(), "c"},
	} {
		if got := names(tc.got); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
}

func TestUnknowns(t *testing.T) {
	p, q := parameter("P"), parameter("Q")
	run := value.Concat(str("a"), value.Concat(value.Int(1), p), str(""), q)
	choice := branch(flag("C"), run, none)
	if got := fmt.Sprint(run.Parts(), choice.Waits()); got != "[a1 ${P} ${Q}] [C P Q]" {
		t.Errorf("got %s", got)
	}
	if value.List(value.Map().With("a", p)).Known() || !value.Concat(str("a"), value.Int(1)).Known() ||
		value.Concat(str(""), p) != p {
		t.Error("what is known is wrong")
	}
	if !choice.MayBeAbsent() || run.MayBeAbsent() || choice.Type() != value.KindString ||
		branch(flag("C"), p, value.List()).Type() != value.KindAbsent {
		t.Error("what a choice may be is wrong")
	}
}

func TestSharedTermsStayCheap(t *testing.T) {
	tower := func() value.Value {
		v := parameter("P").Because(edit("p"))
		for range 200 {
			v = value.Apply(value.Call{Func: "Fn::And", Args: []value.Value{v, v}, Commutative: true})
		}
		return v
	}
	a, b := tower(), tower()
	if !a.Equal(b) || len(a.Waits()) != 1 || len(a.String()) > 1000 || len(a.AllCauses()) != 1 {
		t.Errorf("got %v", a)
	}
}

func TestString(t *testing.T) {
	fallback := str("z")
	for want, v := range map[string]value.Value{
		"(none)":                   none,
		"a b":                      str("a b"),
		`{"a": [null, 1.0, "\n"]}`: parse(t, `{"a":[null,1.0,"\n"]}`),
		"${B.Arn}/*":               value.Concat(value.Unknown(value.Origin{Kind: value.OriginResource, Name: "B", Detail: "Arn"}), str("/*")),
		"${export:Id}":             value.Unknown(value.Origin{Kind: "export", Name: "Id"}),
		`If(${C}, "a", (none))`:    branch(flag("C"), str("a"), none),
		"Base64(${P})":             value.Apply(value.Call{Func: "Fn::Base64", Args: []value.Value{parameter("P")}}),
		`Pick(${P}, {"a": "b"}, "z")`: value.Choose(value.Choice{
			On: parameter("P"), Cases: []value.Field{{Key: "a", Value: str("b")}}, Default: &fallback,
		}),
	} {
		if got := v.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPaths(t *testing.T) {
	base := append(make(value.Path, 0, 8), "Tags", "0")
	key, other := base.Child("a/b~"), base.Child("other")
	if got := fmt.Sprint(key, " ", key.Pointer(), " ", other); got != "Tags[0].a/b~ /Tags/0/a~1b~0 Tags[0].other" {
		t.Errorf("got %s", got)
	}
	v := parse(t, `{"Tags": [{"a/b~": 1}], "0": 2}`)
	if v.Find(key...).Text() != "1" || v.Find("0").Text() != "2" || v.Find("Tags", "x").Exists() {
		t.Error("Find went astray")
	}
}

func TestPositions(t *testing.T) {
	file := &value.Source{Name: "t.json"}
	for want, pos := range map[string]value.Pos{
		"": {}, "t.json": {Source: file}, "t.json:2": {Source: file, Line: 2}, "t.json:2:3": {Source: file, Line: 2, Column: 3},
	} {
		if got := value.Map().At(pos).With("a", str("b")).Secret().Masked().Pos(); got.String() != want || !got.Equal(pos) {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}

func TestSize(t *testing.T) {
	v, err := value.ParseJSON([]byte(`{"ab": [1, "xyz"], "c": {"Fn::Sub": ""}}`))
	if values, text := v.Size(); err != nil || values != 5 || text != len("ab1xyzcSub") {
		t.Errorf("got %d values and %d bytes, with %v", values, text, err)
	}
	for range 60 {
		v = value.List(v, v)
	}
	if values, _ := v.Size(); values <= limits.Values || values > limits.Values+1000 {
		t.Errorf("counting stopped at %d values", values)
	}
}

func TestMovingAValueLeavesItsOriginalAlone(t *testing.T) {
	here, there := value.Pos{Source: &value.Source{Name: "a"}, Line: 1}, value.Pos{Source: &value.Source{Name: "b"}, Line: 2}
	original := value.String("x").At(here).Because(value.Cause{Name: "P"})
	moved := original.At(there)
	if original.Pos() != here || moved.Pos() != there || len(moved.Causes()) != 1 || moved.WithoutCauses().Pos() != there {
		t.Errorf("the original is at %v, and the moved one at %v with %v", original.Pos(), moved.Pos(), moved.Causes())
	}
}
