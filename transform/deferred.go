package transform

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
)

// linker points a reference such as QueueA at the Queue${Id} that stands for all that a loop may make.
// Otherwise replacing that resource would not reach its readers.
type linker struct {
	root     value.Value
	ids      []string // the deferred ones, the most particular first
	patterns []*regexp.Regexp
	reader   string
}

func linkDeferred(root value.Value, deferred map[string]string) value.Value {
	literal := func(id string) int { return len(placeholder.ReplaceAllString(id, "")) }
	l := linker{root: root, ids: slices.Sorted(maps.Keys(deferred))}
	slices.SortStableFunc(l.ids, func(a, b string) int { return literal(b) - literal(a) })
	for _, id := range l.ids {
		parts := placeholder.Split(id, -1)
		for i := range parts {
			parts[i] = regexp.QuoteMeta(strings.ToValidUTF8(parts[i], ""))
		}
		l.patterns = append(l.patterns, regexp.MustCompile("^"+strings.Join(parts, "[^:]*")+"$"))
	}
	for _, section := range []string{"Resources", "Outputs"} {
		root = root.With(section, root.Get(section).Rewrite(func(name string, entry value.Value) value.Value {
			l.reader = section + "." + name
			return l.link("", entry)
		}))
	}
	return root
}

func (l *linker) link(_ string, v value.Value) value.Value {
	v = v.Rewrite(l.link)
	if v.Len() != 1 || v.HasSecret() {
		return v
	}
	name, operand := v.Field(0).Key, v.Field(0).Value
	switch {
	case name == "Fn::Sub":
		return l.sub(v, operand)
	case name == "Fn::GetAtt" && operand.Len() == 2 && operand.Index(1).IsScalar():
		operand = value.String(operand.Index(0).Text() + "." + operand.Index(1).Text())
	case name != "Ref" && name != "Fn::GetAtt":
		return v
	}
	if read := l.read(operand.Text(), v.Pos()); read.Exists() {
		return read
	}
	return v
}

// read returns the expression for "Id" or "Id.Attribute", or absent if it names nothing that a loop may make.
// It asks the stand-in for an unknown attribute, so that reading another copy is not taken for the same value.
func (l *linker) read(dotted string, pos value.Pos) value.Value {
	id, _, _ := strings.Cut(dotted, ".")
	if id == "" || l.root.Find("Resources", id).Exists() || l.root.Find("Parameters", id).Exists() {
		return value.Value{}
	}
	i := slices.IndexFunc(l.patterns, func(p *regexp.Regexp) bool { return p.MatchString(id) })
	if i < 0 || "Resources."+l.ids[i] == l.reader {
		return value.Value{}
	}
	which := value.Unknown(value.Origin{Kind: "generated", Name: dotted, Type: value.KindString})
	return single("Fn::GetAtt", value.List(value.String(l.ids[i]), which), pos)
}

func (l *linker) sub(v, operand value.Value) value.Value {
	text, vars := subArguments(operand)
	var (
		linked strings.Builder
		added  []value.Field
	)
	for segment := range intrinsic.Segments(text.Text()) {
		if !segment.Variable {
			linked.WriteString(strings.ReplaceAll(segment.Text, "${", "${!"))
			continue
		}
		if read := l.read(segment.Text, v.Pos()); read.Exists() && !vars.Get(segment.Text).Exists() {
			segment.Text = fmt.Sprint("Generated", len(added))
			added = append(added, value.Field{Key: segment.Text, Value: read})
		}
		linked.WriteString("${" + segment.Text + "}")
	}
	if added == nil || vars.Kind() != value.KindMap {
		return v
	}
	return single("Fn::Sub", value.List(value.String(linked.String()), merge(vars, value.Map(added...))), v.Pos())
}

// subArguments returns the text and the variables of either form of Fn::Sub.
func subArguments(operand value.Value) (text, vars value.Value) {
	if operand.Kind() == value.KindList && operand.Len() == 2 {
		return operand.Index(0), operand.Index(1)
	}
	return operand, value.Map()
}

// spellOut renames each deferred serverless resource, Job${Id} to JobEachId, because SAM builds other ids and the
// variables of Fn::Sub from a resource's id.
func spellOut(root value.Value, deferred map[string]string) (_ value.Value, renamed map[string]string) {
	resources := root.Get("Resources")
	for id := range deferred {
		name := notAlphanumeric.ReplaceAllString(strings.ReplaceAll(id, "{", "Each"), "")
		if strings.HasPrefix(resources.Find(id, "Type").Text(), "AWS::Serverless::") && !resources.Get(name).Exists() {
			put(&renamed, id, name)
		}
	}
	if renamed == nil {
		return root, nil
	}
	fields := fieldsOf(resources)
	for i, f := range fields {
		fields[i].Key = cmp.Or(renamed[f.Key], f.Key)
	}
	var rename func(string, value.Value) value.Value
	rename = func(_ string, v value.Value) value.Value {
		if id, _, _ := strings.Cut(v.Text(), "."); renamed[id] != "" && !v.IsSecret() {
			return value.String(renamed[id] + v.Text()[len(id):]).At(v.Pos())
		}
		return v.Rewrite(rename)
	}
	return rename("", root.With("Resources", value.Map(fields...).At(resources.Pos()))), renamed
}
