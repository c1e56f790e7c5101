package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

func (f *flags) identity() state.Identity {
	return state.Identity{Name: f.stack, Region: f.region, Account: f.account}
}

// world returns what the flags say about the things outside the stack.
func (f *flags) world(ctx context.Context) (preproc.Lookup, error) {
	exports, exportsErr := pairs("export", f.exports)
	ssm, ssmErr := pairs("ssm", f.ssm)
	secrets, secretsErr := pairs("secret", f.secrets)
	if err := errors.Join(exportsErr, ssmErr, secretsErr); err != nil {
		return nil, err
	}
	for id, text := range secrets {
		if file, ok := strings.CutPrefix(text, "@"); ok {
			data, err := readFile(file)
			if err != nil {
				return nil, fmt.Errorf("--secret %s: the file cannot be read", id) // its name may be a mistyped secret
			}
			secrets[id] = strings.TrimRight(string(data), "\r\n")
		}
	}
	others := neighbors{}
	world := preproc.Lookups{preproc.Account{Exports: exports, SSM: ssm, Secrets: secrets, Zones: f.zones}, others}
	for _, arg := range f.neighbors {
		if err := f.addNeighbor(ctx, others, arg, world); err != nil {
			return nil, err
		}
	}
	return world, nil
}

// neighbors answers for other stacks, from their templates.
type neighbors map[intrinsic.Query]value.Value

func (n neighbors) Lookup(_ context.Context, q intrinsic.Query) (value.Value, error) {
	return n[q], nil
}

// addNeighbor notes what the stack in a template exports, outputs and imports.
func (f *flags) addNeighbor(ctx context.Context, n neighbors, arg string, world preproc.Lookup) error {
	id := f.identity()
	name, file, named := strings.Cut(arg, "=")
	if id.Name = name; !named {
		id.Name, file = strings.TrimSuffix(filepath.Base(arg), filepath.Ext(arg)), arg
	}
	t, err := readTemplate(file)
	if err != nil {
		return err
	}
	files, err := f.newSource(file, f.maps)
	if err != nil {
		return err
	}
	plan, err := describe.Diff(ctx, nil, t, describe.WithStack(id), describe.WithFetcher(files), describe.WithLookup(world))
	if err != nil {
		return err
	}
	for _, a := range plan.Answers {
		if q := (intrinsic.Query{Kind: intrinsic.QueryImporters, Name: a.Query.Name}); a.Query.Kind == intrinsic.QueryExport {
			n[q] = value.Strings(append(flagValues(n[q]), id.Name)...)
		}
	}
	for stack := range plan.Stacks() {
		for _, o := range stack.Outputs {
			known := o.After
			if !known.Known() { // the neighbour is not new, so what it will hold is what it holds now
				known = value.Value{}
			}
			n[intrinsic.Query{Kind: intrinsic.QueryStackOutput, Name: stack.Name, Detail: o.Name}] = known
			if export := o.AfterExport.Text(); export != "" {
				n[intrinsic.Query{Kind: intrinsic.QueryExport, Name: export}] = known
				n[intrinsic.Query{Kind: intrinsic.QueryExporter, Name: export}] = value.String(stack.Name)
			}
		}
	}
	return nil
}
