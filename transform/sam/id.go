package sam

import (
	"crypto/sha1"
	"encoding/hex"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

func isLetterOrDigit(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}

func isAlphanumeric(s string) bool { return s != "" && alphanumeric(s) == s }

// alphanumeric returns the letters and digits of s.
func alphanumeric(s string) string {
	return strings.Map(func(r rune) rune {
		if isLetterOrDigit(r) {
			return r
		}
		return -1
	}, s)
}

const shortDigest = 10

func sha(text string) string {
	sum := sha1.Sum([]byte(text))
	return hex.EncodeToString(sum[:])
}

// digest returns the hash of v that ends a logical id, or "" if v is not given.
func digest(v node) string {
	switch {
	case !v.Given():
		return ""
	case v.IsString():
		return sha(v.Text())[:shortDigest]
	}
	return sha(v.Canonical())[:shortDigest]
}

// idText returns the text of v for use in a logical id, which cannot be masked. A secret gives its digest.
func idText(v node) string {
	switch {
	case v.IsSecret():
		return digest(v)
	case v.Len() > 0: // for the message that refuses it
		return tree.From(v.Value(value.Pos{}).Masked()).Printed()
	}
	return v.Text()
}

// standIn returns v for use as a key. One that is not known yet gives a key that changes when v does.
func standIn(v node, prefix string) node {
	if v.IsDynamic() {
		return str(prefix + "unknown-" + digest(v)).At(v)
	}
	return v
}

// refuseSecret is for a value that will be a key.
func (s *scope) refuseSecret(v node, name string) {
	if v.IsSecret() {
		s.fail(v, "%s cannot be a secret: it becomes a key in the template, which nothing masks", name)
	}
}

// idSuffix returns a name as the end of a logical id: itself if it can be, and otherwise its digest.
func idSuffix(name node) string {
	if text := idText(name); isAlphanumeric(text) {
		return text
	}
	return digest(name)
}

// pendingAlias returns what stands in a logical id for an alias whose name is not known yet.
func (s *scope) pendingAlias(name node) string {
	s.noteGuess(name, "the alias")
	return alphanumeric(name.Target())
}
