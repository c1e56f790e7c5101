package template

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/suggest"
)

// The keys that ask for a transform. A loop's key is ForEachPrefix and then its name.
const (
	TransformKey  = "Fn::Transform"
	ForEachPrefix = "Fn::ForEach::"
)

// The transforms that AWS hosts.
const (
	Include             = "AWS::Include"
	LanguageExtensions  = "AWS::LanguageExtensions"
	Serverless          = "AWS::Serverless-2016-10-31"
	SecretsManager2020  = "AWS::SecretsManager-2020-07-23"
	SecretsManager2024  = "AWS::SecretsManager-2024-09-16"
	CodeDeployBlueGreen = "AWS::CodeDeployBlueGreen"
)

var sections = []string{
	"AWSTemplateFormatVersion", "Description", "Metadata", "Parameters", "Rules", "Mappings", "Conditions",
	"Transform", "Resources", "Outputs", "Hooks",
}

// Validate reports every mistake in the template's structure: its sections, names, declarations and nulls. It does
// not look at the arguments of functions or at what they refer to, which package preproc does. What a transform that
// the template still asks for may explain is let pass, and so is any unknown value. A nil template is valid.
//
// Each mistake is a [*Diagnostic]. Its Path leads to the value at fault, and its Subject tells the faults of one
// value apart:
//   - for a key that is missing, Path leads to the map and Subject is the key;
//   - for a key that does not belong, or a name that is not allowed, Subject is the last step of Path;
//   - for a value that is not one of the allowed words, Subject is the word;
//   - for a value of the wrong kind, a null, or an empty Resources section, Subject is empty.
func (t *Template) Validate() error {
	if t == nil {
		return nil
	}
	c := checker{root: t.root}
	c.noteTransforms(t.Section("Transform"))
	c.template()
	if c.found == nil {
		return nil
	}
	for _, d := range c.found {
		slices.Reverse(d.Path)
	}
	return Join(c.found)
}

// checker builds each path backwards, on the way out of the value at fault, so that a sound template costs nothing.
type checker struct {
	root  value.Value
	found []*Diagnostic

	// Which transforms are still to run. A macro may explain nearly anything.
	macro, serverless, extensions bool
}

func (c *checker) noteTransforms(v value.Value) {
	if v.Kind() == value.KindList {
		for item := range v.Values() {
			c.noteTransforms(item)
		}
		return
	}
	name := v
	if v.Kind() == value.KindMap {
		name = v.Get("Name")
	}
	switch name.Text() {
	case Serverless:
		c.serverless = true
	case LanguageExtensions:
		c.extensions = true
	case SecretsManager2020, SecretsManager2024, CodeDeployBlueGreen:
	default:
		c.macro = c.macro || v.Exists() && v.Kind() != value.KindNull
	}
}

func (c *checker) report(kind error, v value.Value, subject, message, hint string) {
	c.found = append(c.found, &Diagnostic{Kind: kind, Pos: v.Pos(), Subject: subject, Message: message, Hint: hint})
}

// under puts a step in the paths of the mistakes found since the mark.
func (c *checker) under(step string, mark int) {
	for _, d := range c.found[mark:] {
		d.Path = append(d.Path, step)
	}
}

// each checks the fields of a map, but for those that a transform has yet to read.
func (c *checker) each(v value.Value, check func(key string, member value.Value)) {
	if awaitsMacro(v) {
		return
	}
	for key, member := range v.Fields() {
		if !strings.HasPrefix(key, ForEachPrefix) {
			mark := len(c.found)
			check(key, member)
			c.under(key, mark)
		}
	}
}

func (c *checker) eachItem(v value.Value, check func(item value.Value)) {
	for i, item := range v.Items() {
		mark := len(c.found)
		if check(item); len(c.found) > mark {
			c.under(strconv.Itoa(i), mark)
		}
	}
}

func awaitsMacro(v value.Value) bool { return v.Get(TransformKey).Exists() }

