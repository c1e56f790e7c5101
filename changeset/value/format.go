package value

import (
	"fmt"
	"log/slog"
	"strconv"
	"strings"
)

// String returns v on one line for people to read, with secrets masked. A scalar is its text, a container looks like
// JSON, and an unknown is written as in Fn::Sub: ${Bucket.Arn}/*.
func (v Value) String() string {
	if v.IsScalar() && !v.IsSecret() {
		return v.Text()
	}
	p := printer{terms: shownTerms}
	p.value(v)
	return p.String()
}

// Format prints String's text under every verb, so that none shows a secret.
func (v Value) Format(f fmt.State, verb rune) {
	if verb != 'q' {
		verb = 's'
	}
	_, _ = fmt.Fprintf(f, fmt.FormatString(f, verb), v.String())
}

// LogValue gives log/slog String's text.
func (v Value) LogValue() slog.Value { return slog.StringValue(v.String()) }

// String names the origin as a template would: Stage, Bucket.Arn, export:VpcId.
func (o Origin) String() string {
	name := o.Name
	if o.Detail != "" {
		name += "." + o.Detail
	}
	if o.Kind != OriginResource && o.Kind != OriginParameter {
		name = string(o.Kind) + ":" + name
	}
	return name
}

// shownTerms bounds the calls and choices written within one unknown, as shared terms double with every level.
const shownTerms = 24

type printer struct {
	strings.Builder
	terms, depth int
}

func (p *printer) value(v Value) {
	switch k := v.Kind(); {
	case v.IsSecret():
		p.WriteString(Mask)
	case k == KindAbsent:
		p.WriteString("(none)")
	case k == KindNull:
		p.WriteString("null")
	case k == KindString:
		p.WriteString(strconv.Quote(v.Text()))
	case k == KindList:
		p.members("[", v.n.members(), false, "]")
	case k == KindMap:
		p.members("{", v.n.members(), true, "}")
	case k == KindUnknown:
		p.unknown(v.term())
	default:
		p.WriteString(v.Text())
	}
}

func (p *printer) members(open string, members []Field, keyed bool, end string) {
	p.WriteString(open)
	for i, m := range members {
		if i > 0 {
			p.WriteString(", ")
		}
		if keyed {
			p.WriteString(strconv.Quote(m.Key) + ": ")
		}
		p.value(m.Value)
	}
	p.WriteString(end)
}

func (p *printer) unknown(t *term) {
	switch {
	case t.origin != nil:
		p.WriteString("${" + t.origin.String() + "}")
	case t.parts != nil:
		for _, part := range t.parts {
			if part.Kind() == KindUnknown {
				p.value(part)
			} else {
				p.WriteString(part.Text())
			}
		}
	default:
		if p.depth == 0 {
			p.terms = shownTerms
		}
		p.depth++
		p.computed(t)
		p.depth--
	}
}

func (p *printer) computed(t *term) {
	if p.terms--; p.terms < 0 {
		p.WriteString("...")
		return
	}
	name, args := "Pick", t.operands()
	switch c := t.choice; {
	case c == nil:
		name = strings.TrimPrefix(t.call.Func, "Fn::")
	case c.On.Type() == KindBool && len(c.Cases) == 2 && c.Cases[0].Key == "true":
		name = "If"
	default:
		args = []Value{c.On, Map(c.Cases...)}
		if c.Default != nil {
			args = append(args, *c.Default)
		}
	}
	members := make([]Field, len(args))
	for i, arg := range args {
		members[i].Value = arg
	}
	p.members(name+"(", members, false, ")")
}
