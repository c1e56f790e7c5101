package template

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cfnset/cfnset/changeset/value"
)

// yamlPieceBytes is small enough to share the work out evenly, and to let each piece's nodes die young.
const yamlPieceBytes = 3 << 10

// cutYAML returns the offsets of some keys that seem to start an entry of a block-style section, but not its first.
// Among them are those at which the earlier file was cut.
func cutYAML(text []byte, size int, before earlier) (cuts []int) {
	if len(text) < 2*size || !plainLines(text) {
		return nil
	}
	const outside, first = -1, 0
	indent, offset, last := outside, 0, 0 // indent is that of the section's entries
	for line := range bytes.Lines(text) {
		at := 0
		for at < len(line)-1 && line[at] == ' ' {
			at++
		}
		switch c := line[at]; {
		case c == '#' || c <= ' ':
		case at == 0 && bytes.HasSuffix(bytes.TrimSpace(line), []byte(":")):
			indent = first
		case at == 0:
			indent = outside
		case indent == first:
			indent = at
		case at == indent && isAlphanumeric(rune(c)) && (offset-last >= size || before.startingWith(line[at:]) != nil):
			cuts, last = append(cuts, offset+at), offset
		}
		offset += len(line)
	}
	return cuts
}

// plainLines reports whether only \n ends lines, so that they can be counted, and no directive bears on the tags.
func plainLines(text []byte) bool {
	return text[0] != '%' && bytes.Count(text, []byte("\r")) == bytes.Count(text, []byte("\r\n")) &&
		!slices.ContainsFunc([]string{"\u0085", "\u2028", "\u2029", "\ufeff", "\n%"}, func(s string) bool {
			return bytes.Contains(text, []byte(s))
		})
}

func readYAML(p *piece) value.Value {
	r, text := newYAMLReader(p.start.Source), p.text
	r.lines = p.start.Line - 1
	if p.goesOn() {
		text = text[:len(text)-(p.end.Column-1)] // which is the next entry's indent
	}
	if p.continues {
		text = append([]byte("_:\n"+strings.Repeat(" ", p.start.Column-1)), text...)
		r.lines--
	}
	root, err := decodeYAML(text)
	if err != nil || !isBlock(root, 1) || p.continues && !isBlock(root.Content[1], p.start.Column) ||
		p.goesOn() && !isBlock(root.Content[len(root.Content)-1], p.end.Column) {
		return value.Value{}
	}
	if v := r.value(root, root, 0); r.err == nil && r.warnings == nil {
		return v
	}
	return value.Value{}
}

// isBlock reports whether n is a plain block-style map whose keys stand in the given column.
func isBlock(n *yaml.Node, column int) bool {
	return n.Kind == yaml.MappingNode && n.Style == 0 && n.Anchor == "" && n.Column == column
}
