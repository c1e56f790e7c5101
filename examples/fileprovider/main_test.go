package main

func Example() {
	main()
	// Output:
	// add Message, add Checksum, then CREATE_COMPLETE
	//   SHA256SUMS 2cf24dba
	//   a.txt      hello
	//   theirs.txt not ours
	// update Message, update Checksum, then UPDATE_COMPLETE
	//   SHA256SUMS 8f434346
	//   a.txt      hi
	//   theirs.txt not ours
	// replace Message, update Checksum, then UPDATE_COMPLETE
	//   SHA256SUMS 8f434346
	//   b.txt      hi
	//   theirs.txt not ours
	// update Message, update Checksum, add ExtraFile, then UPDATE_ROLLBACK_COMPLETE
	//   SHA256SUMS 8f434346
	//   b.txt      hi
	//   theirs.txt not ours
	// remove Message, remove Checksum, then DELETE_COMPLETE
	//   theirs.txt not ours
}
