package main

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
)

// planOptions turns the flags into the options for planning t.
func (a *app) planOptions(ctx context.Context, t *template.Template) ([]describe.Option, error) {
	in, inputsErr := readInputs(a.paramsFile, "param", a.params)
	world, worldErr := a.world(ctx)
	files, filesErr := a.newSource(t.Name(), a.maps)
	account, accountErr := a.accountOptions(files)
	settings, settingsErr := a.settingOptions(in)
	if err := errors.Join(inputsErr, worldErr, filesErr, accountErr, settingsErr); err != nil {
		return nil, err
	}
	a.request.Template, a.request.Parameters = t, in.values
	return slices.Concat([]describe.Option{
		describe.WithStack(a.identity()), describe.WithParameters(in.values),
		describe.WithLookup(world), describe.WithFetcher(files),
	}, account, settings), nil
}

// settingOptions returns the options for the flags in settingFlags, which come on top of a parameter file's.
func (f *flags) settingOptions(in inputs) (opts []describe.Option, _ error) {
	for _, name := range slices.Concat(in.previous, f.previous) {
		if name == "*" {
			opts = append(opts, describe.WithPreviousValues())
		} else {
			opts = append(opts, describe.WithPreviousValues(name))
		}
	}
	moves, movesErr := pairs("move", f.moves)
	for _, from := range slices.Sorted(maps.Keys(moves)) {
		opts = append(opts, describe.WithMove(from, moves[from]))
	}
	var tagsErr, policyErr error
	if len(f.tags) > 0 {
		in.tags, tagsErr = pairs("tag", f.tags)
	}
	if in.tags != nil {
		opts = append(opts, describe.WithTags(in.tags))
	}
	if f.stackPolicy != "" {
		in.policy, policyErr = readValue(f.stackPolicy)
	}
	if in.policy.Exists() {
		opts = append(opts, describe.WithStackPolicy(in.policy))
	}
	if f.origins["termination-protection"] == "flag" {
		opts = append(opts, describe.WithTerminationProtection(f.protect))
	}
	return opts, errors.Join(movesErr, tagsErr, policyErr)
}
