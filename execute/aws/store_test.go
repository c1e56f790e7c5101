package aws_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/execute/aws"
	"github.com/cfnset/cfnset/execute/aws/internal/awstest"
	"github.com/cfnset/cfnset/execute/store"
	"github.com/cfnset/cfnset/execute/store/storetest"
)

type clientFunc func(*http.Request) (*http.Response, error)

func (f clientFunc) Do(r *http.Request) (*http.Response, error) { return f(r) }

// through returns an account whose requests pass through a function, which can send them on.
func through(t *testing.T, cfg sdk.Config, f func(*http.Request, clientFunc) (*http.Response, error)) *aws.Account {
	send := cfg.HTTPClient.Do
	cfg.HTTPClient = clientFunc(func(r *http.Request) (*http.Response, error) { return f(r, send) })
	return must(aws.Connect(t.Context(), cfg))
}

func backend(t *testing.T, a *aws.Account, bucket string, lease time.Duration) store.Backend {
	return must(a.Store(t.Context(), "s3://"+bucket+"/team/state/", aws.StoreConfig{Lease: lease})).Backend()
}

func holds(t *testing.T, b store.Backend, want string) {
	t.Helper()
	if got, err := b.Read(t.Context(), "a", "journal"); err != nil || string(got) != want {
		t.Errorf("the journal holds %d bytes, %.40q, %v; want %.40q", len(got), got, err, want)
	}
}

func succeed(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func contents(t *testing.T, cfg sdk.Config, bucket string) map[string]string {
	ctx, client, all := context.WithoutCancel(t.Context()), s3.NewFromConfig(cfg), map[string]string{}
	for _, o := range must(client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &bucket})).Contents {
		out := must(client.GetObject(ctx, &s3.GetObjectInput{Bucket: &bucket, Key: o.Key}))
		all[*o.Key] = string(must(io.ReadAll(out.Body)))
		succeed(t, out.Body.Close())
	}
	return all
}

func TestStoreKeepsTheContract(t *testing.T) {
	a, cfg := moto(t)
	storetest.Run(t, func(t *testing.T) func() store.Backend {
		bucket := newBucket(t, cfg)
		return func() store.Backend { return backend(t, a, bucket, 0) }
	})
}

// shortLease leaves a renewal time to get through on a busy machine.
const shortLease = 3 * time.Second

func TestALockThatWasTakenOverCannotWrite(t *testing.T) {
	t.Parallel()
	a, cfg := moto(t)
	var cut atomic.Bool
	stalling := through(t, cfg, func(r *http.Request, send clientFunc) (*http.Response, error) {
		if cut.Load() {
			return nil, errors.New("no network")
		}
		return send(r)
	})
	ctx, bucket := t.Context(), newBucket(t, cfg)
	rival := backend(t, a, bucket, 0)
	old := must(backend(t, stalling, bucket, shortLease).Lock(ctx, "a"))
	succeed(t, old.Write(ctx, "journal", []byte("old,")))

	cut.Store(true)
	taken, err := rival.Lock(ctx, "a")
	wantError(t, err, "loses it after 3 s")
	for ; errors.Is(err, store.ErrLocked); taken, err = rival.Lock(ctx, "a") {
		time.Sleep(100 * time.Millisecond)
	}
	succeed(t, err)
	cut.Store(false)
	for _, err := range []error{old.Append(ctx, "journal", []byte("late")), old.Write(ctx, "events", []byte("late"))} {
		if !errors.Is(err, store.ErrLocked) {
			t.Errorf("a write of the former holder: %v", err)
		}
	}
	succeed(t, old.Unlock(ctx), taken.Append(ctx, "journal", []byte("new")), taken.Unlock(ctx))
	holds(t, rival, "old,new")
}

func TestALockIsRenewedWhileItsHolderRuns(t *testing.T) {
	t.Parallel()
	a, cfg := moto(t)
	b := backend(t, a, newBucket(t, cfg), shortLease)
	ctx, cancel := context.WithCancel(t.Context())
	held := must(b.Lock(ctx, "a"))
	cancel()                                       // a rollback goes on after the context has ended
	time.Sleep(shortLease + 1200*time.Millisecond) // S3 tells the time in whole seconds
	if _, err := b.Lock(t.Context(), "a"); !errors.Is(err, store.ErrLocked) {
		t.Errorf("after more than its lease: %v", err)
	}
	succeed(t, held.Unlock(t.Context()))
}

func TestAWriteWhoseAnswerIsLostCountsOnce(t *testing.T) {
	_, cfg := moto(t)
	var puts atomic.Int32
	lossy := through(t, cfg, func(r *http.Request, send clientFunc) (*http.Response, error) {
		resp, err := send(r)
		if err == nil && r.Method == http.MethodPut && puts.Add(1)%2 == 1 {
			return nil, errors.Join(errors.New("connection reset"), resp.Body.Close())
		}
		return resp, err
	})
	ctx, b := t.Context(), backend(t, lossy, newBucket(t, cfg), 0)
	l := must(b.Lock(ctx, "a"))
	succeed(t, l.Write(ctx, "journal", []byte("1")), l.Append(ctx, "journal", []byte("2")), l.Unlock(ctx))
	holds(t, b, "12")
}

