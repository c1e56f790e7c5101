package preproc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
)

// ErrDynamicReference is a {{resolve:...}} that is malformed or names a key that its secret lacks.
var ErrDynamicReference = fmt.Errorf("%w: invalid dynamic reference", intrinsic.ErrOutOfRange)

var referencePattern = regexp.MustCompile(`\{\{resolve:(ssm|ssm-secure|secretsmanager):(.*?)\}\}`)

func parseReference(service, body string, secret bool) (r intrinsic.Query, ok bool) {
	r.Kind, r.Secret = intrinsic.QueryKind(service), secret
	segments := strings.Split(body, ":")
	nameLength := 1
	if strings.HasPrefix(body, "arn:") {
		nameLength = 6 // arn:partition:ssm:region:account:parameter/name
		if r.Kind == intrinsic.QuerySecret {
			nameLength = 7 // ...:secret:name
		}
	}
	if len(segments) < nameLength {
		return r, false
	}
	r.Name = strings.Join(segments[:nameLength], ":")
	rest := append(segments[nameLength:], "", "", "", "")
	if r.Kind != intrinsic.QuerySecret {
		r.Detail = rest[0]
		return r, r.Name != "" && len(segments) <= nameLength+1 && strings.Trim(r.Detail, "0123456789") == ""
	}
	r.Key, r.Detail, r.Version = rest[1], rest[2], rest[3]
	return r, r.Name != "" && len(segments) <= nameLength+4 && (rest[0] == "" || rest[0] == "SecretString") &&
		(r.Detail == "" || r.Version == "")
}

// reporter is told of each error, nil ones too, and of the text that the reference stands in.
type reporter func(err error, text value.Value)

// replaceReferences replaces each dynamic reference in v by resolve's answer, and keeps it if that is absent.
func replaceReferences(v value.Value, resolve func(intrinsic.Query) (value.Value, error), report reporter) value.Value {
	if !v.Holds(value.References) {
		return v
	} else if v.Len() > 0 {
		return v.Rewrite(func(_ string, m value.Value) value.Value { return replaceReferences(m, resolve, report) })
	}
	hasReference := func(part value.Value) bool { return strings.Contains(part.Text(), value.ReferenceStart) }
	if parts := v.Parts(); slices.ContainsFunc(parts, hasReference) {
		for i, part := range parts { // those that lie wholly between unknowns need not wait for them
			parts[i] = replaceReferences(part, resolve, report)
		}
		return value.Concat(parts...).Because(v.Causes()...)
	}
	text := v.Text()
	if !strings.Contains(text, value.ReferenceStart) {
		return v
	}
	var parts []value.Value
	done := 0
	for _, m := range referencePattern.FindAllStringSubmatchIndex(text, -1) {
		r, ok := parseReference(text[m[2]:m[3]], text[m[4]:m[5]], v.IsSecret())
		if !ok {
			written := value.Mask
			if !v.IsSecret() {
				written = text[m[0]:m[1]]
			}
			report(&template.Diagnostic{
				Kind: ErrDynamicReference, Message: "the dynamic reference " + written + " is malformed",
			}, v)
			continue
		}
		answer, err := resolve(r)
		if report(err, v); answer.Exists() {
			parts, done = append(parts, value.String(text[done:m[0]]), asInput(answer)), m[1]
		}
	}
	if parts == nil {
		return v
	}
	result := value.Concat(append(parts, value.String(text[done:]))...).Because(v.Causes()...)
	if v.IsSecret() {
		return result.Secret()
	}
	return result
}

// evalFully evaluates expr, and then the ssm references in the result. Secure references stay text.
func (f *frame) evalFully(expr value.Value) value.Value {
	v := f.Eval(expr)
	if f.liveness == dormant {
		return v
	}
	return replaceReferences(f.readRewritten(v), func(r intrinsic.Query) (value.Value, error) {
		if r.Kind != intrinsic.QuerySSM {
			return value.Value{}, nil
		}
		answer, err := f.Lookup(r)
		return answer, errors.Join(err, f.Spend(1, len(answer.Text())))
	}, func(err error, text value.Value) {
		if err != nil && len(f.Faults) < maxFindings {
			f.report(err, cmp.Or(writtenAs(text, expr), expr), "")
		}
	})
}

// writtenAs finds the text within expr or, if it was put together, the piece that its first reference starts in.
func writtenAs(text, expr value.Value) value.Value {
	if _, literal := pathTo(text, expr); literal {
		return text
	}
	_, rest, _ := strings.Cut(text.Text(), value.ReferenceStart)
	var search func(value.Value) value.Value
	search = func(v value.Value) value.Value {
		_, start, ok := strings.Cut(v.Text(), value.ReferenceStart)
		if fixed, _, _ := strings.Cut(start, "${"); ok && strings.HasPrefix(rest, fixed) {
			return v
		}
		for member := range v.Values() {
			if found := search(member); found.Exists() {
				return found
			}
		}
		return value.Value{}
	}
	return search(expr)
}

// ResolveSecrets returns v with its ssm-secure and secretsmanager references replaced by what they stand for, marked
// secret. The result is for one provider call, and should not be kept.
func ResolveSecrets(ctx context.Context, v value.Value, l Lookup) (value.Value, error) {
	var errs []error
	v = replaceReferences(v, func(r intrinsic.Query) (value.Value, error) {
		if r.Kind == intrinsic.QuerySSM {
			return value.Value{}, nil
		}
		answer, err := ask(ctx, l, r, true)
		if err != nil || r.Key == "" {
			return answer.Secret(), err
		}
		document, _ := value.ParseJSON([]byte(answer.Text())) // its error could quote the secret
		member := document.Get(r.Key)
		switch {
		case !member.Exists():
			return member, &template.Diagnostic{
				Kind: ErrDynamicReference, Message: r.String() + " is not a JSON object with the key that is asked for",
			}
		case !member.IsScalar():
			member = value.String(string(member.AppendJSON(nil)))
		}
		return member.Secret(), nil
	}, func(err error, _ value.Value) { errs = append(errs, err) })
	return v, errors.Join(errs...)
}
