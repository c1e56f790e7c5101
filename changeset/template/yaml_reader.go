package template

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

// yamlReader turns nodes into values. It stops at the first error.
type yamlReader struct {
	source *value.Source
	lines  int // how many lines of the file come before the text that was decoded
	secret map[*yaml.Node]bool

	size
	anchors  map[*yaml.Node]anchored
	build    value.Builder
	aliased  bool
	warnings []*Diagnostic
	err      error
}

func newYAMLReader(source *value.Source) *yamlReader {
	r := &yamlReader{source: source}
	r.build.Repeated = func(f value.Field) { r.warnings = append(r.warnings, repeatedKey(f)) }
	return r
}

// few is how many members are gathered on the stack.
const few = 12

// size is what the limits count.
type size struct{ values, text, depth int }

// anchored is a value that aliases share, and what each of them adds.
type anchored struct {
	value value.Value
	size
}

func (r *yamlReader) pos(n *yaml.Node) value.Pos {
	return value.Pos{Source: r.source, Line: n.Line + r.lines, Column: n.Column}
}

func (r *yamlReader) fail(n *yaml.Node, err error) value.Value {
	if r.err == nil {
		r.err = &value.SyntaxError{Pos: r.pos(n), Err: err}
	}
	return value.Value{}
}

// grow counts what n adds, and reports whether reading can go on.
func (r *yamlReader) grow(n *yaml.Node, by size) bool {
	r.size = size{r.values + by.values, r.text + by.text, max(r.depth, by.depth)}
	switch {
	case r.values > limits.Values:
		r.fail(n, limits.ErrValues)
	case r.text > limits.Text:
		r.fail(n, limits.ErrText)
	case r.depth > limits.Depth:
		r.fail(n, limits.ErrDepth)
	}
	return r.err == nil
}

// value reads n, which lies within depth containers, and stands it where the node at is.
func (r *yamlReader) value(n, at *yaml.Node, depth int) value.Value {
	if n.Kind == yaml.AliasNode {
		return r.alias(n, depth).At(r.pos(at))
	}
	outer := r.size
	r.depth = depth
	v := r.tagged(n, r.pos(at), depth)
	if r.secret[n] {
		v = v.Secret()
	}
	if n.Anchor != "" {
		if r.anchors == nil {
			r.anchors = map[*yaml.Node]anchored{}
		}
		r.anchors[n] = anchored{v, size{r.values - outer.values, r.text - outer.text, r.depth - depth}}
	}
	r.depth = max(r.depth, outer.depth)
	return v
}

func (r *yamlReader) alias(n *yaml.Node, depth int) value.Value {
	target, read := r.anchors[n.Alias]
	if !read && n.Alias.Kind == yaml.ScalarNode { // the anchor is on a key
		return r.value(n.Alias, n, depth)
	} else if !read {
		return r.fail(n, errors.New("this alias lies within the value that it stands for"))
	}
	r.warnOfAlias(n)
	target.depth += depth
	r.grow(n, target.size)
	return target.value
}

func (r *yamlReader) warnOfAlias(n *yaml.Node) {
	if !r.aliased {
		r.warnings = append(r.warnings, &Diagnostic{
			Kind: ErrAlias, Pos: r.pos(n), Message: "YAML aliases and merge keys were expanded, but AWS refuses them",
			Hint: "deploy the expanded template",
		})
	}
	r.aliased = true
}

// tagged reads n, writing a short-form function in its long form.
func (r *yamlReader) tagged(n *yaml.Node, at value.Pos, depth int) value.Value {
	if n.Style&yaml.TaggedStyle == 0 {
		return r.content(n, at, n.Style == 0, depth)
	}
	switch n.Tag {
	case "!!str", "!!map", "!!seq":
		return r.content(n, at, false, depth)
	case "!!int", "!!float", "!!bool", "!!null":
		return r.content(n, at, true, depth)
	}
	name, local := strings.CutPrefix(n.Tag, "!")
	if !local || strings.HasPrefix(name, "!") {
		return r.fail(n, fmt.Errorf("CloudFormation does not support the YAML tag '%s'", n.Tag))
	}
	r.grow(n, size{1, len(name), depth + 1})
	pos := r.pos(n)
	args := r.content(n, pos, false, depth+1)
	if name == "GetAtt" && n.Kind == yaml.ScalarNode {
		if id, attribute, ok := strings.Cut(n.Value, "."); ok {
			args = r.build.List(pos, r.build.Scalar(pos, value.KindString, id), r.build.Scalar(pos, value.KindString, attribute))
		}
	}
	return r.build.Map(at, value.Field{Key: longForm(name), Value: args})
}

