package describe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe/internal/actual"
	"github.com/cfnset/cfnset/preproc"
)

// ErrImport is an import that cannot be made.
var ErrImport = errors.New("cannot import")

// Finder reads an existing resource that is to stand for wanted in a stack. Of the record, it gives the ids, the
// outputs and the properties.
type Finder func(ctx context.Context, in state.Identity, wanted *preproc.Resource) (*state.Resource, error)

// WithImport adopts an existing resource at an address where the plan would otherwise add one. execute.Import gives
// this option for a provider's resources. Where the resource differs from the template, the plan updates it, and
// fails rather than replace it. An import that was made before is passed over.
func WithImport(address string, find Finder) Option {
	return func(o *options) { o.imports = append(o.imports, adoption{address: address, find: find}) }
}

type adoption struct {
	address    string
	find       Finder
	seen, made bool
	err        error
}

func (p *planner) checkImports() error {
	seen := map[string]bool{}
	for _, a := range p.imports {
		switch {
		case !p.strict || p.result.Mode != ModeNormal:
			return fmt.Errorf("%w %s: only a plan that deploys a stack can", ErrImport, a.address)
		case p.deployed != nil && p.deployed.Status.Failed(): // a rollback would delete what it does not know
			return fmt.Errorf("%w %s: the stack is in %s; finish or roll back that operation first",
				ErrImport, a.address, p.deployed.Status)
		case seen[a.address]:
			return fmt.Errorf("%w %s twice", ErrImport, a.address)
		}
		seen[a.address] = true
	}
	return nil
}

// adopt puts the resource that is to be imported for after, if there is one, on the before side.
func (s *stackPlanner) adopt(after *preproc.Resource) {
	if i := slices.IndexFunc(s.imports, func(a adoption) bool { return a.address == s.prefix+after.LogicalID }); i >= 0 {
		a := &s.imports[i]
		a.seen = true
		a.made, a.err = s.find(a.find, after)
	}
}

func (s *stackPlanner) find(find Finder, after *preproc.Resource) (made bool, _ error) {
	t, _ := s.types.Lookup(after.Type)
	switch {
	case s.old == nil:
		return false, errors.New("its nested stack must be deployed first")
	case t != nil && (t.Nested || t.Custom):
		return false, fmt.Errorf("%s cannot be adopted", after.Type)
	case !s.exists(s.next, after).Known():
		return false, errors.New("whether the template has it is not known yet")
	}
	found, err := find(s.ctx, s.old.Identity, after)
	if err != nil {
		return false, err
	}
	if had := s.old.prior(after.LogicalID); had != nil && had.PhysicalID != found.PhysicalID {
		return false, fmt.Errorf("the stack already has it, as %v", had.ID())
	} else if had != nil {
		return false, nil
	}
	if owner := s.deployed.Holder(after.Type, found.PhysicalID); owner != "" {
		return false, fmt.Errorf("the stack already has %v, as %s", found.ID(), owner)
	}
	record := new(*found)
	record.LogicalID, record.Type, record.URN = after.LogicalID, after.Type, state.URN(s.old.ID, after.LogicalID)
	record.Status, record.Dependencies = state.ImportComplete, after.Dependencies
	record.Inputs = schema.Definition{
		Metadata: ifKnown(after.Metadata), CreationPolicy: ifKnown(after.CreationPolicy),
		UpdatePolicy: ifKnown(after.UpdatePolicy),
	}
	properties, unchecked := actual.Properties(t, t.MarkSecrets(after.Properties), found.Inputs.Properties, nil)
	record.Inputs.Properties = properties.WithoutCauses()
	s.warnUnchecked(after, t, unchecked)
	// Until an update succeeds, the deployed template lacks the resource, and nothing may delete it for that.
	record.DeletionPolicy, record.UpdateReplacePolicy = state.PolicyRetain, state.PolicyRetain
	before := fromRecord(record, after.Source)
	before.DeletionPolicy, before.UpdateReplacePolicy = after.DeletionPolicy, after.UpdateReplacePolicy
	s.old.stored.Resources = append(s.old.stored.Resources, record)
	s.old.recorded[record.LogicalID], s.old.resources[record.LogicalID] = record, before
	return true, nil
}

// warnUnchecked names the properties of an import that are taken to be as the template has them.
func (s *stackPlanner) warnUnchecked(r *preproc.Resource, t *schema.Type, unchecked []value.Path) {
	var names []string
	for _, path := range unchecked {
		names = append(names, pathName(path))
	}
	for _, pattern := range cmp.Or(t, &schema.Type{}).WriteOnly {
		for _, v := range schema.Select(r.Properties, pattern) {
			if v.Known() {
				names = append(names, pattern.String())
			}
		}
	}
	if names != nil {
		s.result.Warnings = append(s.result.Warnings, Warning{
			Code: CodeImportUnchecked, Address: s.prefix + r.LogicalID, Pos: r.Source.Pos(),
			Message: "a read cannot confirm " + someOf(slices.Compact(names)) +
				", which the import takes to be as the template says",
			Fix: "make sure that the resource really has these values",
		})
	}
}

func ifKnown(v value.Value) value.Value {
	if !v.Known() {
		return value.Value{}
	}
	return v.WithoutCauses()
}

// markImports notes each import at its resource, and refuses those that failed or would be replaced at once.
func (p *planner) markImports() error {
	var errs []error
	for _, a := range p.imports {
		if r := p.result.Resource(a.address); !a.seen {
			var added []string
			for r := range p.result.Changes() {
				added = append(added, r.Address)
			}
			a.err = errors.New(hinted("the template has no such resource", a.address, added))
		} else if a.made {
			r.Imported, a.err = true, mismatch(r)
			for i, c := range r.Changes {
				r.Changes[i].Causes = []value.Cause{{Kind: value.CauseEdit, Name: c.Path.String(), Pos: r.Pos}}
			}
		}
		if a.err != nil {
			errs = append(errs, fmt.Errorf("%w %s: %w", ErrImport, a.address, a.err))
		}
	}
	return errors.Join(errs...)
}

// mismatch finds a difference from the template that an update in place may not be able to remove.
func mismatch(r *Resource) error {
	for _, c := range r.Changes {
		if c.Effect >= schema.EffectUnknown {
			return fmt.Errorf("its %v is %v and the template has %v, so it might be replaced; make the template match",
				c.Path[1:], c.Before, c.After)
		}
	}
	return nil
}
