package describe

import (
	"iter"
	"slices"
	"time"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// Plan says what an update will do and why. It is an upper bound: executing it does no more than it lists.
// Treat it as read-only; it is then safe to share between goroutines.
type Plan struct {
	Mode Mode
	// Applicable is false for a plan that rests on assumptions, as those from Diff and Preview do.
	Applicable bool
	// Complete is false when some change cannot be settled until the plan is made again with more known.
	Complete bool

	Root        *Stack
	Warnings    []Warning
	Assumptions []Assumption
	// Drift holds the verdict on each deployed resource, if the plan was given readings.
	Drift    []*Drift
	Requires []string  // the other stacks whose exports or outputs it reads, as far as the look-ups tell
	Time     time.Time // of planning; zero without [WithClock]

	Prior     *state.Stack        // the state that the plan starts from, if any, after refreshing, moves and imports
	Answers   []preproc.Answer    // every look-up that was made
	Functions *intrinsic.Registry // the functions that the templates were evaluated with
}

// Mode tells what a plan is for.
type Mode string

// The modes.
const (
	ModeNormal  Mode = "normal"
	ModeDestroy Mode = "destroy"
	ModeRefresh Mode = "refresh-only"
)

// Action is what happens to a resource, an output or a stack.
type Action string

// The actions.
const (
	Unchanged    Action = ""
	Add          Action = "add"
	Remove       Action = "remove"
	Update       Action = "update"
	Replace      Action = "replace"
	MaybeReplace Action = "maybe-replace"
)

// Stack is the plan of one stack, root or nested.
type Stack struct {
	Address string // "" for the root, and otherwise the address of the resource that holds it
	state.Identity
	state.Settings        // of a nested stack, only those that are known
	Action         Action // Add, Remove, Update or Unchanged

	Template   *template.Template // after transforms; nil if the stack is removed
	Parameters []preproc.Parameter
	Rules      []preproc.Rule
	// Resources holds the unchanged ones too. Each comes after those that it depends on, and removed ones come last.
	Resources []*Resource
	Outputs   []*Output

	Prior *state.Stack // what is deployed, if the plan was made from state
	// Before and After evaluate any expression on each side. Either is nil if the stack does not exist there.
	Before, After *preproc.Evaluator
}

// Resource is the plan of one resource.
type Resource struct {
	Address, LogicalID, Type string // Address is LogicalID, or Child/LogicalID in a nested stack
	Pos                      value.Pos
	Origin                   string // the resource or loop that a transform generated it from

	Action Action
	Effect schema.Effect // the strongest of its changes'
	// Deferred, if set, says what the change hangs on. Action is then the most drastic thing that it could do,
	// and Otherwise lists the rest, besides doing nothing.
	Deferred  string
	Otherwise []Action
	Changes   []Change      // of a resource that may exist on both sides
	Causes    []value.Cause // of its being added or removed

	// OnRemove and OnReplace say what becomes of the existing resource in each case.
	OnRemove, OnReplace Disposal

	Before, After *preproc.Resource // nil on a side where it does not exist
	Schema        *schema.Type      // nil if the type is not known
	Prior         *state.Resource   // what is deployed, if the plan was made from state
	Deposed       bool              // it is left over from an earlier update, and is only to be deleted
	Child         *Stack            // of a nested stack that could be reached
	// Opaque marks an entry that is no resource, but a macro or a loop whose result cannot be known.
	Opaque bool

	// A resource that is only moved or imported has no Action, though the plan has changes.
	MovedFrom string // the address that it had, if [WithMove] gives it this one
	Imported  bool   // it exists, and is adopted; Prior has its id
	Drift     *Drift // what a reading found of it, or of the deleted one that it makes again
}

// Disposal is what a deletion or replacement policy does with a resource.
type Disposal string

// The disposals.
const (
	Delete          Disposal = "delete"
	Retain          Disposal = "retain"
	Snapshot        Disposal = "snapshot"
	DisposalUnknown Disposal = "unknown"
)

// Change is one changed place in a resource. Besides the paths that [schema.Difference] has, there are
// DeletionPolicy, UpdateReplacePolicy, Type, [StackTags], and the place of a macro that could not be run.
// Its Causes are never empty.
type Change = schema.Difference

// StackTags is the path of the change that a taggable resource gets when the tags of its stack change.
const StackTags = "StackTags"

// Output is the plan of one output.
type Output struct {
	Name, Description string
	Pos               value.Pos
	Action            Action // Add, Remove, Update or Unchanged
	// Certain is false when an updated output may turn out to be the same.
	Certain                   bool
	Deferred                  string
	Before, After             value.Value // a plan that destroys the stack keeps Before, for the stacks that read it
	BeforeExport, AfterExport value.Value // the export's name, or absent
	Causes                    []value.Cause
}

// Warning is something about a plan that a reviewer should know.
type Warning struct {
	Code         string // stable, such as "data-loss"
	Address      string // of the resource, or the name of the output, that it concerns
	Pos          value.Pos
	Message, Fix string
	Details      []string // a line for each thing that Message sums up, such as a permission that is granted
}

// Assumption is something that the plan could not know, and what it took it to be.
type Assumption struct {
	Kind    AssumptionKind
	Subject string
	Message string
	Pos     value.Pos
}

// AssumptionKind tells what an [Assumption] is about.
type AssumptionKind string

// The kinds of assumption.
const (
	AssumedStack     AssumptionKind = "stack"     // the default name, region or account
	AssumedDefault   AssumptionKind = "default"   // a parameter has its default
	AssumedParameter AssumptionKind = "parameter" // a parameter with no value is the same on both sides
	AssumedLookup    AssumptionKind = "lookup"    // so is something outside the stack
	AssumedTemplate  AssumptionKind = "template"  // so is a nested template that cannot be reached
	AssumedTransform AssumptionKind = "transform" // so is a macro, or something that a transform cannot see
)

// Stacks ranges over the root stack and those nested in it, parents first.
func (p *Plan) Stacks() iter.Seq[*Stack] {
	return func(yield func(*Stack) bool) {
		for queue := []*Stack{p.Root}; len(queue) > 0 && yield(queue[0]); queue = queue[1:] {
			for _, r := range queue[0].Resources {
				if r.Child != nil {
					queue = append(queue, r.Child)
				}
			}
		}
	}
}

// Resources ranges over every resource, unchanged ones too. Those of a nested stack follow it.
func (p *Plan) Resources() iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) { p.Root.walk(yield) }
}

