// Package template reads and writes CloudFormation templates, in JSON and YAML, and reports their mistakes.
//
// A [Template] is a tree of values in long form (!Ref x reads as {Ref: x}), each with its position.
package template

import "github.com/cfnset/cfnset/changeset/value"

// Template is an immutable template. A nil *Template is an empty one.
type Template struct {
	name     string
	root     value.Value
	warnings []*Diagnostic
	pieces   []piece // for ParseEdit
}

// New returns the template whose content is root, as a transform or a program builds one.
func New(name string, root value.Value) *Template { return &Template{name: name, root: root} }

// With returns a template with t's name and warnings, and other content.
func (t *Template) With(root value.Value) *Template {
	return &Template{name: t.Name(), root: root, warnings: t.Warnings()}
}

// Name returns the name that the template was read under.
func (t *Template) Name() string {
	if t == nil {
		return ""
	}
	return t.name
}

// Root returns the whole template.
func (t *Template) Root() value.Value {
	if t == nil {
		return value.Value{}
	}
	return t.root
}

// Section returns a top-level section, such as "Resources", or absent.
func (t *Template) Section(name string) value.Value { return t.Root().Get(name) }

// Warnings returns what reading the file found questionable, such as an alias or a repeated key.
func (t *Template) Warnings() []*Diagnostic {
	if t == nil {
		return nil
	}
	return t.warnings
}
