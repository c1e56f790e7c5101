package sim_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/provider"
	"github.com/cfnset/cfnset/execute/sim"
)

func ExampleNew() {
	cloud := sim.New(sim.WithFault(sim.Fault{LogicalID: "Broken"}))
	for _, id := range []string{"Jobs", "Broken"} {
		made, err := cloud.Create(context.Background(), provider.Request{
			Stack: state.Identity{Name: "demo"}, LogicalID: id, Type: "AWS::SQS::Queue",
			Inputs: value.Map().With("QueueName", value.String(id)),
		})
		fmt.Println(made.Outputs.Get("Arn"), err)
	}
	fmt.Println(len(cloud.Inventory()), cloud.Registry().Name())
	// Output:
	// arn:aws:sqs:us-east-1:123456789012:Jobs <nil>
	// (none) simulated failure
	// 1 sim
}

func ExampleOpen() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "cloud")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	for range 2 {
		cloud, err := sim.Open(ctx, dir, nil)
		if err != nil {
			log.Fatal(err)
		}
		_, err = cloud.Plant(ctx, sim.Resource{
			Type: "AWS::S3::Bucket", Properties: value.Map().With("BucketName", value.String("logs")),
		})
		fmt.Println(err, cloud.Close())
	}
	// Output:
	// <nil> <nil>
	// Resource of type 'AWS::S3::Bucket' with identifier 'logs' already exists. <nil>
}
