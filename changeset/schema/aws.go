package schema

import (
	_ "embed" // for the table
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
)

// table has one line for each type, sorted by name, as [Type.Record] writes it. Lines that start with "#" come first.
//
//go:embed aws.tsv
var table string

const customResource = "AWS::CloudFormation::CustomResource"

// AWS is the source of every AWS resource type, and of Custom::* types. It decodes a type when first asked for it and
// then keeps it, so hold on to the source to share that work between plans.
func AWS() Source { return &awsSource{} }

// AWSNames yields the name of every type in the table behind [AWS], in sorted order.
func AWSNames() iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(table) {
			if name, _, ok := strings.Cut(line, "\t"); ok && !yield(name) {
				return
			}
		}
	}
}

type awsSource struct {
	decoded sync.Map // type name to *Type
}

func (s *awsSource) Lookup(resourceType string) (*Type, bool) {
	if t, ok := s.decoded.Load(resourceType); ok {
		return t.(*Type), true
	}
	name := resourceType
	if rest, ok := strings.CutPrefix(name, "Custom::"); ok && rest != "" {
		name = customResource
	}
	record, ok := findRecord(name)
	if !ok {
		return nil, false
	}
	facts, shapes, _ := strings.Cut(record, "\t")
	t := &Type{Properties: decodeShapes(shapes)}
	if err := jsonv2.Unmarshal([]byte(facts), t); err != nil {
		panic(fmt.Sprintf("schema: the embedded record of %s is damaged: %v", name, err))
	}
	t.Name = resourceType
	kept, _ := s.decoded.LoadOrStore(resourceType, t)
	return kept.(*Type), true
}

// findRecord bisects the table's bytes, so that a look-up reads a dozen lines and nothing is built at start-up.
func findRecord(name string) (record string, ok bool) {
	for rest := table; rest != ""; {
		// Searching forwards is many times faster than backwards, and lines are long.
		start := len(rest)/2 + strings.IndexByte(rest[len(rest)/2:], '\n') + 1
		if start == len(rest) {
			start = 0
		}
		line, later, _ := strings.Cut(rest[start:], "\n")
		key, record, isRecord := strings.Cut(line, "\t")
		switch {
		case !isRecord || key < name:
			rest = later
		case key > name:
			rest = rest[:start]
		default:
			return record, true
		}
	}
	return "", false
}

// Record is the type as a line of the embedded table: its name, its facts as JSON and its shapes, separated by tabs.
func (t *Type) Record() string {
	if t == nil {
		return ""
	}
	facts, _ := json.Marshal(t) // strings, numbers and booleans cannot fail
	record := t.Name + "\t" + string(facts) + "\t"
	if t.Properties != nil {
		record += encodeShapes(t.Properties)
	}
	return record
}
