package main

import (
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/template"
)

func FuzzParameterFile(f *testing.F) {
	for _, seed := range []string{
		`[{"ParameterKey": "A", "ParameterValue": "x"}, {"ParameterKey": "B", "UsePreviousValue": true}, "C=x"]`,
		`{"Parameters": {"A": ["x", 1]}, "Tags": {"k": "v"}, "StackPolicy": {}}`,
		"A: x\nB: {c: x}\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := template.ParseValue("params", []byte(text))
		if err != nil {
			return
		}
		in := inputs{values: map[string]string{}}
		for _, d := range template.Diagnostics(in.read(file)) {
			if !strings.HasPrefix(d.Error(), "params") && d.Pos.Line > 0 {
				t.Errorf("the error does not name the file: %v", d)
			}
		}
	})
}
