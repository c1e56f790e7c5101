// Package limits holds the sizes past which input is refused.
package limits

import (
	"errors"
	"fmt"
	"iter"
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
	if b.values.Add(int64(min(values, Values+1))) > Values { // the min keeps a huge amount from wrapping the count
		return ErrValues
	}
	if b.text.Add(int64(min(text, Text+1))) > Text {
		return ErrText
	}
	return nil
}

// tree is value.Value, whose package imports this one.
type tree[V any] interface {
	Len() int
	Text() string
	Values() iter.Seq[V]
}

// Charge spends all of v. Reading a value copies nothing, but whatever compares, prints or stores the reader goes
// through it again.
func Charge[V tree[V]](spend func(values, text int) error, v V) error {
	if err := spend(v.Len(), len(v.Text())); err != nil || v.Len() == 0 {
		return err
	}
	return chargeMembers(spend, v)
}

func chargeMembers[V tree[V]](spend func(values, text int) error, v V) error {
	for member := range v.Values() {
		if err := Charge(spend, member); err != nil {
			return err
		}
	}
	return nil
}