// is reports whether v is of the wanted kind, for which any scalar is a string. If not, that is a mistake, unless
// v is unknown, a macro's to replace, or null, which is reported by itself.
func (c *checker) is(kind error, v value.Value, want value.Kind) bool {
	switch k := v.Kind(); {
	case awaitsMacro(v), k == value.KindNull, k == value.KindUnknown:
	case k == want, want == value.KindString && v.IsScalar():
		return true
	default:
		c.report(kind, v, "", fmt.Sprintf("must be a %v, not a %v", want, k), "")
	}
	return false
}

func (c *checker) require(kind error, v value.Value, key string) {
	if !v.Get(key).Exists() {
		c.report(kind, v, key, key+" is missing", "")
	}
}

func (c *checker) unknownKey(kind error, v value.Value, what, key string, known []string) {
	c.report(kind, v, key, fmt.Sprintf("%q is not %s", key, what), suggest.Hint(key, slices.Values(known)))
}

// oneOf checks a word.
func (c *checker) oneOf(kind error, v value.Value, words []string) {
	if !c.is(kind, v, value.KindString) || slices.Contains(words, v.Text()) {
		return
	}
	word := v.String()
	c.report(kind, v, word, fmt.Sprintf("must be %s, not %q", strings.Join(words, " or "), word),
		suggest.Hint(word, slices.Values(words)))
}

func (c *checker) name(name string, v value.Value) {
	if c.extensions && strings.Contains(name, "{") {
		return // a loop over an unknown collection keeps its placeholder
	}
	if name == "" || strings.ContainsFunc(name, func(r rune) bool { return !isAlphanumeric(r) }) {
		c.report(ErrInvalidName, v, name, fmt.Sprintf("the name %q must be made of letters and digits", name), "")
	}
}

var formatVersions = []string{"2010-09-09"}

func (c *checker) template() {
	if !c.is(ErrStructure, c.root, value.KindMap) {
		return
	}
	if c.macro {
		// Only the parameters are read before a macro runs.
		c.each(c.root, func(key string, v value.Value) {
			if key == "Parameters" {
				c.section(key, v)
			}
		})
		return
	}
	c.require(ErrStructure, c.root, "Resources")
	c.each(c.root, c.section)
	c.leftovers(c.root)
}

func (c *checker) section(key string, v value.Value) {
	switch key {
	case "AWSTemplateFormatVersion":
		c.oneOf(ErrStructure, v, formatVersions)
	case "Description":
		c.is(ErrStructure, v, value.KindString)
	case "Metadata", "Transform", "Hooks":
	case "Parameters", "Rules", "Mappings", "Conditions", "Resources", "Outputs":
		if !c.is(ErrStructure, v, value.KindMap) {
			return
		}
		if key == "Resources" && v.Len() == 0 {
			c.report(ErrNoResources, v, "", "a template needs at least one resource", "")
		}
		c.each(v, func(name string, entry value.Value) { c.entry(key, name, entry) })
	case "Globals":
		if !c.serverless {
			c.needs(v, key, Serverless)
		}
	default:
		c.unknownKey(ErrStructure, v, "a section of a template", key, sections)
	}
}

func (c *checker) needs(v value.Value, subject, transform string) {
	c.report(ErrMissingTransform, v, subject, subject+" needs a transform",
		"check the spelling, and that the Transform section has "+transform)
}

// leftovers reports the nulls within v, and the functions that only a missing transform has.
func (c *checker) leftovers(v value.Value) {
	if !v.Holds(value.Nulls | value.Transforms) {
		return
	}
	switch v.Kind() {
	case value.KindNull:
		if !c.serverless { // which drops many
			c.report(ErrNullValue, v, "", "null is not allowed in a template", "give it a value or leave it out")
		}
	case value.KindList:
		c.eachItem(v, c.leftovers)
	case value.KindMap:
		if awaitsMacro(v) || v.IsSecret() {
			return
		}
		for key, member := range v.Fields() {
			mark := len(c.found)
			if !c.extensions && (strings.HasPrefix(key, ForEachPrefix) || key == "Fn::Length" || key == "Fn::ToJsonString") {
				c.needs(member, key, LanguageExtensions)
			}
			c.leftovers(member)
			c.under(key, mark)
		}
	}
}
