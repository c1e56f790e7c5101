package template

import (
	"regexp"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
)

const digits = "0123456789"

// fraction matches the numbers with a point that JSON and YAML 1.1 spell alike.
var fraction = regexp.MustCompile(`^-?(0|[1-9][0-9]*)\.[0-9]+([eE][-+][0-9]+)?$`)

// plainKind types an unquoted YAML scalar. Dates, and numbers that JSON cannot spell, stay text.
func plainKind(text string) value.Kind {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return value.KindNull
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON",
		"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return value.KindBool
	}
	if isNumber(text) {
		return value.KindNumber
	}
	return value.KindString
}

func isNumber(text string) bool {
	unsigned := strings.TrimPrefix(text, "-")
	if unsigned == "" || unsigned[0] < '0' || unsigned[0] > '9' {
		return false
	}
	if rest := strings.TrimLeft(unsigned, digits); rest != "" {
		return rest[0] == '.' && fraction.MatchString(text)
	}
	return unsigned[0] != '0' || unsigned == "0"
}

// looksOctal reports whether YAML 1.1 would read text as another number than people do.
func looksOctal(text string) bool {
	return strings.HasPrefix(text, "0") && len(strings.TrimLeft(text, "0")) > 1 && strings.Trim(text, digits[:8]) == ""
}

// meansTrue takes any spelling of true, since a doubt about NoEcho must not show a secret.
func meansTrue(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "yes") || strings.EqualFold(text, "on")
}

func isAlphanumeric(r rune) bool {
	return '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z'
}
