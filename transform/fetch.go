package transform

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cfnset/cfnset/changeset/value"
	"github.com/cfnset/cfnset/internal/limits"
)

// Fetcher reads snippets and nested templates.
type Fetcher interface {
	// Fetch returns the file at location, a path or a URL that may be partly unknown, as seen from the file named
	// from. Equal files have equal names. An error that wraps ErrUnreachable means that it cannot tell what is there.
	Fetch(ctx context.Context, from string, location value.Value) (name string, data []byte, err error)
}

// Files is a [Fetcher] that reads from a file system, and never outside it, not even by a symbolic link.
// What it cannot find is [ErrUnreachable].
type Files struct {
	// FS holds the files. A relative path starts at the file that holds it, so templates need their names in FS.
	FS fs.FS
	// Prefixes maps the starts of URLs to folders of FS, such as "s3://artifacts/v2/" to "stacks". The longest wins.
	// S3's https URLs match in their s3:// form too. An unknown part of a URL matches any text within a prefix,
	// provided that this leads to just one file.
	Prefixes map[string]string
}

// Fetch reads the file that location leads to.
func (f Files) Fetch(ctx context.Context, from string, location value.Value) (name string, data []byte, err error) {
	if err := ctx.Err(); err != nil {
		return "", nil, err
	}
	if name, err = f.locate(from, location); err == nil {
		data, err = limits.ReadFile(f.FS, name)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // the location says which file, and masks a secret
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = unreachable{err}
	}
	if err != nil {
		return "", nil, fmt.Errorf("%v: %w", location, err)
	}
	return name, data, nil
}

// hole stands for an unknown part of a location.
const hole = "\x00"

// pattern returns a location's text, with a hole for each unknown part.
func pattern(location value.Value) string {
	text := location.Text()
	for _, part := range location.Parts() {
		if text += part.Text(); !part.Known() {
			text += hole
		}
	}
	return text
}

func (f Files) locate(from string, location value.Value) (string, error) {
	text := pattern(location)
	switch {
	case f.FS == nil:
		return "", unreachablef("no files were given")
	case text == "":
		return "", unreachablef("nothing is known of the location")
	case strings.Contains(text, "://") || strings.Contains(text, hole):
		return f.locateURL(text)
	case path.IsAbs(text):
		return "", errOutside
	}
	return f.resolve(path.Join(path.Dir(filepath.ToSlash(from)), strings.ReplaceAll(text, `\`, "/")))
}

var (
	virtualHosted = regexp.MustCompile(`^https?://([^/]+)\.s3[.-][^/]+/`)
	pathStyle     = regexp.MustCompile(`^https?://s3[.-][^/]+/([^/]+)/`)
)

// s3Form returns an S3 URL as s3://bucket/key, and any other as it is.
func s3Form(text string) string {
	return pathStyle.ReplaceAllString(virtualHosted.ReplaceAllString(text, "s3://$1/"), "s3://$1/")
}

func (f Files) locateURL(text string) (string, error) {
	text, _, _ = strings.Cut(text, "?")
	var (
		found   []string
		failure = unreachablef("no folder is mapped to this location")
		longest = func(a, b string) int { return len(b) - len(a) }
	)
	for _, prefix := range slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(f.Prefixes))), longest) {
		rests := append(remainders(text, prefix), remainders(s3Form(text), s3Form(prefix))...)
		for _, rest := range rests {
			if unescaped, err := url.PathUnescape(rest); err == nil && strings.HasPrefix(text, "http") {
				rest = unescaped
			}
			name, err := "", errOutside
			if rest = path.Clean(strings.TrimLeft(rest, "/")); fs.ValidPath(rest) {
				name, err = f.resolve(path.Join(filepath.ToSlash(f.Prefixes[prefix]), rest))
			}
			if !strings.Contains(text, hole) {
				return name, err
			} else if err != nil {
				failure = err
			} else if !slices.Contains(found, name) {
				found = append(found, name)
			}
		}
	}
	switch len(found) {
	case 0:
		return "", failure
	case 1:
		return found[0], nil
	}
	return "", unreachablef("its unknown parts could lead to any of %d files", len(found))
}

// remainders returns each wholly known text that can follow the prefix in a location.
func remainders(location, prefix string) []string {
	last := strings.LastIndex(location, hole)
	if last < 0 {
		if rest, ok := strings.CutPrefix(location, prefix); ok {
			return []string{rest}
		}
		return nil
	}
	var rests []string
	head, tail := strings.Split(location[:last], hole), location[last+1:]
	for n := range min(len(tail), len(prefix)+1) { // how much of the tail the prefix covers
		if start, ok := strings.CutSuffix(prefix, tail[:n]); ok && startsWith(start, head) {
			rests = append(rests, tail[n:])
		}
	}
	return rests
}

// startsWith reports whether the text starts with the first part, and has the others after it in order.
func startsWith(text string, parts []string) bool {
	text, ok := strings.CutPrefix(text, parts[0])
	for i := 1; ok && i < len(parts); i++ {
		_, text, ok = strings.Cut(text, parts[i])
	}
	return ok
}

var errOutside = unreachablef("it lies outside the folder that may be read")

// maxLinks is how many symbolic links one name may pass through.
const maxLinks = 40

// resolve follows the symbolic links in a name, since os.DirFS would follow them to anywhere.
func (f Files) resolve(name string) (string, error) {
	done, rest := ".", name
	for links := 0; rest != ""; {
		if !fs.ValidPath(rest) {
			return "", errOutside
		}
		step, after, _ := strings.Cut(rest, "/")
		info, err := fs.Lstat(f.FS, path.Join(done, step))
		switch {
		case err != nil:
			return "", err
		case info.Mode()&fs.ModeSymlink != 0:
			target, err := fs.ReadLink(f.FS, path.Join(done, step))
			if links++; err != nil || links > maxLinks || filepath.IsAbs(target) || path.IsAbs(filepath.ToSlash(target)) {
				return "", errOutside
			}
			done, rest = ".", path.Join(done, filepath.ToSlash(target), after)
		case after == "" && !info.Mode().IsRegular():
			return "", unreachablef("it is not a file")
		default:
			done, rest = path.Join(done, step), after
		}
	}
	return done, nil
}
