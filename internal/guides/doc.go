// Package guides checks the README and the docs: their Go code is code that the tests run, and their links lead
// somewhere.
package guides
