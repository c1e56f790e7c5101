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
		comma := at - reach + bytes.LastIndexByte(text[at-reach:at], ',')
		if around := text[comma:min(at+reach, len(text))]; typeFirst.Match(around) {
			cuts, at = append(cuts, comma), at+jsonPieceBytes
		} else if match := typeLast.Find(around); match != nil {
			cuts, at = append(cuts, comma+len(match)-1), at+jsonPieceBytes
		}
	}
	return cuts
}

func readJSON(p *piece, buffer *bytes.Buffer) value.Value {
	const opening = `{"":{`
	text, start := p.text, p.start
	if buffer.Reset(); p.continues {
		buffer.WriteString(opening)
		text, start.Column = text[len(","):], start.Column+len(",")-len(opening)
	}
	if buffer.Write(text); p.end.Line > 0 {
		buffer.WriteString("}}")
	}
	repeats := false
	v, err := value.ParseJSONAt(buffer.Bytes(), start, func(value.Field) { repeats = true })
	// A comma needs an entry on either side.
	if err != nil || repeats || p.continues && v.Field(0).Value.Len() == 0 ||
		p.end.Line > 0 && v.Field(v.Len()-1).Value.Len() == 0 {
		return value.Value{}
	}
	return v
}
