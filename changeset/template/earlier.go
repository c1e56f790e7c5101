package template

import (
	"bytes"

	"github.com/cfnset/cfnset/changeset/value"
)

// earlier holds the pieces of an earlier version of a YAML file, by their first lines.
type earlier map[string]*piece

func index(pieces []piece) earlier {
	byLine := make(earlier, len(pieces))
	for i := range pieces {
		byLine[string(firstLine(pieces[i].text))] = &pieces[i]
	}
	return byLine
}

func firstLine(text []byte) []byte {
	line, _, _ := bytes.Cut(text, newline)
	return line
}

func (e earlier) startingWith(text []byte) *piece { return e[string(firstLine(text))] }

// read is readYAML, but for a piece that the earlier version has too.
func (e earlier) read(p *piece) value.Value {
	twin := e.startingWith(p.text)
	if twin == nil || !bytes.Equal(twin.text, p.text) || twin.start.Column != p.start.Column ||
		twin.end.Column != p.end.Column {
		return readYAML(p)
	}
	m := mover{source: p.start.Source, lines: p.start.Line - twin.start.Line}
	return m.move(twin.read)
}

// mover copies what was read to another file, some lines further down.
type mover struct {
	value.Builder
	source *value.Source
	lines  int
}

func (m *mover) move(v value.Value) value.Value {
	at := v.Pos()
	at.Source, at.Line = m.source, at.Line+m.lines
	switch v.Kind() {
	case value.KindList:
		items := make([]value.Value, 0, few)
		for i := range v.Len() {
			items = append(items, m.move(v.Index(i)))
		}
		return m.List(at, items...)
	case value.KindMap:
		fields := make([]value.Field, 0, few)
		for i := range v.Len() {
			f := v.Field(i)
			fields = append(fields, value.Field{Key: f.Key, Value: m.move(f.Value)})
		}
		return m.Map(at, fields...)
	}
	return m.Scalar(at, v.Kind(), v.Text())
}
