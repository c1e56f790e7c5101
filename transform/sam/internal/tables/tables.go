// Package tables holds the facts that the SAM transform looks up. The command internal/gen/samtables writes them,
// and a row is decoded only when it is asked for.
package tables

import (
	_ "embed"
	"iter"
	"maps"
	"strings"
	"sync"

	"github.com/cfnset/cfnset/changeset/value"
)

var (
	//go:embed policy_templates.tsv
	policyText string
	//go:embed connectors.tsv
	connectorText string
	//go:embed managed_policies.tsv
	managedText string

	policies   = index(policyText, decodeLater)
	connectors = index(connectorText, decodeLater)
	managed    = index(managedText, strings.TrimSpace)
)

func index[T any](text string, read func(string) T) func() map[string]T {
	return sync.OnceValue(func() map[string]T {
		rows := make(map[string]T, strings.Count(text, "\n"))
		for line := range strings.Lines(text) {
			if key, rest, ok := strings.Cut(line, "\t"); ok {
				rows[key] = read(rest)
			}
		}
		return rows
	})
}

func decodeLater(text string) func() value.Value {
	return sync.OnceValue(func() value.Value {
		v, _ := value.ParseJSON([]byte(text)) // the generator wrote it
		return v
	})
}

func decoded(row func() value.Value) value.Value {
	if row == nil {
		return value.Value{}
	}
	return row()
}

// PolicyTemplate returns a policy template's Parameters and Definition, or absent.
func PolicyTemplate(name string) value.Value { return decoded(policies()[name]) }

// PolicyTemplateNames ranges over the names of the policy templates, in no order.
func PolicyTemplateNames() iter.Seq[string] { return maps.Keys(policies()) }

// ConnectorEnd returns how a connector finds a resource's role (Inputs) and refers to it (Outputs), or absent.
func ConnectorEnd(resourceType string) value.Value { return decoded(connectors()[resourceType]) }

// ConnectorProfile returns what a connector between two types makes, or absent.
func ConnectorProfile(source, destination string) value.Value {
	return decoded(connectors()[source+" "+destination])
}

// ManagedPolicy returns the ARN of a policy that AWS manages, or "".
func ManagedPolicy(partition, name string) string {
	for place := range strings.FieldsSeq(managed()[name]) {
		if path, ok := strings.CutPrefix(place, partition+"/"); ok {
			return "arn:" + partition + ":iam::aws:policy/" + path + name
		}
	}
	return ""
}
