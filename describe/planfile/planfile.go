// Package planfile saves a plan, so that it can be reviewed now and applied later.
//
// The file is versioned JSON that holds all that showing and applying the plan take: the templates after transforms,
// the state that it starts from, and the answers to its look-ups. Secrets are sealed. docs/saved-plans.md describes it.
package planfile

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/internal/codec"
	"github.com/cfnset/cfnset/intrinsic"
)

// FormatVersion is the version of the format that Marshal writes.
const FormatVersion = 1

const formatName = "cfnset-plan"

// The reasons why a file cannot be read, for errors.Is. It is execute.Apply that refuses a stale plan.
var (
	ErrNotAPlan    = errors.New("the file is not a saved plan")
	ErrDamaged     = errors.New("the saved plan is damaged")
	ErrNewerFormat = errors.New("the plan was saved by a newer version of cfnset")
)

type envelope struct {
	Format   string         `json:"format"`
	Version  int            `json:"format_version"`
	Checksum string         `json:"checksum"`
	Plan     jsontext.Value `json:"plan"`
}

func checksum(body []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(body)) }

// Marshal returns the file of a plan. If it has secrets and sealer is nil, the error wraps [state.ErrNoKey].
func Marshal(ctx context.Context, plan *describe.Plan, sealer state.Sealer) ([]byte, error) {
	if plan == nil || plan.Root == nil {
		return nil, errors.New("there is no plan to save")
	}
	body, err := codec.Marshal(ctx, newWriter(ctx).plan(plan), sealer)
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, `{"format":%q,"format_version":%d,"checksum":%q,"plan":%s}`+"\n",
		formatName, FormatVersion, checksum(body), body), nil
}

// Option changes how a plan is read.
type Option func(*reader)

// WithFunctions gives the plan the caller's own intrinsic functions, which no file can hold.
func WithFunctions(f *intrinsic.Registry) Option { return func(r *reader) { r.functions = f } }

// Unmarshal reads what Marshal wrote. If the sealer is nil or lacks the key, each secret is an unknown of the kind
// [state.OriginSealed]: the plan can still be shown, and execute.Apply refuses it if it needs one of them.
func Unmarshal(ctx context.Context, data []byte, sealer state.Sealer, opts ...Option) (*describe.Plan, error) {
	body, err := unwrap(data)
	if err != nil {
		return nil, err
	}
	r := &reader{ctx: ctx}
	for _, opt := range opts {
		opt(r)
	}
	var saved plan
	if err := codec.Unmarshal(ctx, body, &saved, sealer); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	p := r.plan(&saved)
	if r.err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, r.err)
	}
	return p, nil
}

// unwrap checks a file's version and checksum, and returns the plan in it.
func unwrap(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	var e envelope
	if err == nil {
		err = json.Unmarshal(data, &e)
	}
	switch {
	case e.Format != formatName:
		return nil, ErrNotAPlan
	case e.Version > FormatVersion:
		return nil, fmt.Errorf("%w: it has format %d, and this one reads %d", ErrNewerFormat, e.Version, FormatVersion)
	case err != nil:
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	case e.Version < 1:
		return nil, fmt.Errorf("%w: it has no format_version", ErrDamaged)
	}
	if bytes.ContainsAny(e.Plan, "\n\r") { // it was indented for reading
		err = e.Plan.Compact()
	}
	if err != nil || checksum(e.Plan) != e.Checksum {
		return nil, fmt.Errorf("%w: its checksum does not match", ErrDamaged)
	}
	return e.Plan, nil
}
