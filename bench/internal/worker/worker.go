// Package worker times one contender in a process of its own, so that none pays for another's heap.
package worker

import (
	"encoding/json"
	"log"
	"os"
	"time"
)

// Request asks for runs on a pair of files for some time, and for no fewer than four.
type Request struct {
	Paths  [2]string
	Period time.Duration
}

// Answer holds how long each run took, or why the pair was refused.
type Answer struct {
	Runs  []time.Duration
	Error string
}

// Measure answers a request.
func Measure(req Request, run func() error) (a Answer) {
	for began := time.Now(); len(a.Runs) < 4 || time.Since(began) < req.Period; {
		start := time.Now()
		if err := run(); err != nil {
			return Answer{Error: err.Error()}
		}
		a.Runs = append(a.Runs, time.Since(start))
	}
	return a
}

// Serve answers the requests on standard input, which are lines of JSON, by timing diff on the files' bytes.
func Serve(diff func(before, after []byte) error) {
	for in := json.NewDecoder(os.Stdin); in.More(); {
		var req Request
		must(in.Decode(&req))
		before, err := os.ReadFile(req.Paths[0])
		must(err)
		after, err := os.ReadFile(req.Paths[1])
		must(err)
		must(json.NewEncoder(os.Stdout).Encode(Measure(req, func() error { return diff(before, after) })))
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
