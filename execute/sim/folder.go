package sim

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/cfnset/cfnset/changeset/state"
	"github.com/cfnset/cfnset/internal/codec"
)

// ErrInUse means that another Cloud has the folder open.
var ErrInUse = errors.New("the simulated cloud is in use by another process")

const (
	logName = "inventory.jsonl"
	header  = `{"cfnset_sim":1}` + "\n"
	// slack is how many lines past twice the least the log may have before it is rewritten.
	slack = 1024
)

// log is the inventory on disk: a header, and then an entry on each line.
type log struct {
	path   string
	folder *os.Root // so that no symbolic link leads out of it
	sealer state.Sealer
	lock   *flock.Flock
	file   *os.File
	lines  int
	broken error // nothing may follow a line that was half written
}

// Open returns a cloud whose inventory is kept in the folder dir, which is made if need be. It has the folder to
// itself until [Cloud.Close]. Secrets are sealed, and with a nil sealer a resource that has one cannot be made.
//
// The process may be killed at any point, and no call that has returned is lost. The file is flushed only by Close,
// so a power cut may lose the latest calls.
func Open(ctx context.Context, dir string, sealer state.Sealer, opts ...Option) (*Cloud, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	folder, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	c := New(opts...)
	c.log = &log{
		path: filepath.Join(dir, logName), folder: folder, sealer: sealer, lock: flock.New(filepath.Join(dir, lockName)),
	}
	if err = c.log.acquire(); err == nil {
		err = c.load(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

const lockName = "inventory.lock"

func (l *log) acquire() error {
	// flock goes by path, so the file is made through the folder first.
	file, err := l.folder.OpenFile(lockName, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return fmt.Errorf("%s: %w", l.folder.Name(), err)
	}
	_ = file.Close()
	locked, err := l.lock.TryLock()
	if err == nil && !locked {
		err = fmt.Errorf("%s: %w", l.folder.Name(), ErrInUse)
	}
	return err
}

// Close flushes the inventory and frees its folder. For a cloud from [New] it does nothing.
func (c *Cloud) Close() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l := c.log
	if l == nil {
		return nil
	}
	if l.file != nil {
		err = errors.Join(l.file.Sync(), l.file.Close())
	}
	l.file, l.broken = nil, fmt.Errorf("%s: %w", l.path, fs.ErrClosed)
	return errors.Join(err, l.lock.Unlock(), l.folder.Close())
}

func (c *Cloud) load(ctx context.Context) error {
	l := c.log
	data, err := l.folder.ReadFile(logName)
	if errors.Is(err, fs.ErrNotExist) {
		return c.compact(ctx)
	} else if err != nil {
		return err
	}
	if !bytes.HasPrefix(data, []byte(header)) {
		return fmt.Errorf("%s: not an inventory that this version can read", l.path)
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1] // the call that wrote a torn last line never returned
	for line := range bytes.Lines(data[len(header):]) {
		var e entry
		l.lines++
		err := codec.Unmarshal(ctx, line, &e, l.sealer)
		if err == nil && (e == entry{} || e.Snapshot != nil && e.Snapshot.Of == nil) {
			err = errors.New("the entry is not complete")
		}
		if err != nil {
			return fmt.Errorf("%s:%d: the inventory is damaged: %w", l.path, l.lines+1, err)
		}
		c.apply(e)
	}
	return l.appendAt(len(data))
}

// appendAt opens the file, to write on from the offset.
func (l *log) appendAt(offset int) (err error) {
	if l.file, err = l.folder.OpenFile(logName, os.O_WRONLY, 0); err != nil {
		return err
	}
	if err = l.file.Truncate(int64(offset)); err == nil {
		_, err = l.file.Seek(0, io.SeekEnd)
	}
	return err
}

func (l *log) appendLine(ctx context.Context, b []byte, e entry) ([]byte, error) {
	line, err := codec.Marshal(ctx, e, l.sealer)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.path, err)
	}
	return append(append(b, line...), '\n'), nil
}

func (c *Cloud) write(ctx context.Context, e entry) error {
	l := c.log
	if l.broken == nil && l.lines > 2*(len(c.made)+len(c.records)+len(c.snapshots)+len(c.receipts))+slack {
		l.broken = c.compact(ctx)
	}
	if l.broken != nil {
		return l.broken
	}
	line, err := l.appendLine(ctx, nil, e)
	if err != nil {
		return err
	}
	l.lines++
	_, l.broken = l.file.Write(line)
	return l.broken
}

// compact puts a new file, without the history, in the old one's place.
func (c *Cloud) compact(ctx context.Context) (err error) {
	l, data, entries := c.log, []byte(header), c.entries()
	for _, e := range entries {
		if data, err = l.appendLine(ctx, data, e); err != nil {
			return err
		}
	}
	draft, err := l.folder.OpenFile(logName+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return fmt.Errorf("%s: %w", l.folder.Name(), err)
	}
	_, err = draft.Write(data)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if l.file != nil { // Windows cannot replace a file that is open
		err, l.file = l.file.Close(), nil
	}
	if err == nil {
		err = l.folder.Rename(logName+".new", logName)
	}
	if err != nil {
		return err
	}
	l.lines = len(entries)
	return l.appendAt(len(data))
}
