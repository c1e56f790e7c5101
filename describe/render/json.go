package render

import (
	_ "embed"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/describe"
)

// formatVersion goes up when a field is removed or changes its meaning.
const formatVersion = 1

//go:embed plan.schema.json
var jsonSchema string

// JSONSchema returns the JSON Schema of what [JSON] and [JSONError] write.
func JSONSchema() string { return jsonSchema }

type jsonPlan struct {
	FormatVersion int                   `json:"format_version"`
	Mode          describe.Mode         `json:"mode"`
	Applicable    bool                  `json:"applicable"`
	Complete      bool                  `json:"complete"`
	Stack         jsonStack             `json:"stack"`
	Summary       jsonSummary           `json:"summary"`
	Changes       []jsonChange          `json:"changes"`
	Outputs       map[string]jsonOutput `json:"outputs"`
	NestedOutputs map[string]jsonOutput `json:"nested_outputs,omitempty"`
	Warnings      []jsonWarning         `json:"warnings"`
	Assumptions   []jsonAssumption      `json:"assumptions"`
	Moves         []jsonMove            `json:"moves,omitempty"`
	Imports       []jsonImport          `json:"imports,omitempty"`
	Drift         []jsonDrift           `json:"drift,omitempty"`
	Chains        [][]jsonCause         `json:"chains,omitempty"`
}

type jsonStack struct {
	Name    string `json:"name"`
	Region  string `json:"region"`
	Account string `json:"account"`
	Action  string `json:"action"`
}

type jsonSummary struct {
	Text         string `json:"text"`
	HasChanges   bool   `json:"has_changes"`
	Add          int    `json:"add"`
	Remove       int    `json:"remove"`
	Update       int    `json:"update"`
	Replace      int    `json:"replace"`
	MaybeReplace int    `json:"maybe_replace"`
	Deferred     int    `json:"deferred"`
}

type jsonChange struct {
	Address    string            `json:"address"`
	Type       string            `json:"type"`
	Action     describe.Action   `json:"action"`
	Effect     string            `json:"effect"`
	Deferred   string            `json:"deferred,omitempty"`
	Otherwise  []describe.Action `json:"otherwise,omitempty"`
	Disposal   describe.Disposal `json:"disposal,omitempty"`
	OnRemove   describe.Disposal `json:"on_remove,omitempty"`
	OnReplace  describe.Disposal `json:"on_replace,omitempty"`
	Stateful   bool              `json:"stateful,omitzero"`
	Deposed    bool              `json:"deposed,omitzero"`
	Opaque     bool              `json:"opaque,omitzero"`
	Origin     string            `json:"origin,omitempty"`
	Position   jsonPosition      `json:"position,omitzero"`
	Causes     []jsonCause       `json:"causes,omitempty"`
	Properties []jsonProperty    `json:"properties,omitempty"`
}

type jsonProperty struct {
	Path    []string `json:"path"`
	Effect  string   `json:"effect"`
	Certain bool     `json:"certain"`
	Reason  string   `json:"reason,omitempty"`
	HangsOn string   `json:"hangs_on,omitempty"`
	jsonSides
	Causes []jsonCause `json:"causes"`
}

// jsonSides has each side as data if it is known and no secret, and otherwise as text for people.
type jsonSides struct {
	Before     jsontext.Value `json:"before,omitzero"`
	BeforeText string         `json:"before_text,omitempty"`
	After      jsontext.Value `json:"after,omitzero"`
	AfterText  string         `json:"after_text,omitempty"`
	Secret     bool           `json:"secret,omitzero"`
}

type jsonOutput struct {
	Action   string `json:"action"`
	Certain  bool   `json:"certain"`
	Deferred string `json:"deferred,omitempty"`
	jsonSides
	Export   jsonSides    `json:"export,omitzero"`
	Position jsonPosition `json:"position,omitzero"`
	Causes   []jsonCause  `json:"causes,omitempty"`
}

type jsonMove struct {
	Address string `json:"address"`
	From    string `json:"from"`
	Type    string `json:"type"`
}

type jsonImport struct {
	Address string `json:"address"`
	Type    string `json:"type"`
	ID      string `json:"id"`
}

