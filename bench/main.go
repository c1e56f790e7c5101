// Command bench times cfnset beside its peers, in one run.
//
//	npm install && go run . [-cold | -edit] GROUP...
//
// Each GROUP is a folder of folders that hold a before.* and an after.*. A row gives the medians over its pairs.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/cfnset/cfnset/bench/internal/worker"
)

var (
	cold   = flag.Bool("cold", false, "time whole commands, and not the libraries")
	edit   = flag.Bool("edit", false, "read the after side with ParseEdit, and not with Parse")
	period = flag.Duration("time", time.Second, "how long each contender runs on each pair")
)

func main() {
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(groups []string) error {
	bin, err := os.MkdirTemp("", "cfnset-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(bin) //nolint:errcheck // it is a temporary folder
	start := libraries
	if *cold {
		start = commands
	}
	contenders, err := start(bin)
	for i := 0; err == nil && i < len(groups); i++ {
		err = compare(groups[i], contenders)
	}
	return err
}

// compare prints each contender's median time on the group, and how many times as long as the first it takes.
func compare(group string, contenders []contender) error {
	befores, _ := filepath.Glob(filepath.Join(group, "*", "before.*"))
	times, ratios := make([][]float64, len(contenders)), make([][]float64, len(contenders))
	for _, before := range befores {
		row, err := measure(contenders, before)
		if err != nil {
			log.Printf("%s is left out: %.200v", filepath.Dir(before), err)
		}
		for i, ms := range row {
			times[i], ratios[i] = append(times[i], ms), append(ratios[i], ms/row[0])
		}
	}
	if times[0] == nil {
		return fmt.Errorf("%s has no pair that all can read", group)
	}
	fmt.Printf("%-16s %3d pairs", filepath.Base(group), len(times[0]))
	for i, c := range contenders {
		if fmt.Printf("  %s %8.2f ms", c.name, median(times[i])); i > 0 {
			fmt.Printf(" %5.1fx (least %4.1fx)", median(ratios[i]), slices.Min(ratios[i]))
		}
	}
	fmt.Println()
	return nil
}

// measure returns each contender's median milliseconds on one pair. They take turns, so that a slow spell of the
// machine falls on all of them. The first round only warms up.
func measure(contenders []contender, before string) (row []float64, _ error) {
	afters, _ := filepath.Glob(filepath.Join(filepath.Dir(before), "after.*"))
	if len(afters) == 0 {
		return nil, fmt.Errorf("%s has no after beside it", before)
	}
	const rounds = 5
	runs := make([][]time.Duration, len(contenders))
	for round := range rounds {
		for i, c := range contenders {
			answer := c.run(worker.Request{Paths: [2]string{before, afters[0]}, Period: *period / rounds})
			if answer.Error != "" {
				return nil, fmt.Errorf("%s: %s", c.name, answer.Error)
			} else if round > 0 {
				runs[i] = append(runs[i], answer.Runs...)
			}
		}
	}
	for _, own := range runs {
		row = append(row, median(own).Seconds()*1000)
	}
	return row, nil
}

func median[T ~float64 | ~int64](xs []T) T { return slices.Sorted(slices.Values(xs))[len(xs)/2] }
