package suggest_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/internal/suggest"
)

func TestHint(t *testing.T) {
	long := strings.Repeat("a", 300)
	for _, tc := range []struct{ why, name, candidates, want string }{
		{"a letter is missing", "Bucet", "Queue Bucket", "Bucket"},
		{"one too many", "Buckett", "Queue Bucket", "Bucket"},
		{"two are swapped", "Tpye", "Type Tags", "Type"},
		{"case costs nothing", "ID", "Id", "Id"},
		{"the nearest wins", "Resourcez", "Resorces Resources", "Resources"},
		{"a tie goes to the lesser name", "Queue0", "Queue1 Queue2", "Queue1"},
		{"a short name allows no edit", "Ab", "Ac", ""},
		{"three edits in a long name", "abcdefghiXYZ", "abcdefghijkl", "abcdefghijkl"},
		{"but not four", "abcdefghijklWXYZ", "abcdefghijklmnop", ""},
		{"not the name itself", "Bucket", "Bucket", ""},
		{"nothing to choose from", "Bucket", "", ""},
		{"text that is no name", long, long + "a", ""},
	} {
		want, candidates := "", strings.Fields(tc.candidates)
		if tc.want != "" {
			want = fmt.Sprintf("did you mean %q?", tc.want)
		}
		for range 2 {
			if got := suggest.Hint(tc.name, slices.Values(candidates)); got != want {
				t.Errorf("%s: got %q, want %q", tc.why, got, want)
			}
			slices.Reverse(candidates)
		}
	}
}