type jsonDrift struct {
	Address    string               `json:"address"`
	Type       string               `json:"type"`
	Status     describe.DriftStatus `json:"status"`
	Reason     string               `json:"reason,omitempty"`
	Deposed    bool                 `json:"deposed,omitzero"`
	Properties []jsonProperty       `json:"properties,omitempty"`
	Unchecked  []value.Path         `json:"unchecked,omitempty"`
}

type jsonCause struct {
	Kind     value.CauseKind `json:"kind"`
	Name     string          `json:"name"`
	Detail   string          `json:"detail,omitempty"`
	Position jsonPosition    `json:"position,omitzero"`
	Chain    *int            `json:"chain,omitzero"`
}

type jsonWarning struct {
	Address  string       `json:"address"`
	Code     string       `json:"code"`
	Message  string       `json:"message"`
	Details  []string     `json:"details,omitempty"`
	Fix      string       `json:"fix,omitempty"`
	Position jsonPosition `json:"position,omitzero"`
}

type jsonAssumption struct {
	Kind     describe.AssumptionKind `json:"kind"`
	Subject  string                  `json:"subject"`
	Message  string                  `json:"message"`
	Position jsonPosition            `json:"position,omitzero"`
}

type jsonPosition struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitzero"`
	Column int    `json:"column,omitzero"`
}

func position(p value.Pos) jsonPosition { return jsonPosition{p.File(), p.Line, p.Column} }

// jsonWriter builds the document.
type jsonWriter struct {
	*options
	doc    jsonPlan
	chains map[chainID]*int
}

// JSON writes the plan for programs, in the form that [JSONSchema] describes.
func JSON(w io.Writer, plan *describe.Plan, opts ...Option) error {
	o, root := newOutline(plan, configure(opts)), plan.Root
	j := jsonWriter{options: o.options, chains: map[chainID]*int{}, doc: jsonPlan{
		FormatVersion: formatVersion, Mode: plan.Mode, Applicable: plan.Applicable, Complete: plan.Complete,
		Stack:   jsonStack{root.Name, root.Region, root.Account, actionName(root.Action)},
		Outputs: map[string]jsonOutput{}, NestedOutputs: map[string]jsonOutput{},
	}}
	tally := map[describe.Action]int{}
	for r := range plan.Changes() {
		tally[r.Action]++
		change := j.change(r)
		j.doc.Changes = append(j.doc.Changes, change)
	}
	j.doc.Summary = jsonSummary{
		Text: o.summary(), HasChanges: plan.HasChanges(), Add: tally[describe.Add], Remove: tally[describe.Remove],
		Update: tally[describe.Update], Replace: tally[describe.Replace], MaybeReplace: tally[describe.MaybeReplace],
		Deferred: o.deferred,
	}
	for stack := range plan.Stacks() {
		for _, out := range stack.Outputs {
			if stack == root {
				j.doc.Outputs[out.Name] = j.output(out)
			} else if out.Action != describe.Unchanged {
				j.doc.NestedOutputs[stack.Address+"/"+out.Name] = j.output(out)
			}
		}
	}
	for _, w := range plan.Warnings {
		j.doc.Warnings = append(j.doc.Warnings, jsonWarning{w.Address, w.Code, w.Message, w.Details, w.Fix,
			position(w.Pos)})
	}
	for _, a := range plan.Assumptions {
		j.doc.Assumptions = append(j.doc.Assumptions, jsonAssumption{a.Kind, a.Subject, a.Message, position(a.Pos)})
	}
	j.addRevisions(o)
	return writeJSON(w, &j.doc)
}

// addRevisions adds what the plan changes in the state alone.
func (j *jsonWriter) addRevisions(o *outline) {
	for _, r := range o.moved {
		j.doc.Moves = append(j.doc.Moves, jsonMove{r.Address, r.MovedFrom, r.Type})
	}
	for _, r := range o.imported {
		j.doc.Imports = append(j.doc.Imports, jsonImport{r.Address, r.Type, j.physicalID(r).String()})
	}
	for _, d := range o.plan.Drift {
		properties := j.properties(d.Changes)
		j.doc.Drift = append(j.doc.Drift, jsonDrift{d.Address, d.Applied.Type, d.Status, d.Reason, d.Deposed,
			properties, d.Unchecked})
	}
}

