// Package names makes up names for resources.
package names

import (
	"crypto/sha256"
	"encoding/base32"
	"regexp"
	"strings"

	"github.com/cfnset/cfnset/execute/provider"
)

var notPlain = regexp.MustCompile(`^[^a-z]+|[^a-z0-9]+`)

// For returns stack, logical id and a suffix in lower case, cut to at most length bytes and joined by the separator.
// The suffix follows from the token, so a request that is sent again asks for the same name.
func For(req provider.Request, separator string, length int) string {
	sum := sha256.Sum256([]byte(req.Token))
	suffix := strings.ToLower(base32.StdEncoding.EncodeToString(sum[:])[:10])
	room := max(length-len(suffix)-2*len(separator), 2)
	stack, id := plain(req.Stack.Name), plain(req.LogicalID)
	stack = stack[:min(len(stack), max(room/2, room-len(id)))]
	id = id[:min(len(id), room-len(stack))]
	return stack + separator + id + separator + suffix
}

// plain returns at least one letter, and then only letters and digits.
func plain(text string) string {
	if text = notPlain.ReplaceAllString(strings.ToLower(text), ""); text == "" {
		return "x"
	}
	return text
}
