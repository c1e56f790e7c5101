package sam

import (
	"slices"

	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

type usagePlanProps struct {
	CreateUsagePlan                                   node `sam:"required"`
	UsagePlanName, Description, Quota, Tags, Throttle node `sam:"pass,given"`
}

// usagePlan is what APIs contribute to a plan: one API to its own, or several to the shared one.
type usagePlan struct {
	apis, stages, keys node
	attributes         node
}

func newUsagePlan(attributes node) *usagePlan {
	return &usagePlan{apis: list(), stages: list(), keys: list(), attributes: attributes}
}

type sharedUsagePlan struct {
	*usagePlan
	conditions    []string
	unconditional bool
}

const sharedPlanCondition = "SharedUsagePlanCondition"

func (a restAPI) addUsagePlan(stage *resource) {
	config := a.Auth.Get("UsagePlan")
	if config == nil {
		return
	}
	p, ok := decode[usagePlanProps](a.scope, "Auth.UsagePlan", config)
	s := a.part(a.id, "Auth.UsagePlan", config)
	if !ok || !s.oneOf(p.CreateUsagePlan, "CreateUsagePlan", "PER_API", "SHARED", "NONE") || p.CreateUsagePlan.Is("NONE") {
		return
	}
	prefix, plan := a.id, newUsagePlan(a.src.body)
	if p.CreateUsagePlan.Is("SHARED") {
		prefix, plan = "Serverless", a.usagePlan.join(s)
	}
	api := tree.Ref(a.id)
	add := func(suffix, typ string) *resource {
		return s.add(s.draft(prefix+suffix, typ, plan.attributes, inherited))
	}

	r := add("UsagePlan", typeUsagePlan)
	r.body.Set("DependsOn", plan.apis.Append(str(a.id)))
	pass(p, r.props).Set("ApiStages", plan.stages.Append(obj().Set("ApiId", api).Set("Stage", stage.ref())))
	key := add("ApiKey", typeAPIKey).dependsOn(r.id)
	key.props.Set("Enabled", tree.Bool(true)).
		Set("StageKeys", plan.keys.Append(obj().Set("RestApiId", api).Set("StageName", stage.ref())))
	add("UsagePlanKey", typeUsagePlanKey).dependsOn(key.id).props.
		Set("KeyId", key.ref()).SetText("KeyType", "API_KEY").Set("UsagePlanId", r.ref())
}

// join lets an API have its say in the shared plan's attributes: the plan lasts as long as any of its APIs.
func (p *sharedUsagePlan) join(s *scope) *usagePlan {
	if p.usagePlan == nil {
		p.usagePlan = newUsagePlan(obj())
	}
	for _, name := range []string{"DeletionPolicy", "UpdateReplacePolicy"} {
		have, policy := p.attributes.Get(name), s.src.body.Get(name)
		outlasts := policy.Is("Retain") || name == "UpdateReplacePolicy" && policy.Is("Snapshot") && have.Is("Delete")
		if have == nil || outlasts {
			p.attributes.SetGiven(name, policy)
		}
	}
	switch condition := s.condition(); {
	case condition == nil || p.unconditional:
		p.unconditional = true
		p.attributes.Delete("Condition")
		s.conditions.Delete(sharedPlanCondition)
	case s.conditions == nil:
		s.fail(condition, "the API has a Condition, but the template has no Conditions")
	case p.conditions == nil:
		p.conditions = []string{condition.Text()}
		p.attributes.SetText("Condition", sharedPlanCondition)
		s.define(sharedPlanCondition, condition) // a bare name, as AWS's transform writes it
	case !slices.Contains(p.conditions, condition.Text()):
		p.conditions = append(p.conditions, condition.Text())
		s.define(sharedPlanCondition, anyOf(slices.Sorted(slices.Values(p.conditions))).At(condition))
	}
	return p.usagePlan
}
