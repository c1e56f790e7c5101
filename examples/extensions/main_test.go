package main

func Example() {
	main()
	// Output:
	// add JobsDeadLetters (none)
	// add Jobs {"QueueName": "orders-jobs", "RedrivePolicy": {"deadLetterTargetArn": ${JobsDeadLetters.Arn}, "maxReceiveCount": 5}}
	// add Alerts {"DisplayName": Lower(${Jobs.Arn})}
	// deployed {"DisplayName": "arn:aws:sqs:us-east-1:123456789012:orders-jobs"}
}
