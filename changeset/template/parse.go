package template

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

// The kinds of warning that reading a file gives, for errors.Is.
var (
	ErrAlias       = errors.New("YAML alias")
	ErrRepeatedKey = errors.New("repeated key")
	ErrOctal       = errors.New("octal-looking number")
)

// Parse reads a template from JSON or YAML, whatever its name says. It checks only the syntax, and that the file
// holds a map: see [Template.Validate] for the rest. The Default and AllowedValues of a NoEcho parameter are
// marked secret.
func Parse(name string, data []byte) (*Template, error) {
	return (*Template)(nil).ParseEdit(name, data)
}

// ParseEdit gives what [Parse] does. It is quicker for YAML that is an edit of the file which t was read from, since
// what the two have in common is not parsed again.
func (t *Template) ParseEdit(name string, data []byte) (*Template, error) {
	f := newFile(name)
	f.source.Excerpt = f.excerpt
	var before earlier
	if t != nil {
		before = index(t.pieces)
	}
	root, err := f.parse(data, before)
	if err != nil {
		return nil, err
	}
	if root.Kind() != value.KindMap {
		found := "a " + root.Kind().String()
		if root.Kind() == value.KindNull {
			found = "nothing"
		}
		f.broken = true
		return nil, &Diagnostic{
			Kind: ErrStructure, Pos: root.Pos(), Message: "a template is a map of sections, but the file holds " + found,
		}
	}
	root = markSecrets(root)
	f.marked = root.HasSecret()
	return &Template{name: name, root: root, warnings: f.safeWarnings(), pieces: f.pieces}, nil
}

// Load reads the named file of fsys with [Parse].
func Load(fsys fs.FS, name string) (*Template, error) {
	data, err := limits.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	return Parse(name, data)
}

// ParseValue reads any JSON or YAML document, such as a parameter file, by the rules of [Parse]. An empty one is
// null. Nothing says which parts of such a file are secret, so errors give its lines by number and never quote them.
func ParseValue(name string, data []byte) (value.Value, error) {
	return newFile(name).parse(data, nil)
}

func (f *file) parse(data []byte, before earlier) (value.Value, error) {
	if len(data) > limits.FileBytes {
		return value.Value{}, f.fault(0, 0, limits.ErrFileBytes)
	}
	if root, ok := f.parseJSONInPieces(data, cutJSON(data)); ok {
		return root, nil
	}
	var err error
	if f.text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return value.Value{}, f.fault(0, 0, err)
	}
	start := bytes.TrimLeft(f.text, " \t\r\n")
	if len(start) == 0 || start[0] != '{' && start[0] != '[' {
		return f.parseYAML(before)
	}
	f.isJSON = true
	root, err := f.parseWholeJSON()
	syntax, failed := errors.AsType[*value.SyntaxError](err)
	if !failed {
		return root, nil
	}
	meant := jsonStart.Match(start)
	if !errors.Is(err, ErrLimit) && (!meant || !jsonComment.Match(start)) {
		flow := &file{source: f.source, text: f.text}
		if root, err = flow.parseYAML(nil); err == nil || !meant {
			f.isJSON, f.broken, f.warnings = false, flow.broken, flow.warnings
			return root, err
		}
	}
	return value.Value{}, f.fault(syntax.Pos.Line, syntax.Pos.Column, syntax.Err)
}

func (f *file) parseWholeJSON() (value.Value, error) {
	return value.ParseJSONAt(f.text, f.top(), func(m value.Field) { f.warn(repeatedKey(m)) })
}

func (f *file) top() value.Pos { return value.Pos{Source: f.source, Line: 1, Column: 1} }

var (
	// jsonStart matches text that was meant as JSON rather than as YAML in flow style.
	jsonStart = regexp.MustCompile(`^[{\[\s]*["/]`)
	// jsonComment matches what YAML would read as part of a key or a value.
	jsonComment = regexp.MustCompile(`[\s,{\[]/[/*]`)
)

// fault returns the error for a file that cannot be read.
func (f *file) fault(line, column int, cause error) error {
	f.broken = true
	d := &Diagnostic{Kind: ErrSyntax, Pos: value.Pos{Source: f.source, Line: line, Column: column}, Message: cause.Error()}
	if errors.Is(cause, ErrLimit) {
		d.Kind, d.Err = ErrLimit, cause
	} else if f.hides(line) {
		d.Message = quotation.ReplaceAllString(d.Message, value.Mask)
	}
	return d
}

func repeatedKey(m value.Field) *Diagnostic {
	return &Diagnostic{
		Kind: ErrRepeatedKey, Pos: m.Value.Pos(), Subject: m.Key,
		Message: fmt.Sprintf("the key %q is repeated, and only its last value counts", m.Key),
	}
}

// secretKeys are the keys of a NoEcho parameter that give its value away.
var secretKeys = [...]string{"Default", "AllowedValues"}

// IsNoEcho reports whether a parameter's declaration asks for its value to be hidden. Any spelling of true counts,
// since hiding too much does no harm.
func IsNoEcho(declaration value.Value) bool { return meansTrue(declaration.Get("NoEcho").Text()) }

func markSecrets(root value.Value) value.Value {
	declared := root.Get("Parameters")
	marked := declared.Rewrite(func(_ string, parameter value.Value) value.Value {
		if !IsNoEcho(parameter) {
			return parameter
		}
		for _, key := range secretKeys {
			if v := parameter.Get(key); v.Exists() {
				parameter = parameter.With(key, v.Secret())
			}
		}
		return parameter
	})
	if marked == declared {
		return root
	}
	return root.With("Parameters", marked)
}
