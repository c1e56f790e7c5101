package robustness_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
)

func (f folder) link(name, target string) {
	f.Helper()
	path := filepath.Join(f.dir, name)
	f.must(os.MkdirAll(filepath.Dir(path), 0o700))
	f.must(os.Symlink(target, path))
}

func TestNothingIsReadOutsideTheRoot(t *testing.T) {
	marked := document(`"Marker": {"Type": "AWS::SQS::Queue"}`)
	f := newFolder(t, files{"../outside": marked, "../work2/outside": marked, "mapped/inside": marked})
	outside := filepath.Join(f.dir, "../outside")
	f.link("relative", "../outside")
	f.link("absolute", outside)
	f.link("up", "..")
	f.link("mapped/link", "../../outside")
	f.link("loop", "loop")
	for _, location := range []string{
		"mapped/inside", "../outside", "../work2/outside", outside, "file://" + outside, `..\outside`, "relative", "absolute",
		"up/outside", "loop", "s3://b/../../outside", "s3://b/link", "https://b.s3.amazonaws.com/%2e%2e/..%2foutside",
	} {
		f.write(files{
			"parent":   document(fmt.Sprintf(`"N": {"Type": "AWS::CloudFormation::Stack", "Properties": {"TemplateURL": %q}}`, location)),
			"includer": fmt.Sprintf("Fn::Transform: {Name: AWS::Include, Parameters: {Location: %q}}", location),
			"stacks":   fmt.Sprintf("Stacks: {one: {Template: %q}}", location),
		})
		for _, args := range []string{
			"plan parent --map s3://b/=mapped", "expand includer --map s3://b/=mapped", "deployment plan --state state stacks",
		} {
			if out, code := f.shell("cfnset " + args); code > 1 || strings.Contains(out, "Marker") != (location == "mapped/inside") {
				t.Errorf("%s, with %s: exit code %d\n%s", args, location, code, out)
			}
		}
	}
}

func TestNothingIsWrittenOutsideTheState(t *testing.T) {
	f := newFolder(t, files{"a": document(queue), "../outside/marker": "as it was"})
	want := f.read("../outside")
	f.fails("apply -y a --state state --stack ../../outside", "invalid stack name")
	for i, link := range []string{"demo", ".sim", "demo/.draft", "demo/lock", ".sim/inventory.jsonl.new", ".sim/inventory.lock"} {
		state, target := fmt.Sprint("state", i), filepath.Join(f.dir, "../outside")
		if strings.Contains(link, "/") {
			target += "/marker"
		}
		f.link(state+"/"+link, target)
		f.fails("apply -y a --state "+state, state)
	}
	f.link("up", "../outside")
	f.write(files{".cfnset.yaml": "state: up/new"})
	f.fails("apply -y a", "lies outside this folder")
	if got := f.read("../outside"); !maps.Equal(got, want) {
		t.Errorf("the folder outside now holds %v", got)
	}
}

func TestTextStaysText(t *testing.T) {
	const codes = `\u001b[31m\u202e\u009b\r\u0007@`
	text := func(template string) string { return strings.ReplaceAll(template, "~", codes) }
	f := newFolder(t, twoSides(files{
		"@": text(document(
			`"Q": {"Type": "AWS::SQS::Queue", "Metadata": {"~": "~"}, "Properties": {"QueueName": "~"}},`+holding("R", `{"~": "~\n~"}`),
			`"Description": "~"`, `"Parameters": {"P": {"Type": "String", "Default": "~"}}`,
			`"Outputs": {"O": {"Description": "~", "Value": {"Ref": "Q"}, "Export": {"Name": "~"}}}`,
		)),
		"faulty": text(document(`"~": {"Type": "~", "Properties": {"~": {"Ref": "~"}}}`)),
	}))
	check := func(args, out string) {
		if i := strings.IndexFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }); i >= 0 {
			t.Errorf("%s prints %.100q", args, out[max(0, i-50):])
		}
	}
	for _, args := range tour("", "", "") {
		check(args, f.succeeds(args))
	}
	for _, args := range inEachFormat("plan a faulty") {
		check(args, f.fails(args, "Error:"))
	}
	f.write(files{".cfnset.yaml": text(`region: "~"`)})
	check("the question", f.fails("apply a --state other", "[y/N]"))
}

func TestLostOutputIsAFailure(t *testing.T) {
	f := newFolder(t, twoSides(alone(holding("R", `"@"`))))
	for _, args := range tour("", "", "") {
		if !strings.HasPrefix(args, "apply") {
			f.fails(args+" >/dev/full", "no space left")
		}
		f.succeeds(args)
	}
}

// A limit on the size of files makes a write fail halfway, as a full disk does.
func TestAFailedWriteLosesNothing(t *testing.T) {
	f := newFolder(t, twoSides(alone(repeat(12, `"R#": {"Type": "AWS::SQS::Queue", "Properties": {"QueueName": "@#"}}`))))
	f.succeeds("plan a --out plan")
	want := f.read(".")
	if out, code := f.shell("ulimit -f 1; cfnset plan b --out plan"); code != 1 || !maps.Equal(f.read("."), want) {
		t.Errorf("the earlier plan was not left as it was: exit code %d\n%s", code, out)
	}
	failures := 0
	for blocks := 1; blocks < 200; blocks += 1 + blocks/2 {
		state := fmt.Sprint(" --state state", blocks)
		f.succeeds("apply -y a" + state)
		if out, code := f.shell(fmt.Sprintf("ulimit -f %d; cfnset apply -y b%s", blocks, state)); code > 1 {
			t.Fatalf("with %d blocks: exit code %d\n%s", blocks, code, out)
		} else if code == 1 {
			failures++
		}
		f.succeeds("apply -y b" + state)
		f.succeeds("drift --detailed-exitcode" + state)
		f.succeeds("apply -y a" + state) // a queue that was lost would still have its name
	}
	if failures < 3 {
		t.Errorf("only %d writes failed", failures)
	}
}

func TestAReaderThatLeavesDoesNotStopAnApply(t *testing.T) {
	f := newFolder(t, files{"a": document(repeat(5, holding("R#", `{"Ref": "R+"}`)) + "," + holding("R5", "1"))})
	f.succeeds("apply -y a --state state --sim-latency 20ms 2>&1 >/dev/null | head -n 2")
	if out := f.succeeds("show --state state"); !strings.Contains(out, ": CREATE_COMPLETE") {
		t.Error(out)
	}
}

func TestSlipsAreNamed(t *testing.T) {
	f := newFolder(t, nil)
	for text, cause := range map[string]string{
		"```yaml\nResources: {}\n```\n":                 "a:1: this line is a Markdown fence",
		"// the shop\n{\n  \"Resources\": {}\n}\n":      "a:1: JSON has no comments",
		"Description:\u00a0shop\nResources:\n  Q: {}\n": "a:1: this line has a no-break space",
		"Resources:\n  Q:\n\tType: AWS::SQS::Queue\n":   "a:3: YAML is indented with spaces",
	} {
		f.write(files{"a": text})
		f.fails("validate a", cause)
	}
}
