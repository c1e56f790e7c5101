package sam

import (
	"cmp"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

// write returns the expanded template. What a resource became stands where the resource stood.
func (x *expander) write() value.Value {
	section := x.root.Get("Resources")
	fields := make([]value.Field, 0, len(x.resources))
	add := func(id string) {
		if r := x.resources[id]; r != nil {
			fields = append(fields, value.Field{Key: id, Value: r.body.Value(section.Pos())})
			delete(x.resources, id)
		}
	}
	for _, id := range x.written {
		add(id)
		if src := x.sources[id]; src != nil {
			for _, r := range src.made {
				if !r.amends {
					add(r.id)
				}
			}
		}
	}
	for _, r := range x.shared {
		add(r.id)
	}
	root := x.root.With("Globals", value.Value{}).With("Transform", withoutName(x.root.Get("Transform"))).
		With("Conditions", x.conditions.Value(section.Pos())).With("Resources", value.Map(fields...).At(section.Pos()))

	l := linker{renamed: x.renamed}
	if root = l.link(root); l.values > limits.Values {
		x.exceed(section.Pos(), limits.ErrValues)
	}
	return root
}

func withoutName(transforms value.Value) value.Value {
	others := transforms.Rewrite(func(key string, item value.Value) value.Value {
		if key == "" && item.Text() == Name {
			return value.Value{}
		}
		return item
	})
	if others.Text() == Name || others.Kind() == value.KindList && others.Len() == 0 {
		return value.Value{}
	}
	return others
}

// linker points references at the resources that they stand for, and counts values as it goes.
type linker struct {
	renamed map[string]string
	values  int
}

func (l *linker) link(v value.Value) value.Value {
	if l.values++; l.values > limits.Values || v.Len() == 0 {
		return v
	}
	alone := v.Len() == 1
	return v.Rewrite(func(key string, member value.Value) value.Value {
		switch {
		case len(l.renamed) == 0:
		case key == "DependsOn":
			member = l.dependsOn(member)
		case key == "Ref" && alone:
			member = l.name(member)
		case key == "Fn::GetAtt" && alone:
			member = l.getAtt(member)
		case key == "Fn::Sub" && alone:
			member = l.sub(member)
		}
		return l.link(member)
	})
}

// respell returns a string with other text, in the same place and as secret as before.
func respell(v value.Value, text string) value.Value {
	if text == v.Text() {
		return v
	}
	if v.IsSecret() {
		return value.String(text).Secret().At(v.Pos())
	}
	return value.String(text).At(v.Pos())
}

func (l *linker) name(v value.Value) value.Value {
	return respell(v, cmp.Or(l.renamed[v.Text()], v.Text()))
}

// dependsOn renames layers alone: AWS takes no name such as Function.Alias here.
func (l *linker) dependsOn(v value.Value) value.Value {
	if v.Kind() == value.KindList {
		return v.Rewrite(func(_ string, id value.Value) value.Value { return l.dependsOn(id) })
	}
	if strings.Contains(v.Text(), ".") {
		return v
	}
	return l.name(v)
}

// dotted renames the start of a name: its first part, as in Layer.Arn, or its first two, as in Function.Alias.Arn.
func (l *linker) dotted(name string) (string, bool) {
	first, rest, _ := strings.Cut(name, ".")
	second, _, _ := strings.Cut(rest, ".")
	for _, start := range []string{first, name[:min(len(name), len(first)+1+len(second))]} {
		if id, ok := l.renamed[start]; ok {
			return id + name[len(start):], true
		}
	}
	return name, false
}

func (l *linker) getAtt(args value.Value) value.Value {
	if args.Kind() != value.KindList || args.Len() < 2 {
		return args
	}
	parts := make([]string, 0, 2)
	for arg := range args.Values() {
		if arg.Kind() != value.KindString {
			return args
		}
		parts = append(parts, arg.Text())
	}
	name, ok := l.dotted(strings.Join(parts, "."))
	if !ok {
		return args
	}
	var items []value.Value
	for part := range strings.SplitSeq(name, ".") {
		items = append(items, respell(args.Index(0), part))
	}
	return value.List(items...).At(args.Pos())
}

// sub renames the variables in the text of an Fn::Sub, whose argument is that text or a list that starts with it.
func (l *linker) sub(arg value.Value) value.Value {
	if text := arg.Index(0); text.Kind() == value.KindString {
		return arg.Rewrite(func(_ string, item value.Value) value.Value {
			if item == text {
				return l.sub(item)
			}
			return item
		})
	}
	return respell(arg, replaceVariables(arg.Text(), func(name string) (string, bool) {
		name, ok := l.dotted(name)
		return "${" + name + "}", ok
	}))
}

// replaceVariables replaces each ${name} of an Fn::Sub for which f has an answer.
func replaceVariables(text string, f func(name string) (string, bool)) string {
	var out strings.Builder
	done := 0
	for from := 0; ; {
		i := strings.Index(text[from:], "${")
		if i < 0 {
			break
		}
		start := from + i
		from = start + 2
		length := strings.IndexAny(text[from:], "${}")
		if length <= 0 || text[from+length] != '}' {
			continue
		}
		if answer, ok := f(text[from : from+length]); ok {
			out.WriteString(text[done:start])
			out.WriteString(answer)
			done = from + length + 1
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}
