package schema

import (
	"fmt"
	"slices"
)

// Effect is what a change does to a deployed resource. Effects are ordered, so max gives the one that wins.
type Effect uint8

// The effects, weakest first.
const (
	EffectNone         Effect = iota // updated in place while it keeps working
	EffectInterruption               // updated in place, with a pause in service
	EffectUnknown                    // the facts do not cover the change
	EffectMayReplace                 // replaced or not, depending on something that is not known yet
	EffectReplace                    // a new resource takes the place of the old one
	EffectNotAllowed                 // the update fails
)

var effectNames = [...]string{"none", "interruption", "unknown", "may-replace", "replace", "not-allowed"}

func (e Effect) String() string {
	if int(e) >= len(effectNames) {
		return fmt.Sprintf("Effect(%d)", uint8(e))
	}
	return effectNames[e]
}

// MarshalText gives the effect's name.
func (e Effect) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

// UnmarshalText reads an effect's name.
func (e *Effect) UnmarshalText(text []byte) error {
	i := slices.Index(effectNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("%q is not an effect; want one of %v", text, effectNames)
	}
	*e = Effect(i)
	return nil
}