func longForm(tag string) string {
	if tag == "Ref" || tag == "Condition" {
		return tag
	}
	return "Fn::" + tag
}

// content reads n without its tag. A scalar that is not typed is a string.
func (r *yamlReader) content(n *yaml.Node, at value.Pos, typed bool, depth int) value.Value {
	if n.Kind != yaml.ScalarNode {
		depth++
	}
	switch {
	case !r.grow(n, size{1, len(n.Value), depth}):
		return value.Value{}
	case n.Kind == yaml.MappingNode:
		return r.mapping(n, at, depth)
	case n.Kind == yaml.SequenceNode:
		items := make([]value.Value, 0, few)
		for _, item := range n.Content {
			items = append(items, r.value(item, item, depth))
		}
		return r.build.List(at, items...)
	case !typed:
		return r.build.Scalar(at, value.KindString, n.Value)
	case looksOctal(n.Value):
		r.warnings = append(r.warnings, &Diagnostic{
			Kind: ErrOctal, Pos: r.pos(n), Hint: "put it in quotes",
			Message: "digits with a leading zero were kept as text, but AWS may read them as an octal number",
		})
	}
	kind, text := plainKind(n.Value), n.Value
	if kind == value.KindBool {
		text = strconv.FormatBool(meansTrue(text))
	}
	return r.build.Scalar(at, kind, text)
}

func (r *yamlReader) mapping(n *yaml.Node, at value.Pos, depth int) value.Value {
	own := make([]value.Field, 0, few)
	var merged []value.Field
	for i := 0; i+1 < len(n.Content) && r.err == nil; i += 2 {
		key, member := n.Content[i], n.Content[i+1]
		if isMerge(key) {
			merged = r.merge(merged, key, r.value(member, key, depth-1))
			continue
		}
		own = append(own, value.Field{Key: r.key(key), Value: r.value(member, key, depth)})
	}
	m := r.build.Map(at, own...)
	if merged == nil {
		return m
	}
	return value.Map(append(merged, own...)...).At(at)
}

func isMerge(key *yaml.Node) bool { return key.Value == "<<" && key.Tag == "!!merge" }

// merge appends the fields that a << key brings in. Of several maps, the first to have a key wins, so it goes last.
func (r *yamlReader) merge(fields []value.Field, key *yaml.Node, from value.Value) []value.Field {
	r.warnOfAlias(key)
	maps := []value.Value{from}
	if from.Kind() == value.KindList {
		maps = slices.Collect(from.Values())
	}
	for _, m := range slices.Backward(maps) {
		if m.Kind() != value.KindMap {
			r.fail(key, errors.New("<< merges a map or a list of maps"))
		}
		for k, v := range m.Fields() {
			fields = append(fields, value.Field{Key: k, Value: v})
		}
	}
	return fields
}

func (r *yamlReader) key(n *yaml.Node) string {
	text := n
	if n.Kind == yaml.AliasNode {
		r.warnOfAlias(n)
		text = n.Alias
	}
	switch {
	case text.Kind != yaml.ScalarNode:
		r.fail(n, errors.New("a key must be text; a value that starts with {{ needs quotes"))
	case text.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(text.Tag, "!!"):
		r.fail(n, errors.New("a key must be text, and cannot be a function"))
	case r.secret[text] && text != n:
		r.fail(n, errors.New("a key cannot be an alias of a secret"))
	}
	r.text += len(text.Value)
	return text.Value
}
