package stacktest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

// place is a position that is equal however often its file was read.
type place struct {
	file         string
	line, column int
}

func placeOf(v value.Value) place { return place{v.Pos().File(), v.Pos().Line, v.Pos().Column} }

// fork is a condition, or an Fn::If on one.
type fork struct {
	place
	condition string
	isIf      bool
}

// coverage gathers which way each fork went, over many plans.
type coverage struct {
	sources map[string]value.Value
	written map[place]bool // of the forks in the files, which leaves out those that a transform adds
	went    map[fork]map[bool]bool
}

func (c *coverage) add(p *Plan) {
	if c.went == nil {
		*c = coverage{map[string]value.Value{}, map[place]bool{}, map[fork]map[bool]bool{}}
	}
	for name, data := range p.files.read {
		if !c.sources[name].Exists() {
			c.sources[name], _ = template.ParseValue(name, data) // the plan has read it
			c.index(c.sources[name])
		}
	}
	for stack := range p.Stacks() {
		e := stack.After
		for name, body := range stack.Template.Section("Conditions").Fields() {
			c.note(body, name, false, e.Condition(name))
		}
		// Transforms bring in the forks of loops and snippets, and settle some of the file's own.
		for _, root := range []value.Value{c.sources[stack.Template.Name()], stack.Template.Root()} {
			c.visitSection(e, root.Get("Resources"))
			c.visitSection(e, root.Get("Outputs"))
		}
	}
}

func (c *coverage) index(v value.Value) {
	switch v.Field(0).Key {
	case "Fn::If", "Fn::Equals", "Fn::And", "Fn::Or", "Fn::Not":
		c.written[placeOf(v)] = true
	case "Condition":
		c.written[placeOf(v)] = v.Len() == 1
	}
	for member := range v.Values() {
		c.index(member)
	}
}

// note records a fork, and the way that it went if outcome is a boolean.
func (c *coverage) note(at value.Value, condition string, isIf bool, outcome value.Value) {
	f := fork{placeOf(at), condition, isIf}
	if !c.written[f.place] {
		return
	}
	if c.went[f] == nil {
		c.went[f] = map[bool]bool{}
	}
	if truth, known := outcome.Bool(); known {
		c.went[f][truth] = true
	}
}

func (c *coverage) visitSection(e *preproc.Evaluator, section value.Value) {
	for id, entry := range section.Fields() {
		enabled, _ := e.Condition(entry.Get("Condition").Text()).Bool()
		c.visit(e, id, entry, enabled || !entry.Get("Condition").Exists())
	}
}

// visit finds each Fn::If in v, which has the given key, and whose value is used only if it is live.
func (c *coverage) visit(e *preproc.Evaluator, key string, v value.Value, live bool) {
	args := v.Get("Fn::If")
	name := args.Index(0).Text()
	switch condition := e.Condition(name); {
	case strings.HasPrefix(key, template.ForEachPrefix): // its copies count
	case args.Exists():
		truth, known := condition.Bool()
		if known && live {
			c.note(v, name, true, condition)
		} else if condition.Exists() {
			c.note(v, name, true, value.Value{})
		}
		c.visit(e, "", args.Index(1), live && known && truth)
		c.visit(e, "", args.Index(2), live && known && !truth)
	default:
		for key, member := range v.Fields() {
			c.visit(e, key, member, live)
		}
		for _, item := range v.Items() {
			c.visit(e, "", item, live)
		}
	}
}

func (c *coverage) unreached() (lines []string) {
	for _, f := range slices.SortedFunc(maps.Keys(c.went), func(a, b fork) int {
		return cmp.Or(cmp.Compare(a.file, b.file), a.line-b.line, a.column-b.column, cmp.Compare(a.condition, b.condition))
	}) {
		wording := "%s:%d:%d: condition %s is never %t"
		if f.isIf {
			wording = "%s:%d:%d: Fn::If %s never takes its %t branch"
		}
		for _, way := range []bool{true, false} {
			if !c.went[f][way] {
				lines = append(lines, fmt.Sprintf(wording, f.file, f.line, f.column, f.condition, way))
			}
		}
	}
	return lines
}
