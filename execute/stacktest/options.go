package stacktest

import (
	"maps"
	"slices"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/transform"
)

// Option gives a stack an input or a stub. It holds for later steps too, until another takes its place.
type Option func(*config)

type config struct {
	account               *account
	id                    state.Identity
	parameters            map[string]value.Value
	choices               map[string][]string
	exports, ssm, secrets map[string]string
	folders               map[string]string
	stubs                 []stub // those that the cloud does not have yet
	ignored               []string
	routes                []provider.Route
	planning              []describe.Option
}

type stub struct {
	target, attribute string
	value             any
}

// with returns a changed copy of c.
func (c config) with(opts []Option) config {
	c.parameters, c.choices, c.folders = own(c.parameters), own(c.choices), own(c.folders)
	c.exports, c.ssm, c.secrets = own(c.exports), own(c.ssm), own(c.secrets)
	c.stubs, c.ignored = slices.Clip(c.stubs), slices.Clip(c.ignored)
	c.routes, c.planning = slices.Clip(c.routes), slices.Clip(c.planning)
	for _, opt := range opts {
		opt(&c)
	}
	return c
}

// own copies a map, and never gives nil.
func own[V any](m map[string]V) map[string]V { return maps.Collect(maps.All(m)) }

// WithParameter gives a parameter its value.
func WithParameter(name, text string) Option {
	return func(c *config) { c.parameters[name] = value.String(text) }
}

// WithChoices has [Each] try these values of a parameter, in place of any AllowedValues.
func WithChoices(parameter string, values ...string) Option {
	return func(c *config) { c.choices[parameter] = values }
}

// WithName names a new stack. The default is demo, and then demo-2 and so on in the same account.
func WithName(name string) Option { return func(c *config) { c.id.Name = name } }

// WithRegion places a new stack. The default is us-east-1.
func WithRegion(region string) Option { return func(c *config) { c.id.Region = region } }

// Beside puts a new stack in the account and region of another, so that each can import the other's exports.
func Beside(other *Stack) Option {
	return func(c *config) { c.account, c.id.Region = other.account, other.id.Region }
}

// WithAttribute stubs what Fn::GetAtt gives for the resources of a logical id or a type, or for "Ref" what Ref gives.
// The value is plain data, as for [value.Encode]. Attributes that have no stub are made up, in their real form.
func WithAttribute(target, attribute string, v any) Option {
	return func(c *config) { c.stubs = append(c.stubs, stub{target, attribute, v}) }
}

// WithExport stubs an export of a stack that the test does not deploy.
func WithExport(name, text string) Option { return func(c *config) { c.exports[name] = text } }

// WithSSM stubs an SSM parameter, by "name" or "name:version". SecureStrings, AWS's public image ids and the CDK's
// bootstrap version have placeholders.
func WithSSM(name, text string) Option { return func(c *config) { c.ssm[name] = text } }

// WithSecret stubs the string of a Secrets Manager secret, by "id" or "id:stage", in place of its placeholder.
func WithSecret(id, text string) Option { return func(c *config) { c.secrets[id] = text } }

// WithMacro registers a macro.
func WithMacro(name string, macro transform.Macro) Option {
	return WithPlanOptions(describe.WithTransform(name, macro))
}

// WithFolder reads the nested templates and snippets whose URLs start with prefix from a folder.
func WithFolder(prefix, folder string) Option { return func(c *config) { c.folders[prefix] = folder } }

// WithProviders runs real providers for some types, such as the handler of a custom resource.
func WithProviders(routes ...provider.Route) Option {
	return func(c *config) { c.routes = append(c.routes, routes...) }
}

// WithPlanOptions passes options to every plan, such as [describe.WithTags]. A look-up given so is asked first.
func WithPlanOptions(opts ...describe.Option) Option {
	return func(c *config) { c.planning = append(c.planning, opts...) }
}

// IgnoreWarning applies a plan even if it has warnings of this code, as for a property that is newer than cfnset.
func IgnoreWarning(code string) Option {
	return func(c *config) { c.ignored = append(c.ignored, code) }
}
