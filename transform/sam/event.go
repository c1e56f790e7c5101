package sam

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cfnset/cfnset/internal/suggest"
	"github.com/cfnset/cfnset/transform/sam/internal/tree"
)

// target is what events invoke: a function, a state machine, or an alias of either.
type target struct {
	*resource
	role      role // a function's generated role, used or not
	name      node // a function's FunctionName
	isMachine bool
	boundary  node // a state machine's PermissionsBoundary
}

func (t target) arn() node {
	if t.typ == typeLambda {
		return t.resource.arn()
	}
	return t.ref()
}

// event is the expansion of one event.
type event struct {
	*scope
	target target
}

// handler expands one type of event from its properties.
type handler func(e event, props node)

// on returns the handler that decodes an event's properties, and calls expand if they are sound.
func on[P any](expand func(event, *P)) handler {
	return func(e event, props node) {
		if p, ok := decode[P](e.scope, "", props); ok {
			expand(e, p)
		}
	}
}

var (
	functionEvents = map[string]handler{
		"AlexaSkill": on(event.alexaSkill), "Api": on(event.api), "CloudWatchEvent": on(event.functionRule),
		"CloudWatchLogs": on(event.logs), "Cognito": on(event.cognito), "DocumentDB": on(event.documentDB),
		"DynamoDB": on(event.dynamoDB), "EventBridgeRule": on(event.functionRule), "HttpApi": on(event.httpAPI),
		"IoTRule": on(event.iotRule), "Kinesis": on(event.kinesis), "MQ": on(event.mq), "MSK": on(event.msk),
		"S3": on(event.s3), "SNS": on(event.sns), "SQS": on(event.sqs), "Schedule": on(event.functionSchedule),
		"ScheduleV2": on(event.scheduler), "SelfManagedKafka": on(event.kafka),
	}
	machineEvents = map[string]handler{
		"Api": on(event.machineAPI), "CloudWatchEvent": on(event.machineRule), "EventBridgeRule": on(event.machineRule),
		"Schedule": on(event.machineSchedule), "ScheduleV2": on(event.scheduler),
	}
)

func (s *scope) event(name string, body node) *scope {
	return s.part(s.id+name, "event "+name+" ("+s.id+name+")", body)
}

func (s *scope) addEvents(events node, t target) {
	var names []string
	for name := range events.Fields() {
		names = append(names, name)
	}
	handlers := machineEvents
	if !t.isMachine {
		// An HTTP API's default route comes first, since its permission covers the others.
		rank := func(name string) string { return cmp.Or(events.Get(name).Get("Properties").Get("Path").Text(), name) }
		slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
		handlers = functionEvents
	}
	for _, name := range names {
		body := events.Raw(name)
		e, kind := event{s.event(name, body), t}, body.Get("Type")
		switch expand := handlers[kind.Text()]; {
		case s.isMacro(name) || body.IsUnknown():
			s.note(body, "the events in %s are not known, so what they make is not seen", name)
		case expand == nil:
			e.report(kind, "it must be a map whose Type is one that this resource has").Hint =
				suggest.Hint(kind.String(), slices.Values(slices.Sorted(maps.Keys(handlers))))
		case !isAlphanumeric(e.id):
			e.checkID(e.id)
		case !body.Has("Properties") || e.expect(body.Raw("Properties"), "Properties", "map"):
			expand(e, body.Get("Properties"))
		}
	}
}

// permitService lets a service invoke the function.
func (e event) permitService(service string, sourceArn node) *resource {
	r := e.permit(e.id+"Permission", e.target.ref(), service+".amazonaws.com")
	r.props.Set("SourceArn", sourceArn)
	return r
}

// starterRole adds the role with which a service starts the state machine, and returns its ARN.
func (e event) starterRole(service string) node {
	r := e.draftRole(e.id+"Role", service)
	r.embed(sendPolicy("StartExecution", r.id, e.target.arn()))
	r.props.SetGiven("PermissionsBoundary", e.target.boundary)
	return e.add(r.resource).arn()
}

type alexaProps struct {
	SkillId node `sam:"string,pass=EventSourceToken"`
}

func (e event) alexaSkill(p *alexaProps) {
	pass(p, e.permit(e.id+"Permission", e.target.ref(), "alexa-appkit.amazon.com").props)
}

type logsProps struct {
	LogGroupName, FilterPattern node `sam:"string,required,pass"`
}

func (e event) logs(p *logsProps) {
	group := localARN(e.cfg.Partition, "logs", "log-group:${__LogGroupName__}:*")
	permission := e.permitService("logs", tree.Sub(str(group), obj().Set("__LogGroupName__", p.LogGroupName)))
	pass(p, e.child(e.id, "AWS::Logs::SubscriptionFilter").dependsOn(permission.id).props).
		Set("DestinationArn", e.target.arn())
}

type iotProps struct {
	Sql              node `sam:"string,required,pass"`
	AwsIotSqlVersion node `sam:"string,pass,given"`
}

func (e event) iotRule(p *iotProps) {
	rule := tree.Sub(str(localARN(e.cfg.Partition, "iot", "rule/${RuleName}")), obj().Set("RuleName", tree.Ref(e.id)))
	e.permitService("iot", rule).props.Set("SourceAccount", sub("${AWS::AccountId}"))
	action := obj().Set("Lambda", obj().Set("FunctionArn", e.target.arn()))
	e.child(e.id, typeTopicRule).props.
		Set("TopicRulePayload", pass(p, obj()).Set("RuleDisabled", tree.Bool(false)).Set("Actions", list(action)))
}
