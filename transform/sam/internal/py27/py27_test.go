package py27_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/cfnset/cfnset/transform/sam/internal/py27"
)

func TestOrderOfThreeLetters(t *testing.T) {
	var o py27.Order
	for _, key := range []string{"a", "b", "c"} {
		o.Add(key)
	}
	if got, want := o.Keys(), []int32{0, 2, 1}; !slices.Equal(got, want) {
		t.Errorf("keys = %v, want %v: a, c, b", got, want)
	}
}

func TestSkippingCyclesChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 7))
	for range 200 {
		var atOnce py27.Order
		for i := range 1 + random.IntN(90) {
			atOnce.Add(strconv.Itoa(random.Int()) + "/" + strconv.Itoa(i))
		}
		rounds, oneByOne := random.IntN(200), atOnce.Clone()
		atOnce.DeepCopy(rounds)
		for range rounds {
			oneByOne.DeepCopy(1)
		}
		if !slices.Equal(atOnce.Keys(), oneByOne.Keys()) {
			t.Fatalf("%d rounds at once give %v, and one by one %v", rounds, atOnce.Keys(), oneByOne.Keys())
		}
	}
}

func TestPrinting(t *testing.T) {
	number := func(spelling string) string { text, _ := py27.Number(spelling); return text }
	for _, tc := range [][2]string{
		{string(py27.AppendRepr(nil, "é☃🚀\n", true)), `u'\xe9\u2603\U0001f680\n'`},
		{string(py27.AppendRepr(nil, "it's é", false)), `"it's é"`},
		{string(py27.AppendJSON(nil, "🚀\"")), `"\ud83d\ude80\""`},
		{number("1.10"), "1.1"}, {number("2.0"), "2.0"}, {number("0.00001"), "1e-05"}, {number("0x10"), "16"},
	} {
		if tc[0] != tc[1] {
			t.Errorf("got %s, want %s", tc[0], tc[1])
		}
	}
}
