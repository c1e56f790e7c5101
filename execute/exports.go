package execute

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/journal"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// world returns a new view of what is outside the stack.
func (c *config) world(where state.Identity) preproc.Lookup {
	all := slices.Clone(c.lookups)
	if c.store != nil {
		all = append(all, c.store.Lookup(where))
	}
	return all
}

// headers returns the header of each stack in the hierarchy that is live.
func (o *operation) headers() []*state.Stack {
	return locked(o, func() (all []*state.Stack) {
		for queue := []*journal.Object{o.tree.Root}; len(queue) > 0; queue = queue[1:] {
			all = append(all, queue[0].Stack)
			queue = append(queue, queue[0].Children()...)
		}
		return all
	})
}

func exported(outputs []state.Output, name string) (state.Output, bool) {
	i := slices.IndexFunc(outputs, func(out state.Output) bool { return out.Export.Exists() && out.Export.Text() == name })
	if i < 0 {
		return state.Output{}, false
	}
	return outputs[i], true
}

// ownExport answers for the exports of the hierarchy itself, as one nested stack may import from another.
func (o *operation) ownExport(_ context.Context, q intrinsic.Query) (value.Value, error) {
	if q.Kind == intrinsic.QueryExport {
		for _, s := range o.headers() {
			if out, ok := exported(s.Outputs, q.Name); ok {
				return out.Value, nil
			}
		}
	}
	return value.Value{}, nil
}

// importsOf returns the names of the exports among the answers.
func importsOf(answers []state.Answer) (names []string) {
	for _, a := range answers {
		if a.Query.Index(0).Text() == string(intrinsic.QueryExport) {
			names = append(names, a.Query.Index(1).String())
		}
	}
	return names
}

// importsUnderWay returns what a root stack imports while it is deployed, and if that fails with no rollback: what it
// did before, and what the plan reads from outside the hierarchy.
func importsUnderWay(base *state.Stack, planned []state.Answer) []string {
	names, own := slices.Clone(base.Imports), slices.Collect(base.Stacks())
	for _, name := range importsOf(planned) {
		if !slices.Contains(names, name) && !slices.ContainsFunc(own, func(s *state.Stack) bool {
			_, has := exported(s.Outputs, name)
			return has
		}) {
			names = append(names, name)
		}
	}
	return names
}

// strangers asks which stacks outside the hierarchy export or import a name.
func (o *operation) strangers(ctx context.Context, world preproc.Lookup, kind intrinsic.QueryKind,
	name value.Value,
) ([]string, error) {
	answer, err := world.Lookup(ctx, intrinsic.Query{Kind: kind, Name: name.Text(), Secret: name.IsSecret()})
	if errors.Is(err, preproc.ErrNotFound) || err == nil && !answer.Exists() {
		return nil, nil
	} else if answer.IsScalar() {
		answer = value.List(answer)
	}
	own := slices.Concat(o.headers(), slices.Collect(o.base.Stacks()))
	var names []string
	for stack := range answer.Values() {
		if !slices.ContainsFunc(own, func(s *state.Stack) bool { return s.Name == stack.Text() }) {
			names = append(names, stack.Text())
		}
	}
	return names, err
}

func inUse(name value.Value, done string, importers []string) error {
	if importers == nil {
		return nil
	}
	return because(ErrExportInUse, "Export %v cannot be %s as it is in use by %s", name, done, strings.Join(importers, ", "))
}

// checkUnused fails if a stack that is to be deleted has an export in use.
func (o *operation) checkUnused(ctx context.Context, doomed *state.Stack) error {
	world := o.world(doomed.Identity)
	for s := range doomed.Stacks() {
		for _, out := range s.Outputs {
			if !out.Export.Exists() {
				continue
			}
			importers, err := o.strangers(ctx, world, intrinsic.QueryImporters, out.Export)
			if err = errors.Join(err, state.Opened(out.Export), inUse(out.Export, "deleted", importers)); err != nil {
				return err
			}
		}
	}
	return nil
}

