package main

func Example() {
	main()
	// Output:
	// /Resources/Jobs/Properties/QueueName goes from jobs-dev to jobs-prod
	//   because of the parameter Stage, at after.yaml:2:25
	// /Resources/Jobs/Properties/VisibilityTimeout goes from 30 to 60
	// Alerts is created
}
