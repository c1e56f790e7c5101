Type: String
Value: {Ref: File}
