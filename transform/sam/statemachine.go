package sam

import (
	"regexp"
	"strconv"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

type machineProps struct {
	Name                    node `sam:"string,pass=StateMachineName"`
	Type                    node `sam:"string,pass=StateMachineType"`
	Logging                 node `sam:"map,pass=LoggingConfiguration"`
	Tracing                 node `sam:"map,pass=TracingConfiguration"`
	Role                    node `sam:"string,pass=RoleArn"`
	DefinitionSubstitutions node `sam:"map,pass,given"`

	Definition, Events, Tags node `sam:"map"`
	DefinitionUri            node `sam:"string|map"`
	Policies                 node `sam:"string|map|list:string/map"`
	PermissionsBoundary      node `sam:"string"`
	PropagateTags            node `sam:"bool,global"`
	UseAliasAsEventTarget    node `sam:"bool,literal"`

	RolePath, AutoPublishAlias, DeploymentPreference node
}

func expandStateMachine(s *scope) {
	p, ok := decode[machineProps](s, "", s.src.props())
	if !ok {
		return
	}
	r := s.main(typeMachine)
	tags := tagList(createdBy("stateMachine:createdBy"), p.Tags)
	pass(p, r.props).Set("Tags", tags)
	s.setMachineDefinition(r.props, p)
	if !p.Role.Given() {
		r.props.Set("RoleArn", s.addMachineRole(p, tags).arn())
	} else if p.Policies.Given() {
		s.fail(p.Policies, "Role and Policies cannot both be set")
	}
	t := target{resource: r, isMachine: true, boundary: p.PermissionsBoundary}
	if p.AutoPublishAlias.Given() {
		if alias := s.addMachineAlias(p); alias != nil && p.UseAliasAsEventTarget.Given() {
			t.resource = alias
		}
	} else if p.UseAliasAsEventTarget.Given() || p.DeploymentPreference.Given() {
		s.fail(p.DeploymentPreference, "DeploymentPreference and UseAliasAsEventTarget need AutoPublishAlias")
	}
	s.addEvents(p.Events, t)
	s.propagateTags(p.Tags, p.PropagateTags)
}

func (s *scope) setMachineDefinition(props node, p *machineProps) {
	if !p.Definition.Given() {
		props.Set("DefinitionS3Location", s.definitionLocation(p.DefinitionUri, obj()))
		return
	}
	if p.DefinitionUri.Given() {
		s.fail(p.DefinitionUri, "Definition and DefinitionUri cannot both be set")
	}
	definition, substitutions := p.Definition.Clone(), obj()
	if definition.IsUnknown() {
		props.Set("Definition", definition)
		return
	}
	substituteWithin(definition, substitutions)
	props.Set("DefinitionString", tree.Call("Fn::Join", list(str("\n"), definition.Lines())).At(definition)).
		SetGiven("DefinitionSubstitutions", p.DefinitionSubstitutions.Or(obj()).Update(substitutions))
}

var dynamicReference = regexp.MustCompile(`^\{\{resolve:[a-z-]+:.+\}\}$`)

// substituteWithin moves each function and dynamic reference within v to the substitutions, in the order of keys.
func substituteWithin(v, substitutions node) {
	substitute := func(member node) node {
		if !member.IsDynamic() && !dynamicReference.MatchString(member.Text()) {
			substituteWithin(member, substitutions)
			return member
		}
		name := "definition_substitution_" + strconv.Itoa(substitutions.Len()+1)
		substitutions.Set(name, member)
		return str("${" + name + "}").At(member)
	}
	if v.IsList() {
		v.Rewrite(substitute)
	}
	for _, key := range v.SortedKeys() {
		v.Set(key, substitute(v.Raw(key)))
	}
}

func (s *scope) addMachineRole(p *machineProps, tags node) *resource {
	r := s.draftRole(s.id+"Role", "states")
	s.grant(r, p.Policies)
	if p.Tracing.Get("Enabled").IsTrue() {
		r.attach(s.managedPolicy(str(s.tracingPolicy())))
	}
	r.props.Set("Path", p.RolePath).Set("PermissionsBoundary", p.PermissionsBoundary).Set("Tags", tags)
	return s.add(r.resource)
}

func (s *scope) addMachineAlias(p *machineProps) *resource {
	version := s.child(s.id+"Version", "AWS::StepFunctions::StateMachineVersion")
	version.body.Ensure("DeletionPolicy", str("Retain"))
	version.body.Ensure("UpdateReplacePolicy", str("Retain"))
	version.props.Set("StateMachineArn", tree.Ref(s.id)).
		Set("StateMachineRevisionId", tree.GetAtt(s.id, "StateMachineRevisionId"))

	suffix := idText(p.AutoPublishAlias)
	if s.mayWait(p.AutoPublishAlias) {
		suffix = s.pendingAlias(p.AutoPublishAlias)
	} else if p.AutoPublishAlias.IsDynamic() {
		s.fail(p.AutoPublishAlias, "AutoPublishAlias must be a plain string, since it ends the logical id %s; "+
			"for a parameter, put AWS::LanguageExtensions first in Transform", s.id+"Alias"+suffix)
		return nil
	}
	s.expectGiven(p.DeploymentPreference, "DeploymentPreference", "map")
	preference := p.DeploymentPreference.Or(obj().SetText("Type", "ALL_AT_ONCE"))
	alias := s.child(s.id+"Alias"+suffix, "AWS::StepFunctions::StateMachineAlias")
	alias.props.Set("Name", p.AutoPublishAlias).
		Set("DeploymentPreference", preference.Set("StateMachineVersionArn", version.ref()))
	return alias
}
