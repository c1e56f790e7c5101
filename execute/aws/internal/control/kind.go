package control

import (
	"context"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/aws/internal/apierr"
	"github.com/cfnset/cfnset/execute/aws/internal/names"
	"github.com/cfnset/cfnset/execute/provider"
)

// kind is what is known of a type: the table's facts, and on top of them what the account's registry says.
type kind struct {
	*schema.Type
	unsupported bool
	live        value.Value // the registry's schema; absent if it may not be read
}

func (p *Provider) kind(ctx context.Context, name string) (*kind, error) {
	return p.kinds.Get(name, func() (*kind, error) {
		k := &kind{Type: &schema.Type{Name: name}}
		if t, ok := p.table.Lookup(name); ok {
			*k.Type = *t
		}
		out, err := p.registry.DescribeType(ctx,
			&cloudformation.DescribeTypeInput{Type: types.RegistryTypeResource, TypeName: &name})
		switch {
		case err == nil:
			k.unsupported = out.ProvisioningType == types.ProvisioningTypeNonProvisionable
			k.learn(sdk.ToString(out.Schema))
		case apierr.Is(err, "TypeNotFoundException"):
			k.unsupported = true
		case apierr.Status(err) == 0, apierr.Provider(err).Code == provider.Throttling:
			return nil, apierr.Provider(err)
		default: // the caller may use Cloud Control without being allowed to read the registry
			k.unsupported = k.OutsideCloudControl
		}
		return k, nil
	})
}

// learn takes from the registry's schema what a patch must not get wrong, however old the table is.
func (k *kind) learn(text string) {
	k.live, _ = value.ParseJSON([]byte(text))
	k.WriteOnly = slices.Concat(k.WriteOnly, k.paths("writeOnlyProperties"))
	k.ReadOnly = slices.Concat(k.ReadOnly, k.paths("readOnlyProperties"))
	k.CreateOnly = slices.Concat(k.CreateOnly, k.paths("createOnlyProperties"))
	if len(k.Identifier) == 0 {
		for _, path := range k.paths("primaryIdentifier") {
			k.Identifier = append(k.Identifier, strings.Join(path, "."))
		}
	}
}

func (k *kind) paths(list string) (paths []value.Path) {
	for pointer := range k.live.Get(list).Values() {
		paths = append(paths, strings.Split(strings.TrimPrefix(pointer.Text(), "/properties/"), "/"))
	}
	return paths
}

// declared returns the registry's schema of a top-level property.
func (k *kind) declared(property string) value.Value {
	v := k.live.Find("properties", property)
	if name, ok := strings.CutPrefix(v.Get("$ref").Text(), "#/definitions/"); ok {
		return k.live.Find("definitions", name)
	}
	return v
}

// dotted finds a property or an attribute whose name may have dots.
func dotted(v value.Value, name string) value.Value {
	if found := v.Get(name); found.Exists() {
		return found
	}
	return v.Find(strings.Split(name, ".")...)
}

// identifier returns the identifier that the properties spell out, or "" if the service has a say in it.
func (k *kind) identifier(properties value.Value) string {
	parts := make([]string, len(k.Identifier))
	for i, name := range k.Identifier {
		if parts[i] = dotted(properties, name).Text(); parts[i] == "" {
			return ""
		}
	}
	return strings.Join(parts, "|")
}

// nameBytes is the tightest limit on a name among the common types, few of whose schemas state theirs.
const nameBytes = 28

// named gives a name to a resource that is known by its name and has none, as CloudFormation would. If no form of it
// fits the registry's schema, the type's handler is left to choose.
func (k *kind) named(desired value.Value, req provider.Request) value.Value {
	name := k.NameProperty
	if !slices.Contains(slices.Concat(k.Identifier, k.Ref), name) || slices.Contains(k.Required, name) ||
		desired.Get(name).Text() != "" {
		return desired
	}
	rules, length := k.declared(name), nameBytes
	if most, ok := rules.Get("maxLength").Int(); ok {
		length = min(int(most), 63)
	}
	pattern, err := regexp.Compile(rules.Get("pattern").Text()) // fails on the look-arounds that a few have
	for _, separator := range []string{"-", "_", ""} {
		if made := names.For(req, separator, length); len(made) <= length && (err != nil || pattern.MatchString(made)) {
			return desired.With(name, value.String(made))
		}
	}
	return desired
}
