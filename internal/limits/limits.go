// Package limits holds the sizes past which input is refused.
package limits

import (
	"errors"
	"fmt"
	"sync/atomic"
)

// The limits. Values and Text count what aliases, loops and functions expand to.
const (
	FileBytes  = 32 << 20
	Depth      = 256
	Values     = 5_000_000
	Text       = 256 << 20
	StackDepth = 32
)

// ErrExceeded is wrapped by every refusal of this package.
var ErrExceeded = errors.New("limit exceeded")

// The refusals, each of which names its limit.
var (
	ErrFileBytes  = fmt.Errorf("%w: a file may hold %d MiB", ErrExceeded, FileBytes>>20)
	ErrDepth      = fmt.Errorf("%w: values may nest %d levels deep", ErrExceeded, Depth)
	ErrValues     = fmt.Errorf("%w: a template may expand to %d million values", ErrExceeded, Values/1_000_000)
	ErrText       = fmt.Errorf("%w: a template may expand to %d MiB of text", ErrExceeded, Text>>20)
	ErrStackDepth = fmt.Errorf("%w: stacks may nest %d levels deep", ErrExceeded, StackDepth)
)

// Budget counts what one expansion has produced. The zero Budget is unspent, and safe for concurrent use.
type Budget struct{ values, text atomic.Int64 }

// Spend adds to the counts and refuses once either is past its limit. Call it before allocating.
func (b *Budget) Spend(values, text int) error {
	if add(&b.values, values, Values) > Values {
		return ErrValues
	}
	if add(&b.text, text, Text) > Text {
		return ErrText
	}
	return nil
}

func add(count *atomic.Int64, amount, limit int) int64 {
	if amount == 0 { // as it mostly is, and a load is far quicker
		return count.Load()
	}
	return count.Add(int64(min(amount, limit+1))) // the min keeps a huge amount from wrapping the count
}
