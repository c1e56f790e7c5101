package describe

import (
	"cmp"
	"maps"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

// Option changes how a plan is made. Options that take a map or a list add to what earlier ones gave.
type Option func(*options)

type options struct {
	revision
	stack    state.Identity
	settings []func(*state.Settings)

	parameters, beforeParameters map[string]value.Value
	beforeDefaults               bool
	usePrevious                  []string
	keepParameters               bool

	lookups                preproc.Lookups
	schemas                []schema.Source
	functions              *intrinsic.Registry
	fetcher, beforeFetcher transform.Fetcher
	transforms             map[string]transform.Transform
	checks                 []Check
}

func setStrings(dst map[string]value.Value, src map[string]string) {
	for name, text := range src {
		dst[name] = value.String(text)
	}
}

// WithParameters gives parameter values, to both sides of a Diff. A name that neither side declares is an error.
func WithParameters(values map[string]string) Option {
	return func(o *options) { setStrings(o.parameters, values) }
}

// WithParameterValues is WithParameters for values that may be secret or unknown, such as another plan's outputs.
func WithParameterValues(values map[string]value.Value) Option {
	return func(o *options) { maps.Copy(o.parameters, values) }
}

// WithBeforeParameters gives the before side of a Diff other values than the after side.
func WithBeforeParameters(values map[string]string) Option {
	return func(o *options) { setStrings(o.beforeParameters, values) }
}

// WithBeforeDefaults keeps WithParameters off the before side of a Diff.
func WithBeforeDefaults() Option { return func(o *options) { o.beforeDefaults = true } }

// WithPreviousValues keeps the values that the named parameters have on the before side, as UsePreviousValue does.
// With no names, it does so for every parameter that both sides have and that is given no value.
func WithPreviousValues(names ...string) Option {
	return func(o *options) {
		o.usePrevious, o.keepParameters = append(o.usePrevious, names...), o.keepParameters || len(names) == 0
	}
}

// WithStack names the stack and says where it is. Empty fields are left as they are: those of the deployed stack,
// or else the defaults of [preproc.Identify].
func WithStack(id state.Identity) Option { return func(o *options) { o.stack = overlay(id, o.stack) } }

func overlay(top, base state.Identity) state.Identity {
	return state.Identity{
		Name: cmp.Or(top.Name, base.Name), ID: cmp.Or(top.ID, base.ID),
		Region: cmp.Or(top.Region, base.Region), Account: cmp.Or(top.Account, base.Account),
	}
}

func withSetting(set func(*state.Settings)) Option {
	return func(o *options) { o.settings = append(o.settings, set) }
}

// WithTags replaces the stack's tags, which reach every resource that can be tagged. Like the other settings,
// they stay as deployed unless given, and count for both sides of a Diff.
func WithTags(tags map[string]string) Option {
	return withSetting(func(s *state.Settings) { s.Tags = maps.Clone(tags) })
}

// WithNotificationARNs replaces the value of AWS::NotificationARNs.
func WithNotificationARNs(arns ...string) Option {
	return withSetting(func(s *state.Settings) { s.NotificationARNs = arns })
}

// WithStackPolicy replaces the stack policy.
func WithStackPolicy(policy value.Value) Option {
	return withSetting(func(s *state.Settings) { s.Policy = policy })
}

// WithTerminationProtection turns the stack's termination protection on or off.
func WithTerminationProtection(on bool) Option {
	return withSetting(func(s *state.Settings) { s.TerminationProtection = on })
}

// WithLookup answers questions about the world outside the stack; see [preproc.Account]. The first given is asked
// first.
func WithLookup(l preproc.Lookup) Option {
	return func(o *options) { o.lookups = append(o.lookups, l) }
}

// WithSchemas adds facts about resource types, ahead of AWS's. A provider registry is such a source.
func WithSchemas(s schema.Source) Option {
	return func(o *options) { o.schemas = append(o.schemas, s) }
}

// WithFunctions evaluates with the caller's own intrinsic functions.
func WithFunctions(r *intrinsic.Registry) Option { return func(o *options) { o.functions = r } }

// WithFetcher reads nested templates and snippets, for both sides of a Diff.
func WithFetcher(f transform.Fetcher) Option { return func(o *options) { o.fetcher = f } }

// WithBeforeFetcher gives the before side of a Diff its own source of nested templates and snippets.
func WithBeforeFetcher(f transform.Fetcher) Option { return func(o *options) { o.beforeFetcher = f } }

// WithTransform registers a macro, or replaces a built-in transform.
func WithTransform(name string, t transform.Transform) Option {
	return func(o *options) { o.transforms[name] = t }
}

// WithChecks adds checks to the built-in ones.
func WithChecks(checks ...Check) Option {
	return func(o *options) { o.checks = append(o.checks, checks...) }
}
