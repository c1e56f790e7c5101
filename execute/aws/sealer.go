package aws

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kms"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/execute/aws/internal/apierr"
	"github.com/cfnset/cfnset/execute/aws/internal/memo"
)

// Sealer seals secrets under a symmetric KMS key, given by id, ARN or alias/name. It makes one data key when it first
// seals, and keeps that, encrypted, in each box. It opens what was sealed under any KMS key that the caller may use.
func (a *Account) Sealer(key string) state.Sealer { return &sealer{account: a, key: key} }

// A box is the length of the encrypted data key in two bytes, that key, and what the data key sealed.
type sealer struct {
	account *Account
	key     string
	own     memo.Map[dataKey]
	opened  memo.Map[dataKey] // by the encrypted key
}

type dataKey struct {
	state.Sealer
	id        string // the Sealer's own
	master    string // the ARN of the KMS key
	encrypted []byte
}

// purpose is the encryption context, by which a key policy can allow this use alone.
func purpose() map[string]string { return map[string]string{"cfnset": "state"} }

func newDataKey(ctx context.Context, master *string, plain, encrypted []byte) (k dataKey, err error) {
	k = dataKey{master: sdk.ToString(master), encrypted: encrypted}
	if k.Sealer, err = state.NewSealer(plain); err == nil {
		k.id, _, err = k.Seal(ctx, nil)
	}
	return k, err
}

func (s *sealer) Seal(ctx context.Context, plain []byte) (string, []byte, error) {
	k, err := s.own.Get("", func() (dataKey, error) {
		out, err := kms.NewFromConfig(s.account.near(s.key)).GenerateDataKey(ctx, &kms.GenerateDataKeyInput{
			KeyId: &s.key, NumberOfBytes: sdk.Int32(state.KeySize), EncryptionContext: purpose(),
		})
		if err != nil {
			return dataKey{}, fmt.Errorf("KMS key %s: %w", s.key, err)
		}
		k, err := newDataKey(ctx, out.KeyId, out.Plaintext, out.CiphertextBlob)
		return s.opened.Get(string(k.encrypted), func() (dataKey, error) { return k, err })
	})
	if err != nil {
		return "", nil, err
	}
	_, box, err := k.Seal(ctx, plain)
	return k.master, slices.Concat(binary.BigEndian.AppendUint16(nil, uint16(len(k.encrypted))), k.encrypted, box), err
}

func (s *sealer) Open(ctx context.Context, keyID string, box []byte) ([]byte, error) {
	if !strings.HasPrefix(keyID, "arn:") {
		return nil, fmt.Errorf("%w: the value was sealed with key %q, which is not in KMS", state.ErrNoKey, keyID)
	} else if len(box) < 2 || len(box) < 2+int(binary.BigEndian.Uint16(box)) {
		return nil, errors.New("the sealed value is cut short")
	}
	end := 2 + int(binary.BigEndian.Uint16(box))
	encrypted := box[2:end]
	k, err := s.opened.Get(string(encrypted), func() (dataKey, error) {
		out, err := kms.NewFromConfig(s.account.near(keyID)).Decrypt(ctx, &kms.DecryptInput{
			KeyId: &keyID, CiphertextBlob: encrypted, EncryptionContext: purpose(),
		})
		if err != nil {
			return dataKey{}, err
		}
		return newDataKey(ctx, out.KeyId, out.Plaintext, nil)
	})
	if apierr.Is(err, "AccessDeniedException", "NotFoundException", "DisabledException", "KMSInvalidStateException") {
		return nil, fmt.Errorf("%w: %w", state.ErrNoKey, err)
	} else if err != nil {
		return nil, fmt.Errorf("KMS key %s: %w", keyID, err)
	}
	return k.Open(ctx, k.id, box[end:])
}
