package intrinsic_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/intrinsic"
	"github.com/cfnset/cfnset/preproc"
)

const scope = `
Parameters:
  Stage: {Type: String, Default: prod}
  Names: {Type: CommaDelimitedList, Default: "a, b,c"}
  Subnet: {Type: "AWS::EC2::Subnet::Id", Default: subnet-1}
  Password: {Type: String, NoEcho: true, Default: hunter2}
  Open: {Type: String}
Mappings:
  Sizes: {prod: {Disk: 100, Zones: [a, b], Tier: x}, dev: {Disk: 10, Tier: x}}
Conditions:
  Prod: !Equals [!Ref Stage, prod]
  Unsure: !Equals [!Ref Open, x]
  Contrary: !Not [!Condition Unsure]
Resources:
  Db: {Type: "AWS::RDS::DBInstance"}
`

func eval(t *testing.T, expr string) (value.Value, error) {
	t.Helper()
	tmpl, err := template.Parse("t.yaml", []byte(scope+"Metadata: "+expr))
	if err != nil {
		t.Fatal(err)
	}
	account := preproc.Account{
		Exports: map[string]string{"vpc": "vpc-1"},
		Outputs: map[string]map[string]string{"net": {"Id": "vpc-2"}},
		Zones:   []string{"us-east-1a", "us-east-1b"},
		Resources: map[string]map[string]map[string]string{
			"AWS::EC2::Subnet::Id": {"subnet-1": {"VpcId": "vpc-1"}, "subnet-2": {"VpcId": "vpc-2"}},
		},
	}
	return preproc.New(t.Context(), tmpl, preproc.Config{Lookup: account}).Eval(t.Context(), tmpl.Section("Metadata"), nil)
}

