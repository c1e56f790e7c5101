package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/cfnset/cfnset/changeset/template"
)

// fromGit turns s, the source of the template called name, into that of a git revision. The template that it
// returns is nil if the revision does not have it.
func (s *source) fromGit(ctx context.Context, revision, name string) (*template.Template, error) {
	tree, err := openRevision(ctx, filepath.Dir(realPath(name)), revision)
	if err != nil {
		return nil, err
	}
	volume, file := s.files.FS.(confined), s.paths[name]
	tree.disk = volume.FS
	volume.FS = tree
	s.files.FS, s.label = volume, revision+":"
	s.paths[s.label+name] = file
	data, err := fs.ReadFile(tree, file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return template.Parse(s.label+name, data)
}

// revision is a volume on which one repository stands as it did in some commit. Files are read when first needed.
type revision struct {
	ctx   context.Context
	dir   string
	top   string // of the repository, in the volume
	disk  fs.FS
	files fstest.MapFS
	blobs map[string]string // the ids of the files not yet read
}

func openRevision(ctx context.Context, dir, name string) (*revision, error) {
	r := &revision{ctx: ctx, dir: dir, files: fstest.MapFS{}, blobs: map[string]string{}}
	top, err := r.git("rev-parse", "--show-toplevel")
	if err != nil {
		return nil, err
	}
	commit, err := r.git("rev-parse", "--verify", "--end-of-options", name+"^{commit}")
	if err != nil {
		return nil, fmt.Errorf("--base %s: %w", name, err)
	}
	listing, err := r.git("ls-tree", "-r", "-z", "--full-tree", string(bytes.TrimSpace(commit)))
	if err != nil {
		return nil, err
	}
	r.top = volumePath(strings.TrimRight(string(top), "\r\n"))
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		head, file, _ := strings.Cut(entry, "\t")
		if fields := strings.Fields(head); len(fields) == 3 && fields[1] == "blob" { // mode, type, id
			file = path.Join(r.top, file)
			r.files[file], r.blobs[file] = &fstest.MapFile{}, fields[2]
			if fields[0] == "120000" {
				r.files[file].Mode = fs.ModeSymlink
			}
		}
	}
	return r, nil
}

func (r *revision) git(args ...string) ([]byte, error) {
	cmd := exec.CommandContext(r.ctx, "git", args...)
	cmd.Dir = r.dir
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git: %s", bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}

// holder returns the file system that has the file, having read it if need be.
func (r *revision) holder(name string) (_ fs.FS, err error) {
	if !within(r.top, name) {
		return r.disk, nil
	}
	if id, unread := r.blobs[name]; unread {
		if r.files[name].Data, err = r.git("cat-file", "blob", id); err == nil {
			delete(r.blobs, name)
		}
	}
	return r.files, err
}

// through does something to a file in the file system that holds it.
func through[T any](r *revision, name string, do func(fs.FS, string) (T, error)) (result T, err error) {
	holder, err := r.holder(name)
	if err != nil {
		return result, err
	}
	return do(holder, name)
}

func (r *revision) Open(name string) (fs.File, error)      { return through(r, name, fs.FS.Open) }
func (r *revision) Lstat(name string) (fs.FileInfo, error) { return through(r, name, fs.Lstat) }
func (r *revision) ReadLink(name string) (string, error)   { return through(r, name, fs.ReadLink) }
