package state

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/codec"
)

// Sealer encrypts secrets before they are written down. It must be safe for concurrent use. It is called once for
// each secret, so one that stands for a key service should keep a data key at hand.
type Sealer interface {
	// Seal encrypts and authenticates plain. The id of the key is stored in the clear, beside the box.
	Seal(ctx context.Context, plain []byte) (keyID string, box []byte, err error)
	// Open undoes Seal. If it does not have that key, its error wraps [ErrNoKey].
	Open(ctx context.Context, keyID string, box []byte) ([]byte, error)
}

// ErrNoKey means that a secret cannot be sealed or opened for want of a key.
var ErrNoKey = codec.ErrNoKey

// OriginSealed is the origin of the secret unknown that stands for a value whose key is missing. Its Name tells
// where the value stands in the file. Such a value is written back as it was read.
const OriginSealed = codec.OriginSealed

// KeySize is the length in bytes of a key for [NewSealer].
const KeySize = 32

// NewSealer returns a Sealer that uses AES-256-GCM with random nonces. The key must be KeySize random bytes.
func NewSealer(key []byte) (Sealer, error) {
	if len(key) != KeySize {
		return nil, fmt.Errorf("a key for secrets has %d bytes, not %d", KeySize, len(key))
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256(append([]byte("cfnset key id\x00"), key...))
	return &keySealer{hex.EncodeToString(sum[:8]), func() cipher.AEAD { return aead }}, nil
}

type keySealer struct {
	id   string
	aead func() cipher.AEAD // fmt cannot see into a func, so it never prints the key
}

func (s *keySealer) Seal(_ context.Context, plain []byte) (string, []byte, error) {
	return s.id, s.aead().Seal(nil, nil, plain, nil), nil
}

func (s *keySealer) Open(_ context.Context, keyID string, box []byte) ([]byte, error) {
	if keyID != s.id {
		return nil, fmt.Errorf("%w: the value was sealed with key %q", ErrNoKey, keyID)
	}
	return s.aead().Open(nil, nil, box, nil)
}

// SealedError names the values that an operation needs and cannot open. It wraps [ErrNoKey].
type SealedError struct{ Values []string }

func (e *SealedError) Error() string {
	return "the key that sealed these values is needed: " + strings.Join(e.Values, ", ")
}

func (e *SealedError) Unwrap() error { return ErrNoKey }

// Opened returns a [*SealedError] if any of the values holds or hangs on a secret whose key is missing.
func Opened(values ...value.Value) error {
	var names []string
	for _, v := range values {
		if v.Known() {
			continue
		}
		for _, o := range v.Waits() {
			if o.Kind == OriginSealed {
				names = append(names, o.Name)
			}
		}
	}
	if names == nil {
		return nil
	}
	slices.Sort(names)
	return &SealedError{slices.Compact(names)}
}
