package sam

import (
	"slices"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

const (
	deploymentApplicationID = "ServerlessDeploymentApplication"
	deploymentRoleID        = "CodeDeployServiceRole"
	deploymentConditionID   = "ServerlessCodeDeployCondition"
)

var predefinedDeployments = []string{
	"AllAtOnce", "Canary10Percent5Minutes", "Canary10Percent10Minutes", "Canary10Percent15Minutes",
	"Canary10Percent30Minutes", "Linear10PercentEvery1Minute", "Linear10PercentEvery2Minutes",
	"Linear10PercentEvery3Minutes", "Linear10PercentEvery10Minutes",
}

// deployment is a function whose traffic CodeDeploy shifts.
type deployment struct {
	*scope
	group           *resource
	condition, tags node
	ownRole         bool
}

func (f *function) addDeploymentPreference() {
	pref := f.DeploymentPreference
	if !pref.Given() {
		return
	}
	d := &deployment{scope: f.part(f.id, "DeploymentPreference", pref), ownRole: pref.Get("Role").Given()}
	enabled, kind := d.resolveMapped(pref.Raw("Enabled")), d.resolveMapped(pref.Get("Type"))
	if d.passesCondition(pref.Raw("PassthroughCondition")) {
		d.condition = f.condition()
	}
	if enabled != nil && (!enabled.Given() || enabled.Is("false", "False")) {
		return
	}
	if what := d.waitsFor(enabled); what != "" {
		d.note(enabled, "it is taken to be enabled, though that depends on %s", what)
	}
	if f.PropagateTags.Given() {
		d.tags = f.Tags
	}
	hooks := pref.Raw("Hooks")
	switch {
	case kind == nil:
		d.fail(nil, "Type is required")
	case hooks != nil && !d.expect(hooks, "Hooks", "map"):
	case f.alias == nil:
		d.fail(nil, "it needs AutoPublishAlias")
	default:
		d.draftGroup(pref, kind)
		f.alias.body.Set("UpdatePolicy", obj().At(pref).Set("CodeDeployLambdaAliasUpdate", obj().
			Set("ApplicationName", tree.Ref(deploymentApplicationID)).Set("DeploymentGroupName", d.group.ref()).
			Set("BeforeAllowTrafficHook", hooks.Get("PreTraffic")).Set("AfterAllowTrafficHook", hooks.Get("PostTraffic"))))
		f.deployments = append(f.deployments, d)
	}
}

func (d *deployment) passesCondition(v node) bool {
	if v == nil {
		return d.cfg.Toggles[ToggleDeploymentCondition]
	}
	v = d.resolveMapped(v)
	// Printed spells a boolean as Python does, with a capital.
	switch text, isNumber := v.Printed(), v.Kind() == value.KindNumber; {
	case text == "true" || text == "True" || isNumber && text == "1":
		return true
	case text == "false" || text == "False" || isNumber && text == "0":
	case !d.putOff(v, "PassthroughCondition"):
		d.fail(v, "PassthroughCondition must be true or false, or a Ref or Fn::FindInMap that gives one")
	}
	return false
}

func (d *deployment) draftGroup(pref, kind node) {
	d.group = d.draft(d.id+"DeploymentGroup", "AWS::CodeDeploy::DeploymentGroup", nil, nil)
	d.group.body.Set("Condition", d.condition)
	rollback := obj().Set("Enabled", tree.Bool(true)).
		Set("Events", tree.Strings("DEPLOYMENT_FAILURE", "DEPLOYMENT_STOP_ON_ALARM", "DEPLOYMENT_STOP_ON_REQUEST"))
	style := obj().SetText("DeploymentType", "BLUE_GREEN").SetText("DeploymentOption", "WITH_TRAFFIC_CONTROL")
	d.group.props.Set("AlarmConfiguration", d.alarms(pref.Get("Alarms"))).
		Set("ApplicationName", tree.Ref(deploymentApplicationID)).Set("AutoRollbackConfiguration", rollback).
		Set("DeploymentConfigName", configName(kind.Clone())).
		Set("DeploymentStyle", style).
		Set("ServiceRoleArn", pref.Get("Role").Or(tree.GetAtt(deploymentRoleID, "Arn"))).
		SetGiven("TriggerConfigurations", pref.Get("TriggerConfigurations")).SetGiven("Tags", tagList(d.tags))
}

func (d *deployment) alarms(v node) node {
	if !v.Given() || v.IsNoValue() {
		return nil
	}
	configure := func(names node) node {
		if !d.expect(names, "Alarms", "list") || !names.Given() || names.Index(0).IsNoValue() {
			return obj()
		}
		alarms := list()
		for _, name := range names.AsList().Items() {
			alarms.Append(obj().Set("Name", name))
		}
		return obj().At(names).Set("Enabled", tree.Bool(true)).Set("Alarms", alarms)
	}
	if args := d.ifArguments(v); args != nil {
		return tree.If(args.Index(0), configure(args.Index(1)), configure(args.Index(2)))
	}
	return configure(v)
}

// configName gives each predefined type in v the name that CodeDeploy has for it. It edits v in place.
func configName(v node) node {
	if text := v.Argument("Fn::Sub"); text.Is(predefinedDeployments...) {
		v = text
	}
	if v.Is(predefinedDeployments...) {
		return tree.Sub(str("CodeDeployDefault.Lambda${ConfigName}"), obj().Set("ConfigName", v)).At(v)
	}
	if v.IsList() || v.IsDynamic() {
		v.Rewrite(configName)
	}
	return v
}

// addDeploymentGroups adds each function's group, and the application and the role that they share.
func (x *expander) addDeploymentGroups() {
	if len(x.deployments) == 0 {
		return
	}
	var conditions []node
	tags := obj()
	for _, d := range x.deployments {
		conditions = append(conditions, d.condition)
		tags.Update(d.tags)
		d.share(d.group)
	}
	first, condition := x.deployments[0], x.either(deploymentConditionID, conditions)
	share := func(id, typ string) node {
		r := first.draft(id, typ, obj().Set("Condition", condition), inherited)
		first.share(r)
		return r.props.SetGiven("Tags", tagList(tags))
	}
	share(deploymentApplicationID, "AWS::CodeDeploy::Application").SetText("ComputePlatform", "Lambda")
	if slices.ContainsFunc(x.deployments, func(d *deployment) bool { return !d.ownRole }) {
		policy := "service-role/AWSCodeDeployRoleForLambda"
		if x.cfg.Partition == "aws-iso" || x.cfg.Partition == "aws-iso-b" {
			policy += "Limited"
		}
		share(deploymentRoleID, typeRole).Set("AssumeRolePolicyDocument", trustPolicy("codedeploy")).
			Set("ManagedPolicyArns", list(x.awsPolicy(policy)))
	}
}

func (d *deployment) share(r *resource) {
	d.keep(r)
	d.shared, d.origins[r.id] = append(d.shared, r), d.src.id
}
