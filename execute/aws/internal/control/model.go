package control

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/internal/props"
	"github.com/cfnset/cfnset/execute/provider"
)

// convert gives each scalar the type that its shape asks for, and drops nulls. CloudFormation does so for a template,
// and Cloud Control does not. What does not fit is left for the service to refuse in its own words.
func convert(v value.Value, shape *schema.Shape) value.Value {
	kind := schema.ShapeAny
	if shape != nil {
		kind = shape.Kind
	}
	switch {
	case !props.IsSet(v):
		return value.Value{}
	case kind == schema.ShapeString:
		return asText(v)
	case !v.IsScalar():
		return v.Rewrite(func(key string, member value.Value) value.Value { return convert(member, shape.Child(key)) })
	case kind == schema.ShapeBoolean:
		if b, ok := value.String(strings.ToLower(v.Text())).Bool(); ok {
			return value.Bool(b)
		}
	case kind == schema.ShapeInteger, kind == schema.ShapeNumber:
		if n, err := strconv.ParseInt(v.Text(), 10, 64); err == nil {
			return value.Int(n)
		} else if f, ok := v.Float(); ok {
			return value.Float(f)
		}
	}
	return v
}

func asText(v value.Value) value.Value {
	if v.IsScalar() {
		return value.String(v.Text())
	}
	return value.String(*document(v))
}

// desired returns properties in the form that Cloud Control takes, with the stack's tags.
func (k *kind) desired(inputs value.Value, stackTags map[string]string) value.Value {
	v := convert(cmp.Or(inputs, value.Map()).Reveal(), k.Shape())
	return k.tagged(v.Rewrite(k.asDeclared), stackTags)
}

// asDeclared gives a JSON document the form that the registry names first, since some handlers take only that one.
func (k *kind) asDeclared(property string, v value.Value) value.Value {
	if shape := k.Properties[property]; shape != nil && shape.Kind != schema.ShapeDocument {
		return v
	}
	switch declared := k.declared(property).Get("type"); cmp.Or(declared.Index(0), declared).Text() {
	case "string":
		return asText(v)
	case "object":
		if parsed, err := value.ParseJSON([]byte(v.Text())); err == nil {
			return parsed
		}
	}
	return v
}

// result returns the ids and attributes in a model. An attribute that repeats a property takes it from echoed.
func (k *kind) result(req provider.Request, id string, model, echoed value.Value) provider.Result {
	var outputs []value.Field
	for _, a := range k.attributes(req) {
		v := cmp.Or(dotted(model, a.Name), model.Get(a.Property))
		if given := cmp.Or(echoed.Get(a.Property), req.Inputs.Get(a.Property)); props.IsSet(given) {
			v = given
		}
		if v.IsScalar() && !v.IsSecret() {
			v = value.String(v.Text())
		}
		if v.Exists() && a.Secret {
			v = v.Secret()
		}
		outputs = append(outputs, value.Field{Key: a.Name, Value: v})
	}
	return provider.Result{PhysicalID: id, Ref: k.ref(id, model, req.Inputs), Outputs: value.Map(outputs...)}
}

// attributes returns the table's attributes, and those that the template reads besides.
func (k *kind) attributes(req provider.Request) []schema.Attribute {
	all := slices.Clip(k.Attributes)
	for _, name := range req.Attributes {
		if a, listed := k.Attribute(name); !listed {
			all = append(all, a)
		}
	}
	return all
}

// ref returns what Ref gives, which is not always the identifier.
func (k *kind) ref(id string, model, inputs value.Value) value.Value {
	var parts []string
	idParts := strings.Split(id, "|")
	for _, name := range k.Ref {
		text := cmp.Or(dotted(inputs, name).Text(), dotted(model, name).Text())
		if i := slices.Index(k.Identifier, name); i >= 0 && len(idParts) == len(k.Identifier) {
			text = idParts[i]
		} else if len(k.Ref) > 1 && name != k.NameProperty && k.HasProperty(name) && !props.IsSet(inputs.Get(name)) {
			continue // the model has the default, which Ref leaves out
		}
		if text != "" {
			parts = append(parts, text)
		}
	}
	return value.String(cmp.Or(strings.Join(parts, "|"), id))
}

// properties returns what a template could say of the model.
func (k *kind) properties(req provider.Request, model value.Value) value.Value {
	v := props.Without(model, slices.Concat(k.ReadOnly, k.WriteOnly)...)
	own := k.tags(req.Inputs)
	v = k.withTags(v, slices.DeleteFunc(k.tags(v), func(t tag) bool {
		_, inherited := req.StackTags[t.key]
		return t.reserved() || inherited && !own.has(t.key)
	}))
	return k.MarkSecrets(v)
}
