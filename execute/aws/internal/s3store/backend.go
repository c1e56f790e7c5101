// Package s3store keeps a store's files in S3.
//
// S3 can make a write depend only on the object that it replaces. So each stack has one object, its head, which is
// both the lock and the index of its files, and which is only ever replaced with If-Match. The files' contents lie in
// parts that never change, and count for nothing until a head names them. To take the lock is to replace the head,
// and after that the former holder can change nothing.
package s3store

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/execute/aws/internal/apierr"
)

// Backend is a store.Backend.
type Backend struct {
	Client         *s3.Client
	Bucket, Prefix string // the prefix is empty or ends in a slash
	Who            string // is shown to those who find a stack locked
	Lease          time.Duration

	seen sync.Map // the latest head of each stack, so that one which has not changed is not sent again
}

const (
	headName    = "head.json"
	headVersion = 1
)

type head struct {
	Version int `json:"format_version"`
	// Stamp is new in each write. It gives each head its own ETag, and lets a writer recognise its own.
	Stamp  string          `json:"stamp"`
	Holder *holder         `json:"lock,omitempty"`
	Files  map[string]file `json:"files"`

	etag string        // "" if the stack has no head yet
	age  time.Duration // when it was read, by S3's clock
}

type holder struct {
	ID      string  `json:"id"`
	Who     string  `json:"who"`
	Seconds float64 `json:"lease_seconds"`
}

// file is its parts, followed by its tail.
type file struct {
	Parts []string `json:"parts,omitempty"`
	Tail  []byte   `json:"tail,omitempty"`
}

func (b *Backend) key(stack, name string) *string { return new(b.Prefix + stack + "/" + name) }

// Locate gives the start of the names of the file's parts.
func (b *Backend) Locate(stack, name string) string {
	return "s3://" + b.Bucket + "/" + *b.key(stack, name)
}

// List returns the folders below the prefix.
func (b *Backend) List(ctx context.Context) (stacks []string, err error) {
	pages := s3.NewListObjectsV2Paginator(b.Client,
		&s3.ListObjectsV2Input{Bucket: &b.Bucket, Prefix: &b.Prefix, Delimiter: new("/")})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		for _, folder := range page.CommonPrefixes {
			stacks = append(stacks, strings.TrimSuffix(strings.TrimPrefix(sdk.ToString(folder.Prefix), b.Prefix), "/"))
		}
	}
	return stacks, nil
}

// Read starts again when a writer replaces the file while its parts are being read.
func (b *Backend) Read(ctx context.Context, stack, name string) ([]byte, error) {
	for tried := ""; ; {
		h, err := b.latest(ctx, stack)
		if err != nil {
			return nil, err
		}
		f, ok := h.Files[name]
		if !ok {
			return nil, fs.ErrNotExist
		}
		data, err := b.assemble(ctx, stack, f)
		if !apierr.Is(err, "NoSuchKey") {
			return data, err
		} else if h.Stamp == tried {
			return nil, fmt.Errorf("%w: one of its parts is missing", state.ErrDamaged)
		}
		tried = h.Stamp
	}
}

func (b *Backend) assemble(ctx context.Context, stack string, f file) (data []byte, err error) {
	for _, name := range f.Parts {
		part, _, err := b.get(ctx, &s3.GetObjectInput{Key: b.key(stack, name)})
		if err != nil {
			return nil, err
		}
		data = append(data, part...)
	}
	return append(data, f.Tail...), nil
}

func (b *Backend) latest(ctx context.Context, stack string) (head, error) {
	seen, _ := b.seen.Load(stack)
	known, _ := seen.(head)
	h, err := b.head(ctx, stack, known)
	if err == nil {
		b.seen.Store(stack, h)
	}
	return h, err
}

// head reads a stack's head, unless it is still the known one.
func (b *Backend) head(ctx context.Context, stack string, known head) (h head, err error) {
	in := &s3.GetObjectInput{Key: b.key(stack, headName)}
	if known.etag != "" {
		in.IfNoneMatch = &known.etag
	}
	data, out, err := b.get(ctx, in)
	switch {
	case apierr.Status(err) == http.StatusNotModified:
		return known, nil
	case apierr.Is(err, "NoSuchKey"):
		return h, nil
	case err != nil:
		return h, err
	}
	if err = json.Unmarshal(data, &h); h.Version > headVersion {
		return h, fmt.Errorf("%s: %w", b.Locate(stack, headName), state.ErrNewerFormat)
	} else if err != nil || h.Version < 1 || h.Stamp == "" {
		return h, fmt.Errorf("%s: %w", b.Locate(stack, headName), state.ErrDamaged)
	}
	h.etag = sdk.ToString(out.ETag)
	if now, ok := middleware.GetServerTime(out.ResultMetadata); ok && out.LastModified != nil {
		h.age = now.Sub(*out.LastModified)
	}
	return h, nil
}

func (b *Backend) get(ctx context.Context, in *s3.GetObjectInput) ([]byte, *s3.GetObjectOutput, error) {
	in.Bucket = &b.Bucket
	out, err := b.Client.GetObject(ctx, in)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = out.Body.Close() }()
	data, err := io.ReadAll(out.Body)
	return data, out, err
}

// swap replaces the head that has h's ETag with h, and returns h with its new one.
func (b *Backend) swap(ctx context.Context, stack string, h head) (head, error) {
	h.Version = headVersion
	data, err := json.Marshal(h)
	if err != nil {
		return h, err
	}
	in := &s3.PutObjectInput{Bucket: &b.Bucket, Key: b.key(stack, headName), Body: bytes.NewReader(data), IfMatch: &h.etag}
	if h.etag == "" {
		in.IfMatch, in.IfNoneMatch = nil, new("*")
	}
	out, err := b.Client.PutObject(ctx, in)
	if err == nil {
		h.etag = sdk.ToString(out.ETag)
	}
	return h, err
}

// raced reports whether a conditional write met another write.
func raced(err error) bool {
	return apierr.Is(err, "PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey")
}
