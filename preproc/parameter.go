package preproc

import (
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
)

// Source tells where a parameter's value came from.
type Source string

// The sources.
const (
	Given     Source = "given"
	Defaulted Source = "default"
	Missing   Source = "missing" // it has no value, and is unknown
)

// Parameter is a parameter and its value. The values of a NoEcho parameter are secret.
type Parameter struct {
	Name, Type string
	Source     Source
	Input      value.Value // the string that was given, or the default; for an SSM type, the key
	Resolved   value.Value // for an SSM type, what the key stands for; otherwise absent
	Value      value.Value // what Ref gives
	Pos        value.Pos
}

// Parameters returns the parameters in the template's order.
func (e *Evaluator) Parameters() []Parameter { return slices.Clone(e.parameters) }

// NoEcho returns the names of the template's NoEcho parameters.
func NoEcho(t *template.Template) []string {
	var names []string
	for name, declaration := range t.Section("Parameters").Fields() {
		if template.IsNoEcho(declaration) {
			names = append(names, name)
		}
	}
	return names
}

func (f *frame) bindParameters() {
	secret := map[string]bool{}
	for _, name := range append(NoEcho(f.template), f.cfg.Secret...) {
		secret[name] = true
	}
	var previous map[string]Parameter
	if f.cfg.Previous != nil {
		previous = map[string]Parameter{}
		for _, p := range f.cfg.Previous.parameters {
			previous[p.Name] = p
		}
	}
	for name, declaration := range f.template.Section("Parameters").Fields() {
		if strings.HasPrefix(name, "Fn::") {
			continue
		}
		f.enter("Parameters", name, declaration)
		p := f.bind(name, declaration, secret[name])
		if previous != nil {
			p.Value = explainParameter(previous[name], p)
		}
		f.parameters, f.names[name] = append(f.parameters, p), p.Value
	}
}

func (f *frame) bind(name string, declaration value.Value, secret bool) Parameter {
	p := Parameter{Name: name, Type: declaration.Get("Type").Text(), Source: Given, Pos: declaration.Pos()}
	valueType, fromSSM := strings.CutPrefix(p.Type, "AWS::SSM::Parameter::Value<")
	isList := strings.HasPrefix(valueType, "List<") || strings.HasPrefix(valueType, "CommaDelimitedList")

	input, fallback := f.cfg.Parameters[name], declaration.Get("Default")
	if choice, ok := input.Choice(); ok && input.MayBeAbsent() {
		input = orDefault(choice, asInput(fallback))
	}
	if !input.Exists() && fallback.Exists() {
		input, p.Source, p.Pos = fallback.Because(input.Causes()...), Defaulted, fallback.Pos()
	}
	if !input.Exists() {
		p.Source = Missing
		input = value.Unknown(value.Origin{Kind: value.OriginParameter, Name: f.cfg.Prefix + name, Type: value.KindString})
		if f.cfg.Strict {
			f.report(&template.Diagnostic{
				Kind: ErrMissingParameter, Subject: name, Message: "parameter " + name + " has no value and no default",
			}, declaration, "")
		}
	}
	if p.Input = asInput(input); secret {
		p.Input = p.Input.Secret()
	}
	f.checkConstraints(p, declaration, isList && !fromSSM)

	p.Value = p.Input
	if fromSSM {
		p.Resolved = f.resolveKey(p, declaration)
		p.Value = p.Resolved
	} else if p.Type == "AWS::SSM::Parameter::Name" && f.cfg.Strict {
		f.resolveKey(p, declaration) // it only has to exist
	}
	if isList {
		p.Value = splitList(p.Value)
	}
	return p
}

// orDefault returns a choice that a parent stack passes down, with the default where it passes nothing.
func orDefault(c value.Choice, fallback value.Value) value.Value {
	return c.Map(func(outcome value.Value) value.Value {
		if inner, ok := outcome.Choice(); ok {
			return orDefault(inner, fallback)
		} else if !outcome.Exists() {
			return fallback
		}
		return outcome
	})
}

// asInput returns v as the string that AWS would be given.
func asInput(v value.Value) value.Value {
	switch {
	case v.IsScalar() && v.Kind() != value.KindString:
		return value.Concat(v)
	case v.Kind() != value.KindList:
		return v
	}
	var parts []value.Value
	for i, item := range v.Items() {
		if i > 0 {
			parts = append(parts, value.String(","))
		}
		parts = append(parts, item)
	}
	return value.Concat(parts...).Because(v.Causes()...)
}

// splitList returns the members of a comma-delimited list.
func splitList(v value.Value) value.Value {
	origin, ok := v.Origin()
	if !ok || origin.Kind == value.OriginResource {
		return intrinsic.CommaList(v)
	}
	origin.Type = value.KindList
	list := value.Unknown(origin)
	if v.IsSecret() {
		list = list.Secret()
	}
	return list.Because(v.Causes()...)
}

// resolveKey returns what an SSM-typed parameter's key stands for.
func (f *frame) resolveKey(p Parameter, declaration value.Value) value.Value {
	v := f.cfg.Resolved[p.Name]
	switch rewritten := f.rewritten(p.Input); {
	case v.Exists() && v.Known():
	case rewritten.Exists():
		v = rewritten
	case !p.Input.Known():
		v = value.Apply(value.Call{Func: "ssm", Args: []value.Value{p.Input}, Type: value.KindString})
	default:
		var err error
		v, err = f.Lookup(intrinsic.Query{Kind: intrinsic.QuerySSM, Name: p.Input.Text(), Secret: p.Input.IsSecret()})
		f.report(err, declaration, "")
	}
	if p.Input.IsSecret() {
		v = v.Secret()
	}
	return asInput(v)
}

// explainParameter returns p's value with one cause if it differs from what it was, and otherwise with none.
func explainParameter(was, p Parameter) value.Value {
	v := p.Value.WithoutCauses()
	if value.Compare(was.Value, v) == value.Same {
		return v
	}
	cause := value.Cause{Kind: value.CauseParameter, Name: p.Name, Pos: p.Pos, Because: value.List(p.Input, p.Resolved).AllCauses()}
	if p.Resolved.Exists() && was.Resolved.Exists() && value.Equal(was.Input, p.Input) {
		cause.Kind, cause.Name, cause.Detail = value.CauseLookup, "ssm "+p.Input.String(), p.Name
	}
	return v.Because(cause)
}
