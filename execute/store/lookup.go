package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/journal"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// Lookup answers for the store's stacks in one account and region, nested ones included: their exports, who exports
// and imports each, and their outputs. About anything else it cannot tell. Only where's Region and Account count, and
// they have the defaults of [preproc.Identify]. An export whose stack is deleted, or is being, is not found.
//
// It reads the store when it is first asked, and keeps to that view. Take a new one for each plan.
func (s *Store) Lookup(where state.Identity) preproc.Lookup {
	return &lookup{list: s.allHeaders, where: preproc.Identify(where)}
}

// LookupAmong is [Store.Lookup] for stacks that are kept in no store.
func LookupAmong(where state.Identity, stacks ...*state.Stack) preproc.Lookup {
	list := func(context.Context) ([]*state.Stack, error) { return stacks, nil }
	return &lookup{list: list, where: preproc.Identify(where)}
}

type lookup struct {
	list  func(context.Context) ([]*state.Stack, error)
	where state.Identity

	once    sync.Once
	answers map[intrinsic.Query]value.Value
	gone    map[intrinsic.Query]bool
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
	if l.err == nil && l.gone[q] && !l.answers[q].Exists() {
		return value.Value{}, preproc.ErrNotFound
	}
	return l.answers[q], l.err
}

func (l *lookup) read(ctx context.Context) error {
	roots, err := l.list(ctx)
	l.answers, l.gone = map[intrinsic.Query]value.Value{}, map[intrinsic.Query]bool{}
	for _, root := range roots {
		for s := range root.Stacks() {
			if s.Account == l.where.Account {
				l.add(s)
			}
		}
	}
	return err
}

// allHeaders returns what look-ups need of every stack, with the nested ones beside their parents.
func (s *Store) allHeaders(ctx context.Context) (all []*state.Stack, _ error) {
	names, err := s.names(ctx)
	for _, name := range names {
		headers, err := s.headersOf(ctx, name)
		if err != nil {
			return nil, err
		}
		all = append(all, headers...)
	}
	return all, err
}

// remembered is what look-ups need of a stack and those nested in it, and a digest of the files that it came from.
type remembered struct {
	digest  [sha256.Size]byte
	headers []*state.Stack
}

// headersOf decodes a stack only if its files have changed, since each of many stacks asks about all the others.
func (s *Store) headersOf(ctx context.Context, name string) ([]*state.Stack, error) {
	hash := sha256.New()
	for _, file := range []string{journal.JournalFile, journal.StateFile} {
		data, err := s.backend.Read(ctx, name, file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", s.backend.Locate(name, file), err)
		}
		hash.Write(data)
	}
	now := remembered{digest: [sha256.Size]byte(hash.Sum(nil))}
	if was, ok := s.headers.Load(name); ok && was.(remembered).digest == now.digest {
		return was.(remembered).headers, nil
	}
	root, err := s.Load(ctx, name)
	if err != nil {
		return nil, err
	}
	for stack := range root.Stacks() {
		header := &state.Stack{
			Identity: stack.Identity, Status: stack.Status, Outputs: stack.Outputs, Imports: stack.RevealImports(),
		}
		if root.Status == state.DeleteInProgress && stack.Exists() {
			header.Status = root.Status // its turn will come
		}
		now.headers = append(now.headers, header)
	}
	s.headers.Store(name, now)
	return now.headers, nil
}

func (l *lookup) add(s *state.Stack) {
	query := func(kind intrinsic.QueryKind, name, detail string) intrinsic.Query {
		return intrinsic.Query{Kind: kind, Name: name, Detail: detail, Region: s.Region}
	}
	leaving := !s.Exists() || s.Status == state.DeleteInProgress
	for _, o := range s.Outputs {
		if q := query(intrinsic.QueryExport, o.Export.Text(), ""); q.Name != "" && leaving {
			l.gone[q] = true
		} else if q.Name != "" {
			l.answers[q] = o.Value
		}
	}
	if !s.Exists() {
		return
	}
	for _, o := range s.Outputs {
		l.answers[query(intrinsic.QueryStackOutput, s.Name, o.Name)] = o.Value
		if name := o.Export.Text(); name != "" {
			l.answers[query(intrinsic.QueryExporter, name, "")] = value.String(s.Name)
		}
	}
	for _, name := range s.RevealImports() {
		q := query(intrinsic.QueryImporters, name, "")
		l.answers[q] = value.List(append(slices.Collect(l.answers[q].Values()), value.String(s.Name))...)
	}
}