func actionName(a describe.Action) string {
	if a == describe.Unchanged {
		return "unchanged"
	}
	return string(a)
}

func (j *jsonWriter) change(r *describe.Resource) jsonChange {
	return jsonChange{
		Address: r.Address, Type: r.Type, Action: r.Action, Effect: r.Effect.String(),
		Deferred: r.Deferred, Otherwise: r.Otherwise, Disposal: r.Disposal(), OnRemove: r.OnRemove, OnReplace: r.OnReplace,
		Stateful: r.HoldsData(), Deposed: r.Deposed, Opaque: r.Opaque, Origin: r.Origin,
		Position: position(r.Pos), Causes: j.causes(r.Causes), Properties: j.properties(r.Changes),
	}
}

func (j *jsonWriter) properties(changes []describe.Change) (properties []jsonProperty) {
	for _, d := range changes {
		p := jsonProperty{
			Path: d.Path, Effect: d.Effect.String(), Certain: d.Certain, Reason: d.Reason,
			jsonSides: j.sides(d.Before, d.After), Causes: j.causes(d.Causes),
		}
		if d.HangsOn.Exists() {
			p.HangsOn = d.HangsOn.String()
		}
		properties = append(properties, p)
	}
	return properties
}

func (j *jsonWriter) output(o *describe.Output) jsonOutput {
	return jsonOutput{
		Action: actionName(o.Action), Certain: o.Certain, Deferred: o.Deferred, jsonSides: j.sides(o.Before, o.After),
		Export: j.sides(o.BeforeExport, o.AfterExport), Position: position(o.Pos), Causes: j.causes(o.Causes),
	}
}

func (j *jsonWriter) sides(before, after value.Value) jsonSides {
	side := func(v value.Value) (jsontext.Value, string) {
		switch v = j.open(v); {
		case !v.Exists():
			return nil, ""
		case !v.Known() || v.HasSecret():
			return nil, v.String()
		}
		return v.AppendJSON(nil), ""
	}
	s := jsonSides{Secret: before.HasSecret() || after.HasSecret()}
	s.Before, s.BeforeText = side(before)
	s.After, s.AfterText = side(after)
	return s
}

// causes writes each chain once, in a table, as any number of values may share one of any length.
func (j *jsonWriter) causes(causes []value.Cause) []jsonCause {
	all := make([]jsonCause, len(causes))
	for i, c := range causes {
		all[i] = jsonCause{Kind: c.Kind, Name: c.Name, Detail: c.Detail, Position: position(c.Pos)}
		if len(c.Because) == 0 {
			continue
		}
		if j.chains[&c.Because[0]] == nil {
			chain := j.causes(c.Because)
			j.chains[&c.Because[0]] = new(len(j.doc.Chains))
			j.doc.Chains = append(j.doc.Chains, chain)
		}
		all[i].Chain = j.chains[&c.Because[0]]
	}
	return all
}

// JSONError writes why planning failed, with an entry for each independent mistake in err.
func JSONError(w io.Writer, err error) error {
	type entry struct {
		Message  string       `json:"message"`
		Function string       `json:"function,omitempty"`
		Subject  string       `json:"subject,omitempty"`
		Path     []string     `json:"path,omitempty"`
		Hint     string       `json:"hint,omitempty"`
		Position jsonPosition `json:"position,omitzero"`
	}
	var doc struct {
		Errors []entry `json:"errors"`
	}
	for _, d := range template.Diagnostics(err) {
		doc.Errors = append(doc.Errors, entry{d.Error(), d.Func, d.Subject, d.Path, d.Hint, position(d.Pos)})
	}
	return writeJSON(w, &doc)
}

func writeJSON[T any](w io.Writer, doc *T) error {
	data, err := json.Marshal(doc, json.Deterministic(true), jsontext.WithIndent("  "),
		jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil {
		return err
	}
	_, err = w.Write(append(EscapeJSON(data), '\n'))
	return err
}
