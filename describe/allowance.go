package describe

import (
	"cmp"
	"fmt"
	"sync/atomic"

	"github.com/cfnset/cfnset/internal/limits"
)

// allowance holds one side of a whole hierarchy to the limits, however many calls and evaluators it takes.
// A nil one counts nothing.
type allowance struct {
	budget  limits.Budget
	stopped atomic.Bool
}

func (a *allowance) spend(values, text int) error {
	if a == nil || a.stopped.Load() {
		return nil
	}
	return a.budget.Spend(values, text)
}

// stop ends the count, since the evaluators in a plan may be used any number of times. It returns the limit that was
// passed, if one was.
func (a *allowance) stop(side string) error {
	a.stopped.Store(true)
	if err := a.budget.Spend(0, 0); err != nil {
		return fmt.Errorf("the %s side: %w", side, err)
	}
	return nil
}

// closeAllowances refuses a plan of which a side was cut short, and so cannot be compared.
func (p *planner) closeAllowances() error {
	return cmp.Or(p.madeAfter.stop("after"), p.madeBefore.stop("before"))
}
