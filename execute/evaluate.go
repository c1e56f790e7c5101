package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/journal"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// evaluation is a stack's template, evaluated against its live resources.
type evaluation struct {
	*preproc.Evaluator
	op    *operation
	sc    scope
	reads map[string][]string // by logical id, the attributes that the template reads

	surveying bool

	settled map[string]value.Value // if not nil, the only answers that look-ups have
	mu      sync.Mutex
	used    map[string]state.Answer
}

// evaluate prepares to evaluate the stack that header describes. With replay, look-ups get its stored answers.
func (o *operation) evaluate(sc scope, header *state.Stack, replay bool) *evaluation {
	e := &evaluation{op: o, sc: sc, used: map[string]state.Answer{}, reads: map[string][]string{}}
	if replay {
		e.settled = map[string]value.Value{}
		for _, a := range header.Answers {
			e.settled[answerKey(a.Query)] = a.Value
		}
	}
	cfg := preproc.Config{
		Stack: header.Identity, NotificationARNs: header.NotificationARNs, Resolver: e, Lookup: e, Functions: o.functions,
		Parameters: map[string]value.Value{}, Resolved: map[string]value.Value{}, Strict: true,
	}
	if !replay { // what is replayed was within the limits when it was deployed
		cfg.Spend = e.spend
	}
	for _, p := range header.Parameters {
		cfg.Parameters[p.Name], cfg.Resolved[p.Name] = p.Value, p.Resolved
	}
	e.Evaluator = preproc.New(o.ctx, header.Template, cfg)
	return e
}

// spend holds the whole operation to the limits, as attributes can double from one resource to the next.
func (e *evaluation) spend(values, text int) error {
	if e.surveying {
		return nil // the plan has counted that, and much of it is about to be evaluated again
	}
	return e.op.made.Spend(values, text)
}

func stored(parameters []preproc.Parameter) (all []state.Parameter) {
	for _, p := range parameters {
		all = append(all, state.Parameter{Name: p.Name, Value: p.Input.WithoutCauses(), Resolved: p.Resolved.WithoutCauses()})
	}
	return all
}

// survey returns the enabled resources in dependency order, evaluated as far as they can be before any exists.
func (e *evaluation) survey() (enabled []*preproc.Resource, err error) {
	e.surveying = true
	defer func() { e.surveying = false }()
	blind := e.WithResolver(preproc.ResolverFunc(func(id, attribute string) (value.Value, error) {
		if attribute != "" && !slices.Contains(e.reads[id], attribute) {
			e.reads[id] = append(e.reads[id], attribute)
		}
		return value.Unknown(value.Origin{Kind: value.OriginResource, Name: id, Detail: attribute}), nil
	}))
	err = blind.Walk(e.op.ctx, func(r *preproc.Resource) {
		if !r.Disabled() {
			enabled = append(enabled, r)
		}
	})
	blind.Outputs(e.op.ctx)
	return enabled, err
}

// record returns what the state is to hold of a resource, but for what its provider gives.
func (e *evaluation) record(r *preproc.Resource) (state.Resource, error) {
	want := state.Resource{
		LogicalID: r.LogicalID, Type: r.Type, URN: state.URN(e.sc.Stack.ID, r.LogicalID), Inputs: r.Definition,
		DeletionPolicy: r.DeletionPolicy.Text(), UpdateReplacePolicy: r.UpdateReplacePolicy.Text(),
		Dependencies: r.Dependencies,
	}
	want.Inputs.Properties = e.op.facts(r.Type).MarkSecrets(r.Properties)
	if err := r.Err(); err != nil {
		return want, err
	}
	return want, known(append(want.Values(), r.Enabled, r.DeletionPolicy, r.UpdateReplacePolicy)...)
}

func known(values ...value.Value) error {
	for _, v := range values {
		if !v.Known() {
			return cmp.Or(state.Opened(v), because(nil, "The value of %v cannot be found.", v.Waits()))
		}
	}
	return nil
}

func (e *evaluation) outputs() (outputs []state.Output, imports []string, err error) {
	for _, out := range e.Outputs(e.op.ctx) {
		if err := cmp.Or(out.Err(), known(out.Enabled, out.Value, out.Export)); err != nil {
			return nil, nil, err
		}
		if imports = append(imports, out.Imports...); out.Value.Exists() {
			outputs = append(outputs, state.Output{
				Name: out.Name, Value: out.Value, Export: out.Export, Description: out.Description,
			})
		}
	}
	return outputs, imports, nil
}

