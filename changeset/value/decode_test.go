package value_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

type Common struct {
	Name  string // hidden by the outer one
	Owner string `cfn:",omitempty"`
}

type level string

type server struct {
	*Common
	Name    string
	Port    uint16 `cfn:"ListenPort,required"`
	Offset  int8   `cfn:",omitempty"`
	Weight  float32
	Public  *bool
	Address netip.Addr `cfn:",omitempty"`
	Since   *time.Time
	Body    []byte          `cfn:",omitempty"`
	Pair    [2]int          `cfn:",omitempty"`
	Limits  map[level][]int `cfn:",omitempty"`
	Extra   any
	Raw     value.Value
	Size    value.OrUnknown[int] `cfn:",omitempty"`
	Skipped string               `cfn:"-"`
}

func TestDecodeAndEncode(t *testing.T) {
	v := parse(t, `{"Owner": true, "Name": 1.10, "ListenPort": "80", "Weight": "0.1", "Public": "True", "Address": "10.0.0.1",
		"Since": "2026-01-02T00:00:00Z", "Body": "text", "Pair": [1, "2"], "Limits": {"b": [1], "a": []}, "Other": 1, "Skipped": "x"}`).
		With("Extra", parse(t, `[1, 1.5, 1.10, {"a": null}]`).Secret()).
		With("Raw", str("s").Secret()).With("Size", parameter("P"))
	got := server{Offset: 3}
	if err := value.Decode(v, &got); err != nil {
		t.Fatal(err)
	}
	want := server{
		Common: &Common{Owner: "true"},
		Name:   "1.10",
		Port:   80,
		Offset: 3,
		Weight: 0.1,
		Public: new(true),
		Address: netip.MustParseAddr(
			"10.0.0.1",
		),
		Since:  new(time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)),
		Body:   []byte("text"),
		Pair:   [2]int{1, 2},
		Limits: map[level][]int{"b": {1}, "a": {}},
		Extra: []any{
			1,
			1.5,
			json.Number("1.10"),
			map[string]any{"a": nil},
		},
		Raw:  str("s"),
		Size: value.OrUnknown[int]{Unknown: parameter("P")},
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateComparable(netip.Addr{})); diff != "" || got.Size.Known() {
		t.Error(diff)
	}
	back, err := value.Encode(got)
	if want := `{"Owner": "true", "Name": "1.10", "ListenPort": 80, "Offset": 3, "Weight": 0.1, "Public": true, ` +
		`"Address": "10.0.0.1", "Since": "2026-01-02T00:00:00Z", "Body": "text", "Pair": [1, 2], "Limits": {"a": [], "b": [1]}, ` +
		`"Extra": [1, 1.5, 1.10, {"a": null}], "Raw": ****, "Size": ${P}}`; back.String() != want || err != nil {
		t.Errorf("got %v, %v", back, err)
	}
	if err := value.Decode(parse(t, `{"Public": null, "Size": "7"}`), &got); err != nil || got.Public != nil ||
		!got.Size.Known() || got.Size.Value != 7 {
		t.Errorf("decoded over it: %+v, %v", got, err)
	}
}

func TestDecodeErrors(t *testing.T) {
	secret, in := str(password).Secret(), value.Map().With
	for want, v := range map[string]value.Value{
		"expected a map, found a list":                                    value.List(),
		`ListenPort: expected an integer that fits uint16, found "65536"`: in("ListenPort", value.Int(65536)),
		`ListenPort: expected an integer that fits uint16, found "-1"`:    in("ListenPort", value.Int(-1)),
		`Offset: expected an integer that fits int8, found "1.5"`:         in("Offset", value.Float(1.5)),
		`Weight: expected a number that fits float32, found "1e39"`:       in("Weight", str("1e39")),
		"Public: expected true or false, found ****":                      in("Public", secret),
		"Address: expected a valid netip.Addr, found ****":                in("Address", secret),
		`Address: ParseAddr("x"): unable to parse IP`:                     in("Address", str("x")),
		"Name: expected a string, found a map":                            in("Name", value.Map()),
		"Pair: expected a list of 2, found one of 0":                      in("Pair", value.List()),
		"Limits.****: expected a list, found ****":                        in("Limits", in(password, str("x")).Secret()),
		"Limits.a[1]: the value is not known yet: ${P}":                   in("Limits", in("a", value.List(value.Int(1), parameter("P")))),
		"Extra.a[0]: the value is not known yet: ****":                    in("Extra", in("a", value.List(value.Concat(secret, parameter("P"))))),
		`Size: expected an integer that fits int, found "big"`:            in("Size", str("big")),
	} {
		err := value.Decode(v, new(server))
		if fmt.Sprint(err) != want || errors.Is(err, value.ErrUnknown) != strings.Contains(want, "not known") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	for _, dst := range []any{nil, server{}, (*server)(nil), new(chan int), new(map[int]int), new(error)} {
		if _, ok := errors.AsType[*value.PathError](value.Decode(value.Map(), dst)); !ok {
			t.Errorf("decoding into %T did not fail", dst)
		}
	}
}

func TestEncodeEdges(t *testing.T) {
	for want, src := range map[string]any{
		"null":           nil,
		"[null, [], {}]": []any{(*int)(nil), []int(nil), map[string]int(nil)},
		`{"Name": "", "ListenPort": 0, "Weight": 0}`: &server{},
		"a[0]: cannot encode NaN":                    map[string]any{"a": []float64{math.NaN()}},
		"cannot encode map[int]int":                  map[int]int{},
	} {
		got, err := value.Encode(src)
		if got.String() != want && fmt.Sprint(err) != want {
			t.Errorf("got %v, %v; want %s", got, err, want)
		}
	}
	loop, self := map[string]any{}, new(any)
	loop["a"], *self = loop, self
	for _, src := range []any{loop, self} {
		if _, err := value.Encode(src); !errors.Is(err, limits.ErrDepth) {
			t.Errorf("a %T that holds itself: %v", src, err)
		}
	}
}

func BenchmarkDecode(b *testing.B) {
	v := parse(b, `{"Name": "n", "ListenPort": "80", "Weight": 1, "Public": true, "Pair": [1, 2]}`)
	for b.Loop() {
		if err := value.Decode(v, new(server)); err != nil {
			b.Fatal(err)
		}
	}
}
