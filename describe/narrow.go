package describe

import (
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
)

// differences compares a resource's definitions. Only a resource that exists on both sides is updated, so a branch
// that its own conditions rule out does not count.
func (s *stackPlanner) differences(r *Resource) []Change {
	changes := r.Schema.Diff(r.Before.Definition, r.After.Definition)
	if len(changes) == 0 {
		return nil
	}
	n := narrowing{s.verdicts, [...]value.Value{s.exists(s.old, r.Before), s.exists(s.next, r.After)}}
	if n.premises[0].Known() && n.premises[1].Known() {
		return changes
	}
	under := func(d schema.Definition) schema.Definition {
		for _, v := range []*value.Value{&d.Properties, &d.Metadata, &d.CreationPolicy, &d.UpdatePolicy} {
			*v = n.narrow(*v, narrowingDepth)
		}
		return d
	}
	before, after := under(r.Before.Definition), under(r.After.Definition)
	if before == r.Before.Definition && after == r.After.Definition {
		return changes
	}
	return r.Schema.Diff(before, after)
}

// narrowingDepth bounds how far nested unknowns are followed, since they share their operands.
const narrowingDepth = 4

// narrowing takes two conditions to be true.
type narrowing struct {
	verdicts map[[3]value.Value]string // by the premises and a test, which many resources share
	premises [2]value.Value
}

// narrow returns what v is under the premises.
func (n narrowing) narrow(v value.Value, depth int) value.Value {
	if v.Known() || depth == 0 {
		return v
	} else if v.Kind() != value.KindUnknown {
		return v.Rewrite(func(_ string, member value.Value) value.Value { return n.narrow(member, depth) })
	}
	narrowed := v
	if choice, ok := v.Choice(); ok {
		verdict := n.verdict(choice.On)
		if i := slices.IndexFunc(choice.Cases, func(c value.Field) bool { return c.Key == verdict }); verdict != "" && i >= 0 {
			narrowed = n.narrow(choice.Cases[i].Value, depth-1).Because(choice.On.Causes()...)
		}
	} else if parts := v.Parts(); parts != nil {
		written := value.List(parts...)
		if now := n.narrow(written, depth-1); now != written {
			narrowed = value.Concat(slices.Collect(now.Values())...).Because(v.Causes()...)
		}
	}
	return narrowed
}

// verdict returns "true" or "false" if the premises settle the test, and otherwise "".
func (n narrowing) verdict(test value.Value) string {
	key := [...]value.Value{n.premises[0], n.premises[1], test}
	verdict, ok := n.verdicts[key]
	if ok || test.Type() != value.KindBool {
		return verdict
	}
	follows := func(v value.Value) bool { return implies(n.premises[0], v, 1) || implies(n.premises[1], v, 1) }
	if follows(test) {
		verdict = "true"
	} else if follows(intrinsic.Not(test)) {
		verdict = "false"
	}
	n.verdicts[key] = verdict
	return verdict
}
