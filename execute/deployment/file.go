package deployment

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/internal/limits"
	"github.com/cfnset/cfnset/internal/suggest"
	"github.com/cfnset/cfnset/transform"
)

// Load reads the stacks of a deployment file, in YAML or JSON, and their templates. Nothing is read from outside the
// file's own folder, now or when nested templates are fetched. The error joins a [*template.Diagnostic] for each mistake.
func Load(ctx context.Context, fsys fs.FS, name string) ([]Stack, error) {
	data, err := limits.ReadFile(fsys, name)
	if err != nil {
		return nil, err
	}
	root, err := template.ParseValue(name, data)
	if err != nil {
		return nil, err
	}
	folder, err := fs.Sub(fsys, path.Dir(name))
	if err != nil {
		return nil, err
	}
	l := &loader{ctx: ctx, files: transform.Files{FS: folder}, templates: map[string]*template.Template{}}
	if root.Get("Stacks").Kind() != value.KindMap || root.Get("Stacks").Len() == 0 {
		l.fail(value.Pos{Source: &value.Source{Name: name}}, "", "a deployment file needs Stacks, a map from name to stack")
	}
	l.refuseRepeats(name, data)
	l.keys(root, "Stacks", "Region", "Account", "Tags")
	l.names = slices.Collect(root.Get("Stacks").Keys())
	l.region, l.account, l.tags = l.text(root, "Region"), l.accountOf(root), l.texts(root, "Tags")
	var stacks []Stack
	for name, declaration := range root.Get("Stacks").Fields() {
		stacks = append(stacks, l.stack(name, declaration))
	}
	if err := cmp.Or(template.Join(l.faults), validate(stacks)); err != nil {
		return nil, err
	}
	return stacks, nil
}

// loader reads one file. No message of its own shows a parameter's value, which may be a secret.
type loader struct {
	ctx       context.Context
	files     transform.Files
	templates map[string]*template.Template
	faults    []*template.Diagnostic

	names           []string
	region, account string
	tags            map[string]string
}

func (l *loader) fail(pos value.Pos, hint, format string, args ...any) {
	l.faults = append(l.faults, invalid(pos, hint, format, args...))
}

// refuseRepeats fails on a key that is given twice, as one of the two stacks or values would be lost.
func (l *loader) refuseRepeats(name string, data []byte) {
	t, _ := template.Parse(name, data) // what is no map has been refused already
	for _, d := range t.Warnings() {
		if errors.Is(d, template.ErrRepeatedKey) {
			l.fail(value.Pos{Source: &value.Source{Name: name}, Line: d.Pos.Line, Column: d.Pos.Column}, "",
				"%s is given twice", d.Subject)
		}
	}
}

func (l *loader) keys(v value.Value, allowed ...string) {
	for key, member := range v.Fields() {
		if !slices.Contains(allowed, key) {
			hint := cmp.Or(suggest.Hint(key, slices.Values(allowed)), "use "+strings.Join(allowed, ", "))
			l.fail(member.Pos(), hint, "there is no setting %s", key)
		}
	}
}

// text returns the scalar at a key, or "" if there is none.
func (l *loader) text(in value.Value, key string) string {
	v := in.Get(key)
	if v.Exists() && !v.IsScalar() {
		l.fail(v.Pos(), `write "" for an empty one`, "%s must be a string, not %s", key, article(v))
	}
	return v.Text()
}

func article(v value.Value) string {
	if v.Kind() == value.KindNull {
		return "nothing"
	}
	return "a " + v.Kind().String()
}

func (l *loader) accountOf(in value.Value) string {
	account := l.text(in, "Account")
	if account != "" && (len(account) != 12 || strings.Trim(account, "0123456789") != "") {
		l.fail(in.Get("Account").Pos(), "", "Account must have 12 digits")
	}
	return account
}

