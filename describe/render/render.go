// Package render writes a [describe.Plan] for people and for programs: [Text] for a terminal, [Markdown] for a
// pull-request comment, [Mermaid] for a graph of changes and their causes, and [JSON] for scripts.
// [Tree] writes the unevaluated differences of two templates.
//
// Text that comes from a template cannot act as markup or as a terminal's control codes, and secrets are masked
// unless [WithReveal] is given.
package render

import "github.com/cfnset/cfnset/changeset/value"

// Option changes how a plan is written. A renderer ignores the options that mean nothing to it.
type Option func(*options)

type options struct {
	color, reveal bool
	width, limit  int
	detail        Detail
}

// Detail is how much a renderer for people tells. JSON always tells everything.
type Detail int

// The levels of detail.
const (
	Brief  Detail = iota - 1 // what happens to each resource, with no properties
	Normal                   // changed properties and their causes, with long values and lists cut short
	Full                     // nothing is cut short, and added and removed resources show their properties
)

const (
	defaultWidth = 80
	minWidth     = 40
	// commentLimit is the most characters that GitHub takes in a comment.
	commentLimit = 65536
	minLimit     = 2000
)

func configure(opts []Option) *options {
	o := &options{width: defaultWidth, limit: commentLimit}
	for _, opt := range opts {
		opt(o)
	}
	return o
}

// WithColor turns a terminal's colours on or off in Text and Tree. They are off unless asked for.
func WithColor(on bool) Option { return func(o *options) { o.color = on } }

// WithWidth wraps lines at so many columns, and at no fewer than 40. Zero leaves the default: 80, or 100 in
// Markdown's folds.
func WithWidth(columns int) Option {
	return func(o *options) {
		if columns > 0 {
			o.width = max(columns, minWidth)
		}
	}
}

// WithReveal shows secret values in the clear. The messages of warnings and assumptions stay masked.
func WithReveal(reveal bool) Option { return func(o *options) { o.reveal = reveal } }

// WithDetail tells more or less than [Normal].
func WithDetail(d Detail) Option { return func(o *options) { o.detail = d } }

// WithLimit keeps Markdown under so many bytes, and no fewer than 2,000. The default is GitHub's 65,536.
func WithLimit(bytes int) Option { return func(o *options) { o.limit = max(bytes, minLimit) } }

// open returns v as it may be shown.
func (o *options) open(v value.Value) value.Value {
	if o.reveal {
		return v.Reveal()
	}
	return v
}

// atMost returns how many of n things to show, where most is the usual bound. Telling of one more takes as much
// room as showing it.
func (o *options) atMost(n, most int) int {
	if o.detail >= Full || n <= most+1 {
		return n
	}
	return most
}
