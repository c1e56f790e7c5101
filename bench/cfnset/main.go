// Command cfnset is the benchmark's worker for this library: from bytes to a plan, with nothing kept between runs.
package main

import (
	"context"
	"errors"

	"github.com/cfnset/cfnset/bench/internal/worker"
	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
)

func main() {
	worker.Serve(func(old, next []byte) error {
		before, beforeErr := template.Parse("before", old)
		after, afterErr := template.Parse("after", next)
		if err := errors.Join(beforeErr, afterErr); err != nil {
			return err
		}
		_, err := describe.Diff(context.Background(), before, after)
		return err
	})
}
