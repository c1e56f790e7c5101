package unittest_test

import (
	"flag"
	"testing"

	"github.com/cfnset/cfnset/describe"
	"github.com/cfnset/cfnset/execute/stacktest"
	"github.com/cfnset/cfnset/preproc"
)

func TestOrders(t *testing.T) {
	s := stacktest.Deploy(t, "orders.yaml")
	s.Has("Jobs", `{QueueName: jobs-dev, Tags: [{Key: team, Value: orders}, ...]}`)
	s.Count("AWS::DynamoDB::Table", 1)
	s.Lacks("Backlog")
	s.Lacks("Jobs", "FifoQueue")
	s.Refuses(preproc.ErrParameterValue, "orders.yaml", stacktest.WithParameter("Timeout", "901"))
}

func TestReading(t *testing.T) {
	s := stacktest.Deploy(t, "orders.yaml", stacktest.WithRegion("eu-west-1"))
	var queue struct{ VisibilityTimeout int }
	if s.Decode("Jobs", &queue); queue.VisibilityTimeout < 30 {
		t.Errorf("a job has only %d seconds", queue.VisibilityTimeout)
	}
	if arn := s.Output("JobsArn").Text(); arn != "arn:aws:sqs:eu-west-1:123456789012:jobs-dev" {
		t.Errorf("JobsArn = %s", arn)
	}
}

func TestUpdates(t *testing.T) {
	s := stacktest.Deploy(t, "orders.yaml", stacktest.WithParameter("Stage", "prod"))
	slower := stacktest.WithParameter("Timeout", "60")

	s.Plan("orders.yaml", slower).FailAt("Backlog")
	s.Has("Jobs", `VisibilityTimeout: 30`)

	s.Update("orders.yaml", slower).NoReplacements().NoDataLoss().
		Exactly(stacktest.Actions{"Jobs": describe.Update, "Backlog": describe.Update})
	s.Has("Backlog", `{Threshold: 60, Dimensions: [{Value: !GetAtt Jobs.QueueName}]}`)
}

func TestWorker(t *testing.T) {
	orders := stacktest.Deploy(t, "orders.yaml")
	worker := stacktest.Deploy(t, "worker.yaml", stacktest.Beside(orders))
	worker.Has("AWS::Lambda::EventSourceMapping", map[string]any{"EventSourceArn": orders.Output("JobsArn")})
}

func TestEveryStage(t *testing.T) {
	unreached := stacktest.Each(t, "orders.yaml", func(t *testing.T, s *stacktest.Stack) {
		s.Has("Jobs", `QueueName: !Sub jobs-${Stage}`)
	})
	if len(unreached) > 0 {
		t.Error("some of the template is never used")
	}
}

var update = flag.Bool("update", false, "rewrite the golden files")

func TestPromotion(t *testing.T) {
	s := stacktest.Deploy(t, "orders.yaml")
	s.Plan("orders.yaml", stacktest.WithParameter("Stage", "prod")).Golden("testdata/promotion.txt", *update)
}
