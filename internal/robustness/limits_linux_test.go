package robustness_test

import (
	"strings"
	"testing"
)

const (
	fileLimit  = "a file may hold 32 MiB"
	depthLimit = "values may nest 256 levels deep"
	valueLimit = "may expand to 5 million values"
	textLimit  = "may expand to 256 MiB of text"
	stackLimit = "stacks may nest 32 levels deep"
)

// Each shape would take from gigabytes to more than any machine has.
func TestPastALimit(t *testing.T) {
	long := func(mebibytes int) string { return `"@` + strings.Repeat("x", mebibytes<<20) + `"` }
	include := `{"Fn::Transform": {"Name": "AWS::Include", "Parameters": {"Location": "@part"}}}`
	for _, tc := range []struct {
		name, limit string
		shape       files
	}{
		{"a large file", fileLimit, alone(holding("R", long(32)))},
		{"deep JSON", depthLimit, alone(holding("R", wrap(253, "[%s]", "1")))},
		{"deep YAML", depthLimit, files{"@": "a: " + strings.Repeat("[", 1<<20)}},
		{"aliases", valueLimit, aliases(60)},
		{"loops", valueLimit, alone(loops(5, 100), extensions)},
		{"doubling text", textLimit, alone(holding("R", doubled(60, `"@"`)))},
		{"doubling an unknown", valueLimit, alone(queue + "," + holding("R", doubled(60, `{"Ref": "Q"}`)))},
		{"large text in many resources", textLimit, alone(repeat(200, holding("R#", doubled(25, `"@"`))))},
		{"Base64", textLimit, alone(holding("R", wrap(200, `{"Fn::Base64": %s}`, `"@"`)))},
		{"ToJsonString", textLimit, alone(holding("R", wrap(80, `{"Fn::ToJsonString": [%s]}`, `"@"`)), extensions)},
		{"Split", valueLimit, alone(holding("R", `{"Fn::Split": [",", `+doubled(24, `"@,"`)+"]}"))},
		{"Join", textLimit, alone(holding("R", `{"Fn::Join": [`+long(1)+", ["+repeat(9000, `""`)+"]]}"))},
		{"FindInMap", textLimit, alone(repeat(9000, holding("R#", `{"Fn::FindInMap": ["M", "k", "v"]}`)),
			`"Mappings": {"M": {"k": {"v": [`+long(1)+"]}}}")},
		{"a large parameter read often", textLimit, alone(repeat(9000, holding("R#", refP)),
			`"Parameters": {"P": {"Type": "String", "Default": `+long(1)+"}}")},
		{"Include", textLimit, files{"@": document(repeat(9000, holding("R#", include))), "@part": `{"v": ` + long(8) + "}"}},
		{"SAM globals", valueLimit, alone(repeat(1500, function), serverless,
			`"Globals": {"Function": {"Environment": {"Variables": {`+repeat(20000, `"V#": "v"`)+"}}}}")},
		{"deep stacks", stackLimit, hierarchy(33, nested("A", "@+", refP), refP)},
		{"doubling stacks", valueLimit, hierarchy(30, nested("A", "@+", refP)+","+nested("B", "@+", refP), refP)},
		{"text passed down", textLimit, hierarchy(30, nested("A", "@+", doubled(2, refP)), refP)},
		{"text passed up", textLimit, hierarchy(30, nested("A", "@+", refP), doubled(2, `{"Fn::GetAtt": "A.Outputs.O"}`))},
		{"large text in many stacks", textLimit, files{
			"@":      document(repeat(200, nested("N#", "@child", `"@"`))),
			"@child": document(holding("R", doubled(25, refP)), parameterP),
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if light() && (tc.limit == textLimit || strings.HasPrefix(tc.name, "doubling")) {
				t.Skip("reaching the limit takes about a second")
			}
			newFolder(t, twoSides(tc.shape)).fails("plan a b", tc.limit)
		})
	}
}

