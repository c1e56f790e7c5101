package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/aws-cloudformation/rain/cft/diff"
	"github.com/aws-cloudformation/rain/cft/parse"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/describe"
)

func timed(name string, do func(pair) error) contender {
	return contender{name, func(p pair) (time.Duration, error) {
		start := time.Now()
		err := do(p)
		return time.Since(start), err
	}}
}

// libraries returns contenders that go from bytes to a result within a process that stays up.
func libraries() (_ []contender, stop func(), _ error) {
	node := exec.Command("node", "cdk.js")
	node.Stderr = os.Stderr
	requests, inErr := node.StdinPipe()
	answers, outErr := node.StdoutPipe()
	if err := errors.Join(inErr, outErr, node.Start()); err != nil {
		return nil, nil, err
	}
	cdk := contender{"cdk", func(p pair) (took time.Duration, err error) {
		if err = json.NewEncoder(requests).Encode(p.paths); err == nil {
			_, err = fmt.Fscanln(answers, &took)
		}
		return took, err
	}}
	stop = func() { _ = errors.Join(requests.Close(), node.Wait()) }
	return []contender{timed("cfnset", cfnset), timed("rain", rain), cdk}, stop, nil
}

func cfnset(p pair) error {
	before, beforeErr := template.Parse(p.paths[0], p.data[0])
	after, afterErr := template.Parse(p.paths[1], p.data[1])
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return err
	}
	_, err := describe.Diff(context.Background(), before, after)
	return err
}

func rain(p pair) error {
	before, beforeErr := parse.String(string(p.data[0]))
	after, afterErr := parse.String(string(p.data[1]))
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return err
	}
	_ = diff.New(before, after).Mode()
	return nil
}

// processes returns contenders that start a process for each pair.
func processes() (_ []contender, stop func(), _ error) {
	dir, err := os.MkdirTemp("", "cfnset-bench")
	if err != nil {
		return nil, nil, err
	}
	command := filepath.Join(dir, "cfnset")
	if out, err := exec.Command("go", "build", "-C", "..", "-o", command, "./examples/cfnset").CombinedOutput(); err != nil {
		return nil, nil, fmt.Errorf("%w: %s", err, out)
	}
	return []contender{
		timed("cfnset", func(p pair) error { return exec.Command(command, "plan", p.paths[0], p.paths[1]).Run() }),
		timed("cdk", func(p pair) error { return exec.Command("node", "cdk.js", "--once", p.paths[0], p.paths[1]).Run() }),
	}, func() { _ = os.RemoveAll(dir) }, nil
}
