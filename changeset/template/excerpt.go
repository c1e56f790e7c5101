package template

import (
	"bytes"
	"regexp"
	"slices"
	"sort"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/cfnset/cfnset/changeset/value"
)

// file is the text that values were read from. Where its secrets lie is worked out only once a line is asked for.
type file struct {
	source   *value.Source
	text     []byte
	parts    [][]byte // of JSON that was read in pieces: the text between some of its commas
	isJSON   bool
	broken   bool // it could not be read
	marked   bool // it has a value that is marked secret
	warnings []*Diagnostic
	pieces   []piece // of YAML that was read in pieces

	once   sync.Once
	lines  []span
	hidden []span // in order
}

// span is a range of bytes.
type span struct{ start, end int }

var (
	jsonBreak = regexp.MustCompile(`\r?\n`)
	yamlBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
	noEcho    = regexp.MustCompile(`(?i)NoEcho`)
	heading   = regexp.MustCompile(`(?m)^([ \t]*)["']?(Mappings|Conditions|Resources|Outputs)["']?[ \t]*:`)
	// quotation matches the part of a parser's message that repeats the text. Punctuation that it expected stays.
	quotation = regexp.MustCompile("'[^,:\\]}-].*'|'.[^'].*'|`.*`|\".*\"")
)

func newFile(name string) *file { return &file{source: &value.Source{Name: name}} }

func (f *file) warn(d *Diagnostic) { f.warnings = append(f.warnings, d) }

// safeWarnings returns the warnings, with no key of a secret in them.
func (f *file) safeWarnings() []*Diagnostic {
	for _, w := range f.warnings {
		if f.marked && w.Subject != "" && f.hides(w.Pos.Line) {
			w.Subject, w.Message = "", "a key is repeated, and only its last value counts"
		}
	}
	return f.warnings
}

// excerpt returns a line, cut off where a secret starts: masking it in place would give its length away.
func (f *file) excerpt(line int) string {
	shown, cut := f.shown(line)
	if cut {
		return string(shown) + value.Mask
	}
	return string(shown)
}

// hides reports whether the line may hold a secret. Line 0 stands for any line.
func (f *file) hides(line int) bool {
	_, cut := f.shown(line)
	return cut || f.source.Excerpt == nil || line == 0 && len(f.hidden) > 0
}

func (f *file) shown(line int) (text []byte, cut bool) {
	f.once.Do(f.survey)
	if line < 1 || line > len(f.lines) {
		return nil, false
	}
	l := f.lines[line-1]
	i := sort.Search(len(f.hidden), func(i int) bool { return f.hidden[i].end > l.start })
	if i == len(f.hidden) || f.hidden[i].start >= l.end {
		return f.text[l.start:l.end], false
	}
	return f.text[l.start:max(l.start, f.hidden[i].start)], true
}

func (f *file) survey() {
	if f.parts != nil {
		f.text, f.parts = bytes.Join(f.parts, comma), nil
	}
	if f.isJSON {
		f.lines = splitLines(f.text, jsonBreak)
	} else {
		f.lines = splitLines(f.text, yamlBreak)
	}
	mentions := noEcho.FindAllIndex(f.text, -1)
	if mentions == nil && !f.marked {
		return
	}
	if !f.broken {
		if root, err := decodeYAML(f.text); err == nil { // JSON is YAML too, a few escapes aside
			f.hidden = secretSpans(f.text, root)
			return
		}
	}
	f.hidden = []span{{0, len(f.text)}}
	if mentions != nil {
		f.hidden[0].end = nextSection(f.text, mentions[len(mentions)-1][0])
	}
}

func splitLines(text []byte, breaks *regexp.Regexp) []span {
	lines := []span{{0, len(text)}}
	for _, b := range breaks.FindAllIndex(text, -1) {
		lines[len(lines)-1].end = b[0]
		lines = append(lines, span{b[1], len(text)})
	}
	return lines
}

// nextSection returns where a section starts after the parameter that offset lies in. In a file that cannot be
// parsed, anything before that may be a secret.
func nextSection(text []byte, offset int) int {
	start := bytes.LastIndexByte(text[:offset], '\n') + 1
	rest := text[start:]
	depth := len(rest) - len(bytes.TrimLeft(rest, " \t"))
	for _, h := range heading.FindAllSubmatchIndex(rest, -1) {
		if h[3]-h[2] < depth {
			return start + h[0]
		}
	}
	return len(text)
}

// secretSpans returns where the secrets of a document lie: each from its node up to the next node that is no secret.
func secretSpans(text []byte, root *yaml.Node) []span {
	var (
		spans  []span
		open   bool
		secret = secretNodes(root)
		at     = cursor{lines: splitLines(text, yamlBreak), text: text}
	)
	eachNode(root, func(n *yaml.Node) {
		if secret[n] == open {
			return
		}
		offset := at.seek(n.Line, n.Column)
		if open = !open; open {
			spans = append(spans, span{offset, len(text)})
		} else {
			spans[len(spans)-1].end = len(bytes.TrimRight(text[:offset], " \t"))
		}
	})
	return spans
}

// cursor turns lines and columns, which count characters, into offsets. It is quick when they come in order.
type cursor struct {
	text                 []byte
	lines                []span
	line, column, offset int
}

func (c *cursor) seek(line, column int) int {
	if line != c.line || column < c.column {
		c.line, c.column, c.offset = line, 1, c.lines[min(max(line, 1), len(c.lines))-1].start
	}
	for ; c.column < column; c.column++ {
		_, width := utf8.DecodeRune(c.text[c.offset:])
		c.offset += width
	}
	return c.offset
}

// eachNode visits the nodes in the order of the text, following no alias.
func eachNode(n *yaml.Node, visit func(*yaml.Node)) {
	visit(n)
	for _, child := range n.Content {
		eachNode(child, visit)
	}
}

// secretNodes returns the nodes that hold the secret keys of any map that says NoEcho, even one that a repeated key
// overrides, and the nodes that they are aliases of. The document must be within the limits.
func secretNodes(root *yaml.Node) map[*yaml.Node]bool {
	secret := map[*yaml.Node]bool{}
	var mark func(*yaml.Node)
	mark = func(n *yaml.Node) {
		if secret[n] = true; n.Alias != nil && !secret[n.Alias] {
			eachNode(n.Alias, mark)
		}
	}
	eachNode(root, func(n *yaml.Node) {
		if n.Kind != yaml.MappingNode {
			return
		}
		var (
			hidden bool
			values []*yaml.Node
		)
		eachEntry(n, func(key string, member *yaml.Node) {
			hidden = hidden || key == "NoEcho" && meansTrue(unaliased(member).Value)
			if slices.Contains(secretKeys[:], key) {
				values = append(values, member)
			}
		})
		for _, v := range values {
			if hidden && !secret[v] {
				eachNode(v, mark)
			}
		}
	})
	return secret
}

// eachEntry visits the entries of a map, or of a list of maps, with those that they merge in.
func eachEntry(n *yaml.Node, visit func(key string, member *yaml.Node)) {
	n = unaliased(n)
	for i, child := range n.Content {
		switch {
		case n.Kind == yaml.SequenceNode, i%2 == 1 && isMerge(n.Content[i-1]):
			eachEntry(child, visit)
		case i%2 == 1:
			visit(unaliased(n.Content[i-1]).Value, child)
		}
	}
}

func unaliased(n *yaml.Node) *yaml.Node {
	if n.Alias != nil {
		return n.Alias
	}
	return n
}
