package provider

import (
	"cmp"
	"context"
	"crypto/rand"
	mathrand "math/rand/v2"
	"time"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/props"
)

// Operation names one of a provider's methods.
type Operation string

// The operations.
const (
	OpCreate   Operation = "create"
	OpUpdate   Operation = "update"
	OpDelete   Operation = "delete"
	OpRead     Operation = "read"
	OpSnapshot Operation = "snapshot"
)

type method func(context.Context, Request) (Result, error)

// of returns p's method for op, or nil.
func (op Operation) of(p Provider) method {
	switch op {
	case OpCreate:
		return p.Create
	case OpDelete:
		return p.Delete
	case OpUpdate:
		if u, ok := p.(Updater); ok {
			return u.Update
		}
	case OpRead:
		if r, ok := p.(Reader); ok {
			return r.Read
		}
	case OpSnapshot:
		if s, ok := p.(Snapshotter); ok {
			return s.Snapshot
		}
	}
	return nil
}

// Can reports whether p has the method for op.
func Can(p Provider, op Operation) bool { return op.of(p) != nil }

// NewToken returns a random token.
func NewToken() string { return rand.Text() }

// DriveOptions adjust [Drive]. The zero value is ready to use.
type DriveOptions struct {
	Attempts int           // how many retriable errors end the operation; 0 means 6
	Backoff  time.Duration // the wait after the first, which doubles up to 30 s; 0 means 500 ms
	// Resumed says that the token may have been sent before, as it may after a crash. A retriable error then does not
	// show that nothing was done, so the token is kept.
	Resumed bool

	// NewToken is called when a try has failed for certain and another is due. It returns the token for that one,
	// having written it down. Nil means [NewToken].
	NewToken func() (string, error)
	// Progress is told of each answer that is still in progress, and of each retry, before the wait. The result's
	// Progress is set, and its PhysicalID is the latest that is known. An error stops the drive, unsettled.
	Progress func(Result) error
}

const (
	leastDelay     = 10 * time.Millisecond
	longestBackoff = 30 * time.Second
)

// Drive takes one operation to its end. It polls while the provider reports progress, retries with backoff what is
// retriable, turns a panic into an error, and stops when ctx ends. A token is used again only while the outcome of
// its call is unknown.
//
// A successful create, update or read has its PhysicalID, Ref and Outputs set, and deleting what is gone succeeds.
// An error is an [*Error] whose message shows none of the request's secrets; see [Unsettled]. With one, PhysicalID is
// still the resource's id if any call gave it, except that a create which met [AlreadyExists] made nothing and has
// none, whatever progress said before.
func Drive(ctx context.Context, p Provider, op Operation, req Request, opts DriveOptions) (Result, error) {
	d := drive{DriveOptions: opts, op: op, call: op.of(p), req: complete(op, req)}
	if op != OpSnapshot {
		d.id = req.PhysicalID
	}
	if d.call == nil {
		return Result{PhysicalID: d.id}, Errorf(InvalidRequest, "the provider of %s cannot %s", req.Type, op)
	}
	result, err := d.run(ctx)
	if err == nil {
		return d.succeed(result)
	}
	switch {
	case op == OpDelete && err.Code == NotFound:
		return Result{PhysicalID: d.id}, nil
	case op == OpCreate && err.Code == AlreadyExists:
		err.ExistingID, d.id = cmp.Or(err.ExistingID, d.id), ""
	}
	result.PhysicalID, result.Progress = d.id, nil
	return result, err
}

// complete fills in what a caller may leave out.
func complete(op Operation, req Request) Request {
	if req.Token == "" {
		req.Token = NewToken()
	}
	if op == OpCreate || op == OpUpdate {
		req.Inputs = orEmpty(req.Inputs)
	} else {
		req.Inputs = cmp.Or(req.Inputs, req.PriorInputs)
		req.PriorInputs = cmp.Or(req.PriorInputs, req.Inputs)
	}
	return req
}

func orEmpty(v value.Value) value.Value {
	if v.Exists() {
		return v
	}
	return value.Map()
}

// drive is one operation in flight.
type drive struct {
	DriveOptions
	op   Operation
	call method
	req  Request

	id       string // the latest that any call gave
	underWay bool   // an earlier call with this token may have had an effect
	failures int
}

