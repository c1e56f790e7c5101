package sim

import (
	"cmp"
	_ "embed" // for the forms
	"regexp"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/props"
)

// formTable has the forms that the schemas do not give. Its first lines say how to read it.
//
//go:embed forms.txt
var formTable string

// kind is what the cloud knows about one type.
type kind struct {
	*schema.Type
	known         bool   // it has a schema
	service, noun string // the last two parts of its name
	global        bool   // its names are the same in every region
	forms         map[string]string
}

func (c *Cloud) kind(resourceType string) *kind {
	if k := c.kinds[resourceType]; k != nil {
		return k
	}
	k := &kind{forms: map[string]string{}}
	if k.Type, k.known = c.types.Lookup(resourceType); !k.known {
		k.Type = &schema.Type{Name: resourceType}
	}
	parts := strings.Split("::"+resourceType, "::")
	k.service, k.noun = strings.ToLower(parts[len(parts)-2]), parts[len(parts)-1]
	k.global = k.ARN != "" && !strings.Contains(k.ARN, "${Region}")
	_, line, _ := strings.Cut(formTable, "\n"+resourceType+" ")
	line, _, _ = strings.Cut(line, "\nAWS::")
	for field := range strings.FieldsSeq(line) {
		name, form, _ := strings.Cut(field, "=")
		k.forms[name] = form
	}
	k.forms["name"] = cmp.Or(k.forms["name"], "${Stem}-${UPPER12}")
	k.forms["id"] = cmp.Or(k.forms["id"], k.guessID())
	k.forms["arn"] = cmp.Or(k.forms["arn"], k.guessARN())
	c.kinds[resourceType] = k
	return k
}

// isOpen reports whether the type has an attribute of this name, though it may not list it.
func (k *kind) isOpen(name string) bool {
	_, ok := k.Attribute(name)
	return name != "" && (ok || !k.known)
}

func (k *kind) address(stack state.Identity, text string) address {
	if k.global {
		stack.Region = ""
	}
	return address{k.Name, stack.Account, stack.Region, text}
}

// claim is the name that r keeps others from having, or the zero address.
func (k *kind) claim(r *record) address {
	if k.SharedName || r.Name.Text() == "" {
		return address{}
	}
	text := r.Name.Text()
	for _, scope := range k.NameScope {
		text += "\x00" + r.Properties.Get(scope).Reveal().String()
	}
	return k.address(r.Stack, text)
}

// identifiedBy reports whether the properties alone fix the physical id for good, so that two resources with one id
// would be the same thing.
func (k *kind) identifiedBy(properties value.Value) bool {
	return len(k.Identifier) > 0 && !k.SharedName && !k.OutsideCloudControl &&
		!slices.ContainsFunc(k.Identifier, func(part string) bool {
			return !props.IsSet(properties.Get(part)) || !lists(k.CreateOnly, part)
		})
}

func lists(paths []value.Path, property string) bool {
	return slices.ContainsFunc(paths, func(p value.Path) bool { return len(p) == 1 && p[0] == property })
}

func (k *kind) guessID() string {
	switch {
	case k.NameProperty != "" && !k.SharedName && k.NameScope == nil && slices.Equal(k.Identifier, []string{k.NameProperty}):
		return "${name}"
	case k.service == "ec2":
		return strings.ToLower(k.noun) + "-0${hex16}"
	case k.OutsideCloudControl || k.Custom || len(k.Identifier) == 0:
		return "${Stem}-${UPPER12}"
	}
	return "${lower12}"
}

var arnVariable = regexp.MustCompile(`\$\{[^}]*\}`)

// guessARN fills in the schema's ARN, whose variables are the service's own. The last one stands for the resource,
// and any before it for its parents.
func (k *kind) guessARN() string {
	arn := cmp.Or(k.ARN, "arn:${Partition}:"+k.service+":${Region}:${Account}:"+strings.ToLower(k.noun)+"/${Name}")
	isPlace := func(v string) bool { return v == "${Partition}" || v == "${Region}" || v == "${Account}" }
	own := len(slices.DeleteFunc(arnVariable.FindAllString(arn, -1), isPlace))
	named := k.NameProperty != "" && !k.SharedName && (k.NameScope == nil || own > 1)
	return arnVariable.ReplaceAllStringFunc(arn, func(v string) string {
		if isPlace(v) {
			return v
		}
		name := v[2 : len(v)-1]
		switch own--; {
		case own > 0:
			return "${/" + name + "}"
		case named && !strings.HasSuffix(strings.ToLower(name), "id"):
			return "${name}"
		}
		return "${id}"
	})
}

// endings give an attribute that no form names one by the end of its name. The first that fits counts.
var endings = [...]struct{ words, form string }{
	{"accountid ownerid owner account", "${Account}"},
	{"hostedzoneid", "Z${UPPER13}"},
	{"vpcid", "vpc-0${hex16}"},
	{"subnetid subnet", "subnet-0${hex16}"},
	{"securitygroupid securitygroup", "sg-0${hex16}"},
	{"networkinterfaceid eniid", "eni-0${hex16}"},
	{"availabilityzone", "${Region}a"},
	{"region", "${Region}"},
	{"arn", "arn:${Partition}:${Service}:${Region}:${Account}:resource/${lower12}"},
	{"url uri", "https://${lower12}.${Service}.${Region}.${URLSuffix}"},
	{"ipv6cidrblock", "2001:db8:${hex4}:${hex2}00::/56"},
	{"cidrblock cidr", "10.${byte}.0.0/16"},
	{"privateip ipaddress", "10.0.${byte}.${byte}"},
	{"publicip", "198.18.${byte}.${byte}"},
	{"domainname dnsname address endpoint hostname host", "${lower12}.${Service}.${Region}.${URLSuffix}"},
	{"port", "${.Port|443}"},
	{"time timestamp date edat", "2026-01-01T00:00:00Z"},
	{"status state", "ACTIVE"},
	{"count", "0"},
	{"version versionnumber revision", "${Revision}"},
	{"versionid revisionid", "${Revision}${lower12}"},
}

// form returns the form of an attribute, or of a part of the identifier.
func (k *kind) form(a schema.Attribute) string {
	form, ok := k.forms[a.Name]
	if !ok {
		form = k.guessForm(a)
		k.forms[a.Name] = form
	}
	return form
}

func (k *kind) guessForm(a schema.Attribute) string {
	name, noun := strings.ToLower(a.Name), strings.ToLower(k.noun)
	identifies := slices.Equal(k.Ref, []string{a.Name}) || slices.Equal(k.Identifier, []string{a.Name})
	for _, own := range [...]string{"arn", "id", "name"} {
		if start, ok := strings.CutSuffix(name, own); ok && !k.Custom && (identifies || start == "" || start == noun) {
			return "${" + own + "}"
		}
	}
	if a.Kind == value.KindList {
		name = strings.TrimSuffix(name, "s")
	}
	for _, e := range endings {
		distinct := strings.Contains(e.form, "${lower") || strings.Contains(e.form, "${hex")
		for word := range strings.FieldsSeq(e.words) {
			if strings.HasSuffix(name, word) && (distinct || a.Behaviour != schema.Identity) {
				return e.form
			}
		}
	}
	return "${lower12}"
}
