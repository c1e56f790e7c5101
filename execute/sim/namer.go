package sim

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/props"
	"github.com/cfnset/cfnset/intrinsic"
)

// namer works out the name, the ids and the attributes of one record.
type namer struct {
	*kind
	r     *record
	stubs map[string]value.Value
	own   map[string]value.Value // ${name}, ${id} and ${arn}
}

func (c *Cloud) namer(r *record) *namer { return &namer{kind: c.kind(r.Type), r: r, stubs: c.stubs} }

func (n *namer) stub(attribute string) value.Value {
	return cmp.Or(n.stubs[n.r.LogicalID].Get(attribute), n.stubs[n.r.Type].Get(attribute))
}

// christen fills in a new record.
func (n *namer) christen() {
	r := n.r
	n.rename()
	outputs := make([]value.Field, 0, len(n.Attributes))
	for _, a := range n.Attributes {
		outputs = append(outputs, value.Field{Key: a.Name, Value: n.attribute(a)})
	}
	r.Outputs = value.Map(outputs...)
	r.Ref = n.ref()
	if r.ID = r.Ref; len(n.Identifier) > 0 && !n.Custom {
		r.ID = n.join(n.Identifier, true)
	} else if r.Ref.Text() == "" || r.Ref.IsSecret() && !r.Name.IsSecret() {
		r.ID = n.expand("id", "${Stem}-${UPPER12}")
	}
}

// refresh moves what a change to the top-level properties may move, and nothing else.
func (n *namer) refresh(changed []string) {
	r := n.r
	n.rename()
	moves := func(a schema.Attribute) bool {
		return n.Custom || n.followed(a).Exists() || slices.ContainsFunc(changed, a.MovedBy)
	}
	r.Outputs = r.Outputs.Rewrite(func(name string, old value.Value) value.Value {
		if a, _ := n.Attribute(name); moves(a) {
			return n.attribute(a)
		}
		return old
	})
	if a, _ := n.Attribute(""); !n.Custom && moves(a) {
		r.Ref = n.ref()
	}
}

func (n *namer) rename() {
	if n.NameProperty == "" {
		return
	}
	name := n.r.Properties.Get(n.NameProperty)
	if name.Text() == "" {
		name = n.expand("name", n.forms["name"])
	}
	n.r.Name = n.stored(n.NameProperty, name)
}

// stored returns a property's value as the service keeps it.
func (n *namer) stored(property string, v value.Value) value.Value {
	if v.IsScalar() && lists(n.Lowercased, property) {
		return text(strings.ToLower(v.Text()), v.IsSecret())
	}
	return v
}

func text(s string, secret bool) value.Value {
	if secret {
		return value.String(s).Secret()
	}
	return value.String(s)
}

// followed returns the property that the schema promises the attribute to equal, if that is set.
func (n *namer) followed(a schema.Attribute) value.Value {
	v := n.r.Properties.Get(a.Property)
	if !props.IsSet(v) || a.Property == n.NameProperty && v.Text() == "" {
		return value.Value{}
	}
	return v
}

func (n *namer) attribute(a schema.Attribute) value.Value {
	v := cmp.Or(n.followed(a), n.stub(a.Name))
	if !v.Exists() {
		v = n.invent(a)
	}
	if a.Secret {
		return v.Secret()
	}
	return v
}

func (n *namer) invent(a schema.Attribute) value.Value {
	if n.NameProperty != "" && (a.Property == n.NameProperty || a.Name == n.NameProperty) {
		return n.r.Name
	}
	list, same := a.Kind == value.KindList, n.r.Properties.Get(a.Name)
	if !n.Custom && !same.HasSecret() && (list && same.Kind() == value.KindList || !list && same.Text() != "") {
		return n.stored(a.Name, same)
	}
	if !list {
		return n.expand(a.Name, n.form(a))
	}
	var items []value.Value
	for i, form := range strings.Split(n.form(a), ",") {
		items = append(items, n.expand(a.Name+strconv.Itoa(i), form))
	}
	return value.List(items...)
}

func (n *namer) ref() value.Value {
	a, _ := n.Attribute("")
	if v := cmp.Or(n.followed(a), n.stub("Ref")); v.Exists() {
		if a.Name != "" { // Ref is certainly this attribute
			n.r.Outputs = n.r.Outputs.With(a.Name, v)
		}
		return v
	}
	if form := n.forms["Ref"]; form != "" && a.Name == "" {
		return n.expand("Ref", form)
	}
	if len(n.Ref) == 0 || n.Custom {
		return n.expand("Ref", "${Stem}-${UPPER12}")
	}
	return n.join(n.Ref, false)
}

