package execute

// schedule runs job(i) for each i once it has returned true for all of needs[i], which must hold no cycle. At most
// limit run at once. It reports whether every job ran and returned true.
func schedule(needs [][]int, limit int, job func(int) bool) bool {
	waiting, needed := make([]int, len(needs)), reversed(needs)
	var ready []int
	for i := range needs {
		if waiting[i] = len(needs[i]); waiting[i] == 0 {
			ready = append(ready, i)
		}
	}
	type outcome struct {
		job int
		ok  bool
	}
	// Workers are kept, as a new goroutine for each job would have to grow its stack again.
	jobs, outcomes := make(chan int), make(chan outcome, min(limit, len(needs)))
	defer close(jobs)
	workers, running, succeeded := 0, 0, 0
	for {
		for ; len(ready) > 0 && running < limit; ready = ready[1:] {
			if running++; running > workers {
				workers++
				go func() {
					for i := range jobs {
						outcomes <- outcome{i, job(i)}
					}
				}()
			}
			jobs <- ready[0]
		}
		if running == 0 {
			return succeeded == len(needs)
		}
		done := <-outcomes
		if running--; !done.ok {
			continue
		}
		succeeded++
		for _, i := range needed[done.job] {
			if waiting[i]--; waiting[i] == 0 {
				ready = append(ready, i)
			}
		}
	}
}

func reversed(needs [][]int) [][]int {
	needed := make([][]int, len(needs))
	for i, all := range needs {
		for _, j := range all {
			needed[j] = append(needed[j], i)
		}
	}
	return needed
}

// graph returns what each item needs. Items come after their dependencies, and only earlier ones count, so there is
// no cycle even among resources from different versions of a template.
func graph[T any](items []T, links func(T) (id string, dependencies []string)) [][]int {
	needs, earlier := make([][]int, len(items)), make(map[string][]int, len(items))
	for i, item := range items {
		id, dependencies := links(item)
		for _, d := range dependencies {
			needs[i] = append(needs[i], earlier[d]...)
		}
		earlier[id] = append(earlier[id], i)
	}
	return needs
}

// gate is a semaphore. With room for one it is a mutex that can be held while the caller's code runs, as waiting for
// a channel does not stop the clock of testing/synctest.
type gate chan struct{}

func (g gate) enter() { g <- struct{}{} }
func (g gate) leave() { <-g }
