package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/cfnset/cfnset/bench/internal/worker"
)

// contender is something to time.
type contender struct {
	name string
	run  func(worker.Request) worker.Answer
}

// libraries returns contenders that go from bytes to a result in a process that stays up until this one ends.
func libraries(bin string) ([]contender, error) {
	if err := build(bin, ".", "./cfnset", "./rain"); err != nil {
		return nil, err
	}
	cfnset, cfnsetErr := serve("cfnset", filepath.Join(bin, "cfnset"), fmt.Sprint("-edit=", *edit))
	rain, rainErr := serve("rain", filepath.Join(bin, "rain"))
	cdk, cdkErr := serve("cdk", "node", "cdk.js")
	return []contender{cfnset, rain, cdk}, errors.Join(cfnsetErr, rainErr, cdkErr)
}

func serve(name, program string, args ...string) (contender, error) {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	requests, inErr := cmd.StdinPipe()
	answers, outErr := cmd.StdoutPipe()
	replies := json.NewDecoder(answers)
	return contender{name, func(req worker.Request) (a worker.Answer) {
		if err := errors.Join(json.NewEncoder(requests).Encode(req), replies.Decode(&a)); err != nil {
			a.Error = err.Error()
		}
		return a
	}}, errors.Join(inErr, outErr, cmd.Start())
}

// commands returns contenders that start a process for each run.
func commands(bin string) ([]contender, error) {
	cold := func(name, program string, args ...string) contender {
		return contender{name, func(req worker.Request) worker.Answer {
			return worker.Measure(req, func() error { return exec.Command(program, append(args, req.Paths[:]...)...).Run() })
		}}
	}
	return []contender{
		cold("cfnset", filepath.Join(bin, "cfnset"), "plan"), cold("cdk", "node", "cdk.js", "--once"),
	}, build(bin, "..", "./examples/cfnset")
}

func build(bin, module string, packages ...string) error {
	if out, err := exec.Command("go", append([]string{"build", "-C", module, "-o", bin}, packages...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
}
