package transform

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

const (
	forEach = "Fn::ForEach"
	// maxLoops is how deep AWS lets loops nest.
	maxLoops = 5
)

func isLoop(key string) bool { return strings.HasPrefix(key, template.ForEachPrefix) }

// item is what a loop's identifier stands for in one copy of its body.
type item struct {
	identifier string
	value      value.Value
	doubt      string // why the value is unknown, if it is
}

func (s scope) item(identifier string) (item, bool) {
	i := slices.IndexFunc(s.items, func(it item) bool { return it.identifier == identifier })
	if i < 0 {
		return item{}, false
	}
	return s.items[i], true
}

// valueIn returns what Ref gives. An unknown item leaves its placeholder in names, as it does in logical ids.
func (it item) valueIn(s scope) value.Value {
	if s.forName && it.doubt != "" {
		return value.String("${" + it.identifier + "}")
	}
	return it.value
}

// loop adds a copy of a loop's body for each item.
func (e *extender) loop(m *members, key string, loop value.Value, s scope) {
	identifier, _ := e.expand(loop.Index(0), s.at(key))
	if problem := e.checkLoop(key, identifier, loop, s); problem != "" {
		e.refuse(key, loop, s, problem)
		return
	}
	items, body := e.items(key, identifier.Text(), loop, s), loop.Index(2)
	s.copies *= len(items)
	// Refusing on a forecast spares making millions of values first.
	values, text := measure(body)
	if e.check(s.at(key), loop, new(limits.Budget).Spend(s.copies*values, s.copies*text)); e.stopped {
		return
	}
	around := slices.Clip(s.items)
	for _, it := range items {
		if e.check(s, loop, cmp.Or(e.ctx.Err(), e.budget.Spend(1, 0))); e.stopped {
			return
		}
		s.items = append(around, it)
		m.opaque = m.opaque || it.doubt != ""
		e.addAll(m, body, s, key)
	}
}

func (e *extender) refuse(key string, loop value.Value, s scope, problem string) {
	e.report(s.at(key), loop, &template.Diagnostic{
		Kind: template.ErrMalformedIntrinsic, Func: forEach, Subject: key, Message: forEach + " " + problem,
	})
}

// checkLoop returns what is wrong with a loop, or "".
func (e *extender) checkLoop(key string, identifier, loop value.Value, s scope) string {
	name := strings.TrimPrefix(key, template.ForEachPrefix)
	first, repeated := e.loops[name]
	e.loops[name] = loop.Pos()
	_, shadows := s.item(identifier.Text())
	switch {
	case loop.Len() != 3 || !identifier.IsScalar() || identifier.Text() == "" || loop.Index(2).Kind() != value.KindMap:
		return "takes [identifier, collection, {key: value}]"
	case repeated && !first.Equal(loop.Pos()):
		return fmt.Sprintf("has the name %s, as does the loop at %v", name, first)
	case shadows:
		return fmt.Sprintf("reuses %v, the identifier of a loop around it", identifier)
	case len(s.items) >= maxLoops:
		return fmt.Sprintf("may nest %d deep", maxLoops)
	}
	for _, word := range []string{name, identifier.Text()} {
		if e.Template.Section("Parameters").Get(word).Exists() || e.Template.Section("Resources").Get(word).Exists() {
			return "cannot use " + word + ", which names a parameter or a resource"
		}
	}
	return ""
}

// items evaluates a loop's collection. All that is unknown in it becomes one item.
func (e *extender) items(key, identifier string, loop value.Value, s scope) []item {
	inner := s.at(key).at("1")
	inner.inCall, inner.eager, inner.forName = true, true, false
	written, _ := e.expand(loop.Index(1), inner)
	collection, err := e.evaluator().Eval(e.ctx, written, nil)
	switch {
	case e.stopped:
	case err != nil && !e.blind:
		for _, d := range template.Diagnostics(err) {
			e.report(inner, written, d)
		}
	case collection.HasSecret():
		e.refuse(key, loop, s, "cannot loop over a NoEcho parameter, as the keys would show it")
	case slices.ContainsFunc(collection.Waits(), isResource):
		e.refuse(key, loop, s, "cannot loop over what depends on a resource")
	case collection.Kind() == value.KindUnknown:
		return e.unknownItem(key, identifier, collection, loop, s)
	case collection.Kind() != value.KindList:
		e.refuse(key, loop, s, "needs a list to loop over, not a "+collection.Kind().String())
	default:
		var items []item
		for v := range collection.Values() {
			if v.IsScalar() {
				items = append(items, item{identifier: identifier, value: value.Concat(v)})
			} else if v.Kind() != value.KindUnknown {
				e.refuse(key, loop, s, "needs a list of strings, but it holds a "+v.Kind().String())
			}
		}
		unknown := collection.Rewrite(func(_ string, v value.Value) value.Value {
			if v.Known() {
				return value.Value{}
			}
			return v
		})
		if unknown.Len() > 0 {
			items = append(items, e.unknownItem(key, identifier, unknown, loop, s)...)
		}
		return items
	}
	return nil
}

