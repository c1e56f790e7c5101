package transform

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
)

// askMacro runs a caller's transform, whose answer can be anything.
func (c *call) askMacro(t Transform, req Request) (Response, error) {
	if !c.params.Known() {
		return Response{}, unknownInput(c.params)
	}
	if !c.global() && hasEmbedded(req.Fragment) {
		return Response{}, unreachablef("it reads the result of a transform that could not be run")
	}
	answer, err := c.recovering(t, req)
	c.mu.Lock()
	read := value.List(c.read...)
	c.mu.Unlock()
	if !read.Known() {
		return Response{}, unknownInput(read)
	}
	m := mender{}
	m.collect(value.List(req.Fragment, req.Params, read))
	// The longest goes first, so that masking a secret within it leaves nothing of it.
	slices.SortFunc(m.secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	m.secrets = slices.Compact(m.secrets)
	switch {
	case err != nil:
		return Response{}, m.failure(err)
	case !answer.Fragment.Exists() || answer.Fragment.Kind() == value.KindNull:
		return Response{}, &Error{Kind: ErrMalformedResponse, Message: "it gave no fragment"}
	}
	if err := c.spend(answer.Fragment, len(c.path)); err != nil {
		return Response{}, err
	}
	answer.Fragment = m.mend(answer.Fragment, req.Fragment, c.definition.Pos())
	answer.Notes = slices.Clone(answer.Notes)
	for i, note := range answer.Notes {
		answer.Notes[i].Message = m.mask(note.Message)
	}
	return answer, m.err
}

func unknownInput(v value.Value) error {
	if waits := v.Waits(); len(waits) > 0 {
		return unreachablef("the value of %v is not known", waits[0])
	}
	return unreachablef("one of its inputs is not known")
}

type panicked struct{ error }

func (c *call) recovering(t Transform, req Request) (_ Response, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = panicked{fmt.Errorf("it panicked: %v", r)}
		}
	}()
	return t.Transform(c.ctx, req)
}

// mender gives a macro's answer back the positions and the secret marks that plain Go code loses.
type mender struct {
	secrets []string
	err     error
}

func (m *mender) collect(v value.Value) {
	if !v.HasSecret() {
		return
	}
	if text := v.Text(); text != "" {
		quoted := value.String(text).AppendJSON(nil)
		m.secrets = append(m.secrets, text, string(quoted[1:len(quoted)-1]))
	}
	for member := range v.Values() {
		m.collect(member)
	}
}

// shows reports whether the text holds a secret of at least the given length, in any letter case.
func (m *mender) shows(text string, length int) bool {
	return slices.ContainsFunc(m.secrets, func(secret string) bool {
		return len(secret) >= length && strings.Contains(strings.ToLower(text), strings.ToLower(secret))
	})
}

func (m *mender) mask(text string) string {
	for _, secret := range m.secrets {
		text = strings.ReplaceAll(text, secret, value.Mask)
	}
	return text
}

func (m *mender) failure(err error) error {
	e := &Error{Kind: ErrFailed, Message: m.mask(err.Error())}
	switch {
	case errors.As(err, new(panicked)):
		e.Kind = ErrMalformedResponse
	case e.Message == err.Error():
		e.cause = err
	case errors.Is(err, ErrUnreachable):
		e.cause = ErrUnreachable
	}
	return e
}

// tellingLength is the length from which a secret is not in a key by chance.
const tellingLength = 6

// mend returns v, which stands where the macro was given was. What is new stands at the macro's call.
func (m *mender) mend(v, was value.Value, call value.Pos) value.Value {
	if v == was {
		return v
	}
	kept := v.IsScalar() && value.Equal(v, was)
	v = rewrite(v, func(step string, member value.Value) value.Value {
		before := was.Find(step)
		if !before.Exists() && v.Kind() == value.KindMap && m.shows(step, tellingLength) {
			m.err = &Error{Kind: ErrUnsupportedFragment, Message: "it put a secret in a key, where it cannot be masked"}
		}
		return m.mend(member, before, call)
	})
	if kept && was.IsSecret() || !kept && m.shows(v.Text(), 1) {
		v = v.Secret()
	}
	switch {
	case v.Pos().Line > 0:
		return v
	case was.Pos().Line > 0:
		return v.At(was.Pos())
	}
	return v.At(call)
}
