package describe_test

import "testing"

func TestReadersOfAnSSMParameterThatTheUpdateChanges(t *testing.T) {
	parameter := func(rest string) string {
		return open + keep + "P: {Type: 'AWS::SSM::Parameter', Properties: {Type: String, " + rest + "}}\n  "
	}
	queue := func(name string) string { return "Q: {Type: 'AWS::SQS::Queue', Properties: {QueueName: " + name + "}}" }
	const byRef, doubted = `!Sub "q-{{resolve:ssm:${P}}}"`, "P update, Q maybe-replace"
	for _, tc := range []struct{ name, root, want string }{
		{"by Ref", parameter("Value: «a|b»") + queue(byRef), doubted},
		{"by name", parameter("Name: /p, Value: «a|b»") + queue(`"{{resolve:ssm:/p}}"`), doubted},
		{"by a name that is unknown", parameter(`Name: !Sub "/${Stage}", Value: «a|b»`) +
			queue(`!Sub "{{resolve:ssm:other}}{{resolve:ssm:/${Stage}}}"`), doubted},
		{"in a branch", parameter("Value: «a|b»") + queue("!If [Prod, "+byRef+", x]"), "P update, Q maybe-replace?"},
		{"written above what it depends on", keep + `Q: {DependsOn: P, Type: 'AWS::SQS::Queue', Properties: {QueueName: "{{resolve:ssm:/p}}"}}` +
			"\n  P: {Type: 'AWS::SSM::Parameter', Properties: {Type: String, Name: /p, Value: «a|b»}}", doubted},
		{"through a child's parameter", parameter("Value: «a|b»") + "A: " + stackOf("a.yaml", "Parameters: {Key: !Ref P}"),
			"P update, A update, A/Q maybe-replace"},
		{"a pinned version stays", parameter("Value: «a|b»") + queue(`!Sub "{{resolve:ssm:${P}:1}}"`), "P update"},
		{"the value stays", parameter("Value: a, Description: «a|b»") + queue(byRef), "P update"},
		{"another parameter", parameter("Name: /p, Value: «a|b»") + queue(`"{{resolve:ssm:/q}}"`), "P update"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			plan, err := diffFiles(t, map[string]string{
				"root.yaml": tc.root,
				"a.yaml":    "Parameters: {Key: {Type: 'AWS::SSM::Parameter::Value<String>'}}" + keep + queue("!Ref Key"),
			})
			if err != nil {
				t.Fatal(err)
			}
			if got := outline(plan); got != tc.want {
				t.Errorf("plan = %q, want %q", got, tc.want)
			}
		})
	}
}
