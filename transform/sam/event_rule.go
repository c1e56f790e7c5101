package sam

// ruleProps are what every event that makes an EventBridge rule has.
type ruleProps struct {
	State            node `sam:"string,pass,given"`
	Input            node `sam:"string"`
	DeadLetterConfig node `sam:"map"`
	RetryPolicy      node `sam:"map"`
}

type scheduleProps struct {
	ruleProps
	Schedule          node `sam:"string,required,pass=ScheduleExpression"`
	Name, Description node `sam:"string,pass"`
	Enabled           node `sam:"bool"`
}

type functionScheduleProps struct {
	scheduleProps
	RuleName node `sam:"string"` // accepted, and not used
}

type machineScheduleProps struct {
	scheduleProps
	Target  node `sam:"map,literal"`
	RoleArn node `sam:"string,literal"`
}

type patternProps struct {
	ruleProps
	EventBusName     node `sam:"string,pass"`
	RuleName         node `sam:"string,pass=Name"`
	Pattern          node `sam:"map,pass=EventPattern"`
	InputPath        node `sam:"string"`
	InputTransformer node `sam:"map"`
	Target           node `sam:"map"`
}

type functionPatternProps struct {
	patternProps
	Enabled node `sam:"bool"`
}

func (e event) functionSchedule(p *functionScheduleProps) {
	e.rule(pass(p, obj()), &p.ruleProps, p.Enabled, nil)
}

func (e event) machineSchedule(p *machineScheduleProps) {
	e.rule(pass(p, obj()), &p.ruleProps, p.Enabled, p.RoleArn).Set("Id", p.Target.Raw("Id"))
}

func (e event) functionRule(p *functionPatternProps) { e.patternRule(&p.patternProps, p.Enabled) }

func (e event) machineRule(p *patternProps) { e.patternRule(p, nil) }

func (e event) patternRule(p *patternProps, enabled node) {
	e.rule(pass(p, obj()), &p.ruleProps, enabled, nil).Set("Id", p.Target.Raw("Id")).
		Set("InputPath", p.InputPath).Set("InputTransformer", p.InputTransformer)
}

const longestTargetID = 64

// rule adds a rule with the given properties, and what lets it reach its target. It returns the rule's target.
func (e event) rule(props node, p *ruleProps, enabled, roleArn node) node {
	rule := e.child(e.id, "AWS::Events::Rule")
	rule.props.Update(props)
	switch {
	case enabled == nil:
	case p.State.Given():
		e.fail(enabled, "State and Enabled cannot both be set")
	case enabled.Given():
		rule.props.Set("State", str("ENABLED").At(enabled))
	default:
		rule.props.Set("State", str("DISABLED").At(enabled))
	}
	suffix := "LambdaTarget"
	if e.target.isMachine {
		suffix = "StepFunctionsTarget"
		if roleArn == nil {
			roleArn = e.starterRole("events")
		}
	} else {
		e.permitService("events", rule.arn())
	}
	deadLetters, queue := e.deadLetters(p.DeadLetterConfig)
	if queue != nil {
		principal := obj().SetText("Service", "events.amazonaws.com")
		e.queuePolicy(e.id+"QueuePolicy", queue.ref(), queue.arn(), principal, rule.arn())
	}
	prefix := e.id[:min(len(e.id), longestTargetID-len(suffix))]
	target := e.ruleTarget(p, roleArn, deadLetters).SetText("Id", prefix+suffix)
	rule.props.Set("Targets", list(target))
	return target
}

func (e event) ruleTarget(p *ruleProps, roleArn, deadLetters node) node {
	target := obj().Set("Arn", e.target.arn()).Set("RoleArn", roleArn).
		Set("Input", p.Input).Set("RetryPolicy", p.RetryPolicy)
	if deadLetters != nil {
		target.Set("DeadLetterConfig", obj().At(p.DeadLetterConfig).Set("Arn", deadLetters))
	}
	return target
}

// deadLetters returns the ARN of a DeadLetterConfig's queue, and the queue if it had to be made.
func (e event) deadLetters(config node) (arn node, queue *resource) {
	id := config.Get("QueueLogicalId")
	switch {
	case config == nil:
	case config.Has("Arn") == config.Has("Type"):
		e.fail(config, "DeadLetterConfig needs either an Arn or a Type")
	case config.Get("Arn") != nil:
		arn = config.Get("Arn")
	case config.Has("Type") && !e.oneOf(config.Raw("Type"), "DeadLetterConfig.Type", "SQS"):
	case id == nil || e.expect(id, "DeadLetterConfig.QueueLogicalId", "string"):
		queue = e.child(idText(id.Or(str(e.id+"Queue"))), typeQueue)
		arn = queue.arn()
	}
	return arn, queue
}

type schedulerProps struct {
	ruleProps
	ScheduleExpression node `sam:"string,required,pass"`

	Description, StartDate, EndDate, ScheduleExpressionTimezone, GroupName, KmsKeyArn node `sam:"string,pass"`

	Name, RoleArn, PermissionsBoundary node `sam:"string"`
	FlexibleTimeWindow                 node `sam:"map"`
	OmitName                           node `sam:"bool,literal"`
}

func (e event) scheduler(p *schedulerProps) {
	props := pass(p, e.child(e.id, "AWS::Scheduler::Schedule").props).
		Set("FlexibleTimeWindow", p.FlexibleTimeWindow.Or(obj().SetText("Mode", "OFF")))
	if !p.OmitName.Given() {
		props.Set("Name", p.Name.Or(str(e.id)))
	} else if p.Name.Given() {
		e.fail(p.Name, "Name cannot be set with OmitName")
	}
	deadLetters, _ := e.deadLetters(p.DeadLetterConfig)
	roleArn := p.RoleArn
	if !roleArn.Given() {
		r, action := e.draftRole(e.id+"Role", "scheduler"), "Lambda"
		if e.target.isMachine {
			action = "StartExecution"
		}
		r.embed(sendPolicy(action, e.id, e.target.arn()))
		if deadLetters.Given() {
			r.embed(sendPolicy("SQS", e.id, deadLetters))
		}
		r.props.SetGiven("PermissionsBoundary", p.PermissionsBoundary)
		roleArn = e.add(r.resource).arn()
	}
	props.Set("Target", e.ruleTarget(&p.ruleProps, roleArn, deadLetters))
}