// section returns the map at a key. One that is left empty is none.
func (l *loader) section(in value.Value, key string) value.Value {
	v := in.Get(key)
	if kind := v.Kind(); kind != value.KindMap && kind != value.KindAbsent && kind != value.KindNull {
		l.fail(v.Pos(), "", "%s must be a map, not %s", key, article(v))
	}
	return v
}

// texts returns a map of strings, in which a list stands for its items joined by commas.
func (l *loader) texts(in value.Value, key string) map[string]string {
	section, texts := l.section(in, key), map[string]string{}
	for name, v := range section.Fields() {
		if v.Kind() == value.KindList {
			texts[name] = strings.Join(l.list(section, name), ",")
		} else {
			texts[name] = l.text(section, name)
		}
	}
	return texts
}

// list returns the strings at a key, where one may stand alone.
func (l *loader) list(in value.Value, key string) (items []string) {
	v := in.Get(key)
	if v.IsScalar() {
		return []string{v.Text()}
	}
	for item := range v.Values() {
		if items = append(items, item.Text()); !item.IsScalar() || v.Kind() != value.KindList {
			l.fail(item.Pos(), "", "%s must be a list of strings", key)
			return nil
		}
	}
	return items
}

func (l *loader) stack(name string, v value.Value) Stack {
	if err := store.CheckName(name); err != nil {
		l.fail(v.Pos(), "", "%v", err)
	}
	l.keys(v, "Template", "Parameters", "Inputs", "DependsOn", "Region", "Account", "Tags")
	s := Stack{
		Name: name, Region: cmp.Or(l.text(v, "Region"), l.region), Account: cmp.Or(l.accountOf(v), l.account),
		Template: l.template(name, v), Parameters: l.texts(v, "Parameters"), Inputs: map[string]Output{},
		DependsOn: l.list(v, "DependsOn"),
	}
	tags := maps.Clone(l.tags)
	maps.Copy(tags, l.texts(v, "Tags"))
	s.Options = []describe.Option{describe.WithFetcher(l.files), describe.WithTags(tags)}
	for _, other := range s.DependsOn {
		l.checkStack(v.Get("DependsOn").Pos(), other)
	}
	for parameter, from := range l.section(v, "Inputs").Fields() {
		dot := strings.LastIndex(from.Text(), ".")
		if dot <= 0 {
			l.fail(from.Pos(), "write it as stack.Output", "the input %s must name an output of another stack", parameter)
			continue
		}
		s.Inputs[parameter] = Output{from.Text()[:dot], from.Text()[dot+1:], from.Pos()}
		l.checkStack(from.Pos(), from.Text()[:dot])
	}
	l.checkParameters(s, v.Get("Parameters"))
	l.checkParameters(s, v.Get("Inputs"))
	return s
}

func (l *loader) checkStack(pos value.Pos, name string) {
	if !slices.Contains(l.names, name) {
		l.faults = append(l.faults, noStack(pos, name, l.names))
	}
}

func (l *loader) checkParameters(s Stack, given value.Value) {
	declared := s.Template.Section("Parameters")
	for name, v := range given.Fields() {
		if s.Template != nil && !declared.Get(name).Exists() {
			l.fail(v.Pos(), suggest.Hint(name, declared.Keys()), "%s has no parameter %s", s.Template.Name(), name)
		}
	}
}

func (l *loader) template(stack string, v value.Value) *template.Template {
	location := v.Get("Template")
	if location.Text() == "" {
		l.fail(v.Pos(), "", "stack %s needs a Template, the path of a file", stack)
		return nil
	}
	name, data, err := l.files.Fetch(l.ctx, "", location)
	if err != nil {
		l.faults = append(l.faults, &template.Diagnostic{Kind: ErrInvalid, Err: err, Pos: location.Pos(),
			Message: err.Error()})
		return nil
	}
	t, parsed := l.templates[name]
	if !parsed {
		t, err = template.Parse(name, data)
		l.templates[name], l.faults = t, append(l.faults, template.Diagnostics(err)...)
	}
	return t
}
