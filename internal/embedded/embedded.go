// Package embedded reads the documents, such as policies, that templates and services hold as text.
package embedded

import (
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
)

// JSON returns the map or list of which v is the JSON text, or else v. It is secret if v is.
func JSON(v value.Value) value.Value {
	text := strings.TrimSpace(v.Text())
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return v
	}
	document, err := value.ParseJSON([]byte(text))
	switch {
	case err != nil:
		return v
	case v.IsSecret():
		return document.Secret()
	}
	return document
}
