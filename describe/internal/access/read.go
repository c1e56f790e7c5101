// Package access reads what a resource allows, from its policies, grants and network rules, and compares two
// versions of that.
package access

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/embedded"
)

// Rule allows or denies each of its actions, on each of its resources, to each of its principals.
type Rule struct {
	kind schema.PermissionKind
	deny bool
	// lasting is set for a rule that means something only while its resource exists on both sides.
	lasting bool
	// parts holds the actions, the resources and the principals. None is empty.
	parts      [3][]term
	conditions []term // all must hold
}

// The indexes of a rule's parts.
const (
	actions = iota
	resources
	principals
)

// The kinds of rule besides those that types name.
const (
	attachment schema.PermissionKind = "attachment"
	boundary   schema.PermissionKind = "boundary"
	unreadable schema.PermissionKind = "unreadable"
)

// attachments are the properties by which a policy names those that it is for, or a user its groups.
var attachments = [...]string{"Roles", "Users", "Groups", "Queues", "Topics"}

// term is one action, resource, principal or condition.
type term struct {
	text, shown string // the text may hold a secret
	when        string // the unknown choices that it hangs on
	inverse     bool   // it stands for all but a list, as NotAction does
}

var unstated = []term{{}}

// mostOutcomes bounds the choices that are followed in one resource, as shared ones double with every level.
const mostOutcomes = 2000

type reader struct {
	rules    []Rule
	newNames map[string]string
	outcomes int
}

// Read returns the rules in a resource's properties; it is never nil. newNames holds other addresses for the
// resources that they read.
func Read(t *schema.Type, properties value.Value, newNames map[string]string) []Rule {
	r := reader{rules: []Rule{}, newNames: newNames}
	for _, p := range t.Permissions {
		start := len(r.rules)
		r.follow(properties, p.Path, "", func(v value.Value, when string) { r.read(p.Kind, v, when) })
		if p.Kind != schema.EgressRule || len(p.Path) == 0 {
			continue
		}
		if len(r.rules) == start { // a group with no rule of its own lets everything out
			r.add(Rule{kind: p.Kind}, plain("all traffic"), nil, plain(anywhere))
		}
		for i := range r.rules[start:] {
			r.rules[start+i].lasting = true
		}
	}
	for _, name := range attachments {
		if targets := r.terms(properties.Get(name), ""); len(targets) > 0 {
			r.add(Rule{kind: attachment, lasting: true}, nil, targets, nil)
		}
	}
	if limit := r.terms(properties.Get("PermissionsBoundary"), ""); len(limit) > 0 {
		r.add(Rule{kind: boundary, deny: true, lasting: true}, nil, limit, nil)
	}
	// A role's or a user's own denials bind nobody once it is gone.
	if slices.ContainsFunc(t.Permissions, func(p schema.Permission) bool { return p.Kind == schema.ManagedPolicy }) {
		for i := range r.rules {
			r.rules[i].lasting = r.rules[i].lasting || r.rules[i].deny
		}
	}
	return r.rules
}

func plain(text string) []term { return []term{{text: text, shown: text}} }

func (r *reader) add(rule Rule, parts ...[]term) {
	for i, part := range parts {
		if rule.parts[i] = part; len(part) == 0 {
			rule.parts[i] = unstated
		}
	}
	r.rules = append(r.rules, rule)
}

// follow visits what a path leads to, in every case of the choices on the way. A "*" also takes one item for a list.
func (r *reader) follow(v value.Value, path value.Path, when string, visit func(v value.Value, when string)) {
	choice, isChoice := v.Choice()
	switch {
	case !v.Exists():
	case isChoice && r.outcomes < mostOutcomes:
		r.outcomes += len(choice.Cases)
		on := when + r.term(choice.On, "").text
		for _, c := range choice.Cases {
			r.follow(c.Value, path, on+"="+c.Key+";", visit)
		}
		if choice.Default != nil {
			r.follow(*choice.Default, path, on+";", visit)
		}
	case len(path) == 0 || v.Kind() == value.KindUnknown:
		visit(v, when)
	case path[0] != "*":
		r.follow(v.Get(path[0]), path[1:], when, visit)
	case v.Kind() != value.KindList:
		r.follow(v, path[1:], when, visit)
	default:
		for item := range v.Values() {
			r.follow(item, path[1:], when, visit)
		}
	}
}