func TestFunctions(t *testing.T) {
	for expr, want := range map[string]string{
		`!Ref Stage`:          `prod`,
		`!Ref Names`:          `["a", "b", "c"]`,
		`!Ref AWS::URLSuffix`: `amazonaws.com`,
		`{a: !Ref AWS::NoValue, b: [1, !Ref AWS::NoValue]}`: `{"b": [1]}`,
		`!GetAtt Db.Endpoint.Address`:                       `${Db.Endpoint.Address}`,
		`{Fn::GetAtt: Db.Endpoint.Address}`:                 `${Db.Endpoint.Address}`,
		`{Ref: !If [Unsure, Stage, Subnet]}`:                `If(Equals(${Open}, "x"), "prod", "subnet-1")`,

		`!Sub "${Stage}-${!Kept}-${Db.Arn}-$x-${"`:             `prod-${Kept}-${Db.Arn}-$x-${`,
		`!Sub ["${Stage}${N}", {Stage: own, N: 1.10}]`:         `own1.10`,
		`!Sub ["${A}", {A: "${Stage}"}]`:                       `${Stage}`,
		`!Join ["-", [a, !Ref AWS::NoValue, 2]]`:               `a-2`,
		`!Join ["-", []]`:                                      ``,
		`!Join [",", !Split [",", !Ref Open]]`:                 `${Open}`,
		`!Join ["+", !If [Unsure, [a, b], [c]]]`:               `If(Equals(${Open}, "x"), "a+b", "c")`,
		`!Join ["+", [a, !If [Unsure, b, !Ref AWS::NoValue]]]`: `Join("+", ["a", If(Equals(${Open}, "x"), "b", (none))])`,
		`!Split ["|", "a||c|"]`:                                `["a", "", "c", ""]`,
		`!Select ["1", !Ref Names]`:                            `b`,
		`!Select [0, [a, !Ref Open]]`:                          `a`,
		`!Select [5, !Split [":", !Ref Db]]`:                   `Select(5, Split(":", ${Db}))`,
		`!Select [0, !Split ["-", !Sub "a-${Open}"]]`:          `a`,
		`!Select [1, !Split ["-", !Sub "a-${Open}-c"]]`:        `Select(1, Split("-", a-${Open}-c))`,
		`!Split [",", !If [Unsure, "a,b", c]]`:                 `If(Equals(${Open}, "x"), ["a", "b"], ["c"])`,
		`!Base64 grüße`:                                        `Z3LDvMOfZQ==`,
		`{Fn::Length: [a, !Ref Open]}`:                         `2`,
		`{Fn::ToJsonString: {b: 1, a: [!Ref Stage, "<&>"]}}`:   `{"b":1,"a":["prod","<&>"]}`,

		`!Cidr [192.168.0.0/24, 3, "5"]`:         `["192.168.0.0/27", "192.168.0.32/27", "192.168.0.64/27"]`,
		`!Cidr ["2001:db8:12:5600::/56", 2, 64]`: `["2001:db8:12:5600:0:0:0:0/64", "2001:db8:12:5601:0:0:0:0/64"]`,

		`!FindInMap [Sizes, !Ref Stage, Zones]`:                           `["a", "b"]`,
		`!FindInMap [Sizes, qa, Disk, {DefaultValue: 1}]`:                 `1`,
		`!FindInMap [Sizes, qa, Disk, {DefaultValue: !Ref AWS::NoValue}]`: `(none)`,
		`!FindInMap [Sizes, !Ref Open, Disk]`:                             `Pick(${Open}, {"prod": 100, "dev": 10})`,
		`!FindInMap [Sizes, !Ref Open, Tier]`:                             `x`,

		`!If [Prod, a, !Select [9, [b]]]`:      `a`,
		`!If [Unsure, a, a]`:                   `a`,
		`!If [Contrary, a, b]`:                 `If(Equals(${Open}, "x"), "b", "a")`,
		`!Equals [true, "true"]`:               `true`,
		`!Equals [!Ref Open, !Ref Open]`:       `true`,
		`!Equals [!Sub "a${Open}", b]`:         `false`,
		`!Or [!Equals [!Ref Open, x], true]`:   `true`,
		`!And [!Equals [!Ref Open, x], true]`:  `Equals(${Open}, "x")`,
		`!And [!Equals [!Ref Open, x], false]`: `false`,

		`!ImportValue vpc`:   `vpc-1`,
		`!ImportValue other`: `${export:other}`,
		`!GetAZs ""`:         `["us-east-1a", "us-east-1b"]`,
		`!GetStackOutput {StackName: net, OutputName: Id, Region: us-east-1}`: `vpc-2`,

		`{Fn::Contains: [!Ref Names, b]}`:                   `true`,
		`{Fn::EachMemberEquals: [!Ref Names, a]}`:           `false`,
		`{Fn::EachMemberIn: [!Ref Names, [c, b, a]]}`:       `true`,
		`{Fn::RefAll: "AWS::EC2::Subnet::Id"}`:              `["subnet-1", "subnet-2"]`,
		`{Fn::ValueOf: [Subnet, VpcId]}`:                    `vpc-1`,
		`{Fn::ValueOfAll: ["AWS::EC2::Subnet::Id", VpcId]}`: `["vpc-1", "vpc-2"]`,

		`!Sub "x${Password}"`:                                     `****`,
		`!Base64 {Ref: Password}`:                                 `****`,
		`!Select [0, !Split [t, !Ref Password]]`:                  `****`,
		`!Select [0, !Split [t, !Sub "${Password}${Open}"]]`:      `****`,
		`!Select [0, !Split [t, !If [Unsure, !Ref Password, b]]]`: `If(Equals(${Open}, "x"), ****, "b")`,
		`!Select [0, [a, !Ref Password]]`:                         `a`,
		`!Join ["", [!Ref Open, !Ref Password]]`:                  `****`,
		`{Fn::ToJsonString: [!Ref Password]}`:                     `****`,
		`!ImportValue {Ref: Password}`:                            `****`,
		`!If [Unsure, a, !Ref Password]`:                          `If(Equals(${Open}, "x"), "a", ****)`,
	} {
		if got, err := eval(t, expr); err != nil || got.String() != want {
			t.Errorf("%s = %v, %v; want %s", expr, got, err, want)
		}
	}
}

