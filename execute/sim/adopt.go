package sim

import (
	"cmp"
	"slices"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
)

// longestSearch bounds the generations that are tried for a resource whose id no cloud of this kind gave.
const longestSearch = 64

// Adopt makes c hold the resources that a state lists and that c lacks, so that a new cloud can go on from a state
// which another one made. They are kept in memory only. s may be nil.
func (c *Cloud) Adopt(s *state.Stack) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for stack := range s.Stacks() {
		for _, r := range slices.Concat(stack.Resources, stack.Deposed) {
			req := provider.Request{Stack: placed(stack.Identity), LogicalID: r.LogicalID, Type: r.Type}
			if r.Child == nil && c.byID[c.kind(r.Type).address(req.Stack, r.PhysicalID)] == nil {
				// One operation makes at most two of a logical id: a replacement, and another in its rollback.
				c.adopt(req, r, 2*int(s.Revision+1))
			}
		}
	}
}

// adopt looks for the generation that gives the resource's id, so that an update keeps its generated name.
func (c *Cloud) adopt(req provider.Request, from *state.Resource, mostMade int) {
	r := &record{
		Origin: originOf(req), Revision: mostMade, Type: req.Type, Stack: req.Stack, LogicalID: req.LogicalID,
		StackTags: from.StackTags, Properties: cmp.Or(from.Inputs.Properties, value.Map()),
	}
	for r.Generation = 1; ; r.Generation++ {
		if c.records[r.key()] != nil {
			continue
		}
		if c.namer(r).christen(); r.ID.Text() == from.PhysicalID || r.Generation >= min(mostMade, longestSearch) {
			break
		}
	}
	r.ID, r.Ref, r.Outputs = from.ID(), cmp.Or(from.Ref, r.Ref), cmp.Or(from.Outputs, r.Outputs)
	c.apply(entry{Put: r})
}
