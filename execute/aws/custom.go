package aws

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	lambdatypes "github.com/aws/aws-sdk-go-v2/service/lambda/types"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/sns"

	"github.com/cfnset/cfnset/execute/aws/internal/apierr"
	"github.com/cfnset/cfnset/execute/provider"
)

const (
	responseURLLife = 2 * time.Hour // well past the longest ServiceTimeout
	responseBytes   = 64 << 10      // enough to read one that is over AWS's limit, and say so
	firstPoll       = 50 * time.Millisecond
	longestPoll     = 5 * time.Second
)

// customResources sends requests as CloudFormation does, and waits for the answer to turn up in a bucket.
type customResources struct {
	manager
	account        *Account
	bucket, prefix string
}

func (a *Account) customResources(responses string) (c *customResources, err error) {
	c = &customResources{account: a}
	c.manager = provider.Custom(c.handle).(manager)
	if responses != "" {
		c.bucket, c.prefix, err = folder(responses)
	}
	return c, err
}

var errNoResponses = errors.New("a custom resource needs an S3 location for its response, and none was given")

func (c *customResources) Check(ctx context.Context, change provider.Change) error {
	if c.bucket == "" {
		return errNoResponses
	}
	if _, err := c.account.bucket(ctx, c.bucket); err != nil {
		return fmt.Errorf("s3://%s: %w", c.bucket, err)
	}
	if token := change.Inputs.Get("ServiceToken"); change.Action != provider.Remove && token.Known() {
		_, err := c.service(token.Text())
		return err
	}
	return nil
}

// service returns "lambda" or "sns".
func (c *customResources) service(token string) (string, error) {
	target, _ := arn.Parse(token)
	if target.Service != "lambda" && target.Service != "sns" || target.Region != c.account.Region() {
		return "", provider.Errorf(provider.InvalidRequest,
			"ServiceToken must be the ARN of a Lambda function or an SNS topic in %s", c.account.Region())
	}
	return target.Service, nil
}

func (c *customResources) handle(ctx context.Context, req provider.CustomRequest) (resp provider.CustomResponse, err error) {
	if c.bucket == "" {
		return resp, errNoResponses
	}
	client, err := c.account.bucket(ctx, c.bucket)
	if err != nil {
		return resp, apierr.Provider(err)
	}
	slot := object{bucket: c.bucket, key: c.prefix + req.RequestID + ".response"}
	// After a crash the answer may be waiting. And if it cannot be read, it is best not to send the request at all.
	body, err := c.account.read(ctx, slot, responseBytes)
	if apierr.Is(err, "NoSuchKey") {
		if err = c.send(ctx, client, slot, req); err != nil {
			return resp, err
		}
		body, err = c.await(ctx, slot)
	}
	if err != nil {
		return resp, apierr.Provider(err)
	}
	// It may hold secrets. To fail for want of deleting it would only lose the resource's id as well.
	_, _ = client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &slot.bucket, Key: &slot.key})
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if decoder.Decode(&resp) != nil { // the cause may quote a secret
		return resp, provider.Errorf(provider.HandlerInternalFailure, "the custom resource's response is malformed")
	}
	return resp, nil
}

func (c *customResources) send(ctx context.Context, client *s3.Client, slot object, req provider.CustomRequest) error {
	service, err := c.service(req.ServiceToken)
	if err != nil {
		return err
	}
	signed, err := s3.NewPresignClient(client).PresignPutObject(ctx,
		&s3.PutObjectInput{Bucket: &slot.bucket, Key: &slot.key}, s3.WithPresignExpires(responseURLLife))
	if err != nil {
		return err
	}
	req.ResponseURL = signed.URL
	payload, err := json.Marshal(req)
	if err != nil {
		return err
	}
	if service == "sns" {
		_, err = sns.NewFromConfig(c.account.cfg).Publish(ctx,
			&sns.PublishInput{TopicArn: &req.ServiceToken, Message: new(string(payload))})
	} else {
		_, err = lambda.NewFromConfig(c.account.cfg).Invoke(ctx, &lambda.InvokeInput{
			FunctionName: &req.ServiceToken, InvocationType: lambdatypes.InvocationTypeEvent, Payload: payload,
		})
	}
	if err != nil {
		return apierr.Provider(err)
	}
	return nil
}

// await reads the answer once it is there. No error is a reason to stop: the function is at work whatever S3 says.
func (c *customResources) await(ctx context.Context, slot object) ([]byte, error) {
	for delay := firstPoll; ; delay = min(delay*3/2, longestPoll) {
		if err := sleep(ctx, delay); err != nil {
			return nil, err
		}
		if body, err := c.account.read(ctx, slot, responseBytes); err == nil {
			return body, nil
		}
	}
}
