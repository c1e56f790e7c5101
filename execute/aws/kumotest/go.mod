module github.com/cfnset/cfnset/execute/aws/kumotest

go 1.26.0

replace github.com/cfnset/cfnset => ../../..

require (
	github.com/cfnset/cfnset v0.0.0
	github.com/sivchari/kumo v0.33.1
)

require (
	github.com/aws/aws-sdk-go-v2 v1.51.2 // indirect
	github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream v1.8.2 // indirect
	github.com/aws/aws-sdk-go-v2/credentials v1.22.3 // indirect
	github.com/aws/aws-sdk-go-v2/internal/configsources v1.5.20 // indirect
	github.com/aws/aws-sdk-go-v2/internal/endpoints/v2 v2.8.20 // indirect
	github.com/aws/aws-sdk-go-v2/internal/v4a v1.5.20 // indirect
	github.com/aws/aws-sdk-go-v2/service/cloudcontrol v1.38.5 // indirect
	github.com/aws/aws-sdk-go-v2/service/cloudformation v1.90.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/iam v1.72.3 // indirect
	github.com/aws/aws-sdk-go-v2/service/internal/accept-encoding v1.13.32 // indirect
	github.com/aws/aws-sdk-go-v2/service/internal/checksum v1.11.21 // indirect
	github.com/aws/aws-sdk-go-v2/service/internal/presigned-url v1.14.20 // indirect
	github.com/aws/aws-sdk-go-v2/service/internal/s3shared v1.21.2 // indirect
	github.com/aws/aws-sdk-go-v2/service/kms v1.65.2 // indirect
	github.com/aws/aws-sdk-go-v2/service/lambda v1.122.2 // indirect
	github.com/aws/aws-sdk-go-v2/service/route53 v1.76.2 // indirect
	github.com/aws/aws-sdk-go-v2/service/s3 v1.119.3 // indirect
	github.com/aws/aws-sdk-go-v2/service/secretsmanager v1.53.3 // indirect
	github.com/aws/aws-sdk-go-v2/service/sns v1.50.2 // indirect
	github.com/aws/aws-sdk-go-v2/service/sqs v1.55.3 // indirect
	github.com/aws/aws-sdk-go-v2/service/ssm v1.86.3 // indirect
	github.com/aws/aws-sdk-go-v2/service/sts v1.57.3 // indirect
	github.com/aws/smithy-go v1.32.0 // indirect
	github.com/cedar-policy/cedar-go v1.8.0 // indirect
	github.com/dlclark/regexp2/v2 v2.18.0 // indirect
	github.com/fxamacker/cbor/v2 v2.9.0 // indirect
	github.com/go-json-experiment/json v1.27.2 // indirect
	github.com/goccy/go-yaml v1.19.2 // indirect
	github.com/gofrs/flock v0.13.2 // indirect
	github.com/google/uuid v1.6.0 // indirect
	github.com/x448/float16 v0.8.4 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
	golang.org/x/crypto v0.47.0 // indirect
	golang.org/x/exp v0.0.0-20261211212107-2c960c75c82f // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)
