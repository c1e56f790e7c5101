package main

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
)

func TestGate(t *testing.T) {
	for _, tc := range []struct {
		after, says string
		want        error
	}{
		{"larger.yaml", "Size", nil},
		{"renamed.yaml", "data-loss", errBlocked},
		{"unencrypted.yaml", "Scratch is not encrypted", errBlocked},
		{"missing.yaml", "", fs.ErrNotExist},
	} {
		var out strings.Builder
		err := run(t.Context(), &out, []string{"testdata/before.yaml", "testdata/" + tc.after})
		if !errors.Is(err, tc.want) || !strings.Contains(out.String(), tc.says) {
			t.Errorf("%s: got %v, want %v and %q in:\n%s", tc.after, err, tc.want, tc.says, &out)
		}
	}
}
