package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"

	"github.com/cfnset/cfnset/changeset/state"
)

// Dir returns a store that keeps each stack in a folder of its own below path, which is made on the first write.
// Nothing outside path is read or written, even through a symbolic link. With a nil sealer it refuses secrets.
func Dir(path string, sealer state.Sealer) *Store { return New(dir(path), sealer) }

type dir string

const (
	lockFile   = "lock"
	fileMode   = 0o600
	folderMode = 0o700
)

func (d dir) Locate(stack, file string) string { return filepath.Join(string(d), stack, file) }

func (d dir) List(context.Context) (names []string, err error) {
	entries, err := os.ReadDir(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		if e.IsDir() {
			names = append(names, e.Name())
		}
	}
	return names, err
}

func (d dir) Read(_ context.Context, stack, file string) ([]byte, error) {
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	return root.ReadFile(filepath.Join(stack, file))
}

// folder opens a stack's folder, having made it durably.
func (d dir) folder(stack string) (*os.Root, error) {
	if err := os.MkdirAll(string(d), folderMode); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(string(d))
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	if err = root.Mkdir(stack, folderMode); err == nil {
		err = syncFolder(root)
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return root.OpenRoot(stack)
}

// Lock uses the operating system's lock, which ends with the process that holds it.
func (d dir) Lock(_ context.Context, stack string) (Lock, error) {
	folder, err := d.folder(stack)
	if err != nil {
		return nil, err
	}
	l := &dirLock{folder, flock.New(d.Locate(stack, lockFile))}
	got := false
	// flock goes by path, so it is making the file through the folder that shows it to be no link to the outside.
	file, err := folder.OpenFile(lockFile, os.O_CREATE|os.O_RDONLY, fileMode)
	if err == nil {
		_ = file.Close()
		got, err = l.flock.TryLock()
	}
	if got {
		return l, nil
	} else if err == nil {
		err = ErrLocked
	}
	return nil, errors.Join(fmt.Errorf("%s: %w", l.flock.Path(), err), folder.Close())
}

type dirLock struct {
	folder *os.Root
	flock  *flock.Flock
}

func (l *dirLock) Write(_ context.Context, file string, data []byte) error {
	const draft = ".draft" // one name for all, so that crashes leave no litter
	err := l.put(draft, os.O_CREATE|os.O_TRUNC, data)
	if err == nil {
		err = l.folder.Rename(draft, file)
	}
	if err != nil {
		_ = l.folder.Remove(draft)
		return err
	}
	return syncFolder(l.folder)
}

func (l *dirLock) Append(_ context.Context, file string, data []byte) error {
	return l.put(file, os.O_APPEND, data)
}

func (l *dirLock) put(name string, flags int, data []byte) error {
	file, err := l.folder.OpenFile(name, os.O_WRONLY|flags, fileMode)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

func (l *dirLock) Unlock(context.Context) error {
	return errors.Join(l.folder.Close(), l.flock.Unlock())
}

// syncFolder makes a new or renamed entry durable. Windows cannot sync a folder.
func syncFolder(folder *os.Root) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	file, err := folder.Open(".")
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
