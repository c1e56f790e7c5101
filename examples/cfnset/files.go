package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/transform"
)

// readLimit is a little more than the library accepts, so that it is the one to refuse an endless file.
const readLimit = 33 << 20

// readFile reads a file that the user named, which may be a pipe.
func readFile(name string) ([]byte, error) { return readUpTo(name, readLimit) }

func readUpTo(name string, limit int64) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	return io.ReadAll(io.LimitReader(file, limit))
}

// writeFile writes a draft that only its owner can read, and puts it in place only once it is whole. So a crash or
// a full disk leaves what was there.
func writeFile(path string, data []byte, place func(draft, path string) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name()) //nolint:errcheck // at worst a private draft stays behind
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return place(draft.Name(), path)
}

func readValue(name string) (value.Value, error) {
	data, err := readFile(name)
	if err != nil {
		return value.Value{}, err
	}
	return template.ParseValue(name, data)
}

func readTemplate(name string) (*template.Template, error) { return readEdit(nil, name) }

// readEdit reads a template that is likely to be an edit of before, which may be nil.
func readEdit(before *template.Template, name string) (*template.Template, error) {
	data, err := readFile(name)
	if err != nil {
		return nil, err
	}
	return before.ParseEdit(name, data)
}

// source is one side's files: a template, and the folders that its children and snippets may come from.
// It names files as the user would, so that positions in plans and errors can be clicked on.
type source struct {
	files transform.Files   // over the whole volume
	label string            // put before each name: "main:" for a git revision
	paths map[string]string // by the name that is shown, the path in files
}

// newSource returns the source of the template at path, on the disk.
func (f *flags) newSource(path string, mappings []string) (*source, error) {
	prefixes, err := pairs("map", mappings)
	if err != nil {
		return nil, err
	}
	root := f.root
	if root == "" {
		if root = "."; !within(volumePath("."), volumePath(path)) {
			root = filepath.Dir(path)
		}
	}
	volume := confined{FS: os.DirFS(filepath.VolumeName(realPath(path)) + "/"), roots: []string{volumePath(root)}}
	for prefix, dir := range prefixes {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--map %s: %s is not a folder", prefix, dir)
		}
		prefixes[prefix] = volumePath(dir)
		volume.roots = append(volume.roots, prefixes[prefix])
	}
	return &source{
		files: transform.Files{FS: volume, Prefixes: prefixes},
		paths: map[string]string{path: volumePath(path)},
	}, nil
}

func (s *source) Fetch(ctx context.Context, from string, location value.Value) (string, []byte, error) {
	path, data, err := s.files.Fetch(ctx, s.paths[from], location)
	if err != nil {
		return "", nil, err
	}
	name := "/" + path
	if here := volumePath("."); within(here, path) {
		name = strings.TrimPrefix(path, here+"/")
	}
	s.paths[s.label+name] = path
	return s.label + name, data, nil
}

// realPath returns the absolute path with its links followed, as far as it exists.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if dir := filepath.Dir(path); dir != path {
		return filepath.Join(realPath(dir), filepath.Base(path))
	}
	return path
}

// volumePath returns a path as a name in the file system of its volume.
func volumePath(path string) string {
	path = realPath(path)
	return filepath.ToSlash(filepath.Join(".", path[len(filepath.VolumeName(path)):]))
}

func within(dir, path string) bool {
	return dir == "." || path == dir || strings.HasPrefix(path, dir+"/")
}

// confined is a volume of which only some folders, and the way to them, can be seen.
type confined struct {
	fs.FS
	roots []string
}

var errOutsideRoot = fmt.Errorf("it %w from here; see --root", transform.ErrUnreachable)

func (c confined) Open(name string) (fs.File, error) {
	if !slices.ContainsFunc(c.roots, func(root string) bool { return within(root, name) }) {
		return nil, errOutsideRoot
	}
	return c.FS.Open(name)
}

func (c confined) Lstat(name string) (fs.FileInfo, error) {
	if !slices.ContainsFunc(c.roots, func(root string) bool { return within(root, name) || within(name, root) }) {
		return nil, errOutsideRoot
	}
	return fs.Lstat(c.FS, name)
}

func (c confined) ReadLink(name string) (string, error) { return fs.ReadLink(c.FS, name) }
