// Package stackpolicy evaluates CloudFormation stack policies, for both planning and executing.
package stackpolicy

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
)

// Action is what an update does to a resource.
type Action string

// The actions that a policy governs. Adding a resource is always allowed.
const (
	Modify  Action = "Update:Modify"
	Replace Action = "Update:Replace"
	Delete  Action = "Update:Delete"
)

const resourcePrefix = "LogicalResourceId/"

// ErrInvalid is wrapped by every error of Parse.
var ErrInvalid = errors.New("invalid stack policy")

// Policy is a parsed stack policy. A nil *Policy allows everything.
type Policy struct{ statements []statement }

type statement struct {
	deny             bool
	action, resource matcher
	types            []matcher // all must match
}

type matcher struct {
	pattern *regexp.Regexp
	negated bool
}

func (m matcher) matches(text string) bool { return m.pattern.MatchString(text) != m.negated }

// Parse reads a policy document, which may also be JSON text. An absent one gives nil.
func Parse(document value.Value) (*Policy, error) {
	if !document.Exists() {
		return nil, nil
	}
	if document.Kind() == value.KindString {
		var err error
		if document, err = value.ParseJSON([]byte(document.Text())); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrInvalid, err)
		}
	}
	if !document.Get("Statement").Exists() {
		return nil, fmt.Errorf("%w: it has no Statement", ErrInvalid)
	}
	p := new(Policy)
	for i, item := range items(document.Get("Statement")) {
		s, err := parseStatement(item)
		if err != nil {
			return nil, fmt.Errorf("%w: statement %d: %w", ErrInvalid, i+1, err)
		}
		p.statements = append(p.statements, s)
	}
	return p, nil
}

// items reads a place that takes one value or a list of them.
func items(v value.Value) []value.Value {
	if v.Kind() == value.KindList {
		return slices.Collect(v.Values())
	}
	return []value.Value{v}
}

func parseStatement(v value.Value) (s statement, err error) {
	known := []string{"Sid", "Effect", "Principal", "Action", "NotAction", "Resource", "NotResource", "Condition"}
	for key := range v.Keys() {
		if !slices.Contains(known, key) {
			return s, fmt.Errorf("%q is not a key of a statement", key)
		}
	}
	effect := v.Get("Effect").Text()
	if s.deny = effect == "Deny"; !s.deny && effect != "Allow" {
		return s, errors.New(`its Effect must be "Allow" or "Deny"`)
	}
	if s.action, err = either(v, "Action", isAction); err != nil {
		return s, err
	}
	if s.resource, err = either(v, "Resource", isResource); err != nil {
		return s, err
	}
	if c := v.Get("Condition"); c.Exists() && c.Kind() != value.KindMap {
		return s, errors.New("its Condition must be a map")
	}
	for operator, test := range v.Get("Condition").Fields() {
		types := test.Get("ResourceType")
		if operator != "StringEquals" && operator != "StringLike" || test.Len() != 1 || !types.Exists() {
			return s, errors.New("its Condition must be StringEquals or StringLike, on ResourceType")
		}
		m, err := compile(types, operator == "StringLike", func(string) bool { return true })
		if err != nil {
			return s, err
		}
		s.types = append(s.types, m)
	}
	return s, nil
}

func isAction(text string) bool {
	return slices.Contains([]Action{Modify, Replace, Delete, "Update:*", "*"}, Action(text))
}

func isResource(text string) bool { return text == "*" || strings.HasPrefix(text, resourcePrefix) }

// either reads key or its negation, of which a statement has exactly one.
func either(v value.Value, key string, valid func(string) bool) (matcher, error) {
	patterns, negated := v.Get(key), v.Get("Not"+key).Exists()
	if patterns.Exists() == negated {
		return matcher{}, fmt.Errorf("it needs either %s or Not%[1]s", key)
	}
	if negated {
		patterns = v.Get("Not" + key)
	}
	m, err := compile(patterns, true, valid)
	m.negated = negated
	return m, err
}

func compile(patterns value.Value, wildcards bool, valid func(string) bool) (matcher, error) {
	var alternatives []string
	for _, p := range items(patterns) {
		if p.Kind() != value.KindString || !valid(p.Text()) {
			return matcher{}, fmt.Errorf("%q cannot stand there", p)
		}
		text := regexp.QuoteMeta(p.Text())
		if wildcards {
			text = strings.ReplaceAll(text, `\*`, ".*")
		}
		alternatives = append(alternatives, text)
	}
	pattern, err := regexp.Compile("^(?:" + strings.Join(alternatives, "|") + ")$")
	return matcher{pattern: pattern}, err
}

// Denial returns why the policy forbids the action, in AWS's words, or "" if it allows it.
func (p *Policy) Denial(action Action, logicalID, resourceType string) string {
	if p == nil {
		return ""
	}
	const denied = "Action denied by stack policy: "
	resource, allowed := resourcePrefix+logicalID, false
	for i, s := range p.statements {
		if !s.action.matches(string(action)) || !s.resource.matches(resource) ||
			slices.ContainsFunc(s.types, func(m matcher) bool { return !m.matches(resourceType) }) {
			continue
		}
		if s.deny {
			return fmt.Sprintf("%sStatement [#%d] does not allow [%s] for resource [%s];", denied, i+1, action, resource)
		}
		allowed = true
	}
	if allowed {
		return ""
	}
	return fmt.Sprintf("%sNo statement allows [%s] for resource [%s];", denied, action, resource)
}
