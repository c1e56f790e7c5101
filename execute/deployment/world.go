package deployment

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// place is where a stack is, and so where the names of its exports count.
type place struct{ region, account string }

// scoped is the name of an export or a stack, within its place.
type scoped struct {
	place
	name string
}

// world is the store at one moment.
type world struct {
	stacks    map[string]*state.Stack // root stacks
	rootOf    map[string]string       // by the name of any stack, nested ones too
	named     map[scoped]*state.Stack // those that exist, nested ones too
	exports   map[scoped]offer        // with the root stack of each
	importers map[scoped][]string
	outside   preproc.Lookup
}

// offer is the value of an export, and the stack that gives it.
type offer struct {
	stack string
	value value.Value
}

func (d *Deployment) world(ctx context.Context) (*world, error) {
	stacks, err := d.store.List(ctx)
	return newWorld(stacks, d.lookups), err
}

func newWorld(roots []*state.Stack, outside preproc.Lookup) *world {
	w := &world{
		stacks: map[string]*state.Stack{}, rootOf: map[string]string{}, named: map[scoped]*state.Stack{},
		exports: map[scoped]offer{}, importers: map[scoped][]string{}, outside: outside,
	}
	for _, root := range roots {
		w.stacks[root.Name] = root
		for s := range root.Stacks() {
			if w.rootOf[s.Name] = root.Name; s.Exists() {
				w.add(root.Name, s)
			}
		}
	}
	return w
}

func (w *world) add(root string, s *state.Stack) {
	at := place{s.Region, s.Account}
	w.named[scoped{at, s.Name}] = s
	for _, o := range s.Outputs {
		if o.Export.Exists() {
			w.exports[scoped{at, o.Export.Text()}] = offer{root, o.Value}
		}
	}
	for _, name := range s.RevealImports() {
		w.importers[scoped{at, name}] = append(w.importers[scoped{at, name}], s.Name)
	}
}

func (w *world) placeOf(s Stack) place {
	id := state.Identity{Region: s.Region, Account: s.Account}
	if deployed := w.stacks[s.Name]; deployed != nil {
		id.Region, id.Account = cmp.Or(id.Region, deployed.Region), cmp.Or(id.Account, deployed.Account)
	}
	id = preproc.Identify(id)
	return place{id.Region, id.Account}
}

// target returns where the stack is that a question from here is about.
func (here place) target(q intrinsic.Query) place {
	if arn := strings.Split(q.Role, ":"); len(arn) > 4 {
		here.account = arn[4]
	}
	return place{cmp.Or(q.Region, here.region), here.account}
}

// ask answers from what is deployed, and failing that from outside. Importers that are leaving do not count.
func (w *world) ask(ctx context.Context, from place, q intrinsic.Query, leaving func(root string) bool,
) (v value.Value, err error) {
	if v = w.answer(scoped{from.target(q), q.Name}, q); !v.Exists() {
		v, err = w.outside.Lookup(ctx, q)
	}
	if q.Kind != intrinsic.QueryImporters {
		return v, err
	}
	return v.Rewrite(func(_ string, importer value.Value) value.Value {
		if leaving(w.rootOf[importer.Text()]) {
			return value.Value{}
		}
		return importer
	}), err
}

func (w *world) answer(key scoped, q intrinsic.Query) value.Value {
	switch {
	case q.Kind == intrinsic.QueryStackOutput:
		o, _ := w.named[key].Output(q.Detail)
		return o.Value
	case q.Kind == intrinsic.QueryExport:
		return w.exports[key].value
	case q.Kind == intrinsic.QueryExporter && w.exports[key].stack != "":
		return value.String(w.exports[key].stack)
	case q.Kind == intrinsic.QueryImporters && w.importers[key] != nil:
		return value.Strings(slices.Sorted(slices.Values(w.importers[key]))...)
	}
	return value.Value{}
}

// originOutput is the kind of an unknown that another stack will give. Its name is that stack's, so that the unknowns
// of two stacks never pass for each other.
const originOutput value.OriginKind = "stack"

func pending(stack, output string, age value.Age) value.Value {
	return value.Unknown(value.Origin{Kind: originOutput, Name: stack, Detail: output, Type: value.KindString, Age: age})
}

// flowing returns a planned output as the stacks downstream see it.
func flowing(root string, in *describe.Stack, o *describe.Output) value.Value {
	name := strings.TrimPrefix(in.Address+"/", "/") + o.Name
	v := o.After.WithoutCauses()
	if !v.Known() || o.Deferred != "" {
		v = pending(root, name, value.Unsettled)
		if o.Action == describe.Update && value.Compare(o.Before, o.After) == value.Differs && o.Deferred == "" {
			v = pending(root, name, value.Fresh)
		}
	}
	if o.After.HasSecret() {
		v = v.Secret()
	}
	if o.Action == describe.Unchanged {
		return v
	}
	cause := value.Cause{Kind: value.CauseLookup, Name: "output " + name + " of stack " + root, Pos: o.Pos}
	for _, c := range o.Causes {
		if c.Kind == value.CauseResource { // its chain goes on in the other stack's plan
			c.Kind, c.Name, c.Detail = value.CauseLookup, c.Name+" of stack "+root, ""
		}
		cause.Because = append(cause.Because, c)
	}
	return v.Because(cause)
}

// exportsOf ranges over the outputs that a plan's stacks will or may export.
func exportsOf(plan *describe.Plan) iter.Seq2[*describe.Stack, *describe.Output] {
	return func(yield func(*describe.Stack, *describe.Output) bool) {
		for s := range plan.Stacks() {
			for _, o := range s.Outputs {
				if o.AfterExport.Exists() && !yield(s, o) {
					return
				}
			}
		}
	}
}

// mayExport reports whether an export whose name the plan does not know yet may turn out to have this one.
func mayExport(plan *describe.Plan, name string) bool {
	for _, o := range exportsOf(plan) {
		if start := value.List(o.AfterExport.Parts()...).Index(0).Text(); !o.AfterExport.Known() &&
			strings.HasPrefix(name, start) {
			return true
		}
	}
	return unexpanded(plan)
}

// importsOf returns the names of the exports that a plan reads, and of those that its stacks read now.
func importsOf(plan *describe.Plan) (planned, deployed []string) {
	for _, a := range plan.Answers {
		if a.Query.Kind == intrinsic.QueryExport {
			planned = append(planned, a.Query.Name)
		}
	}
	for s := range plan.Prior.Stacks() {
		deployed = append(deployed, s.RevealImports()...)
	}
	return distinct(planned), distinct(deployed)
}
