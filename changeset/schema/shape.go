package schema

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Shape describes the values that a property takes. Shapes may refer to themselves. A nil *Shape accepts anything.
type Shape struct {
	Kind      ShapeKind
	Fields    map[string]*Shape // of an object
	Required  []string          // of an object
	Element   *Shape            // of a list or a map
	Unordered bool              // of a list whose order means nothing
}

// ShapeKind is the JSON type that a service expects.
type ShapeKind uint8

// The kinds of shape.
const (
	ShapeAny ShapeKind = iota // not stated, or one of several
	ShapeString
	ShapeInteger
	ShapeNumber
	ShapeBoolean
	ShapeList
	ShapeMap      // any keys, with values of one shape
	ShapeObject   // named fields
	ShapeDocument // a JSON object of any form, or its text
)

// Child is the shape of an object's field, a map's entry or a list's item, or nil when that is not stated.
func (s *Shape) Child(segment string) *Shape {
	switch {
	case s == nil:
		return nil
	case s.Kind == ShapeObject:
		return s.Fields[segment]
	}
	return s.Element
}

// Shapes are stored as numbered entries separated by ";", the properties being entry 0. An entry is a letter for the
// kind, in upper case if unordered, and then links separated by ",": "Field=7", "RequiredField!7", or "=7" for the
// element. Reading this needs no reflection and copies no text, so the largest types stay quick to load.
const shapeLetters = "asinblmod"

func encodeShapes(properties map[string]*Shape) string {
	queue := []*Shape{{Kind: ShapeObject, Fields: properties}}
	numbers := map[*Shape]int{}
	leaves := map[ShapeKind]*Shape{}
	link := func(s *Shape) string {
		if s == nil {
			s = &Shape{}
		}
		if s.Fields == nil && s.Element == nil && !s.Unordered {
			if leaves[s.Kind] == nil {
				leaves[s.Kind] = s
			}
			s = leaves[s.Kind]
		}
		if numbers[s] == 0 {
			numbers[s] = len(queue)
			queue = append(queue, s)
		}
		return strconv.Itoa(numbers[s])
	}
	var entries []string
	for i := 0; i < len(queue); i++ {
		entries = append(entries, encodeShape(queue[i], link))
	}
	return strings.Join(entries, ";")
}

func encodeShape(s *Shape, link func(*Shape) string) string {
	letter := string(shapeLetters[int(s.Kind)%len(shapeLetters)])
	if s.Unordered {
		letter = strings.ToUpper(letter)
	}
	var links []string
	if s.Element != nil {
		links = append(links, "="+link(s.Element))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Fields)) {
		mark := "="
		if slices.Contains(s.Required, name) {
			mark = "!"
		}
		links = append(links, name+mark+link(s.Fields[name]))
	}
	return letter + strings.Join(links, ",")
}

func decodeShapes(text string) map[string]*Shape {
	shapes := make([]Shape, strings.Count(text, ";")+1)
	for i := range shapes {
		var entry string
		entry, text, _ = strings.Cut(text, ";")
		shapes[i].decode(entry, shapes)
	}
	return shapes[0].Fields
}

func (s *Shape) decode(entry string, all []Shape) {
	letter := strings.ToLower(entry[:1])
	s.Kind, s.Unordered = ShapeKind(strings.Index(shapeLetters, letter)), letter != entry[:1]
	if s.Kind == ShapeObject {
		s.Fields = make(map[string]*Shape, strings.Count(entry, ",")+1)
	}
	for link := range strings.SplitSeq(entry[1:], ",") {
		mark := strings.LastIndexAny(link, "=!")
		if mark < 0 {
			continue
		}
		n, _ := strconv.Atoi(link[mark+1:]) // the table is generated, and a test decodes all of it
		if mark == 0 {
			s.Element = &all[n]
			continue
		}
		s.Fields[link[:mark]] = &all[n]
		if link[mark] == '!' {
			s.Required = append(s.Required, link[:mark])
		}
	}
}
