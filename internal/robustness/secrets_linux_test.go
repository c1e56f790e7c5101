package robustness_test

import (
	"encoding/base64"
	"os"
	"slices"
	"strings"
	"testing"
)

// planted starts every secret.
const planted = "hush-"

// clean fails if the text has a secret, in any case or in Base64, other than those allowed.
func (f folder) clean(where, text string, allowed ...string) {
	f.Helper()
	for _, secret := range allowed {
		text = strings.ReplaceAll(text, secret, "")
	}
	at := strings.Index(strings.ToLower(text), planted)
	for _, secret := range []string{planted + "old-", planted + "new-"} {
		for shift := range 3 { // Base64 spells a text in three ways, by what stands before it
			at = max(at, strings.Index(text, base64.StdEncoding.EncodeToString([]byte(secret[shift:shift+6]))))
		}
	}
	if at >= 0 {
		f.Errorf("%s shows a secret: %.200s", where, text[max(0, at-100):])
	}
}

func TestNoSecretIsShownOrStored(t *testing.T) {
	f := newFolder(t, files{"old": "File: hush-old-file", "new": "File: hush-new-file"})
	f.must(os.CopyFS(f.dir, os.DirFS("testdata/secrets")))
	main, err := os.ReadFile("testdata/secrets/main.yaml")
	f.must(err)
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(string(main)) }
	f.write(files{
		"a": edit(), "b": edit("-old-", "-new-"),
		"open":    edit(", NoEcho: true", "", "hush-old-literal", "hush-new-literal", "hush-old-", "open-"),
		"tagged":  edit("TemplateURL:", "Tags: [{Key: t, Value: !Ref File}, {Key: !Ref Default, Value: v}]\n      TemplateURL:"),
		"stacks":  "Stacks: {one: {Template: a, Parameters: {Flag: hush-old-flag, File: hush-old-file}}}",
		"invalid": edit("Flag: {", "Flag: {AllowedPattern: x, ", "Default: {Type: String", "Default: {Type: Number"),
		"unfound": edit(", DefaultValue: !Ref Default", "", "!Select [0, !Ref List]", "!Select [!Ref Flag, !Ref List]"),
		"broken":  edit("Default: hush", "Default: `hush"),
		"unread":  "File: 'hush-old-file\nFlag: [",
	})
	const (
		old, next = "--param Flag=hush-old-flag --params old", "--param Flag=hush-new-flag --params new"
		executing = "--secret db=hush-old-dynamic"
		kept      = "open --state state --use-previous '*'" // they stop being NoEcho, but keep their values
	)
	for _, args := range slices.Concat(
		tour(old, next, executing),
		inEachFormat("plan a --state state "+old), inEachFormat("plan "+kept),
		inEachFormat("plan open b "+next), // they become NoEcho
		inEachFormat("plan a tagged --out tagged.plan "+old),
		[]string{
			"apply -y " + kept, "show --state state --format json", "destroy -y --state state", "events --state state",
			"deployment apply -y --state all stacks", "deployment plan --state all stacks --format json",
		},
	) {
		var allowed []string
		if strings.HasPrefix(args, "diff") || strings.HasPrefix(args, "expand") {
			allowed = []string{"hush-old-literal", "hush-new-literal"} // only the child says so, and these do not open it
		}
		f.clean(args, f.succeeds(args), allowed...)
		if strings.HasPrefix(args, "apply") || strings.HasPrefix(args, "destroy") {
			f.cleanFiles("state")
		}
	}
	f.cleanFiles("plan", "tagged.plan", "all")
	for _, template := range []string{"invalid", "unfound", "broken", "a --params unread", "a --param hush-old-flag"} {
		for _, format := range []string{"text", "json", "aws"} {
			args := "plan " + old + " --format " + format + " " + template
			f.clean(args, f.fails(args, "Error:"))
		}
	}
	if !strings.Contains(f.succeeds("show --state all --stack one --reveal"), "hush-old-flag") {
		t.Error("--reveal does not show the secret")
	}
}

func (f folder) cleanFiles(paths ...string) {
	f.Helper()
	for _, path := range paths {
		for name, text := range f.read(path) {
			f.clean(name, text)
		}
	}
}

func TestAParameterThatBecomesNoEcho(t *testing.T) {
	resources := repeat(2, holding("R#", `{"Fn::Sub": "#-${P}"}`)) + "," + nested("N", "child", refP)
	outputs := `"Outputs": {"O": {"Value": ` + refP + "}}"
	f := newFolder(t, files{
		"open":   document(resources+","+holding("Gone", refP), parameterP, outputs),
		"hidden": document(resources, `"Parameters": {"P": {"Type": "String", "NoEcho": true}}`, outputs),
		"child":  document(holding("R", refP), parameterP),
	})
	f.succeeds("apply -y open --state state --param P=hush-old-value")
	for _, args := range slices.Concat(
		inEachFormat("plan hidden --state state --param P=hush-new-value"),
		inEachFormat("plan hidden --state state --use-previous P"),
		[]string{"apply -y hidden --state state --use-previous P", "show --state state --format json"},
	) {
		f.clean(args, f.succeeds(args))
	}
	f.cleanFiles("state/demo/state.json")
}

func TestSecretStackTagsAreRefusedBeforeAnyCall(t *testing.T) {
	f := newFolder(t, files{"child": document(queue), "a": document(
		queue+`, "N": {"Type": "AWS::CloudFormation::Stack", "DependsOn": "Q",
			"Properties": {"TemplateURL": "child", "Tags": [{"Key": "k", "Value": `+refP+"}]}}",
		`"Parameters": {"P": {"Type": "String", "NoEcho": true}}`,
	)})
	out := f.fails("apply -y a --state state --param P=hush-old-tag", "cannot hold a secret")
	if f.clean("the refusal", out); strings.Contains(out, "IN_PROGRESS") {
		t.Error(out)
	}
}
