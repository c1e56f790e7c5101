package execute

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// facts returns what is known of a type, which may be nothing.
func (c *config) facts(resourceType string) *schema.Type {
	if t, ok := c.providers.Lookup(resourceType); ok {
		return t
	}
	return nil
}

// request prepares a call. Secure dynamic references are resolved here, and nowhere else.
func (o *operation) request(op provider.Operation, in *state.Stack, logicalID, kind string, subject *state.Resource,
	wanted value.Value,
) (p provider.Provider, req provider.Request, err error) {
	if p, err = o.providers.Provider(kind); err != nil {
		return nil, req, err
	}
	req = provider.Request{
		Stack: in.Identity, StackTags: in.Tags, LogicalID: logicalID, URN: state.URN(in.ID, logicalID), Type: kind,
		Inputs: wanted,
	}
	if subject != nil {
		if err := state.Opened(subject.Values()...); err != nil {
			return nil, req, err
		}
		req.PhysicalID, req.PriorInputs, req.PriorOutputs = subject.PhysicalID, subject.Inputs.Properties, subject.Outputs
		req.PriorStackTags = subject.StackTags
		if op == provider.OpUpdate && value.Equal(wanted, req.PriorInputs) {
			req.PriorInputs = cmp.Or(subject.Attempted, wanted) // this undoes an update that failed
		}
	}
	if t := o.facts(kind); t != nil && t.Custom { // AWS does not resolve them for a custom resource
		return p, req, nil
	}
	req.PriorInputs, _ = o.resolveSecrets(req.PriorInputs, p) // a secret that is gone must not block a delete
	req.Inputs, err = o.resolveSecrets(req.Inputs, p)
	return p, req, err
}

// resolveSecrets returns v as it is if that fails. A simulation has no need of a secret that nothing can tell it.
func (o *operation) resolveSecrets(v value.Value, p provider.Provider) (value.Value, error) {
	untold := false
	ask := func(ctx context.Context, q intrinsic.Query) (value.Value, error) {
		answer, err := o.outside.Lookup(ctx, q)
		untold = untold || err == nil && !answer.Exists()
		return answer, err
	}
	resolved, err := preproc.ResolveSecrets(o.ctx, v, preproc.LookupFunc(ask))
	if named, ok := p.(interface{ Name() string }); untold && ok && named.Name() == sim.Name {
		return v, nil
	} else if err != nil {
		return v, err
	}
	return resolved, nil
}

// secrets are texts, in lower case since services fold the case of names, that make a secret of whatever holds them.
type secrets []string

func secretsOf(in *state.Stack, req provider.Request) (all secrets) {
	all.add(req.Inputs)
	if all.add(req.PriorInputs); all != nil { // an input may be longer than the secret in it
		for _, p := range in.Parameters {
			all.add(p.Value)
			all.add(p.Resolved)
		}
	}
	all.add(req.PriorOutputs)
	return all
}

func (all *secrets) add(v value.Value) {
	if !v.HasSecret() {
		return
	} else if text := v.Text(); text != "" {
		*all = append(*all, strings.ToLower(text))
	}
	for member := range v.Values() {
		all.add(member)
	}
}

func (all secrets) within(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(all, func(secret string) bool { return strings.Contains(text, secret) })
}

// mark returns v with the secret mark on each part that holds one of the secrets.
func (all secrets) mark(v value.Value) value.Value {
	if len(all) == 0 {
		return v
	} else if all.within(v.Text()) {
		return v.Secret()
	}
	return v.Rewrite(func(_ string, member value.Value) value.Value { return all.mark(member) })
}

func (all secrets) id(physicalID string) value.Value {
	if physicalID == "" {
		return value.Value{}
	}
	return all.mark(value.String(physicalID))
}

// markAttributes marks the outputs that the type holds to be secret.
func (c *config) markAttributes(kind string, outputs value.Value) value.Value {
	t := c.facts(kind)
	return outputs.Rewrite(func(name string, v value.Value) value.Value {
		if a, _ := t.Attribute(name); a.Secret {
			return v.Secret()
		}
		return v
	})
}
