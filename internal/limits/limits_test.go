package limits_test

import (
	"errors"
	"math"
	"sync"
	"testing"

	"github.com/cfnset/cfnset/internal/limits"
)

func TestBudget(t *testing.T) {
	for _, tc := range []struct {
		name         string
		values, text int
		want         error
	}{
		{"exactly the limits", 0, 0, nil},
		{"one value more", 1, 0, limits.ErrValues},
		{"one byte more", 0, 1, limits.ErrText},
		{"so many values that the count would wrap", math.MaxInt, 0, limits.ErrValues},
		{"so much text that the count would wrap", 0, math.MaxInt, limits.ErrText},
	} {
		var (
			b  limits.Budget
			wg sync.WaitGroup
		)
		for range 8 {
			wg.Go(func() {
				if err := b.Spend(limits.Values/8, limits.Text/8); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		err := b.Spend(tc.values, tc.text)
		if !errors.Is(err, tc.want) || err != nil && !errors.Is(b.Spend(0, 0), limits.ErrExceeded) {
			t.Errorf("%s: got %v, want %v from then on", tc.name, err, tc.want)
		}
	}
}
