package transform

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/suggest"
)

// HostedPrefix starts the TemplateURL of a nested stack whose template is AWS's own. The real URL is not published,
// so this one leads nowhere.
const HostedPrefix = "https://hosted-by-aws.invalid/"

const hostedKey = "HostedRotationLambda"

var (
	rotationType = regexp.MustCompile(
		`^(Db2|MySQL|PostgreSQL|Oracle|MariaDB|SQLServer|Redshift|MongoDB)((?:Single|Multi)User)$`)
	rotationKeys = []string{
		"RotationType", "RotationLambdaName", "KmsKeyArn", "ExcludeCharacters", "VpcSubnetIds", "VpcSecurityGroupIds",
		"Runtime", "MasterSecretArn", "SuperuserSecretArn", "MasterSecretKmsKeyArn", "SuperuserSecretKmsKeyArn",
	}
)

// hostRotations is AWS::SecretsManager: it moves each hosted rotation function into a nested stack.
func hostRotations(c *call, root value.Value) (Response, error) {
	var (
		answer    = Response{Fragment: root}
		resources = root.Get("Resources")
		fields    []value.Field
		faults    []*template.Diagnostic
	)
	for id, resource := range resources.Fields() {
		properties := resource.Get("Properties")
		hosted, stackID := properties.Get(hostedKey), id+hostedKey
		if resource.Get("Type").Text() != "AWS::SecretsManager::RotationSchedule" || !hosted.Exists() {
			fields = append(fields, value.Field{Key: id, Value: resource})
			continue
		}
		stack, fault := c.rotationStack(stackID, resource, hosted)
		if fault == nil && resources.Get(stackID).Exists() {
			fault = &template.Diagnostic{Message: "its stack would be named " + stackID + ", which is taken"}
		}
		if fault != nil {
			fault.Kind, fault.Pos, fault.Subject = template.ErrInvalidResource, hosted.Pos(), id
			fault.Path = value.Path{"Resources", id, "Properties", hostedKey}
			faults = append(faults, fault)
		}
		arn := single("Fn::GetAtt", value.Strings(stackID, "Outputs.RotationLambdaARN"), hosted.Pos())
		resource = resource.With("Properties", properties.With(hostedKey, value.Value{}).With("RotationLambdaARN", arn))
		fields = append(fields, value.Field{Key: id, Value: resource}, value.Field{Key: stackID, Value: stack})
		put(&answer.Origins, stackID, id)
		answer.Notes = append(answer.Notes, Note{stackID, "its template and its function's code are AWS's own", hosted.Pos()})
	}
	if answer.Origins != nil {
		answer.Fragment = root.With("Resources", value.Map(fields...).At(resources.Pos()))
	}
	return answer, template.Join(faults)
}

func (c *call) rotationStack(id string, schedule, hosted value.Value) (value.Value, *template.Diagnostic) {
	if schedule.Find("Properties", "RotationLambdaARN").Exists() {
		return value.Value{}, &template.Diagnostic{
			Message: "Can only specify either HostedRotationLambda or RotationLambdaARN.",
		}
	}
	url, fault := c.rotationURL(hosted.Get("RotationType"))
	if fault != nil {
		return value.Value{}, fault
	}
	pos, endpoint := hosted.Pos(), value.String("https://secretsmanager.${AWS::Region}.${AWS::URLSuffix}")
	parameters := []value.Field{
		{Key: "endpoint", Value: single("Fn::Sub", endpoint, pos)},
		{Key: "functionName", Value: value.String(id).At(pos)},
		{Key: "invokingServicePrincipal", Value: value.String("secretsmanager.amazonaws.com").At(pos)},
	}
	for key, v := range hosted.Fields() {
		switch {
		case !slices.Contains(rotationKeys, key), key == "Runtime" && c.name != template.SecretsManager2020:
			return value.Value{}, &template.Diagnostic{
				Message: fmt.Sprintf("%s does not take %q", c.name, key),
				Hint:    suggest.Hint(key, slices.Values(rotationKeys)),
			}
		case key == "RotationLambdaName":
			parameters = append(parameters, value.Field{Key: "functionName", Value: v})
		case key != "RotationType":
			parameters = append(parameters, value.Field{Key: strings.ToLower(key[:1]) + key[1:], Value: v})
		}
	}
	stack := value.Map(
		value.Field{Key: "Type", Value: value.String("AWS::CloudFormation::Stack").At(pos)},
		value.Field{Key: "Properties", Value: value.Map(
			value.Field{Key: "TemplateURL", Value: url.At(pos)},
			value.Field{Key: "Parameters", Value: value.Map(parameters...).At(pos)},
		).At(pos)},
	).At(pos)
	for _, key := range []string{"Condition", "DeletionPolicy", "UpdateReplacePolicy", "DependsOn"} {
		if key != "DependsOn" || c.name != template.SecretsManager2020 {
			stack = stack.With(key, schedule.Get(key))
		}
	}
	return stack, nil
}

func (c *call) rotationURL(expr value.Value) (value.Value, *template.Diagnostic) {
	prefix := value.String(HostedPrefix + strings.TrimPrefix(c.name, "AWS::") + "/SecretsManager")
	kind, err := c.evaluator().Eval(c.ctx, expr, nil)
	if err == nil && !kind.Known() {
		return single("Fn::Join", value.List(value.String(""), value.List(prefix, expr)), expr.Pos()), nil
	}
	parts := rotationType.FindStringSubmatch(kind.Text())
	if parts == nil {
		return value.Value{}, &template.Diagnostic{
			Message: "RotationType must be an engine and then SingleUser or MultiUser, such as MySQLSingleUser",
		}
	}
	engine := parts[1]
	if engine != "Redshift" && engine != "MongoDB" {
		engine = "RDS" + engine
	}
	return value.String(prefix.Text() + engine + "Rotation" + parts[2]), nil
}
