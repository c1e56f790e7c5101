package props

import "github.com/cfnset/cfnset/changeset/value"

// Holds reports whether all that is known in the planned value is so in the actual one.
func Holds(planned, actual value.Value) bool {
	if planned.Known() {
		return value.Equal(planned, actual)
	}
	for key, member := range planned.Fields() {
		if !Holds(member, actual.Get(key)) {
			return false
		}
	}
	for i, item := range planned.Items() {
		if planned.Len() == actual.Len() && !Holds(item, actual.Index(i)) { // else items were dropped, and the rest moved
			return false
		}
	}
	return true
}
