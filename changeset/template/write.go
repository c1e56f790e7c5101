package template

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/safejson"
)

// Reveal returns the template with no secret marks, so that writing it shows its secrets.
func (t *Template) Reveal() *Template { return t.With(t.Root().Reveal()) }

// JSON returns the template as indented JSON, with secrets masked.
func (t *Template) JSON() []byte {
	text := jsontext.Value(t.Root().AppendJSON(nil))
	_ = text.Indent(jsontext.WithIndent("  ")) // it was just written as JSON, and stays as it is on failure
	return append(safejson.Escape(text), '\n')
}

// YAML returns the template as [YAML] writes it.
func (t *Template) YAML() []byte { return YAML(t.Root()) }

var blankLine = regexp.MustCompile(`(?m)^ +$`)

// YAML returns v as a YAML document that reads back equal, with functions in their short forms. A secret is masked,
// an unknown is written as its text, and an absent value as null.
func YAML(v value.Value) []byte {
	return blankLine.ReplaceAll([]byte(place{column: 1}.node(v).String()+"\n"), nil)
}

// place is where a node is written. The nodes are built here, since the encoder's own choice of quotes loses text.
type place struct {
	column int  // of the key or dash that the node belongs to
	nested bool // a block here starts further in than that
	flow   bool
}

const (
	indent = 2
	// longKey is well below the 1,024 characters past which a key needs the explicit form, however it is escaped.
	longKey = 100
	// shortCall is the most text that a function's arguments have on one line.
	shortCall = 72
)

func (p place) token(kind token.Type, text string) *token.Token {
	return &token.Token{Type: kind, Value: text, Position: &token.Position{Column: p.column, IndentNum: indent}}
}

func (p place) node(v value.Value) ast.Node {
	switch k := v.Kind(); {
	case v.IsSecret(), k == value.KindUnknown, k == value.KindString:
		return p.text(v.String())
	case k == value.KindList:
		return p.list(v)
	case k == value.KindMap:
		if tag, args := shortForm(v); tag != "" {
			n := ast.Tag(p.token(token.TagType, tag))
			p.flow = p.flow || args.Kind() == value.KindList && width(args, shortCall) <= shortCall
			n.Value = p.node(args)
			return n
		}
		return p.mapping(v)
	case k == value.KindNumber && !isNumber(v.Text()):
		return p.text(v.Text())
	case v.IsScalar():
		return ast.String(p.token(token.StringType, v.Text()))
	}
	return ast.String(p.token(token.StringType, "null"))
}

// inside returns the place of a block's keys or dashes.
func (p place) inside() place {
	if p.nested {
		p.column += indent
	}
	p.nested = true
	return p
}

func (p place) list(v value.Value) ast.Node {
	p = p.inside()
	n := ast.Sequence(p.token(token.SequenceEntryType, "-"), p.flow || v.Len() == 0)
	for item := range v.Values() {
		at := p
		if item.Len() > 0 && !item.IsSecret() {
			at = place{column: 1, flow: p.flow} // the list indents it
		}
		n.Values = append(n.Values, at.node(item))
	}
	return n
}

func (p place) mapping(v value.Value) ast.Node {
	p = p.inside()
	for key := range v.Keys() {
		p.flow = p.flow || len(key) > longKey
	}
	colon := p.token(token.MappingValueType, ":")
	n := ast.Mapping(colon, p.flow || v.Len() == 0)
	for key, member := range v.Fields() {
		var name ast.MapKeyNode = place{column: p.column, flow: p.flow}.line(key)
		if len(key) > longKey {
			explicit := ast.MappingKey(p.token(token.MappingKeyType, "?"))
			explicit.Value, name = name, explicit
		}
		n.Values = append(n.Values, ast.MappingValue(colon, name, p.node(member)))
	}
	return n
}

var (
	plainInFlow  = regexp.MustCompile(`^[A-Za-z_/$][\w./$@=+-]*$`)
	plainInBlock = regexp.MustCompile(`^[A-Za-z_/$]([ :]*[\w./$@=+*,(){}<>-])*$`)
)

// line writes text on one line, in quotes unless it is plainly safe.
func (p place) line(text string) *ast.StringNode {
	plain := plainInFlow.MatchString(text) || !p.flow && plainInBlock.MatchString(text) && !strings.Contains(text, ": ")
	if plain && len(text) > 1 && plainKind(text) == value.KindString { // some readers take y and n for booleans
		return ast.String(p.token(token.StringType, text))
	}
	return ast.String(p.token(token.DoubleQuoteType, strings.ToValidUTF8(text, string(unicode.ReplacementChar))))
}

// text writes a string, as a literal block if it has several lines that such a block keeps as they are.
func (p place) text(text string) *ast.StringNode {
	body := strings.TrimSuffix(text, "\n")
	if p.flow || !strings.Contains(body, "\n") || strings.TrimSpace(body) != body || strings.Contains(body, " \n") ||
		strings.ContainsFunc(body, needsEscape) {
		return p.line(text)
	}
	return ast.String(p.token(token.StringType, text))
}

var shortForms = []string{
	"Ref", "Condition", "And", "Base64", "Cidr", "Equals", "FindInMap", "GetAtt", "GetAZs", "GetStackOutput", "If",
	"ImportValue", "Join", "Not", "Or", "Select", "Split", "Sub",
}

// shortForm returns the tag and the argument that read back as the map v, if there are any.
func shortForm(v value.Value) (tag string, args value.Value) {
	name, args := strings.TrimPrefix(v.Field(0).Key, "Fn::"), v.Field(0).Value
	if v.Len() != 1 || longForm(name) != v.Field(0).Key || !slices.Contains(shortForms, name) {
		return "", args
	}
	switch args.Kind() {
	case value.KindString:
		if name != "GetAtt" {
			return "!" + name, args
		}
	case value.KindList:
		id, attribute := args.Index(0), args.Index(1)
		if name == "GetAtt" && args.Len() == 2 && !args.HasSecret() && !strings.Contains(id.Text(), ".") &&
			id.Kind() == value.KindString && attribute.Kind() == value.KindString {
			args = value.String(id.Text() + "." + attribute.Text())
		}
		return "!" + name, args
	case value.KindMap:
		if !IsCall(args) && !args.Get("Condition").Exists() { // a node takes one tag
			return "!" + name, args
		}
	}
	return "", args
}

// width estimates the length of v on one line, and stops counting past most.
func width(v value.Value, most int) int {
	total := len(v.Field(0).Key) + 2
	if v.IsScalar() && !v.IsSecret() {
		total += len(v.Text())
	}
	if v.Kind() == value.KindMap && v.Len() > 1 {
		return most + 1
	}
	for member := range v.Values() {
		if total > most {
			break
		}
		total += width(member, most-total)
	}
	return total
}

func needsEscape(r rune) bool {
	return r != '\n' && !unicode.IsPrint(r) || r == unicode.ReplacementChar
}
