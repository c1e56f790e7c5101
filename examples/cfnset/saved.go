package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/describe/planfile"
)

// savePlan writes the plan to the file that --out names, if it names one.
func (a *app) savePlan(ctx context.Context, plan *describe.Plan) error {
	if a.out == "" {
		return nil
	}
	if info, err := os.Stat(a.out); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("--out: %s is not a regular file", a.out)
	}
	// A slip such as "plan --out before.yaml after.yaml" must not cost a template.
	if old, err := readFile(a.out); err == nil && len(old) > 0 {
		if _, err := planfile.Unmarshal(ctx, old, nil); errors.Is(err, planfile.ErrNotAPlan) {
			return fmt.Errorf("--out: %s exists and is not a saved plan, so it is left alone", a.out)
		}
	}
	data, err := planfile.Marshal(ctx, plan, a.sealer())
	if err != nil {
		return err
	}
	if err := writeFile(realPath(a.out), data, os.Rename); err != nil {
		return fmt.Errorf("--out: %s was not written: %w", a.out, err)
	}
	return nil
}

// planLimit ends the reading of an endless file. A plan holds both sides, expanded, so it outgrows any template.
const planLimit = 1 << 30

func (a *app) loadPlan(ctx context.Context, name string) (*describe.Plan, error) {
	data, err := readUpTo(name, planLimit)
	if err == nil && len(data) == planLimit {
		err = fmt.Errorf("%s: a saved plan must be smaller than %d MiB", name, planLimit>>20)
	}
	if err != nil {
		return nil, err
	}
	plan, err := planfile.Unmarshal(ctx, data, a.sealer())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return plan, nil
}