func TestLongJournals(t *testing.T) {
	a, cfg := moto(t)
	ctx, bucket := t.Context(), newBucket(t, cfg)
	b, want := backend(t, a, bucket, 0), ""
	l := must(b.Lock(ctx, "a"))
	succeed(t, l.Write(ctx, "journal", nil))
	for _, letter := range "abcde" {
		record := strings.Repeat(string(letter), 20<<10)
		succeed(t, l.Append(ctx, "journal", []byte(record)))
		want += record
	}
	holds(t, b, want)
	succeed(t, l.Write(ctx, "journal", nil), l.Unlock(ctx))
	if left := contents(t, cfg, bucket); len(left) != 1 {
		t.Errorf("%d objects are left, want only the head", len(left))
	}
}

func TestDamageIsNeverAnEmptyStack(t *testing.T) {
	a, cfg := moto(t)
	ctx, bucket, client := t.Context(), newBucket(t, cfg), s3.NewFromConfig(cfg)
	s := store.New(backend(t, a, bucket, 0), nil)
	must(s.Save(ctx, &state.Stack{Identity: a.Identity("a"), Status: state.CreateComplete}))
	for key := range contents(t, cfg, bucket) {
		if strings.Contains(key, "state.json") {
			must(client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &bucket, Key: &key}))
		}
	}
	if _, err := s.Load(ctx, "a"); !errors.Is(err, state.ErrDamaged) {
		t.Errorf("with a part missing: %v", err)
	}
	for head, want := range map[string]error{"{": state.ErrDamaged, `{"format_version": 2}`: state.ErrNewerFormat} {
		must(client.PutObject(ctx, &s3.PutObjectInput{Bucket: &bucket, Key: new("team/state/a/head.json"), Body: strings.NewReader(head)}))
		if _, err := s.Load(ctx, "a"); !errors.Is(err, want) {
			t.Errorf("with the head %s: %v", head, err)
		}
	}
	for location, says := range map[string]string{"s3://" + awstest.Name(): "does not exist", "bucket/x": "s3://bucket/prefix"} {
		_, err := a.Store(ctx, location, aws.StoreConfig{})
		wantError(t, err, says)
	}
}

func newKey(t *testing.T, cfg sdk.Config) string {
	return *must(kms.NewFromConfig(cfg).CreateKey(t.Context(), &kms.CreateKeyInput{})).KeyMetadata.KeyId
}

func TestSealer(t *testing.T) {
	_, cfg := moto(t)
	calls := -1 // connecting is one
	a := through(t, cfg, func(r *http.Request, send clientFunc) (*http.Response, error) { calls++; return send(r) })
	ctx, plain := t.Context(), []byte("hunter2")
	writer, reader := a.Sealer(newKey(t, cfg)), a.Sealer(newKey(t, cfg))
	for range 3 {
		id, box, err := writer.Seal(ctx, plain)
		succeed(t, err)
		if bytes.Contains(box, plain) || !bytes.Equal(must(reader.Open(ctx, id, box)), plain) {
			t.Errorf("the box %q does not hide and give back the secret", box)
		}
		box[len(box)-1]++
		for _, damaged := range [][]byte{box, box[:9], nil} {
			if _, err := reader.Open(ctx, id, damaged); err == nil {
				t.Errorf("a damaged box of %d bytes opened", len(damaged))
			}
		}
	}
	if calls != 2 {
		t.Errorf("KMS was called %d times, want once to seal and once to open", calls)
	}
	if _, err := reader.Open(ctx, "0123abcd", plain); !errors.Is(err, state.ErrNoKey) {
		t.Errorf("under a key that is not in KMS: %v", err)
	}
}

func TestAConflictInS3IsRetried(t *testing.T) {
	_, cfg := moto(t)
	var puts atomic.Int32
	busy := through(t, cfg, func(r *http.Request, send clientFunc) (*http.Response, error) {
		if r.Method != http.MethodPut || !strings.HasSuffix(r.URL.Path, "head.json") || puts.Add(1)%2 == 0 {
			return send(r)
		}
		body := strings.NewReader("<Error><Code>ConditionalRequestConflict</Code></Error>")
		return &http.Response{StatusCode: http.StatusConflict, Header: http.Header{}, Body: io.NopCloser(body)}, nil
	})
	ctx, b := t.Context(), backend(t, busy, newBucket(t, cfg), 0)
	l := must(b.Lock(ctx, "a"))
	succeed(t, l.Write(ctx, "journal", []byte("1")), l.Append(ctx, "journal", []byte("2")), l.Unlock(ctx))
	holds(t, b, "12")
}
