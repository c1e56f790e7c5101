package awsview

import (
	"context"
	"slices"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/preproc"
)

// listing makes the entries of one stack, in dependency order. It evaluates with the plan's evaluators, and only
// answers otherwise than the plan for what one resource reads of another.
type listing struct {
	Options
	ctx           context.Context
	stack         *describe.Stack
	before, after *preproc.Evaluator
	listed        map[string]*ResourceChange
	warning       string // about the first value that AWS cannot evaluate
}

func newListing(ctx context.Context, s *describe.Stack, o Options) *listing {
	l := &listing{Options: o, ctx: ctx, stack: s, listed: map[string]*ResourceChange{}}
	if s.Before != nil {
		l.before = s.Before.WithResolver(preproc.ResolverFunc(pending))
	}
	if s.After != nil {
		l.after = s.After.WithResolver(l)
	}
	return l
}

// pending answers that a value is known only after the update.
func pending(id, attribute string) (value.Value, error) {
	origin := value.Origin{Kind: value.OriginResource, Name: id, Detail: attribute, Age: value.Unsettled}
	return value.Unknown(origin).Because(value.Cause{Kind: value.CauseResource, Name: id, Detail: attribute}), nil
}

// Attribute answers for the after side. A resource that stays keeps its present values, except that the plain form
// doubts every attribute of one that is modified.
func (l *listing) Attribute(id, attribute string) (value.Value, error) {
	if c := l.listed[id]; c != nil && (c.Replacement != inPlace || attribute != "" && !l.PropertyValues) {
		return pending(id, attribute)
	}
	if l.stack.Before == nil {
		return pending(id, attribute)
	}
	read := value.Field{Key: "Ref", Value: value.String(id)}
	if attribute != "" {
		read = value.Field{Key: "Fn::GetAtt", Value: value.Strings(id, attribute)}
	}
	present, _ := l.stack.Before.Eval(l.ctx, value.Map(read), nil) // it is unknown if at fault, which the plan reports
	return present.WithoutCauses(), nil
}

// readsListed reports whether r depends on a resource that has an entry.
func (l *listing) readsListed(r *describe.Resource) bool {
	return r.After != nil && slices.ContainsFunc(r.After.Dependencies, func(id string) bool { return l.listed[id] != nil })
}

// change returns a resource's entry, or nil if AWS does not list it.
func (l *listing) change(r *describe.Resource) *ResourceChange {
	if r.Action == describe.Unchanged && !isNested(r) && !l.readsListed(r) {
		return nil
	}
	c := &ResourceChange{LogicalResourceID: r.LogicalID, ResourceType: r.Type, Scope: []string{}, Details: []Detail{}}
	if r.Prior != nil {
		c.PhysicalResourceID = l.physicalID(r.Prior)
	}
	switch {
	case r.Opaque:
		c.Action = dynamic
	case r.Before == nil:
		l.add(c, r)
	case r.After == nil:
		l.remove(c, r)
	default:
		l.modify(c, r)
	}
	if r.Deferred != "" && (r.May(describe.Add) || r.May(describe.Remove)) {
		c.Action, c.Replacement = dynamic, ""
	}
	if c.Action == "" {
		return nil
	}
	if r.May(describe.Remove) {
		c.PolicyAction = policyActions[r.OnRemove]
	}
	if !r.Deposed {
		l.listed[r.LogicalID] = c
	}
	return c
}

func isNested(r *describe.Resource) bool { return r.Schema != nil && r.Schema.Nested }

var policyActions = map[describe.Disposal]string{
	describe.Delete: "Delete", describe.Retain: "Retain", describe.Snapshot: "Snapshot",
}

func (l *listing) add(c *ResourceChange, r *describe.Resource) {
	if c.Action = add; l.PropertyValues {
		after := l.evaluate(l.after, r, r.After)
		c.AfterContext = l.showing(l.after, after).text(document(after))
	}
}

// remove shows the resource with all that it reads of others unknown, although AWS knows it.
func (l *listing) remove(c *ResourceChange, r *describe.Resource) {
	if c.Action = remove; !l.PropertyValues {
		return
	}
	before := r.Before
	if !r.Deposed && len(before.Dependencies) > 0 {
		before = l.evaluate(l.before, r, before)
	}
	known := alongside(document(before), document(r.Before), func(v, deployed value.Value) value.Value {
		if v.Kind() == value.KindUnknown && !isPending(v) && deployed.Exists() {
			return deployed // a look-up, whose answer is in the state
		}
		return v
	})
	c.BeforeContext = l.showing(l.before, before).text(known)
}

func (l *listing) modify(c *ResourceChange, r *describe.Resource) {
	after := l.evaluate(l.after, r, r.After)
	show := display{reveal: l.Reveal}
	if l.PropertyValues {
		show = l.showing(l.after, after)
	}
	for _, e := range l.edits(r, after) {
		c.Details = append(c.Details, l.details(e, show)...)
	}
	if len(c.Details) == 0 && isNested(r) { // AWS cannot see whether its template changed
		c.Details = []Detail{{
			Target: Target{Attribute: properties, RequiresRecreation: never}, Evaluation: dynamic, ChangeSource: "Automatic",
		}}
	}
	if len(c.Details) == 0 {
		return
	}
	c.Action, c.Replacement = modify, replacement(c.Details)
	for _, d := range c.Details {
		if !slices.Contains(c.Scope, d.Target.Attribute) {
			c.Scope = append(c.Scope, d.Target.Attribute)
		}
	}
	if policy := policyActions[r.OnReplace]; c.Replacement == replace && policy != "" {
		c.PolicyAction = "ReplaceAnd" + policy
	}
	if l.PropertyValues {
		was, will := document(r.Before), document(after)
		c.BeforeContext, c.AfterContext = show.text(hideAlike(was, will)), show.text(hideAlike(will, was))
	}
}

// evaluate evaluates one side of a resource again, with the view's answers for what it reads.
func (l *listing) evaluate(side *preproc.Evaluator, r *describe.Resource, planned *preproc.Resource) *preproc.Resource {
	var again *preproc.Resource
	if len(planned.Dependencies) > 0 {
		again = side.Resource(l.ctx, r.LogicalID)
	}
	if again.Disabled() {
		again = planned
	}
	marked := *again
	if marked.Properties = r.Schema.MarkSecrets(again.Properties); isNested(r) {
		marked.Properties = hideAlike(marked.Properties, planned.Properties) // what goes to NoEcho parameters
	}
	return &marked
}

// replacement is the verdict of the strongest detail.
func replacement(details []Detail) string {
	verdict := inPlace
	for _, d := range details {
		switch {
		case d.Target.RequiresRecreation == always && d.Evaluation == static:
			return replace
		case d.Target.RequiresRecreation != never:
			verdict = mayReplace
		}
	}
	return verdict
}
