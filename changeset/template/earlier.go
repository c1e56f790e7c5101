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
	return move(twin.read, p.start.Source, p.start.Line-twin.start.Line)
}

// move returns v in another file, some lines further down.
func move(v value.Value, source *value.Source, lines int) value.Value {
	pos := v.Pos()
	pos.Source, pos.Line = source, pos.Line+lines
	return v.Rewrite(func(_ string, member value.Value) value.Value { return move(member, source, lines) }).At(pos)
}
