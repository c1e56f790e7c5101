package template

import (
	"bytes"
	"regexp"

	"github.com/cfnset/cfnset/changeset/value"
)

const (
	jsonPieceBytes = 24 << 10
	// jsonPiecesFrom is the size from which a second goroutine saves more than its start costs.
	jsonPiecesFrom = 192 << 10
)

// These match from the comma before a resource's Type, when that is its first key and when it is its last.
var (
	typeFirst = regexp.MustCompile(`^,\s*"\w+"\s*:\s*\{\s*"Type"\s*:\s*"\w+::`)
	typeLast  = regexp.MustCompile(`^,\s*"Type"\s*:\s*"\w+::[\w:]+"\s*\}\s*,`)
)

// cutJSON returns the offsets of some commas that seem to stand between resources.
func cutJSON(text []byte) (cuts []int) {
	if len(text) < jsonPiecesFrom {
		return nil
	}
	const key, reach = `"Type"`, 256
	for at := jsonPieceBytes; at < len(text)-jsonPieceBytes/2; at += len(key) {
		found := bytes.Index(text[at:], []byte(key))
		if found < 0 {
			break
		}
		at += found
		before := at - reach + bytes.LastIndexByte(text[at-reach:at], ',')
		if around := text[before:min(at+reach, len(text))]; typeFirst.Match(around) {
			cuts, at = append(cuts, before), at+jsonPieceBytes
		} else if match := typeLast.Find(around); match != nil {
			cuts, at = append(cuts, before+len(match)-1), at+jsonPieceBytes
		}
	}
	return cuts
}

var comma = []byte(",")

// parseJSONInPieces keeps the copy that each piece is read from, as the file's text. One copy of a large file costs far
// more than many small ones.
func (f *file) parseJSONInPieces(data []byte, cuts []int) (value.Value, bool) {
	pieces := f.cut(data, cuts)
	root, ok := parseInPieces(pieces, readJSON)
	if ok {
		for _, p := range pieces {
			f.parts = append(f.parts, p.text)
		}
		f.isJSON = true
	}
	return root, ok
}

// readJSON leaves p with a copy of its text, less the comma that it starts with.
func readJSON(p *piece) value.Value {
	var opening, closing []byte
	text, start := p.text, p.start
	if p.continues {
		opening, text = []byte(`{"":{`), text[len(comma):]
		start.Column += len(comma) - len(opening)
	}
	if p.goesOn() {
		closing = []byte("}}")
	}
	whole, repeats := bytes.Join([][]byte{opening, text, closing}, nil), false
	p.text = whole[len(opening):][:len(text)]
	v, err := value.ParseJSONAt(whole, start, func(value.Field) { repeats = true })
	// A comma needs an entry on either side.
	if err != nil || repeats || p.continues && v.Field(0).Value.Len() == 0 ||
		p.goesOn() && v.Field(v.Len()-1).Value.Len() == 0 {
		return value.Value{}
	}
	return v
}