var (
	each      = value.Path{"*"}
	reference = regexp.MustCompile(`\$\{[^.}]+`)
)

func (r *reader) term(v value.Value, when string) term {
	t := term{shown: v.String(), when: when}
	if t.text = t.shown; v.HasSecret() {
		t.text = v.Reveal().String()
	}
	if len(r.newNames) > 0 && !v.Known() {
		t.text = reference.ReplaceAllStringFunc(t.text, func(start string) string {
			if name := r.newNames[start[2:]]; name != "" {
				return "${" + name
			}
			return start
		})
	}
	return t
}

// terms reads a value or a list of them.
func (r *reader) terms(v value.Value, when string) (terms []term) {
	r.follow(v, each, when, func(item value.Value, when string) { terms = append(terms, r.term(item, when)) })
	return terms
}

func (r *reader) read(kind schema.PermissionKind, v value.Value, when string) {
	switch {
	case kind == schema.ManagedPolicy:
		r.add(Rule{kind: kind}, nil, r.terms(v, when), nil)
	case v.Kind() == value.KindUnknown || v.IsSecret():
		r.add(Rule{kind: unreadable}, nil, []term{r.term(v, when)}, nil)
	case kind == schema.IngressRule || kind == schema.EgressRule:
		r.network(kind, v, when)
	case kind == schema.Grant && !v.Get("Statement").Exists():
		r.grant(v, when)
	default:
		v = embedded.JSON(v)
		r.follow(v, value.Path{"Statement", "*"}, when, func(s value.Value, when string) { r.statement(kind, s, when) })
	}
}

func (r *reader) statement(kind schema.PermissionKind, s value.Value, when string) {
	if s.Kind() != value.KindMap || s.IsSecret() {
		r.add(Rule{kind: unreadable}, nil, []term{r.term(s, when)}, nil)
		return
	}
	rule := Rule{kind: kind, deny: s.Get("Effect").Text() == "Deny"}
	r.follow(s.Get("Condition"), nil, "", func(block value.Value, when string) {
		if block.Kind() != value.KindMap {
			rule.conditions = append(rule.conditions, r.term(block, when))
		}
		for operator, tests := range block.Fields() {
			if tests.Kind() != value.KindMap {
				rule.conditions = append(rule.conditions, r.whole(operator+" ", tests, when))
			}
			for key, v := range tests.Fields() {
				rule.conditions = append(rule.conditions, r.whole(key+" "+operator+" ", v, when))
			}
		}
	})
	r.add(rule, r.element(s, "Action", when), r.element(s, "Resource", ""), r.element(s, "Principal", ""))
}

// element reads a statement's actions, resources or principals, or else those that it excepts.
func (r *reader) element(s value.Value, name, when string) (terms []term) {
	if except := s.Get("Not" + name); except.Exists() {
		t := r.whole("all but ", except, when)
		t.inverse = true
		return []term{t}
	}
	r.follow(s.Get(name), nil, when, func(v value.Value, when string) {
		if v.Kind() != value.KindMap {
			terms = append(terms, r.terms(v, when)...)
		}
		for _, named := range v.Fields() { // a principal's kind shows in its name
			terms = append(terms, r.terms(named, when)...)
		}
	})
	return terms
}

// whole makes one term of a value or of a list, whatever its order.
func (r *reader) whole(prefix string, v value.Value, when string) term {
	var texts, shown []string
	for _, t := range r.terms(v, "") {
		texts, shown = append(texts, t.when+t.text), append(shown, t.shown)
	}
	slices.Sort(texts)
	return term{text: prefix + strings.Join(texts, ", "), shown: prefix + strings.Join(shown, ", "), when: when}
}

// grant reads an object that allows one action to one principal. Its other members narrow that down.
func (r *reader) grant(v value.Value, when string) {
	rule := Rule{kind: schema.Grant}
	var on []term
	for key, member := range v.Fields() {
		switch key {
		case "Action", "Principal", "StatementId":
		case "FunctionName", "LayerVersionArn", "EventBusName":
			on = r.terms(member, "")
		default:
			rule.conditions = append(rule.conditions, r.whole(key+" is ", member, ""))
		}
	}
	r.add(rule, r.terms(v.Get("Action"), when), on, r.terms(v.Get("Principal"), ""))
}
