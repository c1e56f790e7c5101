// Command rain is the benchmark's worker for rain, which compares text and evaluates nothing.
package main

import (
	"errors"

	"github.com/aws-cloudformation/rain/cft/diff"
	"github.com/aws-cloudformation/rain/cft/parse"

	"github.com/cfnset/cfnset/bench/internal/worker"
)

func main() {
	worker.Serve(func(old, next []byte) error {
		before, beforeErr := parse.String(string(old))
		after, afterErr := parse.String(string(next))
		if err := errors.Join(beforeErr, afterErr); err != nil {
			return err
		}
		_ = diff.New(before, after).Mode()
		return nil
	})
}
