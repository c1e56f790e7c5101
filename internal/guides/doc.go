// Package guides checks that the Go code in the guides is code that is compiled.
package guides
