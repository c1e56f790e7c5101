// Package unittest is a template, orders.yaml, with its unit tests. docs/testing-templates.md goes through them.
package unittest
