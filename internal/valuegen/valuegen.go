// Package valuegen draws awkward values for property tests.
package valuegen

import (
	"strings"

	"pgregory.net/rapid"

	"github.com/cfnset/cfnset/changeset/value"
)

var (
	fragments = rapid.SampledFrom([]string{
		"a", "b", "Ab", "\n", "\n", " ", "  ", "\t", "\r", ":", "#", "-", "?", "{", "}", "[", ",", "'", `"`, `\`, "|", "!",
		"&", "*", "/", "~", ".", "0", "1e3", "on", "null", "<<", "---", "${x}", "é", "\u0085", "\u2028", "\ufeff", "\x00",
	})
	text = rapid.OneOf(
		rapid.Map(rapid.SliceOfN(fragments, 0, 5), func(parts []string) string { return strings.Join(parts, "") }),
		rapid.SampledFrom([]string{"Jobs", "a.b", "one\n  two\n\nthree\n", "x\ny", "s3:Get", strings.Repeat("long ", 250)}),
	)
	key = rapid.OneOf(text, rapid.SampledFrom([]string{
		"Ref", "Condition", "Fn::Sub", "Fn::GetAtt", "Fn::If", "Fn::Length", "Fn::Transform", "Fn::ForEach::L",
		"Type", "Properties", "args", "0",
	}))
	scalar = rapid.OneOf(
		rapid.Map(text, value.String), rapid.Map(text, value.String), rapid.Map(rapid.Bool(), value.Bool),
		rapid.SampledFrom([]value.Value{value.Null(), value.Int(0), value.Int(-7), value.Number("1.10")}),
	)
)

// Value draws known values that nest up to the given depth.
func Value(depth int) *rapid.Generator[value.Value] {
	if depth == 0 {
		return scalar
	}
	member := Value(depth - 1)
	list := rapid.Map(rapid.SliceOfN(member, 0, 3), func(items []value.Value) value.Value { return value.List(items...) })
	field := rapid.Custom(func(t *rapid.T) value.Field {
		return value.Field{Key: key.Draw(t, "key"), Value: member.Draw(t, "value")}
	})
	fields := func(least, most int) *rapid.Generator[value.Value] {
		return rapid.Map(rapid.SliceOfN(field, least, most), func(f []value.Field) value.Value { return value.Map(f...) })
	}
	return rapid.OneOf(fields(1, 1), list, fields(0, 3), scalar)
}
