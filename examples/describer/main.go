// Command describer is a visitor over the tree that lists each property whose value an edit changes, and why.
package main

import (
	"context"
	_ "embed" // for the templates
	"errors"
	"fmt"
	"log"

	"github.com/cfnset/cfnset/changeset"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/preproc"
)

type describer struct {
	changeset.Defaults
	ctx   context.Context
	sides preproc.Sides
}

func (d describer) VisitResource(r *changeset.Resource) bool {
	if r.Change() == changeset.Created || r.Change() == changeset.Removed {
		fmt.Println(r.Name(), "is", r.Change())
		return false
	}
	return true // even if its text is unchanged, since a parameter that it reads may not be
}

func (d describer) VisitProperty(p *changeset.Property) bool {
	before, after := d.sides.Values(d.ctx, p)
	if !value.Equal(before, after) {
		fmt.Printf("%v goes from %v to %v\n", p.Scope(), before, after)
		for _, cause := range after.AllCauses() {
			fmt.Printf("  because of the %s %s, at %v\n", cause.Kind, cause.Name, cause.Pos)
		}
	}
	return false
}

var (
	//go:embed before.yaml
	beforeText []byte
	//go:embed after.yaml
	afterText []byte
)

func main() {
	ctx := context.Background()
	before, beforeErr := template.Parse("before.yaml", beforeText)
	after, afterErr := template.Parse("after.yaml", afterText)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		log.Fatal(template.Explain(err))
	}
	sides := preproc.Compare(ctx, before, after, preproc.Config{})
	changeset.Walk(describer{ctx: ctx, sides: sides}, sides.Tree())
}
