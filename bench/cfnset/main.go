// Command cfnset is the benchmark's worker for this library: from bytes to a plan, with nothing kept between runs.
package main

import (
	"context"
	"errors"
	"flag"

	"github.com/cfnset/cfnset/bench/internal/worker"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
)

func main() {
	edit := flag.Bool("edit", false, "read the after side with ParseEdit")
	flag.Parse()
	worker.Serve(func(old, next []byte) error {
		before, beforeErr := template.Parse("before", old)
		parse := template.Parse
		if *edit {
			parse = before.ParseEdit
		}
		after, afterErr := parse("after", next)
		if err := errors.Join(beforeErr, afterErr); err != nil {
			return err
		}
		_, err := describe.Diff(context.Background(), before, after)
		return err
	})
}
