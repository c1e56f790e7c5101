package stacktest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/cfnset/cfnset/changeset/template"
	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
	"github.com/cfnset/cfnset/transform"
)

var errNoFile = fmt.Errorf("%w: no file is known for it", transform.ErrUnreachable)

// files reads a template's nested templates and snippets from its module. It names them as the test would, so that an
// editor can follow a failure.
type files struct {
	module transform.Files
	root   string
	base   string // what names are relative to; "" if they are absolute
	read   map[string][]byte
}

// open reads the template at path.
func open(path string, folders map[string]string) (*files, *template.Template, error) {
	path = filepath.Clean(path)
	data, err := limits.ReadFile(os.DirFS(filepath.Dir(path)), filepath.Base(path))
	if err != nil {
		return nil, nil, err
	}
	f := &files{root: moduleOf(filepath.Dir(absolute(path))), read: map[string][]byte{path: data}}
	if !filepath.IsAbs(path) {
		f.base = absolute(".")
	}
	f.module = transform.Files{FS: os.DirFS(f.root), Prefixes: map[string]string{}}
	for prefix, folder := range folders {
		f.module.Prefixes[prefix] = relative(f.root, folder)
	}
	t, err := template.Parse(path, data)
	return f, t, err
}

func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// relative returns the way from base to path, or the whole path if there is none.
func relative(base, path string) string {
	if way, err := filepath.Rel(base, absolute(path)); err == nil {
		return way
	}
	return path
}

// moduleOf returns the nearest folder from dir upwards that is a git checkout, or else a Go module, or else dir.
func moduleOf(dir string) string {
	for _, marker := range []string{".git", "go.mod"} {
		for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
			if _, err := os.Stat(filepath.Join(at, marker)); err == nil {
				return at
			}
		}
	}
	return dir
}

func (f *files) Fetch(ctx context.Context, from string, location value.Value) (string, []byte, error) {
	from = filepath.ToSlash(relative(f.root, from))
	name, data, err := f.module.Fetch(ctx, from, location)
	if url, _, _ := strings.Cut(location.String(), "?"); errors.Is(err, transform.ErrUnreachable) && f.isUnmapped(url) {
		name, data, err = f.beside(ctx, from, url)
	}
	if err != nil {
		return "", nil, err
	}
	name = relative(f.base, filepath.Join(f.root, name))
	f.read[name] = data
	return name, data, nil
}

// isUnmapped reports whether a location is a URL that the test gave no folder for.
func (f *files) isUnmapped(location string) bool {
	for prefix := range f.module.Prefixes {
		if strings.HasPrefix(location, prefix) {
			return false
		}
	}
	return strings.Contains(location, "://") || strings.HasPrefix(location, "${")
}

// beside reads the longest end of the URL's path that is another file, as seen from the one named from.
func (f *files) beside(ctx context.Context, from, url string) (string, []byte, error) {
	for _, end, ok := strings.Cut(url, "/"); ok; _, end, ok = strings.Cut(end, "/") {
		name, data, err := f.module.Fetch(ctx, from, value.String(end))
		if name != from && !errors.Is(err, transform.ErrUnreachable) {
			return name, data, err
		}
	}
	return "", nil, fmt.Errorf("%s %w", url, errNoFile)
}
