package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/cfnset/cfnset/changeset"
	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// Tree writes the differences between the texts of two templates, section by section, with nothing evaluated.
// The defaults of NoEcho parameters are masked, and so are properties that AWS's types hold to be secret.
func Tree(w io.Writer, tree *changeset.Template, opts ...Option) error {
	t := treeWriter{options: configure(opts), types: schema.AWS()}
	for section := range tree.Children() {
		if section.Change() != changeset.Unchanged {
			t.section(section)
		}
	}
	p := &page{width: t.width, color: t.color}
	summary := "No differences."
	if len(t.lines) > 0 {
		summary = fmt.Sprintf("Differences: %d added, %d changed, %d removed.",
			t.tally[changeset.Created], t.tally[changeset.Modified], t.tally[changeset.Removed])
	}
	p.line(newLine(0, prose(bold, summary)))
	p.lines(t.lines...)
	_, err := io.WriteString(w, p.String())
	return err
}

type treeWriter struct {
	*options
	types schema.Source
	lines []line
	tally [changeset.Removed + 1]int
}

var changeMarks = [...]span{
	changeset.Created:  {text: "+", style: green},
	changeset.Modified: {text: "~", style: yellow},
	changeset.Removed:  {text: "-", style: red},
}

func (t *treeWriter) section(n changeset.Node) {
	t.lines = append(t.lines, line{})
	if n.Kind() != changeset.KindSection {
		t.tally[n.Change()]++
		t.differences(0, n, value.Path{n.Name()}, n.Before(), n.After())
		return
	}
	t.lines = append(t.lines, newLine(0, word(bold, n.Name())))
	for entry := range n.Children() {
		change := entry.Change()
		if change == changeset.Unchanged {
			continue
		}
		t.tally[change]++
		before, after := t.conceal(entry)
		present := either(before, after)
		t.lines = append(t.lines, line{2, changeMarks[change], []span{
			word(bold, entry.Name()), aside(plain, present.Get("Type").Text()), location(place(present.Pos())),
		}})
		if change == changeset.Modified && t.detail > Brief || t.detail >= Full {
			t.differences(6, entry, nil, before, after)
		}
	}
}

func either(before, after value.Value) value.Value {
	if after.Exists() {
		return after
	}
	return before
}

// conceal returns the sides of an entry with their secrets marked. Parsing has marked those of NoEcho parameters.
func (t *treeWriter) conceal(entry changeset.Node) (before, after value.Value) {
	var mark func(key string, v value.Value) value.Value
	mark = func(_ string, v value.Value) value.Value {
		if facts, _ := t.types.Lookup(v.Get("Type").Text()); facts != nil && v.Get("Properties").Exists() {
			for _, path := range facts.Secret {
				v = markWritten(v, append(value.Path{"Properties"}, path...))
			}
			return v
		}
		return v.Rewrite(mark) // a loop's resources lie deeper
	}
	return mark("", entry.Before()), mark("", entry.After())
}

// markWritten marks what a path leads to in a template's text, where the way may lie through a function's arguments.
func markWritten(v value.Value, path value.Path) value.Value {
	if len(path) == 0 {
		return v.Secret()
	}
	return v.Rewrite(func(key string, member value.Value) value.Value {
		switch {
		case strings.HasPrefix(key, "Fn::") && member.Kind() == value.KindList:
			return member.Rewrite(func(_ string, arg value.Value) value.Value { return markWritten(arg, path) })
		case path[0] == "*" || path[0] == key:
			return markWritten(member, path[1:])
		}
		return member
	})
}

// differences lists the deepest places in n that differ. before and after are n's sides, with secrets marked.
func (t *treeWriter) differences(indent int, n changeset.Node, path value.Path, before, after value.Value) {
	pairs := leaves(nil, n, path, before, after)
	pad := labelWidth(pairs)
	for _, p := range pairs {
		t.lines = append(t.lines, t.pairLines(indent, pad, p)...)
	}
}

func leaves(pairs []pair, n changeset.Node, path value.Path, before, after value.Value) []pair {
	if before.Kind() == value.KindMap && after.Kind() == value.KindMap && opensUp(before) && opensUp(after) {
		for child := range n.Children() {
			if name := child.Name(); child.Change() != changeset.Unchanged {
				pairs = leaves(pairs, child, path.Child(name), before.Get(name), after.Get(name))
			}
		}
		return pairs
	}
	// A list is one place, as its line diff shows more than its indexes would. What one side hides, both do.
	if before.HasSecret() != after.HasSecret() && before.Exists() && after.Exists() {
		before, after = before.Secret(), after.Secret()
	}
	name := localPath(path.String())
	if name == "" {
		name = n.Name()
	}
	at := location(place(either(n.Before(), n.After()).Pos()))
	return append(pairs, pair{label: name, before: before, after: after, remarks: []span{at}})
}

// opensUp reports whether a map's members are places of their own.
func opensUp(v value.Value) bool {
	call := template.IsCall(v) || v.Len() == 1 && v.Field(0).Key == "Condition"
	return !call && !v.IsSecret()
}