func TestEveryWayToPlanRefuses(t *testing.T) {
	past := `{"Fn::Join": ["` + strings.Repeat("x", 1<<16) + `", [` + repeat(5000, `""`) + "]]}"
	f := newFolder(t, files{"past": document(holding("R", past)), "small": document(holding("R", `"b"`))})
	for _, args := range append(inEachFormat("plan past"), "plan past small", "validate past", "apply -y --state state past") {
		f.fails(args, textLimit)
	}
}

func TestEndlessFiles(t *testing.T) {
	f := newFolder(t, files{"a": document(queue)})
	for _, args := range []string{"plan /dev/zero", "plan a --params /dev/zero", "plan a --stack-policy /dev/zero"} {
		f.fails(args, fileLimit)
	}
}

func TestBelowTheLimits(t *testing.T) {
	conditions := `"Conditions": {"C2000": {"Fn::Equals": [` + refP + `, "a"]},` +
		repeat(2000, `"C#": {"Fn::And": [{"Condition": "C+"}, {"Condition": "C+"}]}`) + "}"
	for name, shape := range map[string]files{
		"the deepest value":   alone(holding("R", wrap(252, "[%s]", `"@"`))),
		"the deepest stacks":  hierarchy(32, nested("A", "@+", refP), `{"Fn::GetAtt": "A.Outputs.O"}`),
		"doubling stacks":     hierarchy(6, nested("A", "@+", refP)+","+nested("B", "@+", refP), refP),
		"aliases":             aliases(10),
		"loops":               alone(loops(2, 15), extensions),
		"doubling text":       alone(holding("R", doubled(19, `"@"`))),
		"doubling an unknown": alone(queue + "," + holding("R", doubled(11, `{"Fn::Sub": "@${Q}"}`))),
		"conditions":          alone(queue+`, "R": {"Type": "AWS::SQS::Queue", "Condition": "C0"}`, parameterP, conditions),
		"a chain":             alone(repeat(300, holding("R#", `{"Ref": "R+"}`)) + "," + holding("R300", `"@"`)),
		"many lines":          alone(holding("R", `"`+repeat(20000, `@#\n`)+`"`)),
		"SAM":                 alone(repeat(50, function), serverless),
	} {
		t.Run(name, func(t *testing.T) {
			f, runs := newFolder(t, twoSides(shape)), tour("", "", "")
			if light() {
				runs = runs[:1]
			}
			for _, args := range runs {
				f.succeeds(args)
			}
		})
	}
}

// At these sizes, time or memory that grew with the square would run into the caps.
func TestLargeInputs(t *testing.T) {
	if light() {
		t.Skip("each takes about a second")
	}
	for _, tc := range []struct {
		name, refusal string
		shape         files
	}{
		{"the largest file", "", alone(holding("R", `"@`+strings.Repeat("x", 32<<20-200)+`"`))},
		{"100,000 resources", "", alone(repeat(100_000, `"R#": {"Type": "AWS::SQS::Queue"}`) + "," + holding("S", `"@"`))},
		{"repeated keys on one line", "", files{
			"a": document(queue, `"Metadata": {`+repeat(20000, `"k#": 1, "k#": 2`)+"}"),
			"b": document(queue, `"Metadata": {`+repeat(19999, `"k#": 1, "k#": 2`)+"}"),
		}},
		{"mistakes on one line", "no parameter or resource", alone(repeat(30000, holding("R#", `{"Ref": "@#"}`)))},
		{"cycles", "circular dependency", files{
			"a": document(queue),
			"b": document(repeat(20000, holding("R#", `[{"Ref": "R0"}, {"Ref": "R+"}]`)) + "," + holding("R20000", "1")),
		}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if f := newFolder(t, twoSides(tc.shape)); tc.refusal == "" {
				f.succeeds("plan a b")
			} else {
				f.fails("plan a b", tc.refusal)
			}
		})
	}
}