// Attribute answers from the live resources.
func (e *evaluation) Attribute(logicalID, name string) (value.Value, error) {
	r := e.op.live(e.sc, logicalID)
	switch {
	case r == nil:
		return value.Value{}, fmt.Errorf("%s does not exist", logicalID)
	case name == "":
		return cmp.Or(r.Ref, r.ID()), nil
	case r.Outputs.Get(name).Exists():
		return r.Outputs.Get(name), nil
	}
	t := e.op.facts(r.Type)
	reason := fmt.Sprintf("Resource type %s does not support attribute {%s}", r.Type, name)
	switch _, listed := t.Attribute(name); {
	case t != nil && t.Nested:
		reason = fmt.Sprintf("Output '%s' not found in stack '%s'", strings.TrimPrefix(name, outputPrefix), r.PhysicalID)
	case t == nil || listed:
		if v, err := e.fetch(logicalID, name); err != nil || v.Exists() {
			return v, err
		}
		if reason = fmt.Sprintf("Attribute '%s' does not exist", name); t != nil && t.Custom {
			reason = fmt.Sprintf("Vendor response doesn't contain %s attribute", name)
		}
	}
	return value.Value{}, &template.Diagnostic{Kind: preproc.ErrUnknownAttribute, Subject: name, Message: reason}
}

func (o *operation) live(sc scope, logicalID string) *state.Resource {
	return locked(o, func() *state.Resource {
		if m := sc.Member(logicalID); m != nil {
			return m.Resource
		}
		return nil
	})
}

// fetch reads an attribute that nothing needed when its resource was last deployed.
func (e *evaluation) fetch(logicalID, name string) (value.Value, error) {
	o := e.op
	o.reading.enter()
	defer o.reading.leave()
	r := *o.live(e.sc, logicalID)
	p, req, err := o.request(provider.OpRead, e.sc.Stack, logicalID, r.Type, &r, value.Value{})
	if v := r.Outputs.Get(name); err != nil || v.Exists() || !provider.Can(p, provider.OpRead) {
		return v, err
	}
	req.Attributes = []string{name}
	retries := provider.DriveOptions{Attempts: o.attempts, Backoff: o.backoff}
	result, err := provider.Drive(o.ctx, p, provider.OpRead, req, retries)
	v := o.markAttributes(r.Type, secretsOf(e.sc.Stack, req).mark(result.Outputs)).Get(name)
	if err == nil && v.Exists() {
		r.Outputs = r.Outputs.With(name, v)
		o.commit(journal.Record{Changes: []journal.Change{{Object: o.member(e.sc, logicalID).Number, Resource: &r}}}, nil)
	}
	return v, err
}

// asValue returns a query in the form that is stored, in which one that is made from a secret gets sealed.
func asValue(q intrinsic.Query) value.Value {
	parts := []string{string(q.Kind), q.Name, q.Detail, q.Version, q.Region, q.Role}
	for len(parts) > 1 && parts[len(parts)-1] == "" {
		parts = parts[:len(parts)-1]
	}
	if q.Secret {
		return value.Strings(parts...).Secret()
	}
	return value.Strings(parts...)
}

func answerKey(query value.Value) string { return string(query.Reveal().AppendJSON(nil)) }

// Lookup gives the answer that the plan had. Failing that it asks, and writes the answer down for Resume.
func (e *evaluation) Lookup(ctx context.Context, q intrinsic.Query) (value.Value, error) {
	o, a := e.op, state.Answer{Query: asValue(q)}
	key := answerKey(a.Query)
	if e.settled != nil {
		return e.settled[key], nil
	}
	if a.Value = locked(o, func() value.Value { return o.answers[key] }); !a.Value.Exists() {
		var err error
		sources := preproc.Lookups{preproc.LookupFunc(o.ownExport), o.outside}
		if a.Value, err = sources.Lookup(ctx, q); err != nil || !a.Value.Exists() {
			return value.Value{}, err
		}
		o.commit(journal.Record{Answer: &a}, nil)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.used[key] = a
	return a.Value, nil
}

func (e *evaluation) answers() (all []state.Answer) {
	for _, key := range slices.Sorted(maps.Keys(e.used)) {
		all = append(all, e.used[key])
	}
	return all
}

// reasonOf words an error for an event, as AWS does where that is known.
func reasonOf(err error) string {
	d, isDiagnostic := errors.AsType[*template.Diagnostic](err)
	missing, _ := errors.AsType[*preproc.LookupError](err)
	switch {
	case !isDiagnostic || errors.Is(err, ErrVetoed):
		return cmp.Or(err.Error(), "The cause is not known.")
	case missing != nil && missing.Query.Kind == intrinsic.QueryExport && errors.Is(missing, preproc.ErrNotFound):
		return fmt.Sprintf("No export named %s found", d.Subject)
	case errors.Is(d, preproc.ErrUnknownAttribute) && len(d.Path) > 0 && d.Path[0] == "Outputs":
		return fmt.Sprintf("[Error] %s: %s", d.Path.Child(d.Func).Pointer(), d.Message)
	}
	return d.Message
}
