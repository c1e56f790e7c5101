package sam

import "github.com/cfnset/cfnset/transform/sam/internal/tree"

func (f *function) addInvokeConfig() {
	if !f.EventInvokeConfig.Given() {
		return
	}
	id := f.id + "EventInvokeConfig"
	s := f.part(id, "EventInvokeConfig ("+id+")", f.EventInvokeConfig)
	config, destinations := s.resolve(f.EventInvokeConfig), obj()
	if all := config.Get("DestinationConfig"); s.expectGiven(all, "DestinationConfig", "map") {
		for _, outcome := range []string{"OnSuccess", "OnFailure"} {
			if v := all.Get(outcome); v != nil && s.expect(v, "DestinationConfig."+outcome, "map") {
				destinations.Set(outcome, obj().At(v).Set("Destination", f.destination(s, outcome, v)))
			}
		}
	}
	r := s.add(s.draft(id, "AWS::Lambda::EventInvokeConfig", f.src.body, attributes))
	r.props.Set("FunctionName", f.lambda.ref()).SetText("Qualifier", "$LATEST").Set("DestinationConfig", destinations).
		Set("MaximumEventAgeInSeconds", config.Get("MaximumEventAgeInSeconds")).
		Set("MaximumRetryAttempts", config.Get("MaximumRetryAttempts"))
	if f.alias != nil {
		r.dependsOn(f.alias.id).props.Set("Qualifier", f.alias.props.Get("Name"))
	}
}

// destination returns the ARN that an outcome goes to, and lets the function send there.
// Where none is named, it makes a queue or a topic.
func (f *function) destination(s *scope, outcome string, config node) node {
	kind, arn := config.Get("Type"), config.Get("Destination")
	if !s.oneOf(kind, outcome+".Type", "SQS", "SNS", "EventBridge", "Lambda", "S3Bucket") {
		return nil
	}
	if missing, named := s.whenMissing(arn); arn == nil || missing != nil {
		var r *resource
		switch kind.Text() {
		case "SQS":
			r = s.child(s.id+outcome+"Queue", typeQueue)
			arn = r.arn()
		case "SNS":
			r = s.child(s.id+outcome+"Topic", typeTopic)
			arn = r.ref()
		default:
			s.fail(config, "%s needs a Destination, unless its Type is SQS or SNS", outcome)
			return nil
		}
		if missing != nil {
			r.body.Set("Condition", f.also(missing))
			arn = tree.If(missing, arn, named)
		}
		config.Set("Destination", arn) // functions that share it through Globals share the queue or topic too
	}
	f.role.embed(sendPolicy(kind.Text(), s.id+outcome, arn))
	return arn
}

// whenMissing takes apart an Fn::If with no value in one branch: the condition for that, and the other branch.
func (s *scope) whenMissing(v node) (condition, other node) {
	args := s.ifArguments(v)
	condition, then, otherwise := args.Index(0), args.Index(1), args.Index(2)
	switch {
	case then.IsNoValue() == otherwise.IsNoValue() || !s.expect(condition, "the condition of an Fn::If", "string"):
		return nil, nil
	case then.IsNoValue():
		return condition, otherwise
	}
	name := "NOT" + condition.Text() + digest(str(s.id))
	s.define(name, not(condition).At(v))
	return str(name), then
}

// also returns a condition that holds when both the given one and the function's do.
func (f *function) also(condition node) node {
	if f.condition() == nil {
		return condition
	}
	// AWS's transform wraps each operand twice.
	operand := func(name node) node { return tree.Call("Condition", tree.Call("Condition", name)) }
	name := f.condition().Text() + "AND" + condition.Text() + digest(str(f.id))
	f.define(name, tree.Call("Fn::And", list(operand(f.condition()), operand(condition))).At(f.condition()))
	return str(name)
}
