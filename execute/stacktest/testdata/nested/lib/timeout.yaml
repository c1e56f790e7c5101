VisibilityTimeout: {Fn::If: [Huge, 900, 60]}
