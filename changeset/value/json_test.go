package value_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

func TestParseJSONPositionsAndRepeats(t *testing.T) {
	var repeats []string
	v, err := value.ParseJSONAt([]byte("{\"a\": 1,\r\n\t\"b\": [\n  \"\\n\", {}], \"a\": 2}"),
		value.Pos{Source: &value.Source{Name: "f"}, Line: 11, Column: 5},
		func(f value.Field) { repeats = append(repeats, f.Key+" "+f.Value.Pos().String()) })
	got := fmt.Sprint(v, err, v.Pos(), v.Get("b").Pos(), v.Find("b", "0").Pos(), v.Find("b", "1").Pos(), repeats)
	if want := `{"a": 2, "b": ["\n", {}]} <nil> f:11:5 f:12:2 f:13:3 f:13:9 [a f:13:14]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParseJSONErrors(t *testing.T) {
	for text, line := range map[string]int{"": 1, "{\n": 2, "[1,\n2\n3]": 3, "{\n1: 2}": 2, "1\n2": 2, "\n\"\xff\"": 2, "\nnul": 2} {
		_, err := value.ParseJSON([]byte(text))
		if e, ok := errors.AsType[*value.SyntaxError](err); !ok || e.Pos.Line != line {
			t.Errorf("%q: got %v, want an error on line %d", text, err, line)
		}
	}
	for depth, want := range map[int]error{limits.Depth: nil, limits.Depth + 1: limits.ErrDepth} {
		text := strings.Repeat("[", depth) + strings.Repeat("]", depth)
		if _, err := value.ParseJSON([]byte(text)); !errors.Is(err, want) {
			t.Errorf("%d levels: got %v", depth, err)
		}
	}
}

func TestMarshalJSON(t *testing.T) {
	var v value.Value
	if err := json.Unmarshal([]byte(`{"z": 1.10, "a": []}`), &v); err != nil {
		t.Fatal(err)
	}
	got, err := json.Marshal([]value.Value{v, none, value.Number("012"), parameter("P"), str("\xff"), value.Int(1).Secret()})
	if want := `[{"z":1.10,"a":[]},null,"012","${P}","` + "\ufffd" + `","****"]`; string(got) != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func standard(t *testing.T, data []byte) (x any) {
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.UseNumber()
	if err := dec.Decode(&x); err != nil {
		t.Fatalf("%q: %v", data, err)
	}
	return x
}

func FuzzParseJSON(f *testing.F) {
	many := `{"k":0`
	for i := range 40 {
		many += fmt.Sprintf(`,"k%d":%d`, i%30, i)
	}
	for _, seed := range []string{
		`{"a":[1,-0,1e400,true,null,"\u00e9\ud83d\ude00"],"a":{}}`, `[1,]`, `{"a"}`, `"\ud800"`, " 1.10\n", `[}`, many + "}",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := value.ParseJSONAt(data, value.Pos{Source: &value.Source{}, Line: 1, Column: 1}, func(value.Field) {})
		if err != nil {
			// encoding/json mends broken Unicode, and nests deeper.
			stricter := !utf8.Valid(data) || strings.Contains(err.Error(), "surrogate") || errors.Is(err, limits.ErrExceeded)
			if json.Valid(data) && !stricter {
				t.Fatalf("%q is JSON: %v", data, err)
			}
			return
		}
		if !json.Valid(data) || !reflect.DeepEqual(standard(t, v.AppendJSON(nil)), standard(t, data)) {
			t.Fatalf("%q was read as %v", data, v)
		}
		if again, err := value.Encode(v.Plain()); err != nil || !again.Equal(v) {
			t.Fatalf("%v came back from plain data as %v, %v", v, again, err)
		}
	})
}
