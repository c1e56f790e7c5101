package codec_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/codec"
)

func sealer(t testing.TB, fill byte) state.Sealer {
	s, err := state.NewSealer(bytes.Repeat([]byte{fill}, state.KeySize))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func trip[T any](t *testing.T, x T, write, read codec.Sealer) (back T, text string) {
	t.Helper()
	data, err := codec.Marshal(t.Context(), x, write)
	if err == nil {
		err = codec.Unmarshal(t.Context(), data, &back, read)
	}
	if err != nil {
		t.Fatal(err)
	}
	return back, string(data)
}

func pair(key string, v value.Value) value.Value { return value.Map(value.Field{Key: key, Value: v}) }

func TestEncoding(t *testing.T) {
	arn := value.Unknown(value.Origin{Kind: value.OriginResource, Name: "B", Detail: "Arn", Age: value.Fresh})
	const arnText = `{"origin":{"kind":"resource","name":"B","detail":"Arn","age":2}}`
	at := func(id string) string { return `{"$unknown":{"id":` + id + `,` + arnText[1:] + `}` }
	null := value.Null()
	for want, v := range map[string]value.Value{
		`{"$absent":true}`:    {},
		`[null,true,1.10]`:    value.List(null, value.Bool(true), value.Number("1.10")),
		`{"$number":"0x1F"}`:  value.Number("0x1F"),
		`{"$bytes":"/w=="}`:   value.String("\xff"),
		`{"$:/w==":"x"}`:      pair("\xff", value.String("x")),
		`{"$$sealed":{}}`:     pair("$sealed", value.Map()),
		`{"z":"1","$$$a":[]}`: pair("z", value.String("1")).With("$$a", value.List()),

		`[` + at("0") + `,{"$same":0}]`:                        value.List(arn, arn),
		`{"$unknown":{"id":0,"parts":[` + at("1") + `,"/*"]}}`: value.Concat(arn, value.String("/*")),
		`{"$unknown":{"id":0,"choice":{"on":` + at("1") + `,"cases":[{"Key":"a","Value":{"$absent":true}}],` +
			`"default":[null]}}}`: value.Choose(value.Choice{On: arn, Cases: []value.Field{{Key: "a"}}, Default: &null}),
	} {
		back, got := trip(t, v, nil, nil)
		if _, again := trip(t, back, nil, nil); got != want || again != want || !value.Equal(back, v) {
			t.Errorf("%v is written as\n%s, then as\n%s, want\n%s", v, got, again, want)
		}
	}
}

func TestSharedTermsAreWrittenOnce(t *testing.T) {
	v := value.Unknown(value.Origin{Kind: value.OriginParameter, Name: "P"})
	for range 100 {
		v = value.Apply(value.Call{Func: "Fn::And", Args: []value.Value{v, v}})
	}
	for _, v := range []value.Value{v, v.Secret()} {
		back, text := trip(t, v, sealer(t, 1), sealer(t, 1))
		if len(text) > 20_000 || !value.Equal(back, v) || back.IsSecret() != v.IsSecret() {
			t.Errorf("%v came back as %v, from %d bytes", v, back, len(text))
		}
	}
}

func TestSecrets(t *testing.T) {
	v := pair("Password", value.String("hunter2").Secret()).With("User", value.String("ann"))
	back, text := trip(t, v, sealer(t, 1), sealer(t, 1))
	if strings.Contains(text, "hunter2") || !value.Equal(back, v) || !back.Get("Password").IsSecret() || back.IsSecret() {
		t.Errorf("%s came back as %v", text, back)
	}
	if _, err := codec.Marshal(t.Context(), v, nil); !errors.Is(err, state.ErrNoKey) {
		t.Errorf("with no sealer: %v", err)
	}
	for _, other := range []codec.Sealer{nil, sealer(t, 2)} {
		closed, text := trip(t, v, sealer(t, 1), other)
		if err := state.Opened(closed); !errors.Is(err, state.ErrNoKey) || !strings.HasSuffix(err.Error(), ": /Password") {
			t.Errorf("without the key: %v", err)
		}
		if opened, again := trip(t, closed, other, sealer(t, 1)); again != text || !value.Equal(opened, v) {
			t.Errorf("%s was written back as %s", text, again)
		}
	}
	forged := strings.Replace(text, `"box":"`, `"box":"AAAA`, 1)
	if err := codec.Unmarshal(t.Context(), []byte(forged), &back, sealer(t, 1)); err == nil {
		t.Error("a damaged box opened")
	}
}

func TestTemplatesAndPositions(t *testing.T) {
	type record struct {
		Template, None *template.Template
		Pos            value.Pos
	}
	secret := pair("NoEcho", value.Bool(true)).With("Default", value.String("hunter2"))
	want := record{
		Template: template.New("a.yaml", pair("Parameters", pair("P", secret))),
		Pos:      value.Pos{Source: &value.Source{Name: "a.yaml"}, Line: 3, Column: 4},
	}
	got, text := trip(t, want, sealer(t, 1), sealer(t, 1))
	if strings.Contains(text, "hunter2") || got.None != nil || !got.Pos.Equal(want.Pos) ||
		got.Template.Name() != "a.yaml" || !value.Equal(got.Template.Root(), want.Template.Root()) {
		t.Errorf("%s came back as %+v", text, got)
	}
}

func FuzzUnmarshal(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,{"$number":"x"}]}`, `{"$same":1}`, `{"a":1,"$absent":true}`, `{"$sealed":{"key":"k","box":"AA=="}}`,
		`{"$unknown":{"id":0,"call":{"func":"f","args":[{"$unknown":{"id":1,"origin":{}}},{"$same":1}]}}}`,
	} {
		f.Add([]byte(seed))
	}
	key := sealer(f, 1)
	f.Fuzz(func(t *testing.T, data []byte) {
		var v value.Value
		if codec.Unmarshal(context.Background(), data, &v, key) != nil || v.HasSecret() {
			return
		}
		if back, text := trip(t, v, key, key); !value.Equal(back, v) {
			t.Errorf("%s came back as %v", text, back)
		}
	})
}
