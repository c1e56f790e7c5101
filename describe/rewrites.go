package describe

import (
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
)

// rewrites are the SSM parameters, among the resources planned so far, whose values may change. They are kept by the
// digest of their names. AWS does not say whether what reads one later in the same update gets the old value or the new.
type rewrites map[uint64]value.Value

func (s *stackPlanner) noteRewrite(r *Resource) {
	attribute := r.Schema.SSMValue()
	if attribute == "" || r.Before == nil || ageOf(r, attribute) == value.Steady {
		return
	}
	doubt := value.Unknown(value.Origin{
		Kind: value.OriginKind(intrinsic.QuerySSM), Name: r.Address, Type: value.KindString, Age: value.Unsettled,
	}).Because(value.Cause{Kind: value.CauseResource, Name: r.Address, Detail: attribute, Pos: r.Pos})
	if ageOf(r, "") == value.Steady { // what reads a new name changes in any case
		ref, _ := s.attribute(r.LogicalID, "") // every resource has one
		s.rewrites[digest(ref, true)] = doubt
	}
	if name := member(r.After.Properties, r.Schema.NameProperty); name.Exists() {
		s.rewrites[digest(name, true)] = doubt
	}
}

// read returns what stands for the value of the named parameter, or absent if it is not among them.
func (w rewrites) read(name value.Value) value.Value {
	if len(w) == 0 {
		return value.Value{}
	}
	return w[digest(name, true)]
}
