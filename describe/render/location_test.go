package render_test

import (
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/render"
)

func TestALongLocationStaysInOnePiece(t *testing.T) {
	name := strings.Repeat("folder/", 15) + "stack.yaml"
	bucket := func(suffix string) *template.Template {
		tmpl, err := template.Parse(name, []byte("Resources:\n  B:\n    Type: AWS::S3::Bucket\n    Properties: {BucketName: "+suffix+"}"))
		if err != nil {
			t.Fatal(err)
		}
		return tmpl
	}
	plan, err := describe.Diff(t.Context(), bucket("a"), bucket("b"))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := render.Text(&out, plan); err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(out.String(), name+":4"); n != 2 {
		t.Errorf("the change and its warning name the line %d times in:\n%s", n, &out)
	}
}
