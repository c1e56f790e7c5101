package transform_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform"
)

func parse(text string) *template.Template {
	t, err := template.Parse("app/t.yaml", []byte(text))
	if err != nil {
		panic(err)
	}
	return t
}

func expand(t *testing.T, text string, cfg transform.Config) *transform.Result {
	t.Helper()
	result, err := transform.Expand(t.Context(), parse(text), cfg)
	if err != nil {
		t.Fatal(template.Explain(err))
	}
	return result
}

// same checks a value against its YAML, the order of keys and the kinds of scalars included.
func same(t *testing.T, got value.Value, want string) {
	t.Helper()
	if got, want := got.AppendJSON(nil), parse("V: "+want).Section("V").AppendJSON(nil); string(got) != string(want) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func withMacro(m func(transform.Request) (value.Value, error)) transform.Config {
	macro := func(_ context.Context, req transform.Request) (value.Value, error) { return m(req) }
	return transform.Config{Transforms: map[string]transform.Transform{"M": transform.Macro(macro)}}
}

func TestATemplateWithNoTransformCostsOnlyItsResult(t *testing.T) {
	plain := parse("Resources: {R: {Type: T, Properties: {A: [{B: !Ref C}]}}}")
	var result *transform.Result
	if n := testing.AllocsPerRun(5, func() { result, _ = transform.Expand(t.Context(), plain, transform.Config{}) }); n > 1 {
		t.Errorf("%v allocations", n)
	}
	if result.Template != plain {
		t.Error("the template was copied")
	}
}

func TestMacrosRunDeepestFirstAndTheSectionLast(t *testing.T) {
	var calls []string
	result := expand(t, `
Transform: [{Name: M, Parameters: {N: d}}, {Name: M, Parameters: {N: !GetAtt R.Arn}}]
Parameters: {P: {Type: String, Default: a}}
Resources:
  Fn::Transform: [{Name: M, Parameters: {N: b}}, {Name: M, Parameters: {N: c}}]
  R: {Type: T, Properties: {V: {Fn::Transform: {Name: M, Parameters: {N: !Ref P}}}}}
`, withMacro(func(req transform.Request) (value.Value, error) {
		calls = append(calls, fmt.Sprint(req.Params.Get("N"), slices.Collect(req.Fragment.Keys())))
		if req.Fragment.Len() == 0 {
			return value.String(req.TransformID + " " + req.Region), nil
		}
		return req.Fragment, nil
	}))
	want := `a [] b [R] c [R] d [Parameters Resources] {"Fn::GetAtt": ["R", "Arn"]} [Parameters Resources]`
	if got := strings.Join(calls, " "); got != want {
		t.Errorf("got %s", got)
	}
	resources := result.Template.Section("Resources")
	same(t, resources, "{R: {Type: T, Properties: {V: '123456789012::M us-east-1'}}}")
	if pos := resources.Find("R", "Properties", "V").Pos(); pos.Line != 6 || result.Template.Section("Transform").Exists() {
		t.Errorf("the answer stands at %v in %v", pos, result.Template.Root())
	}
}

const withSecret = "Parameters: {P: {Type: String, NoEcho: true, Default: hunter2}}\nTransform: M\nResources: {}"

func TestAFailedMacroIsWordedAsAWSWordsIt(t *testing.T) {
	secret := func(req transform.Request) string { return req.ParameterValue("P").Text() }
	answer := func(v value.Value, err error) func(transform.Request) (value.Value, error) {
		return func(transform.Request) (value.Value, error) { return v, err }
	}
	const (
		malformed   = "Received malformed response from transform 123456789012::M"
		unsupported = "Template format error: unsupported structure."
	)
	for _, tc := range []struct {
		name  string
		macro func(transform.Request) (value.Value, error)
		kind  error
		want  string
	}{
		{"an error", func(req transform.Request) (value.Value, error) {
			return value.Value{}, errors.New("bad " + secret(req))
		},
			transform.ErrFailed, "Transform 123456789012::M failed with: bad ****"},
		{"no message", answer(value.Value{}, errors.New("")),
			transform.ErrFailed, "Transform 123456789012::M failed without an error message."},
		{"a panic", func(req transform.Request) (value.Value, error) { panic(secret(req)) },
			transform.ErrMalformedResponse, malformed},
		{"no fragment", answer(value.Value{}, nil), transform.ErrMalformedResponse, malformed},
		{"a string", answer(value.String("x"), nil), transform.ErrUnsupportedFragment, unsupported},
		{"another macro", answer(parse("Fn::Transform: M").Root(), nil), transform.ErrUnsupportedFragment, unsupported},
		{"a secret key", answer(parse("aHunter2: 1").Root(), nil), transform.ErrUnsupportedFragment, unsupported},
	} {
		t.Run(tc.name, func(t *testing.T) {
			cfg := withMacro(tc.macro)
			cfg.Tolerant = true
			_, err := transform.Expand(t.Context(), parse(withSecret), cfg)
			if failure, ok := errors.AsType[*transform.Error](err); !ok || !errors.Is(err, tc.kind) || failure.Error() != tc.want {
				t.Fatalf("got %v, %v", err, failure)
			}
			if shown := template.Explain(err); strings.Contains(shown, "unter2") || !strings.Contains(shown, "t.yaml:2") {
				t.Error(shown)
			}
		})
	}
}

func TestAMacroCannotStripTheSecretMark(t *testing.T) {
	result := expand(t, withSecret, withMacro(func(req transform.Request) (value.Value, error) {
		url := value.String("db://" + strings.ToUpper(req.ParameterValue("P").Text()))
		return req.Fragment.Reveal().With("Description", url), nil
	}))
	if got := string(result.Template.YAML()); strings.Count(got, value.Mask) != 2 {
		t.Error(got)
	}
}

func TestAMacroThatAnswersWithoutEndIsRefused(t *testing.T) {
	_, err := transform.Expand(t.Context(), parse(withSecret), withMacro(func(req transform.Request) (value.Value, error) {
		v := value.String(strings.Repeat("x", 1000))
		for range 60 {
			v = value.List(v, v)
		}
		return req.Fragment.With("Metadata", v), nil
	}))
	if !errors.Is(err, template.ErrLimit) {
		t.Errorf("got %v", err)
	}
}

func TestWhatCannotBeReachedIsOpaqueOrAnError(t *testing.T) {
	cfg := withMacro(func(req transform.Request) (value.Value, error) {
		return value.String(req.ParameterValue("P").Text()), nil
	})
	for name, call := range map[string]string{
		"a macro that is not registered": "[Other, Other]",
		"a snippet with no fetcher":      "{Name: AWS::Include, Parameters: {Location: s3://b/k}}",
		"an unknown in its parameters":   "{Name: M, Parameters: {In: !Ref P}}",
		"an unknown that it asks for":    "M",
	} {
		t.Run(name, func(t *testing.T) {
			text := "Parameters: {P: {Type: String}}\nOutputs: {O: {Value: {Fn::Transform: " + call + "}}}"
			if _, err := transform.Expand(t.Context(), parse(text), cfg); !errors.Is(err, transform.ErrUnreachable) {
				t.Errorf("got %v", err)
			}
			tolerant := cfg
			tolerant.Tolerant = true
			first, again := expand(t, text, tolerant), expand(t, text, tolerant)
			if len(first.Opaque) != 1 || first.Opaque[0].Path.Pointer() != "/Outputs/O/Value" ||
				!value.Equal(first.Template.Root(), parse(text).Root()) || !value.Equal(first.Opaque[0].Input, again.Opaque[0].Input) {
				t.Errorf("got %v in %v", first.Opaque, first.Template.Root())
			}
		})
	}
}

func TestBuiltInsGoOnPastAnOpaqueMacro(t *testing.T) {
	result := expand(t, "Transform: [Mine, AWS::LanguageExtensions]\nResources: {Fn::ForEach::L: [I, [a], {'R${I}': {}}]}",
		transform.Config{Tolerant: true})
	same(t, result.Template.Root(), "{Resources: {Ra: {}}, Transform: [Mine]}")
}

func TestATransformNeedsALiteralName(t *testing.T) {
	_, err := transform.Expand(t.Context(), parse("Transform: [{Name: !Ref P}]"), transform.Config{Tolerant: true})
	if !errors.Is(err, transform.ErrDefinition) || template.Diagnostics(err)[0].Subject != "Name" {
		t.Errorf("got %v", err)
	}
}

func TestInclude(t *testing.T) {
	cfg := transform.Config{Fetcher: transform.Files{
		FS: fstest.MapFS{
			"app/props.yaml":  {Data: []byte("A: new\nC: !Ref X")},
			"lib/tags.json":   {Data: []byte(`[1, 2]`)},
			"lib/output.yaml": {Data: []byte("Outputs: {}")},
		},
		Prefixes: map[string]string{"s3://snippets/": "lib"},
	}}
	result := expand(t, `
Transform: {Name: AWS::Include, Parameters: {Location: !Sub "s3://${Bucket}/output.yaml"}}
Parameters: {Bucket: {Type: String}}
Resources:
  R:
    Properties:
      A: old
      B: !Transform {Name: AWS::Include, Parameters: {Location: ../lib/tags.json}}
      Fn::Transform: {Name: AWS::Include, Parameters: {Location: props.yaml}}
`, cfg).Template
	properties := result.Section("Resources").Find("R", "Properties")
	same(t, properties, "{A: new, B: [1, 2], C: !Ref X}")
	if pos := properties.Get("C").Pos().String(); pos != "app/props.yaml:2:1" || !result.Section("Outputs").Exists() {
		t.Errorf("C stands at %s in %v", pos, result.Root())
	}
}

func TestHostedRotation(t *testing.T) {
	const text = `
Transform: AWS::SecretsManager-2024-09-16
Resources:
  S:
    Type: AWS::SecretsManager::RotationSchedule
    DependsOn: Db
    Properties:
      HostedRotationLambda: {RotationType: MySQLSingleUser, RotationLambdaName: rotate, VpcSubnetIds: !Ref Subnet}
`
	resources := expand(t, text, transform.Config{}).Template.Section("Resources")
	same(t, resources.Find("S", "Properties"), "{RotationLambdaARN: !GetAtt SHostedRotationLambda.Outputs.RotationLambdaARN}")
	stack := resources.Get("SHostedRotationLambda")
	same(t, value.List(stack.Get("DependsOn"), stack.Find("Properties", "Parameters", "functionName")), "[Db, rotate]")
	if url := stack.Find("Properties", "TemplateURL").Text(); !strings.HasSuffix(url, "/SecretsManagerRDSMySQLRotationSingleUser") {
		t.Errorf("the template is %s", url)
	}
	for _, bad := range []string{
		text + "      RotationLambdaARN: a",
		strings.Replace(text, "MySQL", "Redis", 1), strings.Replace(text, "VpcSubnetIds", "Runtime", 1),
	} {
		if _, err := transform.Expand(t.Context(), parse(bad), transform.Config{}); !errors.Is(err, template.ErrInvalidResource) {
			t.Errorf("got %v for %s", err, bad)
		}
	}
}
