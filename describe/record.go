package describe

import (
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// WithClock sets the source of [Plan.Time]. Without it the time is zero, so that equal input gives an equal plan.
func WithClock(now func() time.Time) Option { return func(o *options) { o.now = now } }

// Record is one entry of a plan's flat form: a [*StackRecord] or an [*ObjectRecord].
type Record interface{ record() }

// StackRecord is the first record of a plan, and tells of the root stack as a whole.
type StackRecord struct {
	state.Identity
	Action               Action
	Mode                 Mode
	Applicable, Complete bool
	Requires             []string
	Inputs               []preproc.Parameter // with their secret marks
	// Outputs holds each output that the stack will or may have, unknown if need be. A plan that destroys the stack
	// gives those that it has now, since the stacks that read them need them to be destroyed.
	Outputs []state.Output
	Rules   []preproc.Rule
	Time    time.Time
}

// ObjectRecord tells what becomes of one physical resource, or of one that is to be made.
type ObjectRecord struct {
	Kind          ObjectKind
	Address, Type string
	Deposed       bool
	// State is the object as the plan found it: refreshed, or as last applied if it is gone. It is nil for a resource
	// that is to be made, and in a plan from Diff.
	State    *state.Resource
	Resource *Resource // nil if the object is gone
	Drift    *Drift    // nil unless the plan was given readings
}

// ObjectKind sorts the records of objects.
type ObjectKind string

// The kinds of object record.
const (
	ObjectChanged   ObjectKind = "changed"  // moved and imported ones too
	ObjectDeferred  ObjectKind = "deferred" // [Resource.Deferred] gives the reason
	ObjectUnchanged ObjectKind = "unchanged"
	ObjectGone      ObjectKind = "gone" // it was deleted outside, and is dropped from the state
)

func (*StackRecord) record()  {}
func (*ObjectRecord) record() {}

// Records ranges over the plan as a flat stream: the stack's own record, one for each object in the order of
// [Plan.Resources], and last those found gone. A resource that is made again has two, as they are two objects.
func (p *Plan) Records() iter.Seq[Record] {
	return func(yield func(Record) bool) {
		if !yield(p.stackRecord()) {
			return
		}
		for r := range p.Resources() {
			if !yieldObject(r, yield) {
				return
			}
		}
		for _, d := range p.Drift {
			if d.Status != Deleted {
				continue
			}
			if !yield(&ObjectRecord{ObjectGone, d.Address, d.Applied.Type, d.Deposed, d.Applied, nil, d}) {
				return
			}
		}
	}
}

func (p *Plan) stackRecord() *StackRecord {
	record := &StackRecord{
		Identity: p.Root.Identity, Action: p.Root.Action, Mode: p.Mode, Applicable: p.Applicable, Complete: p.Complete,
		Requires: p.Requires, Inputs: p.Root.Parameters, Rules: p.Root.Rules, Time: p.Time,
	}
	for _, o := range p.Root.Outputs {
		out := state.Output{Name: o.Name, Value: o.After, Export: o.AfterExport, Description: o.Description}
		if p.Mode == ModeDestroy {
			out.Value, out.Export = o.Before, o.BeforeExport
		}
		if out.Value.Exists() {
			record.Outputs = append(record.Outputs, out)
		}
	}
	return record
}

// yieldObject gives r's record and, if r is a nested stack that is retained, those of all that leaves with it.
func yieldObject(r *Resource, yield func(Record) bool) bool {
	kind := ObjectChanged
	if r.Deferred != "" {
		kind = ObjectDeferred
	} else if r.Action == Unchanged && r.MovedFrom == "" && !r.Imported {
		kind = ObjectUnchanged
	}
	if !yield(&ObjectRecord{kind, r.Address, r.Type, r.Deposed, r.Prior, r, r.Drift}) {
		return false
	}
	if r.Action != Remove || r.Child != nil || r.Prior == nil || r.Prior.Child == nil {
		return true
	}
	child := r.Prior.Child
	for i, record := range slices.Concat(child.Resources, child.Deposed) {
		if !yieldObject(&Resource{
			Address: r.Address + "/" + record.LogicalID, LogicalID: record.LogicalID, Type: record.Type, Action: Remove,
			OnRemove: Retain, Before: fromRecord(record, value.Value{}), Prior: record, Deposed: i >= len(child.Resources),
		}, yield) {
			return false
		}
	}
	return true
}

// required returns the other stacks whose exports or outputs the plan reads, or those that a doomed stack read.
func (p *planner) required() (names []string, err error) {
	var queries []intrinsic.Query
	for _, a := range p.world.Answers() {
		queries = append(queries, a.Query)
	}
	if p.result.Mode != ModeNormal {
		for s := range p.deployed.Stacks() {
			for _, a := range s.Answers {
				kind, name := intrinsic.QueryKind(a.Query.Index(0).Text()), a.Query.Index(1).Text()
				queries = append(queries, intrinsic.Query{Kind: kind, Name: name, Secret: a.Query.HasSecret()})
			}
		}
	}
	for _, q := range queries {
		switch {
		case q.Kind == intrinsic.QueryStackOutput && !q.Secret:
			names = append(names, q.Name)
		case q.Kind == intrinsic.QueryExport:
			q.Kind = intrinsic.QueryExporter
			exporter, err := p.lookups.Lookup(p.ctx, q)
			if err != nil && !errors.Is(err, preproc.ErrNotFound) {
				return nil, &preproc.LookupError{Query: q, Err: err}
			} else if exporter.IsScalar() {
				names = append(names, exporter.Text())
			}
		}
	}
	for s := range p.result.Stacks() {
		names = slices.DeleteFunc(names, func(name string) bool { return name == s.Name })
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// awaitsInput reports whether a parameter or a look-up has a value that only a later plan can know.
func (p *planner) awaitsInput() bool {
	for _, v := range p.parameters {
		if !v.Known() {
			return true
		}
	}
	return slices.ContainsFunc(p.world.Answers(), func(a preproc.Answer) bool { return !a.Value.Known() })
}

// Resolvers answer for the stack's resources on each side, from what the plan says of them. With them, a plan that
// was stored can be given its evaluators again.
func (s *Stack) Resolvers() (before, after preproc.Resolver) {
	old := &side{planner: &planner{}, recorded: map[string]*state.Resource{}}
	old.stored, old.secret = s.Prior, preproc.NoEcho(s.Template)
	old.newlySecret.note(old)
	if s.Address != "" {
		old.prefix = s.Address + "/"
	}
	had, next := map[string]*Resource{}, &stackPlanner{old: old, prefix: old.prefix, planned: map[string]*Resource{}}
	for _, r := range s.Resources {
		if r.Before != nil && !r.Deposed {
			had[r.LogicalID], old.recorded[r.LogicalID] = r, r.Prior
		}
		if r.After != nil {
			next.planned[r.LogicalID] = r
		}
	}
	return preproc.ResolverFunc(func(id, name string) (value.Value, error) {
		r := had[id]
		if r == nil {
			return old.current(id, nil, name)
		}
		if output, ok := strings.CutPrefix(name, outputPrefix); ok && r.Child != nil {
			if o := r.Child.Output(output); o != nil && o.Before.Exists() {
				return o.Before, nil
			}
		}
		return old.current(id, r.Schema, name)
	}), preproc.ResolverFunc(next.attribute)
}
