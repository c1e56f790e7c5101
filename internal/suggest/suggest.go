// Package suggest finds the name that a misspelt one was probably meant to be.
package suggest

import (
	"fmt"
	"iter"
	"strings"
)

// longest keeps the quadratic distance away from text that is no name.
const longest = 255

// most is how many candidates are worth reading. Past it, a file full of mistakes would take quadratic time.
const most = 4096

// Hint returns `did you mean "X"?` for the closest candidate, or "" when none is close.
func Hint(name string, candidates iter.Seq[string]) string {
	if len(name) > longest {
		return ""
	}
	count := 0
	for range candidates {
		if count++; count > most {
			return ""
		}
	}
	best, bestCost := "", min(len(name)/3, 3)+1
	lower := strings.ToLower(name)
	for c := range candidates {
		if c == name || max(len(c)-len(name), len(name)-len(c)) > bestCost {
			continue
		}
		// The tie goes to the lesser name, so that the order of a map never shows.
		if cost := distance(lower, strings.ToLower(c), bestCost); cost < bestCost || cost == bestCost && c < best {
			best, bestCost = c, cost
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf("did you mean %q?", best)
}

// distance counts the insertions, deletions, substitutions and swaps between a and b, giving up past limit.
func distance(a, b string, limit int) int {
	rows := make([]int, 3*(len(b)+1))
	older, above, row := rows[:len(b)+1], rows[len(b)+1:2*len(b)+2], rows[2*len(b)+2:]
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, above, row = above, row, older
		row[0] = i
		least := i
		for j := 1; j <= len(b); j++ {
			row[j] = min(above[j], row[j-1], above[j-1]) + 1
			if a[i-1] == b[j-1] {
				row[j] = min(row[j], above[j-1])
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
			least = min(least, row[j])
		}
		if least > limit {
			return least
		}
	}
	return row[len(b)]
}
