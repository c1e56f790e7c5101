package provider

import (
	"context"

	"github.com/cfnset/cfnset/changeset/schema"
)

type (
	updateFunc   method
	readFunc     method
	snapshotFunc method
)

func (f updateFunc) Update(ctx context.Context, req Request) (Result, error)     { return f(ctx, req) }
func (f readFunc) Read(ctx context.Context, req Request) (Result, error)         { return f(ctx, req) }
func (f snapshotFunc) Snapshot(ctx context.Context, req Request) (Result, error) { return f(ctx, req) }

// abilities are the optional methods of a typed provider, each of which may be nil.
type abilities struct {
	update   Updater
	read     Reader
	snapshot Snapshotter
}

// core is what every typed provider has.
type core interface {
	Provider
	Checker
	schema.Source
}

// addTo returns a provider with exactly these abilities, so that a type assertion tells the truth about it.
func (a abilities) addTo(c core) Provider {
	switch u, r, s := a.update != nil, a.read != nil, a.snapshot != nil; {
	case u && r && s:
		return struct {
			core
			Updater
			Reader
			Snapshotter
		}{c, a.update, a.read, a.snapshot}
	case u && r:
		return struct {
			core
			Updater
			Reader
		}{c, a.update, a.read}
	case u && s:
		return struct {
			core
			Updater
			Snapshotter
		}{c, a.update, a.snapshot}
	case r && s:
		return struct {
			core
			Reader
			Snapshotter
		}{c, a.read, a.snapshot}
	case u:
		return struct {
			core
			Updater
		}{c, a.update}
	case r:
		return struct {
			core
			Reader
		}{c, a.read}
	case s:
		return struct {
			core
			Snapshotter
		}{c, a.snapshot}
	}
	return c
}
