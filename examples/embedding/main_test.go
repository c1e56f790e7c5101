package main

func Example() {
	main()
	// Output:
	// replace Jobs
	// data-loss after.yaml:1:56
	// shop CREATE_COMPLETE
	// shop UPDATE_COMPLETE
}
