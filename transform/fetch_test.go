package transform_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform"
)

// location reads each * as an unknown part.
func location(text string) value.Value {
	var parts []value.Value
	for _, known := range strings.Split(text, "*") {
		parts = append(parts, value.Unknown(value.Origin{Kind: value.OriginParameter, Name: "P"}), value.String(known))
	}
	return value.Concat(parts[1:]...)
}

func TestFiles(t *testing.T) {
	link := func(target string) *fstest.MapFile {
		return &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	files := transform.Files{
		FS: fstest.MapFS{
			"app/a.yaml": {}, "lib/a.yaml": {}, "lib/net/v pc.yaml": {}, "old/a.yaml": {},
			"app/in": link("../lib"), "app/up": link("../../lib"), "app/abs": link("/lib"), "app/loop": link("loop"),
		},
		Prefixes: map[string]string{"s3://art/": "lib", "s3://art/v1/": "old", "https://example.com/x": "old"},
	}
	for text, want := range map[string]string{
		"./a.yaml":      "app/a.yaml",
		`..\lib\a.yaml`: "lib/a.yaml",
		"in/a.yaml":     "lib/a.yaml",

		"s3://art/a.yaml":              "lib/a.yaml",
		"s3://art/v1/a.yaml":           "old/a.yaml",
		"https://example.com/x/a.yaml": "old/a.yaml",

		"https://art.s3.eu-west-1.amazonaws.com/net/v%20pc.yaml?versionId=1": "lib/net/v pc.yaml",
		"https://s3.amazonaws.com/art/a.yaml":                                "lib/a.yaml",
		"https://*.s3.*.amazonaws.com/*net/v pc.yaml":                        "lib/net/v pc.yaml",

		"s3://*/v1/a.yaml": "old/a.yaml",
		"*/net/v pc.yaml":  "lib/net/v pc.yaml",

		// These cannot be reached.
		"*/a.yaml": "", "*": "", "s3://art/*": "", "s3://other/a.yaml": "", "gone.yaml": "", ".": "",
		"../../app/a.yaml": "", "/app/a.yaml": "", "s3://art/../app/a.yaml": "", "https://example.com/x/%2e%2e/app/a.yaml": "",
		"up/a.yaml": "", "abs/a.yaml": "", "loop": "",
	} {
		got, _, err := files.Fetch(t.Context(), "app/t.yaml", location(text))
		if got != want || errors.Is(err, transform.ErrUnreachable) != (want == "") {
			t.Errorf("%s gave %q, %v; want %q", text, got, err, want)
		}
	}
	_, _, err := files.Fetch(t.Context(), "t", value.String("hunter2").Secret())
	if err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("a secret location gave %v", err)
	}
}
