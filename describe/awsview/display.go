package awsview

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

// display writes values as AWS does.
type display struct {
	reveal bool
	// spliced holds the partly known strings that AWS shows in part. Any other unknown is one word as a whole.
	spliced map[string]bool
}

func (o Options) text(v value.Value) string { return display{reveal: o.Reveal}.text(v) }

// text returns a scalar as it is, and anything else as JSON.
func (d display) text(v value.Value) string {
	if v = d.plain(v); v.IsScalar() {
		return v.Text()
	}
	return string(v.AppendJSON(nil))
}

// plain returns v with every scalar a string, and with nothing unknown or secret.
func (d display) plain(v value.Value) value.Value {
	switch kind := v.Kind(); {
	case v.IsSecret() && !d.reveal:
		return value.String(value.Mask)
	case kind == value.KindUnknown:
		if text := splice(v); d.spliced[text] && (d.reveal || !v.HasSecret()) {
			return value.String(text)
		}
		return value.String(KnownAfterApply)
	case v.IsScalar() && (kind != value.KindString || v.IsSecret()):
		return value.String(v.Text())
	}
	return v.Rewrite(func(_ string, member value.Value) value.Value { return d.plain(member) }).Reveal()
}

func splice(v value.Value) string {
	var text strings.Builder
	for _, part := range v.Parts() {
		if part.Known() {
			text.WriteString(part.Text())
		} else {
			text.WriteString(KnownAfterApply)
		}
	}
	return text.String()
}

// isPending reports whether v waits for something that the view holds to be known only after the update.
func isPending(v value.Value) bool {
	return slices.ContainsFunc(v.Waits(), func(o value.Origin) bool {
		return o.Kind == value.OriginResource && o.Age != value.Steady
	})
}

// showing returns the display for one side of a resource, and warns of what AWS cannot evaluate in it.
func (l *listing) showing(side *preproc.Evaluator, r *preproc.Resource) display {
	d := display{reveal: l.Reveal}
	for _, risk := range r.Risks {
		missing, ok := errors.AsType[*preproc.LookupError](risk)
		if ok && missing.Query.Kind == intrinsic.QueryExport && errors.Is(missing, preproc.ErrNotFound) {
			l.warn(r, "No export named "+risk.Subject)
		}
	}
	if r.Properties.Known() && r.Metadata.Known() {
		return d
	}
	d.spliced = map[string]bool{}
	eval := func(expr value.Value) value.Value {
		v, _ := side.Eval(l.ctx, expr, nil) // the plan has reported any fault
		return v
	}
	eachCall(side, r.Source, func(name string, call value.Value) {
		switch second := call.Get(name).Index(1); {
		case name == "Fn::Sub" && eval(second).Known(): // an unknown that comes through the variables hides the whole
			if text := splice(eval(call)); text != "" {
				d.spliced[text] = true
			}
		case name == "Fn::Join" && second.Kind() == value.KindMap: // AWS takes an unknown list for a string
			if list := eval(second); list.Kind() == value.KindUnknown && isPending(list) {
				l.warn(r, usages[name])
			}
		}
	})
	return d
}

// eachCall visits what may be the function calls in an expression, but for those in branches that are not taken.
func eachCall(side *preproc.Evaluator, expr value.Value, visit func(name string, call value.Value)) {
	if call := expr.Field(0); expr.Len() == 1 && call.Key == "Fn::If" {
		if truth, known := side.Condition(call.Value.Index(0).Text()).Bool(); known {
			branch := call.Value.Index(2)
			if truth {
				branch = call.Value.Index(1)
			}
			eachCall(side, branch, visit)
			return
		}
	} else if expr.Len() == 1 {
		visit(call.Key, expr)
	}
	for member := range expr.Values() {
		eachCall(side, member, visit)
	}
}

func (l *listing) warn(r *preproc.Resource, problem string) {
	if l.warning == "" {
		l.warning = fmt.Sprintf("[WARN] --include-property-values option can return incomplete ChangeSet data because: "+
			"ChangeSet creation failed for resource [%s] because: %s", r.LogicalID, problem)
	}
}

// document returns what a context shows of a resource.
func document(r *preproc.Resource) value.Value {
	return value.Map(
		value.Field{Key: properties, Value: orEmpty(r.Properties)},
		value.Field{Key: "Metadata", Value: r.Metadata},
		value.Field{Key: "CreationPolicy", Value: r.CreationPolicy},
		value.Field{Key: "UpdatePolicy", Value: r.UpdatePolicy},
		value.Field{Key: "UpdateReplacePolicy", Value: r.UpdateReplacePolicy},
		value.Field{Key: "DeletionPolicy", Value: r.DeletionPolicy},
	)
}

func orEmpty(v value.Value) value.Value {
	if !v.Exists() {
		return value.Map()
	}
	return v
}

// alongside replaces v, and then each of its members, by what f makes of it and of what stands in its place in other.
func alongside(v, other value.Value, f func(v, other value.Value) value.Value) value.Value {
	if v = f(v, other); other.Len() == 0 {
		return v
	}
	index := -1
	return v.Rewrite(func(key string, member value.Value) value.Value {
		if index++; v.Kind() == value.KindList {
			key = strconv.Itoa(index)
		}
		return alongside(member, other.Find(key), f)
	})
}

// hideAlike marks as secret what is so on the other side, since it may well be the same text.
func hideAlike(v, other value.Value) value.Value {
	if !other.HasSecret() {
		return v
	}
	return alongside(v, other, func(v, other value.Value) value.Value {
		if other.IsSecret() || other.HasSecret() && other.Kind() != v.Kind() {
			return v.Secret()
		}
		return v
	})
}

func (o Options) parameters(t *template.Template, bound []preproc.Parameter) (all []Parameter) {
	noEcho := preproc.NoEcho(t)
	for _, p := range bound {
		show := func(v value.Value) *string {
			switch {
			case v.Exists() && slices.Contains(noEcho, p.Name):
				return new(value.Mask)
			case !v.Exists() || !v.Known() && !isPending(v):
				return nil
			}
			return new(o.text(v))
		}
		all = append(all, Parameter{ParameterKey: p.Name, ParameterValue: show(p.Input), ResolvedValue: show(p.Resolved)})
	}
	return all
}

func tags(byKey map[string]string) []Tag {
	all := make([]Tag, 0, len(byKey))
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		all = append(all, Tag{key, byKey[key]})
	}
	return all
}
