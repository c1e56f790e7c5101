package preproc

import (
	"context"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

// Output is an evaluated output.
type Output struct {
	Name, Description string
	Source            value.Value // as written
	// Enabled is the value of its condition: a boolean or an unknown. If it is false, Value and Export are absent.
	Enabled value.Value
	Value   value.Value // a string, once it is known
	Export  value.Value // the export's name, or absent
	Imports []string    // the exports that it reads
	Findings
}

// Outputs evaluates the outputs, disabled ones too, in the template's order. The resolver must be able to answer
// for every resource.
func (e *Evaluator) Outputs(ctx context.Context) []Output {
	section := e.template.Section("Outputs")
	outputs, budget := make([]Output, 0, section.Len()), new(limits.Budget)
	for name, source := range section.Fields() {
		if isEntry(name, source) {
			outputs = append(outputs, e.newFrame(ctx, budget).output(name, source))
		}
	}
	return outputs
}

func (f *frame) output(name string, source value.Value) Output {
	f.enter("Outputs", name, source)
	o := Output{Name: name, Source: source, Enabled: f.enabled(source)}
	f.liveness = livenessOf(o.Enabled)
	f.naming = "the name of an export"
	export := f.Eval(source.Find("Export", "Name"))
	f.naming = ""
	v := f.evalFully(source.Get("Value"))
	if description := f.Eval(source.Get("Description")); description.IsScalar() {
		o.Description = description.String()
	}
	if f.liveness != dormant {
		if kind := v.Type(); kind == value.KindList || kind == value.KindMap {
			f.Risks = f.place(f.Risks, &template.Diagnostic{
				Kind: template.ErrInvalidOutput, Subject: name, Message: "an output must be a string, not a " + kind.String(),
			}, source.Get("Value"), "")
		} else {
			v = asInput(v)
		}
		o.Value, o.Export, o.Imports = v, asInput(export), distinct(f.imports)
	}
	o.Findings = f.Findings
	return o
}