func (d *drive) run(ctx context.Context) (Result, *Error) {
	d.underWay = d.Resumed || d.req.Callback.Exists()
	for {
		if ctx.Err() != nil { // even before the first call, as the token may come from before a crash
			return Result{}, d.stopped(ctx.Err())
		}
		result, err := d.try(ctx)
		d.id = cmp.Or(result.PhysicalID, d.id)
		var failure *Error
		switch {
		case err != nil:
			failure = d.judge(ctx, err)
			if d.failures++; !failure.Code.Retriable() || d.failures >= cmp.Or(d.Attempts, 6) {
				return result, failure
			}
			result.Progress = &Progress{d.req.Callback, d.backoff(), "Retrying: " + failure.Message}
		case result.Progress == nil:
			return result, nil
		default:
			d.underWay, d.req.Callback = true, result.Progress.Callback
		}
		if failure = d.pause(ctx, result, failure); failure != nil {
			return result, failure
		}
	}
}

func (d *drive) try(ctx context.Context) (_ Result, err error) {
	defer recovered(&err)
	return d.call(ctx, d.req)
}

// judge gives an error its outcome.
func (d *drive) judge(ctx context.Context, err error) *Error {
	e := asError(err, d.req.Inputs, d.req.PriorInputs, d.req.PriorOutputs)
	if e.Outcome == OutcomeUnstated {
		e.Outcome = OutcomeFailed
		if e.Code == NetworkFailure || e.Code.Retriable() && d.underWay || ctx.Err() != nil && interrupted(err) {
			e.Outcome = OutcomeUnknown
		}
	}
	d.underWay = e.Outcome == OutcomeUnknown
	return e
}

// stopped is the error of a drive that gives up for a reason of its own.
func (d *drive) stopped(cause error) *Error {
	e := asError(cause)
	e.Outcome = OutcomeUnknown
	return e
}

func (d *drive) backoff() time.Duration {
	wait := min(cmp.Or(max(d.Backoff, 0), 500*time.Millisecond), longestBackoff) << min(d.failures-1, 20)
	wait = min(wait, longestBackoff)
	return wait + mathrand.N(wait/4+1) // so that throttled calls do not all come back at once
}

// pause reports progress, waits, and gets the next call ready. failure is what is being retried, if anything.
func (d *drive) pause(ctx context.Context, result Result, failure *Error) *Error {
	progress := *result.Progress
	if d.Progress != nil {
		progress.Message = props.Redact(progress.Message, d.req.Inputs, d.req.PriorInputs, d.req.PriorOutputs)
		result.PhysicalID, result.Progress = d.id, &progress
		if err := d.Progress(result); err != nil {
			return d.stopped(err)
		}
	}
	timer := time.NewTimer(max(progress.Delay, leastDelay))
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return d.stopped(ctx.Err())
	case <-timer.C:
	}
	// What a failed try has made would be made again under a new token.
	madeSomething := d.id != "" && d.id != d.req.PhysicalID
	if failure == nil || failure.Outcome == OutcomeUnknown || madeSomething {
		return nil
	}
	d.req.Callback = value.Value{}
	if d.NewToken == nil {
		d.req.Token = NewToken()
		return nil
	}
	var err error
	if d.req.Token, err = d.NewToken(); err != nil {
		return d.stopped(err)
	}
	return nil
}

func (d *drive) succeed(result Result) (Result, error) {
	result.PhysicalID = d.id
	if d.op == OpDelete || d.op == OpSnapshot {
		return result, nil
	}
	result.Outputs = orEmpty(cmp.Or(result.Outputs, d.req.PriorOutputs))
	if !result.Ref.Exists() {
		result.Ref = value.String(d.id)
	}
	var fault string
	switch {
	case d.id == "":
		fault = "no physical id"
	case result.Outputs.Kind() != value.KindMap:
		fault = "outputs that are not a map"
	case !result.Outputs.Known() || !result.Ref.Known() || !result.Properties.Known():
		fault = "an unknown value"
	default:
		return result, nil
	}
	return Result{PhysicalID: d.id}, &Error{
		Code: InternalFailure, Outcome: OutcomeFailed, Message: "the provider of " + d.req.Type + " returned " + fault,
	}
}
