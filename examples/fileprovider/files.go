package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cfnset/cfnset/changeset/schema"
	"github.com/cfnset/cfnset/execute/provider"
)

// File is what a template says about a file.
type File struct {
	Name    string `cfn:",required,name"`
	Content string
}

// Attributes are what Fn::GetAtt reads.
type Attributes struct {
	Path   string `cfn:",identity"`
	Sha256 string
}

type (
	request = provider.TypedRequest[File, Attributes]
	result  = provider.TypedResult[File, Attributes]
)

// Files manages the files of one folder, and cannot reach outside it.
type Files struct{ root *os.Root }

// Route sends the type Local::Folder::File to a Files.
func Route(root *os.Root) provider.Route {
	return provider.Typed("Local::Folder::File", Files{root})
}

// Name is kept in the state, so that these ids are never handed to another provider.
func (Files) Name() string { return "files" }

// EditSchema makes a plan warn before it deletes or replaces a file.
func (Files) EditSchema(t *schema.Type) { t.Stateful = true }

// Create writes a draft that is named after the token, and links it into place. A link never overwrites, and the
// draft stays, so a create that is sent again after a crash can tell its own file from someone else's.
func (f Files) Create(_ context.Context, req request) (result, error) {
	name := req.Inputs.Name
	draft, err := f.draft(name, req)
	if err != nil {
		return result{}, err
	}
	err = f.root.Link(draft, name)
	if errors.Is(err, fs.ErrExist) && !f.same(draft, name) {
		return result{}, errors.Join(provider.Errorf(provider.AlreadyExists, "%s already exists", name), f.root.Remove(draft))
	} else if err != nil && !errors.Is(err, fs.ErrExist) {
		return result{}, err
	}
	return f.describe(req.Inputs), nil
}

// Update swaps the new content in, so that no reader sees half of it.
func (f Files) Update(_ context.Context, req request) (result, error) {
	name := req.PhysicalID
	if _, err := f.root.Lstat(name); err != nil {
		return result{}, coded(err)
	}
	draft, err := f.draft(name, req)
	if err == nil {
		err = f.root.Rename(draft, name)
	}
	if err != nil {
		return result{}, err
	}
	return f.describe(req.Inputs), f.root.RemoveAll(drafts(name))
}

// Read finds drift, and lets a file be imported by its name.
func (f Files) Read(_ context.Context, req request) (result, error) {
	if err := checkName(req.PhysicalID); err != nil {
		return result{}, err
	}
	content, err := f.root.ReadFile(req.PhysicalID)
	if err != nil {
		return result{}, coded(err)
	}
	return f.describe(File{req.PhysicalID, string(content)}), nil
}

// Delete removes the file and its drafts.
func (f Files) Delete(_ context.Context, req request) (result, error) {
	if err := f.root.RemoveAll(drafts(req.PhysicalID)); err != nil {
		return result{}, err
	}
	return result{}, coded(f.root.Remove(req.PhysicalID))
}

func (f Files) describe(file File) result {
	return result{PhysicalID: file.Name, Properties: file, Outputs: Attributes{
		Path:   filepath.Join(f.root.Name(), file.Name),
		Sha256: fmt.Sprintf("%x", sha256.Sum256([]byte(file.Content))),
	}}
}

// coded gives a missing file the code that the engine looks for.
func coded(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return provider.Errorf(provider.NotFound, "%w", err)
	}
	return err
}

func checkName(name string) error {
	if name != filepath.Base(name) || !filepath.IsLocal(name) || strings.HasPrefix(name, ".") {
		return provider.Errorf(provider.InvalidRequest, "%q must be a plain file name, with no folder or leading dot", name)
	}
	return nil
}

func drafts(name string) string { return filepath.Join(".drafts", name) }

func (f Files) draft(name string, req request) (string, error) {
	if err := checkName(name); err != nil {
		return "", err
	}
	if err := f.root.MkdirAll(drafts(name), 0o700); err != nil {
		return "", err
	}
	draft := filepath.Join(drafts(name), req.Token)
	return draft, f.root.WriteFile(draft, []byte(req.Inputs.Content), 0o600)
}

func (f Files) same(a, b string) bool {
	first, errA := f.root.Lstat(a)
	second, errB := f.root.Lstat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
