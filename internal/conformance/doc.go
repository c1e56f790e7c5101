// Package conformance runs public test cases through the public API. It holds only tests.
//
// The environment variable CFNSET_CORPUS names the folder of cases. Without it, the tests skip and say so.
package conformance
