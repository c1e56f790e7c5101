package sim

import (
	"github.com/cfnset/cfnset/execute/provider"
)

// Fault makes some calls fail. It strikes those that fit all the fields that are set.
type Fault struct {
	LogicalID, Type string
	Op              provider.Operation
	When            func(provider.Request) bool // it must not call the Cloud

	Skip  int // how many calls that fit are let through first
	Times int // how many then fail; 0 means all

	// After lets the call have its effect, and fail then. The id comes back with the error, unless that is a
	// [provider.NetworkFailure], which loses the whole answer.
	After bool
	Err   error // such as [provider.Throttling]; nil means an error that is not retried
}

type armedFault struct {
	Fault
	seen int
}

// Fail adds a fault. Where several would strike one call, the first that was added does.
func (c *Cloud) Fail(f Fault) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = append(c.faults, &armedFault{Fault: f})
}

// ClearFaults removes every fault.
func (c *Cloud) ClearFaults() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = nil
}

// strike counts the call, and returns the fault that it suffers, or nil.
func (c *Cloud) strike(op provider.Operation, req provider.Request) (first *Fault) {
	for _, f := range c.faults {
		if !f.fits(op, req) {
			continue
		}
		if f.seen++; first == nil && f.seen > f.Skip && (f.Times == 0 || f.seen <= f.Skip+f.Times) {
			first = &f.Fault
		}
	}
	return first
}

func (f *Fault) fits(op provider.Operation, req provider.Request) bool {
	return (f.LogicalID == "" || f.LogicalID == req.LogicalID) && (f.Type == "" || f.Type == req.Type) &&
		(f.Op == "" || f.Op == op) && (f.When == nil || f.When(req))
}

// spoil turns an answer into the fault's. An id that is there names something that this token made.
func (f *Fault) spoil(result provider.Result) (provider.Result, error) {
	err := f.Err
	if err == nil {
		err = &provider.Error{Code: provider.GeneralServiceException, Message: "simulated failure"}
	}
	if provider.CodeOf(err) == provider.NetworkFailure {
		return provider.Result{}, err
	}
	return provider.Result{PhysicalID: result.PhysicalID}, err
}
