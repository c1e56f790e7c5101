package render

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/embedded"
)

// inline returns v on one line. A string is quoted, so that it is not taken for an unknown.
func inline(v value.Value) string {
	if call, ok := shortCall(v); ok {
		return call
	}
	if v.Kind() == value.KindString && !v.IsSecret() || isRun(v) {
		text := v.String()
		if strings.Contains(text, `"`) {
			return "'" + text + "'"
		}
		return `"` + text + `"`
	}
	return v.String()
}

// shortCall writes an unevaluated function of plain arguments as YAML's short form does.
func shortCall(v value.Value) (string, bool) {
	name, args := v.Field(0).Key, v.Field(0).Value
	if !template.IsCall(v) || v.IsSecret() {
		return "", false
	}
	_, isText := multiline(args)
	nested := args.Kind() == value.KindMap
	for arg := range args.Values() {
		nested = nested || arg.Len() > 0
	}
	if isText || nested || args.Len() > 0 && len(args.String()) > shortValue {
		return "", false
	}
	return "!" + strings.TrimPrefix(name, "Fn::") + " " + args.String(), true
}

// isRun reports whether v is text with unknowns in it, which may be shown.
func isRun(v value.Value) bool {
	return v.Kind() == value.KindUnknown && !v.IsSecret() && v.Parts() != nil
}

// newness says how the unknowns in v relate to those that were deployed, which are written just the same.
func newness(v value.Value) (age value.Age, names []string) {
	for _, o := range v.Waits() {
		if o.Age != value.Steady {
			age, names = max(age, o.Age), append(names, "${"+o.String()+"}")
		}
	}
	return age, names
}

// decoded returns the text that v is the Base64 of. An absent value passes, so that it can be paired with any.
func decoded(v value.Value) (value.Value, bool) {
	const shortest = 24 // below it, plain words pass for Base64 too easily
	if call, ok := v.Call(); ok && call.Func == "Fn::Base64" && len(call.Args) == 1 {
		return call.Args[0], true
	}
	if v.IsSecret() || len(v.Text()) < shortest {
		return v, !v.Exists()
	}
	data, err := base64.StdEncoding.DecodeString(v.Text())
	binary := func(r rune) bool { return !unicode.IsGraphic(r) && !unicode.IsSpace(r) }
	if text := string(data); err == nil && utf8.Valid(data) && !strings.ContainsFunc(text, binary) {
		return value.String(text), true
	}
	return v, false
}

// document returns the object that v is the JSON text of, or else v.
func document(v value.Value) value.Value {
	text, _ := multiline(v)
	if parsed := embedded.JSON(value.String(text)); parsed.Kind() == value.KindMap {
		return parsed
	}
	return v
}

// block returns v as lines in the manner of YAML.
func block(v value.Value) []string {
	if !v.Exists() {
		return nil
	}
	b := blockWriter{choices: shownChoices}
	if text, ok := multiline(v); ok {
		b.text("", text)
	} else if b.opens(v) {
		b.members("", "", v)
	} else {
		return []string{inline(v)}
	}
	return b.lines
}

// shownChoices bounds the choices that are spread over lines, as shared ones double with every level.
const shownChoices = 200

// shortValue is the most columns that a list of scalars or a choice takes before it is spread over lines.
const shortValue = 48

type blockWriter struct {
	lines   []string
	choices int
}

func multiline(v value.Value) (string, bool) {
	if v.Kind() != value.KindString && !isRun(v) {
		return "", false
	}
	text := v.String()
	return text, strings.Contains(text, "\n")
}

func (b *blockWriter) text(indent, text string) {
	for l := range strings.Lines(text) {
		b.lines = append(b.lines, indent+strings.TrimSuffix(l, "\n"))
	}
}

// opens reports whether v is written as members on lines of their own.
func (b *blockWriter) opens(v value.Value) bool {
	if _, short := shortCall(v); short || v.IsSecret() {
		return false
	}
	if _, ok := v.Choice(); ok {
		b.choices--
		return b.choices >= 0 && len(v.String()) > shortValue
	}
	if call, ok := v.Call(); ok {
		b.choices--
		return b.choices >= 0 && slices.ContainsFunc(call.Args,
			func(a value.Value) bool { return len(a.String()) > 2*shortValue })
	}
	if v.Kind() == value.KindList && v.Len() == 1 && v.Index(0).Len() == 0 {
		return len(v.String()) > shortValue
	}
	return v.Len() > 0
}

// members writes what v holds. The first line starts with lead, and the rest with indent.
func (b *blockWriter) members(lead, indent string, v value.Value) {
	for _, f := range fieldsOf(v) {
		b.member(lead, indent, f.Key, f.Value)
		lead = indent
	}
}

const itemLabel = "-"

// fieldsOf returns the members of a container or an unknown, each under the label that it is written with.
func fieldsOf(v value.Value) (fields []value.Field) {
	add := func(label string, member value.Value) {
		fields = append(fields, value.Field{Key: label, Value: member})
	}
	for key, member := range v.Fields() {
		add(key+":", member)
	}
	for _, item := range v.Items() {
		add(itemLabel, item)
	}
	if call, ok := v.Call(); ok && len(call.Args) == 1 {
		add(call.Func+":", call.Args[0])
	} else if ok {
		add(call.Func+":", value.List(call.Args...))
	}
	choice, ok := v.Choice()
	if !ok {
		return fields
	}
	if choice.On.Type() == value.KindBool && len(choice.Cases) == 2 && choice.Cases[0].Key == "true" {
		add("if "+choice.On.String()+":", choice.Cases[0].Value)
		if otherwise := choice.Cases[1].Value; otherwise.Exists() {
			add("else:", otherwise)
		}
		return fields
	}
	for _, c := range choice.Cases {
		add("if "+choice.On.String()+" is "+c.Key+":", c.Value)
	}
	if choice.Default != nil {
		add("else:", *choice.Default)
	}
	return fields
}

func (b *blockWriter) member(lead, indent, label string, v value.Value) {
	inner := indent + "  "
	switch text, isText := multiline(v); {
	case isText:
		b.lines = append(b.lines, lead+label+" |")
		b.text(inner, text)
	case !b.opens(v):
		b.lines = append(b.lines, lead+label+" "+inline(v))
	case label == itemLabel:
		b.members(lead+"- ", inner, v)
	default:
		b.lines = append(b.lines, lead+label)
		b.members(inner, inner, v)
	}
}
