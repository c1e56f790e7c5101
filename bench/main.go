// Command bench times cfnset beside its peers, in one run.
//
//	npm install && go run . [-cold] GROUP...
//
// Each GROUP is a folder of folders that hold a before.* and an after.*. A row gives the medians over its pairs.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

// pair is the paths and the contents of two templates.
type pair struct {
	paths [2]string
	data  [2][]byte
}

// contender times one run on a pair.
type contender struct {
	name string
	run  func(pair) (time.Duration, error)
}

var period = flag.Duration("time", time.Second, "how long each contender runs on each pair")

func main() {
	cold := flag.Bool("cold", false, "time whole processes, and not the libraries")
	flag.Parse()
	start := libraries
	if *cold {
		start = processes
	}
	contenders, stop, err := start()
	if err != nil {
		log.Fatal(err)
	}
	defer stop()
	for _, group := range flag.Args() {
		if err := compare(group, contenders); err != nil {
			log.Print(err)
		}
	}
}

// compare prints the first contender's median time on the group, and how many times as long each other one takes.
func compare(group string, contenders []contender) error {
	pairs, err := readPairs(group)
	if err != nil {
		return err
	}
	times, ratios, refused := make([][]float64, len(contenders)), make([][]float64, len(contenders)), 0
	for _, p := range pairs {
		row, err := measureAll(contenders, p)
		if err != nil {
			log.Printf("%s is left out: %.200v", filepath.Dir(p.paths[0]), err)
			refused++
			continue
		}
		for i, ms := range row {
			times[i], ratios[i] = append(times[i], ms), append(ratios[i], ms/row[0])
		}
	}
	if refused == len(pairs) {
		return fmt.Errorf("%s has no pair that all can read", group)
	}
	fmt.Printf("%-16s %3d pairs  %s %8.2f ms", filepath.Base(group), len(pairs)-refused, contenders[0].name, median(times[0]))
	for i := 1; i < len(contenders); i++ {
		fmt.Printf("  %s %8.2f ms %5.1fx (least %4.1fx)",
			contenders[i].name, median(times[i]), median(ratios[i]), slices.Min(ratios[i]))
	}
	fmt.Println()
	return nil
}

// measureAll returns each contender's median milliseconds. The first quarter of the runs only warms up.
func measureAll(contenders []contender, p pair) ([]float64, error) {
	var row []float64
	for _, c := range contenders {
		runtime.GC() // so that none pays for another's garbage
		var runs []float64
		for began := time.Now(); len(runs) < 4 || time.Since(began) < *period; {
			took, err := c.run(p)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			runs = append(runs, took.Seconds()*1000)
		}
		row = append(row, median(runs[len(runs)/4:]))
	}
	return row, nil
}

func median(xs []float64) float64 { return slices.Sorted(slices.Values(xs))[len(xs)/2] }

func readPairs(group string) ([]pair, error) {
	befores, err := filepath.Glob(filepath.Join(group, "*", "before.*"))
	if err != nil {
		return nil, err
	}
	pairs := make([]pair, len(befores))
	for i, before := range befores {
		afters, _ := filepath.Glob(filepath.Join(filepath.Dir(before), "after.*"))
		if len(afters) == 0 {
			return nil, fmt.Errorf("%s has no after beside it", before)
		}
		pairs[i].paths = [2]string{before, afters[0]}
		for side, path := range pairs[i].paths {
			if pairs[i].data[side], err = os.ReadFile(path); err != nil {
				return nil, err
			}
		}
	}
	return pairs, nil
}
