package preproc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
)

// ErrNotFound is a [Lookup]'s answer that the thing asked about does not exist.
var ErrNotFound = errors.New("not found")

// Lookup answers questions about the world outside a stack: exports, SSM parameters, secrets, zones.
type Lookup interface {
	// Lookup returns the answer, or [ErrNotFound]. An absent value and no error mean that it cannot tell.
	Lookup(ctx context.Context, q intrinsic.Query) (value.Value, error)
}

// LookupFunc is a function that is a [Lookup].
type LookupFunc func(context.Context, intrinsic.Query) (value.Value, error)

// Lookup calls f.
func (f LookupFunc) Lookup(ctx context.Context, q intrinsic.Query) (value.Value, error) {
	return f(ctx, q)
}

// Lookups asks each of its members in turn, skipping nil ones, until one has the answer.
type Lookups []Lookup

// Lookup returns the first answer; failing that, ErrNotFound if any member said so.
func (all Lookups) Lookup(ctx context.Context, q intrinsic.Query) (_ value.Value, notFound error) {
	for _, l := range all {
		if l == nil {
			continue
		}
		if v, err := l.Lookup(ctx, q); errors.Is(err, ErrNotFound) {
			notFound = err
		} else if err != nil || v.Exists() {
			return v, err
		}
	}
	return value.Value{}, notFound
}

// LookupError is a question that got no answer.
type LookupError struct {
	Query intrinsic.Query
	Err   error
}

func (e *LookupError) Error() string {
	if e.Query.Secret && !errors.Is(e.Err, ErrNotFound) {
		return e.Query.String() + ": the look-up failed" // the cause may well quote the name
	}
	if errors.Is(e.Err, ErrNotFound) {
		return e.Query.String() + " was not found"
	}
	return fmt.Sprintf("%v: %v", e.Query, e.Err)
}

func (e *LookupError) Unwrap() error { return e.Err }

// ask returns the answer to q, or the unknown that stands for it, with or without an error.
func ask(ctx context.Context, l Lookup, q intrinsic.Query, strict bool) (value.Value, error) {
	v, err := Lookups{l}.Lookup(ctx, q)
	if err == nil && v.Exists() {
		return v, nil
	}
	// Rules about the account are AWS's own safety net, and no value depends on them.
	optional := q.Kind == intrinsic.QueryAll || q.Kind == intrinsic.QueryAttribute
	if err == nil && (!strict || optional) {
		return q.Unknown(), nil
	}
	d := &template.Diagnostic{Subject: q.Name}
	if q.Secret {
		d.Subject = value.Mask
	}
	if err == nil {
		err, d.Hint = ErrNotFound, "nothing was given to look it up in"
	}
	d.Err = &LookupError{q, err}
	d.Message = d.Err.Error()
	return q.Unknown(), d
}

// Answer is a question and what a [Lookup] said to it.
type Answer struct {
	Query    intrinsic.Query
	Value    value.Value // absent if it could not tell
	NotFound bool
}

// Recorder is a [Lookup] that asks each question once, so that a whole plan sees one world, and lists the answers.
type Recorder struct {
	source Lookup

	mu      sync.Mutex
	answers []Answer
	index   map[intrinsic.Query]int
}

// Record returns a recorder that asks source, which may be nil, for whatever the settled answers do not hold.
// Those with no value are asked again.
func Record(source Lookup, settled ...Answer) *Recorder {
	r := &Recorder{source: source, index: map[intrinsic.Query]int{}}
	for _, a := range settled {
		if a.Value.Exists() && a.Value.Known() {
			r.add(a)
		}
	}
	return r
}

func (r *Recorder) add(a Answer) {
	r.index[a.Query] = len(r.answers)
	r.answers = append(r.answers, a)
}

// Lookup returns the recorded answer, asking the source the first time.
func (r *Recorder) Lookup(ctx context.Context, q intrinsic.Query) (value.Value, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, asked := r.index[q]; !asked {
		v, err := Lookups{r.source}.Lookup(ctx, q)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return v, err
		}
		r.add(Answer{q, v, err != nil})
	}
	a := r.answers[r.index[q]]
	if a.NotFound {
		return value.Value{}, ErrNotFound
	}
	return a.Value, nil
}

// Answers returns the answers in the order in which they were first asked for.
func (r *Recorder) Answers() []Answer {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.answers)
}