// announcing calls write, which shows the other stacks that the operation has started. Of a stack that starts to
// import an export and one that starts to delete it, the second is refused.
func (o *operation) announcing(ctx context.Context, write func() error) error {
	deletes := o.intent.Goal == state.DeleteComplete
	if o.store == nil || importsOf(o.intent.Answers) == nil && (!deletes || !hasExports(o.base)) {
		return write()
	}
	unlock, err := o.store.LockExports(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if deletes {
		err = o.checkUnused(ctx, o.base)
	} else {
		err = o.checkStillExported(ctx)
	}
	if err != nil {
		return err
	}
	return write()
}

func hasExports(root *state.Stack) bool {
	for s := range root.Stacks() {
		if slices.ContainsFunc(s.Outputs, func(out state.Output) bool { return out.Export.Exists() }) {
			return true
		}
	}
	return false
}

// checkStillExported fails if the plan imports from a stack of the store that has since been deleted, or is being.
func (o *operation) checkStillExported(ctx context.Context) error {
	stacks := o.store.Lookup(o.base.Identity)
	for _, a := range o.intent.Answers {
		name := a.Query.Index(1)
		if a.Query.Index(0).Text() != string(intrinsic.QueryExport) {
			continue
		}
		q := intrinsic.Query{Kind: intrinsic.QueryExport, Name: name.Text(), Secret: name.IsSecret()}
		_, err := stacks.Lookup(ctx, q)
		if errors.Is(err, preproc.ErrNotFound) { // a stack outside the store may have the name now
			_, err = o.outside.Lookup(ctx, q)
		}
		if errors.Is(err, preproc.ErrNotFound) {
			return fmt.Errorf("stack %s: %w: it imports %v, whose stack is deleted", o.base.Name, ErrStale, name)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// claiming calls record if the stack may have these outputs. No other stack of the store can take a new export's name
// between the check and the record being durable.
func (o *operation) claiming(sc scope, outputs []state.Output, record func()) error {
	o.exporting.enter()
	defer o.exporting.leave()
	claims := o.store != nil && slices.ContainsFunc(outputs, func(out state.Output) bool {
		_, had := exported(sc.Stack.Outputs, out.Export.Text())
		return out.Export.Exists() && !had
	})
	if claims {
		unlock, err := o.store.LockExports(o.ctx)
		if err != nil {
			return o.interrupt(err)
		}
		defer unlock()
	}
	if err := o.checkExports(sc, outputs); err != nil {
		return err
	}
	if record(); claims {
		_ = o.sync() // a failure stays with the log, and stops the next call or the last write
	}
	return nil
}

// checkExports fails if the stack's new outputs would change an export that is in use, or claim another stack's.
func (o *operation) checkExports(sc scope, outputs []state.Output) error {
	world := o.world(sc.Stack.Identity)
	others := func(kind intrinsic.QueryKind, name value.Value, has func(*state.Stack) bool) ([]string, error) {
		names, err := o.strangers(o.ctx, world, kind, name)
		for _, s := range o.headers() {
			if s.ID != sc.Stack.ID && has(s) {
				names = append(names, s.Name)
			}
		}
		return names, err
	}
	for _, was := range sc.Stack.Outputs {
		now, stays := exported(outputs, was.Export.Text())
		if !was.Export.Exists() || stays && value.Equal(was.Value, now.Value) {
			continue
		}
		importers, err := others(intrinsic.QueryImporters, was.Export, func(s *state.Stack) bool {
			return slices.Contains(s.RevealImports(), was.Export.Text())
		})
		done := "deleted"
		if stays {
			done = "updated"
		}
		if err = errors.Join(err, inUse(was.Export, done, importers)); err != nil {
			return err
		}
	}
	for i, out := range outputs {
		name := out.Export
		if _, twice := exported(outputs[:i], name.Text()); twice && name.Exists() {
			return because(ErrExportTaken, "Export with name %v is already exported by stack %s", name, sc.Stack.Name)
		} else if _, had := exported(sc.Stack.Outputs, name.Text()); had || !name.Exists() {
			continue
		}
		exporters, err := others(intrinsic.QueryExporter, name, func(s *state.Stack) bool {
			_, has := exported(s.Outputs, name.Text())
			return has
		})
		if err != nil {
			return err
		} else if exporters != nil {
			return because(ErrExportTaken, "Export with name %v is already exported by stack %s", name, exporters[0])
		}
	}
	return nil
}
