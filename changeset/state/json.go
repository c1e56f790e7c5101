package state

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/cfnset/cfnset/internal/codec"
)

// FormatVersion is the version of the JSON that Marshal writes. docs/state-format.md describes it.
const FormatVersion = 1

// The reasons why stored state cannot be read, for errors.Is.
var (
	ErrDamaged     = errors.New("the state is damaged")
	ErrNewerFormat = errors.New("the state was written by a newer version of cfnset")
)

type file struct {
	Version int    `json:"format_version"`
	Stack   *Stack `json:"stack"`
}

// Marshal returns s as JSON, with its secrets sealed. If it has any and sealer is nil, the error wraps [ErrNoKey].
func Marshal(ctx context.Context, s *Stack, sealer Sealer) ([]byte, error) {
	return codec.Marshal(ctx, &file{FormatVersion, s}, sealer)
}

// Unmarshal reads what Marshal wrote. The sealer may be nil: see [OriginSealed].
func Unmarshal(ctx context.Context, data []byte, sealer Sealer) (*Stack, error) {
	var f file
	err := codec.Unmarshal(ctx, data, &f, sealer)
	if err != nil { // a newer format may not fit these types at all
		var head struct {
			Version int `json:"format_version"`
		}
		if json.Unmarshal(data, &head) == nil {
			f.Version = head.Version
		}
	}
	switch {
	case f.Version > FormatVersion:
		return nil, fmt.Errorf("%w: it has format %d, and this one reads %d", ErrNewerFormat, f.Version, FormatVersion)
	case err == nil && f.Version < 1:
		err = errors.New("it has no format_version")
	case err == nil:
		err = f.Stack.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return f.Stack, nil
}

// Check returns an error if s lacks what every stored stack has, or lists a resource twice.
func (s *Stack) Check() error {
	if s == nil || s.Name == "" || s.Status == "" {
		return errors.New("a stack lacks its name or status")
	}
	seen := make(map[string]bool, len(s.Resources))
	for i, r := range slices.Concat(s.Resources, s.Deposed) {
		if r == nil || r.LogicalID == "" || r.Type == "" {
			return fmt.Errorf("a resource of stack %s lacks its logical id or type", s.Name)
		}
		if i < len(s.Resources) && seen[r.LogicalID] {
			return fmt.Errorf("stack %s lists %s twice", s.Name, r.LogicalID)
		}
		if seen[r.LogicalID] = true; r.Child != nil {
			if err := r.Child.Check(); err != nil {
				return err
			}
		}
	}
	if s.Stable != nil {
		return s.Stable.Check()
	}
	return nil
}
