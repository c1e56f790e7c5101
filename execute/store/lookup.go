package store

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// Lookup answers for the store's stacks in one account and region, nested ones included: their exports, who exports
// and imports each, and their outputs. About anything else it cannot tell. Only where's Region and Account count, and
// they have the defaults of [preproc.Identify].
//
// It reads the store when it is first asked, and keeps to that view. Take a new one for each plan.
func (s *Store) Lookup(where state.Identity) preproc.Lookup {
	return &lookup{store: s, where: preproc.Identify(where)}
}

type lookup struct {
	store *Store
	where state.Identity

	once    sync.Once
	answers map[intrinsic.Query]value.Value
	err     error
}

func (l *lookup) Lookup(ctx context.Context, q intrinsic.Query) (value.Value, error) {
	switch q.Kind {
	case intrinsic.QueryExport, intrinsic.QueryExporter, intrinsic.QueryImporters, intrinsic.QueryStackOutput:
	default:
		return value.Value{}, nil
	}
	l.once.Do(func() { l.err = l.read(ctx) })
	q.Region, q.Secret = cmp.Or(q.Region, l.where.Region), false
	return l.answers[q], l.err
}

func (l *lookup) read(ctx context.Context) error {
	roots, err := l.store.List(ctx)
	l.answers = map[intrinsic.Query]value.Value{}
	for _, root := range roots {
		for s := range root.Stacks() {
			if s.Exists() && s.Account == l.where.Account {
				l.add(s)
			}
		}
	}
	return err
}

func (l *lookup) add(s *state.Stack) {
	query := func(kind intrinsic.QueryKind, name, detail string) intrinsic.Query {
		return intrinsic.Query{Kind: kind, Name: name, Detail: detail, Region: s.Region}
	}
	for _, o := range s.Outputs {
		l.answers[query(intrinsic.QueryStackOutput, s.Name, o.Name)] = o.Value
		if name := o.Export.Text(); name != "" {
			l.answers[query(intrinsic.QueryExport, name, "")] = o.Value
			l.answers[query(intrinsic.QueryExporter, name, "")] = value.String(s.Name)
		}
	}
	for _, name := range s.Imports {
		q := query(intrinsic.QueryImporters, name, "")
		l.answers[q] = value.List(append(slices.Collect(l.answers[q].Values()), value.String(s.Name))...)
	}
}
