package stacktest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
	"github.com/cfnset/cfnset/transform"
)

// world answers for what lies outside the stack: from the stubs, then the other stacks, then the placeholders.
func (c config) world() preproc.Lookup {
	return preproc.Lookups{
		preproc.Account{Exports: c.exports, SSM: c.ssm, Secrets: c.secrets, Complete: true},
		c.account.lookup(c.id),
		preproc.LookupFunc(placeholder),
	}
}

var (
	publicImage = regexp.MustCompile(`^/aws/service/(ami-|debian/|suse/|.*/(image_id|ami-id)$)`)
	// cdkBootstrap is read by every template that the CDK makes, whose rule asks for version 6 or later.
	cdkBootstrap = regexp.MustCompile(`^/cdk-bootstrap/[^/]+/version$`)
)

// placeholder makes up the answers whose exact text no template can depend on.
func placeholder(_ context.Context, q intrinsic.Query) (value.Value, error) {
	digest := sha256.Sum256([]byte(q.Name + ":" + q.Key))
	secret := value.String(fmt.Sprintf("placeholder%x", digest[:6]))
	switch {
	case q.Kind == intrinsic.QueryZones:
		return zones(q.Name), nil
	case q.Kind == intrinsic.QuerySSM && publicImage.MatchString(q.Name):
		return value.String(fmt.Sprintf("ami-0%x", digest[:8])), nil
	case q.Kind == intrinsic.QuerySSM && cdkBootstrap.MatchString(q.Name):
		return value.String("99"), nil
	case q.Kind == intrinsic.QuerySecret && q.Key != "":
		return value.String(string(value.Map(value.Field{Key: q.Key, Value: secret}).AppendJSON(nil))), nil
	case q.Kind == intrinsic.QuerySecret, q.Kind == intrinsic.QuerySecureSSM:
		return secret, nil
	}
	return value.Value{}, nil
}

// zones gives three, as most regions have, and the six of the default region.
func zones(region string) value.Value {
	letters := "abc"
	if region == "us-east-1" {
		letters = "abcdef"
	}
	var names []string
	for _, letter := range letters {
		names = append(names, region+string(letter))
	}
	return value.Strings(names...)
}

// explain words each mistake in err, with its line of source and the option that would mend it.
func explain(err error) string {
	var lines []string
	for _, d := range template.Diagnostics(err) {
		if lines = append(lines, template.Explain(d)); remedy(d) != "" {
			lines = append(lines, remedy(d))
		}
	}
	return strings.Join(lines, "\n")
}

// remedy names the stub that err is for want of, if any.
func remedy(err error) string {
	d, _ := errors.AsType[*template.Diagnostic](err)
	lookup, _ := errors.AsType[*preproc.LookupError](err)
	macro, _ := errors.AsType[*transform.Error](err)
	switch {
	case lookup != nil:
		return lookupRemedy(lookup.Query)
	case d != nil && errors.Is(err, preproc.ErrMissingParameter):
		return fmt.Sprintf(`add stacktest.WithParameter(%q, "..."), or pass it down if the stack is nested`, d.Subject)
	case macro != nil && errors.Is(err, transform.ErrNotRegistered):
		_, name, _ := strings.Cut(macro.TransformID, "::")
		return fmt.Sprintf("add stacktest.WithMacro(%q, ...)", name)
	case d != nil && errors.Is(err, errRefused):
		return fmt.Sprintf("if AWS accepts this, add stacktest.IgnoreWarning(%q)", d.Subject)
	case errors.Is(err, errNoFile):
		return `put the file beside the template, or add stacktest.WithFolder("s3://bucket/prefix/", "folder")`
	}
	return ""
}

func lookupRemedy(q intrinsic.Query) string {
	name := q.Name
	if q.Secret {
		name = value.Mask
	} else if q.Kind == intrinsic.QuerySSM && q.Detail != "" {
		name += ":" + q.Detail
	}
	switch q.Kind {
	case intrinsic.QueryExport:
		return fmt.Sprintf(`add stacktest.WithExport(%q, "..."), or deploy stacktest.Beside the stack that exports it`, name)
	case intrinsic.QuerySSM:
		return fmt.Sprintf(`add stacktest.WithSSM(%q, "...")`, name)
	case intrinsic.QueryStackOutput:
		return fmt.Sprintf("deploy that stack with stacktest.WithName(%q), and this one stacktest.Beside it", name)
	}
	return ""
}
