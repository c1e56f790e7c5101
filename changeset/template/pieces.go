package template

import (
	"bytes"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

// piece is a stretch of a template from one entry of a section up to another, of the same section or a later one.
// Once it is given the opening and the closing that it lacks, it is a map of sections by itself.
type piece struct {
	text       []byte
	start, end value.Pos // end is zero in the last piece
	continues  bool      // it starts within a section, as all but the first do
	read       value.Value
}

func (p *piece) goesOn() bool { return p.end.Line > 0 }

var newline = []byte("\n")

// parseInPieces reads a large template on several goroutines. The cuts are only guesses at where entries start: a
// wrong one leaves a piece that does not parse. On any error, warning or doubt read gives absent and this gives false.
// The caller then parses the file whole, so this changes only the time.
func parseInPieces(pieces []piece, read func(*piece) value.Value) (value.Value, bool) {
	if len(pieces) < 2 {
		return value.Value{}, false
	}
	var (
		budget  limits.Budget
		next    atomic.Int64
		failed  atomic.Bool
		helpers sync.WaitGroup
	)
	size := 0
	for _, p := range pieces {
		size += len(p.text)
	}
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(pieces)) && !failed.Load(); i = next.Add(1) - 1 {
			p := &pieces[i]
			// A value takes a byte or more, so a short text need not be counted.
			if p.read = read(p); !p.read.Exists() ||
				size > limits.Values && budget.Spend(p.read.Size()) != nil {
				failed.Store(true)
			}
			runtime.Gosched() // with every core busy, a collection would drag on, and slow each write meanwhile
		}
	}
	for range min(runtime.GOMAXPROCS(0), len(pieces)) - 1 {
		helpers.Go(work)
	}
	work()
	if helpers.Wait(); failed.Load() {
		return value.Value{}, false
	}
	return assemble(pieces)
}

// cut divides the text at the given offsets.
func (f *file) cut(text []byte, offsets []int) []piece {
	pieces := make([]piece, len(offsets)+1)
	pieces[0].start = f.top()
	done := 0
	for i, offset := range offsets {
		p := &pieces[i]
		p.text, p.end, done = text[done:offset], p.start, offset
		p.end.Column += len(p.text)
		if lines := bytes.Count(p.text, newline); lines > 0 {
			p.end.Line, p.end.Column = p.end.Line+lines, len(p.text)-bytes.LastIndexByte(p.text, '\n')
		}
		pieces[i+1] = piece{start: p.end, continues: true}
	}
	pieces[len(offsets)].text = text[done:]
	return pieces
}

// assemble joins the sections that were cut. It gives false if a key is repeated.
func assemble(pieces []piece) (value.Value, bool) {
	var sections []value.Field
	var parts [][]value.Value // of each section
	for _, p := range pieces {
		for i := range p.read.Len() {
			section := p.read.Field(i)
			if i > 0 || !p.continues {
				sections, parts = append(sections, section), append(parts, nil)
			}
			parts[len(parts)-1] = append(parts[len(parts)-1], section.Value)
		}
	}
	for i, section := range sections {
		if len(parts[i]) == 1 {
			continue
		}
		size := 0
		for _, part := range parts[i] {
			size += part.Len()
		}
		entries := make([]value.Field, 0, size)
		for _, part := range parts[i] {
			for j := range part.Len() {
				entries = append(entries, part.Field(j))
			}
		}
		if sections[i].Value = value.Map(entries...).At(section.Value.Pos()); sections[i].Value.Len() != len(entries) {
			return value.Value{}, false
		}
	}
	root := value.Map(sections...).At(pieces[0].read.Pos())
	return root, root.Len() == len(sections)
}
