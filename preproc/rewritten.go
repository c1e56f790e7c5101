package preproc

import (
	"regexp"

	"github.com/cfnset/cfnset/changeset/value"
)

const ssmOpening, referenceEnd = value.ReferenceStart + "ssm:", "}}"

var ssmEdge = regexp.MustCompile(regexp.QuoteMeta(ssmOpening) + "|" + referenceEnd)

func (f *frame) rewritten(name value.Value) value.Value {
	if f.cfg.Rewritten == nil {
		return value.Value{}
	}
	return f.cfg.Rewritten(name)
}

// readRewritten replaces each ssm reference in v to a parameter that the update itself changes.
func (f *frame) readRewritten(v value.Value) value.Value {
	if f.cfg.Rewritten == nil || !v.Holds(value.References) {
		return v
	} else if v.Len() > 0 {
		return v.Rewrite(func(_ string, member value.Value) value.Value { return f.readRewritten(member) })
	}
	var read value.Value
	changed := false
	if choice, ok := v.Choice(); ok {
		read = choice.Map(func(outcome value.Value) value.Value {
			now := f.readRewritten(outcome)
			changed = changed || now != outcome
			return now
		})
	} else {
		read, changed = f.spliceRewritten(v)
	}
	if !changed {
		return v
	} else if v.IsSecret() {
		read = read.Secret()
	}
	return read.Because(v.Causes()...)
}

func (f *frame) spliceRewritten(text value.Value) (_ value.Value, changed bool) {
	var run []value.Value
	opened := -1 // where in the run the reference that is open starts
	for _, token := range ssmTokens(text) {
		switch {
		case token.Text() == ssmOpening:
			opened = len(run)
		case token.Text() == referenceEnd && opened >= 0:
			if answer := f.rewritten(value.Concat(run[opened+1:]...)); answer.Exists() {
				run, token, changed = run[:opened], answer, true
			}
			opened = -1
		}
		run = append(run, token)
	}
	return value.Concat(run...), changed
}

// ssmTokens cuts a text, which may be partly unknown, so that each opening and end of a reference stands alone.
func ssmTokens(v value.Value) (tokens []value.Value) {
	parts := v.Parts()
	if parts == nil {
		parts = []value.Value{v}
	}
	for _, part := range parts {
		if !part.Known() {
			tokens = append(tokens, part)
			continue
		}
		text, done := part.Text(), 0
		for _, edge := range ssmEdge.FindAllStringIndex(text, -1) {
			tokens = append(tokens, value.String(text[done:edge[0]]), value.String(text[edge[0]:edge[1]]))
			done = edge[1]
		}
		tokens = append(tokens, value.String(text[done:]))
	}
	return tokens
}