func (s *Stack) walk(yield func(*Resource) bool) bool {
	for _, r := range s.Resources {
		if !yield(r) || r.Child != nil && !r.Child.walk(yield) {
			return false
		}
	}
	return true
}

// Changes ranges over the resources that change, in the order of Resources.
func (p *Plan) Changes() iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		p.Root.walk(func(r *Resource) bool { return r.Action == Unchanged || yield(r) })
	}
}

// Resource searches for the resource at an address, deposed ones aside, and returns nil if there is none.
func (p *Plan) Resource(address string) *Resource {
	for r := range p.Resources() {
		if r.Address == address && !r.Deposed {
			return r
		}
	}
	return nil
}

// HasChanges reports whether the plan changes, or may change, anything.
func (p *Plan) HasChanges() bool { return p.Root.Action != Unchanged }

// Sides gives the tree of the stack's two templates, after transforms, and the values of its nodes.
func (s *Stack) Sides() preproc.Sides { return preproc.Sides{Before: s.Before, After: s.After} }

// Output searches for the output of that name, and returns nil if there is none.
func (s *Stack) Output(name string) *Output {
	if i := slices.IndexFunc(s.Outputs, func(o *Output) bool { return o.Name == name }); i >= 0 {
		return s.Outputs[i]
	}
	return nil
}

// May reports whether the plan allows for the action. A replacement that may happen allows for an update as well.
func (r *Resource) May(a Action) bool {
	allows := func(planned Action) bool {
		return planned == a || planned == MaybeReplace && (a == Replace || a == Update)
	}
	return allows(r.Action) || slices.ContainsFunc(r.Otherwise, allows)
}

// Disposal returns what Action does with the existing resource, or "" if it keeps it in the stack.
func (r *Resource) Disposal() Disposal {
	switch r.Action {
	case Remove:
		return r.OnRemove
	case Replace, MaybeReplace:
		return r.OnReplace
	}
	return ""
}
