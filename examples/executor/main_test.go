package main

func Example() {
	main()
	// Output:
	// deploy jobs
	//   create Jobs
	//   create Address
	// deploy jobs
	// deploy tasks
	//   create Jobs
	//   update Address
	//   delete Jobs
	// Address {"Type": "String", "Value": "arn:aws:sqs:us-east-1:123456789012:tasks"}
	// Jobs {"QueueName": "tasks"}
}