// unknownItem returns the item that stands for each member of an unknown collection, if that is tolerated.
func (e *extender) unknownItem(key, identifier string, collection, loop value.Value, s scope) []item {
	doubt := fmt.Sprintf("%s loops over %v, which is not known", key, collection)
	if !e.Tolerant {
		e.report(s.at(key), loop, &template.Diagnostic{Kind: ErrUnreachable, Func: forEach, Subject: key, Message: doubt})
		return nil
	}
	e.unfinished = true
	e.cannotRun(Opaque{Name: key, Path: slices.Clone(s.path), Input: collection, Reason: doubt, Pos: loop.Pos()})
	each := value.Call{Func: "Each", Args: []value.Value{value.String(identifier), collection}, Type: value.KindString}
	return []item{{identifier, value.Apply(each), doubt}}
}

// generated notes that a loop made a resource.
func (e *extender) generated(id, loop string, s scope) {
	put(&e.Origins, id, loop)
	for _, it := range s.items {
		if it.doubt != "" {
			put(&e.Deferred, id, it.doubt)
		}
	}
}

// measure returns the values and the bytes of text in a loop's body, without those of the loops within it.
func measure(v value.Value) (values, text int) {
	values, text = 1, len(v.Text())
	for i, member := range slices.Collect(v.Values()) {
		if key := v.Field(i).Key; !isLoop(key) {
			n, size := measure(member)
			values, text = values+n, text+size+len(key)
		}
	}
	return values, text
}

var (
	placeholder = regexp.MustCompile(`[$&]\{[^{}]*\}`)
	// composed matches a variable of Fn::Sub whose name is made with a placeholder: ${Queue${Id}.Arn}.
	composed        = regexp.MustCompile(`\$\{[\w:.]*(?:[$&]\{[^{}]*\}[\w:.]*)+\}`)
	notAlphanumeric = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// replace returns the text with f's answer for each ${Identifier} and &{Identifier}. The text belongs to v.
func (e *extender) replace(text string, s scope, v value.Value, f func(written string, it item) string) string {
	if len(s.items) == 0 || !strings.Contains(text, "{") {
		return text
	}
	return placeholder.ReplaceAllStringFunc(text, func(written string) string {
		it, ok := s.item(written[2 : len(written)-1])
		if !ok {
			return written
		}
		if e.check(s, v, e.budget.Spend(0, len(it.value.Text()))); e.stopped {
			return written
		}
		return f(written, it)
	})
}

// fill writes the known items into a key or a name.
func (e *extender) fill(text string, s scope, v value.Value) string {
	return e.replace(text, s, v, func(written string, it item) string {
		if it.doubt != "" {
			return written
		}
		return it.as(written).Text()
	})
}

// as returns the item in the form that a placeholder asks for: &{} keeps only letters and digits.
func (it item) as(written string) value.Value {
	switch {
	case written[0] == '$':
		return it.value
	case it.doubt != "":
		return value.Apply(value.Call{Func: "Alphanumeric", Args: []value.Value{it.value}, Type: value.KindString})
	}
	return value.String(notAlphanumeric.ReplaceAllString(it.value.Text(), ""))
}

// sub is expand for the operand of Fn::Sub. Items go into the text, or among the variables if they cannot.
func (e *extender) sub(operand value.Value, s scope) (_ value.Value, plain bool) {
	text, vars := subArguments(operand)
	if len(s.items) == 0 || text.Kind() != value.KindString || text.IsSecret() || vars.Kind() != value.KindMap {
		return e.expand(operand, s)
	}
	own, plain := e.object(vars, s)
	var added []value.Field
	variable := func(v value.Value) string {
		added = append(added, value.Field{Key: fmt.Sprint("ForEachItem", len(added)), Value: v})
		plain = plain && v.IsScalar()
		return "${" + added[len(added)-1].Key + "}"
	}
	filled := composed.ReplaceAllStringFunc(text.Text(), func(written string) string {
		name := e.fill(written[2:len(written)-1], s, text)
		if !strings.Contains(name, "{") {
			return "${" + name + "}"
		} else if strings.Contains(name, ".") {
			return variable(single("Fn::GetAtt", value.String(name), text.Pos()))
		}
		return variable(single("Ref", value.String(name), text.Pos()))
	})
	filled = e.replace(filled, s, text, func(written string, it item) string {
		switch v := it.as(written); {
		case written[0] == '$' && own.Get(it.identifier).Exists():
			return written
		case it.doubt != "" && s.forName:
			return variable(value.String(written))
		case it.doubt != "" || strings.ContainsAny(v.Text(), "${}"):
			return variable(v)
		default:
			return v.Text()
		}
	})
	e.check(s, text, e.budget.Spend(1, len(filled)))
	text = value.String(filled).At(text.Pos())
	if operand.Kind() == value.KindList || added != nil {
		return value.List(text, merge(own, value.Map(added...))).At(operand.Pos()), plain
	}
	return text, plain
}
