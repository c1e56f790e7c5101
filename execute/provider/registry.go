package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
)

// The refusals of a registry.
var (
	ErrNoProvider    = errors.New("no provider")
	ErrOtherProvider = errors.New("made by another provider")
)

// Route sends resource types to a provider.
type Route struct {
	// Pattern is a type, or the start of one and a star: AWS::S3::*, or just *. The longest match wins.
	Pattern  string
	Provider Provider
	// Name says whose ids these are. It is kept in the state, and a resource is only ever handed to a provider of the
	// name that made it. Empty means what the provider's method Name() string returns, or else its Go type.
	Name string

	err error // of the function that made the route
}

// Registry finds the provider of a type. It never changes, and the nil Registry is empty.
//
// It is also a [schema.Source], so that a plan made with it says what these providers will do.
type Registry struct {
	routes  map[string]Route // by pattern
	aws     schema.Source
	schemas sync.Map // type name to *schema.Type
}

// NewRegistry returns a registry of the routes. Two with one pattern are an error.
func NewRegistry(routes ...Route) (*Registry, error) { return (*Registry)(nil).With(routes...) }

// With returns a registry that has r's routes and these, which take the place of any with the same pattern.
func (r *Registry) With(routes ...Route) (*Registry, error) {
	next := &Registry{routes: map[string]Route{}, aws: schema.AWS()}
	if r != nil && r.aws != nil {
		next.aws = r.aws
	}
	maps.Copy(next.routes, r.table())
	var faults []error
	for i, route := range routes {
		err := route.fault()
		if slices.ContainsFunc(routes[:i], func(o Route) bool { return o.Pattern == route.Pattern }) {
			err = errors.New("it is given twice")
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("provider for %q: %w", route.Pattern, err))
			continue
		}
		route.Name = cmp.Or(route.Name, nameOf(route.Provider))
		next.routes[route.Pattern] = route
	}
	if faults != nil {
		return nil, errors.Join(faults...)
	}
	return next, nil
}

func (r *Registry) table() map[string]Route {
	if r == nil {
		return nil
	}
	return r.routes
}

func (r Route) fault() error {
	switch {
	case r.err != nil:
		return r.err
	case r.Provider == nil:
		return errors.New("it is nil")
	case r.Pattern == "" || strings.ContainsAny(strings.TrimSuffix(r.Pattern, "*"), "*=, "):
		return errors.New("a pattern is a resource type, or the start of one followed by *")
	}
	return errors.Join(
		misspelt[Updater](r.Provider), misspelt[Reader](r.Provider),
		misspelt[Snapshotter](r.Provider), misspelt[Checker](r.Provider))
}

// misspelt reports a method that has the name of the one in the interface I and would be passed over all the same.
// An Update that went unnoticed would turn every change into a replacement.
func misspelt[I any](p any) error {
	want, t := reflect.TypeFor[I]().Method(0), reflect.TypeOf(p)
	if _, ok := p.(I); ok {
		return nil
	}
	if _, ok := t.MethodByName(want.Name); ok {
		return fmt.Errorf("the method %s of %v must be a %v", want.Name, t, want.Type)
	}
	if _, ok := reflect.PointerTo(t).MethodByName(want.Name); ok {
		return fmt.Errorf("the method %s of %v needs a pointer, so pass one", want.Name, t)
	}
	return nil
}

func nameOf(p any) string {
	if named, ok := p.(interface{ Name() string }); ok {
		return named.Name()
	}
	return strings.TrimPrefix(reflect.TypeOf(p).String(), "*")
}

// match returns the entry of the longest pattern that fits.
func match[T any](table map[string]T, resourceType string) (best T, ok bool) {
	if best, ok = table[resourceType]; ok {
		return best, true
	}
	longest := -1
	for pattern, entry := range table {
		start, wild := strings.CutSuffix(pattern, "*")
		if wild && len(start) > longest && strings.HasPrefix(resourceType, start) {
			best, longest = entry, len(start)
		}
	}
	return best, longest >= 0
}

