package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

// inputs is what a parameter file, and the flags on top of it, give.
type inputs struct {
	values   map[string]string
	previous []string
	tags     map[string]string
	policy   value.Value
}

// readInputs reads a parameter file, if one is named, and lays the K=V values of a flag over it.
func readInputs(file, flag string, values []string) (inputs, error) {
	in := inputs{values: map[string]string{}}
	if file != "" {
		content, err := readValue(file)
		if err == nil {
			err = in.read(content)
		}
		if err != nil {
			return in, err
		}
	}
	given, err := pairs(flag, values)
	maps.Copy(in.values, given)
	in.previous = slices.DeleteFunc(in.previous, func(name string) bool { _, ok := given[name]; return ok })
	return in, err
}

// read takes the AWS CLI's lists, CodePipeline's configuration, or a plain map. No error quotes a value.
func (in *inputs) read(file value.Value) error {
	switch {
	case file.Kind() == value.KindList:
		return in.readList(file)
	case file.Kind() != value.KindMap:
		return mistake(file, "a parameter file must hold a list or a map")
	case !slices.ContainsFunc([]string{"Parameters", "Tags", "StackPolicy"}, func(key string) bool {
		return file.Get(key).Kind() == value.KindMap // which no parameter's value is
	}):
		return readTexts(in.values, file)
	}
	var errs []error
	for key, section := range file.Fields() {
		switch {
		case section.Kind() != value.KindMap:
			errs = append(errs, mistake(section, "%s must be a map", key))
		case key == "Parameters":
			errs = append(errs, readTexts(in.values, section))
		case key == "Tags":
			in.tags = map[string]string{}
			errs = append(errs, readTexts(in.tags, section))
		case key == "StackPolicy":
			in.policy = section
		default:
			errs = append(errs, mistake(section, "%s is none of Parameters, Tags and StackPolicy", key))
		}
	}
	return errors.Join(errs...)
}

func (in *inputs) readList(file value.Value) error {
	var errs []error
	for _, item := range file.Items() {
		name, given := item.Get("ParameterKey").Text(), item.Get("ParameterValue")
		keep, _ := item.Get("UsePreviousValue").Bool()
		key, text, isPair := strings.Cut(item.Text(), "=")
		switch {
		case isPair:
			in.values[key] = text
		case name == "" || keep == given.Exists():
			errs = append(errs, mistake(item,
				"each entry needs a ParameterKey, and either a ParameterValue or UsePreviousValue: true"))
		case keep:
			in.previous = append(in.previous, name)
		default:
			errs = append(errs, readTexts(in.values, value.Map(value.Field{Key: name, Value: given})))
		}
	}
	return errors.Join(errs...)
}

// readTexts copies a map's scalars, and its lists joined by commas, to dst.
func readTexts(dst map[string]string, src value.Value) error {
	var errs []error
	for name, v := range src.Fields() {
		items := []value.Value{v}
		if v.Kind() == value.KindList {
			items = slices.Collect(v.Values())
		}
		if slices.ContainsFunc(items, func(item value.Value) bool { return !item.IsScalar() }) {
			errs = append(errs, mistake(v, `%s must be text or a list of texts; write "" for an empty value`, name))
		}
		dst[name] = strings.Join(flagValues(value.List(items...)), ",")
	}
	return errors.Join(errs...)
}

// askForMissing asks, on a terminal, for the parameters that err says have no value. It reports whether it did.
func (a *app) askForMissing(ctx context.Context, t *template.Template, err error) (asked bool, _ error) {
	if _, interactive := descriptor(a.stdin); !interactive {
		return false, err
	}
	for _, d := range template.Diagnostics(err) {
		if !errors.Is(d, preproc.ErrMissingParameter) || d.Pos.File() != t.Name() {
			continue
		}
		question := d.Subject
		if about := t.Section("Parameters").Find(d.Subject, "Description").Text(); about != "" {
			question = fmt.Sprintf("%s (%s)", d.Subject, strings.TrimSpace(about))
		}
		answer, err := a.ask(ctx, question+": ", slices.Contains(preproc.NoEcho(t), d.Subject))
		if err != nil {
			return false, err
		}
		a.params, asked = append(a.params, d.Subject+"="+answer), true
	}
	return asked, err
}
