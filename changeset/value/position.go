package value

import (
	"fmt"
	"strconv"
	"strings"
)

// Source is the file that a value was read from.
type Source struct {
	Name string
	// Excerpt, if set, returns a line of the file for an error message, with secrets masked.
	Excerpt func(line int) string
}

// Pos is a place in a file. Lines and columns count from 1, and the zero Pos is nowhere.
// A member of a map stands where its key does.
type Pos struct {
	Source       *Source
	Line, Column int
}

// File returns the file's name, or "".
func (p Pos) File() string {
	if p.Source == nil {
		return ""
	}
	return p.Source.Name
}

// String returns "file:line:column", leaving out what is not known.
func (p Pos) String() string {
	switch {
	case p.Line == 0:
		return p.File()
	case p.Column == 0:
		return fmt.Sprintf("%s:%d", p.File(), p.Line)
	}
	return fmt.Sprintf("%s:%d:%d", p.File(), p.Line, p.Column)
}

// Equal reports whether p and q name the same place.
func (p Pos) Equal(q Pos) bool {
	return p.File() == q.File() && p.Line == q.Line && p.Column == q.Column
}

// Pos returns where v was written.
func (v Value) Pos() Pos {
	if v.n == nil {
		return Pos{}
	}
	return Pos{v.n.source(), int(v.n.line), int(v.n.column)}
}

// At returns v at another position.
func (v Value) At(p Pos) Value {
	if v.n == nil {
		return Value{}
	}
	var n *node
	if v.Holds(hasRare) {
		n = v.edit()
	} else {
		n = new(*v.n)
	}
	n.setPos(p)
	return Value{n}
}

// Path leads from a value to one within it, by map keys and by list indexes in decimal.
type Path []string

// Child returns a new path that is one step longer.
func (p Path) Child(step string) Path { return append(p[:len(p):len(p)], step) }

// Pointer returns the path as a JSON Pointer (RFC 6901).
func (p Path) Pointer() string {
	var b strings.Builder
	for _, step := range p {
		b.WriteByte('/')
		b.WriteString(strings.ReplaceAll(strings.ReplaceAll(step, "~", "~0"), "/", "~1"))
	}
	return b.String()
}

// String returns the path as people write it: Tags[0].Key.
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		if _, ok := asIndex(step); ok {
			b.WriteString("[" + step + "]")
			continue
		}
		if i > 0 {
			b.WriteByte('.')
		}
		b.WriteString(step)
	}
	return b.String()
}

func asIndex(step string) (int, bool) {
	if step == "" || step[0] < '0' || step[0] > '9' { // most steps are keys, and strconv allocates its errors
		return 0, false
	}
	i, err := strconv.ParseUint(step, 10, 31)
	return int(i), err == nil
}

// Find returns the value at the end of the path, or absent.
func (v Value) Find(path ...string) Value {
	for _, step := range path {
		if v.Kind() != KindList {
			v = v.Get(step)
		} else if i, ok := asIndex(step); ok {
			v = v.Index(i)
		} else {
			return Value{}
		}
	}
	return v
}
