package sam_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam"
)

func checkDiagnostics(t *testing.T, err error) {
	t.Helper()
	for _, d := range template.Diagnostics(err) {
		if !errors.Is(d, sam.ErrInvalid) && !errors.Is(d, template.ErrLimit) || d.Message == "" {
			t.Errorf("%v is not one of the transform's mistakes", d)
		}
	}
}

func FuzzExpand(f *testing.F) {
	for _, source := range mixed(f) {
		f.Add(source.Root().AppendJSON(nil), true)
	}
	f.Fuzz(func(t *testing.T, data []byte, strict bool) {
		if root, err := value.ParseJSON(data); err == nil {
			_, err = sam.Expand(t.Context(), template.New("fuzz", root), sam.Config{Strict: strict})
			checkDiagnostics(t, err)
		}
	})
}

// Each value in turn gives way to one of the wrong shape, or to another part of the template.
func TestMisshapenInput(t *testing.T) {
	shapes, err := value.ParseJSON([]byte(`[null, "", "x", 0, true, [], {}, [null], [[]], {"a": null}, {"Ref": []},
		{"Fn::If": 1}, {"Fn::If": [1, 2, 3]}, {"Fn::Sub": []}, {"Fn::GetAtt": ["", ""]}, {"Fn::FindInMap": [1]}]`))
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, source := range mixed(t) {
		var all []value.Value
		walk(source.Root(), func(v value.Value) { all = append(all, v) })
		for _, old := range all {
			for _, with := range []value.Value{{}, shapes.Index(random.IntN(shapes.Len())), all[random.IntN(len(all))]} {
				_, err := sam.Expand(t.Context(), source.With(replace(source.Root(), old, with)), sam.Config{})
				checkDiagnostics(t, err)
			}
		}
	}
}
