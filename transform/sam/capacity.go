package sam

import (
	"math"
	"strconv"
	"strings"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

type capacityProps struct {
	CapacityProviderName node `sam:"string|map,literal,pass,given"`
	KmsKeyArn            node `sam:"string|map,literal,global,pass,given"`
	OperatorRole         node `sam:"string|map,literal,global"`
	VpcConfig            node `sam:"map,literal,required,global"`
	PropagateTags        node `sam:"bool,literal,global"`

	Tags, InstanceRequirements, ScalingConfig node `sam:"map,literal,global"`
}

type capacityVPC struct {
	SubnetIds        node `sam:"map|list:string/int/map,required,pass"`
	SecurityGroupIds node `sam:"map|list:string/int/map,pass"`
}

type instanceRequirements struct {
	Architectures node `sam:"map|list:string/int/map,pass"`
	AllowedTypes  node `sam:"map|list:string/int/map,pass=AllowedInstanceTypes"`
	ExcludedTypes node `sam:"map|list:string/int/map,pass=ExcludedInstanceTypes"`
}

type capacityScaling struct{ MaxVCpuCount, AverageCPUUtilization node }

func expandCapacityProvider(s *scope) {
	p, ok := decode[capacityProps](s, "", s.src.props())
	if !ok {
		return
	}
	vpc, _ := decode[capacityVPC](s, "VpcConfig", p.VpcConfig)
	instances, _ := decode[instanceRequirements](s, "InstanceRequirements", p.InstanceRequirements)
	if instances.AllowedTypes != nil && instances.ExcludedTypes != nil {
		s.fail(p.InstanceRequirements, "InstanceRequirements cannot have both AllowedTypes and ExcludedTypes")
	}
	var propagated node
	if p.PropagateTags.Given() {
		propagated = p.Tags
	}
	props := pass(p, s.main("AWS::Lambda::CapacityProvider").props)
	operator := p.OperatorRole
	if !operator.Given() {
		r := s.draftRole(s.id+"OperatorRole", "lambda")
		r.attach(s.awsPolicy("AWSLambdaManagedEC2ResourceOperator"))
		r.props.Set("Tags", tagList(createdBy(creatorTag).Update(propagated)))
		operator = s.add(r.resource).arn()
	}
	props.Set("VpcConfig", spelled(pass(vpc, obj().At(p.VpcConfig)))).
		Set("PermissionsConfig", obj().At(operator).Set("CapacityProviderOperatorRoleArn", operator)).
		Set("Tags", tagList(obj().Update(p.Tags).Update(createdBy(creatorTag)).Update(propagated))).
		SetGiven("InstanceRequirements", spelled(pass(instances, obj().At(p.InstanceRequirements)))).
		Set("CapacityProviderScalingConfig", s.scaling(p.ScalingConfig))
}

// spelled returns a map of lists as AWS's transform leaves it: numbers become strings, and an empty list a map.
func spelled(lists node) node {
	lists.Rewrite(func(items node) node {
		if !items.IsList() {
			return items
		}
		texts := list()
		for _, item := range items.Items() {
			if item.Text() != "" {
				item = item.Derive(item.Printed())
			}
			texts.Append(item)
		}
		return texts.Or(obj()).At(items)
	})
	return lists
}

func (s *scope) scaling(config node) node {
	p, _ := decode[capacityScaling](s, "ScalingConfig", config)
	if p.MaxVCpuCount == nil && p.AverageCPUUtilization == nil {
		return nil
	}
	scaling := obj().At(config).Set("MaxVCpuCount", s.whole(p.MaxVCpuCount, "ScalingConfig.MaxVCpuCount"))
	if p.AverageCPUUtilization == nil {
		return scaling.SetText("ScalingMode", "Auto")
	}
	return scaling.SetText("ScalingMode", "Manual").Set("ScalingPolicies", list(obj().
		SetText("PredefinedMetricType", "LambdaCapacityProviderAverageCPUUtilization").
		Set("TargetValue", s.number(p.AverageCPUUtilization, "ScalingConfig.AverageCPUUtilization", nil))))
}

type functionCapacity struct {
	Arn node `sam:"string|int|map,required"`

	PerExecutionEnvironmentMaxConcurrency, ExecutionEnvironmentMemoryGiBPerVCpu node
}

// capacityConfig returns a function's CapacityProviderConfig as Lambda has it.
func (s *scope) capacityConfig(config node) node {
	s = s.part(s.id, "CapacityProviderConfig", config)
	p, _ := decode[functionCapacity](s, "", config)
	const concurrency, memory = "PerExecutionEnvironmentMaxConcurrency", "ExecutionEnvironmentMemoryGiBPerVCpu"
	return obj().At(config).Set("LambdaManagedInstancesCapacityProviderConfig", obj().Set("CapacityProviderArn", p.Arn).
		Set(concurrency, s.whole(p.PerExecutionEnvironmentMaxConcurrency, concurrency)).
		Set(memory, s.whole(p.ExecutionEnvironmentMemoryGiBPerVCpu, memory)))
}

// whole is number for what AWS's transform rounds down.
func (s *scope) whole(v node, name string) node { return s.number(v, name, math.Trunc) }

// number returns a number, or a string that holds one, as a number. A function stays as it is.
func (s *scope) number(v node, name string, round func(float64) float64) node {
	if v == nil || v.IsMap() || v.IsUnknown() || v.IsSecret() {
		return v
	}
	f, err := strconv.ParseFloat(strings.TrimSpace(v.Text()), 64)
	if err != nil {
		s.fail(v, "%s must be a number", name)
	}
	if round != nil {
		f = round(f)
	}
	return tree.Number(strconv.FormatFloat(f, 'f', -1, 64)).At(v)
}