// Provider returns the provider of a type, or an error that matches [ErrNoProvider].
func (r *Registry) Provider(resourceType string) (Provider, error) {
	route, ok := match(r.table(), resourceType)
	if !ok {
		return nil, fmt.Errorf("%w for the type %s", ErrNoProvider, resourceType)
	}
	return route.Provider, nil
}

// Name says which providers these are, for a state to keep: "sim", or "sim,Local::File=files".
func (r *Registry) Name() string {
	var entries []string
	for _, pattern := range slices.Sorted(maps.Keys(r.table())) {
		entries = append(entries, strings.TrimPrefix(pattern+"=", "*=")+url.QueryEscape(r.routes[pattern].Name))
	}
	return strings.Join(entries, ",")
}

// Accepts tells whether r may take over deployed resources of the given types, which were made by a registry whose
// [Registry.Name] was madeBy. Each type must still go to a provider of the same name; routes for other types may come
// and go. If so, r's own name can be stored from then on. The error matches [ErrOtherProvider] or [ErrNoProvider].
func (r *Registry) Accepts(madeBy string, types ...string) error {
	makers := map[string]string{}
	for entry := range strings.SplitSeq(madeBy, ",") {
		pattern, name, ok := strings.Cut(entry, "=")
		if !ok {
			pattern, name = "*", entry
		}
		makers[pattern], _ = url.QueryUnescape(name) // a damaged name is empty, and matches no route's
	}
	var faults []error
	for _, t := range slices.Compact(slices.Sorted(slices.Values(types))) {
		maker, _ := match(makers, t)
		if route, ok := match(r.table(), t); !ok {
			faults = append(faults, fmt.Errorf("%w for the type %s", ErrNoProvider, t))
		} else if route.Name != maker {
			faults = append(
				faults,
				fmt.Errorf("the deployed %s was %w: by %q, not %q", t, ErrOtherProvider, maker, route.Name),
			)
		}
	}
	return errors.Join(faults...)
}

// Lookup returns the facts about a type: its provider's own, or else those in [schema.AWS]. If the provider cannot
// update, every property is create-only.
func (r *Registry) Lookup(resourceType string) (*schema.Type, bool) {
	if r == nil || r.aws == nil {
		return schema.AWS().Lookup(resourceType)
	}
	known, ok := r.schemas.Load(resourceType)
	if !ok {
		known, _ = r.schemas.LoadOrStore(resourceType, r.facts(resourceType))
	}
	t := known.(*schema.Type)
	return t, t != nil
}

func (r *Registry) facts(resourceType string) *schema.Type {
	route, routed := match(r.routes, resourceType)
	own, _ := route.Provider.(schema.Source)
	t, _ := schema.Overlay(own, r.aws).Lookup(resourceType)
	if !routed || Can(route.Provider, OpUpdate) || t != nil && t.Nested {
		return t
	}
	fixed := schema.Type{Name: resourceType}
	if t != nil {
		fixed = *t
	}
	fixed.Conditional, fixed.Interrupting, fixed.Rules, fixed.Limits = nil, nil, nil, nil
	fixed.CreateOnly = []value.Path{{}} // the empty path is the whole of Properties
	return &fixed
}

// Check tells whether a planned change can be carried out: its type has a provider, which can take the snapshot that
// the policy calls for and, if it is a [Checker], has nothing against it.
func (r *Registry) Check(ctx context.Context, c Change) error {
	p, err := r.Provider(c.Type)
	if err != nil {
		return err
	}
	if t, _ := r.Lookup(c.Type); c.Snapshots() && t != nil && t.Snapshots && !Can(p, OpSnapshot) {
		return Errorf(InvalidRequest, "the policy is Snapshot, and the provider of %s cannot take one", c.Type)
	}
	if err := check(ctx, p, c); err != nil {
		return asError(err, c.Inputs, c.PriorInputs)
	}
	return nil
}

// check asks p, if it is a Checker.
func check(ctx context.Context, p any, c Change) (err error) {
	defer recovered(&err)
	if checker, ok := p.(Checker); ok {
		return checker.Check(ctx, c)
	}
	return nil
}
