package describe

import (
	"slices"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
)

// deployedTags returns the stack tags that a resource has. After a failed update they may not be its stack's.
func (s *stackPlanner) deployedTags(r *Resource) value.Value {
	if s.strict && r.Prior != nil && r.Prior.Child == nil && s.deployed.Status.Failed() {
		return tagMap(r.Prior.StackTags)
	}
	return s.old.tags
}

// halfApplied lists what an update that failed may have changed, and that the other changes would not put right.
func halfApplied(r *Resource, others []Change) []Change {
	if r.Prior == nil || !r.Prior.Attempted.Exists() {
		return nil
	}
	var changes []Change
	attempted := schema.Definition{Properties: r.Prior.Attempted}
	doubts := r.Schema.Diff(attempted, schema.Definition{Properties: r.After.Properties})
	if len(doubts) == 0 && len(others) == 0 && r.Schema != nil { // then it was an update of the stack's tags
		tags := tagMap(r.Prior.StackTags)
		doubts = []Change{{Path: value.Path{StackTags}, Before: tags, After: tags}}
	}
	for _, c := range doubts {
		if !slices.ContainsFunc(others, func(other Change) bool { return slices.Equal(other.Path, c.Path) }) {
			// It goes back in place, unless its handler decides otherwise.
			if c.Certain = false; r.Schema == nil || !r.Schema.Custom {
				c.Effect = min(c.Effect, schema.EffectInterruption)
			}
			c.Reason = "an update that failed may have changed it"
			c.Causes = []value.Cause{{Kind: value.CauseDrift, Name: r.Address, Pos: r.Pos}}
			changes = append(changes, c)
		}
	}
	return changes
}