func TestFaults(t *testing.T) {
	for _, tc := range []struct {
		expr string
		kind error
		says string
	}{
		{`!Ref Stag`, template.ErrUnresolvedReference, `did you mean "Stage"?`},
		{`!Ref [a]`, template.ErrMalformedIntrinsic, "Ref takes"},
		{`{Fn::GetAtt: Db}`, template.ErrMalformedIntrinsic, "Fn::GetAtt takes"},
		{`!Sub "${Names}"`, template.ErrMalformedIntrinsic, "is a list"},
		{`!Sub "${A}${B}"`, template.ErrUnresolvedReference, "resource B"},
		{`!Join [",", a]`, template.ErrMalformedIntrinsic, "Fn::Join takes"},
		{`!Select [3, !Ref Names]`, intrinsic.ErrOutOfRange, "index 3 is outside a list of 3"},
		{`!Select [-1, [a]]`, intrinsic.ErrOutOfRange, "Fn::Select"},
		{`!Cidr [10.0.0.0/24, 9, 5]`, intrinsic.ErrOutOfRange, "cannot give 9 subnets"},
		{`!Equals [!Ref Names, a]`, template.ErrMalformedIntrinsic, "Fn::Equals takes"},
		{`!FindInMap [Size, a, b]`, template.ErrUnresolvedMapping, `did you mean "Sizes"?`},
		{`!FindInMap [Sizes, prod, Disc]`, intrinsic.ErrMissingKey, `no entry prod.Disc; did you mean "Disk"?`},
		{`!If [Prd, a, b]`, template.ErrUnresolvedCondition, `did you mean "Prod"?`},
		{`!If [Prod, !Ref Open, !Ref Gone]`, template.ErrUnresolvedReference, "Gone"},
		{`{Fn::Joyn: a}`, template.ErrMalformedIntrinsic, `did you mean "Fn::Join"?`},
		{`!FindInMap [Sizes, !Ref Password, Disk]`, intrinsic.ErrMissingKey, "no entry ****.Disk"},
		{`!Cidr [!Ref Password, 1, 1]`, intrinsic.ErrOutOfRange, `"****" is not`},
		{`{Ref: !Ref Password}`, template.ErrUnresolvedReference, "named ****"},
	} {
		got, err := eval(t, tc.expr)
		if !errors.Is(err, tc.kind) || !strings.Contains(fmt.Sprint(err), tc.says) || !strings.HasPrefix(err.Error(), "t.yaml:16:") {
			t.Errorf("%s: error = %v, want %v that says %q", tc.expr, err, tc.kind, tc.says)
		}
		if got.Known() {
			t.Errorf("%s = %v, want an unknown", tc.expr, got)
		}
	}
}

func TestDoublingTextIsRefused(t *testing.T) {
	expr := "x"
	for range 40 {
		expr = `!Sub ["${A}${A}", {A: ` + expr + `}]`
	}
	for _, seed := range []string{"x", "!Ref Open"} {
		if _, err := eval(t, strings.Replace(expr, "{A: x}", "{A: "+seed+"}", 1)); !errors.Is(err, template.ErrLimit) {
			t.Errorf("from %s: error = %v, want a limit", seed, err)
		}
	}
}

func TestRegistryRefusesClashes(t *testing.T) {
	apply := func(intrinsic.Env, []value.Value) (value.Value, error) { return value.Null(), nil }
	for _, f := range []intrinsic.Func{{Name: "Fn::Join", Apply: apply}, {Name: "Upper", Apply: apply}, {Name: "Fn::Upper"}} {
		if _, err := intrinsic.NewRegistry(f); err == nil {
			t.Errorf("%s was accepted", f.Name)
		}
	}
}

func FuzzSegments(f *testing.F) {
	for _, seed := range []string{"a${B}c", "${!x}${", "$${A.B}}", "${}${!"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var literal strings.Builder
		for segment := range intrinsic.Segments(strings.ReplaceAll(text, "${", "${!")) {
			if literal.WriteString(segment.Text); segment.Variable {
				t.Errorf("escaped text has the variable %q", segment.Text)
			}
		}
		if literal.String() != text {
			t.Errorf("escaping %q gives back %q", text, literal.String())
		}
		for segment := range intrinsic.Segments(text) {
			if segment.Variable && strings.Contains(segment.Text, "}") {
				t.Errorf("the variable %q runs past its brace", segment.Text)
			}
		}
	})
}

// A function of one's own needs no code for unknowns, secrets or causes.
func ExampleNewRegistry() {
	functions, err := intrinsic.NewRegistry(intrinsic.Func{
		Name: "Fn::Upper", Usage: "a string", Result: value.KindString,
		Apply: func(_ intrinsic.Env, args []value.Value) (value.Value, error) {
			if !args[0].IsScalar() {
				return value.Value{}, intrinsic.ErrUsage
			}
			return value.String(strings.ToUpper(args[0].Text())), nil
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	t, err := template.Parse("t.yaml", []byte(`
Parameters:
  Stage: {Type: String}
  Token: {Type: String, NoEcho: true, Default: abc}
Metadata: [!Upper {Ref: "AWS::Region"}, !Upper {Ref: Stage}, !Upper {Ref: Token}]`))
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	fmt.Println(preproc.New(ctx, t, preproc.Config{Functions: functions}).Eval(ctx, t.Section("Metadata"), nil))
	// Output: ["US-EAST-1", Upper(${Stage}), ****] <nil>
}

func ExampleSegments() {
	for segment := range intrinsic.Segments("${Bucket.Arn}/${!literal}") {
		fmt.Printf("%q %v\n", segment.Text, segment.Variable)
	}
	// Output:
	// "Bucket.Arn" true
	// "/${" false
	// "literal}" false
}

func ExamplePartition() {
	fmt.Println(intrinsic.Partition("cn-north-1"))
	fmt.Println(intrinsic.Partition("us-isob-east-1"))
	// Output:
	// aws-cn amazonaws.com.cn
	// aws-iso-b sc2s.sgov.gov
}
