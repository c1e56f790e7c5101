package preproc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/dlclark/regexp2/v2"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
)

// checkConstraints reports the first constraint that p's value breaks.
func (f *frame) checkConstraints(p Parameter, declaration value.Value, isList bool) {
	kind, what, at := ErrParameterValue, "value", declaration
	if p.Source == Defaulted {
		kind, what, at = template.ErrInvalidParameter, "default", declaration.Get("Default")
	}
	members := value.List(p.Input)
	if isList {
		members = splitList(p.Input)
	}
	for member := range members.Values() {
		if !member.Known() || strings.Contains(member.Text(), value.ReferenceStart) {
			continue
		}
		constraint, explanation := f.brokenConstraint(member, p.Type, declaration)
		if constraint == "" {
			continue
		}
		broken := &ConstraintError{Constraint: constraint, Limit: declaration.Get(constraint), Explanation: explanation}
		if own := declaration.Get("ConstraintDescription").Text(); own != "" && constraint != "Type" {
			broken.Explanation, broken.Described = own, true
		}
		f.report(&template.Diagnostic{
			Kind: kind, Subject: p.Name, Err: broken,
			Message: fmt.Sprintf("the %s %q of parameter %s is not valid: %s", what, member, p.Name, broken),
		}, at, "")
		return
	}
}

// ConstraintError is the constraint that a parameter's value breaks.
type ConstraintError struct {
	Constraint  string      // the key in the declaration, such as "MinLength" or "Type"
	Limit       value.Value // what the declaration has under that key
	Explanation string
	Described   bool // Explanation is the declaration's ConstraintDescription
}

func (e *ConstraintError) Error() string { return e.Explanation }

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

func (f *frame) brokenConstraint(v value.Value, parameterType string, declaration value.Value) (name, explanation string) {
	if !v.IsScalar() {
		return "Type", "must be a string"
	}
	number, _ := v.Float()
	numeric := parameterType == "Number" || parameterType == "List<Number>"
	if numeric && !decimal.MatchString(v.Text()) {
		return "Type", "must be a number"
	}
	allowed := declaration.Get("AllowedValues")
	if allowed.Len() > 0 && !slices.ContainsFunc(slices.Collect(allowed.Values()), func(candidate value.Value) bool {
		n, ok := candidate.Float()
		return value.Equal(candidate, v) || numeric && ok && n == number
	}) {
		return "AllowedValues", "must be one of " + allowed.String()
	}
	size := float64(len(utf16.Encode([]rune(v.Text())))) // AWS counts as Java does
	for _, bound := range []struct {
		name, wording  string
		applies        bool
		measured, sign float64
	}{
		{"MinLength", "must have at least %v characters", parameterType == "String", size, -1},
		{"MaxLength", "must have at most %v characters", parameterType == "String", size, +1},
		{"MinValue", "must be at least %v", numeric, number, -1},
		{"MaxValue", "must be at most %v", numeric, number, +1},
	} {
		limit := declaration.Get(bound.name)
		if n, ok := limit.Float(); ok && bound.applies && (bound.measured-n)*bound.sign > 0 {
			return bound.name, fmt.Sprintf(bound.wording, limit)
		}
	}
	if pattern := declaration.Get("AllowedPattern"); pattern.IsScalar() && !numeric {
		matched, err := matchesWhole(pattern.Text(), v.Text())
		if err != nil {
			f.Risks = f.place(f.Risks, &template.Diagnostic{
				Kind: template.ErrInvalidParameter, Message: "AllowedPattern was not checked: " + err.Error(),
			}, pattern, "")
		} else if !matched {
			return "AllowedPattern", "must match " + pattern.String()
		}
	}
	return "", ""
}

const patternTimeout = time.Second

// matchesWhole matches text against a pattern in Java's syntax.
func matchesWhole(pattern, text string) (bool, error) {
	pattern = `\A(?:` + adapt(pattern, len(text)) + `)\z`
	// Go's own engine cannot run away, and so needs no clock; only lookarounds and backreferences need the other.
	if re, err := regexp.Compile(pattern); err == nil {
		return re.MatchString(text), nil
	}
	re, err := regexp2.Compile(pattern, regexp2.RE2)
	if err != nil {
		return false, err
	}
	if !inBubble() {
		re.MatchTimeout = patternTimeout
	}
	matched, err := re.MatchString(text)
	if err != nil {
		return false, fmt.Errorf("matching takes more than %v", patternTimeout) // err would quote the text
	}
	return matched, nil
}

// inBubble reports whether the clock is that of testing/synctest, which alone has no monotonic reading. It stands still
// during a match, so no limit could be reached, and the goroutine that regexp2 starts to watch it would fail the test.
func inBubble() bool {
	now := time.Now()
	return now == now.Round(0) //nolint:staticcheck // Equal would ignore the monotonic reading
}

var patternToken = regexp.MustCompile(
	`\\p\{(Lower|Upper|ASCII|Alpha|Digit|Alnum|Punct|Graph|Print|Blank|Cntrl|XDigit|Space)\}|\\.|[\[\]]|\{\d+,\d+\}`)

// adapt rewrites \p{Alnum} and its like as the POSIX classes that they are. It also drops each upper bound that a text
// of the given length cannot reach, since Go compiles {1,1000} as a thousand copies.
func adapt(pattern string, length int) string {
	inSet := false
	return patternToken.ReplaceAllStringFunc(pattern, func(token string) string {
		name, isClass := strings.CutPrefix(strings.TrimSuffix(token, "}"), `\p{`)
		least, most, isBound := strings.Cut(name, ",")
		switch n, _ := strconv.Atoi(most); {
		case len(token) == 1:
			inSet = token == "["
		case isBound && !inSet && n > length:
			return least + ",}"
		case isClass && inSet:
			return "[:" + strings.ToLower(name) + ":]"
		case isClass:
			return "[[:" + strings.ToLower(name) + ":]]"
		}
		return token
	})
}