// join puts the parts of an identifier or of a Ref together. A Ref leaves out the optional properties that are not
// set, and an identifier keeps out every secret but the name.
func (n *namer) join(parts []string, identifier bool) value.Value {
	var pieces []value.Value
	for _, part := range parts {
		v := cmp.Or(n.r.Outputs.Get(part), n.stored(part, n.r.Properties.Find(strings.Split(part, ".")...)))
		if part == n.NameProperty {
			v = n.r.Name
		}
		switch holdsName := n.r.Name.IsSecret() && strings.Contains(v.Text(), n.r.Name.Text()); {
		case identifier && v.IsSecret() && !holdsName:
			v = n.expand(part, "${lower12}")
		case v.Text() != "":
		case identifier || len(parts) == 1:
			v = n.expand(part, n.form(schema.Attribute{Name: part, Behaviour: schema.Identity}))
		default:
			continue
		}
		pieces = append(pieces, value.String("|"), v)
	}
	if pieces == nil {
		return n.expand("Ref", "${Stem}-${UPPER12}")
	}
	return value.Concat(pieces[1:]...)
}

// expand fills in a form. What is random in it follows from the record's key and the label alone.
func (n *namer) expand(label, form string) value.Value {
	dice, secret := newDice(n.r.key(), label), false
	s := os.Expand(form, func(variable string) string {
		if variable != "name" && variable != "id" && variable != "arn" {
			return n.variable(variable, &dice)
		}
		v := n.ownValue(variable)
		secret = secret || v.IsSecret()
		return v.Text()
	})
	// A name may start with the slash that the form has before it, as an SSM parameter's does.
	if start, rest, ok := strings.Cut(s, "//"); ok && strings.HasPrefix(s, "arn:") {
		s = start + "/" + rest
	}
	return text(s, secret)
}

func (n *namer) ownValue(variable string) value.Value {
	if variable == "name" && n.r.Name.Exists() {
		return n.r.Name
	}
	v, ok := n.own[variable]
	if !ok {
		v = n.expand(variable, n.forms[variable])
		if n.own == nil {
			n.own = map[string]value.Value{}
		}
		n.own[variable] = v
	}
	return v
}

func (n *namer) variable(name string, dice *dice) string {
	switch r := n.r; name {
	case "Partition", "URLSuffix":
		partition, suffix := intrinsic.Partition(r.Stack.Region)
		if name == "Partition" {
			return partition
		}
		return suffix
	case "Region":
		return r.Stack.Region
	case "Account":
		return r.Stack.Account
	case "Service":
		return n.service
	case "Logical":
		return cmp.Or(r.LogicalID, n.noun)
	case "Stem":
		return n.stem(25, 24)
	case "stem":
		return strings.ToLower(n.stem(25, 24))
	case "Short":
		return n.stem(6, 5)
	case "Revision":
		return strconv.Itoa(r.Revision)
	case "Serial": // a count of a family's members would depend on the order in which they are made
		return strconv.Itoa(int(r.Origin%99_000) + r.Generation)
	}
	if name[0] == '.' || name[0] == '/' {
		return n.property(name, dice)
	}
	return dice.roll(name)
}

// stem is the start of a generated name: the stack's name and the logical id, cut down to fit.
func (n *namer) stem(stackRoom, idRoom int) string {
	stack, id := cmp.Or(n.r.Stack.Name, "outside"), cmp.Or(n.r.LogicalID, n.noun)
	stack = stack[:min(len(stack), stackRoom+max(idRoom-len(id), 0))]
	return stack + "-" + id[:min(len(id), stackRoom+idRoom-len(stack))]
}

// property expands the variables that read a property. A secret counts as not set, so that none gets into an id.
func (n *namer) property(variable string, dice *dice) string {
	name, ifTrue, conditional := strings.Cut(variable[1:], "?")
	name, fallback, hasFallback := strings.Cut(name, "|")
	v := n.r.Properties.Get(name)
	s := v.Text()
	switch {
	case conditional && s == "true":
		return ifTrue
	case conditional:
		return ""
	case s != "" && !v.IsSecret() && variable[0] == '/':
		return s[strings.LastIndexAny(s, "/:")+1:]
	case s != "" && !v.IsSecret():
		return s
	case hasFallback:
		return fallback
	}
	return dice.roll("lower12")
}
