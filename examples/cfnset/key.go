package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/cfnset/cfnset/changeset/state"
)

// keyFile seals secrets with a key that is kept in a file, as hexadecimal text. The file is not touched until there
// is a secret, and is made when the first one is sealed.
type keyFile struct {
	path string // "" for the default

	mu     sync.Mutex
	sealer state.Sealer
}

func (k *keyFile) Seal(ctx context.Context, plain []byte) (string, []byte, error) {
	sealer, err := k.load(true)
	if err != nil {
		return "", nil, err
	}
	return sealer.Seal(ctx, plain)
}

func (k *keyFile) Open(ctx context.Context, id string, box []byte) ([]byte, error) {
	sealer, err := k.load(false)
	if err != nil {
		return nil, err
	}
	return sealer.Open(ctx, id, box)
}

func (k *keyFile) load(create bool) (state.Sealer, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.sealer != nil {
		return k.sealer, nil
	}
	if k.path == "" {
		dir, err := os.UserConfigDir()
		if err != nil {
			return nil, fmt.Errorf("%w: %w; pass --key-file", state.ErrNoKey, err)
		}
		k.path = filepath.Join(dir, "cfnset", "key")
	}
	text, err := os.ReadFile(k.path)
	if errors.Is(err, fs.ErrNotExist) && create {
		if err = createKey(k.path); err == nil {
			text, err = os.ReadFile(k.path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", state.ErrNoKey, err)
	}
	key, err := hex.DecodeString(string(bytes.TrimSpace(text)))
	if err != nil || len(key) != state.KeySize {
		return nil, fmt.Errorf("%s does not hold a key, which is %d hexadecimal digits", k.path, 2*state.KeySize)
	}
	k.sealer, err = state.NewSealer(key)
	return k.sealer, err
}

// createKey writes a new key that only its owner can read. Linking it into place means that a crash leaves no half
// of a key, and that of two processes at once, both end up with the same one.
func createKey(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	key := make([]byte, state.KeySize)
	rand.Read(key)
	if err := writeFile(path, fmt.Appendf(nil, "%x\n", key), os.Link); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
