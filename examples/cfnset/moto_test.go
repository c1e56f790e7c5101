package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// inMoto returns the configuration of a client of moto, and a way to run the command there on a template, t.yaml.
func inMoto(t *testing.T) (aws.Config, func(want, template, line string)) {
	endpoint, home := os.Getenv(motoVariable), t.TempDir()
	if endpoint == "" {
		t.Skip("this needs moto: run it under .ci/moto")
	}
	keys := aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: "fake", SecretAccessKey: "fake"}, nil
	})
	return aws.Config{Region: "us-east-1", BaseEndpoint: &endpoint, Credentials: keys}, func(want, template, line string) {
		t.Helper()
		if err := os.WriteFile(filepath.Join(home, "t.yaml"), []byte(template), 0o600); err != nil {
			t.Fatal(err)
		}
		cmd := exec.CommandContext(t.Context(), "cfnset", strings.Fields(line)...)
		cmd.Dir, cmd.Env = home, append(isolated(home), "AWS_ENDPOINT_URL="+endpoint, "AWS_REGION=us-east-1")
		if out, err := cmd.CombinedOutput(); !bytes.Contains(out, []byte(want)) {
			t.Fatalf("cfnset %s: %v; want %q in\n%s", line, err, want, out)
		}
	}
}

func TestPlanOfALiveStack(t *testing.T) {
	cfg, expect := inMoto(t)
	name := "live-" + rand.Text()
	template := "Resources: {Jobs: {Type: 'AWS::SQS::Queue', Properties: {QueueName: " + name + "}}}"
	input := &cloudformation.CreateStackInput{StackName: &name, TemplateBody: &template}
	if _, err := cloudformation.NewFromConfig(cfg).CreateStack(t.Context(), input); err != nil {
		t.Fatal(err)
	}
	expect("No changes.", template, "plan --live t.yaml --stack "+name)
	expect("data-loss", strings.Replace(template, name, "other", 1), "plan --live t.yaml --stack "+name)
}

func TestStateInS3(t *testing.T) {
	cfg, expect := inMoto(t)
	bucket := "state-" + strings.ToLower(rand.Text())
	if _, err := s3.NewFromConfig(cfg).CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &bucket}); err != nil {
		t.Fatal(err)
	}
	const template = `
Parameters: {Word: {Type: String, NoEcho: true}}
Resources: {Never: {Type: AWS::SQS::Queue, Condition: Never}}
Conditions: {Never: !Equals [a, b]}
Outputs: {Name: {Value: v, Export: {Name: shared}}}`
	plain := strings.Replace(template, ", NoEcho: true", "", 1)
	at := " --provider aws --state s3://" + bucket + "/team --yes"
	expect("--kms-key", template, "apply t.yaml --param Word=w"+at)
	expect("demo is CREATE_COMPLETE", plain, "apply t.yaml --param Word=w"+at)
	expect("No changes.", plain, "apply t.yaml --param Word=w"+at)
	expect("already exported by stack demo", plain, "apply t.yaml --stack rival --param Word=w"+at)
	expect("demo is DELETE_COMPLETE", plain, "destroy"+at)
}
