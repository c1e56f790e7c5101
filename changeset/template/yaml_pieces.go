package template

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"

	"go.yaml.in/yaml/v3"
	"golang.org/x/sync/errgroup"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

// pieceBytes is small enough to share the work out evenly, and to let each piece's nodes die young.
const pieceBytes = 4 << 10

var (
	newline       = []byte("\n")
	errDependence = errors.New("a piece does not stand alone")
)

// piece is a run of whole resources, or the rest of the file with blank lines in their place.
type piece struct {
	text  []byte
	lines int // before it
	read  value.Value
}

// parseInPieces reads a large template on several goroutines, by cutting its block-style Resources section between
// resources. A cut inside a quoted scalar or a flow collection leaves a piece that does not parse. Any error, warning
// or doubt gives false, and the caller parses the file whole, so this changes only the time.
func parseInPieces(source *value.Source, text []byte) (value.Value, bool) {
	if len(text) < 2*pieceBytes || !plainLines(text) {
		return value.Value{}, false
	}
	pieces, column := cutResources(text)
	if pieces == nil {
		return value.Value{}, false
	}
	var (
		group  errgroup.Group
		budget limits.Budget
		next   atomic.Int64
	)
	for range min(runtime.GOMAXPROCS(0), len(pieces)) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < len(pieces); i = int(next.Add(1)) - 1 {
				if err := pieces[i].parse(source, &budget, i > 0, column); err != nil {
					next.Store(int64(len(pieces)))
					return err
				}
			}
			return nil
		})
	}
	if group.Wait() != nil {
		return value.Value{}, false
	}
	return assemble(pieces[0].read, pieces[1:])
}

// plainLines reports whether only \n ends lines, so that they can be counted, and no directive bears on the tags.
func plainLines(text []byte) bool {
	return text[0] != '%' && bytes.Count(text, []byte("\r")) == bytes.Count(text, []byte("\r\n")) &&
		!slices.ContainsFunc([]string{"\u0085", "\u2028", "\u2029", "\ufeff", "\n%"}, func(s string) bool {
			return bytes.Contains(text, []byte(s))
		})
}

// cutResources returns the rest of the file and then the runs of resources, with the column of their names.
func cutResources(text []byte) (pieces []piece, column int) {
	pieces = []piece{{}}
	var inside bool
	var offset, number, start, bodyStart int
	for line := range bytes.Lines(text) {
		content := bytes.TrimLeft(line, " ")
		at := len(line) - len(content) + 1
		if !inside {
			inside = string(bytes.TrimRight(line, " \r\n")) == "Resources:"
			bodyStart, start = offset+len(line), offset+len(line)
		} else if len(content) > 0 && !bytes.ContainsAny(content[:1], "#\t\r\n") {
			if at == 1 {
				break
			}
			if column == 0 {
				column = at
				pieces = append(pieces, piece{lines: bytes.Count(text[:start], newline)})
			} else if at == column && offset-start >= pieceBytes && isAlphanumeric(rune(content[0])) {
				pieces[len(pieces)-1].text, start = text[start:offset], offset
				pieces = append(pieces, piece{lines: number})
			}
		}
		offset, number = offset+len(line), number+1
	}
	if len(pieces) < 3 {
		return nil, 0
	}
	pieces[len(pieces)-1].text = text[start:offset]
	pieces[0].text = slices.Concat(text[:bodyStart], bytes.Repeat(newline, number-pieces[1].lines), text[offset:])
	return pieces, column
}

func (p *piece) parse(source *value.Source, budget *limits.Budget, resources bool, column int) error {
	root, err := decodeYAML(p.text)
	if err != nil {
		return err
	}
	depth := 1
	if !resources {
		depth, column = 0, 1
	}
	if root.Kind != yaml.MappingNode || root.Style != 0 || root.Anchor != "" || root.Column != column {
		return errDependence
	}
	r := yamlReader{source: source, lines: p.lines}
	if p.read = r.value(root, root, depth); r.err != nil || r.warnings != nil {
		return errDependence
	}
	return budget.Spend(r.values, r.text)
}

// assemble puts the resources where the rest of the file left room for them.
func assemble(rest value.Value, pieces []piece) (value.Value, bool) {
	var fields []value.Field
	for _, p := range pieces {
		for i := range p.read.Len() {
			fields = append(fields, p.read.Field(i))
		}
	}
	room, resources := rest.Get("Resources"), value.Map(fields...)
	if room.Kind() != value.KindNull || room.Pos().Line != pieces[0].lines || resources.Len() != len(fields) {
		return value.Value{}, false
	}
	return rest.With("Resources", resources.At(room.Pos())), true
}
