package preproc_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

// guessOld answers "old" for every resource, and is wrong about R1 alone.
type guessOld struct{}

func (guessOld) Attribute(string, string) (value.Value, error) { return value.String("old"), nil }
func (guessOld) Holds(id, _ string) bool                       { return id != "R1" }

func TestWalkEvaluatesAgainOnlyWhereTheGuessFails(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	var text strings.Builder
	text.WriteString("Resources:\n  R0: {Type: T}\n  Early: {Type: T, Properties: {P: [!Ref R99, !Ref R1]}}\n  R1: {Type: T}\n")
	for i := 2; i < 100; i++ {
		fmt.Fprintf(&text, "  R%d: {Type: T, Properties: {P: !Ref R0}}\n", i)
	}
	synctest.Test(t, func(t *testing.T) {
		var asked, visited []string
		resolver := preproc.ResolverFunc(func(id, _ string) (value.Value, error) {
			if asked = append(asked, id); id == "R1" {
				return value.String("new"), nil
			}
			return value.String("old"), nil
		})
		eval := preproc.New(t.Context(), parse(t, text.String()), preproc.Config{Resolver: resolver, Guess: guessOld{}})
		err := eval.Walk(t.Context(), func(r *preproc.Resource) {
			synctest.Wait() // for all the drafts
			visited = append(visited, r.LogicalID+" "+r.Properties.Get("P").String())
		})
		want := []string{"R0 (none)", "R99 old", "R1 (none)", `Early ["old", "new"]`, "R2 old"}
		if err != nil || len(visited) != 101 || !slices.Equal(visited[:5], want) || !slices.Equal(asked, []string{"R99", "R1"}) {
			t.Errorf("visited %q and asked for %q, with %v", visited, asked, err)
		}
	})
}
