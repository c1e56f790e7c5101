package aws

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/execute/aws/internal/apierr"
	"github.com/cfnset/cfnset/internal/limits"
	"github.com/cfnset/cfnset/transform"
)

// Fetcher reads snippets and nested templates from S3, by s3:// or https:// URL, and from no other host. It asks
// first, which may be nil, and goes to S3 only for what that cannot reach.
func (a *Account) Fetcher(first transform.Fetcher) transform.Fetcher { return fetcher{a, first} }

type fetcher struct {
	*Account
	first transform.Fetcher
}

func (f fetcher) Fetch(ctx context.Context, from string, location value.Value) (name string, data []byte, err error) {
	err = fmt.Errorf("%v %w: it is no known URL in S3", location, transform.ErrUnreachable)
	if f.first != nil {
		name, data, err = f.first.Fetch(ctx, from, location)
	}
	o, inS3 := locate(location.Text())
	if !inS3 || !errors.Is(err, transform.ErrUnreachable) {
		return name, data, err
	}
	data, err = f.read(ctx, o, limits.FileBytes)
	switch {
	case err == nil && len(data) > limits.FileBytes:
		return "", nil, fmt.Errorf("%v: %w", location, limits.ErrFileBytes)
	case err != nil && location.HasSecret(): // the cause may quote the URL
		return "", nil, fmt.Errorf("%v cannot be read from S3 %s", location, apierr.Code(err))
	case err != nil:
		return "", nil, fmt.Errorf("%v: %w", location, err)
	case location.HasSecret():
		return fmt.Sprintf("s3://%s/%.4x", value.Mask, sha256.Sum256(data)), data, nil
	}
	return o.String(), data, nil
}

type object struct{ bucket, key, version string }

func (o object) String() string {
	if o.version != "" {
		return "s3://" + o.bucket + "/" + o.key + "?versionId=" + o.version
	}
	return "s3://" + o.bucket + "/" + o.key
}

// s3Host matches S3's host names in every partition, and captures the bucket if the name has it.
var s3Host = regexp.MustCompile(`^(?:(.+)\.)?s3(?:[.-][a-z0-9-]+){0,3}\.` +
	`(?:amazonaws\.(?:com|com\.cn|eu)|(?:c2s|csp\.hci)\.ic\.gov|sc2s\.sgov\.gov|cloud\.adc-e\.uk)$`)

func locate(text string) (o object, ok bool) {
	if rest, ok := strings.CutPrefix(text, "s3://"); ok { // such a key is not escaped
		rest, o.version, _ = strings.Cut(rest, "?versionId=")
		o.bucket, o.key, _ = strings.Cut(rest, "/")
	} else if u, err := url.Parse(text); err == nil && s3Host.MatchString(u.Host) {
		o = object{s3Host.FindStringSubmatch(u.Host)[1], strings.TrimPrefix(u.Path, "/"), u.Query().Get("versionId")}
		if o.bucket == "" {
			o.bucket, o.key, _ = strings.Cut(o.key, "/")
		}
	}
	return o, o.bucket != "" && o.key != ""
}

// read returns an object, or its first limit+1 bytes.
func (a *Account) read(ctx context.Context, o object, limit int64) ([]byte, error) {
	client, err := a.bucket(ctx, o.bucket)
	if err != nil {
		return nil, err
	}
	out, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: &o.bucket, Key: &o.key, VersionId: optional(o.version)})
	if err != nil {
		return nil, err
	}
	defer func() { _ = out.Body.Close() }()
	return io.ReadAll(io.LimitReader(out.Body, limit+1))
}
