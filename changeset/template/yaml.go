package template

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

func (f *file) parseYAML(before earlier) (value.Value, error) {
	if tooMany(f.text) {
		return value.Value{}, f.fault(0, 0, limits.ErrValues)
	}
	pieces := f.cut(f.text, cutYAML(f.text, yamlPieceBytes, before))
	if v, ok := parseInPieces(pieces, before.read); ok {
		f.pieces = pieces
		return v, nil
	}
	return f.parseWholeYAML()
}

func (f *file) parseWholeYAML() (value.Value, error) {
	root, err := decodeYAML(f.text)
	var v value.Value
	if err = pinpoint(f.text, err); err == nil {
		r := newYAMLReader(f.source)
		if v = r.value(root, root, 0); r.err == nil && r.aliased {
			// An alias may copy a secret to anywhere, and only the nodes show where.
			r = newYAMLReader(f.source)
			r.secret = secretNodes(root)
			v = r.value(root, root, 0)
		}
		f.warnings, err = r.warnings, r.err
	}
	if fault, ok := errors.AsType[*value.SyntaxError](err); ok {
		return value.Value{}, f.fault(fault.Pos.Line, fault.Pos.Column, fault.Err)
	}
	return v, nil
}

var (
	yamlMessage       = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	errSecondDocument = errors.New("a second YAML document starts here, and a file may hold one")
)

// decodeYAML returns the root of the one document in text. The error is a *value.SyntaxError.
func decodeYAML(text []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for dec := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var doc yaml.Node
		switch err := dec.Decode(&doc); {
		case errors.Is(err, io.EOF) && root == nil:
			return &yaml.Node{Kind: yaml.ScalarNode}, nil
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			parts := yamlMessage.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(parts[1]) // no line is line 0
			if err = errors.New(parts[2]); strings.HasPrefix(parts[2], "exceeded max depth") {
				err = limits.ErrDepth
			}
			return nil, &value.SyntaxError{Pos: value.Pos{Line: line}, Err: err}
		}
		switch n := doc.Content[0]; {
		case n.Kind == yaml.ScalarNode && n.Value == "" && n.Style == 0: // a stray --- loses nothing
		case root != nil:
			return nil, &value.SyntaxError{Pos: value.Pos{Line: doc.Line}, Err: errSecondDocument}
		default:
			root = n
		}
	}
}

// tooMany reports whether text has more of the marks that start a value than there may be values. The parser would
// need gigabytes before the values themselves could be counted.
func tooMany(text []byte) bool {
	if len(text) <= limits.Values {
		return false
	}
	marks := 0
	for _, mark := range []string{",", "[", ": ", ":\n", ":\r", "- ", "-\n", "-\r", "? "} {
		marks += bytes.Count(text, []byte(mark))
	}
	return marks > limits.Values
}

// searchBytes is the longest text that is worth parsing again and again to place an error.
const searchBytes = 2 << 20

// pinpoint moves an error to the first line that is enough to cause it. The parser names only the line at which
// the enclosing block starts, or none.
func pinpoint(text []byte, err error) error {
	fault, ok := errors.AsType[*value.SyntaxError](err)
	if !ok || len(text) > searchBytes || errors.Is(err, ErrLimit) || errors.Is(err, errSecondDocument) {
		return err
	}
	lines, first := splitLines(text, yamlBreak), max(fault.Pos.Line-1, 0)
	found := first + sort.Search(len(lines)-1-first, func(i int) bool {
		_, earlier := decodeYAML(text[:lines[first+i+1].start])
		return earlier != nil && earlier.Error() == err.Error()
	})
	placed := &value.SyntaxError{Pos: value.Pos{Line: found + 1}, Err: fault.Err}
	// Some slips make the parser stumble only a line or two further on.
	for i := min(found, len(lines)-1); i >= 0 && i >= found-2; i-- {
		for _, slip := range slips {
			if (i == found || slip.earlier) && slip.line.Match(text[lines[i].start:lines[i].end]) {
				return &value.SyntaxError{Pos: value.Pos{Line: i + 1}, Err: errors.New(slip.cause)}
			}
		}
	}
	return placed
}

// slips are common causes of a syntax error that the parser's own words do not point to.
var slips = []struct {
	line    *regexp.Regexp
	earlier bool
	cause   string
}{
	{regexp.MustCompile(`^ *\t`), false, "YAML is indented with spaces, and this line has a tab"},
	{regexp.MustCompile("^```"), false, "this line is a Markdown fence; remove it and the one that closes it"},
	{regexp.MustCompile(`^/[/*]`), true, "JSON has no comments, and those of YAML start with #"},
	{regexp.MustCompile(`^[ -]*([\w:]+:)?\x{a0}`), true, "this line has a no-break space where YAML needs a plain one"},
}
