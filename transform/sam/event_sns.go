package sam

import "github.com/cfnset/cfnset/transform/sam/internal/tree"

type snsProps struct {
	Topic                           node `sam:"string,required,pass=TopicArn"`
	Region                          node `sam:"string,pass"`
	FilterPolicy, FilterPolicyScope node `sam:"pass"`
	RedrivePolicy                   node `sam:"map,pass"`
	SqsSubscription                 node `sam:"bool|map"`
}

func (e event) sns(p *snsProps) {
	subscription := pass(p, e.child(e.id, "AWS::SNS::Subscription").props)
	config := p.SqsSubscription
	if !config.Given() {
		subscription.SetText("Protocol", "lambda").Set("Endpoint", e.target.arn())
		e.permitService("sns", p.Topic)
		return
	}
	arn, url := config.Get("QueueArn"), config.Get("QueueUrl")
	if config.IsBool() {
		queue := e.child(e.id+"Queue", typeQueue)
		arn, url = queue.arn(), queue.ref()
		if topic := e.sources[p.Topic.Target()]; topic != nil {
			queue.props.SetGiven("FifoQueue", e.resolve(topic.props().Get("FifoTopic").Clone()))
		}
	} else if !arn.Given() || !url.Given() {
		e.fail(config, "SqsSubscription needs a QueueArn and a QueueUrl")
	}
	e.expectGiven(config.Get("QueuePolicyLogicalId"), "SqsSubscription.QueuePolicyLogicalId", "string")
	subscription.SetText("Protocol", "sqs").Set("Endpoint", arn)
	e.queuePolicy(idText(config.Get("QueuePolicyLogicalId").Or(str(e.id+"QueuePolicy"))), url, arn, str("*"), p.Topic)

	// AWS's transform enables the mapping whatever SqsSubscription.Enabled says.
	poll := pollProps{BatchSize: config.Get("BatchSize").Or(tree.Number("10")), Enabled: tree.Bool(true)}
	poller := event{e.part(e.id+"EventSourceMapping", "SqsSubscription", config), e.target}
	poller.sqs(&sqsProps{poll, arn})
}
