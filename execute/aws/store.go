package aws

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/execute/aws/internal/s3store"
	"github.com/cfnset/cfnset/execute/store"
)

// StoreConfig adjusts [Account.Store]. The zero value is ready to use.
type StoreConfig struct {
	// Sealer seals secrets: [Account.Sealer], or [state.NewSealer] with a key that the team shares. With none, the
	// store refuses them.
	Sealer state.Sealer
	// Lease is how long a lock outlives a process that dies holding it. Zero means a minute, and the least is a second.
	Lease time.Duration
}

// Store returns a store at s3://bucket/prefix, which any number of machines may share. The bucket must exist.
//
// A lock is renewed while its holder runs, and may be taken over once its lease has passed. From then on, S3 refuses
// every write of the former holder.
func (a *Account) Store(ctx context.Context, location string, cfg StoreConfig) (*store.Store, error) {
	bucket, prefix, err := folder(location)
	if err != nil {
		return nil, err
	}
	client, err := a.bucket(ctx, bucket)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	return store.New(&s3store.Backend{
		Client: client, Bucket: bucket, Prefix: prefix, Who: a.caller,
		Lease: max(cmp.Or(cfg.Lease, time.Minute), time.Second),
	}, cfg.Sealer), nil
}
