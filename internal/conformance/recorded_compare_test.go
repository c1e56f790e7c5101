package conformance_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// labels holds the text that each {{any:LABEL}} has matched so far in one case.
type labels map[string]string

var unorderedFields = []string{"Changes", "Details", "Scope", "Parameters", "Outputs"}

// match compares decoded JSON by the corpus's rules. Only a match binds labels.
func (l labels) match(got, want any) error {
	var m matcher
	if m.value("", got, want, l, func(bound labels) bool { maps.Copy(l, bound); return true }) {
		return nil
	}
	return fmt.Errorf("differs at %q:\n got %s\nwant %s", m.deepest, showJSON(got), showJSON(want))
}

// matcher backtracks, since which item or text a wildcard takes can decide a later match. Each method calls next with
// the labels of every way to match, until next accepts one.
type matcher struct {
	deepest string // the longest path at which something differed
}

func (m *matcher) value(path string, got, want any, l labels, next func(labels) bool) bool {
	switch want := want.(type) {
	case string:
		if text, ok := got.(string); ok {
			fits := false
			return matchText(text, want, l, func(l labels) bool { fits = true; return next(l) }) || !fits && m.differs(path)
		}
	case map[string]any:
		if text, ok := got.(string); ok && json.Unmarshal([]byte(text), &got) != nil {
			break
		}
		if fields, ok := got.(map[string]any); ok && slices.Equal(sortedKeys(fields), sortedKeys(want)) {
			return m.fields(path, sortedKeys(want), fields, want, l, next)
		}
	case []any:
		if items, ok := got.([]any); ok && len(items) == len(want) {
			return m.items(path, items, want, l, next)
		}
	default:
		if got == want {
			return next(l)
		}
	}
	return m.differs(path)
}

func (m *matcher) differs(path string) bool {
	if len(path) > len(m.deepest) {
		m.deepest = path
	}
	return false
}

func (m *matcher) fields(path string, keys []string, got, want map[string]any, l labels, next func(labels) bool) bool {
	if len(keys) == 0 {
		return next(l)
	}
	return m.value(path+"/"+keys[0], got[keys[0]], want[keys[0]], l, func(l labels) bool {
		return m.fields(path, keys[1:], got, want, l, next)
	})
}

func (m *matcher) items(path string, got, want []any, l labels, next func(labels) bool) bool {
	if len(want) == 0 {
		return next(l)
	}
	candidates := 1
	if isUnordered(path) {
		candidates = len(got)
	}
	for i := range candidates {
		if m.value(path+"/*", got[i], want[0], l, func(l labels) bool {
			return m.items(path, slices.Delete(slices.Clone(got), i, i+1), want[1:], l, next)
		}) {
			return true
		}
	}
	return false
}

// isUnordered tells AWS's own lists from the properties that happen to have their names.
func isUnordered(path string) bool {
	return slices.Contains(unorderedFields, strings.TrimPrefix(strings.TrimPrefix(path, "/Changes/*/ResourceChange"), "/"))
}

func matchText(text, pattern string, l labels, next func(labels) bool) bool {
	literal, rest, wild := strings.Cut(pattern, "{{any:")
	if !wild {
		return text == pattern && next(l)
	}
	text, ok := strings.CutPrefix(text, literal)
	label, rest, _ := strings.Cut(rest, "}}")
	if bound, isBound := l[label]; !ok || isBound {
		after, same := strings.CutPrefix(text, bound)
		return ok && same && matchText(after, rest, l, next)
	}
	for end := len(text); end > 0; end-- {
		with := maps.Clone(l)
		if with[label] = text[:end]; matchText(text[end:], rest, with, next) {
			return true
		}
	}
	return false
}

// asJSON returns v as a reader of its JSON would see it.
func asJSON(v any) (decoded any) {
	if err := json.Unmarshal([]byte(showJSON(v)), &decoded); err != nil {
		return err.Error()
	}
	return decoded
}

func showJSON(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		return err.Error()
	}
	return string(data)
}

// only returns an object without the fields that the recordings do not keep.
func only(object any, kept ...string) any {
	fields, _ := object.(map[string]any)
	maps.DeleteFunc(fields, func(key string, _ any) bool { return !slices.Contains(kept, key) })
	return object
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
